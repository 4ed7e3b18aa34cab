"""The guards, tried on files and loopback servers that the test sets up. Each attempt succeeds when unconfined."""

import os
import socket
import sys

import psutil
import pytest

from dmlab import InputError
from dmlab.grading import folder
from dmlab.grading.run import sandbox
from dmlab.grading.run.confine import obstacle
from tests.kit.support import RIGHT, add_assignment, autograded, dmlab, scores, submit, work
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")


def outcomes(course, student, attempts, *options):
    """The error that each attempt gives, or None."""
    submit(course, student, work(course, before=list(attempts.values())))
    dmlab(course, "grade", "own", *options)
    cells = autograded(course, student).cells
    return {
        name: next((o.ename for o in c.outputs if "ename" in o), None) for name, c in zip(attempts, cells, strict=False)
    }


def test_files_sockets_and_processes_are_refused(tmp_path, monkeypatch):
    course, home = add_assignment(tmp_path / "course"), tmp_path / "home"
    home.mkdir()
    (home / "diary").write_text("private")
    (home / "diary").chmod(0o600)
    submit(course, "neighbour", work(course))
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "private")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as local,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind(str(home / "s"))
        local.listen()
        attempts = {
            "source": f"open('{course}/source/own/own.ipynb').close()",
            "checkout": f"open('{ROOT}/solutions/04_kmeans.ipynb').close()",
            "gradebook": f"open('{course}/gradebook.db').close()",
            "neighbour": f"open('{course}/submitted/neighbour/own/own.ipynb').close()",
            "home": f"open('{home}/diary').close()",
            "list": f"import os; os.listdir('{course}')",
            "write": f"open('{course}/source/new.txt', 'w').close()",
            "truncate": f"os.truncate('{home}/diary', 7)",
            "link": f"os.symlink('{home}/diary', 'link'); open('link').close()",
            "grader's environment": f"open('/proc/{os.getpid()}/environ').close()",
            "signal": f"os.kill({os.getpid()}, 0)",
            "tcp": f"import socket; socket.create_connection({tcp.getsockname()}).close()",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socket(socket.AF_UNIX).connect('{home}/s')",
            "program": "import subprocess; subprocess.run(['true'])",
            "fork": "os.fork() or os._exit(0)",
        }
        harmless = {
            "scratch": "import shutil; open('a', 'w').close(); os.mkdir('d'); os.rename(shutil.copy2('a', 'b'), 'd/b')",
            "threads": "import threading; threading.Thread(target=print).start()",
            "libraries": "import sklearn.ensemble as e; e.RandomForestClassifier(2, n_jobs=2).fit([[0], [1]], [0, 1])",
            "compiled loops": "import dmlab; dmlab.KMeans(2).fit([[0], [1], [5]]);",
            "environment": "assert 'INSTRUCTORS_TOKEN' not in os.environ",
            "chmod": f"os.chmod('{home}/diary', 0o666)",
        }
        (course / "nbgrader_config.py").write_text(
            (course / "nbgrader_config.py").read_text() + "c.Execute.timeout = 60\n"
        )
        found = outcomes(course, "curious", attempts | harmless)
        assert found == dict.fromkeys(attempts, "PermissionError") | dict.fromkeys(harmless)
        assert (home / "diary").stat().st_mode & 0o777 == 0o600
        assert not (course / "source" / "new.txt").exists()
        assert scores(course)["curious"]["double_test"] == 6
        assert outcomes(course, "trusted", attempts, "--unconfined") == dict.fromkeys(attempts)


def test_resources_are_limited_and_nothing_is_left_running(tmp_path):
    course = add_assignment(tmp_path)
    attempts = {
        "memory": "big = bytearray(3 * 2**30)",
        "file": "open('big', 'wb').write(bytes(2**27))",
        "files": "for n in range(10**6): open(str(n), 'w').close()",
        "threads": "import threading as t, time\nt.stack_size(2**16)\n"
        "for n in range(200): t.Thread(target=time.sleep, args=[999]).start()\ntime.sleep(5)",
        "lingering": "t.Thread(target=time.sleep, args=[999]).start()",
    }
    before = set(psutil.Process().children(recursive=True))
    found = outcomes(course, "greedy", attempts)
    assert list(found.values()) == ["Stopped", "OSError", "Stopped", "Stopped", None]
    assert scores(course)["greedy"]["double_test"] == 6
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_plain_test_scores_only_when_it_ran_and_passed(tmp_path):
    course, wrong = add_assignment(tmp_path), "def double(x): return 2\n"
    answers = {
        "right": RIGHT,
        "warns": "import warnings\ndef double(x):\n    warnings.warn('careful')\n    return 2 * x",
        "dies": "import os\ndef double(x): os._exit(0)",
        "hides errors": wrong + "get_ipython().showtraceback = lambda *a, **k: None",
        "blanks cells": wrong + "get_ipython().input_transformers_post.append(lambda lines: ['pass'])",
    }
    for student, answer in answers.items():
        submit(course, student, work(course, answer))
    dmlab(course, "grade", "own")
    assert [scores(course)[student]["double_test"] for student in answers] == [6, 6, 0, 0, 0]


def test_unseeded_draws_repeat(tmp_path):
    course = add_assignment(tmp_path)
    draws = "import random, numpy.random as r; print(random.random(), r.rand(), r.default_rng().random(), hash('a'))"
    printed = []
    for student in "ab":
        outcomes(course, student, {"draws": draws})
        printed.append(autograded(course, student).cells[0].outputs[0].text)
    assert printed[0] == printed[1]


def test_a_system_that_cannot_confine_needs_consent_once_and_no_fork(tmp_path, monkeypatch):
    course = add_assignment(tmp_path)
    assert "lies inside" in obstacle(ROOT / "dmlab" / "data")
    monkeypatch.setattr(folder, "obstacle", lambda _course: "only Linux offers the means")
    monkeypatch.setattr(sandbox, "can_fork", lambda: False)
    submit(course, "ada", work(course, before=["while True: pass"]))
    with pytest.raises(InputError, match="--unconfined"):
        dmlab(course, "grade", "own")
    dmlab(course, "grade", "own", "--unconfined")
    submit(course, "bob", work(course))
    dmlab(course, "grade", "own")
    assert [found["double_test"] for found in scores(course).values()] == [6, 6]
