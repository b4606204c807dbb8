import pytest

from unstencil.model import PageLine
from unstencil.report.naming import file_stem, location
from unstencil.store import Template


def names(site, pages, link=lambda page: "/"):
    lines = [PageLine(page, "extracted", fields={"link": link(page)}) for page in pages]
    template = Template("t-1", site, len(lines), lambda: None, lambda: iter(lines))
    return file_stem(template), location(template)


def test_feeds_of_many_hosts_are_not_named_after_the_first():
    feeds = [f"feeds/{n}.xml" for n in range(8)]
    assert names("host0.example", feeds, lambda page: f"https://host{page[6]}.example/") == ("feeds-t-1", "feeds/…")


def test_saved_pages_keep_the_site_that_most_of_them_name():
    saved = [f"saved/{n}.html" for n in range(8)]
    found = names("shop.example", saved, lambda page: f"https://shop.example/{page}")
    assert found == ("shop-example-saved-t-1", "shop.example · saved/…")


@pytest.mark.parametrize(
    ("paths", "stem", "place"),
    [
        (["c/a/products/1", "c/b/products/2", "c/b/products/3", "products/4"], "products-", "c/…/products/…"),
        (["c/a", "c/b", "c/a/new", "c/b/sale"], "c-", "c/…"),
        (["books/1", "books/2", "books/3", "preview"], "books-", "books/…"),
        (["a/1", "b/2", "c/3", "d/4"], "", "…"),
        (["help/about"], "help-", "help/about"),
    ],
)
def test_templates_of_one_site_are_named_by_what_most_of_their_pages_share(paths, stem, place):
    found = names("shop.example", [f"https://shop.example/{path}" for path in paths])
    assert found == (f"shop-example-{stem}t-1", f"shop.example/{place}")
