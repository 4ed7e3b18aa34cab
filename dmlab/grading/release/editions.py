"""editions/<assignment>/: each notebook that was ever released, since students go on working in an old one."""

import hashlib
import json
from pathlib import Path

from nbformat import NotebookNode

from dmlab.files import write_atomically
from dmlab.grading.repair.cells import read_notebook, recording_of
from dmlab.kit.checks.declared import EXERCISES_FILE

FOLDER, LATEST = "editions", "latest.json"


def keep_edition(root: Path, assignment: str, name: str, released: NotebookNode) -> None:
    texts = json.dumps([[cell.source for cell in released.cells], recording_of(released)])
    path = root / FOLDER / assignment / name / f"{hashlib.sha256(texts.encode()).hexdigest()[:16]}.ipynb"
    if not path.exists():
        write_atomically(path, json.dumps(released))


def editions(root: Path, assignment: str, name: str) -> list[NotebookNode]:
    return [read_notebook(path) for path in sorted((root / FOLDER / assignment / name).glob("*.ipynb"))]


def _digests(source: Path) -> dict[str, str]:
    names = (path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file())
    visible = (name for name in names if not any(part.startswith((".", "__pycache__")) for part in name.parts))
    return {name.as_posix(): hashlib.sha256((source / name).read_bytes()).hexdigest() for name in visible}


def note_source(root: Path, assignment: str, source: Path) -> None:
    """Remember what the latest edition was made from."""
    write_atomically(root / FOLDER / assignment / LATEST, json.dumps(_digests(source), indent=1))


def edited_since(root: Path, assignment: str, source: Path) -> set[str]:
    """The source files that were added, changed or removed since the latest edition."""
    path = root / FOLDER / assignment / LATEST
    before = json.loads(path.read_bytes()) if path.exists() else {}
    if not before:  # released by the first version of dmlab, where a file of this name was mere data
        return set(_digests(source)) - {EXERCISES_FILE}
    return {name for name, _digest in before.items() ^ _digests(source).items()}
