"""Factor analysis: principal components, and simple and multiple correspondence analysis. prince finds the axes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.shared.validation import numeric_table, one_of, whole_number

METHODS = ("pca", "ca", "mca")
MOST_CATEGORIES = 200  # in one column; more is an identifier or a measurement
MOST_INDICATOR_CELLS = 50_000_000  # the decomposition keeps several copies of the table
ROUNDING = 1e-12  # relative to the first axis, smaller lengths are rounding errors


@dataclass(frozen=True, eq=False)
class Cloud:
    """The rows, or the columns, as weighted points. Each table has one column per axis, numbered from 1."""

    coordinates: pd.DataFrame
    weights: np.ndarray

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """Each point's share of an axis's inertia. A column adds up to 1."""
        inertias = (self.coordinates**2).mul(self.weights, axis=0)
        return inertias / inertias.sum()

    @cached_property
    def cos2(self) -> pd.DataFrame:
        """Each axis's share of a point's squared distance to the centre. A row adds up to 1 (NaN at the centre)."""
        squares = self.coordinates**2
        return squares.div(squares.sum(axis=1), axis=0)


@dataclass(frozen=True, eq=False)
class Factors:
    """Every axis that carries some inertia, the largest first."""

    method: str
    eigenvalues: pd.Series
    rows: Cloud
    columns: Cloud

    @property
    def shares(self) -> pd.Series:
        """Each axis's share of the total inertia."""
        return (self.eigenvalues / self.eigenvalues.sum()).rename("share")

    def sign_clusters(self, n_axes: int = 2) -> np.ndarray:
        """A label per row from its signs on the first axes: 0 for (+, +), 1 for (+, −), 2 for (−, +), 3 for (−, −)."""
        most = min(len(self.eigenvalues), 62)  # a label has one bit per axis
        return sign_labels(self.rows.coordinates.to_numpy()[:, : whole_number("n_axes", n_axes, most=most)])

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.1%}" for share in self.shares.iloc[:5]) + ", …" * (len(self.shares) > 5)
        return f"Factors(method={self.method!r}, axes={len(self.shares)}, shares=[{shares}])"


@dataclass(frozen=True)
class Projection:
    """Points dropped onto one line through their centre. Inertias weigh each row by 1/n."""

    centre: np.ndarray
    centred: np.ndarray
    coordinates: np.ndarray

    @property
    def total(self) -> float:
        return float((self.centred**2).sum(axis=1).mean())

    @property
    def kept(self) -> float:
        return float((self.coordinates**2).mean())


def project(X: Any, direction: Any) -> Projection:
    """The rows of `X` on the line that runs in `direction`, whose length does not matter."""
    table, vector = numeric_table(X), np.asarray(direction, dtype=float)
    if vector.shape != table.shape[1:] or not 0 < np.linalg.norm(vector) < np.inf:
        raise InputError(_("A direction has one finite number per column, and they cannot all be zero."))
    centre = table.mean(axis=0)
    return Projection(centre, table - centre, (table - centre) @ vector / np.linalg.norm(vector))


def sign_labels(coordinates: np.ndarray) -> np.ndarray:
    """Each row's signs read as a binary number, in which a negative coordinate is a 1."""
    return (coordinates < 0) @ 2 ** np.arange(coordinates.shape[1])[::-1]


def factors(table: Any, method: str = "pca", *, scale: bool = True) -> Factors:
    """The axes of a table of measurements ("pca"), of counts ("ca") or of categories ("mca").

    PCA standardises the columns unless `scale` is false, and divides by n. In MCA a gap is a category of its own.
    An axis has no natural sign: each is turned so that the column farthest along it is on the positive side.
    """
    one_of("method", method, METHODS)
    if np.ndim(table) != 2 or min(np.shape(table)) < 1 or len(table) < 2:
        raise InputError(_("Factor analysis needs a table with at least two rows and one column."))
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
    if method == "mca":
        frame = indicators(frame)
    if method == "pca":
        eigenvalues, *clouds = _principal_components(numeric_table(frame), frame.columns, scale)
    else:
        eigenvalues, *clouds = _correspondences(_counts(frame))

    # Correspondence analysis has eigenvalues of at most 1 whatever the counts, so rounding has an absolute size there.
    rank = int((np.sqrt(eigenvalues) > ROUNDING * (np.sqrt(eigenvalues[0]) if method == "pca" else 1)).sum())
    if not rank:
        raise InputError(_("All the rows have the same profile, so there is no axis to find."))
    axes = pd.RangeIndex(1, rank + 1, name="axis")
    reach = clouds[1][0][:, :rank]
    farthest = np.argmax(np.abs(reach) >= np.abs(reach).max(axis=0) * (1 - 1e-9), axis=0)  # the first, on a tie
    signs = np.sign(reach[farthest, np.arange(rank)])

    def cloud(coordinates: np.ndarray, weights: np.ndarray, names: pd.Index) -> Cloud:
        turned, noise = coordinates[:, :rank] * signs, ROUNDING * np.sqrt(eigenvalues[0])
        turned[(turned > -noise) & (turned < noise)] = 0  # so that rounding never decides a sign
        return Cloud(pd.DataFrame(turned, index=names, columns=axes, copy=False), weights)

    rows, columns = cloud(*clouds[0], frame.index), cloud(*clouds[1], frame.columns)
    return Factors(method, pd.Series(eigenvalues[:rank], index=axes, name="eigenvalue"), rows, columns)


