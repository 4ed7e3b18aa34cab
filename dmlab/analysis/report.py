"""A segmentation in words: the summary for a notebook or a terminal, and the full page."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from dmlab.analysis.explaining import POOR_FIDELITY
from dmlab.analysis.findings import Findings
from dmlab.analysis.space import some_rows
from dmlab.kit.display.board import Board
from dmlab.kit.display.page import render
from dmlab.kit.display.theme import colour
from dmlab.kit.display.wording import as_written, number, percent, score
from dmlab.kit.display.writing import in_turn
from dmlab.locale import _
from dmlab.views import interpretation as show
from dmlab.views.tree_drawing import as_text, tree

WELL_SEPARATED, OVERLAPPING = 0.45, 0.25  # silhouettes
STABLE, DOUBTFUL = 0.85, 0.6  # Jaccard indices
MAPPED_ROWS, MOST_RULES, TYPICAL_SHOWN = 3_000, 3, 3


def verdict(result: Findings) -> str:
    """The first thing to know: whether there are clusters at all."""
    if result.has_clusters:
        if result.silhouette >= WELL_SEPARATED and result.stability.min() >= STABLE:
            text = _("The rows fall into {k} well separated clusters.")
        elif result.silhouette >= OVERLAPPING:
            text = _("The rows fall into {k} real clusters, though some of them lie close together.")
        else:
            text = _("The rows fall into {k} loose clusters: the pattern is real, but many rows lie between them.")
    elif result.choice.has_clusters:
        text = _("The data hold clusters, but these {k} are not clearly separated. The data suggest {best}.")
    else:
        text = _(
            "The data show no real clusters. The {k} groups below are only a convenient way to slice the rows: "
            "they are hardly better separated than in similar data that hold none."
        )
    return text.format(k=result.n_clusters, best=result.choice.k)


def _stability(value: float) -> str:
    if np.isnan(value):
        return _("It is too small for its stability to be measured.")
    if value >= STABLE:
        text = _("Stable ({value}): it comes back when the analysis is repeated on part of the rows.")
    elif value >= DOUBTFUL:
        text = _("Fairly stable ({value}): its borders move when the analysis is repeated on part of the rows.")
    else:
        text = _("Unstable ({value}): it often breaks up when the analysis is repeated on part of the rows.")
    return text.format(value=score(value))


def _fidelity(result: Findings) -> str:
    good = _("The rules give the right cluster for {share} of the rows that they were not built on.")
    poor = _("The rules give the right cluster for only {share} of the rows that they were not built on.")
    return (good if result.fidelity >= POOR_FIDELITY else poor).format(share=percent(result.fidelity))


def _main_rules(result: Findings, cluster: int) -> pd.DataFrame:
    rules = result.rules[(result.rules["cluster"] == cluster) & (result.rules["premise"] != "")].head(MOST_RULES)
    rules = rules[(rules["coverage"] >= 0.05) | (np.arange(len(rules)) == 0)]
    return rules.assign(premise=[premise.replace(" <= ", " ≤ ") for premise in rules["premise"]])


def _weights(result: Findings) -> list[list[str]]:
    """For each cluster: its number, what most raises its score, and what most lowers it."""
    rows = []
    for cluster, weights in result.regression.weights.items() if result.regression else ():
        largest = weights[weights.abs().nlargest(6).index]
        sides = largest[largest > 0], largest[largest < 0]
        texts = [in_turn(f"{name} ({number(value, 1)})" for name, value in side.items()) or "–" for side in sides]
        rows.append([str(cluster), *texts])
    return rows


def _regression(result: Findings) -> str:
    if not result.regression:
        return ""
    text = _("A logistic regression, which weighs all the variables at once, finds the right cluster for {share}.")
    return text.format(share=percent(result.regression.fidelity))


def summary(result: Findings) -> Board:
    board, described = Board().heading(verdict(result)), result.description
    for cluster in range(result.n_clusters):
        board.heading(described.heading(cluster))
        for trait in described.traits(cluster, most=4) or [_("No variable sets it clearly apart.")]:
            board.line(f"• {trait}")
        for rule in _main_rules(result, cluster).head(1).itertuples():
            text = _("Main rule: {premise}. It covers {coverage} of the cluster, and is right {precision} of the time.")
            shares = {"coverage": percent(rule.coverage), "precision": percent(rule.precision)}
            board.line(text.format(premise=rule.premise, **shares))
        board.line(_stability(result.stability[cluster]))
    board.heading(_("How far to trust the rules")).line(f"{_fidelity(result)} {_regression(result)}".strip())
    if result.regression:
        board.table([_("cluster"), _("more likely with"), _("less likely with")], _weights(result))
    if result.notes:
        board.heading(_("What was done to the table"))
        for note in result.notes:
            board.line(note)
    return board


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return as_written(value)
    return str(value) if len(str(value)) <= 60 else f"{str(value)[:59]}…"


def _typical(result: Findings, cluster: int) -> dict[str, Any]:
    """A few typical rows, with what identifies them and the variables that matter most."""
    positions = np.flatnonzero(result.labels >= 0)[result.description.typical_positions[cluster][:TYPICAL_SHOWN]]
    identifiers = [name for name, reason in result.left_out.items() if reason == "identifier"][:1]
    names = identifiers + list(result.description.variables.index[: 5 - len(identifiers)])
    rows = result.table[names].iloc[positions].itertuples(index=False)
    return {"names": names, "rows": [[str(i + 1), *map(_cell, row)] for i, row in zip(positions, rows, strict=True)]}


def _map(result: Findings) -> Any:
    rows = some_rows(len(result.space.table), MAPPED_ROWS, np.random.RandomState(0))
    points = result.space.points(rows)
    if len(result.clustered_on) < 2:
        return None
    plane = PCA(2, svd_solver="covariance_eigh").fit(points)
    labels = result.labels[result.labels >= 0].to_numpy()[rows]
    return show.cluster_map(plane.transform(points), labels, plane.explained_variance_ratio_)


def page(result: Findings, title: str) -> str:
    described = result.description
    clusters = [
        {
            "heading": described.heading(j),
            "colour": colour(j),
            "traits": described.traits(j),
            "stability": _stability(result.stability[j]),
            "rules": list(_main_rules(result, j).itertuples()),
            "typical": _typical(result, j),
        }
        for j in range(result.n_clusters)
    ]
    figures = {
        "map": _map(result),
        "profiles": show.profiles(described),
        "criteria": show.criteria(result.choice, result.n_clusters),
        "indicators": show.indicator_tree(described),
        "tree": tree(result.tree) if result.tree.n_leaves_ > 1 else None,
    }
    return render(
        "dmlab.analysis",
        "report.html",
        title=title,
        result=result,
        verdict=verdict(result),
        clusters=clusters,
        figures=figures,
        tree_text=as_text(result.tree),
        fidelity=_fidelity(result),
        regression=_regression(result),
        weights=_weights(result),
        number=number,
        percent=percent,
        score=score,
    )
