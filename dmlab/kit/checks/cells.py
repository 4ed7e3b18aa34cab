"""The text of a cell, as the student sees it and as Python does."""

import linecache
import re
import sys
from collections.abc import Sequence
from types import CodeType
from typing import Any

_OPENING = re.compile(r"\A\s*(%%(time|capture)\b.*\n)?(\s*\n)?")
_TIMING = re.compile(r"(?m)^([ \t]*)(%%(time|capture)\b.*|%time +)")  # magics that run their code as it stands
_DEFINITION = re.compile(r"(?m)^(?:def +(\w+)|\(?([\w, ]+)\)? *=(?!=))")


def kernel_shell() -> Any:
    """IPython's, or None where there is none. It is never imported for this."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def cells_run() -> Sequence[str]:
    """The text of each cell that this kernel has run, the oldest first."""
    return getattr(getattr(kernel_shell(), "history_manager", None), "input_hist_raw", ())


def seems_to_set(source: str) -> set[str]:
    """The functions and variables that a cell defines, by its look: it may not be valid Python."""
    return {name for found in _DEFINITION.findall(source) for name in re.findall(r"\w+", "".join(found))}


def as_python(source: str) -> str:
    """A cell with its magics turned into calls, and each line in its place."""
    from IPython.core.inputtransformer2 import TransformerManager

    text = _TIMING.sub(r"\1", source)
    above = text[: len(text) - len(text.lstrip())].count("\n")
    return "\n" * above + str(TransformerManager().transform_cell(text))


def cell_of(code: CodeType) -> tuple[list[str], int]:
    """Its lines, and how many stand above the first that the code counts.

    IPython drops blank lines at the top of a cell, and keeps no text for what `%%time` runs. Its history has both.
    """
    lines = linecache.getlines(code.co_filename)
    for text in reversed(cells_run()):
        opening = _OPENING.match(text)
        above, rest = (opening[0].count("\n"), text[opening.end() :]) if opening else (0, text)
        is_timed = not lines and "%%time" in text and f"def {code.co_name}(" in rest
        if is_timed or (lines and rest.strip() == "".join(lines).strip()):
            return ["\n"] * above + (rest + "\n").splitlines(keepends=True), above
    return lines, 0
