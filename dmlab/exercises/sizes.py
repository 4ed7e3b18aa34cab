"""Generated cases of the smallest sizes, so that an answer cannot count on many rows, columns or clusters."""

from typing import Any

import numpy as np

from dmlab.exercises.units import Generate


def sometimes_tiny(usual: Generate, tiny: Generate, share: float = 0.25) -> Generate:
    """About this share of the cases is tiny. Keep those a minority, since a wrong answer often passes them."""

    def generate(rng: np.random.RandomState) -> dict[str, Any]:
        return (tiny if rng.rand() < share else usual)(rng)

    return generate
