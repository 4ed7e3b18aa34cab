"""The compiled steps of a Kohonen map.

The prototypes are held as `planes[column, unit]`, so that the processor treats several units at once.
"""

import math

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.lanes import across, each, each_number, each_row, place_of_lowest, summed

WORK_PER_CALL = 10**8  # a fraction of a second, after which Python can answer Ctrl-C


def as_planes(prototypes: np.ndarray) -> np.ndarray:
    return np.array(prototypes.reshape(-1, prototypes.shape[-1]).T, dtype=np.float64, order="C")


def rows_per_call(planes: np.ndarray) -> int:
    return WORK_PER_CALL // planes.size + 1


@compiled
def measure(X: np.ndarray, i: int, planes: np.ndarray, squares: np.ndarray) -> None:
    """Write in `squares` the squared distance from row i to each unit."""
    squares[:] = 0
    for column in each(len(planes)):
        value = across(X[i, column])
        for unit in each(len(squares)):
            squares[unit] += summed((value - planes[column, unit]) ** 2)


@compiled
def neighbourhood(winner: int, rate: float, radius: float, bell: np.ndarray, pulls: np.ndarray) -> None:
    """Write in the grid `pulls` each unit's rate × exp(−d² / 2 radius²), where d is its distance to the winner."""
    height, width = pulls.shape
    top, left = divmod(winner, width)
    for gap in range(len(bell)):  # a Gaussian on the grid is the product of one for each direction
        spread = gap / radius
        bell[gap] = math.exp(-spread * spread / 2) if spread < 12 else 0.0  # processors are slow on tinier numbers
    for row in each_row(height):
        pull = rate * bell[abs(row - top)]
        for place in each_number(width):
            pulls[row, place] = pull * bell[abs(place - left)]


@compiled
def pull_units(
    X: np.ndarray, i: int, pulls: np.ndarray, planes: np.ndarray, following: int, squares: np.ndarray
) -> None:
    """Move each unit the share `pulls` of the way to row i. The same sweep does `measure` for the `following` row."""
    squares[:] = 0
    for column in each(len(planes)):
        value, next_value = across(X[i, column]), across(X[following, column])
        for unit in each(len(squares)):
            moved = planes[column, unit] + pulls[unit] * (value - planes[column, unit])
            planes[column, unit] = moved
            squares[unit] += summed((next_value - moved) ** 2)


@compiled
def rank_units(X: np.ndarray, planes: np.ndarray, units: np.ndarray, distances: np.ndarray) -> None:
    """Write each row's two nearest units in `units`, and its distance to the first in `distances`."""
    squares = np.empty(planes.shape[1])
    for i in range(len(X)):
        measure(X, i, planes, squares)
        units[i, 0] = best = place_of_lowest(squares)
        distances[i] = np.sqrt(squares[best])
        squares[best] = np.inf
        units[i, 1] = place_of_lowest(squares)
