"""The tables and figures of a lesson, which exercises refer to. Grading skips them, so they are made once per class."""

import io
import re
from base64 import b64decode, b64encode
from contextlib import closing
from copy import copy

from nbformat import NotebookNode, from_dict
from PIL import Image

from dmlab.grading.repair.cells import role
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import OWN
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.plan import preparation
from dmlab.grading.run.process import Limits
from dmlab.grading.run.sandbox import Sandbox

WIDEST_FIGURE, MOST_COLOURS = 1140, 64  # every student's page holds a copy, and an LMS limits the size of an upload


def is_about_the_student(cell: NotebookNode) -> bool:
    """A given cell such as `chapter.summary()`, whose output is no part of the lesson. What is revealed is."""
    if cell.cell_type != "code" or role(cell) or "chapter" not in analyse(cell.source).uses:
        return False
    return bool(re.search(r"\bchapter\b(?!\.reveal\()", cell.source))


def lesson_outputs(master: Master, language: str, limits: Limits) -> dict[str, list[NotebookNode]]:
    """By cell id, what the given cells show. One that needs an answer fails here, and is left out."""
    if not master.opens:  # all the cells of a plain nbgrader assignment ran for each student
        return {}
    given = (cell for cell in master.released.cells if cell.cell_type == "code" and role(cell) in ("", "locked"))
    cells = [from_dict(cell) for cell in given if not is_about_the_student(cell)]
    for cell in cells:
        cell.metadata.tags = [OWN]  # only such cells are drawn
    metadata = from_dict({"dmlab": {"language": language, "remarks": []}})
    unskipped = copy(master)
    unskipped.demonstrations = set()
    with closing(Sandbox(preparation([master]), limits)) as sandbox:
        Execution(NotebookNode(metadata=metadata, cells=cells), unskipped, {}).run(sandbox)
    shown = {c.id: c.outputs for c in cells if "id" in c and all(o.output_type != "error" for o in c.outputs)}
    for output in (output for outputs in shown.values() for output in outputs):
        if "image/png" in output.get("data", ()):
            output.data["image/png"] = _lighter(output.data["image/png"])
    return shown


def _lighter(png: str) -> str:
    figure, file = Image.open(io.BytesIO(b64decode(png))).convert("RGBA"), io.BytesIO()
    figure.thumbnail((WIDEST_FIGURE, 4 * WIDEST_FIGURE))
    figure.quantize(MOST_COLOURS).save(file, "PNG")
    return b64encode(file.getvalue()).decode()
