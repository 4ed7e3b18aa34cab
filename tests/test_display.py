"""The writing of numbers, boards and pictures."""

from itertools import combinations
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from matplotlib.text import Text

from dmlab.kit.display.board import Board
from dmlab.kit.display.labels import name_points
from dmlab.kit.display.theme import new_figure
from dmlab.kit.display.writing import equals, exact, listed, table, with_decimals, written
from dmlab.kit.problems.layout import answer_text
from dmlab.locale import _, speaking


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


def test_french_numbers_take_a_comma_and_their_lists_a_semicolon():
    with speaking("fr"):
        assert (written(-3.5), exact(29**0.5), equals(49 / 3)) == ("−3,5", "5,385", "= 49/3 ≈ 16,333")
        assert (written([2.5, 4]), written([2, 4])) == ("(2,5\u00a0; 4)", "(2, 4)")
        assert listed([[1, 2], [0.5, 3]]) == "(1, 2)\u00a0; (0,5\u00a0; 3)"
        assert written({"v1.2", "a.csv"}) == "{a.csv, v1.2}"
        assert answer_text([90, 65]) == "90\u00a0; 65"


def test_a_french_message_changes_quantities_and_leaves_code_and_names():
    with speaking("fr"):
        message = _("{x:.2f} `eps={x:g}` {share:.1%} {name} {label} {x!r} {x:g}")
        text = message.format(x=0.5, share=np.float32(0.25), name="v1.2", label=1.5)
    assert text.split() == ["0,50", "`eps=0.5`", "25,0", "%", "v1.2", "1.5", "0.5", "0,5"]


def test_a_screen_reader_gets_headers_and_hears_which_cell_is_picked_out():
    html = Board().table(["", "a", "b"], [["first", 1, 2]], [(0, 2)])._repr_html_()
    cells = [(cell.tag, cell.get("scope"), "".join(cell.itertext())) for row in fromstring(html)[0] for cell in row]
    assert cells[:3] == [("td", None, ""), ("th", "col", "a"), ("th", "col", "b")]
    assert cells[3:] == [("th", "row", "first"), ("td", None, "1"), ("td", None, "2 (picked out)")]


def test_crowded_names_cover_nothing_and_each_belongs_plainly_to_its_point():
    points = np.vstack([np.random.RandomState(0).normal(size=(30, 2)), [[0, 0], [0, 0]]])
    figure = new_figure(4)
    axes = figure.subplots()
    axes.plot(*points.T, "o")
    name_points(axes, points, [f"n{row}" for row in range(len(points))])
    figure.canvas.draw()
    spots = axes.transData.transform(points)
    boxes = {int(text.get_text()[1:]): (Text.get_window_extent(text), text.arrow_patch) for text in axes.texts}
    assert len(boxes) == len(points)
    assert not any(one.overlaps(other) for (one, _a), (other, _b) in combinations(boxes.values(), 2))
    for row, (box, line) in boxes.items():
        gaps = np.linalg.norm(spots - np.clip(spots, box.p0, box.p1), axis=1)
        assert gaps.min() > 4
        assert line or gaps[row] < np.delete(gaps, row).min()
