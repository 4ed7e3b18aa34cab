"""The process that runs a student's code: `python -m dmlab.grading.run.runner`.

It is sent cells to run and arguments to call a function with, and answers with outputs and plain values. It is never
told what is right, so nothing that it holds or says can earn a mark.

On Linux, one runner does the slow imports, then forks for each student. It never reads a submission itself, so no
student's code finds another's in memory. Elsewhere, each student gets a new process, which imports as little as it can.
"""

import gc
import json
import os
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from dmlab.grading.run.confine import confine, obstacle
from dmlab.grading.run.shell import Shell, seed_everything
from dmlab.kit.checks.answers import LocalAnswers, Trial
from dmlab.kit.checks.borrowing import ready_reference
from dmlab.kit.checks.portable import decode, encode
from dmlab.kit.diagnosis.known import Diagnosis
from dmlab.locale import TRANSLATIONS, messages, set_language
from dmlab.subject import subject


def warm_up(shell: Shell, chapter: str | None, imports: list[str]) -> None:
    """Do once what every submission would otherwise repeat."""
    import_module("matplotlib.pyplot")
    obstacle(Path.cwd())  # imports the libraries that confine each child
    for code in TRANSLATIONS:
        messages(code)
    for statement in imports:
        shell.run(statement)
    if chapter and subject().has_chapter(chapter):
        for exercise in subject().exercises(chapter).values():
            for name, module in getattr(exercise, "lent", {}).items():
                ready_reference(module, name)
        subject().warm_up()
    shell.reset(new_session=False)
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


def _move_in(scratch: str, language: str, confined: bool, memory: int) -> None:
    os.chdir(scratch)
    tempfile.tempdir = scratch
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), scratch))
    sys.path.append(scratch)  # last, so that a stray numpy.py shadows nothing
    set_language(language)
    seed_everything()
    if confined:
        # multiprocessing's pool of threads takes a lock shared between processes, which confinement refuses.
        import_module("multiprocessing.context").BaseContext.Lock = lambda _context: threading.Lock()
        confine(Path(scratch), Path(os.environ["XDG_CACHE_HOME"]), memory)
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)


def answer_requests(shell: Shell, reading: int, writing: int) -> NoReturn:
    """Each request and each reply is one line of JSON. The first request says where to work."""
    requests, replies, leave = os.fdopen(reading, "rb"), os.fdopen(writing, "wb"), os._exit
    answers, number = LocalAnswers(shell.user_ns), 0

    def send(**content: Any) -> None:
        replies.write(b"\n" + json.dumps({"to": number, **content}).encode() + b"\n")
        replies.flush()

    def call(trial: dict[str, Any]) -> Any:
        response = answers.run(Trial(**decode(trial)))
        return encode(vars(response) | {"outcomes": [vars(outcome) for outcome in response.outcomes]})

    def diagnose(chapter: str, name: str, seen: dict[str, Any] | None) -> Any:
        from dmlab.kit.checks.chapter import Chapter

        found = Chapter(chapter).exercises[name].diagnose(shell.user_ns, Diagnosis(**seen) if seen else None)
        return found and found.text

    actions: dict[str, Any] = {
        "run": lambda **cell: shell.run(**cell, announce=lambda statement: send(statement=statement)),
        "values": lambda names: encode(answers.values(names)),
        "call": call,
        "diagnose": diagnose,
    }
    _move_in(**json.loads(requests.readline())["content"])
    if hasattr(os, "register_at_fork"):  # the grader waits for as long as any process holds this pipe
        os.register_at_fork(after_in_child=lambda: os.dup2(1, writing))
    send(reply=os.getpid())
    try:
        for line in requests:
            request = json.loads(line)
            number = request["number"]
            send(reply=actions[request["action"]](**request["content"]))
    finally:
        leave(0)  # without waiting for the student's threads


def serve(shell: Shell) -> None:
    """Fork for each pair of pipes that arrives on the standard input, which is a socket."""
    if sys.platform != "linux":
        raise NotImplementedError
    gc.freeze()  # or each child's first collection would copy the whole heap
    grader, children = socket.socket(fileno=0), set[int]()
    while pipes := socket.recv_fds(grader, 1, 2)[1]:
        children -= {child for child in children if os.waitpid(child, os.WNOHANG)[0]}
        if (child := os.fork()) == 0:
            grader.detach()
            os.setpgid(0, 0)
            answer_requests(shell, *pipes)
        children.add(child)
        for pipe in pipes:
            os.close(pipe)
    for child in children:  # the grader has finished, or died
        with suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)


def main(preparation: str | None = None) -> None:
    shell = Shell.create()
    if preparation is None:
        answer_requests(shell, os.dup(0), os.dup(1))
    warm_up(shell, **json.loads(preparation))
    serve(shell)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
