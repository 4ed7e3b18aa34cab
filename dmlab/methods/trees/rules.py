"""A fitted tree in words: its nodes, its text and its rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from dmlab.locale import _


def threshold_text(value: float) -> str:
    """Six decimals at most, unless the value is so small or so large that they would not do."""
    return f"{value:.6f}".rstrip("0").rstrip(".") if 1e-3 <= abs(value) < 1e15 else f"{value + 0.0:.6g}"


def _tally(weight: float, errors: float) -> str:
    return f"{round(weight, 2)}/{round(errors, 2)}" if errors > 1e-6 else f"{round(weight, 2)}"


@dataclass(frozen=True)
class Condition:
    """`low < column <= high` for numbers, or `column in values` for categories."""

    column: Any
    low: float = -inf
    high: float = inf
    values: tuple[Any, ...] | None = None

    def __and__(self, other: "Condition") -> "Condition":
        if self.values is not None and other.values is not None:
            allowed = set(other.values)
            return replace(self, values=tuple(value for value in self.values if value in allowed))
        return replace(self, low=max(self.low, other.low), high=min(self.high, other.high))

    def holds(self, table: pd.DataFrame) -> np.ndarray:
        """For each row, whether it meets the condition. A missing value does not."""
        column = table[self.column]
        if self.values is not None:
            return column.isin(self.values).to_numpy(bool)
        numbers = column.to_numpy(np.float64, na_value=np.nan)
        return (self.low < numbers) & (numbers <= self.high)

    def __str__(self) -> str:
        if self.values is not None:
            if len(self.values) == 1:
                return f"{self.column} = {self.values[0]}"
            return _("{column} in {values}").format(
                column=self.column, values=f"{{{', '.join(map(str, self.values))}}}"
            )
        if self.high == inf:
            return f"{self.column} > {threshold_text(self.low)}"
        upper = f"{self.column} <= {threshold_text(self.high)}"
        return upper if self.low == -inf else f"{threshold_text(self.low)} < {upper}"


@dataclass(frozen=True)
class Node:
    """`parent` and `children` are positions in the tree's list of nodes, where each subtree follows its top node."""

    parent: int | None
    children: tuple[int, ...]
    depth: int
    condition: Condition | None  # what leads here from the parent
    counts: dict[Any, float]  # the training weight of each class
    prediction: Any

    @property
    def weight(self) -> float:
        return sum(self.counts.values())

    @property
    def errors(self) -> float:
        return self.weight - self.counts[self.prediction]


@dataclass(frozen=True)
class Rule:
    """At most one condition per column, with the training weight that meets them all and how much of it is wrong."""

    conditions: tuple[Condition, ...]
    prediction: Any
    weight: float
    errors: float

    def covers(self, table: pd.DataFrame) -> np.ndarray:
        """For each row of a data frame, whether it meets every condition."""
        return np.logical_and.reduce([np.ones(len(table), bool), *(test.holds(table) for test in self.conditions)])

    @property
    def premise(self) -> str:
        conjunction = _("and")
        return f" {conjunction} ".join(map(str, self.conditions))

    def __str__(self) -> str:
        text = _("if {premise} then {prediction}") if self.conditions else _("always {prediction}")
        tally = _("rows: {rows:.10g}, errors: {errors:.10g}")
        tally = tally.format(rows=round(self.weight, 2), errors=round(self.errors, 2))
        return f"{text.format(premise=self.premise, prediction=self.prediction)}  ({tally})"


class Rules(list[Rule]):
    """A list that shows one rule per line."""

    def __repr__(self) -> str:
        return "\n".join(map(str, self))

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))


def text_of(nodes: Sequence[Node]) -> str:
    """One line per branch, as Weka prints it. A leaf shows its class, then (weight/errors)."""
    lines = []
    for node in nodes[1:] or nodes:
        test = "" if node.condition is None else "|   " * (node.depth - 1) + str(node.condition)
        lines.append(test if node.children else f"{test}: {node.prediction} ({_tally(node.weight, node.errors)})")
    return "\n".join(lines)


def rules_of(nodes: Sequence[Node]) -> Rules:
    """One rule per leaf, with the tests on a column merged. Sibling leaves of one class share a rule."""
    paths: dict[int | None, dict[Any, Condition]] = {None: {}}
    found: dict[tuple[int | None, Any], Rule] = {}
    for at, node in enumerate(nodes):
        path, test = dict(paths[node.parent]), node.condition
        if test is not None:
            path[test.column] = path[test.column] & test if test.column in path else test
        if node.children:
            paths[at] = path
            continue
        weight, errors = node.weight, node.errors
        sibling = found.get((node.parent, node.prediction))
        if sibling is not None and test is not None:
            ours, theirs = path[test.column], next(old for old in sibling.conditions if old.column == test.column)
            if ours.values is not None and theirs.values is not None:
                path[test.column] = replace(ours, values=theirs.values + ours.values)
            else:
                path[test.column] = replace(ours, low=theirs.low)
                if path[test.column] == Condition(test.column):
                    del path[test.column]
            weight, errors = weight + sibling.weight, errors + sibling.errors
        # Raising a subtree can leave a branch that no row could ever reach.
        if all(merged.low < merged.high and merged.values != () for merged in path.values()):
            found[node.parent, node.prediction] = Rule(tuple(path.values()), node.prediction, weight, errors)
    return Rules(found.values())
