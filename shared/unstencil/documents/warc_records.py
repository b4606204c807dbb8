"""The records of WARC and ARC files.

The framing is read here and not by a library, because those we tried end a truncated file in silence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from unstencil.documents import faults
from unstencil.documents.decoding import guess_text
from unstencil.documents.responses import read_headers
from unstencil.documents.streams import Stream

_VERSION = re.compile(rb"WARC/\d+\.\d+\s*\Z")
_LENGTH = re.compile(r"[0-9]{1,18}")
_ARC_HEADER = re.compile(r"(\S.*?) \S+ (\d{8,14}) (\S+)(?: .*)? ([0-9]{1,18})")


@dataclass(frozen=True, slots=True)
class Record:
    """`block` must be read to its end before the next record is asked for."""

    headers: dict[str, str]
    block: Stream


def warc_records(stream: Stream) -> Iterator[Record | faults.Fault]:
    """Each record, and a fault for each stretch that is none. Reading goes on at the next record."""
    lost = False
    while line := stream.readline():
        if _VERSION.match(line):
            headers = read_headers(stream)
            length = headers.get("content-length", "")
            if not stream.peek(1) and length != "0":
                stream.drain()
                raise faults.truncated("archive")
            if lost := not _LENGTH.fullmatch(length):
                yield faults.damaged("archive", "a record has no length, and was passed over")
            else:
                yield Record(headers, Stream(_block(stream, int(length))))
        elif line.strip(b"\0 \r\n") and not lost:
            if not stream.peek(1) and b"WARC/1.".startswith(line[:7]):
                raise faults.truncated("archive")
            lost = True
            yield faults.damaged("archive", "bytes that belong to no record were passed over")


def _block(stream: Stream, length: int) -> Iterator[bytes]:
    yield from stream.take(length, "archive")
    following = stream.peek(16).lstrip(b"\r\n\0")
    if not b"WARC/".startswith(following[:5]) and not stream.peek(2).startswith((b"\r\n", b"\n\n")):
        _skip_to_record(stream)
        raise faults.damaged("record", "its stated length is wrong")


def _skip_to_record(stream: Stream) -> None:
    while not stream.peek(7).startswith(b"WARC/1.") and stream.readline():
        pass


def arc_records(stream: Stream) -> Iterator[Record | faults.Fault]:
    """The records of an ARC file, under the headers that WARC would give them."""
    lost = False
    while line := stream.readline():
        if not line.strip():
            continue
        if not line.endswith(b"\n") and not stream.peek(1):
            raise faults.truncated("archive")
        if match := _ARC_HEADER.fullmatch(guess_text(line[:8192]).strip()):
            lost = False
            yield Record(_arc_headers(*match.groups()[:3]), Stream(stream.take(int(match[4]), "archive")))
        elif not lost:
            lost = True
            yield faults.damaged("archive", "bytes that belong to no record were passed over")


def _arc_headers(url: str, date: str, content_type: str) -> dict[str, str]:
    return {
        "warc-type": "warcinfo" if url.startswith("filedesc:") else "response",
        "warc-target-uri": url,
        "warc-date": "{}{}-{}-{}T{}:{}:{}Z".format(*re.findall("..", date.ljust(14, "0"))),
        "content-type": content_type,
    }
