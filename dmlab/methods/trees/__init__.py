"""Decision trees: ID3, C4.5 and CART, on tables of numbers, text and gaps.

A tree is grown, then pruned. Read in this order:

gains.py    entropy, the Gini index, and the gain of a test
growing.py  the loop that splits nodes, the stopping rules, and C4.5's gain ratio
pruning.py  CART's cost and complexity, and C4.5's pessimistic estimates
rules.py    the tree as text and as rules
"""

from copy import copy
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.shared.validation import one_of, real_number, refuse_cells, row_weights, whole_number
from dmlab.methods.trees import columns
from dmlab.methods.trees.arrays import TINY, Examples, Tree, first_largest
from dmlab.methods.trees.gains import IMPURITIES, Cuts, Split, cuts, entropy, gain, gini, split
from dmlab.methods.trees.growing import grow
from dmlab.methods.trees.predicting import blended_shares, leaves_of
from dmlab.methods.trees.pruning import lower_thresholds, prune_by_cost, prune_pessimistically
from dmlab.methods.trees.rules import Condition, Node, Rule, Rules, rules_of, text_of
from dmlab.methods.trees.settings import C45, CART, Settings

__all__ = ["Condition", "Cuts", "DecisionTree", "Node", "Rule", "Split", "cuts", "entropy", "gain", "gini", "split"]

ALGORITHMS = ("id3", "c45", "cart")


