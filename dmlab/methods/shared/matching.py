"""Pairing the clusters of two partitions, whose numbers mean nothing."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def renumbered(labels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The same clusters, numbered so that as many rows as possible get the label that they have in `reference`."""
    k = max(labels.max(), reference.max()) + 1
    shared = np.bincount(k * labels + reference, minlength=k * k).reshape(k, k)
    return linear_sum_assignment(shared, maximize=True)[1][labels]
