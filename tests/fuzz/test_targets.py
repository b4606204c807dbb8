"""The fuzzer's checks, on a few seeded edits of its starting inputs."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.targets import TARGETS

edits = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 3), st.binary(max_size=3)), max_size=3)


@pytest.mark.parametrize("name", TARGETS)
@given(data=st.data(), edits=edits)
def test_an_edited_input_is_read_or_refused(name, data, edits):
    text = bytearray(data.draw(st.sampled_from(TARGETS[name].seeds)))
    for position, length, inserted in edits:
        start = position % (len(text) + 1)
        text[start : start + length] = inserted
    TARGETS[name].check(bytes(text))


@pytest.mark.parametrize("name", TARGETS)
def test_the_starting_inputs_pass(name):
    for seed in TARGETS[name].seeds:
        TARGETS[name].check(seed)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


odd_texts = st.sampled_from(["", "*", "\ud800", "\0", "@a", "> b", "ld:", "var:/", "attribute:a", "all", "money"])
values = st.none() | st.integers() | st.floats() | st.text(max_size=4) | odd_texts | st.lists(odd_texts, max_size=2)


@settings(max_examples=400)
@given(st.sampled_from(TARGETS["wrapper_file"].seeds), st.integers(0, 999), values)
def test_a_wrapper_file_with_any_one_value_changed_works_or_is_refused(seed, position, value):
    document = json.loads(seed)
    found = list(places(document))
    node, key = found[position % len(found)]
    node[key] = value
    TARGETS["wrapper_file"].check(json.dumps(document).encode())