class DecisionTree(ClassifierMixin, BaseEstimator):
    """A classifier that asks about one column at a time. Text needs no encoding, and values may be missing.

    "id3" takes the highest gain, with one branch per category, and never prunes. "c45" is Weka's J48: gain ratio, then
    pruning by `confidence` and `raising`. "cart" makes two branches by the Gini index, then drops the tests that do not
    save `complexity` times the root's errors each. `criterion`, "entropy" or "gini", overrides ID3's or CART's own.

    A node stays a leaf at `max_depth`, under `min_samples_split` rows, under `min_entropy` bits, or when its largest
    class reaches the share `purity`. A test must leave `min_samples_leaf` rows (2 for C4.5, else 1) in two branches.

    After `fit`: `classes_`, `n_leaves_`, `depth_`, `nodes_`, `feature_importances_`, `rules()` and `to_text()`.
    """

    classes_: np.ndarray
    n_leaves_: int
    depth_: int
    tree_: Tree

    def __init__(
        self,
        algorithm: str = "c45",
        *,
        prune: bool = True,
        criterion: str | None = None,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        min_entropy: float = 0.0,
        purity: float = 1.0,
        confidence: float = 0.25,
        raising: bool = True,
        complexity: float = 0.01,
    ) -> None:
        self.algorithm = algorithm
        self.prune = prune
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_entropy = min_entropy
        self.purity = purity
        self.confidence = confidence
        self.raising = raising
        self.complexity = complexity

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Rows without a class are left out. A weight counts as that many rows."""
        examples = self._examples(X, y, sample_weight)
        sizes = np.array([0 if known is None else len(known) for known in self._categories])
        settings = self._settings(np.bincount(examples.labels, examples.weights, len(self._classes)), sizes)
        confidence = real_number("confidence", self.confidence, 1e-9, 0.5)

        tree = grow(examples, sizes, len(self._classes), settings)
        if settings.algorithm == C45:
            prune_by_cost(tree, 0.0, 1e-3)  # even unpruned, C4.5 drops the tests that save no error
            lower_thresholds(tree, examples.X)
            if self.prune:
                prune_pessimistically(tree, examples, confidence, self.raising)
        elif settings.algorithm == CART and self.prune:
            prune_by_cost(tree, settings.min_errors, TINY)

        self._keep(tree, settings.gini)
        return self

    def predict(self, X: Any) -> np.ndarray:
        leaves, stuck, blended = self._send(X)
        labels = self._classes.take(self._majorities).take(leaves)
        labels[stuck] = self._classes[first_largest(blended)]
        return labels

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares of each row's leaf. On a missing or unseen value, the weighted mean over the branches."""
        leaves, stuck, blended = self._send(X)
        shares = self._shares.take(leaves, axis=0)
        shares[stuck] = blended
        return shares.take(self._sorted, axis=1)

    def cut_at(self, depth: int) -> Self:
        """A copy without the tests from this depth on. For an unpruned CART or ID3, `max_depth` grows the same tree."""
        check_is_fitted(self)
        (tree, _parents, depths), shorter = self.tree_.compact(), copy(self)
        tree.nodes["branches"][depths >= whole_number("depth", depth, 0)] = 0
        shorter._keep(tree, self._gini)
        return shorter

    def rules(self) -> Rules:
        """The tree as if-then rules. A row without gaps or unseen values meets exactly one."""
        return rules_of(self.nodes_)

    def to_text(self) -> str:
        return text_of(self.nodes_)

    @property
    def nodes_(self) -> tuple[Node, ...]:
        """Every node, in the order of `to_text()`, which is the order in which one would grow them by hand."""
        check_is_fitted(self)
        first, branches = (self.tree_.nodes[field].tolist() for field in ("first", "branches"))
        order: list[tuple[int, int, Condition | None]] = []
        pending: list[tuple[int, int, Condition | None]] = [(0, 0, None)]
        while pending:
            order.append(pending.pop())
            at, depth, _condition = order[-1]
            if branches[at]:
                pending += [(first[at] + i, depth + 1, test) for i, test in enumerate(self._conditions(at))][::-1]
        position, classes = {at: i for i, (at, _depth, _condition) in enumerate(order)}, self._classes.tolist()
        return tuple(
            Node(
                parent=position[self._parents[at]] if at else None,
                children=tuple(position[first[at] + i] for i in range(branches[at])),
                depth=depth,
                condition=condition,
                counts=dict(zip(classes, self.tree_.counts[at].tolist(), strict=True)),
                prediction=classes[self._majorities[at]],
            )
            for at, depth, condition in order
        )

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the impurity that the tests remove."""
        check_is_fitted(self)
        nodes, mixtures = self.tree_.nodes, self._weights * (gini if self._gini else entropy)(self.tree_.counts)
        removed = np.maximum(mixtures - np.bincount(self._parents[1:], mixtures[1:], len(nodes)), 0)
        totals = np.bincount(nodes["column"], removed * (nodes["branches"] > 0), len(self._names))
        return totals / (totals.sum() or 1)

    def _keep(self, tree: Tree, is_gini: bool) -> None:
        """Store the finished tree, and what each of its nodes predicts."""
        self.tree_, parents, depths = tree.compact()
        self.n_leaves_, self.depth_ = int(np.count_nonzero(self.tree_.nodes["branches"] == 0)), int(depths[-1])
        self._parents, self._gini, self._weights = parents, is_gini, self.tree_.counts.sum(axis=1)
        source = np.where(self._weights > 0, np.arange(len(parents)), parents)  # an empty leaf predicts as its parent
        self._shares = self.tree_.counts[source] / self._weights[source, None]
        self._majorities = first_largest(self._shares)
        # Ties follow the declared order of the classes, but scikit-learn's tools expect `classes_` to be sorted.
        seen = np.flatnonzero(self.tree_.counts[0])
        self._sorted = seen[np.argsort(pd.factorize(self._classes[seen], sort=True)[0])]
        self.classes_ = self._classes[self._sorted]

    def _conditions(self, at: int) -> list[Condition]:
        j, _first, _branches, route, threshold = self.tree_.nodes[at].item()
        name, known = self._names[j], self._categories[j]
        if known is None:
            return [Condition(name, high=threshold), Condition(name, low=threshold)]
        if route < 0:
            return [Condition(name, values=(value,)) for value in known]
        sides = self.tree_.routes[route : route + len(known)]
        return [Condition(name, values=tuple(compress(known, sides == side))) for side in (0, 1)]

    def _examples(self, X: Any, y: Any, sample_weight: Any) -> Examples:
        given = columns.as_table(X)
        validate_data(self, given, skip_check_array=True)
        self._names = list(X.columns) if isinstance(X, pd.DataFrame) else [f"x{j}" for j in range(given.shape[1])]
        table, self._categories = columns.encode(given)
        if (infinite := np.isinf(table)).any():
            named = pd.DataFrame(given).set_axis(self._names, axis=1)
            refuse_cells(infinite, named, _("Column {column!r} has an infinite value in row {row}."))
        labels, self._classes = columns.class_codes(y, len(table))
        weights = row_weights(sample_weight, len(table))
        kept = (labels >= 0) & (weights > 0)
        if not kept.any():
            raise InputError(_("No row has a known class: y holds only missing values (NaN)."))
        return Examples(table, labels, weights) if kept.all() else Examples(table[kept], labels[kept], weights[kept])

    def _settings(self, root: np.ndarray, sizes: np.ndarray) -> Settings:
        algorithm = ALGORITHMS.index(one_of("algorithm", self.algorithm, ALGORITHMS))
        criterion = ("gini" if algorithm == CART else "entropy") if self.criterion is None else self.criterion
        one_of("criterion", criterion, ("entropy",) if algorithm == C45 else tuple(IMPURITIES))
        min_leaf = (2 if algorithm == C45 else 1) if self.min_samples_leaf is None else self.min_samples_leaf
        price = real_number("complexity", self.complexity, 0, 1) * float(root.sum() - root.max())
        many_values = 0.3 * float(root.sum()) - TINY
        return Settings(
            algorithm=algorithm,
            gini=criterion == "gini",
            max_depth=2**62 if self.max_depth is None else whole_number("max_depth", self.max_depth, 0),
            min_split=float(whole_number("min_samples_split", self.min_samples_split, 2)),
            min_leaf=float(whole_number("min_samples_leaf", min_leaf)),
            min_entropy=real_number("min_entropy", self.min_entropy, 0, finite=False),
            purity=real_number("purity", self.purity, 0, 1),
            min_errors=price if algorithm == CART and self.prune else 0.0,
            many_values=many_values if (sizes < many_values).any() else np.inf,
            tie=TINY if algorithm == C45 else 1e-12,
        )

    def _send(self, X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's leaf; then the rows that a gap stops before any leaf, and their class shares."""
        check_is_fitted(self)
        given = columns.as_table(X)
        validate_data(self, given, skip_check_array=True, reset=False)
        table = columns.encode(given, self._categories)[0]
        leaves = leaves_of(table, self.tree_)
        stuck = np.flatnonzero(leaves < 0)
        return leaves, stuck, blended_shares(table[stuck], self.tree_, self._weights, self._shares)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def warm_up() -> None:
    X, y = np.arange(24.0)[:, None], np.arange(24) // 8
    DecisionTree().fit(X, y)
    X[0] = np.nan
    DecisionTree().fit(X, y).predict(X)
