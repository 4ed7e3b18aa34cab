"""What sets each cluster apart: tests per variable, typical members, and the categories that go with each cluster."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.special import ndtr

from dmlab.analysis.columns import is_category, named_frame, sort_columns, why_left_out
from dmlab.analysis.space import Space, some_rows
from dmlab.errors import InputError
from dmlab.kit.display.board import Board
from dmlab.kit.display.wording import number, percent
from dmlab.locale import _, localised
from dmlab.methods import interpretation as measures
from dmlab.methods.shared.validation import label_codes

TYPICAL_ROWS = 5
INDICATOR_ROWS, MOST_INDICATORS, LEAST_CORRELATION = 20_000, 30, 0.15
# On a large table every difference is significant, so a trait must also be large enough to notice.
LEAST_V_TEST, LEAST_DEVIATIONS, LEAST_SHARE_GAP = 1.96, 0.3, 0.1

_LINK = ["test", "eta2", "cramers_v", "statistic", "df", "p_value"]
_MEAN = ["mean", "overall_mean", "sd", "overall_sd", "v_test"]
_CATEGORY = ["share", "overall_share", "coverage", "v_test"]


@dataclass(frozen=True)
class IndicatorTree:
    """A hierarchy of 0/1 columns, in SciPy's format. The first `n_clusters` leaves are the clusters' own."""

    names: list[str]
    linkage_matrix: np.ndarray
    n_clusters: int


class Description:
    """The clusters against the variables. docs/library/analysis.md lists the columns of each table.

    variables   each variable against the partition, strongest link first
    indicators  each variable against each cluster's indicator: that cluster, or the rest
    means       each cluster's mean of each number, with its v-test
    categories  each category's share of each cluster, with its v-test
    """

    def __init__(
        self, table: pd.DataFrame, codes: np.ndarray, names: Any, space: Space | None = None, left_out: Any = ()
    ) -> None:
        self._table, self._codes, self._space, self.left_out = table, codes, space, dict(left_out)
        self.sizes = pd.Series(np.bincount(codes), index=pd.Index(names, name="cluster"), name="size")
        rows: dict[str, list[tuple[Any, ...]]] = {"variables": [], "indicators": [], "means": [], "categories": []}
        for name, column in table.items():
            (self._add_category if is_category(column) else self._add_number)(str(name), column, rows)

        variables = pd.DataFrame(rows["variables"], columns=["variable", *_LINK]).set_index("variable")
        self.variables = variables.iloc[np.argsort(-_strength(variables).to_numpy(), kind="stable")]
        self.indicators = _by_cluster(rows["indicators"], ["variable"], _LINK)
        self.means = _with_p_values(_by_cluster(rows["means"], ["variable"], _MEAN))
        self.categories = _with_p_values(_by_cluster(rows["categories"], ["variable", "category"], _CATEGORY))

    def _add_number(self, name: str, column: pd.Series, rows: dict[str, list[tuple[Any, ...]]]) -> None:
        known, k = column.notna().to_numpy(), len(self.sizes)
        codes, values = self._codes[known], column.to_numpy()[known]
        n, overall = len(values), values.mean()
        values, sizes = values - overall, np.bincount(codes, minlength=k)
        divisors = np.where(sizes > 0, sizes, np.nan)
        offsets, total = np.bincount(codes, values, k) / divisors, float(values @ values)
        deviations = np.sqrt(np.bincount(codes, (values - offsets[codes]) ** 2, k) / divisors)
        rows["variables"].append((name, *_link_row("ANOVA", measures.anova(sizes, offsets, total))))
        v_tests = measures.mean_v_tests(sizes, offsets, total)
        for cluster, size, offset, sd, v in zip(self.sizes.index, sizes, offsets, deviations, v_tests, strict=True):
            rest = -size * offset / max(n - size, 1) if size else 0.0
            link = measures.anova(np.array([size, n - size]), np.array([offset, rest]), total)
            rows["indicators"].append((cluster, name, *_link_row("ANOVA", link)))
            rows["means"].append((cluster, name, overall + offset, overall, sd, np.sqrt(total / n), v))

    def _add_category(self, name: str, column: pd.Series, rows: dict[str, list[tuple[Any, ...]]]) -> None:
        values, categories = column.array.codes, column.array.categories
        known = values >= 0
        counts = measures.cross_table(self._codes[known], values[known], (len(self.sizes), len(categories)))
        totals = counts.sum(axis=0)
        rows["variables"].append((name, *_link_row("chi2", measures.chi_squared(counts))))
        for cluster, row, v_tests in zip(self.sizes.index, counts, measures.count_v_tests(counts), strict=True):
            link = measures.chi_squared(np.array([row, totals - row]))
            rows["indicators"].append((cluster, name, *_link_row("chi2", link)))
            shares = row / (row.sum() or np.nan), totals / totals.sum(), row / np.maximum(totals, 1)
            rows["categories"] += [(cluster, name, *cells) for cells in zip(categories, *shares, v_tests, strict=True)]

    @property
    def strength(self) -> pd.Series:
        """η² for numbers and V² for categories, which are on one scale: 0 for no link, 1 for a perfect one."""
        return _strength(self.variables)

    @cached_property
    def typical_positions(self) -> dict[Any, np.ndarray]:
        """For each cluster, the positions of the rows nearest to its centre. Complete rows come first."""
        space, k = self._space or Space(self._table), len(self.sizes)
        sums = sum(np.eye(k)[self._codes[rows]].T @ space.points(rows) for rows in space.blocks())
        centres = sums / self.sizes.to_numpy()[:, None]
        gaps = [((space.points(rows) - centres[self._codes[rows]]) ** 2).sum(axis=1) for rows in space.blocks()]
        order = np.lexsort([np.concatenate(gaps), space.table.isna().any(axis=1).to_numpy()])
        return {name: order[self._codes[order] == j][:TYPICAL_ROWS] for j, name in enumerate(self.sizes.index)}

    @property
    def typical(self) -> pd.DataFrame:
        """The most typical rows of each cluster, indexed by cluster and then by the table's own index."""
        parts = {name: self._table.iloc[rows] for name, rows in self.typical_positions.items()}
        return pd.concat(parts, names=["cluster"])

    @cached_property
    def indicator_tree(self) -> IndicatorTree:
        """Average linkage, on 1 - correlation, of the clusters' indicators and the categories most tied to them.

        A number gives three categories, cut at its terciles.
        """
        rows, k = some_rows(len(self._table), INDICATOR_ROWS, np.random.RandomState(0)), len(self.sizes)
        own = _unit_columns(self._codes[rows, None] == np.arange(k))
        found: list[tuple[float, str, np.ndarray]] = []
        for name, column in self._table.iloc[rows].items():
            for text, members in _indicators(str(name), column).items():
                if members.any() and not members.all():
                    found.append((-(_unit_columns(members) @ own).max(), text, members))
        found = [item for item in sorted(found, key=lambda item: item[0]) if -item[0] >= LEAST_CORRELATION]
        del found[MOST_INDICATORS:]
        columns = np.column_stack([own, *(_unit_columns(members) for _link, _text, members in found)])
        gaps = (1 - columns.T @ columns)[np.triu_indices(columns.shape[1], 1)].clip(0)
        names = [_("cluster {name}").format(name=name) for name in self.sizes.index]
        return IndicatorTree(names + [text for _link, text, _members in found], linkage(gaps, "average"), k)

    def traits(self, cluster: Any, most: int = 5) -> list[str]:
        """What sets one cluster apart, in words and in the original units, largest v-test first."""
        if cluster not in self.sizes.index:
            raise InputError(_("There is no cluster {name!r}.").format(name=cluster))
        found: list[tuple[float, str]] = []
        for row in self.means.reset_index().itertuples():
            gap, sd = row.mean - row.overall_mean, row.overall_sd
            if row.cluster == cluster and abs(gap) >= LEAST_DEVIATIONS * sd:
                higher = _("{variable} is higher: {mean} on average, against {overall} overall")
                lower = _("{variable} is lower: {mean} on average, against {overall} overall")
                values = {"mean": number(row.mean, sd), "overall": number(row.overall_mean, sd)}
                found.append((abs(row.v_test), (higher if gap > 0 else lower).format(variable=row.variable, **values)))
        for row in self.categories.reset_index().itertuples():
            if row.cluster == cluster and row.share - row.overall_share >= LEAST_SHARE_GAP:
                text = _("{variable} is “{category}” in {share} of its rows, against {overall} overall")
                values = {"share": percent(row.share), "overall": percent(row.overall_share)}
                found.append((row.v_test, text.format(variable=row.variable, category=row.category, **values)))
        return [text for v, text in sorted(found, key=lambda item: -item[0]) if v >= LEAST_V_TEST][:most]

    def heading(self, cluster: Any) -> str:
        size = self.sizes[cluster]
        text = _("Cluster {name}: {size} of {total} rows ({share})")
        total = len(self._codes)
        return text.format(name=cluster, size=number(size), total=number(total), share=percent(size / total))

    def _board(self) -> Board:
        board = Board()
        for cluster in self.sizes.index:
            board.heading(self.heading(cluster))
            for trait in self.traits(cluster) or [_("No variable sets it clearly apart.")]:
                board.line(trait)
        if self.left_out:
            board.heading(_("Columns left out")).line(" ".join(why_left_out(self.left_out)))
        return board

    def __repr__(self) -> str:
        return repr(self._board())

    def _repr_html_(self) -> str:
        return self._board()._repr_html_()


