"""Where the notebooks are, in a wheel and in a checkout."""

import os
from pathlib import Path

from dmlab.locale import SOURCE_LANGUAGE

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parent


def student_notebooks(language: str = SOURCE_LANGUAGE) -> Path:
    """The folder of student notebooks in one language."""
    folder = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else CHECKOUT / "notebooks"
    return folder if language == SOURCE_LANGUAGE else folder / language


def released_notebooks() -> Path:
    """What the student was given: the instructor's own selection in a handout, else the English edition."""
    return Path(os.environ.get("DMLAB_NOTEBOOKS") or student_notebooks())
