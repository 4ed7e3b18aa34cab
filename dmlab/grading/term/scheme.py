"""How a term's marks make a total: the weights, the marks that are dropped, and the sheets of marks from elsewhere."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from typing import Any

from dmlab.errors import InputError
from dmlab.grading.folder import Course
from dmlab.grading.marks.rule import figure
from dmlab.locale import _

TOTAL = "total"  # the name of its column, of its setting, and of its part of the history


@dataclass
class Scheme:
    weights: dict[str, float] = field(default_factory=dict)  # 1 unless given
    percents: dict[str, float] = field(default_factory=dict)  # fixed parts of the total; the weights share the rest
    drop: int = 0
    sheets: dict[str, dict[str, Any]] = field(default_factory=dict)  # each one's path, and its column and out_of

    @classmethod
    def of(cls, course: Course) -> "Scheme":
        try:
            return cls(**deepcopy(course.settings.get(TOTAL, {})))
        except TypeError:
            raise InputError(_("The scheme in dmlab.json cannot be read. Run `dmlab course total --reset`.")) from None

    def save(self, course: Course) -> None:
        if asdict(self) != course.settings.get(TOTAL, asdict(Scheme())):
            course.change_settings(**{TOTAL: asdict(self)})

    def set_sheets(
        self, assignments: Collection[str], paths: Sequence[str], maxima: Sequence[str], columns: Sequence[str]
    ) -> None:
        """Each text is NAME=VALUE, as typed. With no value, the setting is forgotten."""
        for name, path in pairs("--marks", paths):
            if name in (*assignments, TOTAL, "student"):
                problem = _("{name} is already a column of the total. Give these marks another name.")
                raise InputError(problem.format(name=name))
            if path:
                # Another file may have another column and maximum.
                known = self.sheets.get(name, {})
                self.sheets[name] = known if known.get("path") == path else {"path": path}
            else:
                for settings in (self.sheets, self.weights, self.percents):
                    settings.pop(name, None)
        for name, text in pairs("--out-of", maxima, self.sheets):
            self.sheets[name]["out_of"] = _number("--out-of", text) if text else None
            if self.sheets[name]["out_of"] == 0:
                raise InputError(_("--out-of must be above 0."))
        for name, title in pairs("--marks-column", columns, self.sheets):
            self.sheets[name]["column"] = title or None

    def set_weights(self, assignments: Collection[str], texts: Sequence[str]) -> None:
        for name, text in pairs("--weight", texts, [*assignments, *self.sheets]):
            self.weights.pop(name, None)
            self.percents.pop(name, None)
            if text:
                settings = self.percents if text.endswith("%") else self.weights
                settings[name] = _number("--weight", text.removesuffix("%"))
        if (fixed := round(sum(self.percents.values()), 6)) > 100:
            raise InputError(_("The percentages add up to {sum}, which is more than 100.").format(sum=figure(fixed)))

    def parts(self, names: Collection[str]) -> dict[str, float]:
        """The part of the total that each makes up, out of 1, for a student who has a mark in these alone."""
        fixed = {name: self.percents[name] for name in names if name in self.percents}
        weights = {name: self.weights.get(name, 1) for name in names if name not in fixed}
        rest, pooled = round(100 - sum(self.percents.values()), 6), sum(weights.values())
        parts = fixed | {name: rest * weight / pooled if weight else 0 for name, weight in weights.items()}
        whole = sum(parts.values())
        return {name: parts[name] / whole if whole else 0 for name in names}

    def may_drop(self, name: str) -> bool:
        return name not in self.percents and name not in self.sheets

    def total(self, shares: Mapping[str, float]) -> tuple[float | None, list[str]]:
        """The total out of 100 from marks out of 1, and those that were dropped. None if nothing counts."""
        parts = {name: part for name, part in self.parts(shares).items() if part}
        if not parts:
            return None, []
        pool = {name: part for name, part in parts.items() if self.may_drop(name)}
        total = sum(part * shares[name] for name, part in parts.items() if name not in pool)
        # What is kept takes the weight of what is dropped. If that went to an exam, a drop could lower the total.
        kept, mean = _best_mean(shares, pool, max(len(pool) - self.drop, 1)) if pool else ([], 0)
        return 100 * (total + sum(pool.values()) * mean), [name for name in pool if name not in kept]

    def described(self, names: Collection[str]) -> Iterator[str]:
        for name, part in self.parts(names).items():
            source = f"  ({self.sheets[name]['path']})" if name in self.sheets else ""
            yield f"{figure(round(100 * part, 1)):>6} %  {name}{source}"
        if self.drop:
            yield self.drop_described()

    def drop_described(self) -> str:
        return _("Assignments dropped for each student: {count}.").format(count=self.drop)


def _best_mean(shares: Mapping[str, float], weights: Mapping[str, float], count: int) -> tuple[list[str], float]:
    """The `count` marks with the highest weighted mean, and that mean.

    With unequal weights they need not be the highest marks. This is Dinkelbach's method: keep those that pull hardest
    above the present mean, until the mean stops rising.
    """
    best: tuple[list[str], float] = [], -1.0
    while True:
        pull = {name: weight * (shares[name] - best[1]) for name, weight in weights.items()}
        kept = sorted(pull, key=pull.__getitem__, reverse=True)[:count]
        mean = sum(weights[name] * shares[name] for name in kept) / sum(weights[name] for name in kept)
        if best[0] and mean <= best[1] + 1e-12:
            return best
        best = kept, mean


def pairs(option: str, texts: Sequence[str], names: Collection[str] | None = None) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, sign, value = (part.strip() for part in text.partition("="))
        if not (sign and name):
            raise InputError(_("{option} takes NAME=VALUE, and got {text!r}.").format(option=option, text=text))
        if names is not None and name not in names:
            problem = _("{option} names {name!r}, which is none of these: {names}.")
            raise InputError(problem.format(option=option, name=name, names=", ".join(names) or "—"))
        yield name, value


def _number(option: str, text: str) -> float:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1e9:
        raise InputError(
            _("{option} needs a number that is not negative, and got {text!r}.").format(option=option, text=text)
        )
    return number
