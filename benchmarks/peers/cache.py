"""Keeps the peers' scores, which change only with their pages, their versions or the code that runs them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
DEFAULT_FOLDER = HERE.parents[1] / "build" / "peers"
SHARED_SOURCES = ("__init__.py", "requirements.txt", "../corpus.py", "../scoring.py")


def peer_score(folder: Path, module: str, pages: Iterable[Path], *arguments: object) -> Any:
    """What `score(*arguments)` of a module here returns. The peer is imported only if that is not yet known."""
    key = hashlib.sha256(repr(arguments).encode())
    for path in (*(HERE / name for name in (f"{module}.py", *SHARED_SOURCES)), *pages):
        key.update(path.read_bytes())
    file = folder / f"{module}-{key.hexdigest()[:16]}.json"
    if not file.exists():
        scores = import_module(f"{__package__}.{module}").score(*arguments)
        folder.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(".part")
        draft.write_text(json.dumps(scores), "utf-8")
        draft.replace(file)
    return json.loads(file.read_text("utf-8"))
