"""The cause of a wrong function that no known mistake explains: edits, observations and errors."""

import random
import re
import threading
import time
import tracemalloc
from textwrap import dedent

import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from dmlab.kit import Coding
from dmlab.kit.checks import coding
from dmlab.kit.checks.recording import record, replayed
from dmlab.kit.diagnosis import functions
from dmlab.kit.diagnosis.edits import variants
from dmlab.kit.diagnosis.search import Search
from dmlab.locale import speaking


def on_lists(name, reference, **options):
    def generate(rng):
        return {"items": rng.randint(-9, 10, size=rng.randint(3, 8)).tolist()}

    return Coding(name, reference, example={"items": [3, 1, 3, 2]}, generate=generate, **options)


def on_tables(name, reference):
    def generate(rng):
        return {"X": rng.randint(1, 20, size=(rng.randint(4, 7), 3)) / 2}

    return Coding(name, reference, example={"X": np.array([[1.0, 2, 4], [3, 8, 5]])}, generate=generate)


EXERCISES = {
    "total": on_lists("total", sum, edges={"empty": {"items": []}}),
    "largest": on_lists("largest", max),
    "unique": on_lists("unique", lambda items: list(dict.fromkeys(items)), edges={"empty": {"items": []}}),
    "positives": on_lists("positives", lambda items: [item for item in items if item > 0]),
    "ordered": on_lists("ordered", sorted, finished=["sorted"]),
    "centred": on_tables("centred", lambda X: X - X.mean(axis=0)),
    "gram": on_tables("gram", lambda X: X[:, :2].T @ X / len(X)),
}


@pytest.fixture(autouse=True)
def whatever_the_machine(monkeypatch, brief_searches):
    """The tests are of what is found, and not of how soon."""
    monkeypatch.setattr(coding, "SECONDS_TO_DIAGNOSE", 60)


def judged(source):
    source = dedent(source).strip().replace(" | ", "\n").replace("→", "    ")
    exercise = next(found for name, found in EXERCISES.items() if f"def {name}(" in source)
    return exercise, source, exercise.try_answer(source)


