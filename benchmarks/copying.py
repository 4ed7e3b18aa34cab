"""python -m benchmarks.copying [tuning]: the false flags and the copies found, as in docs/copying.md.

Every answer is model-written. Thresholds were chosen on the `tuning` half of benchmarks/independent/.
"""

import json
import random
import re
import sys
import textwrap
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import Budget
from dmlab.grading.copying.essays import alike_essays
from dmlab.grading.copying.material import Material, material_of
from dmlab.grading.copying.notebooks import Answer, Notebook, alike_notebooks
from dmlab.grading.copying.published import published
from dmlab.grading.repair.cells import read_notebook
from dmlab.grading.repair.master import Master
from dmlab.paths import CHECKOUT, student_notebooks

HERE = Path(__file__).parent
CHAPTERS = "02_distances", "04_kmeans", "06_trees"
# Habits of style, each of which a simulated student has or lacks throughout a notebook.
HABITS = [
    (r"len\(X\)", "X.shape[0]"),
    (r"X\.shape\[1\]", "len(X[0])"),
    (r"range\((?=[^,()]*(?:\(\w+\))?\))", "range(0, "),
    (r"(\w+) ([-+])= (.+)", r"\1 = \1 \2 (\3)"),
    (r"np\.(argmax|sum)\((\w+)\)", r"np.array(\2).\1()"),
    (r"(?m)^    return (.*[(\[].*)", r"    result = \1\n    return result"),
    (r"\baxis=", ""),
    (r"np\.abs", "abs"),
    (r"np\.array\(", "np.asarray("),
]
SOURCES = ("solutions", 3, True), ("classmate", 1, False), ("ring", 30, False)  # with the number of copies
NAMES = ["a", "b", "res", "tmp", "val", "out", "cur", "item", "acc", "z", "w", "q", "r", "elem", "aux", "tab"]


@cache
def material(chapter: str) -> Material:
    master = Master(chapter, read_notebook(student_notebooks() / f"{chapter}.ipynb"))
    return material_of(master, *published(CHECKOUT / "solutions", chapter))


def _part(items: list, half: str) -> list:
    return {"tuning": items[::2], "held": items[1::2], "all": items}[half]


def writers(chapter: str, half: str = "all") -> list[Notebook]:
    texts = re.split(r"(?m)^=== .*\n", (HERE / "independent" / "code.txt").read_text("utf-8"))[1:]
    functions = [{f[4 : f.index("(")]: Answer(f) for f in re.split(r"(?m)^(?=def )", text)[1:]} for text in texts]
    return _part([{name: own[name] for name in material(chapter).checks} for own in functions], half)


def essays(chapter: str, half: str = "all") -> list[str]:
    found = re.findall(r"(?m)^=== (\w+)\n(.+)", (HERE / "independent" / "essays.txt").read_text("utf-8"))
    return _part([text for name, text in found if name in material(chapter).models], half)


@cache
def other_answers(chapter: str) -> dict[str, list[Answer]]:
    """The right answers of the tests, and the wrong ones of the benchmark of slips."""
    right = import_module(f"tests.answers.{chapter[3:]}").RIGHT
    pool = {name: [Answer(textwrap.dedent(s)) for s in right.get(name, ())] for name in material(chapter).checks}
    for path in sorted((HERE / "slips").glob("course*.json")):
        for slip in json.loads(path.read_bytes()):
            if slip["chapter"] == chapter and slip["exercise"] in pool:
                pool[slip["exercise"]].append(Answer(slip["code"], True))
    return {name: list(dict.fromkeys(answers)) for name, answers in pool.items()}


def dealt(chapter: str, rng: random.Random) -> list[Notebook]:
    """No answer is dealt twice, so whatever two notebooks share was written twice."""
    pool = {name: rng.sample(answers, len(answers)) for name, answers in other_answers(chapter).items() if answers}
    size = max(map(len, pool.values()))
    return [{name: answers[i] for name, answers in pool.items() if i < len(answers)} for i in range(size)]


def renamed(source: str, rng: random.Random, share: float = 1) -> str:
    targets = re.findall(r"(?m)^ +([\w, ]+) = |\bfor ([\w, ]+?) in ", source)
    names = dict.fromkeys(name for pair in targets for name in re.findall(r"\w+", " ".join(pair)))
    free = [name for name in rng.sample(NAMES, len(NAMES)) if not re.search(rf"\b{name}\b", source)]
    for name, new in zip(names, free, strict=False):
        if rng.random() < share:
            source = re.sub(rf"(?<![.\w]){name}\b", new, source)
    return source


