"""The options of a tree, in the form that compiled loops can read."""

from typing import NamedTuple

ID3, C45, CART = range(3)


class Settings(NamedTuple):
    algorithm: int
    gini: bool  # the impurity is the Gini index, rather than the entropy
    max_depth: int
    min_split: float
    min_leaf: float
    min_entropy: float
    purity: float
    min_errors: float  # pruning would remove any test below a node with no more errors than this
    many_values: float  # C4.5 leaves columns with this many categories out of the average gain
    tie: float  # gains that differ by less are equal
