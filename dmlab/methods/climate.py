"""Seasons of daily rain as rows of a table, and the rules of the SACADEAU study."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.cah import CAH
from dmlab.methods.shared.validation import numeric_table
from dmlab.methods.trees import DecisionTree

SEASON = (4, 7)  # April to July
PEAK_MM = 10  # a peak is a day with more
WET_MM = 1  # a wet day has at least this


def seasons(daily: pd.DataFrame) -> pd.DataFrame:
    """From the `date` and `rain_mm` of each day to one row per year, with one column per day of the season."""
    days = daily[daily["date"].dt.month.between(*SEASON)]
    year, day = days["date"].dt.year.rename("year"), (100 * days["date"].dt.month + days["date"].dt.day).rename("day")
    table = days["rain_mm"].set_axis(pd.MultiIndex.from_arrays([year, day])).unstack()
    if table.isna().to_numpy().any():
        problem = _("The season of {year} has days without a measurement.")
        raise InputError(problem.format(year=table.isna().any(axis=1).idxmax()))
    return table.set_axis(pd.RangeIndex(1, table.shape[1] + 1, name="day"), axis=1)


def features(rain: Any, peak_mm: float = PEAK_MM) -> pd.DataFrame:
    """Five numbers for each row of daily rain."""
    days = numeric_table(rain)
    position = np.arange(1, days.shape[1] + 1)
    since_wet = position - np.maximum.accumulate(np.where(days >= WET_MM, position, 0), axis=1)
    total = days.sum(axis=1)
    columns = {
        "total": total.round(6),  # sums of tenths would otherwise fall on either side of a threshold
        "peaks": np.count_nonzero(days > peak_mm, axis=1),
        "heavy": (total - days.clip(max=peak_mm).sum(axis=1)).round(6),
        "wet_days": np.count_nonzero(since_wet == 0, axis=1),
        "dry_spell": since_wet.max(axis=1),
    }
    return pd.DataFrame(columns, index=rain.index if isinstance(rain, pd.DataFrame) else None)


@dataclass(frozen=True)
class Study:
    """The study's two steps: clusters from a few features, then a tree that may ask about all of them."""

    hierarchy: CAH
    tree: DecisionTree


def study(years: pd.DataFrame, columns: Sequence[str], k: int = 5) -> Study:
    chosen = years[list(columns)]
    hierarchy = CAH(k).fit(chosen / chosen.std())
    return Study(hierarchy, DecisionTree("c45").fit(years, hierarchy.labels_))


@dataclass(frozen=True)
class Box:
    """A rule of the study. Each range leaves out its lower end and includes its upper end."""

    group: int
    index: tuple[float, float]
    peaks: tuple[float, float]

    def holds(self, index: float, peaks: float) -> bool:
        return self.index[0] < index <= self.index[1] and self.peaks[0] < peaks <= self.peaks[1]


STUDY_RULES = (
    Box(1, (-inf, 28), (-inf, 6)),
    Box(2, (28, 45), (-inf, 6)),
    Box(3, (-inf, 45), (6, inf)),
    Box(4, (45, inf), (-inf, 6)),
    Box(5, (45, inf), (6, inf)),
)


def study_groups(index: Any, peaks: Any) -> np.ndarray:
    """The group, from 1 to 5, that the study's rules give to each season."""
    pairs = numeric_table(np.column_stack([index, peaks]))
    return np.array([next(box.group for box in STUDY_RULES if box.holds(*pair)) for pair in pairs])
