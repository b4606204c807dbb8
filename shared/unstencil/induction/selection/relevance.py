"""What is wanted or not, where that holds on every site and so is not left to the fitted weights."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.selection.features import Features
from unstencil.induction.selection.features.listness import LIST
from unstencil.induction.selection.ranks import Known, is_trail

_SHOWN = 0.5
_FURNITURE = ("zone.navigation", "zone.footer", "zone.sharing", "zone.related", "zone.apart", "zone.control")
_NO_PROPERTIES = ("", *"item itemListElement position name url logo mainEntityOfPage width height".split())
"""Microdata that is about the markup, or that says too little of what it is."""


def constrain_relevance(known: Known) -> None:
    has_heading = any(has["heading.itself"] > 0.6 and not has["tag.title"] for has in known.values())
    is_nameless = not any(each.claims and has["shape.words"] and has["variety"] > 0.5 for each, has in known.items())
    are_records = any(has["of_records"] for has in known.values())
    usual = {_best(Reading.IMAGE, known), _best(Reading.LINK, known) if are_records else None}
    for candidate, has in known.items():
        names_a_picture = is_nameless and has["of_records"] and (has["attribute.title"] or has["attribute.alt"])
        is_data = _is_content(has) and (candidate in usual or names_a_picture or _is_plainly_data(candidate, has))
        if is_data or _is_main_list(has):
            candidate.relevance = max(candidate.relevance, _SHOWN)
        elif _is_plainly_aside(candidate, has) or (has_heading and has["tag.title"]):
            candidate.relevance /= 4
    _share_relevance_among_rows([each for each, has in known.items() if has["is_fact"]])


def _best(reading: Reading, known: Known) -> Candidate | None:
    """Of the pictures, or the links, that nearly each unit has one of its own of."""
    usual = [each for each, has in known.items() if has["fill"] > 0.6 and _is_content(has)]
    enough = max(2, 0.7 * max((each.distinct for each in usual), default=0))
    own = (each for each in usual if each.reading is reading and each.distinct >= enough)
    return max(own, key=lambda each: each.relevance, default=None)


def _is_main_list(has: Features) -> bool:
    is_plain = has["share_of_unit"] > 0.5 or (has["lone_page"] and has["tag.row"] and has["linked"] < 0.3)
    return has["listness"] >= LIST and bool(is_plain) and not any(has[zone] for zone in _FURNITURE)


def _is_content(has: Features) -> bool:
    return not any(has[zone] for zone in _FURNITURE) and has["in_record"] < LIST


def _is_plainly_data(candidate: Candidate, has: Features) -> bool:
    """Microdata, a rating that is drawn, a badge or an old price, and the only link to somewhere."""
    if candidate.claims:
        is_near = has["of_records"] or (abs(has["heading.distance"]) < 8 and has["heading.levels"] < 5)
        is_badge = has["constant"] and not candidate.label and not has["linked"] and not has["action"]
        is_microdata = _is_property(candidate) and has["length"] < 6 and has["variety"] > 0.3 and not has["many"]
        return bool(
            is_near and (candidate.is_struck or is_microdata or (is_badge and has["fill"] < 0.7 and has["length"] < 4))
        )
    is_stated = candidate.rule.read in ("@content", "@value", "@datetime") or candidate.slot.first.tag == "link"
    is_microdata = _is_property(candidate) and is_stated and not has["many"] and not has["zone.trail"]
    is_microdata = is_microdata or candidate.slot.first.get("property") == "article:published_time"
    is_data = (
        _is_only_link(candidate, has)
        or is_microdata
        or candidate.aspect in ("rating", "phone", "email")
        or has["of_xml"]
    )
    return bool(is_data and has["fill"] > 0.3 and not has["constant"])


def _is_only_link(link: Candidate, has: Features) -> bool:
    """The page's one copy of another site's address or a document's, behind the template's words or a picture."""
    is_own = has["variety"] > 0.8 and has["values"] < 1.1 and has["fill"] > 0.3
    if not (has["leads_elsewhere"] and is_own) or has["query"]:
        return False
    return len({"".join(each.itertext()).strip() for each in link.slot.elements}) == 1


def _is_property(candidate: Candidate) -> bool:
    return candidate.slot.first.get("itemprop", "") not in _NO_PROPERTIES


def _is_plainly_aside(candidate: Candidate, has: Features) -> bool:
    """A teaser under its heading, a phrase around the page's title, and where a shown name links to.

    A lone page has no others to show what is the template's, so there a form and a list of links are that.
    """
    if has["lone_page"] and (has["zone.form"] or (has["linked"] > 0.7 and has["nodes"] < 1.7 and not has["tag.h1"])):
        return not has["is_fact"] or bool(has["zone.form"])
    is_a_sort_key = has["zone.apart"] and has["zone.folded"] and has["length"] < 4.5 and not has["is_fact"]
    if (has["reading.part"] or has["zone.trail"]) and has["constant"] and has["shape.words"]:
        return True  # The template's words, which a cut has left over or a trail begins with.
    is_an_advert = candidate.label is not None and candidate.label.text.casefold() in ("advertisement", "sponsored")
    if is_an_advert or (is_a_sort_key and candidate.claims) or (has["heading.within"] and has["template"] > 0.6):
        return True
    is_in_box = has["zone.related"] == 1 and has["length"] < 7 and (has["linked"] > 0.3 or has["label.marked"] < 2)
    is_teaser = (has["label.teaser"] and has["linked"] > 0.3) or is_in_box
    is_teaser = is_teaser and bool(candidate.claims) and not has["many"]
    is_phrase = (
        has["has_subject"] > 0.6
        and has["length"] < 7
        and not has["is_fact"]
        and has["shape.words"]
        and not has["tag.title"]
    )
    is_about_title = has["tag.heading"] or has["reading.metadata"] or has["reading.attribute"]
    is_names_link = has["reading.link"] and has["attribute.varying_text"] and not has["of_records"]
    return bool(is_teaser or (is_phrase and is_about_title) or is_names_link or is_trail(has))


def _is_a_row(fact: Candidate) -> bool:
    return fact.label is not None and fact.label.element.tag in ("th", "td", "dt")


def _share_relevance_among_rows(facts: Sequence[Candidate]) -> None:
    """The rows of one table of facts are wanted together, also those that are rare or seldom vary."""
    tables: dict[int, list[Candidate]] = defaultdict(list)
    for each in facts:
        tables[id(each.label and each.label.peers)].append(each)
    for rows in (rows for rows in tables.values() if len(rows) > 2):
        usual = median([each.relevance for each in rows if each.distinct > 1] or [0])
        for each in rows:
            each.relevance = max(each.relevance, usual if len(each.texts) > 1 or _is_a_row(each) else 0)
