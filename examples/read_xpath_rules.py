"""A whole reader of the rules that `unstencil rules --format xpath` writes, to port to any language with XPath 1.0.

    record = read_page(json.load(file), lxml.html.fromstring(source), url)

docs/guides/exports.md explains the keys of a rule. The file's other keys say how text is read, and `Text` defines them.
"""

import html
import re
from contextlib import suppress
from itertools import takewhile

from ada_url import join_url

BREAK, STRUCK, STRUCK_END = "\0", "\ufdd0", "\ufdd1"
UNSEEN_CHARACTERS = f"[\u00ad\u200b\u2060\ufeff{STRUCK}{STRUCK_END}]"
IN_PROSE = """not(self::td or self::th)
    and (preceding-sibling::node()[1] | following-sibling::node()[1])[self::text()][normalize-space()]"""
OTHER_SCHEME = r"(?i)(?!(?:https?|ftp|file):)[a-z][a-z0-9+.-]*:"
SPAN = "sum(@colspan[. > 1]) + not(@colspan > 1)"


def read_page(rules, root, url):
    """The `fields` and `lists` of a page."""
    reader = Reader(rules, url)
    lists = {name: list(reader.records(rule, root)) for name, rule in rules["lists"].items()}
    return {
        "fields": reader.record(rules["fields"], root),
        "lists": {name: rows for name, rows in lists.items() if rows},
    }


class Reader:
    def __init__(self, rules, url):
        self.rules, self.url, self.text = rules, url, Text(rules)

    def records(self, rule, root):
        for node in (each for each in root.xpath(rule["xpath"]) if is_own(each, rule)):
            headers = [cell_texts(row) for row in node.xpath(rule.get("header", "/.."))]
            rows = [row for row in node.xpath(rule.get("rows", ".")) if not headers or cell_texts(row) not in headers]
            yield from filter(None, (self.record(rule["fields"], row, *headers[-1:]) for row in rows))

    def record(self, fields, node, header=()):
        under = list(zip(header, cells(node) if header else (), strict=False))
        return {name: value for name, rule in fields.items() if (value := self.field(rule, node, under))}

    def field(self, rule, node, under):
        starts = [node]
        if "column" in rule:
            title, n = rule["column"]
            starts = [cell for text, cell in under if text == title.replace(" ", "")][n - (n > 0) :][:1]
        found = next((self.value(rule, start) for start in starts), "")
        found = "" if rule.get("price") and re.search(self.rules["no_price"], found) else found
        others = (self.field(other, node, under) for other in rule.get("otherwise", []))
        return found or next(filter(None, others), "")

    def value(self, rule, start):
        is_one = not rule.keys() & {"many", "joined"}
        nodes = start.xpath(rule["xpath"].removesuffix("[1]") if is_one else rule["xpath"])
        at_home = [node for node in nodes if is_one and holds(node, rule.get("home"))]
        nodes = [node for node in nodes if is_own(node, rule)]
        nodes, later = ((at_home or nodes)[:1], nodes[1:4]) if is_one else (nodes, [])
        if nodes and not rule.keys() & {"many", "joined", "struck"} and "following" not in rule.get("read", ""):
            nodes = self.text.to_pay(nodes[0], later)
        parts = [self.parts(rule, node) for node in nodes]
        texts = [self.read(rule, node, own) for node, own in zip(nodes, parts, strict=True)]
        if not rule.get("many"):
            kept = filter(self.trim, texts) if rule.get("joined") else texts
            return self.text.finished("\n".join(kept), [part for own in parts for part in own])
        items = [
            self.text.finished(item.strip(), () if "split" in rule else own)
            for text, own in zip(texts, parts, strict=True)
            for item in filter(self.trim, text.split(rule.get("split", BREAK)))
        ]
        return list(filter(None, items))

    def parts(self, rule, node):
        """The elements and texts that are read."""
        parts = takewhile(lambda part: not holds(part, rule.get("until")), node.xpath(rule.get("read", ".")))
        return [(self.text.gap(part) or " ") if holds(part, rule.get("skip")) else part for part in parts]

    def read(self, rule, node, parts):
        text = (" " if rule.get("read") == "text()" else "").join(self.text.seen(part, part is node) for part in parts)
        if rule.get("unescape"):
            text = re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), text)
        text = self.text.lines(text) or ("" if "read" in rule else self.text.unwritten(node))
        if text and rule.get("address") and not re.match(OTHER_SCHEME, text):
            with suppress(ValueError):
                text = join_url(self.url, text)  # As a browser's `new URL` does it.
        for one in rule.get("cuts", []):
            text = cut(self.trim(text), *one)
        return self.trim(text) if rule.get("trim") else text

    def trim(self, text):
        return re.sub(self.rules["trim"], "", text)


