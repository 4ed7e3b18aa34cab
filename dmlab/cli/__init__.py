"""The `dmlab` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import sys

import typer

from dmlab.cli import author, instructor, student
from dmlab.errors import InputError
from dmlab.locale import _

app = typer.Typer(
    help="A course on clustering and decision trees, and its grader.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(student.app)
app.add_typer(author.app)
app.add_typer(instructor.course, name="course")


def main() -> None:
    if sys.argv[1:2] != ["start"]:
        # jsonschema would import this optional checker of web addresses, which takes a second and is never used here.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):  # the console's encoding may lack a letter of a name
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="dmlab")
    except (InputError, OSError) as error:
        sys.exit(f"dmlab: {error}")
    except Exception as error:
        from sqlalchemy.exc import DatabaseError  # slow to import, so only now

        if not isinstance(error, DatabaseError):
            raise
        sys.exit("dmlab: " + _("The gradebook could not be read or saved: {cause}.").format(cause=error.orig))
