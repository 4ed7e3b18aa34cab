"""Which cells of a repaired notebook run, and in what order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from dmlab.grading.repair.cells import grade_id, role
from dmlab.grading.repair.code import Code, analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import is_own
from dmlab.kit.checks.calls import SETUP

# With these, code may read or set any variable without naming it.
_DYNAMIC = {"get_ipython", "eval", "exec", "globals", "locals", "vars", "dir", "_", "__", "In", "Out"}


@dataclass
class Turn:
    """One cell's turn to run. For a check, `source` is what the instructor added to it: its secret seed stays here."""

    cell: NotebookNode
    source: str
    exercise: str | None = None
    seed: int | None = None
    again: bool = False  # a second turn, which counts only if it does better
    done: bool = False


def _turn(cell: NotebookNode, master: Master, again: bool = False) -> Turn:
    code = analyse(cell.source)
    if role(cell) == "check" and master.opens and code.exercise:
        return Turn(cell, code.unwired, code.exercise, code.seed, again)
    return Turn(cell, cell.source, again=again)


def plan(notebook: NotebookNode, master: Master, whole: bool = False) -> list[Turn]:
    """Unless `whole`, it leaves out the shipped demonstrations and imports that no other cell seems to depend on."""
    cells = _without_harmful_stubs([cell for cell in notebook.cells if cell.cell_type == "code"], master)
    turns = [_turn(cell, master) for cell in cells]
    chances = [_turn(cell, master, again=True) for cell in _second_chances(turns, master)]
    return (turns if whole else _needed(turns, master)) + chances


def preparation(masters: list[Master]) -> dict[str, Any]:
    """What a runner can do once for the whole class. It holds no secret."""
    setups = (analyse(cell.source) for master in masters for cell in master.released.cells if grade_id(cell) == SETUP)
    imports = [
        statement for code in setups for statement in code.statements if statement.startswith(("import ", "from "))
    ]
    return {"chapter": next(filter(None, (master.opens for master in masters)), None), "imports": imports}


def own_statements(notebook: NotebookNode) -> list[Code]:
    own = (cell for cell in notebook.cells if cell.cell_type == "code" and is_own(cell))
    return [analyse(statement) for cell in own for statement in analyse(cell.source).statements]


def depended_on(names: Iterable[str], pieces: list[Code]) -> set[str]:
    """These names, and all that the code which sets or alters them reads in turn."""
    needed = set(names)
    modules = set[str]().union(*(code.imports for code in pieces)) | {"np", "pd"}
    while more := {n for code in pieces if (code.binds | code.changes - modules) & needed for n in code.uses} - needed:
        needed |= more
    return needed


def may_need_demonstrations(names: Iterable[str], notebook: NotebookNode, master: Master) -> bool:
    """Whether these answers read anything that a demonstration sets, or cannot be shown not to."""
    own = own_statements(notebook)
    shown = [analyse(source) for source in master.demonstrations]
    given = set[str]().union(*(code.binds - code.imports for code in shown))
    read = {name for code in own if code.binds & depended_on(names, own) for name in code.uses}
    return bool(read & given) or any(code.uses & _DYNAMIC for code in own)


def _without_harmful_stubs(code: list[NotebookNode], master: Master) -> list[NotebookNode]:
    """An untouched stub would overwrite an answer that the student wrote further up, beside something else."""
    stubs = master.names_by_answer
    kept, written = [], set[str]()
    for cell in code:
        own_names = stubs.get(grade_id(cell), frozenset())
        if is_own(cell):
            written = (written | analyse(cell.source).binds) - own_names
        if is_own(cell) or not own_names & written:
            kept.append(cell)
    return kept


def _needed(turns: list[Turn], master: Master) -> list[Turn]:
    optional = {id(turn) for turn in turns if turn.cell.source in master.demonstrations and not is_own(turn.cell)}
    needed = set[str]().union(*(analyse(turn.source).uses for turn in turns if id(turn) not in optional))
    # A call such as `chapter.reveal(...)` alters nothing that a student's `chapter.hint(...)` needs.
    modules = {"chapter"}.union(*(analyse(turn.source).imports for turn in turns))
    kept = []
    for turn in reversed(turns):
        if id(turn) not in optional:
            kept.append(turn)
            continue
        # The set-up cell's imports are most of what a process without fork would wait for, so each is weighed alone.
        pieces = analyse(turn.source).statements if grade_id(turn.cell) == SETUP else (turn.source,)
        wanted = []
        for piece in reversed(pieces):
            code = analyse(piece)
            if (code.binds | (code.changes - modules)) & needed:
                wanted.append(piece)
                needed |= code.uses
        if wanted:
            kept.append(Turn(turn.cell, "\n".join(reversed(wanted))))
    return kept[::-1]


def _second_chances(turns: list[Turn], master: Master) -> Iterator[NotebookNode]:
    """Students run cells in any order. An answer that depends on a cell below its check is checked again at the end."""
    stubs, cells = master.names_by_answer, [turn.cell for turn in turns]
    answers, own = {grade_id(cell): cell for cell in cells}, [analyse(cell.source) for cell in cells if is_own(cell)]
    for position, turn in enumerate(turns):
        if turn.exercise not in stubs:
            continue
        wanted = stubs[turn.exercise]
        needed = depended_on(wanted, own)
        below = [(analyse(cell.source).binds, grade_id(cell)) for cell in cells[position:] if is_own(cell)]
        # Another exercise may happen to ask for a variable of the same name.
        is_rewritten = any(wanted & (names - stubs.get(name, frozenset())) for names, name in below)
        if is_rewritten or any((needed - wanted) & names for names, _name in below):
            if not is_rewritten and turn.exercise in answers:
                yield answers[turn.exercise]
            yield turn.cell
