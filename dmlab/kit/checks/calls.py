"""The two calls that tie a notebook to its exercises: `Chapter(NAME)` and `chapter.check(EXERCISE)`.

This is the one place that writes them into cells, and reads them back.
"""

import ast
from typing import Any

CHECK_SUFFIX = "_check"  # an answer cell's id is its exercise's name, and its check cell's id adds this
SETUP = "setup"  # the id of the cell that makes `chapter`
STUDENT_ID = "student_id"  # the variable, and the cell that sets it
PUBLIC_SEED = 0
_IMPORT = "from dmlab import Chapter"


def hidden_tests(chapter: str, seed: int) -> str:
    """What opens a check cell. Making `chapter` anew also undoes a student's own definition of it."""
    return f'### BEGIN HIDDEN TESTS\n{_IMPORT}\nchapter = Chapter("{chapter}", seed={seed})\n### END HIDDEN TESTS\n'


def _constant(call: ast.Call, position: int, keyword: str) -> Any:
    given = [*call.args[position : position + 1], *(item.value for item in call.keywords if item.arg == keyword)]
    return given[0].value if given and isinstance(given[0], ast.Constant) else None


def opened_chapter(statement: ast.stmt) -> tuple[str, int | None] | None:
    """The name and the seed in `chapter = Chapter(NAME, seed=SEED)`."""
    match statement:
        case ast.Assign(value=ast.Call(func=ast.Name("Chapter") | ast.Attribute(ast.Name("dmlab"), "Chapter")) as call):
            name, seed = _constant(call, 0, "name"), _constant(call, 1, "seed")
            return (name, seed if isinstance(seed, int) else None) if isinstance(name, str) else None
    return None


def checked_exercise(statement: ast.stmt) -> str | None:
    """The name in `chapter.check(NAME)`."""
    match statement:
        case ast.Expr(ast.Call(func=ast.Attribute(ast.Name("chapter"), "check")) as call):
            return name if isinstance(name := _constant(call, 0, "name"), str) else None
    return None


def is_wiring(statement: ast.stmt) -> bool:
    """Whether a statement of a check cell is the kit's, as opposed to a test that the instructor added."""
    return bool(opened_chapter(statement) or checked_exercise(statement)) or (
        isinstance(statement, ast.ImportFrom) and ast.unparse(statement) == _IMPORT
    )
