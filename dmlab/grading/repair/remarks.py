"""What the kit did to a submission, or found in it."""

from dataclasses import dataclass, field

from dmlab.locale import _


@dataclass(frozen=True)
class Remark:
    """Kept untranslated, because the instructor and the student may not read the same language."""

    text: str
    values: dict[str, str] = field(default_factory=dict)
    flag: bool = False  # whether the instructor should look

    def __str__(self) -> str:
        return _(self.text).format(**self.values)

    @property
    def fact(self) -> str:
        """The first sentence, for the student. A later one may tell the instructor what to do."""
        first, stop, _rest = _(self.text).partition(". ")
        return (first + stop.strip()).format(**self.values)


def noted(text: str, **values: object) -> Remark:
    return Remark(text, {name: str(value) for name, value in values.items()})


def flagged(text: str, **values: object) -> Remark:
    return Remark(text, noted(text, **values).values, flag=True)


class Unreadable(Exception):
    """A submission that cannot be graded, which is not the same as one that earns nothing."""

    def __init__(self, text: str, **values: object) -> None:
        self.remark = flagged(text, **values)
        super().__init__(str(self.remark))
