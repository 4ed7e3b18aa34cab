"""An extension or an excusal is made for a person, so it follows their work under whichever id that comes."""

from dataclasses import replace

from dmlab.grading.lms.people import People
from dmlab.grading.marks.ledger import Ledger


def share_terms(ledger: Ledger, people: People) -> None:
    for person in (person for person in people if len(person.ids) > 1):
        records = {student: ledger.record(student) for student in person.ids}
        terms = [record.terms for record in records.values()]
        shared = {student: replace(record, terms=record.terms.joined(*terms)) for student, record in records.items()}
        if shared != records:
            ledger.save(shared)
