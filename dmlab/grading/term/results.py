"""One person's result in one column of the total."""

from dataclasses import dataclass

from dmlab.grading.marks.rule import EXCUSED, STATE_NAMES, Standing
from dmlab.locale import N_, _

# Beside the states of the rule.
OUT_OF_DATE, MISSING, IN_DOUBT, EXTENDED = N_("not graded yet"), N_("no mark"), N_("in doubt"), N_("not due yet")


def state_name(state: str) -> str:
    return _(STATE_NAMES.get(state, state))


@dataclass(frozen=True)
class Result:
    state: str
    share: float | None = None  # of the maximum; None unless it is final
    reason: str = ""  # why there is no mark, if the state does not say
    standing: Standing | None = None

    @property
    def is_unfinished(self) -> bool:
        return self.share is None and self.state != EXCUSED
