"""`dmlab course`: the commands that an instructor runs."""

from typer import Typer

from dmlab.cli.instructor import grading, marking, preparing, term

course = Typer(help="For instructors: run a class with nbgrader.", no_args_is_help=True)
for commands in (preparing, grading, marking, term):
    course.add_typer(commands.app)
