"""A rule's home as tests for a reader of XPath rules. They are a short form of `wrappers/subject`."""

from __future__ import annotations

from unstencil.values import Money
from unstencil.values.offers import FREE
from unstencil.wrappers.export.selection import checked
from unstencil.wrappers.export.xpath import XPaths
from unstencil.wrappers.rules.paths import Path
from unstencil.wrappers.subject.homes import OPTIONAL_TAGS, Home
from unstencil.wrappers.subject.look_alikes import LONGEST_CARD

NO_PRICE = rf"(?i)^(?!.*\b(?:{FREE})\b)\D*$|%|(?:{Money.piece})(?![.,]?\d| ?(?:[-–—]|to\b)).*?(?:{Money.piece})"
"""Words with no amount, an amount with a discount, or two amounts that are no range."""

_UP = f"ancestor::*[not({' or '.join(f'self::{tag}' for tag in sorted(OPTIONAL_TAGS))})][1]"
_IS_CARD = (
    f"(self::a or .//a[@href][not(starts-with(@href, '#'))]) and string-length(normalize-space()) <= {LONGEST_CARD}"
)


def home_tests(home: Home, paths: XPaths, *, in_record: bool = False, of_records: bool = False) -> dict[str, str]:
    """`home` holds for a node that is at home, and `elsewhere` for one that is plainly another item's."""
    tests = {"home": " or ".join(_is_on(line, paths) for line in home.lines)}
    if not in_record:
        tests["elsewhere"] = " and ".join(f"({_is_elsewhere(line, paths, of_records)})" for line in home.lines)
    return {key: checked(test) for key, test in tests.items()}


def _is_on(line: Path, paths: XPaths) -> str:
    """From the node upwards."""
    *boxes, last = line
    ups = ["ancestor::*" if last.axis == "descendant" else _UP, *[_UP] * len(boxes)]
    steps = (f"{up}/self::{paths.test(step)}" for up, step in zip(ups, reversed(boxes), strict=False))
    return "/".join([f"self::{paths.test(last)}", *steps])


def _is_elsewhere(line: Path, paths: XPaths, of_records: bool) -> str:
    """Outside the home's last named box, if the page has that; or in a card that the home does not name."""
    named = [paths.test(step) for step in line[:-1] if step.marker or step.tag in ("main", "article")]
    tests = [f"//{box} and not(ancestor::{box})" for box in named[-1:]]
    if not of_records:
        known = " or ".join(f"self::{paths.test(step)}" for step in line[:-1] if step.marker or step.tag != "div")
        is_more = "count(.//text()[normalize-space()]) > 1"
        tests.append(f"ancestor::*[position() < 4][not({known or 'false()'})][{_IS_CARD}][{is_more}]")
    return " or ".join(tests) or "false()"
