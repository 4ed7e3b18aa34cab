"""An order in which like answers come together, so that they get like marks."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances
from threadpoolctl import threadpool_limits

LARGEST_BLOCK = 600  # a hierarchy takes quadratic time, so a larger class is first cut into blocks


def alike_together(texts: list[str]) -> list[int]:
    """The texts' indices, as the leaves of a hierarchy on their words."""
    try:
        words = TfidfVectorizer(strip_accents="unicode", sublinear_tf=True).fit_transform(texts)
    except ValueError:  # no text has a word
        return list(range(len(texts)))
    with threadpool_limits(1):  # threads would add up in any order, and the pages must not change from run to run
        return _ordered(words, np.arange(len(texts))).tolist()


def _ordered(words: Any, rows: np.ndarray) -> np.ndarray:
    block = words[rows]
    if len(rows) < 3 or not (block[1:] != block[:-1]).nnz:
        return rows
    if len(rows) <= LARGEST_BLOCK:
        distances = pairwise_distances(block, metric="cosine")[np.triu_indices(len(rows), 1)]
        return rows[leaves_list(linkage(distances, "average"))]
    to_centres = KMeans(2, n_init=1, max_iter=20, random_state=0).fit_transform(block)
    leaning = to_centres[:, 0] - to_centres[:, 1]
    # Neither side may be tiny, or the cuts themselves would take quadratic time.
    cut = np.clip((leaning < 0).sum(), len(rows) // 5, len(rows) - len(rows) // 5)
    return np.concatenate([_ordered(words, side) for side in np.split(rows[np.argsort(leaning, kind="stable")], [cut])])