SLIPS = {
    "def total(v): | →t = 0 | →for x in v: | →→t = x | →return t": ([4], "build on it"),
    "def total(v): | →t = 1 | →for x in v: | →→t += x | →return t": ([2], "start from"),
    "def total(v): | →t = 0 | →for i in range(1, len(v)): | →→t += v[i] | →return t": ([3], "first and the last"),
    "def total(v): | →t = 0 | →for x in v: | →→t += x | →print(t)": ([5], "does not give it back"),
    "def total(v): | →t = 0 | →for x in v: | →→t += x": ([4], "gets past this point"),
    "def total(v): | →t = v[0] | →for x in v[1:]: | →→t += x | →return t": ([2], "such a small `v`"),
    "data = [1] | def total(v): | →return sum(data)": ([3], "neither a parameter"),
    "def positives(v): | →out = [] | →for x in v: | →→if x > 0: out.append(x) | →→return out": ([5], "inside the loop"),
    "def positives(v): | →for x in v: | →→out = [] | →→if x > 0: out.append(x) | →return out": ([3], "each turn"),
    "def positives(v): return [x for x in v if x >= 0]": ([1], "are equal"),
    "def positives(v): | →for x in v: | →→if x <= 0: v.remove(x) | →return v": ([2], "while you change it"),
    "def positives(v): | →out = [] | →for x in v: | →→if x > 0: out = out.append(x) | →return out": ([4], "in place"),
    "out = [] | def unique(v): | →for x in v: | →→if x not in out: out.append(x) | →return out": ([4], "at each call"),
    "def unique(v): | →out = [] | →for x in v: | →→if x not in out: out.apend(x) | →return out": ([4], "`apend`"),
    "def pick(a, b): return min(a, b) | def largest(v): | →m = v[0] | →for x in v: m = pick(x, m) | →return m": (
        [1],
        "`min`",
    ),
    "def largest(v): | →for _ in [0]: | →→m = 100 | →→for x in v: m = max(m, x) | →return m": (
        [3],
        "start from",
    ),
    "def positives(v, out=[]): | →for x in v: | →→if x > 0: out.append(x) | →return out": ([3], "at each call"),
    "def centred(X): return X - X.mean(axis=1)": ([1], "which axis"),
    "def centred(X): return X - X.mean()": ([1], "which axis"),
    "def gram(X): return X[:, :2].T @ X / X.shape[1]": ([1], "Is `1` the right value"),
    "def total(v): | →t = 1 | →for x in v: | →→t += x | →→return t": ([2, 5], "2 lines need a change"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_the_line_of_a_slip_is_found_and_its_correction_is_not_shown(slip):
    (exercise, source, verdict), (lines, words) = judged(slip), SLIPS[slip]
    found = verdict.diagnosis
    assert (verdict.status, found.kind, list(found.lines)) == ("wrong", "edit", lines)
    assert words in found.text and found.text in str(verdict)
    assert exercise.try_answer(found.mended, seed=7).status == "right"
    given = "".join(source.split())
    corrections = [line.strip() for line in found.mended.splitlines() if "".join(line.split()) not in given]
    assert not [line for line in corrections if line in str(verdict)]


def test_an_endless_loop_is_mended_and_no_thread_is_left():
    before = threading.active_count()
    _exercise, _source, verdict = judged("def total(v): | →t = i = 0 | →while i < len(v): | →→t += v[i] | →return t")
    assert (verdict.diagnosis.lines, threading.active_count()) == ((3,), before)
    assert "something in `i < len(v)` changes" in str(verdict) and "Look for a loop" not in str(verdict)


def test_in_a_kernel_the_line_is_the_one_that_the_student_sees(tmp_path):
    slip = "def assign(X, c):\n    return np.array([nearest(x, c) for x in X]) * 2"
    helper = "def nearest(x, c):\n    return ((c - x) ** 2).sum(1).argmin()"
    plotting = (
        "def assign(X, c):\n    plt.plot(X); plt.show(); display(X); plt.figure()\n    return cdist(X, c).argmin(1)"
    )
    opening = "import dmlab, numpy as np, matplotlib.pyplot as plt; from scipy.spatial.distance import cdist"
    cells, check = [f"{opening}\nchapter = dmlab.Chapter('04_kmeans')", helper], "print(chapter.check('assign'))"
    cells += ["\n\n" + slip, check, "%%time\n" + slip, check]
    cells += [helper.replace("** 2", "* 2"), slip.removesuffix(" * 2"), check, plotting, check]
    notebook = NotebookClient(new_notebook(cells=list(map(new_code_cell, cells))), timeout=100).execute(cwd=tmp_path)
    said = [found.outputs for found in notebook.cells if found.source == check]
    expected = [
        "Look at line 4: `return",
        "Look at line 3: `return",
        "In the cell of `nearest`, look at line 2",
        "Right",
    ]
    assert [(len(outputs), words in outputs[0].text) for outputs, words in zip(said, expected, strict=True)] == [
        (1, True)
    ] * 4


def test_seeded_slips_in_a_right_answer_are_mended_for_good():
    """Each wrong variant is one edit from the original, and the mended text is tried on cases that it never met."""
    right = judged("def unique(v): | →out = [] | →for x in v: | →→if x not in out: out.append(x) | →return out")[1]
    exercise, dice, mended = EXERCISES["unique"], random.Random(0), 0
    slips = [
        text for text in variants(right, last_rank=0) if not re.search(r"for .* in .*out", text)
    ]  # those never end
    for slip in dice.sample(slips, 25):
        namespace = {"__name__": "__main__"}
        verdict = exercise.try_answer(slip)
        if verdict.status == "wrong" and verdict.diagnosis and verdict.diagnosis.mended:
            exec(verdict.diagnosis.mended, namespace)
            for items in ([dice.randrange(5) for _item in range(dice.randrange(12))] for _case in range(50)):
                assert list(namespace["unique"](list(items))) == list(dict.fromkeys(items)), slip
            mended += 1
    assert mended >= 20


def test_an_edit_that_passes_the_visible_cases_by_luck_is_not_reported(monkeypatch):
    monkeypatch.setattr(coding, "SECONDS_TO_DIAGNOSE", 1)

    def generate(rng):
        return {"n": int(rng.randint(100))}

    exercise = Coding("big", lambda n: n > 50, example={"n": 90}, generate=generate, draws=0, edges={"e": {"n": 2}})
    found = exercise.try_answer("def big(n): return n < 50").diagnosis
    assert found.mended.strip().endswith("n > 50")  # n == 90, and many another, would pass what is visible
    assert exercise.try_answer("def big(n): return n != 2").status == "right"
    assert exercise.try_answer("def big(n): return n == 2").diagnosis is None


def test_no_edit_calls_what_is_banned(monkeypatch):
    monkeypatch.setattr(coding, "SECONDS_TO_DIAGNOSE", 1)
    assert judged("def ordered(v): return list(v)")[2].diagnosis.kind == "observation"


@pytest.fixture
def no_search(monkeypatch):
    monkeypatch.setattr(Search, "run", lambda search: None)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("data = [1] | def total(v): return sum(data) + 1", "`data` is a variable of the notebook"),
        ("def total(v): return 3", "never uses its parameter `v`"),
        ("def total(v): | →v = [1, 2] | →return sum(v)", "replaces the parameter `v`"),
        ("def largest(v): | →v[0] = v[-1] | →return max(v)", "changes the argument `v`"),
        ("def total(v): print(sum(v))", "does not give it back"),
        ("def total(v): sum(v)", "returns nothing"),
        ("def total(v): return 2.5 * sum(v)", "always 2.5 times"),
        ("def total(v): return sum(v) - 3", "differ from the right ones by -3"),
        ("def total(v): return -sum(v)", "but for their sign"),
        ("def gram(X): return X.T @ X[:, :2] / len(X)", "transposed"),
        ("def unique(v): return list(dict.fromkeys(v))[::-1]", "in reverse order"),
        ("def unique(v): return sorted(set(v))", "in the wrong order"),
        ("def centred(X): return (X - X.mean(axis=0)).round(1)", "but for rounding"),
        ("def centred(X): | →m = X.mean(axis=1) | →return X - m", "`X` has shape (2, 3). `m` has shape (2,)."),
        ("def largest(v): | →n = len(v) | →return v[n]", "line 3: `return v[n]`\nA position is past the end."),
        ("def largest(v): return v.sort()[-1]", "Something here is `None`"),
        ("def largest(v): return maximum(v)", "Python knows no `maximum`"),
        ("def centred(X): return X if X > 0 else -X", "they get a whole array"),
        ("def largest(v): return largest(v)", "calls itself without end"),
    ],
)
def test_what_is_said_when_no_edit_mends(no_search, answer, words):
    found = judged(answer)[2].diagnosis
    assert (found.kind, found.mended) == ("observation", None)
    assert words in found.text


