"""Fields that no tree rule reaches: values in comments and inline scripts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from unstencil.dom import Document
from unstencil.induction.embedded.keys import names_a_fact
from unstencil.induction.lexicon import FACT_KEYS, MACHINE_WORDS, essence, words_in
from unstencil.induction.lr.gaps import comments_and_scripts
from unstencil.induction.lr.pairs import Pair, find_pairs
from unstencil.induction.naming import Names
from unstencil.induction.sample import Sample
from unstencil.induction.units import spread
from unstencil.values import infer_type
from unstencil.wrappers.columns import Field, Limit, Reason
from unstencil.wrappers.rules.json import JsonRule
from unstencil.wrappers.rules.scripts import VARIABLE
from unstencil.wrappers.wrapper import Wrapper

_PAGES = 12
_MAX_LENGTH = 5_000
"""Of a page's comments and scripts, only this much is looked at, the shortest first. The long ones are programs."""
_MAX_SHOWN = 8
_MAX_TRIED = 30
_NAME = re.compile(r"[^\W\d][\w-]*(?: [^\W\d]+)?(?=[\W\d]*$)")
_OPAQUE = re.compile(r"(?s)(?=.*\d)[\w+/=.:-]{16,}|1\d{9}(?:\d{3}|\.\d+)?|.*[{}<>].*|(?:https?:)?//\S+")


def hidden_fields(wrapper: Wrapper, sample: Sample, names: Names, limits: set[Limit]) -> Iterator[Field]:
    """The pairs of delimiters that read what none of the wrapper's fields does, as yet without ids.

    The limits that the pages go past are added to `limits`.
    """
    documents = spread(sample.documents, _PAGES)
    pairs = list(filter(_varies, find_pairs(_varying(documents, wrapper, limits), documents, hidden=True)))
    if len(pairs) > _MAX_TRIED:
        limits.add("script_count")
    pairs = sorted(pairs, key=lambda pair: not _is_data(pair))[:_MAX_TRIED]
    rows = spread(sample.rows(wrapper.fields), _PAGES) if pairs else []
    known = [{essence(value) for value in row.values()} for row in rows]
    shown, columns = 0, {field.name for field in wrapper.fields if not field.noise}
    for pair in sorted((pair for pair in pairs if len(set(pair.values)) > 1), key=_order):
        values = [(essence(texts), page) for texts, page in zip(pair.texts, known, strict=True) if texts]
        if sum(value in page for value, page in values) < 0.8 * len(values):
            for value, page in values:
                page.add(value)
            reason = _reason(pair, shown, columns)
            shown += not reason
            name = names.free(" ".join(_words(pair)) or ("script" if pair.rule.read == "string" else "comment"))
            yield Field("", name, pair.rule, round(pair.fill, 2), infer_type(pair.values), bool(reason), reason=reason)


def _reason(pair: Pair, shown: int, columns: set[str]) -> Reason | None:
    """Beside a `price` that a reader sees, a script's `adTargetPrice` is for machines."""
    if not _is_data(pair) or (pair.rule.read == "string" and _words(pair)[-1] in columns):
        return "script"
    return "rare" if pair.fill < 0.5 else "limit" if shown >= _MAX_SHOWN else None


def _varies(pair: Pair) -> bool:
    if pair.rule.left.endswith("\\"):
        return False  # The values all begin with an escape, which this would cut in two.
    return len(pair.gaps) >= 0.3 * len(pair.documents) and len({gap.text for gap in pair.gaps}) > 1


def _order(pair: Pair) -> tuple[bool, float]:
    return not _is_data(pair), -round(pair.fill, 1)


def _varying(documents: Sequence[Document], wrapper: Wrapper, limits: set[Limit]) -> list[str]:
    """Each page's comments and scripts, less those that most pages have to the letter."""
    pages = [comments_and_scripts(document.source.decode(errors="replace")) for document in documents]
    if wrapper.kind != "lr":
        is_json = _json_scripts(wrapper).match
        pages = [[piece for piece in pieces if not is_json(piece)] for pieces in pages]
    counts = Counter(piece for pieces in pages for piece in set(pieces))
    sources = []
    for pieces in pages:
        room, kept = _MAX_LENGTH, set()
        for piece in sorted((piece for piece in pieces if counts[piece] < 0.9 * len(pages)), key=len):
            if (room := room - len(piece)) >= 0:
                kept.add(piece)
            else:
                limits.add("script_size")
        sources.append("\0".join(piece for piece in pieces if piece in kept))
    return sources


def _json_scripts(wrapper: Wrapper) -> re.Pattern[str]:
    """Scripts that are JSON or flight data, and those that assign a state which the wrapper reads."""
    sources = {part.rule.keys[0] for part in wrapper.parts if isinstance(part.rule, JsonRule)}
    names = [re.escape(source.removeprefix(VARIABLE)) for source in sources if source.startswith(VARIABLE)]
    assigns = "".join(rf"""|.*?{name}["'\]\s]*=""" for name in names)
    return re.compile(rf"(?is)<script\b(?:[^<>]*[/+]json|[^<>]*>\(?self\.__next_f{assigns})")


def _words(pair: Pair) -> tuple[str, ...]:
    """The key that stands before the value."""
    name = _NAME.search(pair.rule.left.rpartition("<")[2])
    return tuple(word for word in words_in(name[0]) if word not in ("var", "let", "const")) if name else ()


def _is_data(pair: Pair) -> bool:
    """A named value that says something of the page: a labelled note in a comment, or a known fact in a script."""
    words, values = _words(pair), {gap.text.strip() for gap in pair.gaps}
    line = words_in(pair.rule.left.rpartition("\n")[2]) if pair.rule.read == "text" else words
    is_named = max(map(len, words), default=0) > 1 and MACHINE_WORDS.isdisjoint(line)
    is_note = pair.gaps[0].kind == "comment" and ":" in pair.rule.left[-3:]
    is_named &= is_note or names_a_fact(words, FACT_KEYS)
    is_opaque = sum(bool(_OPAQUE.fullmatch(value)) for value in values) > 0.5 * len(values)
    return is_named and not is_opaque and len(values) > 2 and pair.rule.take == "first"
