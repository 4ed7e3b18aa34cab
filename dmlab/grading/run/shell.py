"""Running cells in an IPython shell, as a kernel would but without its start-up. This is the student's process."""

import ast
import builtins
import io
import os
import random
import re
import sys
import traceback
import warnings
from base64 import b64encode
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from dmlab.locale import _

TEXT_PER_CELL = 50_000  # characters kept
FLOOD = 20_000_000  # characters after which printing raises
DISPLAYS_PER_NOTEBOOK = 20_000_000  # characters of figures and tables
SHOWN_TYPES = ("text/plain", "text/html", "image/png", "image/jpeg")
_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
# What fails here but may have worked on the student's computer: a library, a file, a magic, input(), a new process.
_OBSTACLES = (ImportError, FileNotFoundError, UsageError, EOFError, PermissionError)
# These magics change no result, but would hide the cell's statements and errors from the grader.
_WRAPPER = re.compile(r"\A\s*%%(time|capture)( +--[\w-]+)* *$", re.MULTILINE)


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        self.shell.print_to(self.name, text)
        return len(text)


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.show("execute_result", format_dict)  # type: ignore[union-attr]


class _Displays(DisplayPublisher):
    def publish(self, data: Any, *_arguments: Any, **_keywords: Any) -> None:
        self.shell.show("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        pass


@dataclass
class _Cell:
    is_own: bool
    skipped: Collection[int]  # the statements at which an earlier run of the cell had to be stopped
    announce: Callable[[int], None]
    failures: list[tuple[BaseException, int | None, str]] = field(default_factory=list)

    def runs(self, number: int, statement: ast.stmt) -> bool:
        """After a statement that was stopped, only definitions run: the rest would probably be stopped too."""
        is_before = all(number < stopped for stopped in self.skipped)
        return is_before or (number not in self.skipped and isinstance(statement, _DEFINITIONS))


class Shell(InteractiveShell):
    """Collects each cell's outputs, within limits, and declines what has no place in grading."""

    outputs: list[dict[str, Any]]
    declined: list[str]
    printed = displayed = 0
    has_met_obstacle = False
    _cell: "_Cell | None" = None

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}, "DisplayFormatter": {"active_types": list(SHOWN_TYPES)}})
        shell = cls.instance(config=config, displayhook_class=_Results, display_pub_class=_Displays)
        shell.outputs, shell.declined = [], []
        for name in _INSTALLERS:
            shell.register_magic_function(partial(shell.decline, f"%{name} "), "line", name)
        for name in ("bash", "sh", "script", "cmd"):
            shell.register_magic_function(partial(shell.decline, f"%%{name} "), "cell", name)
        shell.system = shell.getoutput = partial(shell.decline, "!")  # type: ignore[method-assign]
        builtins.input = shell.no_input
        sys.breakpointhook = partial(shell.decline, "breakpoint()")
        # nbgrader gives 0 to a test that writes to stderr, even when the result is right.
        warnings.showwarning = lambda message, category, *_rest: print(f"{category.__name__}: {message}")
        return shell

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        raise SystemExit("exit()")

    def decline(self, prefix: str, command: str = "", *_rest: Any, **_options: Any) -> None:
        self.declined.append((prefix + command)[:80])
        print(_("`{command}` is not run during grading.").format(command=self.declined[-1]))

    def no_input(self, *_prompt: Any) -> str:
        self.declined.append("input()")
        raise EOFError(_("`{command}` is not run during grading.").format(command="input()"))

    def showtraceback(self, *_arguments: Any, **_options: Any) -> None:
        """Errors are read from the cell's result instead, which a student's own hooks cannot hide."""

    showsyntaxerror = showindentationerror = show_usage_error = showtraceback

    def print_to(self, name: str, text: str) -> None:
        room, self.printed = TEXT_PER_CELL - self.printed, self.printed + len(text)
        if self.printed > FLOOD:
            raise OSError(_("This cell prints without end."))
        if room > 0 and text:
            if not self.outputs or self.outputs[-1].get("name") != name:
                self.outputs.append({"output_type": "stream", "name": name, "text": ""})
            self.outputs[-1]["text"] += text[:room] + ("\n[…]" if len(text) >= room else "")

    def show(self, kind: str, bundle: dict[str, Any]) -> None:
        data = {name: bundle[name] for name in SHOWN_TYPES if name in bundle}
        data = {name: b64encode(item).decode() if isinstance(item, bytes) else str(item) for name, item in data.items()}
        self.displayed += 1000 + sum(map(len, data.values()))
        if self.displayed <= DISPLAYS_PER_NOTEBOOK:
            self.outputs.append({"output_type": kind, "data": data})
        elif kind == "execute_result":  # it may be a test's partial credit
            self.outputs.append({"output_type": kind, "data": {"text/plain": data.get("text/plain", "")[:200]}})

    def run(
        self,
        source: str,
        is_own: bool = False,
        skipped: Collection[int] = (),
        announce: Callable[[int], None] = lambda _statement: None,
    ) -> dict[str, Any]:
        """Run one cell. Only the student's own draw figures, and go on after an obstacle."""
        self.outputs, self.declined, self.printed = [], [], 0
        os.environ["DMLAB_DRAW"] = str(int(is_own))
        sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")
        if not is_own:  # a student's own hooks could blank a test
            self.ast_transformers.clear()
            self.input_transformers_post.clear()
            self.input_transformers_cleanup[:] = TransformerManager().cleanup_transforms
        history: Any = self.history_manager
        history.input_hist_raw.append(source)  # where a check finds the student's own line numbers
        cell = self._cell = _Cell(is_own, skipped, announce)
        reserve = bytes(2**24)  # given back below, so that a cell that took all the memory can still be reported
        result = Shell.run_cell(self, _WRAPPER.sub("", source))
        del reserve
        if result.error_before_exec is not None:
            cell.failures.append((result.error_before_exec, None, ""))
        self.outputs += [_error_output(error) for error, _number, _text in cell.failures[:5]]
        return {
            "outputs": self.outputs,
            "declined": self.declined[:20],
            "flooded": self.printed > FLOOD,
            "exhausted": [number for error, number, _text in cell.failures if isinstance(error, MemoryError)],
            "obstacles": [
                [type(error).__name__, str(error)[:100], text]
                for error, _number, text in cell.failures
                if isinstance(error, _OBSTACLES)
            ],
        }

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: Any = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        """One statement at a time, so that the grader knows which one hangs, and one that fails can be passed over."""
        cell, self._cell = self._cell, None
        if cell is None:  # a cell that a magic runs inside another
            return bool(await super().run_ast_nodes(nodelist, cell_name, interactivity, compiler, result))
        for number, statement in enumerate(nodelist):
            if not cell.runs(number, statement):
                continue
            cell.announce(number)
            shown = interactivity if statement is nodelist[-1] else "none"
            await super().run_ast_nodes([statement], cell_name, shown, compiler, result)
            if (error := result.error_before_exec or result.error_in_exec) is not None:
                result.error_in_exec = result.error_before_exec = None
                cell.failures.append((error, number, ast.unparse(statement)))
                self.has_met_obstacle |= isinstance(error, _OBSTACLES)
                if not (cell.is_own and self.has_met_obstacle) or isinstance(error, MemoryError):
                    break
        return bool(cell.failures)


def _error_output(error: BaseException) -> dict[str, Any]:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith("<ipython")]
    name, message = type(error).__name__, str(error)[:2000]
    lines = [f"  {frame.line}" for frame in frames[-5:]]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": [*lines, f"{name}: {message}"]}


def seed_everything() -> None:
    """The same submission must get the same marks, even if it draws random numbers without a seed."""
    random.seed(0)
    np.random.seed(0)
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]
