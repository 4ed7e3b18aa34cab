"""The one rule that turns a share of an exercise into points."""


def points_earned(share: float, points: float) -> float:
    """Rounded to two decimals, and never above the maximum, which nbgrader treats as an error."""
    return float(points if share == 1 else min(round(points * share, 2), points))