def indicators(table: pd.DataFrame) -> pd.DataFrame:
    """One column of 0 and 1 per category that occurs, named "column=category". Gaps go to "column=?"."""
    codes, names = [], list[str]()
    for name, column in table.items():
        found, categories = pd.factorize(column, sort=True, use_na_sentinel=False)
        has_decimals = column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()
        if len(categories) > MOST_CATEGORIES or has_decimals:
            problem = _(
                "Column {column!r} holds measurements or identifiers ({n} distinct values), and MCA needs categories. "
                "Drop it, or cut it into ranges with pd.cut."
            )
            raise InputError(problem.format(column=name, n=len(categories)))
        codes.append(found + len(names))
        names += [f"{name}={'?' if pd.isna(category) else category}" for category in categories]
    if len(table) * len(names) > MOST_INDICATOR_CELLS:
        problem = _("{n} rows by {p} categories are too many for MCA. Take a sample of the rows, or merge categories.")
        raise InputError(problem.format(n=len(table), p=len(names)))
    ones = np.zeros((len(table), len(names)))
    np.put_along_axis(ones, np.column_stack(codes), 1, axis=1)
    return pd.DataFrame(ones, index=table.index, columns=names, copy=False)


_Points = tuple[np.ndarray, np.ndarray]  # coordinates and weights


def _principal_components(X: np.ndarray, names: pd.Index, scale: bool) -> tuple[np.ndarray, _Points, _Points]:
    import prince  # it loads a plotting library, which takes a second

    constant = (X[0] == X).all(axis=0)
    if constant.all():
        raise InputError(_("All the rows are equal, so there is no axis to find."))
    if scale and constant.any():
        problem = _("Column {column!r} is constant, so it cannot be standardised. Drop it first.")
        raise InputError(problem.format(column=names.tolist()[constant.argmax()]))
    n, p = X.shape
    model = prince.PCA(n_components=min(n - 1, p), rescale_with_std=scale, engine="scipy", copy=False)
    model.fit(np.array(X, order="F"))  # our own copy, in the layout that LAPACK works on
    # The decomposition already holds the coordinates, which `row_coordinates` would compute again.
    rows, columns = model.svd_.U * model.svd_.s, model.column_coordinates_.to_numpy()
    return model.eigenvalues_, (rows, np.full(n, 1 / n)), (columns, np.ones(p))


def _counts(table: pd.DataFrame) -> np.ndarray:
    counts = numeric_table(table)
    if counts.min() < 0:
        problem = _("Column {column!r} has a negative value. Correspondence analysis needs counts.")
        raise InputError(problem.format(column=table.columns.tolist()[counts.min(axis=0).argmin()]))
    for totals, names in (counts.sum(axis=1), table.index), (counts.sum(axis=0), table.columns):
        if not totals.all():
            problem = _("The row or column {name!r} holds only zeros, so it has no profile. Drop it first.")
            raise InputError(problem.format(name=names.tolist()[totals.argmin()]))
    if counts.shape[1] < 2:
        raise InputError(_("All the rows have the same profile, so there is no axis to find."))
    return counts


def _correspondences(counts: np.ndarray) -> tuple[np.ndarray, _Points, _Points]:
    import prince

    table = pd.DataFrame(counts, copy=False)
    model = prince.CA(n_components=min(counts.shape) - 1, engine="scipy").fit(table)
    svd, row_weights, column_weights = model.svd_, model.row_masses_.to_numpy(), model.col_masses_.to_numpy()
    rows, columns = svd.U * svd.s / np.sqrt(row_weights)[:, None], svd.V.T * svd.s / np.sqrt(column_weights)[:, None]
    return model.eigenvalues_, (rows, row_weights), (columns, column_weights)
