"""Weka's ARFF format, which declares each column's type. SciPy's reader refuses text columns and accents."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from dmlab.data.reader.columns import Column, Reading, whole_if_possible
from dmlab.errors import InputError
from dmlab.locale import _, ngettext

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|[,\t])\s*({_QUOTED}|[^,\t%]*) *(?:%.*)?")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def is_arff(lines: Iterable[str]) -> bool:
    return next(_statements(lines), (0, ""))[1].lower().startswith("@relation")


def read_arff(lines: Iterable[str], reading: Reading) -> pd.DataFrame:
    """Nominal attributes become categories in their declared order, which trees follow."""
    statements = _statements(lines)
    kinds = _declarations(statements)
    rows = {}
    for number, line in statements:
        if line.startswith("{") or line.endswith("}"):
            problem = _("Line {line} is sparse or weighted ARFF, which is not read. Save the data as CSV.")
            raise InputError(problem.format(line=number))
        rows[number] = _values(line)
        if len(rows[number]) != len(kinds):
            problem = ngettext(
                "Line {line} has {n} value instead of {p}, one per attribute.",
                "Line {line} has {n} values instead of {p}, one per attribute.",
                len(rows[number]),
            )
            raise InputError(problem.format(line=number, n=len(rows[number]), p=len(kinds)))
    if not rows:
        raise InputError(_("The file has a header but no rows of data."))
    cells = pd.DataFrame(list(rows.values()), index=list(rows), columns=list(kinds), dtype=object)
    return pd.DataFrame({name: _typed(name, kind, cells[name], reading) for name, kind in kinds.items()})


def _statements(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("%"):
            yield number, line


def _declarations(statements: Iterator[tuple[int, str]]) -> dict[str, str]:
    kinds: dict[str, str] = {}
    next(statements)  # @relation
    for number, line in statements:
        if line.lower().startswith("@data"):
            break
        found = _ATTRIBUTE.match(line)
        known = found and re.match(r"\{|numeric|real|integer|string|date", found[2], re.IGNORECASE)
        if not found or not known or _unquoted(found[1]) in kinds:
            problem = _("Line {line} does not declare a new numeric, nominal, string or date attribute: {text!r}.")
            raise InputError(problem.format(line=number, text=line[:60]))
        kinds[_unquoted(found[1])] = found[2]
    return kinds


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _values(line: str) -> list[str | None]:
    tokens = _VALUE.findall(line) if re.search("['\"%\t]", line) else line.split(",")
    return [None if token == "?" else _unquoted(token) for token in map(str.strip, tokens)]


def _typed(name: str, kind: str, cells: pd.Series, reading: Reading) -> np.ndarray | pd.Series:
    if kind.lower() == "date":
        return reading.values(Column(name, cells.where(cells.notna(), "")), [])
    if kind.lower() == "string":
        return pd.Series(cells.to_numpy())
    if kind.startswith("{"):
        categories = [value for value in dict.fromkeys(_values(kind[1:-1].strip())) if value is not None]
        values = pd.Series(pd.Categorical.from_codes(pd.Index(categories).get_indexer(cells), categories))
    else:
        values = pd.Series(whole_if_possible(pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float)))
    undeclared = cells[values.isna().to_numpy() & cells.notna()]
    if len(undeclared):
        problem = _("Line {line} has {value!r}, which the declaration of {column!r} does not allow.")
        raise InputError(problem.format(line=undeclared.index[0], value=undeclared.iloc[0], column=name))
    return values
