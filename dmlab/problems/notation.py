"""The names and tables that the problems on clustering share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from dmlab.kit.display.writing import Table, table

LETTERS = "ABCDEFGH"


def centre(j: int) -> str:
    return "g" + "₀₁₂"[j]


def distance_table(names: Sequence[str], matrix: Any, marked: Iterable[tuple[int, int]] = ()) -> Table:
    """A square table of distances. `marked` counts in the matrix, without the column of names."""
    rows = ([name, *row] for name, row in zip(names, matrix, strict=True))
    return table(["", *names], rows, ((i, j + 1) for i, j in marked))


def assignment_table(
    header: Iterable[Any], names: Sequence[str], costs: np.ndarray, last_row: str, labels: Sequence[Any]
) -> Table:
    """One row per centre and one column per point, with each point's smallest cost picked out."""
    rows = [[name, *column] for name, column in zip(names, costs.T, strict=True)]
    return table(header, [*rows, [last_row, *labels]], ((int(j), i + 1) for i, j in enumerate(costs.argmin(axis=1))))
