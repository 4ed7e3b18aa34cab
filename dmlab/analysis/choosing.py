"""How many clusters a table holds, whether it holds any, and whether they survive a change of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.utils import check_random_state

from dmlab.analysis.columns import named_frame, sort_columns
from dmlab.analysis.cuts import WardCuts
from dmlab.analysis.space import Space, some_rows
from dmlab.analysis.unclustered import unclustered_tables
from dmlab.errors import InputError
from dmlab.kit.display.board import Board
from dmlab.kit.display.wording import number, percent, score
from dmlab.locale import _
from dmlab.methods.interpretation import jaccard_table, silhouettes
from dmlab.methods.shared.validation import label_codes, whole_number

LARGEST_K = 10
FITTED_ROWS = 20_000  # more rows would hardly change the centres
SCORED_ROWS = 1_500  # a silhouette needs the distance between every two rows
COMPARISONS = 6  # tables without clusters, against which a silhouette is judged
# A silhouette shows structure when it beats the tables without clusters by this margin, and by this many of their
# standard deviations.
LEAST_MARGIN, LEAST_DEVIATIONS = 0.03, 3.5
SHORTLIST, FAR_SHARPER = 0.8, 2  # see `_suggestion`


@dataclass(frozen=True, repr=False)
class Choice:
    """The criteria for each k, the k that each prefers, and the suggested `k`.

    `table` is indexed by k: `within` (W), `r_squared`, `jump` (the cost of Ward's merge from k to k - 1 clusters),
    `silhouette`, `baseline` (the silhouette of similar tables without clusters) and `real` (clearly above it).
    """

    table: pd.DataFrame
    by_elbow: int
    by_jump: int
    by_silhouette: int
    k: int

    @property
    def has_clusters(self) -> bool:
        return bool(self.table["real"].any())

    def _board(self) -> Board:
        rows, spread = self.table.iloc[1:], self.table["within"].iloc[0] / 100
        cells = [
            [str(k), number(row.within, spread), percent(row.r_squared), number(row.jump, spread)]
            + [score(row.silhouette), score(row.baseline)]
            for k, row in rows.iterrows()
        ]
        header = ["k", "W", "R²", _("Ward's jump"), _("silhouette"), _("without clusters")]
        marked = {(self.by_elbow - 2, 1), (self.by_jump - 2, 3), (self.by_silhouette - 2, 4)}
        verdict = _("Suggested: k = {k}.") if self.has_clusters else _("No k gives real clusters.")
        return Board().table(header, cells, marked).line(verdict.format(k=self.k))

    def __repr__(self) -> str:
        return repr(self._board())

    def _repr_html_(self) -> str:
        return self._board()._repr_html_()


def choose_k(table: Any, largest: int = LARGEST_K, *, scale: bool = True, random_state: Any = 0) -> Choice:
    """Compare the partitions that `segment` would make, up to `largest` clusters."""
    rng, space = check_random_state(random_state), _space_of(table, scale)
    hierarchy = WardCuts(space.points(some_rows(len(space.table), FITTED_ROWS, rng)), rng)
    return compare_cuts(hierarchy, space, whole_number("largest", largest, 2), rng)


def compare_cuts(hierarchy: WardCuts, space: Space, largest: int, rng: np.random.RandomState, also: int = 2) -> Choice:
    """The criteria for each k up to `largest`, and at least up to `also`. A short table stops before tiny clusters."""
    X = hierarchy.points
    largest = max(min(largest, hierarchy.most_clusters, len(X) // 2, max(4, len(X) // 5)), also)
    counts, rows = np.arange(1, largest + 1), some_rows(len(X), SCORED_ROWS, rng)
    found = _silhouettes(hierarchy, rows, largest)
    others = np.array(
        [
            _silhouettes(WardCuts(points, rng), np.arange(len(rows)), largest)
            for points in unclustered_tables(X[rows], list(space.places.values()), COMPARISONS, rng)
        ]
    )
    baseline = others.mean(axis=0)
    # A standard deviation from so few tables can be small by luck, so none is taken below the average over all k.
    deviations = np.maximum(others.std(axis=0, ddof=1), np.sqrt(others[:, 1:].var(axis=0, ddof=1).mean()))
    # On skewed data the silhouette drops sharply at some k, and by chance the drop may come one k later in our table.
    # So k must beat the baseline of k − 1 too. Not k = 3: every stretched cloud has a high baseline at k = 2.
    to_beat = np.where(counts > 3, np.fmax(baseline, np.roll(baseline, 1)), baseline)
    real = found - to_beat > np.maximum(LEAST_MARGIN, LEAST_DEVIATIONS * deviations)
    within = np.array([((X - X.mean(axis=0)) ** 2).sum(), *(hierarchy.cut(k).inertia_ for k in counts[1:])])
    jumps = np.append(hierarchy.jumps(), 0)[:largest]  # for k = 2 … largest + 1
    to_all_rows = len(space.table) / len(X)
    criteria = {
        "within": within * to_all_rows,
        "r_squared": 1 - within / within[0],
        "jump": np.append(np.nan, jumps[:-1]) * to_all_rows,
        "silhouette": found,
        "baseline": baseline,
        "real": real,
    }
    below_chord = np.linspace(within[0], within[-1], largest) - within
    next_jump = jumps[1:] / jumps[:-1]  # small where one more cluster would gain little
    return Choice(
        pd.DataFrame(criteria, index=pd.Index(counts, name="k")),
        by_elbow=2 + int(below_chord[1:].argmax()),
        by_jump=2 + int(next_jump.argmin()),
        by_silhouette=2 + int(found[1:].argmax()),
        k=2 + _suggestion(np.where(real, found - baseline, 0)[1:], next_jump),
    )


def _suggestion(leads: np.ndarray, next_jump: np.ndarray) -> int:
    """The position of the suggested k. `leads` says by how much each silhouette beats its baseline.

    The k whose lead is nearly the best are shortlisted. The smallest wins, unless Ward's jump falls far more sharply
    after another. The best silhouette alone would not do: with categories, it keeps rising with k.
    """
    shortlisted = np.where(leads >= SHORTLIST * leads.max(), next_jump, np.inf)
    return int(np.argmax(shortlisted <= FAR_SHARPER * shortlisted.min()))


def _silhouettes(hierarchy: WardCuts, rows: np.ndarray, largest: int) -> np.ndarray:
    """The mean silhouette of some rows, for k = 1 … largest."""
    distances = squareform(pdist(hierarchy.points[rows]))
    cuts = (hierarchy.cut(min(k, hierarchy.most_clusters)) for k in range(2, largest + 1))
    return np.array([np.nan, *(silhouettes(distances, cut.labels_[rows]).mean() for cut in cuts)])


def stability(
    table: Any, labels: Any, method: Any = None, *, resamples: int = 20, scale: bool = True, random_state: Any = 0
) -> pd.Series:
    """How well each cluster comes back when two thirds of the rows are clustered afresh: 1 if it always does.

    The value is the mean Jaccard index between the cluster and its best match. `method` is an estimator with
    `fit_predict`; by default, the rows are clustered as `segment` does.
    """
    space = _space_of(table, scale)
    codes, names = label_codes(labels, len(space.table))
    found = resampled_jaccards(
        space, codes, check_random_state(random_state), whole_number("resamples", resamples), method
    )
    return pd.Series(found, index=pd.Index(names, name="cluster"), name="stability")


def resampled_jaccards(
    space: Space, codes: np.ndarray, rng: np.random.RandomState, resamples: int = 20, method: Any = None
) -> np.ndarray:
    k = int(codes.max()) + 1
    sums, draws = np.zeros(k), np.zeros(k)
    for _draw in range(resamples):
        rows = some_rows(len(codes), min(round(2 * len(codes) / 3), SCORED_ROWS), rng)
        points = space.points(rows)
        if method is None:
            hierarchy = WardCuts(points, rng)
            again = hierarchy.cut(min(k, hierarchy.most_clusters)).labels_
        else:
            again = label_codes(method.fit_predict(points), len(rows))[0]
        drawn = np.unique(codes[rows])
        sums[drawn] += jaccard_table(codes[rows], again).max(axis=1)[drawn]
        draws[drawn] += 1
    return sums / np.where(draws > 0, draws, np.nan)


def enough_rows(n_rows: int) -> None:
    if n_rows < 4:
        raise InputError(_("Finding clusters takes at least 4 rows; this table has {n}.").format(n=n_rows))


def _space_of(table: Any, scale: bool) -> Space:
    frame = named_frame(table)
    enough_rows(len(frame))
    return Space(sort_columns(frame).table, scale)
