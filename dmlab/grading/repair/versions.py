"""An instructor's exercises as each edition asked them, since a student answers the question that they were given."""

from collections.abc import Iterator, Mapping, Sequence

from nbformat import NotebookNode

from dmlab.grading.repair.cells import edition_of, grade_id, recording_of, role, squeezed
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.personal import Personal
from dmlab.kit.checks.recording import replayed


class Versions:
    def __init__(self, exercises: Mapping[str, Exercise], now: NotebookNode, earlier: Sequence[NotebookNode]) -> None:
        self.exercises, self._now, self._earlier = exercises, now, earlier
        recorded = {edition_of(text): replayed(text) for text in map(recording_of, earlier) if text}
        self._by_edition: dict[str, dict[str, Exercise]] = {name: {} for name in exercises}
        for edition, shown in recorded.items():
            for name, exercise in exercises.items():
                if isinstance(exercise, Personal) and isinstance(old := shown.get(name), Personal):
                    self._by_edition[name][edition] = exercise.as_shown_by(old)
                elif name in shown and not isinstance(exercise, Personal) and edition != edition_of(recording_of(now)):
                    self._by_edition[name][edition] = shown[name]

    def counting(self, name: str, editions: Sequence[str]) -> list[Exercise]:
        """A personal problem is judged on the numbers that the student's editions showed: on each, if none is known."""
        exercise, earlier = self.exercises[name], self._by_edition[name]
        if not isinstance(exercise, Personal):
            return [exercise]
        return [earlier[edition] for edition in editions if edition in earlier] or [exercise, *earlier.values()]

    def asked_otherwise(self, name: str, editions: Sequence[str]) -> Iterator[tuple[Exercise, bool]]:
        """The student's versions that may have asked another question, each with whether its own statement differs.

        Where all the text above an answer is the same, a new key is a correction, and the old one has no say.
        """
        above, statement = _leading_to(name, self._now)
        for edition in () if isinstance(self.exercises[name], Personal) else editions:
            texts = [_leading_to(name, one) for one in self._earlier if edition_of(recording_of(one)) == edition]
            if edition in self._by_edition[name] and any(found != above for found, _statement in texts):
                yield self._by_edition[name][edition], all(found != statement for _above, found in texts)


def _leading_to(name: str, notebook: NotebookNode) -> tuple[list[str], list[str]]:
    """The text down to an answer's cell, and the part of it that follows the exercise before."""
    end = next((place for place, cell in enumerate(notebook.cells) if grade_id(cell) == name), -1)
    start = max((place + 1 for place, cell in enumerate(notebook.cells[: max(end, 0)]) if role(cell)), default=0)
    texts = [squeezed(cell.source) for cell in notebook.cells[: end + 1]]
    return texts, texts[start:]
