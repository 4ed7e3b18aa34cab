"""Running cells in an IPython shell, as a kernel would but without its start-up. This is the student's process."""

import builtins
import io
import os
import random
import sys
import traceback
import warnings
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from dmlab.kit import Exercise
from dmlab.kit.checks.verdict import Verdict
from dmlab.locale import _

TEXT_PER_CELL = 50_000  # characters kept
FLOOD = 20_000_000  # characters after which printing raises
DISPLAYS_PER_NOTEBOOK = 20_000_000  # characters of figures and tables
SHOWN_TYPES = ("text/plain", "text/html", "image/png", "image/jpeg")
_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")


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


class Shell(InteractiveShell):
    """Collects each cell's outputs, within limits, and declines what has no place in grading."""

    outputs: list[dict[str, Any]]
    declined: list[str]
    printed = displayed = 0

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

    def run(self, source: str, draw: bool, lenient: str = "") -> dict[str, Any]:
        """Run one cell, and give its outputs with the proof that a check ran, if one did."""
        self.outputs, self.declined, self.printed = [], [], 0
        os.environ["DMLAB_DRAW"] = str(int(draw))
        sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")
        result, failed_import = Shell.run_cell(self, source), ""
        if lenient and isinstance(result.error_in_exec, ImportError):  # a library that only the student has
            failed_import, result = str(result.error_in_exec), Shell.run_cell(self, lenient)
        if (error := result.error_before_exec or result.error_in_exec) is not None:
            self.outputs.append(_error_output(error))
        verdict = result.result.record() | {"message": str(result.result)} if type(result.result) is Verdict else None
        return {
            "outputs": self.outputs,
            "declined": self.declined[:20],
            "failed_import": failed_import,
            "verdict": verdict,
        }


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


def checker_snapshot(shell: Shell) -> Callable[[], None]:
    """Gives a function that undoes changes to the checker and to the shell's hooks, to call before each check."""
    modules = [
        module
        for name, module in sys.modules.items()
        if name == "dmlab" or name.startswith(("dmlab.exercises", "dmlab.kit.checks"))
    ]
    members = [item for module in modules for item in vars(module).values()]
    owned = [
        m for m in members if isinstance(m, Exercise) or (isinstance(m, type) and m.__module__.startswith("dmlab"))
    ]
    saved = [(owner, dict(vars(owner))) for owner in {id(item): item for item in (*modules, *owned)}.values()]
    hooks = (shell.ast_transformers, shell.input_transformers_cleanup, shell.input_transformers_post)
    saved_hooks = [(hook, list(hook)) for hook in hooks]

    def restore() -> None:
        for owner, attributes in saved:
            current = vars(owner)
            for name in [name for name in current if name not in attributes and callable(current[name])]:
                delattr(owner, name)
            for name, value in attributes.items():
                if current.get(name) is not value:
                    setattr(owner, name, value)
        for hook, content in saved_hooks:
            hook[:] = content

    return restore
