"""Tables that resemble a given one but hold no clusters, to learn what a silhouette is worth on it.

Shuffling the columns is not enough: a single stretched cloud would beat its shuffles, and a column with two peaks
would keep them. So numbers keep their correlations and their skew, and only the dips in their histograms are filled.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtri
from scipy.stats import rankdata

FEW_VALUES = 7  # a column with no more is a rating scale, whose gaps between marks are no sign of clusters
MOST_SLICES = 20


def unclustered_tables(
    points: np.ndarray, places: list[slice], count: int, rng: np.random.RandomState
) -> Iterator[np.ndarray]:
    """`places` gives the columns of each variable: one for a number, several for a category, which is shuffled."""
    n = len(points)
    numbers = [place.start for place in places if place.stop - place.start == 1]
    marks = [j for j in numbers if len(np.unique(points[:, j])) <= min(FEW_VALUES, n / 2)]
    shapes = {j: np.sort(points[:, j]) if j in marks else _single_peaked(np.sort(points[:, j])) for j in numbers}
    scores = ndtri(rankdata(points[:, numbers], axis=0) / (n + 1))
    mixing = np.linalg.qr(scores - scores.mean(axis=0), mode="r")  # normal draws times this have the same correlations
    for _table in range(count):
        other = np.empty_like(points)
        for place in places:
            other[:, place] = points[rng.permutation(n), place]
        ranks = (rng.normal(size=(n, len(mixing))) @ mixing).argsort(axis=0).argsort(axis=0)
        for j, order in zip(numbers, ranks.T, strict=True):
            # Values are drawn at random, to have the chance clumps of a real sample. A rating scale keeps its own.
            drawn = np.arange(n) if j in marks else np.sort(rng.uniform(0, n - 1, n))
            other[:, j] = np.interp(drawn[order], np.arange(n), shapes[j])
        yield other


def _single_peaked(values: np.ndarray) -> np.ndarray:
    """Sorted values with the same spread, whose density rises to one peak and then falls."""
    n = len(values)
    # Slices of equal count are narrow where the density is high, so their widths must fall and then rise.
    knots = np.linspace(0, n - 1, min(n, MOST_SLICES + 1))
    widths = np.diff(np.interp(knots, np.arange(n), values))
    fits = [
        np.append(isotonic_regression(widths[:peak], increasing=False).x, isotonic_regression(widths[peak:]).x)
        for peak in range(1, len(widths))
    ]
    edges = np.append(0, np.cumsum(min(fits, key=lambda fit: ((fit - widths) ** 2).sum())))
    smooth = values[0] + np.interp(np.arange(n), knots, edges)
    # The first and last slices keep their shape. Spread evenly, their values would make the tails too heavy.
    for tail, width, end in ((values <= values[int(knots[1])], 0, 0), (values >= values[int(knots[-2]) + 1], -1, -1)):
        stretch = np.diff(edges)[width] / widths[width] if widths[width] else 0
        smooth[tail] = values[end] + (values[tail] - values[end]) * stretch
    return (smooth - smooth.mean()) * values.std() / smooth.std()
