"""CPU time of each command, as a multiple of lxml's bare parse of the same pages in the same run.

    python benchmarks/speed.py CORPUS [--workers N] [--repeat N]

CORPUS is a folder of HTML files, at any depth. `group` and `extract` get all of it. `learn` and `apply` get
the pages of its largest templates, one template a call. Times include start-up and all workers.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

COMMAND = Path(sys.executable).with_name("unstencil")
TEMPLATES = 5


@dataclass(frozen=True)
class Job:
    name: str
    pages: list[Path]
    calls: list[list[str | Path]]


def parse_seconds(pages: list[Path]) -> float:
    """Reading the files is left out, so the yardstick is the parser alone."""
    parser, seconds = etree.HTMLParser(), 0.0
    for page in pages:
        body = page.read_bytes() or b" "
        start = time.process_time()
        etree.fromstring(body, parser)
        seconds += time.process_time() - start
    return seconds


def command_seconds(calls: list[list[str | Path]]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for arguments in calls:
        run(arguments, subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(arguments: list[str | Path], stdout: int) -> bytes:
    done = subprocess.run([COMMAND, *arguments], stdout=stdout, stderr=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(f"unstencil {arguments[0]} failed: {done.stderr.decode()}")
    return done.stdout


def stage(pages: list[Path], folder: Path) -> Path:
    """A folder of just these pages, so that the commands and the parser read exactly the same."""
    folder.mkdir()
    for number, page in enumerate(pages):
        (folder / f"{number:07}.html").write_bytes(page.read_bytes())
    return folder


def largest_templates(crawl: Path) -> list[list[Path]]:
    templates = defaultdict(list)
    for line in map(json.loads, run(["group", crawl], subprocess.PIPE).splitlines()):
        if line["template"]:
            templates[line["template"]].append(Path(line["page"]))
    return sorted(templates.values(), key=len, reverse=True)[:TEMPLATES]


def plan(pages: list[Path], scratch: Path, workers: list[str]) -> list[Job]:
    crawl = stage(pages, scratch / "crawl")
    templates = largest_templates(crawl)
    folders = [stage(members, scratch / str(number)) for number, members in enumerate(templates)]
    members = [page for template in templates for page in template]
    return [
        Job("group", pages, [["group", crawl, *workers]]),
        Job("learn", members, [["learn", folder, "-o", f"{folder}.json"] for folder in folders]),
        Job("apply", members, [["apply", f"{folder}.json", folder, *workers] for folder in folders]),
        Job("extract", pages, [["extract", crawl, *workers]]),
        Job("extract -o", pages, [["extract", crawl, "-o", scratch / "results", *workers]]),
    ]


def measure(job: Job, repeat: int) -> str:
    """The least of each time: whatever else the machine does can only add to it."""
    rounds = [(parse_seconds(job.pages), command_seconds(job.calls)) for _ in range(repeat)]
    parse, command = map(min, zip(*rounds, strict=True))
    cells = [len(job.calls), len(job.pages), f"{parse:.2f}", f"{command:.2f}", f"{command / parse:.1f}"]
    return " | ".join(map(str, [f"| `{job.name}`", *cells])) + " |"


def start_up_seconds(scratch: Path) -> float:
    """On a small corpus this is most of the time, and the multiples say little about a page's cost."""
    page = scratch / "tiny.html"
    page.write_text("<html><body><p>One page.</p></body></html>")
    return min(command_seconds([["group", page]]) for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--workers", type=int, help="processes for each command (default: one a core)")
    parser.add_argument("--repeat", type=int, default=1, help="rounds, of which the quickest counts")
    options = parser.parse_args()
    pages = sorted(path for path in options.corpus.rglob("*.htm*") if path.suffix in (".html", ".htm"))
    if not pages:
        parser.error(f"{options.corpus} holds no .html or .htm files")
    workers = ["--workers", str(options.workers)] if options.workers else []
    print("| command | calls | pages | parse, s | CPU, s | × parse |\n|" + " --- |" * 6)
    with tempfile.TemporaryDirectory() as scratch:
        for job in plan(pages, Path(scratch), workers):
            print(measure(job, options.repeat), flush=True)
        print(f"\nOf each call, start-up takes about {start_up_seconds(Path(scratch)):.2f} s.")


if __name__ == "__main__":
    main()
