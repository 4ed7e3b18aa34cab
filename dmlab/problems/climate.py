"""The case study in small: from days to features, from features to groups, then two partitions compared."""

from itertools import combinations
from typing import Any

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, listed, table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.locale import _
from dmlab.methods.climate import PEAK_MM, features
from dmlab.problems.notation import LETTERS

NAMES, DAYS = LETTERS[:6], 6
PEAKS = [1, 1, 2, 2, 3, 3]  # the seasons share these out, so that every variant has as many to add up
PAIRS = list(combinations(range(len(NAMES)), 2))
SHAPES = [(1, 1, 2, 2, 3, 3), (1, 1, 1, 2, 2, 3), (1, 2, 2, 2, 3, 3), (1, 1, 2, 3, 3, 3)]


def _season(dice: Dice, peaks: int, at_the_limit: bool) -> list[int]:
    light = [PEAK_MM if at_the_limit else 0, 0, *dice.several(DAYS - peaks - 2, 0, PEAK_MM - 1)]
    return dice.shuffled([*dice.several(peaks, PEAK_MM + 1, 28), *light])


def _together(labels: Any) -> set[str]:
    return {NAMES[i] + NAMES[j] for i, j in PAIRS if labels[i] == labels[j]}


def _rand(labels: Any, others: Any) -> float:
    return 1 - len(_together(labels) ^ _together(others)) / len(PAIRS)


def seasons(dice: Dice) -> Problem | None:
    at_the_limit, limit = dice.sample(range(len(NAMES)), 2), dice.between(18, 30)
    rain = np.array([_season(dice, peaks, row in at_the_limit) for row, peaks in enumerate(dice.shuffled(PEAKS))])
    found = features(rain)
    peaks, heavy = found["peaks"].to_numpy(), found["heavy"].to_numpy().astype(int)

    def by_the_rules(my_peaks: Any, my_heavy: Any) -> np.ndarray:
        return np.where(np.greater(my_heavy, limit), 3, np.where(np.greater(my_peaks, 1), 2, 1))

    groups = by_the_rules(peaks, heavy)
    if len(set(groups)) < 3 or np.abs(heavy - limit).min() < 2:
        return None
    # The number of disagreements is drawn first. Otherwise one value of the index would fit half of the class.
    by_rules, differing = _together(groups), dice.between(2, 8)
    offered = (dice.shuffled(dice.pick(SHAPES)) for _try in range(60))
    if not (clusters := next((labels for labels in offered if len(by_rules ^ _together(labels)) == differing), None)):
        return None
    by_clusters, rand = _together(clusters), _rand(groups, clusters)
    excesses = [added(days[days > PEAK_MM] - PEAK_MM) for days in rain]
    steps = [
        Step(
            "my_peaks",
            _("Give the number of peaks of each season, from A to F. A peak is a day with more than 10 mm."),
            peaks,
            _("Underline the days with more than 10 mm, and count them. Exactly 10 is not more."),
            [table(["", *NAMES], [[_("peaks (mm)"), *(listed(days[days > PEAK_MM]) for days in rain)]])],
            [
                Mistake(
                    "ten_counted",
                    (rain >= PEAK_MM).sum(axis=1),
                    _("You count a day of exactly 10 mm. A peak has more than that."),
                ),
                Mistake("wet_days", found["wet_days"].tolist(), _("You count every wet day. Count only the peaks.")),
            ],
        ),
        Step(
            "my_heavy",
            _("Give the heavy-rain index of each season."),
            heavy,
            _("On each day with more than 10 mm, keep only the rain in excess of 10 mm. Add up."),
            [table(["", *NAMES], [[_("excess (mm)"), *excesses]])],
            [
                Mistake(
                    "whole_peaks",
                    heavy + PEAK_MM * peaks,
                    _("You add all the rain of the peak days. Add only what exceeds 10 mm."),
                ),
                Mistake(
                    "subtracted_once",
                    heavy + PEAK_MM * (peaks - 1),
                    _("You subtract 10 mm once per season. Subtract it from each peak."),
                ),
                Mistake("total", rain.sum(axis=1), _("This is the total rain. Add only what exceeds 10 mm in a day.")),
            ],
        ),
        Step(
            "my_groups",
            _(
                "A tree puts a season in group 3 if its index is above {limit}. Otherwise, it is in group 2 if it has "
                "more than one peak, and in group 1 if not. Give the group of each season."
            ).format(limit=limit),
            groups,
            _("Test the index first. Look at the peaks only outside group 3."),
            [table(["", *NAMES], [[_("index"), *heavy], [_("peaks"), *peaks], [_("group"), *groups]])],
            [
                Mistake(
                    "peaks_first",
                    np.where(peaks > 1, 2, groups),
                    _("You test the peaks first. An index above the threshold always gives group 3."),
                ),
                Mistake(
                    "one_peak_is_enough",
                    np.maximum(groups, 2),
                    _("You put a season with one peak in group 2. That group needs more than one."),
                ),
            ],
            follows=by_the_rules,
        ),
        Step(
            "my_rand",
            _("Give the Rand index between these groups and the clusters of the table, between 0 and 1."),
            rand,
            _("List the pairs that each partition puts together. They agree on every pair but those in one list only."),
            [
                _("Together in the groups: {pairs}").format(pairs=listed(sorted(by_rules))),
                _("Together in the clusters: {pairs}").format(pairs=listed(sorted(by_clusters))),
                f"({len(PAIRS)} − {differing}) / {len(PAIRS)} {equals(rand)}",
            ],
            [
                Mistake(
                    "together_only",
                    len(by_rules & by_clusters) / len(PAIRS),
                    _("You count only the pairs that both put together. Those that both keep apart agree too."),
                ),
                Mistake(
                    "same_numbers",
                    np.mean(groups == clusters),
                    _("You compare the numbers season by season. Cluster numbers are arbitrary: compare pairs."),
                ),
                Mistake("disagreement", 1 - rand, _("This is the share of the pairs on which they disagree.")),
            ],
            # It names the features too, since invented ones can give the groups of a known mistake.
            follows=lambda my_peaks, my_heavy, my_groups: _rand(my_groups, clusters),
        ),
    ]
    days = [[_("day {number}").format(number=day + 1), *rain[:, day]] for day in range(DAYS)]
    statement: list[Block] = [
        _(
            "Each column holds the daily rain of a short season, in mm. "
            "The last row gives the clusters that a colleague found with other features."
        ),
        table(["", *NAMES], [*days, [_("cluster"), *clusters]]),
    ]
    data = {"rain": rain.tolist(), "limit": limit, "clusters": clusters}
    return Problem(_("From rain to groups"), statement, steps, data)
