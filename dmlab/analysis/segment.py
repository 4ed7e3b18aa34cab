"""The whole pipeline: prepare a table, cluster it, judge the clusters and explain them."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from dmlab.analysis import choosing, report
from dmlab.analysis.columns import Columns, named_columns, named_frame, sort_columns, why_left_out
from dmlab.analysis.cuts import WardCuts
from dmlab.analysis.describe import Description
from dmlab.analysis.explaining import explain
from dmlab.analysis.findings import Findings
from dmlab.analysis.space import Space, some_rows
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.kit.display.wording import as_written, number
from dmlab.locale import _, ngettext
from dmlab.methods.shared.validation import whole_number

MOST_CLUSTERS = 50


class Segmentation(Findings):
    """What `segment` found, and the ways to show it."""

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, fit for JSON."""
        described, regression = self.description, self.regression
        clusters = [
            {
                "cluster": j,
                "size": int(size),
                "stability": None if np.isnan(self.stability[j]) else float(self.stability[j]),
                "traits": described.traits(j),
                "typical_rows": np.flatnonzero(self.labels >= 0)[described.typical_positions[j]].tolist(),
            }
            for j, size in enumerate(described.sizes)
        ]
        return {
            "n_rows": len(self.table),
            "n_clusters": self.n_clusters,
            "has_clusters": self.has_clusters,
            "verdict": report.verdict(self),
            "silhouette": self.silhouette,
            "clustered_on": self.clustered_on,
            "explained_with": self.explained_with,
            "left_out": self.left_out,
            "notes": self.notes,
            "choice": _records(self.choice.table.reset_index()),
            "clusters": clusters,
            "variables": _records(described.variables.reset_index()),
            "means": _records(described.means.reset_index()),
            "categories": _records(described.categories.reset_index()),
            "fidelity": self.fidelity,
            "rules": _records(self.rules),
            "regression": regression and {"fidelity": regression.fidelity, "weights": regression.weights.to_dict()},
            "labels": self.labels.tolist(),
        }

    def save_report(self, path: str | Path, title: str | None = None) -> None:
        """Write the full report, with its figures, as one HTML file that needs no network."""
        write_atomically(Path(path), report.page(self, title or _("your table")))

    def __repr__(self) -> str:
        return repr(report.summary(self))

    def _repr_html_(self) -> str:
        return report.summary(self)._repr_html_()


def _records(frame: pd.DataFrame) -> Any:
    """JSON has no NaN or infinity, so they become None."""
    return json.loads(json.dumps(frame.to_dict("records")), parse_constant=lambda _name: None)


def segment(
    table: Any,
    n_clusters: int | None = None,
    *,
    cluster_on: Iterable[str] | None = None,
    explain_with: Iterable[str] | None = None,
    random_state: Any = 0,
    progress: Callable[[str], None] = lambda step: None,
) -> Segmentation:
    """Cluster the rows of a table of numbers, categories and gaps, and explain the clusters.

    The clusters are made from the columns `cluster_on`, and the tree may ask about `explain_with`. Each defaults to
    every usable column. `progress` is told the name of each step as it starts.
    """
    frame, rng = named_frame(table), check_random_state(random_state)
    if n_clusters is not None and whole_number(_("The number of clusters"), n_clusters, 2) > MOST_CLUSTERS:
        raise InputError(_("At most {most} clusters can be explained.").format(most=MOST_CLUSTERS))
    choosing.enough_rows(len(frame))

    progress(_("Preparing the columns"))
    columns, active, explaining = _choose_columns(frame, cluster_on, explain_with)
    placed = columns.table[active].notna().any(axis=1).to_numpy()
    usable = columns.table if placed.all() else columns.table[placed].dropna(axis=1, how="all")
    choosing.enough_rows(len(usable))
    space = Space(usable[active])

    progress(_("Clustering"))
    cuts = WardCuts(space.points(some_rows(len(usable), choosing.FITTED_ROWS, rng)), rng)
    cuts.cut(n_clusters or 2)  # refuses an impossible number before the long steps
    progress(_("Comparing numbers of clusters"))
    choice = choosing.compare_cuts(cuts, space, choosing.LARGEST_K, rng, also=n_clusters or 2)
    codes = _assign(space, cuts.cut(n_clusters or choice.k).cluster_centers_)
    progress(_("Testing the clusters' stability"))
    stability = choosing.resampled_jaccards(space, codes, rng)
    progress(_("Describing the clusters"))
    description = Description(usable, codes, np.arange(codes.max() + 1), space)
    progress(_("Growing the tree"))
    explanation = explain(usable.reindex(columns=explaining), codes, rng)

    labels = np.full(len(frame), -1)
    labels[placed] = codes
    return Segmentation(
        table=frame,
        labels=pd.Series(labels, frame.index, name="cluster"),
        clustered_on=active,
        explained_with=explaining,
        left_out=columns.left_out,
        notes=_notes(columns, space, len(frame)),
        choice=choice,
        k_was_given=n_clusters is not None,
        stability=pd.Series(stability, description.sizes.index, name="stability"),
        description=description,
        ward=cuts.tree,
        space=space,
        **vars(explanation),
    )


