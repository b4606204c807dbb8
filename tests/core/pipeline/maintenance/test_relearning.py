"""Learning again, and so extracting again, happens only where it is worth its cost."""

from itertools import pairwise

import pytest

from tests.core.pipeline.crawls import book, books, phrase
from tests.core.pipeline.maintenance.changes import history, priceless, relabelled, run
from unstencil.pipeline.maintenance import stored_pages
from unstencil.store.db.database import Store


@pytest.fixture
def local(tmp_path):
    with Store(tmp_path / "local.db", durable=False) as opened:
        yield opened


def signed(n, every):
    return book(n, f'<p class="signed">Signed by {phrase(n + 5000, 2)}</p>' if n % every == 0 else "")


def causes(store, template):
    return [cause for cause, _ in history(store, template)]


@pytest.mark.parametrize(("every", "expected"), [(12, ["learning"]), (1, ["learning", "growth"])])
def test_a_large_template_grows_only_for_a_common_field(local, every, expected):
    template = run(local, books(0, 150))[0].template
    run(local, (signed(n, every) for n in range(150, 320)))
    assert causes(local, template) == expected


def test_a_rare_field_is_taken_up_once_the_template_has_multiplied(local):
    template = run(local, books(0, 150))[0].template
    seen = []
    for start, end in pairwise((150, 250, 700)):
        run(local, (signed(n, 12) for n in range(start, end)))
        seen.append(causes(local, template))
    assert seen == [["learning"], ["learning", "growth"]]


def test_a_repair_is_tried_only_for_what_earlier_pages_did_not_show(local, monkeypatch):
    tries, try_repair = [], stored_pages.try_repair
    monkeypatch.setattr(stored_pages, "try_repair", lambda *given: tries.append(given) or try_repair(*given))
    template = run(local, (book(n) if n % 30 else priceless(n) for n in range(90)))[0].template
    run(local, (book(n) if n % 9 else priceless(n) for n in range(90, 200)))
    assert not tries
    run(local, (book(n) if n % 7 else relabelled(n) for n in range(200, 350)))
    assert causes(local, template) == ["learning", "repair"]
