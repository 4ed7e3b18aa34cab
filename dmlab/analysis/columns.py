"""Sorting a user's columns into numbers, categories, and those that cannot describe a cluster."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dmlab.errors import InputError
from dmlab.locale import N_, _
from dmlab.methods.shared.validation import LARGEST_VALUE, NUMBER_KINDS, refuse_huge, require_rows

MOST_CATEGORIES = 30
REASONS = {
    "empty": N_("it is empty"),
    "constant": N_("it has the same value in every row"),
    "gaps": N_("more than half of its values are missing"),
    "identifier": N_("it looks like an identifier or a name"),
    "text": N_("it looks like free text"),
    "categories": N_("it has too many different values to be read as categories"),
    "mixed": N_("it mixes numbers with text; correct or empty the cells that are not numbers"),
    "date": N_("it holds dates or times; turn them into a number, such as an age, to use them"),
}
# Words in a column's name that mark its whole numbers as codes. The second set counts only if no number is repeated.
_CODE_WORDS = {"id", "identifier", "identifiant", "zip", "zipcode", "postcode", "postal", "siret", "matricule"}
_SERIAL_WORDS = {"n", "no", "nº", "num", "numero", "numéro", "code", "ref", "réf", "key", "index", "phone", "téléphone"}


@dataclass(frozen=True)
class Columns:
    """`table` holds floats and categoricals only. `left_out` gives each other column a key of `REASONS`."""

    table: pd.DataFrame
    left_out: dict[str, str]
    pooled: tuple[str, ...]  # their rarest categories were put together


def named_frame(table: Any) -> pd.DataFrame:
    """A data frame whose columns have distinct names, as text."""
    if not isinstance(table, pd.DataFrame):
        if np.ndim(table) not in (1, 2):
            raise InputError(_("Give a table, such as a data frame. To open a file, use dmlab.read_table."))
        table = pd.DataFrame(table)
    table = table.set_axis([str(name) for name in table.columns], axis=1)
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise InputError(_("Two columns are called {column!r}. Rename one of them.").format(column=name))
    require_rows(table)
    return table


def named_columns(table: pd.DataFrame, names: Iterable[Any] | str | None) -> list[str]:
    """The column names that the user gave, checked against the table. None gives an empty list."""
    found = [names] if isinstance(names, str) else list(dict.fromkeys(map(str, () if names is None else names)))
    for name in found:
        if name not in table.columns:
            problem = _("There is no column {column!r}. The columns are: {names}.")
            raise InputError(problem.format(column=name, names=", ".join(table.columns)))
    return found


def is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def sort_columns(table: pd.DataFrame, wanted: Iterable[str] = ()) -> Columns:
    """Keep what can describe a cluster. `wanted` columns are never taken for identifiers, nor dropped for gaps."""
    kept, left_out, pooled, wanted = {}, {}, [], set(wanted)
    for name, column in table.items():
        found = _read(str(name), column, name in wanted)
        if isinstance(found, str):
            left_out[str(name)] = found
            continue
        if isinstance(found, pd.Categorical) and len(found.categories) > MOST_CATEGORIES:
            found = _pool_rare(found)
            pooled.append(str(name))
        kept[name] = found
    if not kept:
        raise InputError(_("No column can be used. {reasons}").format(reasons=" ".join(why_left_out(left_out))))
    return Columns(pd.DataFrame(kept, index=table.index, copy=False), left_out, tuple(pooled))


def why_left_out(left_out: dict[str, str]) -> list[str]:
    sentence = _("“{column}” was left out: {reason}.")
    return [sentence.format(column=name, reason=_(REASONS[reason])) for name, reason in left_out.items()]


def _read(name: str, column: pd.Series, wanted: bool) -> np.ndarray | pd.Categorical | str:
    """The column's values, or the reason to leave it out."""
    column = column.infer_objects()
    known = column.count()
    if not known:
        return "empty"
    content = pd.api.types.infer_dtype(column)
    if column.dtype.kind in "mM" or content in ("date", "datetime", "time", "period"):
        return "date"
    if 2 * known < len(column) and not wanted:
        return "gaps"
    is_number = column.dtype.kind in "fiu" or content in NUMBER_KINDS
    return _numbers(name, column, wanted) if is_number else _categories(column, wanted)


def _numbers(name: str, column: pd.Series, wanted: bool) -> np.ndarray | pd.Categorical | str:
    values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    refuse_huge(values[:, None], column.to_frame(name))
    known = values[~np.isnan(values)]
    if np.ptp(known) <= max(1e-15 * np.abs(known).max(), 1 / LARGEST_VALUE):  # the values differ only by rounding
        return "constant"
    if wanted or (known != known.round()).any():
        return values
    words = set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    distinct = len(pd.unique(known))
    numbers_the_rows = len(known) >= 10 and np.ptp(known) < 1.25 * len(known)
    if distinct == len(known) and (numbers_the_rows or (words & _SERIAL_WORDS and len(known) > MOST_CATEGORIES)):
        return "identifier"
    if words & _CODE_WORDS:
        return _categories(column.astype("Int64"), wanted) if distinct <= MOST_CATEGORIES else "identifier"
    return values


def _categories(column: pd.Series, wanted: bool) -> pd.Categorical | str:
    if not is_category(column):
        column = column.astype(str).where(column.notna()) if column.dtype == object else column
    values = pd.Categorical(column).remove_unused_categories()
    values = values.rename_categories([str(name) for name in values.categories])
    counts = np.sort(np.bincount(values.codes[values.codes >= 0]))
    if len(counts) == 1:
        return "constant"
    if wanted:
        return values
    examples = pd.Series(values.categories[:: len(counts) // 500 + 1])
    numeric = pd.to_numeric(examples.str.replace(",", "."), errors="coerce").notna().mean()
    if len(counts) > 12 and 0.8 < numeric < 1:
        return "mixed"
    mostly_unique = len(counts) == counts.sum() or len(counts) > max(10, counts.sum() / 2)
    if mostly_unique or 2 * counts[-MOST_CATEGORIES:].sum() < counts.sum():
        if examples.str.split().str.len().mean() > 3:
            return "text"
        return "identifier" if mostly_unique else "categories"
    return values


def _pool_rare(values: pd.Categorical) -> pd.Categorical:
    common = np.sort(np.argsort(-np.bincount(values.codes[values.codes >= 0]), kind="stable")[: MOST_CATEGORIES - 1])
    names = list(dict.fromkeys([*values.categories[common], _("(other)")]))
    new_codes = np.full(len(values.categories) + 1, names.index(_("(other)")))
    new_codes[common], new_codes[-1] = np.arange(len(common)), -1
    return pd.Categorical.from_codes(new_codes[values.codes], names)
