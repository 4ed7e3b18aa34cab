"""The centres that k-means starts from."""

import numpy as np
from scipy.spatial.distance import cdist

from dmlab.methods.kmeans import loops
from dmlab.methods.kmeans.clusters import BLOCK
from dmlab.methods.shared.threads import Map, blocks


def starting_centres(
    X: np.ndarray, k: int, init: str, weights: np.ndarray, rng: np.random.RandomState, share: Map = map
) -> np.ndarray:
    """k rows of X: the first ones, rows drawn at random, or those of k-means++."""
    if init == "first":
        return X[np.flatnonzero(weights)[:k]]
    if init == "random":
        return X[rng.choice(len(X), k, replace=False, p=weights / weights.sum())]
    return k_means_plus_plus(X, k, weights, rng, share)


def k_means_plus_plus(X: np.ndarray, k: int, weights: np.ndarray, rng: np.random.RandomState, share: Map) -> np.ndarray:
    """Draw the centres one by one. A row's odds grow with its squared distance to the nearest one so far."""
    chosen: list[np.intp] = []
    odds, nearest = weights.copy(), np.full(len(X), np.inf)

    def renew_odds(block: slice) -> None:
        loops.renew_odds(X[block], weights[block], X[chosen[-1:]], nearest[block], odds[block])

    for _draw in range(k):
        if chosen:
            list(share(renew_odds, blocks(len(X), BLOCK)))
        cumulated = np.cumsum(odds if odds.any() else weights)
        # On a large table a poor start costs many passes, so the best of a few draws is kept.
        trials = 2 + int(np.log(k)) if chosen and len(X) > BLOCK else 1
        drawn = np.searchsorted(cumulated, rng.uniform(size=trials) * cumulated[-1], side="right")
        chosen.append(drawn[_most_helpful(X, drawn, nearest, weights)] if trials > 1 else drawn[0])
    return X[chosen]


def _most_helpful(X: np.ndarray, candidates: np.ndarray, nearest: np.ndarray, weights: np.ndarray) -> np.intp:
    """Which candidate row, as one more centre, would leave the smallest sum of squares on a sample of the rows."""
    sample = slice(None, None, len(X) // 4096)
    distances = cdist(X[candidates], X[sample], "sqeuclidean")
    return (np.minimum(distances, nearest[sample]) * weights[sample]).sum(axis=1).argmin()
