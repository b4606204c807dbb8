"""The fuzzer's checks, on a few seeded edits of its starting inputs."""

import pytest
from hypothesis import given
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
