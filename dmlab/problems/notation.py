"""How clustering is written out by hand, in the lessons' worked calculations and in the problems' keys alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from dmlab.kit.display.writing import Table, Writer, added, subscript, table, written
from dmlab.locale import _
from dmlab.methods.cah import CAH

LETTERS = "ABCDEFGH"
Cluster = list[int]  # the numbers of its rows, in order


def centre(j: int) -> str:
    return "g" + subscript(j)


def distance_table(names: Sequence[str], matrix: Any, marked: Iterable[tuple[int, int]] = ()) -> Table:
    """A square table of distances. `marked` counts in the matrix, without the column of names."""
    rows = ([name, *row] for name, row in zip(names, matrix, strict=True))
    return table(["", *names], rows, ((i, j + 1) for i, j in marked))


def assignment_table(
    header: Iterable[Any], names: Sequence[str], costs: np.ndarray, labels: np.ndarray, write: Writer = written
) -> Table:
    """One row per centre and one column per point, with each point's cost in its own cluster picked out."""
    rows = [[name, *column] for name, column in zip(names, costs.T, strict=True)]
    return table(header, [*rows, [_("cluster"), *labels]], ((j, i + 1) for i, j in enumerate(labels)), write)


def costs_by_hand(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """What a pass of k-means compares: distances on a line, and elsewhere their squares, which need no square root."""
    gaps = X[:, None] - centres
    return np.abs(gaps[..., 0]) if X.shape[1] == 1 else (gaps**2).sum(axis=2)


def mean_of(members: np.ndarray, write: Writer = written) -> str:
    """The calculation of a centre: "(2 + 5) / 2"."""
    return f"({added(members, write)}) / {len(members)}"


def stages(model: CAH) -> Iterator[tuple[list[Cluster], Cluster, Cluster]]:
    """For each merge of a hierarchy: the clusters before it, and the two that it joins."""
    clusters = [[row] for row in range(len(model.labels_))]
    for merge in model.steps_:
        left, right = sorted([model.members(merge.left), model.members(merge.right)])
        yield clusters, left, right
        clusters = sorted([sorted(left + right), *(other for other in clusters if other not in (left, right))])
