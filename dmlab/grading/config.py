"""dmlab's extensions to nbgrader. A course's nbgrader_config.py calls `configure`, so upgrades reach old courses."""

import glob
from contextlib import suppress
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbconvert.preprocessors import CSSHTMLHeaderPreprocessor
from nbgrader import preprocessors as stock
from nbgrader.exchange.default import Exchange
from traitlets.config import Config

from dmlab.grading.literal_paths import take_paths_literally
from dmlab.grading.release.stubs import RELEASE_STEPS

# Copies of a source notebook in these forms hold its solutions.
TWIN_SUFFIXES = (".md", ".myst", ".qmd", ".Rmd", ".py", ".html", ".pdf", ".tex")
NEVER_RELEASED = [".*", "*~", "*.bak", "*.orig", "*.swp", "*.pyc", "*.ipynb.*", "__pycache__", "feedback"]
# An instructor's exercises.py, with its copies and its tests.
PRIVATE = "*exercises*.py*"


def configure(c: Config) -> None:
    take_paths_literally()
    _provide_exchange(c)
    notebooks = Path(c.CourseDirectory.root).glob("source/*/*.ipynb")
    twins = [glob.escape(path.stem) + suffix for path in notebooks for suffix in TWIN_SUFFIXES]
    c.CourseDirectory.ignore = [*NEVER_RELEASED, PRIVATE, *twins]
    # Named rather than imported, so that a fault in one stops grading instead of being skipped with this whole file.
    extension = "dmlab.grading.extensions.{}".format
    first, last = (f"dmlab.grading.release.steps.{name}" for name in ("AddChecks", "KeepEdition"))
    c.GenerateAssignment.preprocessors = [first, *RELEASE_STEPS, last]
    c.Autograde.sanitize_preprocessors = [extension("RepairCells")]
    c.Autograde.autograde_preprocessors = [extension("ConfinedExecute"), extension("SaveMarks")]
    c.ExportApp.plugin_class = "dmlab.grading.quoted_export.QuotedCsvExport"
    c.GenerateFeedback.preprocessors = [
        extension("HideTests"),
        extension("ApplyRule"),
        stock.GetGrades,
        CSSHTMLHeaderPreprocessor,
    ]


def _provide_exchange(c: Config) -> None:
    """nbgrader's pages open on errors without an exchange. A machine that has its own, as a hub does, keeps it."""
    configured = (file for folder in jupyter_config_path() for file in Path(folder).glob("nbgrader_config.*"))
    if not ("root" in c.Exchange or any(configured) or Path(Exchange.root.default_value).exists()):
        c.Exchange.root = str(Path(c.CourseDirectory.root, "exchange"))
        with suppress(OSError):  # a course that can only be read
            Path(c.Exchange.root).mkdir(exist_ok=True)
