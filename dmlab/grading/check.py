"""`dmlab check`: the student's dry run, with the grader's repairs and the visible checks."""

import re
import sys
from contextlib import closing
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, determine_grade

from dmlab.errors import InputError
from dmlab.grading.repair.archives import LARGEST_FILE, data_beside_notebooks, folder_files
from dmlab.grading.repair.cells import first_line, grade_id, read_notebook, recording_of, role
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import Work, read_work
from dmlab.grading.repair.mend import is_own, remarks_of, repair
from dmlab.grading.repair.recognise import likeness
from dmlab.grading.repair.remarks import Unreadable
from dmlab.grading.run.confine import obstacle
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.plan import preparation
from dmlab.grading.run.process import Limits
from dmlab.grading.run.sandbox import Sandbox
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.checks.summary import score_line
from dmlab.locale import SOURCE_LANGUAGE, _, set_language
from dmlab.paths import student_notebooks

_IMPORTED = re.compile(r"\b(?:import|from) +([\w, ]+)")


def check_notebook(path: Path) -> bool:
    """Print what the grader would find, and tell whether every check passes. The file is not changed."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(_("{file} is larger than {size} MB.").format(file=path, size=LARGEST_FILE // 2**20))
        work = read_work(path.read_bytes(), str(path))
    except Unreadable as error:
        raise InputError(str(error)) from None
    set_language(work.language or SOURCE_LANGUAGE)
    master, helpers = _master_of(work, path), _files_named(work, path.parent)
    with closing(Sandbox(preparation([master]), Limits(confined=obstacle(path) is None))) as sandbox:
        notebook = Execution(repair(work, master), master, helpers, searches=True).run(sandbox)
    if extra := sorted(helpers.keys() - master.files.keys()):
        print(
            "• "
            + _("Your notebook names these files, so hand them in with it: {files}.").format(files=", ".join(extra))
        )
    for remark in remarks_of(notebook):
        print(f"• {remark}")
    earned = total = 0.0
    for cell in notebook.cells:
        errors = [f"{o.ename}: {o.evalue}" for o in cell.get("outputs", ()) if o.output_type == "error"]
        if role(cell) == "check":
            score, points = determine_grade(cell)
            earned, total = earned + score, total + points
            verdicts = [output.metadata.dmlab for output in cell.outputs if "dmlab" in output.get("metadata", ())]
            is_right = score == points and all(verdict.status == "right" for verdict in verdicts)  # even for 0 points
            title = f"{'✓' if is_right else '✗'} {grade_id(cell).removesuffix(CHECK_SUFFIX)}"
            # The advice to run a cell is for the notebook.
            messages = [v.message.partition("\n")[0] if v.status == "not_attempted" else v.message for v in verdicts]
            print(title if is_right else "\n" + "\n".join(messages or [title, *errors]) + "\n")
        elif role(cell) == "essay" and not is_own(cell):
            print("• " + _("The written answer {cell} is still empty.").format(cell=grade_id(cell)))
        elif errors and is_own(cell):
            problem = _("The cell that begins `{line}` stops with an error: {error}")
            print("• " + problem.format(line=first_line(cell), error=errors[0]))
    print(score_line(earned, total))
    return earned == total


def _master_of(work: Work, path: Path) -> Master:
    """The notebook as it was handed out. One that came alone, with its exercises recorded in it, stands for itself."""
    files = data_beside_notebooks(student_notebooks())
    masters = (Master(p.stem, read_notebook(p), files=files) for p in sorted(student_notebooks().glob("*.ipynb")))
    master = max(masters, key=lambda candidate: likeness(work, candidate))
    is_known = likeness(work, master)[0] > 0
    if work.editions and not (is_known and recording_of(master.released)):
        return Master(path.stem, _emptied(read_notebook(path)))
    if not is_known:
        raise InputError(_("{file} is not one of the course's notebooks.").format(file=path))
    if work.editions:  # its personal numbers may be older than the handout's
        master.earlier = [NotebookNode(metadata=read_notebook(path).metadata, cells=[])]
    return master


def _emptied(notebook: NotebookNode) -> NotebookNode:
    """Its marked cells alone, with the answers taken out. nbgrader's checksum tells an essay that is untouched."""
    notebook.cells = list({grade_id(cell): cell for cell in notebook.cells if role(cell)}.values())
    for cell in notebook.cells:
        cell.update({"outputs": []} if cell.cell_type == "code" else {})
        if role(cell) in ("answer", "essay") and compute_checksum(cell) != cell.metadata.nbgrader.get("checksum"):
            cell.source = ""
    return notebook


def _files_named(work: Work, folder: Path) -> dict[str, bytes]:
    """The modules and data beside the notebook that its code names, or that those modules name."""
    texts, found = [cell.source for cell in work.cells if cell.is_code], dict[str, bytes]()
    beside = [path for path in sorted(folder.iterdir()) if path.suffix != ".ipynb" and not path.name.startswith(".")]
    for text in texts:
        imported = {name for names in _IMPORTED.findall(text) for name in re.findall(r"\w+", names)}
        for path in list(beside):
            is_module = path.name.removesuffix(".py") in imported and path.name not in sys.modules
            if is_module or re.search(rf"""["'/\\]{re.escape(path.name)}["'/\\]""", text):
                beside.remove(path)
                files = {f"{path.name}/{file.path}": file.read for file in folder_files(path)} if path.is_dir() else {}
                for name, read in (files or ({} if path.is_dir() else {path.name: path.read_bytes})).items():
                    found[name] = read()
                    texts += [found[name].decode(errors="replace")] if name.endswith(".py") else []
    return found
