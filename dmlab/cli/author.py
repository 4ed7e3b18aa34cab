"""The commands that make teaching material: exam sheets and the chapters themselves."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from dmlab.cli.options import DEFAULT_LANGUAGE, Lang
from dmlab.errors import InputError
from dmlab.locale import _, set_language

app = Typer()


@app.command()
def sheet(
    chapters: Annotated[list[str], Argument(help="The chapters to draw problems from, such as 04_kmeans.")],
    variants: Annotated[int, Option(help="How many different sheets.")] = 1,
    seed: Annotated[int | None, Option(help="The same seed gives the same sheets. Random by default.")] = None,
    lang: Lang = DEFAULT_LANGUAGE,
) -> None:
    """Write printable exam sheets and their worked keys."""
    from dmlab.course.sheets import write_sheets

    set_language(lang.value)
    for path in write_sheets(chapters, variants, seed):
        print(_("Wrote {path}.").format(path=path))


@app.command()
def build(
    chapters: Annotated[list[str] | None, Argument(help="Chapters to build; all by default.")] = None,
    check: Annotated[bool, Option("--check", help="Change nothing, and fail if a notebook is out of date.")] = False,
    html: Annotated[Path | None, Option(metavar="DIR", help="Write the reading edition there instead.")] = None,
    lang: Lang = DEFAULT_LANGUAGE,
) -> None:
    """For authors: rebuild solutions/ and notebooks/ from solutions/source/."""
    from dmlab.authoring.build import build, stale, translation_faults
    from dmlab.authoring.reading import write_site

    names = chapters or ()
    if html:
        path = write_site(html, lang.value, names)
        print(_("Wrote {path}.").format(path=path))
    elif not check:
        build(chapters=names)
    elif faults := translation_faults(chapters=names) + [f"{p}: run `dmlab build`" for p in stale(chapters=names)]:
        raise InputError("\n".join(["Some files are out of date.", *faults]))
    else:
        print("The built notebooks and the translations match their sources.")
