"""Compile every hot loop ahead of use: `python -m dmlab.methods.warm`.

A module with compiled loops defines `warm_up()`, which runs them on a tiny input.
"""

import os
import pkgutil
from importlib import import_module
from unittest.mock import patch

import dmlab.methods


@patch.dict(os.environ, DMLAB_COMPILE="1")
def warm_all() -> None:
    names = [module.name for module in pkgutil.iter_modules(dmlab.methods.__path__)]
    for name in sorted(names, key=lambda name: name != "kmeans"):  # the most used comes first
        module = import_module(f"dmlab.methods.{name}")
        if hasattr(module, "warm_up"):
            module.warm_up()


if __name__ == "__main__":
    warm_all()
