"""What `segment` found, as plain results. `report.py` puts them into words."""

from dataclasses import dataclass

import pandas as pd

from dmlab.analysis.choosing import Choice
from dmlab.analysis.describe import Description
from dmlab.analysis.explaining import Regression
from dmlab.analysis.space import Space
from dmlab.locale import _
from dmlab.methods.cah import CAH
from dmlab.methods.trees import DecisionTree


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """Clusters are numbered from 0, largest first; a row that has no value in any clustered column has -1."""

    table: pd.DataFrame
    labels: pd.Series
    clustered_on: list[str]
    explained_with: list[str]
    left_out: dict[str, str]
    notes: list[str]
    choice: Choice
    k_was_given: bool
    stability: pd.Series
    description: Description
    tree: DecisionTree
    fidelity: float
    rules: pd.DataFrame
    regression: Regression | None
    ward: CAH
    space: Space

    @property
    def n_clusters(self) -> int:
        return len(self.description.sizes)

    @property
    def silhouette(self) -> float:
        return float(self.choice.table["silhouette"][self.n_clusters])

    @property
    def has_clusters(self) -> bool:
        """Whether these clusters are clearly better separated than those of similar tables that hold none."""
        return bool(self.choice.table["real"][self.n_clusters])

    def with_clusters(self) -> pd.DataFrame:
        """The table, with each row's cluster in a new last column."""
        name = _("cluster")
        while name in self.table.columns:
            name += "_"
        return self.table.assign(**{name: self.labels.astype("Int64").mask(self.labels < 0).array})
