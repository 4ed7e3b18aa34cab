"""How a student did on one graded cell, as the reports count it. A cell worth no points goes by its verdict."""

from dmlab.grading.marks.rule import Standing
from dmlab.grading.repair.cells import recording_of
from dmlab.grading.repair.master import Master
from dmlab.kit.checks.declared import exercises_of

FULL, PARTIAL, ZERO, BLANK, OPEN = "full", "partial", "zero", "blank", "open"


def outcome(standing: Standing, key: str, maximum: float) -> str:
    score, status = standing.scores.get(key), standing.record.verdicts.get(key, {}).get("status")
    if score is None:
        return OPEN
    if not maximum and status == "right":
        return FULL
    if not maximum or score == 0:
        return BLANK if status == "not_attempted" else ZERO
    return FULL if score >= maximum else PARTIAL


def is_wrong(standing: Standing, key: str, maximum: float) -> bool:
    """Whether an answer failed its check, and the teacher has not accepted it since."""
    score = standing.scores.get(key)  # None while the teacher has to decide
    if score is None or key not in standing.automatic:
        return False
    if not maximum:
        return standing.record.verdicts.get(key, {}).get("status", "right") != "right"
    return max(standing.automatic[key], score) < maximum


def known_mistakes(masters: list[Master]) -> dict[tuple[str, str], str]:
    """Each message, by the names of its exercise and its mistake. No expected result is worked out for this."""
    return {
        (exercise.name, known.name): known.message
        for master in masters
        if master.opens
        for exercise in exercises_of(master.opens, master.declarations, recording_of(master.released)).values()
        for known in exercise.mistakes
    }
