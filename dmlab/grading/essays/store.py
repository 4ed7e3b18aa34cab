"""What the markers have said of each essay. It is a table of the gradebook, so that it changes with the marks."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from nbgrader.api import Grade
from sqlalchemy import Column, MetaData, String, Table, Text, select

from dmlab.grading.essays.marks import Mark
from dmlab.grading.essays.rubric import Item
from dmlab.grading.marks.ledger import Ledger
from dmlab.locale import _

MARKING = Table(
    "dmlab_marking",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("cell", String(257), primary_key=True),
    Column("marking", Text, nullable=False),
)


@dataclass
class Marking:
    page: int = 0  # the page that it was dealt to, if any
    latest: dict[str, Mark] = field(default_factory=dict)  # by marker
    standing: list[str] = field(default_factory=list)  # the markers whose mark nobody has replaced
    waiting: list[str] = field(default_factory=list)  # those of them whose mark is not in the gradebook
    written: Mark | None = None  # the last mark that went into the gradebook
    items: list[Item] = field(default_factory=list)  # the rubric that it applied
    score: float | None = None  # the gradebook's after the last merge; any other was given in Formgrader since

    def close(self, markers: list[str]) -> None:
        """These markers' marks have been replaced or overruled."""
        self.standing = [marker for marker in self.standing if marker not in markers]
        self.waiting = [marker for marker in self.waiting if marker not in markers]

    def explanation(self, score: float | None, maximum: float, writing: str) -> Mark | None:
        """The merged mark, as long as it is what gives this score to this writing."""
        mark = self.written
        return mark if mark and (mark.score, mark.maximum, mark.writing) == (score, maximum, writing) else None


Markings = dict[tuple[str, str], Marking]  # by student and cell


def load_markings(ledger: Ledger) -> Markings:
    MARKING.create(ledger.session.connection(), checkfirst=True)
    ledger.session.commit()
    query = select(MARKING.c.student, MARKING.c.cell, MARKING.c.marking).filter_by(assignment=ledger.name)
    return {(student, cell): _decoded(text) for student, cell, text in ledger.session.execute(query)}


def save_markings(ledger: Ledger, markings: Markings) -> None:
    """Commit them, with any change to the gradebook that is pending."""
    rows = [
        {"assignment": ledger.name, "student": student, "cell": cell, "marking": json.dumps(asdict(marking))}
        for (student, cell), marking in markings.items()
    ]
    if rows:
        ledger.session.execute(MARKING.delete().filter_by(assignment=ledger.name))
        ledger.session.execute(MARKING.insert(), rows)
    ledger.session.commit()


def _decoded(text: str) -> Marking:
    saved = json.loads(text)
    saved["latest"] = {marker: Mark(**mark) for marker, mark in saved["latest"].items()}
    saved["written"] = saved["written"] and Mark(**saved["written"])
    saved["items"] = [Item(**item) for item in saved["items"]]
    return Marking(**saved)


def open_disputes(ledger: Ledger) -> Iterator[str]:
    """For a command that gives out marks. A score that was changed in Formgrader since has settled its dispute."""
    waiting = {place: marking for place, marking in load_markings(ledger).items() if marking.waiting}
    scores = ledger.cells(Grade, Grade.manual_score) if waiting else ()
    changed = (((student, ledger.keys[cell]), score) for student, cell, score in scores)
    if students := sorted({at[0] for at, score in changed if at in waiting and score in (None, waiting[at].score)}):
        text = _("{name} has disputed essays, which `dmlab course mark {name}` lists. They are those of: {students}.")
        yield text.format(name=ledger.name, students="; ".join(students))
