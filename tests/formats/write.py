"""Write a small store and wrapper files in today's formats, with what they must give when they are opened.

    python -m tests.formats.write

Run it when a format gets a new version. The folder of a version that has been released is never written again.
"""

import gzip
import json
import shutil
import tempfile
from pathlib import Path

import unstencil
from unstencil.model import Page
from unstencil.store import migrations
from unstencil.wrappers.file_format import FORMAT_VERSION

NAMES = ["Alder Bowl", "Brass Pin", "Café Cup", "Dune Rug", "Ebony Comb", "Flax Towel", "Grey Slate"]
MAKERS = ["Ana Roe", "Ben Ude", "Cy Vane", "Di Wold", "Ed Yew", "Flo Zed", "Gus Ash"]
UNSEEN = 6


def goods(n):
    reviews = "".join(
        f'<li class="review"><b class="by">{MAKERS[n][:2]}{MAKERS[k][-2:]}</b> '
        f'<i class="stars">{1 + (n + k) % 5}</i></li>'
        for k in range(1, 4 + n % 2)
    )
    linked = json.dumps({"@type": "Product", "name": NAMES[n], "sku": f"SK-{4100 + 13 * n}"})
    body = f"""<!doctype html><html lang="en-GB"><head><title>Oddments</title>
<script type="application/ld+json">{linked}</script></head><body><main class="goods">
<h1>{NAMES[n]}</h1><p class="price">Price: £{10 + 7 * n}.50</p><img src="/photos/{n}.jpg">
<dl><dt>Maker</dt><dd>{MAKERS[n]}</dd><dt>Made</dt><dd>{n + 13} May 202{n}</dd></dl>
<ul class="reviews">{reviews}</ul></main></body></html>
"""
    return Page(body.encode(), f"https://oddments.example/goods/{n}", fetched_at="2024-05-01T10:00:00Z")


def write_store(folder):
    pages = [*map(goods, range(UNSEEN)), Page(b"", "https://oddments.example/empty"), Page("<p>Alone", path="alone")]
    with tempfile.TemporaryDirectory() as scratch:
        with unstencil.extract(pages, store=Path(scratch, "store.db")) as result:
            _write_json(folder / "store-lines.json", [line.to_dict() for line in result])
        (folder / "store.db.gz").write_bytes(gzip.compress(Path(scratch, "store.db").read_bytes(), mtime=0))


def write_wrappers(folder):
    for kind in ("auto", "lr"):
        wrapper = unstencil.learn(map(goods, range(UNSEEN)), kind=kind)
        wrapper.save(folder / f"wrapper-{kind}.json")
        _write_json(folder / f"line-{kind}.json", wrapper.apply(goods(UNSEEN), all_fields=True).to_dict())


def _write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def main():
    # Both formats start at 1, so the sum rises whenever either does.
    folder = Path(__file__).parent / str(int(migrations.HEAD) + FORMAT_VERSION - 1)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "page.html").write_bytes(goods(UNSEEN).body)
    write_store(folder)
    write_wrappers(folder)
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()