def test_nothing_is_made_up(no_search):
    assert judged("def largest(v): return sorted(v)[len(v) // 2]")[2].diagnosis is None


def test_the_questions_are_translated():
    with speaking("fr"):
        assert "Regardez la ligne 1" in judged("def centred(X): return X - X.mean()")[2].diagnosis.text


def test_a_right_answer_and_a_known_mistake_are_not_searched(monkeypatch):
    monkeypatch.setattr(functions, "diagnose", lambda *arguments: pytest.fail("searched"))
    exercise = on_lists("total", sum)
    exercise.mistake("You count.")(len)
    assert exercise.try_answer("def total(v): return sum(v)").diagnosis is None
    assert exercise.try_answer("def total(v): return len(v)").diagnosis.kind == "mistake"


def test_a_recorded_exercise_is_searched_too():
    live = {"total": on_lists("total", lambda items: sum(items))}
    found = replayed(record(live, live))["total"].try_answer("def total(v): return sum(v[1:])").diagnosis
    assert (found.kind, found.lines) == ("edit", (1,))


@pytest.mark.parametrize(
    "line",
    [
        "open(PATH, 'a').close()",
        "np.save(PATH, v)",
        "np.array(v).tofile(PATH)",
        "import os; os.mkdir(PATH)",
        "from numpy import savetxt; savetxt(PATH, v)",
        "pathlib.Path(PATH).touch()",
        "write()",
        "log.write('a'); log.flush()",
        "list(map(saver, [PATH], [v]))",
    ],
)
def test_code_that_touches_a_file_is_not_run_again(tmp_path, monkeypatch, line):
    monkeypatch.setattr(Search, "run", lambda search: pytest.fail("searched"))
    source = f"import pathlib\nPATH, saver = {str(tmp_path / 'made')!r}, np.save\nlog = open(PATH + '.log', 'w')\n"
    source += f"def write(): open(PATH, 'w').close()\ndef total(v):\n    {line}\n    return sum(v[1:])"
    assert EXERCISES["total"].try_answer(source).status == "wrong"


@pytest.mark.parametrize(
    "body",
    [
        "for x in range(9): n = n * n % 7 + 9\n    return n",
        "for x in range(3): out = out + out + [n]\n    return out",
        "for x in range(12): n += x\n    return np.ones((n, 9)).sum() + 2 ** n",
        "for x in range(30): out.append(x)\n    return str(out) * n",
        "return [x for x, _ in zip(itertools.count(), range(n))]",
        "while n > 0:\n        try: n -= 1; out.append([n] * 999)\n        except: pass\n    return out",
        "A = np.arange(n * 2)\n    for x in range(9): A = A[:, None].sum(1) - A\n    return A",
    ],
)
def test_variants_stay_within_bounds_and_change_nothing(monkeypatch, body):
    source = "import itertools, random\nseen = []\ndef total(v):\n    n, out = 9, [np.random.rand(), random.random()]\n"
    source += f"    seen.append(1)\n    {body}"
    notebooks, diagnose = [], functions.diagnose

    def watched(exercise, namespace, seen, deadline):
        before = list(namespace["seen"]), random.getstate(), np.random.get_state()[2], dict(namespace)
        tracemalloc.start()
        diagnose(exercise, namespace, seen, time.monotonic() + 0.7)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        notebooks.append(
            (peak < 100e6, before == (namespace["seen"], random.getstate(), np.random.get_state()[2], namespace))
        )

    monkeypatch.setattr(functions, "diagnose", watched)
    EXERCISES["total"].try_answer(source)
    assert notebooks == [(True, True)]
