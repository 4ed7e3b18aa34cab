"""The manual's commands and examples run, and its links lead somewhere."""

import csv
import json
import os
import re
import shlex
import shutil
import sys
import zipfile

import nbformat
import pytest

import dmlab
from dmlab.authoring.reading import write_site
from tests.examples import wrong_outputs
from tests.support import DMLAB, EXHAUSTIVE, ROOT, answered, cell, command, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / page).read_text(encoding="utf-8"))


def follow(page, folder):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "cd":
            folder /= arguments[0]
        else:
            assert program == "dmlab"
            command(arguments, folder)
    return folder


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("solutions/source/*.md"))], ids=lambda page: page.name)
def test_links(page):
    folder = ROOT / "notebooks" if page.parent.name == "source" else page.parent
    for target in re.findall(r"\]\(([\w./-]+\.\w+)[)#]", page.read_text(encoding="utf-8")):
        assert (folder / target).exists(), target


def test_every_public_name_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in dmlab.__all__ if getattr(dmlab, name) is None or name not in manual] == []


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.name != "authors.md" and blocks(p, "python")], ids=lambda p: p.name
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert wrong_outputs(page.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    ("code", "after", "right"),
    [
        ("print(1 + 1)  # 2", "", True),
        ("print(1 + 1)  # 2, a remark", "", True),
        ("print(1 + 1)  # 3", "", False),
        ("print(1 + 1)  # 2.5", "", False),
        ("print(1 + 1)  # 2, 3", "", False),
        ("print(\n    1 + 1\n)  # 3", "", False),
        ("1 + 1  # 3", "", False),
        ("x = 1 + 1  # [3]", "", False),
        ("x = 1 + 1  # a remark", "", True),
        ("print(0)  # 0\nfor i in (1, 2):\n    print(i)", "\n```text\n1\n2\n```\n", True),
        ("for i in (1, 2):\n    print(i)", "\n```text\n1\n3\n```\n", False),
    ],
)
def test_a_false_output_in_the_manual_is_noticed(code, after, right):
    assert (wrong_outputs(f"```python\n{code}\n```\n{after}") == []) is right


def test_the_instructors_walk_through(tmp_path):
    exports = follow("docs/instructors.md", tmp_path) / "exports"
    marks, upload = (
        list(csv.DictReader((exports / f"04_kmeans-{name}.csv").read_text("utf-8-sig").splitlines()))
        for name in ("marks", "upload")
    )
    assert [row["state"] for row in marks].count("unreadable") == 1
    assert {row["state"] for row in marks} == {"absent", "unreadable", "awaiting marking", "marked"}
    for ours, theirs in zip(marks, upload, strict=True):
        scaled = ours["mark"] and f"{20 * float(ours['mark']) / float(ours['maximum']):.2f}"
        assert theirs["Grade"] == scaled or float(theirs["Grade"]) == pytest.approx(float(scaled), abs=0.011)
    assert len(zipfile.ZipFile(exports / "04_kmeans-feedback.zip").namelist()) == 11
    assert "Wrong answers, grouped by how they fail" in (exports / "04_kmeans-report.html").read_text("utf-8")

    # A student without git starts from the handout, in an environment of their own.
    zipfile.ZipFile(exports / "dmlab-handout.zip").extractall(tmp_path)
    (tmp_path / "dmlab-handout" / "mine.ipynb").write_text(json.dumps(answered("04_kmeans")))
    if EXHAUSTIVE:  # it installs from the network
        assert "✓ kmeans" in run([sys.executable, "run.py", "check", "mine.ipynb"], tmp_path / "dmlab-handout").stdout


def test_handing_out_week_by_week(tmp_path):
    handout = zipfile.ZipFile(follow("docs/weeks.md", tmp_path) / "exports" / "dmlab-handout.zip")
    given = sorted(name.rpartition("/")[2] for name in handout.namelist() if "/notebooks/" in name)
    assert given == ["00_start.ipynb", "01_bell.ipynb"]


def test_an_instructor_makes_an_assignment(tmp_path):
    handout = zipfile.ZipFile(follow("docs/exercises.md", tmp_path) / "exports" / "dmlab-handout.zip")
    assert "dmlab-handout/notebooks/week_3.ipynb" in handout.namelist()


def test_exam_sheets(tmp_path):
    assert len(list(follow("docs/practice.md", tmp_path).glob("*/keys.html"))) == 2


@pytest.mark.exhaustive
def test_an_author_adds_an_exercise(tmp_path):
    for folder in ("dmlab", "solutions/source"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with (tmp_path / "dmlab" / "exercises" / "kmeans.py").open("a", encoding="utf-8") as module:
        module.write(blocks("docs/authors.md", "python")[0])
    cells = re.search(r"(?s)````markdown\n(.*?)````", (ROOT / "docs" / "authors.md").read_text(encoding="utf-8"))[1]
    with (tmp_path / "solutions" / "source" / "04_kmeans.md").open("a", encoding="utf-8") as source:
        source.write("\n" + cells)
    copy = {**os.environ, "PYTHONPATH": str(tmp_path)}
    assert "need 3 corrections" in run([*DMLAB, "build", "04_kmeans"], tmp_path, env=copy).stdout
    assert (
        "NotImplemented" in cell(nbformat.read(tmp_path / "notebooks" / "04_kmeans.ipynb", 4), "total_squares").source
    )
    assert (
        "not translated: 'Find the mean"
        in run([*DMLAB, "build", "--check", "04_kmeans"], tmp_path, False, env=copy).stderr
    )


def test_the_reading_edition(tmp_path):
    assert "04_kmeans.html" in write_site(tmp_path, "fr", ["04_kmeans"]).read_text("utf-8")
    page = (tmp_path / "04_kmeans.html").read_text("utf-8")
    assert page.count("data:image/png") == 10
    assert "<math" in page
    assert "<details><summary>Décidez" in page
    assert '<details class="dmlab-reveal"><summary' in page
    assert 'href="05_cah.html"' in page
    assert not [text for text in ("argmin</span>", "Barème", "://", "<script", "$", "Pass 1") if text in page]
