"""An output folder that is shared with its user.

Files are written in a hidden folder and moved into place once all are complete. A manifest of their
hashes lets the next run tell its predecessor's files, which it may replace or remove, from all others.
"""

import hashlib
import itertools
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from unstencil.errors import OutputError

MANIFEST = ".unstencil-output.json"
_FORMAT = 1
_STAGE = ".unstencil-stage-"

_Hashes = dict[str, list[str]]
"""For each file's name, the hashes of the contents that we may have left there."""


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.set_aside: list[Path] = []
        """Where files now are that the user had edited, and that this run would have overwritten."""

    def check(self, names: Iterable[str]) -> None:
        """Raise now, and not after a long run, if these files cannot be written."""
        with self._explained(), _locked(self.path):
            self._refuse_foreign(names, self._read_manifest())
            nearest = next(path for path in (self.path, *self.path.absolute().parents) if path.exists())
            if not nearest.is_dir():
                raise OutputError(f"Cannot write results to {self.path}: {nearest} is a file, not a folder.")
            tempfile.TemporaryFile(dir=nearest).close()

    def own_files(self) -> list[Path]:
        """What an earlier run wrote here."""
        return [self.path / name for name in self._read_manifest()]

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder to write in. Its files replace those of the last run if the block ends without error."""
        with self._explained():
            self.path.mkdir(parents=True, exist_ok=True)
            with _locked(self.path) as is_alone:
                for abandoned in self.path.glob(f"{_STAGE}*") if is_alone else ():
                    shutil.rmtree(abandoned, ignore_errors=True)
                with tempfile.TemporaryDirectory(prefix=_STAGE, dir=self.path) as stage:
                    yield Path(stage)
                    self._publish(Path(stage))

    def _publish(self, stage: Path) -> None:
        old = self._read_manifest()
        files = sorted(file for file in stage.rglob("*") if file.is_file())
        new = {file.relative_to(stage).as_posix(): [_hash(file)] for file in files}
        self._refuse_foreign(new, old)
        # Should the run be killed among the moves, both generations of files are still known as ours.
        self._write_manifest({name: old.get(name, []) + new.get(name, []) for name in old | new}, stage)
        for name in new:
            self._replace(stage / name, self.path / name, old.get(name, []))
        for name in old.keys() - new.keys():
            stale = self.path / name
            if stale.is_file() and _hash(stale) in old[name]:
                stale.unlink()
        self._write_manifest(new, stage)

    def _replace(self, staged: Path, target: Path, our_hashes: list[str]) -> None:
        if target.is_file() and _hash(target) not in our_hashes:
            names = (target.with_name(f"{target.name}.edited-{n}") for n in itertools.count(1))
            self.set_aside.append(target.rename(next(name for name in names if not name.exists())))
        target.parent.mkdir(exist_ok=True)
        staged.replace(target)

    def _refuse_foreign(self, names: Iterable[str], ours: _Hashes) -> None:
        for name in names:
            if name not in ours and (self.path / name).exists():
                raise OutputError(
                    f"{self.path / name} was not written by an earlier run and would be overwritten: "
                    "move it, or choose another output folder."
                )

    def _read_manifest(self) -> _Hashes:
        """With no readable manifest, nothing in the folder is known to be ours."""
        try:
            files = json.loads((self.path / MANIFEST).read_bytes())["files"]
            return {name: list(hashes) for name, hashes in files.items() if _stays_inside(name)}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}

    def _write_manifest(self, files: _Hashes, stage: Path) -> None:
        staged = stage / MANIFEST
        staged.write_text(json.dumps({"format": _FORMAT, "files": files}, indent=1), encoding="utf-8")
        staged.replace(self.path / MANIFEST)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"Cannot write results to {self.path}: {error.strerror or error}.") from error


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Wait for any other run that writes here. Gives False where the system has no such locks."""
    with ExitStack() as stack:
        is_held = False
        with suppress(ImportError, OSError):
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            is_held = True
        yield is_held


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
