"""What edited code may reach. Anything else, such as a file or a figure, means that no variant is run."""

import re
from types import ModuleType
from typing import Any

import numpy as np

_BUILTINS = """abs all any bool callable chr dict divmod enumerate filter float format frozenset hasattr int isinstance
    iter len list map max min next object ord pow range repr reversed round set slice sorted str sum tuple type zip"""
BUILTINS = frozenset(_BUILTINS.split())
_LIBRARIES = """builtins bisect collections copy datetime decimal fractions functools heapq itertools math numpy
    operator pandas random re scipy statistics string typing"""
LIBRARIES = frozenset(_LIBRARIES.split())
# The parts of those libraries that read or write files, draw, change a setting, or lead to another module.
_HARMFUL = re.compile(
    r"_.*|(save|load|open|dump|read|write|set_?[a-z]+|ctypes).*|.*(file|txt|regex|memmap|plot|Writer|File|Store|Source)"
    r"|to_(?!numpy|list|dict|frame).*|io|lib|os|sys|options|hist|eval|query|attrgetter|methodcaller|datasets|test.*"
)
_ALSO_HARMLESS = ("setdefault", "setdiff1d")


def is_harmless(attribute: str) -> bool:
    return attribute in _ALSO_HARMLESS or not _HARMFUL.fullmatch(attribute)


def is_library(module: str) -> bool:
    root, *parts = module.lstrip("_").split(".")
    return root in LIBRARIES - {"builtins"} and all(is_harmless(part.lstrip("_")) for part in parts)


def is_safe_tool(value: Any) -> bool:
    """Whether a module or a function of a library computes and does nothing else."""
    if isinstance(value, ModuleType):
        return is_library(value.__name__)
    root = str(getattr(value, "__module__", "numpy" if isinstance(value, np.ufunc) else "")).partition(".")[0]
    return is_library(root) and is_harmless(getattr(value, "__name__", "_"))