def _choose_columns(frame: pd.DataFrame, cluster_on: Any, explain_with: Any) -> tuple[Columns, list[str], list[str]]:
    active, explaining = named_columns(frame, cluster_on), named_columns(frame, explain_with)
    if (cluster_on is not None and not active) or (explain_with is not None and not explaining):
        raise InputError(_("Name at least one column, or None for all of them."))
    named = list(dict.fromkeys(active + explaining))
    columns = sort_columns(frame[named] if active and explaining else frame, named)
    kept = [[name for name in names or frame.columns if name not in columns.left_out] for names in (active, explaining)]
    if not all(kept):
        reasons = why_left_out({name: why for name, why in columns.left_out.items() if name in named})
        raise InputError(_("No column can be used. {reasons}").format(reasons=" ".join(reasons)))
    return columns, kept[0], kept[1]


def _assign(space: Space, centres: np.ndarray) -> np.ndarray:
    """Every row's cluster, numbered by decreasing size."""
    labels = space.nearest(centres)
    # The centres were found with the gaps filled in. Ignoring the gaps can empty a cluster whose rows all have some.
    if len(np.unique(labels)) < len(centres):
        labels = space.nearest(centres, fill=True)
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _notes(columns: Columns, space: Space, n_rows: int) -> list[str]:
    """Everything that was done to the table without being asked for."""
    notes = why_left_out(columns.left_out)
    if unplaced := n_rows - len(space.table):
        text = ngettext(
            "{count} row has no value in any column that was clustered, so it has no cluster.",
            "{count} rows have no value in any column that was clustered, so they have no cluster.",
            unplaced,
        )
        notes.append(text.format(count=number(unplaced)))
    if gaps := space.table.isna().any(axis=1).sum():
        text = ngettext(
            "{count} row has missing values. It was placed by the values that it has.",
            "{count} rows have missing values. Each was placed by the values that it has.",
            gaps,
        )
        notes.append(text.format(count=number(gaps)))
    for name, values in space.capped.items():
        text = ngettext(
            "“{column}” has {count} extreme value, {value}. It was capped for the clustering, but counts in full in "
            "the averages. Check it for a typing error.",
            "“{column}” has {count} extreme values, such as {value}. They were capped for the clustering, but count in "
            "full in the averages. Check them for typing errors.",
            len(values),
        )
        notes.append(text.format(column=name, value=as_written(max(values, key=abs)), count=number(len(values))))
    if columns.pooled:
        notes.append(
            _("The rarest categories were put together in: {columns}.").format(columns=", ".join(columns.pooled))
        )
    if len(space.table) > choosing.FITTED_ROWS:
        text = _("The clusters were found on {count} rows drawn at random. Every row then joined the nearest cluster.")
        notes.append(text.format(count=number(choosing.FITTED_ROWS)))
    return notes