def simulated(chapter: str, half: str, size: int, rng: random.Random) -> list[Notebook]:
    """Nobody here sees another's work. Each leans to one writer's way of thinking, and has habits of their own."""
    pool, others, notebooks = writers(chapter, half), other_answers(chapter), []
    for _student in range(size):
        leaning, habits, notebook = rng.choice(pool), [habit for habit in HABITS if rng.random() < 0.3], {}
        for name in leaning:
            luck = rng.random()
            answer = leaning[name] if luck < 0.3 else rng.choice(pool)[name]
            answer = rng.choice(others[name]) if luck > 0.8 and others[name] else answer
            source = answer.source
            for habit in habits:
                source = re.sub(*habit, source)
            notebook[name] = Answer(renamed(source, rng, 0.5), answer.is_wrong)
        notebooks.append(notebook)
    return notebooks


def babbled(chapter: str, half: str, size: int, rng: random.Random) -> list[str]:
    """Each word follows the one before as it does in some essay: a class with very few ways of saying things."""
    texts, following = [text.split() for text in essays(chapter, half)], defaultdict(list)
    for text in texts:
        for word, after in pairwise([*text, text[0]]):
            following[word].append(after)
    written = [[rng.choice(texts)[0]] for _student in range(size)]
    for text in written:
        text.extend(rng.choice(following[text[-1]]) for _word in range(rng.randint(50, 110)))
    return [" ".join(text) for text in written]


def pasted(source: str, _rng: random.Random) -> str:
    return re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", source)


def disguised(source: str, rng: random.Random) -> str:
    """Other names, comments and layout, and a print."""
    head, _newline, body = renamed(pasted(source, rng), rng).partition(":\n")
    body = re.sub(r" ([-+*/=]+) ", r"\1", body).replace("\n", f"  # step {rng.randrange(99)}\n\n", 1)
    return f'{head}:\n    """My answer."""\n    print("here")\n{body}'


def edited(source: str, rng: random.Random) -> str:
    """As above, and half of the functions have a line rewritten."""
    source = pasted(source, rng)
    if rng.random() < 0.5 and (habits := [habit for habit in HABITS if re.search(habit[0], source)]):
        source = re.sub(*rng.choice(habits), source, count=1)
    return disguised(source, rng)


def reworded(text: str, rng: random.Random, share: float = 0.1) -> str:
    """Some words are replaced, and the sentences are shuffled."""
    text = " ".join(rng.choice(NAMES) if rng.random() < share else word for word in text.split())
    sentences = re.split(r"(?<=\.) ", text)
    return " ".join(rng.sample(sentences, len(sentences)))


def copy_of(notebook: Notebook, disguise: Callable[[str, random.Random], str], rng: random.Random) -> Notebook:
    return {name: Answer(disguise(answer.source, rng), answer.is_wrong) for name, answer in notebook.items()}


def _flagged(links: Iterable[tuple], models: int) -> set[int]:
    return {index - models for link in links for index in link[:2] if index >= models}


def flagged_code(chapter: str, notebooks: list[Notebook]) -> set[int]:
    asked = {name for notebook in notebooks for name in notebook}
    solutions = [{name: own[name] for name in own if name in asked} for own in material(chapter).solutions]
    return _flagged(alike_notebooks([*solutions, *notebooks], len(solutions), material(chapter).given), len(solutions))


def flagged_essays(chapter: str, texts: list[str]) -> set[int]:
    (models,) = material(chapter).models.values()
    return _flagged(alike_essays([*models, *texts], len(models), material(chapter).given), len(models))


def comparisons() -> Iterator[Budget]:
    for size, seconds in ((500, 2), (5000, 20)):
        rng, chapter = random.Random(0), CHAPTERS[-1]
        work = partial(_compare, chapter, simulated(chapter, "all", size, rng), babbled(chapter, "all", size, rng))
        yield Budget("look for copies", f"{size} students", work, seconds)


def _compare(chapter: str, notebooks: list[Notebook], texts: list[str]) -> set[int]:
    return flagged_code(chapter, notebooks) | flagged_essays(chapter, texts)