class Text:
    """What a reader of the page sees."""

    def __init__(self, rules):
        self.rules, self.struck = rules, rules["struck"]
        self.block, self.inline, self.unseen = (rules["tags"][kind].split() for kind in ("block", "inline", "unseen"))

    def seen(self, node, is_top=False):
        """With white space as it is written, and with `BREAK` where a line starts."""
        if not is_element(node):
            return node if isinstance(node, str) else ""
        text = stand_in(node, self.rules["stand_ins"], is_top)
        if node.tag in self.unseen and not is_top:
            return text or ""
        if text is None:
            text = "".join(map(self.seen, node.xpath("node()")))
            text = STRUCK + text + STRUCK_END if not is_top and self.is_struck(node) else text
        touches_link = holds(node, "self::a and following-sibling::node()[1][self::a]")
        return self.gap(node) + text + (" " if touches_link else self.gap(node))

    def gap(self, node):
        return BREAK if node.tag in self.block else "" if node.tag in self.inline or node.xpath(IN_PROSE) else " "

    def lines(self, text):
        rest = re.sub(self.struck["figure"], " ", text)
        text = re.sub(UNSEEN_CHARACTERS, "", rest if re.search(r"\d", rest) else text)
        return "\n".join(" ".join(line.split()) for line in text.split(BREAK) if line.strip())

    def unwritten(self, node):
        """For a node that shows no text: its one text for screen readers, or else the meaning of its one icon."""
        for cases in self.rules["if_empty"].values():
            if texts := [text for each in node.xpath("descendant-or-self::*") if (text := stand_in(each, cases))]:
                return texts[0] if len(texts) == 1 else ""
        return ""

    def finished(self, text, parts):
        """Each `pre` gets its white space back. Otherwise only a long text keeps its lines."""
        finish, whole, has_listing = self.rules["finish"], f"\n{text}\n", False
        for part in filter(is_element, parts):
            for listing in part.xpath("descendant-or-self::pre | self::code[ancestor::pre]"):
                seen = self.seen(listing, is_top=True)
                verbatim = re.sub(UNSEEN_CHARACTERS, "", re.sub(f"{BREAK}{{1,2}}", "\n", seen)).replace("\u00a0", " ")
                pattern = rf"(?<=\n)[ ;:,|/>-]*{re.escape(self.lines(seen).strip(' ;:,|/>-'))}[ ;:,|/>-]*(?=\n)"
                if seen.strip(f"{BREAK} \n") and (found := re.search(pattern, whole)):
                    whole = whole[: found.start()] + verbatim.rstrip().lstrip("\n") + whole[found.end() :]
                    has_listing = True
        if has_listing or len(text) > finish["long"]:
            return whole[1:-1]
        text = "" if re.fullmatch(finish["unfilled"], text) else text.replace("\n", " ")
        return finish["signs"].get(text.rstrip("\ufe0f"), text)

    def to_pay(self, node, later):
        """A struck-out price gives way to the next node that is a price to pay beside it, or else to nothing."""
        if not self.is_price(node) or (struck := self.struck_part(node)) is None:
            return [node]
        for box in reversed(struck.xpath(self.struck["boxes"])):
            beside = words(box).replace(words(struck), " ")
            if len(words(box)) <= self.struck["longest_box"] and re.search(self.struck["price"], beside):
                near = (each for each in later if box in each.iterancestors())
                return [each for each in near if self.is_price(each) and self.struck_part(each) is None][:1]
        return [node]

    def is_price(self, node):
        return len(words(node)) <= self.struck["longest_price"] and re.search(self.struck["price"], words(node))

    def struck_part(self, node):
        return next(filter(self.is_struck, reversed(node.xpath("ancestor-or-self::*[position() < 5]"))), None)

    def is_struck(self, node):
        return any(holds(node, test) for test in self.struck["tests"])


def stand_in(node, cases, is_top=False):
    """What the first case that holds `shows` in the node's place: a string, or the texts of some nodes."""
    for case in cases.values():
        applies = not (is_top and case.get("inner")) and all(holds(node, test) for test in case["if"])
        if applies and not any(holds(node, test) for test in case.get("unless", ())):
            shown = node.xpath(case["shows"])
            return shown if isinstance(shown, str) else f" {', '.join(map(words, shown))} "
    return None


def is_own(node, rule):
    """Whether a node is no look-alike in another part of the page."""
    return holds(node, rule.get("home")) or not holds(node, rule.get("elsewhere"))


def holds(node, test):
    """A test is an XPath, or an XPath and a pattern to search for in its string."""
    if not test or not is_element(node):
        return False
    if isinstance(test, str):
        return node.xpath(f"boolean({test})")
    return bool(re.search(test[1], node.xpath(f"string({test[0]})")))


def cut(text, operation, mark, n):
    if operation == "strip":
        return text.removeprefix(mark) if n > 0 else text.removesuffix(mark)
    if operation == "line":
        return next((line[len(mark) :] for line in text.split("\n") if line.startswith(mark)), "")
    if operation == "match":
        found = [match[0] for match in re.finditer(mark, text)]
        return found[n - 1 if n > 0 else n] if abs(n) <= len(found) else ""
    parts = text.split(mark)
    return mark.join(parts[n:] if operation == "after" else parts[:n]) if len(parts) > abs(n) else ""


def cells(row):
    return [cell for cell in row.xpath("td | th") for _ in range(min(1000, int(cell.xpath(SPAN))))]


def cell_texts(row):
    """Without spaces, since XPath sees none where a header has a line break."""
    return [words(cell).replace(" ", "") for cell in cells(row)]


def words(node):
    return " ".join(node.xpath("string()").split())


def is_element(node):
    return isinstance(getattr(node, "tag", None), str)
