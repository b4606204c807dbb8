"""Where in a page something stands: in which kind of part, and how near the heading that names the page's subject."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from functools import cached_property
from math import inf

from unstencil.dom.document import Document, Element
from unstencil.dom.text import collapse
from unstencil.dom.visibility import Look, look_of
from unstencil.induction.lexicon import HEADINGS, TEASER_HEADING, ZONE_WORDS, essence, words_in
from unstencil.induction.markers import Build
from unstencil.induction.units import OWN, Units

Zones = frozenset[str]

_ZONE_OF = {word: zone for zone, words in ZONE_WORDS.items() for word in words}
_OUTER = frozenset({"main", "article", "comments", "table"})


class Context:
    def __init__(self, units: Units) -> None:
        self.units = units
        self._zones: dict[Element, Zones] = {}
        self._named: dict[Build, Zones] = {}
        pages = [] if units.are_records else units.pages
        self.titles = [_metadata(page, "og:title", "twitter:title", title=True) for page in pages]
        self.summaries = [_metadata(page, "description", "og:description", "keywords") for page in pages]
        self.headings = [self._heading(unit) for unit in range(len(pages))]
        """For each page, the element that names its subject, if one does."""
        self.subjects = [essence([units.text.of(each)]) if each is not None else "" for each in self.headings]
        self.sizes = [units.varying(*span) or 1 for span in units.spans]
        self._around_heading = {
            each for heading in self.headings if heading is not None for each in (heading, *heading.iterancestors())
        }
        self._tops = {scope for scope in units.scopes if units.are_records}

    @cached_property
    def hosts(self) -> set[str]:
        """The site's own, by its pages' addresses and by where most of their links lead."""
        page = self.units.pages[0]
        links = [each.get("href", "") for each in page.root.iter("a", "link")]
        counts = Counter(each.split("/")[2] for each in links if "://" in each[:8])
        return {host for host, count in counts.items() if 5 * count > len(links)} | set(
            (page.url or "").split("/")[2:3]
        )

    def zones(self, element: Element) -> Zones:
        """The kinds of part that the element is in. What holds the page's heading is no menu, whatever it is called."""
        unknown = []
        current: Element | None = element
        while current is not None and current not in self._zones and current not in self._tops:
            unknown.append(current)
            current = current.getparent()
        zones = frozenset() if current is None else self._zones.get(current, frozenset())
        for each in reversed(unknown):
            own = self._own_zones(each)
            is_main_part = own and (each in self._around_heading or self._is_most_of_a_page(each))
            zones = self._zones[each] = zones | (own & _OUTER if is_main_part else own)
        return zones

    def common_ancestor(self, element: Element, unit: int) -> tuple[Element, int]:
        """The nearest element that holds this one and the page's heading, and how many levels up it is."""
        depth = 0
        while element not in self._around_heading and (parent := element.getparent()) is not None:
            element, depth = parent, depth + 1
        return element, depth

    def _is_most_of_a_page(self, element: Element) -> bool:
        start, end = self.units.text.spans.get(element, (0, 0))
        unit = bisect_right(self.units.text.pages, (start, inf)) - 1
        return (
            not self.units.are_records and end - start > 500 and 2 * self.units.varying(start, end) > self.sizes[unit]
        )

    def _own_zones(self, element: Element) -> Zones:
        build = self.units.builds[element]
        if (zones := self._named.get(build)) is None:
            # Later classes are often the page's own categories and tags.
            names = [element.get("id", ""), element.get("role", ""), *element.get("class", "").split()[:3]]
            words = [f"<{build.tag}>", *(word for name in names for word in words_in(name))]
            found = (
                {_ZONE_OF[word] for word in words if word in _ZONE_OF} if build.tag not in ("html", "body") else set()
            )
            look = look_of(element)
            found |= {name for name, each in (("folded", Look.HIDDEN), ("struck", Look.STRUCK)) if each in look}
            zones = self._named[build] = frozenset(found)
        if build.tag in ("div", "section", "aside") and self._is_box_of_teasers(element):
            zones |= {"related"}
        return zones | {"apart"} if element in self.units.text.gaps else zones

    def _is_box_of_teasers(self, box: Element) -> bool:
        """Whether it opens with a heading such as "You may also like", and much of the rest is links."""
        text = self.units.text
        start, end = text.spans.get(box, (0, 0))
        opening = text.text[start : start + 50].partition("\n")[0]
        if not 0 < len(opening) < min(50, end - start) or not TEASER_HEADING.search(opening):
            return False
        is_own = self.units.can_compare and self.units.recurrence[start] == OWN
        return not is_own and not text.linked[start] and 5 * text.linked.count(1, start, end) > end - start

    def _heading(self, unit: int) -> Element | None:
        """The varying text that the page's title has most of. A heading is preferred, and a link or a trail is not."""
        units, title = self.units, self.titles[unit]
        best: Element | None = None
        most = 0.0
        for node in units.nodes[unit]:
            element = node.element
            if (
                node.is_tail
                or element.tag == "title"
                or len(node.text) > 250
                or not units.varying(node.start, node.end)
            ):
                continue
            heading = next(
                (each for each in (element, element.getparent()) if each is not None and each.tag in HEADINGS), None
            )
            is_first_rank = heading is not None and heading.tag == "h1"
            if is_first_rank or (len(key := essence([node.text])) > 2 and key in title):
                weight: float = min(len(node.text), 60) * (8 if is_first_rank else 3 if heading is not None else 1)
                weight *= 0.5 if units.text.linked[node.start] else 1
                weight *= (
                    0.2 if element in units.text.gaps or (is_first_rank and essence([node.text]) not in title) else 1
                )
                if weight > most:
                    best, most = element if heading is None else heading, weight
        return self._first_heading(unit) if best is None else best

    def _first_heading(self, unit: int) -> Element | None:
        """Where all pages have one title, the subject is the first heading that is the page's own."""
        units = self.units
        for heading in units.pages[unit].root.iter("h2", "h3") if units.can_compare else ():
            start, end = units.text.spans.get(heading, (0, 0))
            if 2 < end - start < 120 and units.recurrence[start] == OWN and not units.text.linked[start]:
                return heading if self.titles.count(self.titles[unit]) > len(self.titles) / 2 else None
        return None


def _metadata(page: Document, *names: str, title: bool = False) -> str:
    texts = [page.title] * title
    texts += [each.get("content", "") for each in page.root.iterfind("head/meta") if _name(each) in names]
    return " ".join(essence([collapse(text)[:400]]) for text in texts)


def _name(meta: Element) -> str:
    return (meta.get("property") or meta.get("name") or "").lower()
