"""`dmlab check`: the student's dry run, with the grader's repairs and the visible checks."""

from contextlib import closing
from pathlib import Path

from nbgrader.utils import determine_grade

from dmlab.errors import InputError
from dmlab.grading.repair.archives import LARGEST_FILE, folder_files
from dmlab.grading.repair.master import Master, first_line, grade_id, read_notebook, role
from dmlab.grading.repair.matching import read_work
from dmlab.grading.repair.mend import is_own, remarks_of, repair
from dmlab.grading.repair.recognise import likeness
from dmlab.grading.repair.remarks import Unreadable
from dmlab.grading.run.confine import obstacle
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.plan import rehearsal
from dmlab.grading.run.sandbox import Limits, Sandbox
from dmlab.kit.checks.host import CHECK_SUFFIX
from dmlab.locale import SOURCE_LANGUAGE, _, set_language
from dmlab.paths import released_notebooks


def check_notebook(path: Path) -> bool:
    """Print what the grader would find, and tell whether every check passes. The file is not changed."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(_("{file} is larger than {size} MB.").format(file=path, size=LARGEST_FILE // 2**20))
        work = read_work(path.read_bytes(), str(path))
    except Unreadable as error:
        raise InputError(str(error)) from None
    set_language(work.language or SOURCE_LANGUAGE)
    released = folder_files(released_notebooks())
    files = {str(file.path): file.read() for file in released if file.path.suffix != ".ipynb"}
    masters = (Master(p.stem, read_notebook(p), files=files) for p in sorted(released_notebooks().glob("*.ipynb")))
    master = max(masters, key=lambda candidate: likeness(work, candidate))
    if not likeness(work, master)[0]:
        raise InputError(_("{file} is not one of the course's notebooks.").format(file=path))

    with closing(Sandbox(rehearsal(master), Limits(confined=obstacle(path) is None))) as sandbox:
        notebook = Execution(repair(work, master), master, {}).run(sandbox)
    for remark in remarks_of(notebook):
        print(f"• {remark}")
    earned = total = 0.0
    for cell in notebook.cells:
        errors = [f"{o.ename}: {o.evalue}" for o in cell.get("outputs", ()) if o.output_type == "error"]
        if role(cell) == "check":
            score, points = determine_grade(cell)
            earned, total = earned + score, total + points
            messages = [
                output.metadata.dmlab.message for output in cell.outputs if "dmlab" in output.get("metadata", ())
            ]
            title = f"{'✓' if score == points else '✗'} {grade_id(cell).removesuffix(CHECK_SUFFIX)}"
            print(title if score == points else "\n" + "\n".join(messages or [title, *errors]) + "\n")
        elif role(cell) == "essay" and not is_own(cell):
            print("• " + _("The written answer {cell} is still empty.").format(cell=grade_id(cell)))
        elif errors and is_own(cell):
            problem = _("The cell that begins `{line}` stops with an error: {error}")
            print("• " + problem.format(line=first_line(cell), error=errors[0]))
    print(_("Your score: {earned:g} of {total:g} points").format(earned=earned, total=total))
    return earned == total
