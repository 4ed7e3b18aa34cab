"""k-modes and k-prototypes against `kmodes`, and k-medoids against the library underneath."""

from collections.abc import Iterator

import kmedoids
import kmodes.kmodes
import kmodes.kprototypes
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import dmlab
from benchmarks.harness import Budget, Comparison
from dmlab.cores import cores


def _planted(n: int, k: int, numeric: int, categorical: int) -> tuple[np.ndarray, np.ndarray]:
    """Overlapping groups: numbers around a centre, and categories that follow the group's six times in ten."""
    rng = np.random.RandomState(n)
    groups = rng.randint(k, size=n)
    numbers = 1.5 * rng.normal(size=(k, numeric))[groups] + rng.normal(size=(n, numeric))
    typical, noise = rng.randint(6, size=(k, categorical))[groups], rng.randint(6, size=(n, categorical))
    return numbers, np.where(rng.uniform(size=noise.shape) < 0.6, typical, noise)


def _kmodes(n: int, k: int, columns: int) -> Comparison:
    codes = _planted(n, k, 0, columns)[1]
    return Comparison(
        "k-modes",
        f"{n:,} × {columns}, k = {k}",
        lambda: dmlab.KModes(k, init=codes[:k]).fit(codes).cost_,
        "kmodes",
        lambda: kmodes.kmodes.KModes(k, init=codes[:k], n_init=1).fit(codes).cost_,
        lambda ours, peer: ours <= peer,
        target=20,
    )


def _kprototypes(n: int, k: int, columns: int) -> Comparison:
    numbers, codes = _planted(n, k, columns, columns)
    table = pd.DataFrame(numbers).join(pd.DataFrame(np.array(list("abcdef"))[codes]), rsuffix="_word")
    peer = kmodes.kprototypes.KPrototypes(k, init=[numbers[:k], codes[:k]], n_init=1, gamma=2)
    return Comparison(
        "k-prototypes",
        f"{n:,} × {2 * columns}, k = {k}",
        lambda: dmlab.KPrototypes(k, init=table[:k], gamma=2).fit(table).cost_,
        "kmodes",
        lambda: peer.fit(table, categorical=list(range(columns, 2 * columns))).cost_,
        lambda ours, peer: ours <= peer * (1 + 1e-9),
        target=20,
    )


def _kmedoids(n: int, k: int, method: str) -> Comparison:
    """From the table, so both sides compute the distances."""
    X = _planted(n, k, 5, 0)[0]
    options = {"random_state": 0, "n_cpu": cores() if n > 999 else 1} if method == "fasterpam" else {}
    return Comparison(
        "k-medoids",
        f"{method}, {n:,} × 5, k = {k}",
        lambda: dmlab.KMedoids(k, method=method, random_state=0).fit(X).inertia_,
        "SciPy and kmedoids",
        lambda: getattr(kmedoids, method)(cdist(X, X), k, **options).loss,
        lambda ours, peer: ours <= peer * (1 + 1e-9),
        target=0.9,
    )


def comparisons() -> Iterator[Comparison | Budget]:
    yield from (_kmodes(*case) for case in [(500, 4, 8), (30_000, 8, 15)])
    yield from (_kprototypes(*case) for case in [(500, 4, 3), (10_000, 8, 6)])
    yield from (_kmedoids(*case) for case in [(500, 4, "pam"), (2000, 8, "pam")])
    yield from (_kmedoids(*case) for case in [(500, 4, "fasterpam"), (6000, 10, "fasterpam")])
    X = _planted(100_000, 5, 5, 0)[0]
    yield Budget(
        "CLARANS", "100,000 × 5, k = 5", lambda: dmlab.KMedoids(5, method="clarans", random_state=0).fit(X), 10
    )
