"""The exercises of 14_regression, the example of docs/exercises.md. Students never get this file."""

import numpy as np

from dmlab.kit import Coding, Dice, Hand, Mistake, Personal, Prediction, Problem, Step, table

HOURS, MARKS = [1, 2, 3, 4, 5], [7, 10, 11, 15, 17]


def least_squares(x: list[int], y: list[int]) -> tuple[float, float]:
    slope, intercept = np.polyfit(x, y, 1)
    return slope, intercept


five_students = Hand(
    "five_students",
    lambda: {"my_slope": 2.5, "my_intercept": 4.5},
    hints=["Start with the two means.", "The line goes through the point of the two means."],
    follows={"my_intercept": lambda my_slope: np.mean(MARKS) - my_slope * np.mean(HOURS)},
)


@five_students.mistake("You divided by the spread of y. The slope divides by the spread of x.")
def spread_of_y() -> dict[str, float]:
    return {"my_slope": least_squares(MARKS, HOURS)[0]}


one_more = Prediction(
    "one_more",
    lambda: {"slope_goes": "down"},
    hints=["The new point lies far to the right, and far below the line."],
    then="One distant point is enough to turn the whole line.",
)


def points(rng: np.random.RandomState) -> dict[str, list[int]]:
    x = rng.choice(20, size=rng.randint(3, 8), replace=False)
    return {"x": x.tolist(), "y": rng.randint(20, size=len(x)).tolist()}


fit_line = Coding(
    "fit_line",
    least_squares,
    example={"x": HOURS, "y": MARKS},
    edges={"two points": {"x": [1, 3], "y": [5, 1]}},
    generate=points,
    returns=("slope", "intercept"),
    finished=["numpy.polyfit", "numpy.polynomial.", "scipy.stats.linregress", "sklearn."],
    hints=["Subtract its mean from `x`, and likewise for `y`.", "The intercept follows from the slope and the means."],
)


@fit_line.mistake("Your line predicts x from y. Swap their roles.")
def x_from_y(x: list[int], y: list[int]) -> tuple[float, float]:
    return least_squares(y, x)


@fit_line.mistake("Your line goes through the origin. Subtract the means before you multiply.")
def through_the_origin(x: list[int], y: list[int]) -> tuple[float, float]:
    slope = np.dot(x, y) / np.dot(x, x)
    return slope, np.mean(y) - slope * np.mean(x)


def residuals(x: list[int], y: list[int]) -> np.ndarray:
    return y - np.polyval(least_squares(x, y), x)


def points_off_the_line(rng: np.random.RandomState) -> dict[str, list[int]]:
    """For a point on the line, rounding would decide, and right answers would differ."""
    while True:
        case = points(rng)
        if np.abs(residuals(**case)).min() > 0.01:
            return case


above_the_line = Coding(
    "above_the_line",
    lambda x, y: np.flatnonzero(residuals(x, y) > 0),
    example={"x": [0, 1, 2, 3], "y": [1, 0, 0, 1]},
    generate=points_off_the_line,
    same=lambda given, expected: sorted(given) == sorted(expected),
    uses=[fit_line],
    hints=["Call `fit_line`, then compare each `y` with the height of the line at its `x`."],
)


@above_the_line.mistake("These are the points below the line. Turn your comparison round.")
def below(x: list[int], y: list[int]) -> np.ndarray:
    return np.flatnonzero(residuals(x, y) < 0)


def four_points(dice: Dice) -> Problem | None:
    x, y = sorted(dice.sample(range(1, 10), 4)), dice.several(4, 1, 12)
    slope, intercept = least_squares(x, y)
    if sum(x) % 4 or sum(y) % 4 or abs(slope) < 0.2 or abs(intercept) < 0.2:
        return None  # keep the means whole, and the line clear
    mean_x, mean_y = sum(x) // 4, sum(y) // 4

    def slope_from(my_means: list[float]) -> float:
        dx, dy = np.subtract(x, my_means[0]), np.subtract(y, my_means[1])
        return dx @ dy / (dx @ dx)

    return Problem(
        "A line through four points",
        ["Fit the least-squares line to these points. Give two decimals.", table(["x", *x], [["y", *y]])],
        [
            Step("my_means", "Give the mean of x, then that of y.", [mean_x, mean_y], "Add up, then divide by 4."),
            Step(
                "my_a",
                "Give the slope a.",
                slope,
                method="Divide Σ(x − mean x)(y − mean y) by Σ(x − mean x)².",
                mistakes=[Mistake("inverted", 1 / slope, "Your fraction is upside down.")],
                follows=slope_from,
            ),
            Step(
                "my_b",
                "Give the intercept b.",
                intercept,
                method="The line goes through the point of the two means.",
                working=[f"b = {mean_y} − {slope:.3f} × {mean_x}"],
                tolerance=0.08,  # the slope may have been cut to two decimals
                follows=lambda my_means, my_a: my_means[1] - my_a * my_means[0],
            ),
        ],
    )


personal = Personal("personal", four_points)
