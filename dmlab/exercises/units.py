"""Generated cases in other units, so that an answer cannot count on small positive whole numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

Generate = Callable[[np.random.RandomState], dict[str, Any]]


def in_any_unit(
    generate: Generate, *coordinates: str, lengths: tuple[str, ...] = (), huge: bool = False, whole: bool = False
) -> Generate:
    """The same cases, with these arguments measured from another origin and in another unit. Lengths have no origin.

    `huge` is for a search for the smallest distance, which must not start from `best = 1000`. It does not suit a result
    that may cancel to zero, since the rounding errors of a right answer would then show. `whole` keeps integers
    as they are, so that an answer that stores its result among them is recognised on every case.
    """
    # As drawn, of both signs, in fractions, and negative. Floats hold these products exactly, so ties stay ties.
    frames = (0, 1), (9, 1), (9, 1 if whole else 1 / 16), (30, 100_000.0 if huge else 1)

    def generate_and_convert(rng: np.random.RandomState) -> dict[str, Any]:
        case = generate(rng)
        origin, unit = frames[rng.randint(len(frames))]
        moved = {name: _converted(case[name], origin, unit) for name in coordinates}
        return case | moved | {name: _converted(case[name], 0, unit) for name in lengths}

    return generate_and_convert


def _converted(value: Any, origin: float, unit: float) -> Any:
    if isinstance(value, list):
        return [_converted(item, origin, unit) for item in value]
    return (value - origin) * unit
