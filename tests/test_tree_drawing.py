"""Whatever the tree, its picture has no text that overlaps or leaves the page."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from dmlab import DecisionTree, data
from dmlab.views.trees import tree

ROWS = np.arange(300)
TABLES = {
    "weather": (data.weather(), "play"),
    "iris": (data.iris(), "species"),
    "credit": (data.credit(), "risk"),
    "one leaf": (pd.DataFrame({"x": [1, 2], "y": "same"}), "y"),
    "a long chain": (pd.DataFrame({"x": ROWS, "y": ROWS % 2}), "y"),
    "many branches and classes": (pd.DataFrame({"x": (ROWS % 60).astype(str), "y": ROWS % 15}), "y"),
    "long names": (pd.DataFrame({"price in $ or $ " * 9: ["north " * 30, "south"], "y": ["long " * 30, "b"]}), "y"),
}


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
@pytest.mark.parametrize("name", TABLES)
def test_text_is_readable(name, algorithm):
    table, label = TABLES[name]
    model = DecisionTree(algorithm).fit(table.drop(columns=label), table[label])
    figure = tree(model).figure(dpi=100)
    texts = [text for axes in figure.axes for text in axes.texts if text.get_text()]
    boxes = [text.get_window_extent() for text in texts]
    assert len(texts) >= min(len(model.nodes_), 12)
    assert figure.get_figheight() < 9
    assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_the_description_gives_every_branch():
    days = data.weather()
    described = tree(DecisionTree("id3").fit(days.drop(columns="play"), days["play"])).description
    assert described.partition(": ")[2].split("; ") == [
        "(1) outlook = “sunny”",
        "(1-1) humidity = “high” → no",
        "(1-2) humidity = “normal” → yes",
        "(2) outlook = “overcast” → yes",
        "(3) outlook = “rainy”",
        "(3-1) windy = “yes” → no",
        "(3-2) windy = “no” → yes",
    ]


def test_an_outline_gives_each_category_whole_and_apart():
    loans = data.credit()
    model = DecisionTree("cart", prune=False, max_depth=4).fit(loans.drop(columns="risk"), loans["risk"])
    texts = [" ".join(text.get_text().split()) for text in tree(model).figure(dpi=100).axes[0].texts]
    sets = [node.condition.values for node in model.nodes_[1:] if node.condition.values]
    assert max(map(len, sets)) > 3
    for values in sets:
        assert any(" or ".join(f"“{value}”" for value in values) in text for text in texts)