def _row(title: str, cells: Iterable[Iterable[tuple[int, int]]]) -> None:
    sums = [[sum(column) for column in zip(*cell, strict=True)] for cell in cells]
    print(f"| {title} |", *(f"{count} of {total} ({count / total:.1%}) |" for count, total in sums), flush=True)


def count(flag: Callable, chapter: str, classes: Iterable[list]) -> list[tuple[int, int]]:
    return [(len(flag(chapter, members)), len(members)) for members in classes]


def false_flags(half: str) -> None:
    rng = random.Random(half)
    for part in dict.fromkeys([half, "tuning" if half == "tuning" else "all"]):
        _row(f"written notebooks, {part}", (count(flagged_code, c, [writers(c, part)]) for c in CHAPTERS))
        _row(f"written essays, {part}", (count(flagged_essays, c, [essays(c, part)]) for c in CHAPTERS))
    if half != "tuning":
        every = [path.stem for path in sorted(student_notebooks().glob("*.ipynb"))]
        _row(
            "dealt, every chapter",
            [[n for c in every for n in count(flagged_code, c, [dealt(c, rng) for _ in range(20)])]],
        )
    for flag, make in ((flagged_code, simulated), (flagged_essays, babbled)):
        for size in (5, 30, 120, 500) if half == "tuning" else (5, 30, 120, 500, 5000):
            rounds = range(max(1, (500 if half == "tuning" else 1000) // size))
            cells = (count(flag, c, (make(c, half, size, rng) for _ in rounds)) for c in CHAPTERS)
            _row(f"{make.__name__}, classes of {size}", cells)


def few_functions(half: str) -> None:
    rng = random.Random(half)
    for number in (1, 2):
        classes = {c: [simulated(c, half, 120, rng) for _ in range(5)] for c in CHAPTERS}
        cells = (count(flagged_code, c, (_longest(c, number, members) for members in classes[c])) for c in CHAPTERS)
        _row(f"simulated, classes of 120, longest {number} only", cells)


def _longest(chapter: str, number: int, notebooks: list[Notebook]) -> list[Notebook]:
    solution = material(chapter).solutions[0]
    names = sorted(solution, key=lambda name: len(solution[name].source))[-number:]
    return [{name: notebook[name] for name in names} for notebook in notebooks]


def copies_found(half: str, rounds: int = 8, size: int = 120) -> None:
    """The source of a copy is by a writer of the other half, since the class itself is made of this half's answers."""
    rng, other = random.Random(half), "held" if half == "tuning" else "tuning"
    classes = {
        c: [(simulated(c, half, size, rng), babbled(c, half, size, rng)) for _ in range(rounds)] for c in CHAPTERS
    }

    def found(
        chapter: str, is_code: bool, disguise: Callable, copies: int, of_model: bool
    ) -> Iterator[tuple[int, int]]:
        (models,) = material(chapter).models.values()
        for turn, (notebooks, texts) in enumerate(classes[chapter]):
            sources = writers(chapter, other) if is_code else essays(chapter, other)
            sources = (material(chapter).solutions if is_code else models) if of_model else sources
            source = sources[turn % len(sources)]
            made = [copy_of(source, disguise, rng) if is_code else disguise(source, rng) for _ in range(copies)]
            members = [*made, *([] if of_model else [source]), *(notebooks if is_code else texts)][:size]
            order = rng.sample(range(size), size)
            flagged = (flagged_code if is_code else flagged_essays)(chapter, [members[i] for i in order])
            yield sum(order[i] < copies for i in flagged), copies

    for is_code, disguises in ((True, (pasted, disguised, edited)), (False, (reworded,))):
        for disguise in disguises:
            for source, copies, of_model in SOURCES:
                cells = (found(chapter, is_code, disguise, copies, of_model) for chapter in CHAPTERS)
                _row(f"{disguise.__name__}, {source}", cells)


if __name__ == "__main__":
    chosen = "tuning" if "tuning" in sys.argv else "held"
    print("| |", *(f"{chapter} |" for chapter in CHAPTERS))
    false_flags(chosen)
    few_functions(chosen)
    copies_found(chosen)
    for budget in comparisons() if chosen == "held" else ():
        started = time.process_time()
        budget.ours()
        print(f"{budget.case}: {time.process_time() - started:.1f} s of processor time")
