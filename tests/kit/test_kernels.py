"""The guards are the same under each version of Landlock, and an instructor's private files stay out of reach."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from dmlab.grading.run.confine import obstacle

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
WORK = {"a/file": "sec", "c/copy": "sec", "c/empty": ""}


def tried(folder, kernel):
    script = Path(__file__).with_name("guards.py")
    return json.loads(subprocess.check_output([sys.executable, script, folder, kernel]))


def test_every_attempt_succeeds_when_unconfined(tmp_path):
    found = tried(tmp_path, "unconfined")
    assert (found["refused"], found["work"]) == ([], WORK)


@pytest.mark.parametrize("kernel", [*"1234567", "rhel9"])
def test_each_landlock_refuses_the_same_and_allows_the_same(tmp_path, kernel):
    found = tried(tmp_path, kernel)
    assert (found["allowed"], found["work"]) == ([], WORK)
    for place in ("home", "cache"):
        left = {path.name: path.read_text() for path in (tmp_path / place).iterdir()}
        assert left == dict.fromkeys(found["refused"], "private")


@pytest.mark.parametrize("shared", ["site-packages", "cache/dmlab"])
@pytest.mark.parametrize("linked", ["source", "source/own", "source/own/exercises.py"])
def test_private_exercises_that_python_could_read_stop_the_grading(tmp_path, monkeypatch, shared, linked):
    course, elsewhere = tmp_path / "course [1]", tmp_path / shared / "kept"
    (course / "source" / "own").mkdir(parents=True)
    (course / "source" / "own" / "exercises.py").touch()
    elsewhere.parent.mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    monkeypatch.syspath_prepend(course / "source" / "own")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert obstacle(course) is None
    (course / linked).symlink_to((course / linked).rename(elsewhere))
    assert f"lies inside {tmp_path / shared}" in obstacle(course)
