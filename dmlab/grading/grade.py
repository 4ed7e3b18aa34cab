"""`dmlab course grade`: from submitted/ to autograded/ and the gradebook."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import Record
from dmlab.grading.marks.rule import Standing, figure
from dmlab.grading.marks.standings import reckon
from dmlab.grading.marks.submitted import (
    TIMESTAMP,
    changed_checks,
    checks_fingerprint,
    edition,
    outdated,
    take_stock,
    write_autograded,
)
from dmlab.grading.release.seeds import seeds_of
from dmlab.grading.repair.archives import folder_files
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import repair
from dmlab.grading.repair.recognise import companions, recognise
from dmlab.grading.repair.remarks import Unreadable
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.pool import default_jobs, run_all
from dmlab.kit.checks.calls import PUBLIC_SEED
from dmlab.locale import _
from dmlab.progress import progress

MOST_FAULTS_IN_A_ROW = 10  # then the cause is the machine, and the rest of the class would only repeat it


@dataclass
class Grading:
    counts: Counter[str] = field(default_factory=Counter)  # graded, unreadable, unchanged, flagged
    lines: list[str] = field(default_factory=list)  # for the instructor
    faults: dict[str, Exception] = field(default_factory=dict)  # the grader's own, by student


@dataclass
class _Job:
    student: str
    record: Record
    executions: dict[str, Execution] = field(default_factory=dict)
    fault: Exception | None = None


def grade(course: Course, assignment: str, jobs: int | None = None, force: bool = False) -> Grading:
    """Grade what is new or changed, and what the grader failed on last time."""
    masters, limits = course.masters(assignment), course.limits()
    if any(PUBLIC_SEED in seeds_of(master.cells) for master in masters):
        problem = _(
            "{name} has the public seed of the repository's solutions, so anyone can work out its hidden cases. "
            "Run `dmlab course release {name}`, which gives it the course's own. Students need no new copy."
        )
        raise InputError(problem.format(name=assignment))
    ledger = Ledger(course.gradebook, assignment)
    records = take_stock(course, ledger)
    if not records:
        raise InputError(
            _("Nothing was submitted for {name}. Run `dmlab course collect` first.").format(name=assignment)
        )
    if force:  # every submission counts as changed, so that even an interrupted regrade is finished by the next run
        records = {student: replace(record, digest=record.files_digest) for student, record in records.items()}
        ledger.save(records)
    changed = set(outdated(course, masters, ledger, records))
    # Earlier faults come last, so that they cannot keep the others from being graded.
    todo = sorted((s for s in records if s in changed or records[s].fault), key=lambda s: bool(records[s].fault))
    result = Grading(Counter(unchanged=len(records) - len(todo)))
    if todo:
        before, wanted, checks = reckon(course, ledger), edition(course, masters), checks_fingerprint(masters)
        course.reckoned.discard(assignment)
        fresh = (_Job(s, ledger.record(s).for_grading(f"{records[s].hand_in.files}:{wanted}", checks)) for s in todo)
        planned = (_plan(course, assignment, masters, job) for job in fresh)
        workers, in_a_row = min(jobs or default_jobs(limits), len(todo)), 0
        for job, notebooks in progress(run_all(planned, masters, limits, workers), len(todo), _("Grading")):
            _save(course, assignment, masters, ledger, job, notebooks)
            records[job.student], in_a_row = job.record, in_a_row + 1 if job.fault else 0
            if job.fault:
                result.faults[job.student] = job.fault
            else:
                result.counts["unreadable" if job.record.unreadable else "graded"] += 1
                result.counts["flagged"] += any(remark.flag for remark in job.record.remarks)
            if in_a_row == MOST_FAULTS_IN_A_ROW:
                break
        result.lines += _changed_marks(before, reckon(course, ledger))
    result.lines += changed_checks(assignment, masters, list(records.values()))
    return result


def _changed_marks(before: dict[str, Standing], after: dict[str, Standing]) -> Iterator[str]:
    has_brackets = False
    for student, old in before.items():
        new = after[student]
        if old.scores and old.mark is not None and new.mark is None:
            yield _("{student}: {old:g} → no mark for now").format(student=student, old=round(old.total, 2))
        elif old.scores and new.scores and round(old.total, 2) != round(new.total, 2):
            first, second = (f"({figure(s.total)})" if s.mark is None else figure(s.total) for s in (old, new))
            has_brackets |= None in (old.mark, new.mark)
            yield f"{student}: {first} → {second}"
    if has_brackets:
        yield _("A mark in brackets is the total so far, and is not exported.")


def _plan(course: Course, assignment: str, masters: list[Master], job: _Job) -> _Job:
    record, attempt = job.record, job.record.hand_in.attempt
    if attempt and attempt.files == record.hand_in.files:  # what `collect` had to say, unless they were changed since
        record.remarks = list(attempt.remarks)
    try:
        handed = recognise(folder_files(course.path("submitted", assignment, job.student)), masters, job.student)
        others = companions(handed)
        for master in masters:
            if found := handed.notebooks.get(master.name):
                job.executions[master.name] = Execution(repair(found.work, master), master, others)
        record.remarks += [remark for remark in handed.remarks if remark not in record.remarks]
    except Unreadable as problem:
        record.unreadable, job.executions = True, {}
        record.remarks = record.remarks or [problem.remark]  # `collect` saw the files as they came
    except Exception as error:  # the other submissions are still graded
        job.fault, job.executions = error, {}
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
    if job.fault:
        job.record.fault = f"{type(job.fault).__name__}: {job.fault}".splitlines()[0].removesuffix(": ")[:200]
    if job.fault or job.record.unreadable:
        return ledger.write(job.student, job.record, {})
    folder = course.path("autograded", assignment, job.student)
    for master in masters:
        path = folder / f"{master.name}.ipynb"
        write_autograded(path, notebooks.get(master.name))
    (folder / TIMESTAMP).unlink(missing_ok=True)
    if job.record.hand_in.time:
        write_atomically(
            folder / TIMESTAMP, (course.path("submitted", assignment, job.student) / TIMESTAMP).read_bytes()
        )
    ledger.write(job.student, job.record, {master.name: notebooks.get(master.name) for master in masters})
