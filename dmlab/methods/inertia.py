"""Total, within and between inertia."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dmlab.methods.shared.validation import label_codes, numeric_table, row_weights


@dataclass(frozen=True)
class Inertia:
    """Huygens' decomposition: total = within + between. Per-class values follow the sorted labels."""

    total: float
    within: float
    between: float
    centre: np.ndarray
    class_centres: np.ndarray
    class_weights: np.ndarray
    class_inertias: np.ndarray

    @property
    def r_squared(self) -> float:
        """The share of the total that lies between the classes; 0 when all rows are equal."""
        return self.between / self.total if self.total else 0.0

    def __repr__(self) -> str:
        return f"Inertia(total={self.total:.6g}, within={self.within:.6g}, between={self.between:.6g})"


def inertia(X: Any, labels: Any, weights: Any = None) -> Inertia:
    """The inertia of a partition. Weights default to 1/n and are used as given: weights of 1 give sums of squares."""
    table = numeric_table(X)
    codes, _names = label_codes(labels, len(table))
    masses = row_weights(1 / len(table) if weights is None else weights, len(table))
    centre = masses @ table / masses.sum()
    # Centring twice removes the rounding error of the first mean, which matters far from the origin.
    centred = table - centre
    centred -= masses @ centred / masses.sum()
    class_weights = np.bincount(codes, masses)
    sums = np.column_stack([np.bincount(codes, masses * column) for column in centred.T])
    offsets = sums / np.where(class_weights > 0, class_weights, 1)[:, None]
    class_inertias = np.bincount(codes, masses * ((centred - offsets[codes]) ** 2).sum(axis=1))
    return Inertia(
        total=float(masses @ (centred**2).sum(axis=1)),
        within=float(class_inertias.sum()),
        between=float(class_weights @ (offsets**2).sum(axis=1)),
        centre=centre,
        class_centres=centre + offsets,
        class_weights=class_weights,
        class_inertias=class_inertias,
    )
