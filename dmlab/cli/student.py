"""The commands that a student runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from dmlab.cli.options import DEFAULT_LANGUAGE, Lang, Language
from dmlab.locale import set_language

app = Typer()


@app.command()
def start(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where your notebooks are kept.")] = Path("dmlab-work"),
    lang: Annotated[Language | None, Option(help="The language; by default, that of your work, or English.")] = None,
    browser: Annotated[bool, Option(help="Open a browser window.")] = True,
    port: Annotated[int | None, Option(min=0, max=65535, help="The port that JupyterLab listens on.")] = None,
) -> None:
    """Open the course in JupyterLab, where you left off. Existing work is never overwritten."""
    from dmlab.course.start import start

    start(folder, lang and lang.value, browser, port)


@app.command()
def check(notebook: Annotated[Path, Argument(exists=True, dir_okay=False, help="The notebook to hand in.")]) -> None:
    """See what the grader will find in your notebook. Fails unless every check passes."""
    from dmlab.grading.check import check_notebook

    raise Exit(0 if check_notebook(notebook) else 1)


@app.command()
def analyze(
    file: Annotated[Path, Argument(help="A table: CSV, TSV, Excel or ARFF.")],
    clusters: Annotated[int | None, Option(help="The number of clusters; chosen for you by default.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    output: Annotated[Path | None, Option(help="The folder for the report and the labelled rows.")] = None,
    lang: Lang = DEFAULT_LANGUAGE,
) -> None:
    """Cluster a table, and explain the clusters in a report."""
    from dmlab.analysis.analyze import analyze_file

    set_language(lang.value)
    analyze_file(file, clusters, as_json, output)
