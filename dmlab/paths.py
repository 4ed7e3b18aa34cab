"""Where the notebooks are: in a handout, in a wheel or in a checkout."""

import json
import os
from pathlib import Path
from typing import Any

from dmlab.locale import SOURCE_LANGUAGE

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parent
HANDOUT_FACTS = "handout.json"


def student_notebooks(language: str | None = None) -> Path:
    """The folder of student notebooks in one language. In a handout, they are the instructor's own selection."""
    if handout := os.environ.get("DMLAB_NOTEBOOKS"):
        translated = Path(f"{handout}-{language}")
        return translated if translated.is_dir() else Path(handout)
    folder = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else CHECKOUT / "notebooks"
    return folder if language in (None, SOURCE_LANGUAGE) else folder / str(language)


def handout_facts() -> dict[str, Any]:
    """What `dmlab course handout` wrote of itself. It is empty outside a handout."""
    path = student_notebooks().with_name(HANDOUT_FACTS)
    return json.loads(path.read_bytes()) if path.is_file() else {}
