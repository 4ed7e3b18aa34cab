"""`dmlab build`: rebuild solutions/ and notebooks/ from solutions/source/."""

import os
import subprocess
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearOutput

from dmlab.authoring.catalogues import Catalogue, message_catalogues, prose_catalogue, translated
from dmlab.authoring.source import solution_notebook
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.release.stubs import student_notebook
from dmlab.grading.repair.cells import role
from dmlab.locale import TRANSLATIONS, messages, ngettext
from dmlab.paths import CHECKOUT, PACKAGE

STORED_TYPES = ("text/plain", "text/html")


def sources(root: Path = CHECKOUT, chapters: Sequence[str] = ()) -> list[Path]:
    found = {path.stem: path for path in sorted((root / "solutions" / "source").glob("[0-9]*.md"))}
    if not found:
        raise InputError("There is no solutions/source folder here: building needs a clone of the repository.")
    if unknown := [name for name in chapters if name not in found]:
        raise InputError(f"There is no chapter {unknown[0]}. The chapters are: {', '.join(found)}.")
    return [found[name] for name in chapters or found]


def executed(notebook: NotebookNode, *, draw: bool = False) -> NotebookNode:
    """A copy of a notebook, run in a fresh kernel. An error in any cell stops the build."""
    notebook, chapter = deepcopy(notebook), notebook.metadata.dmlab.chapter
    metadata = deepcopy(notebook.metadata)
    environment = {**os.environ, "NBGRADER_EXECUTION": "build", "DMLAB_DRAW": str(int(draw))}
    with TemporaryDirectory() as folder:
        nbformat.write(notebook, Path(folder, f"{chapter}.ipynb"))  # checks read their points from it
        client = NotebookClient(notebook, timeout=600, record_timing=False, coalesce_streams=True)
        try:
            client.execute(cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        except CellExecutionError as error:
            raise InputError(f"{chapter}: {error}") from None
    notebook.metadata = metadata  # without this machine's Python version and widget state
    return notebook


def _with_text_outputs(solution: NotebookNode) -> NotebookNode:
    notebook = executed(solution)
    for cell in notebook.cells:
        # The verdict is read, and not the score, since a prediction has no points to lose.
        if role(cell) == "check" and cell.outputs[-1].get("metadata", {}).get("dmlab", {}).get("status") != "right":
            message = cell.outputs[-1].get("data", {}).get("text/html", "")
            raise InputError(f"{notebook.metadata.dmlab.chapter}: the solution fails {cell.id}.\n{message}")
        for output in cell.get("outputs", ()):
            if output.get("name") == "stderr":  # a stored warning would hold this machine's paths
                raise InputError(f"{notebook.metadata.dmlab.chapter}: cell {cell.id} warns.\n{output.text}")
            if "data" in output:
                output.data = {kind: output.data[kind] for kind in STORED_TYPES if kind in output.data}
    return notebook


def _products(source: Path, root: Path, *, run: bool) -> dict[Path, NotebookNode]:
    solution, file = solution_notebook(source), f"{source.stem}.ipynb"
    return {
        root / "solutions" / file: _with_text_outputs(solution) if run else solution,
        root / "notebooks" / file: student_notebook(solution),
        **{
            root / "notebooks" / language / file: student_notebook(translated(solution, root / "solutions", language))
            for language in TRANSLATIONS
        },
    }


def catalogues(root: Path = CHECKOUT, chapters: Sequence[str] = ()) -> list[Catalogue]:
    """The catalogues of some chapters, or of everything, in every language."""
    solutions = [solution_notebook(source) for source in sources(root, chapters)]
    found = []
    for language in TRANSLATIONS:
        found += [prose_catalogue(solution, root / "solutions", language) for solution in solutions]
        if root == CHECKOUT:  # the messages belong to the package, and not to a folder of sources elsewhere
            named = message_catalogues(tuple(source.stem[3:] for source in sources()), language)
            found += [named[name] for name in named if not chapters or name in (c[3:] for c in chapters)]
    return found


def translation_faults(root: Path = CHECKOUT, chapters: Sequence[str] = ()) -> list[str]:
    return [fault for catalogue in catalogues(root, chapters) for fault in catalogue.faults()]


def build(root: Path = CHECKOUT, chapters: Sequence[str] = ()) -> None:
    for source in sources(root, chapters):
        for path, notebook in _products(source, root, run=True).items():
            write_atomically(path, nbformat.writes(notebook) + "\n")
        print(f"Built {source.stem}")
    # Read before any is rewritten, since a message may move from one catalogue to another.
    known = {language: messages(language) for language in TRANSLATIONS}
    for catalogue in catalogues(root, chapters):
        catalogue.update(known[catalogue.language] if catalogue.path.is_relative_to(PACKAGE) else None)
    if faults := translation_faults(root, chapters):
        needed = ngettext(
            "The translations need {count} correction; `dmlab build --check` shows it.",
            "The translations need {count} corrections; `dmlab build --check` lists them.",
            len(faults),
        )
        print(needed.format(count=len(faults)))


def stale(root: Path = CHECKOUT, chapters: Sequence[str] = ()) -> list[Path]:
    """The built notebooks that differ from their source. A solution's stored outputs are left to nbval."""
    found = []
    for source in sources(root, chapters):
        for path, wanted in _products(source, root, run=False).items():
            built = nbformat.read(path, 4) if path.exists() else None
            if built and path.is_relative_to(root / "solutions"):
                built = ClearOutput().preprocess(built, {})[0]
            if built != wanted:
                found.append(path.relative_to(root))
    return found
