"""The public solutions of a shipped chapter. A course's source holds one language, and may have been edited."""

from pathlib import Path

from dmlab.grading.folder import Course
from dmlab.grading.repair.cells import grade_id, read_notebook, role
from dmlab.locale import TRANSLATIONS, read_catalogue
from dmlab.paths import CHECKOUT


def solutions_folder(course: Course) -> Path:
    """An installed dmlab has none of its own, so the course remembers the one that it was made from."""
    remembered = course.settings.get("solutions")
    return Path(remembered) if remembered and Path(remembered).is_dir() else CHECKOUT / "solutions"


def published(solutions: Path, chapter: str) -> tuple[list[dict[str, str]], list[str]]:
    """The answers in each language, by cell, and what the lesson's own cells print."""
    path = solutions / f"{chapter}.ipynb"
    if not path.exists():
        return [], []
    cells = read_notebook(path).cells
    answers = {grade_id(cell): cell.source.split("\n\n") for cell in cells if role(cell) in ("answer", "essay")}
    catalogues = [{}, *(read_catalogue(solutions / "source" / code / f"{chapter}.po") for code in TRANSLATIONS)]
    editions = [
        {name: "\n\n".join(prose.get(p, p) for p in paragraphs) for name, paragraphs in answers.items()}
        for prose in catalogues
    ]
    outputs = (output for cell in cells if not role(cell) for output in cell.get("outputs", ()))
    return editions, [output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs]
