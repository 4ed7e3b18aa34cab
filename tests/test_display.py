"""The writing of numbers, boards and pictures."""

import numpy as np
import pytest

from dmlab.kit.display.board import Board
from dmlab.kit.display.writing import equals, exact, table, with_decimals, written


@pytest.mark.parametrize(
    ("value", "in_decimals", "in_fractions", "ending"),
    [
        (19, "19", "19", "= 19"),
        (-3.5, "−3.5", "−7/2", "= −3.5"),
        (-49 / 3, "−16.333", "−49/3", "= −49/3 ≈ −16.333"),
        (29**0.5, "5.385", "5.385", "≈ 5.385"),
        (0.3 - 0.1 - 0.2, "0", "0", "= 0"),
        (np.array([7 / 3, 4]), "(2.333, 4)", "(7/3, 4)", "≈ (2.333, 4)"),
        (np.array([2.5]), "2.5", "5/2", "= 2.5"),
    ],
)
def test_numbers_and_points(value, in_decimals, in_fractions, ending):
    assert (written(value), exact(value), equals(value)) == (in_decimals, in_fractions, ending)


def test_results_and_sets():
    assert list(map(with_decimals, (49 / 3, 3.5, 19))) == ["49/3 ≈ 16.33", "7/2 = 3.5", "19"]
    assert (written({"B", "A-1"}), exact({10, 2.5})) == ("{A-1, B}", "{5/2, 10}")


def test_a_board_picks_out_cells_and_keeps_text_as_text():
    board = Board().write("<b>", table(["x", "<i>"], [[0.5, 2]], [(0, 1)]))
    assert repr(board).split() == ["<b>", "x", "<i>", "0.5", "[2]"]
    assert [board._repr_html_().count(text) for text in ("&lt;", "font-weight:bold")] == [2, 1]