def describe_clusters(table: Any, labels: Any) -> Description:
    """Test every variable of a table against one label per row. Each test uses the rows that have the variable."""
    frame = named_frame(table)
    codes, names = label_codes(labels, len(frame))
    if len(names) < 2:
        raise InputError(_("All the rows have the same label. There must be at least two clusters to compare."))
    columns = sort_columns(frame)
    return Description(columns.table, codes, names, left_out=columns.left_out)


def _link_row(test: str, link: measures.Link) -> tuple[Any, ...]:
    effects = (link.effect, np.nan) if test == "ANOVA" else (np.nan, link.effect)
    return test, *effects, link.statistic, link.df, link.p_value


def _strength(links: pd.DataFrame) -> pd.Series:
    return links["eta2"].fillna(links["cramers_v"] ** 2).rename("strength")


def _by_cluster(rows: list[tuple[Any, ...]], keys: list[str], values: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=["cluster", *keys, *values])
    return frame.iloc[np.argsort(pd.factorize(frame["cluster"])[0], kind="stable")].set_index(["cluster", *keys])


def _with_p_values(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(p_value=2 * ndtr(-np.abs(frame["v_test"].to_numpy(dtype=float))))


def _unit_columns(members: np.ndarray) -> np.ndarray:
    """Centred and of length 1, so that products are correlations."""
    centred = members - members.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)


def _indicators(name: str, column: pd.Series) -> dict[str, np.ndarray]:
    if is_category(column):
        return {f"{name} = {value}": column.array.codes == j for j, value in enumerate(column.array.categories)}
    values = column.to_numpy()
    low, high = column.quantile([1 / 3, 2 / 3], interpolation="lower")
    first, second = localised(f"{low:.6g}"), localised(f"{high:.6g}")
    return {
        f"{name} ≤ {first}": values <= low,
        f"{first} < {name} ≤ {second}": (low < values) & (values <= high),
        f"{name} > {second}": values > high,
    }
