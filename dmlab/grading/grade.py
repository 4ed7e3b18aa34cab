"""`dmlab course grade`: from submitted/ to autograded/ and the gradebook."""

import json
import re
import shutil
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version

from nbformat import NotebookNode
from nbgrader.utils import parse_utc

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.marks.ledger import Ledger, Record
from dmlab.grading.marks.originals import collected_remarks
from dmlab.grading.repair.archives import File, digest_of, folder_files
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import repair
from dmlab.grading.repair.recognise import companions, recognise
from dmlab.grading.repair.remarks import Unreadable, flagged
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.pool import default_jobs, run_all
from dmlab.locale import N_, _
from dmlab.progress import progress

# Formgrader writes ids into its pages and scripts as they are.
UNSAFE_IN_AN_ID = re.compile(r'[<>"\\\x00-\x1f\ud800-\udfff]')


@dataclass
class _Job:
    student: str
    record: Record
    executions: dict[str, Execution] = field(default_factory=dict)
    timestamp: datetime | None = None
    fault: Exception | None = None


def outdated(course: Course, assignment: str, masters: list[Master], ledger: Ledger) -> dict[str, str | None]:
    """For each submitter, the digest of what there is to grade, or None where that is what was graded."""
    records, marked = ledger.records(), ledger.students_with_marks()
    settings = [version("dmlab-course"), course.settings.get("memory_gb"), course.config.Execute.get("timeout")]
    edition = ":".join([*map(str, settings), *(master.digest[:16] for master in masters)])
    found: dict[str, str | None] = {}
    for student in course.submitters(assignment):
        if UNSAFE_IN_AN_ID.search(student):
            warning = _("{student} is left out: rename that folder, since an id may not hold quotes, < or >.")
            print(warning.format(student=ascii(student)), file=sys.stderr)
            continue
        digest = f"{digest_of(folder_files(course.path('submitted', assignment, student)))}:{edition}"
        record = records.get(student, Record())
        is_there = record.unreadable or (student in marked and course.path("autograded", assignment, student).is_dir())
        found[student] = None if record.digest == digest and is_there else digest
    return found


def grade(course: Course, assignment: str, jobs: int | None = None, force: bool = False) -> Counter[str]:
    """Grade what is new or changed, and count the submissions that were graded, unreadable, unchanged, flagged."""
    masters, limits = course.masters(assignment), course.limits()
    ledger = Ledger(course.gradebook, assignment)
    if force:
        ledger.forget_digests()
    digests = outdated(course, assignment, masters, ledger)
    if not digests:
        raise InputError(
            _("Nothing was submitted for {name}. Run `dmlab course collect` first.").format(name=assignment)
        )
    todo = {student: digest for student, digest in digests.items() if digest}
    counts = Counter(unchanged=len(digests) - len(todo))
    planned = (_plan(course, assignment, masters, student, digest) for student, digest in todo.items())
    workers = min(jobs or default_jobs(limits), len(todo))
    if todo:
        for job, notebooks in progress(run_all(planned, masters, limits, workers), len(todo), _("Grading")):
            if job.fault:
                raise job.fault
            _save(course, assignment, masters, ledger, job, notebooks)
            counts["unreadable" if job.record.unreadable else "graded"] += 1
            counts["flagged"] += any(remark.flag for remark in job.record.remarks)
    return counts


def _timestamp(files: list[File]) -> datetime | None:
    stamps = [file.read().decode(errors="replace").strip() for file in files if str(file.path) == "timestamp.txt"]
    return parse_utc(stamps[0]) if stamps and stamps[0] else None


def _plan(course: Course, assignment: str, masters: list[Master], student: str, digest: str) -> _Job:
    job = _Job(student, Record(digest))
    job.record.remarks = collected_remarks(course, assignment, student, job.record.files_digest)
    files = folder_files(course.path("submitted", assignment, student))
    try:
        handed = recognise(files, masters, student)
        others = companions(handed)
        for master in masters:
            if found := handed.notebooks.get(master.name):
                job.executions[master.name] = Execution(repair(found.work, master), master, others)
        job.record.remarks += [remark for remark in handed.remarks if remark not in job.record.remarks]
    except Unreadable as problem:
        job.record.unreadable, job.executions = True, {}
        job.record.remarks = job.record.remarks or [problem.remark]  # `collect` saw the files as they came
        return job
    except Exception as error:  # whatever is wrong with one submission, the others are graded
        job.record.unreadable, job.executions = True, {}
        job.record.remarks.append(flagged(N_("The submission could not be read: {error}."), error=ascii(error)))
        return job
    try:
        job.timestamp = _timestamp(files)
    except (ValueError, OverflowError):
        job.record.remarks.append(flagged(N_("timestamp.txt holds no date, so lateness is unknown.")))
    return job


def _save(
    course: Course,
    assignment: str,
    masters: list[Master],
    ledger: Ledger,
    job: _Job,
    notebooks: dict[str, NotebookNode],
) -> None:
    """Files first, the gradebook last: a run that is killed in between leaves the submission to be graded again."""
    if job.record.unreadable:
        return ledger.write(job.student, job.record, {})
    folder = course.path("autograded", assignment, job.student)
    for master in masters:
        path = folder / f"{master.name}.ipynb"
        with suppress(OSError):
            path.chmod(0o644)  # nbgrader leaves it read-only, and Windows would not replace it
        if master.name in notebooks:
            write_atomically(path, json.dumps(notebooks[master.name], ensure_ascii=False))
        else:
            path.unlink(missing_ok=True)
    if job.timestamp:
        (folder / "timestamp.txt").unlink(missing_ok=True)
        shutil.copyfile(course.path("submitted", assignment, job.student) / "timestamp.txt", folder / "timestamp.txt")
    ledger.write(
        job.student, job.record, {master.name: notebooks.get(master.name) for master in masters}, job.timestamp
    )
