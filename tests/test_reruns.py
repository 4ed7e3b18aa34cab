"""A check speaks of the answer's cell as it was last run, and says how to type what Python cannot read."""

import ast
import random

import pytest
from jupyter_client.manager import start_new_kernel

import dmlab
from dmlab.exercises.kmeans import first_pass
from dmlab.kit.diagnosis.notation import explain_failed_cell, how_to_type
from tests.support import cell, solution

CHAPTER = solution("04_kmeans")
ASSIGN, FIRST_PASS = cell(CHAPTER, "assign").source, cell(CHAPTER, "first_pass").source


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a cell in a real kernel, with its id if it has one, and gives the HTML that it displays."""
    manager, client = start_new_kernel(startup_timeout=300, cwd=tmp_path_factory.mktemp("kernel"))

    def run(source, cell_id=None):
        content = {"code": source, "silent": False, "stop_on_error": False}
        request = client.session.msg("execute_request", content, metadata={"cellId": cell_id} if cell_id else {})
        client.shell_channel.send(request)
        shown = ""
        while True:
            message = client.get_iopub_msg(timeout=300)
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                assert "Error in callback" not in message["content"].get("text", "")
                shown += message["content"].get("data", {}).get("text/html", "")
                if message["content"].get("execution_state") == "idle":
                    return shown

    run(cell(CHAPTER, "setup").source, "setup")
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize(
    ("name", "right", "edited", "words"),
    [
        ("assign", ASSIGN, ASSIGN.replace("in X:", "in X"), "ends with a colon"),
        ("assign", ASSIGN, "1 / 0\n" + ASSIGN, "ZeroDivisionError"),
        ("first_pass", FIRST_PASS, FIRST_PASS.replace("[3, 5, 6]", "[3 ; 5,0 ; 6]"), "distances_of_5 = [3, 5.0, 6]"),
        ("first_pass", FIRST_PASS, "\n\n" + FIRST_PASS.replace("49 / 3", "49 / 0"), "2 of 3 values"),
        ("first_pass", FIRST_PASS, "%%time\n" + FIRST_PASS.replace("49 / 3", "49 /"), "cannot read line 4"),
    ],
)
def test_an_answer_whose_cell_now_fails_is_not_right(run, has_ids, name, right, edited, words):
    cell_id = name if has_ids else None
    for source, wanted in ((right, "✓ Right"), (edited, words), (right, "✓ Right")):
        run(source, cell_id)
        said = run(f"chapter.check('{name}')", "check")
        assert wanted in said
        assert ("✓ Right" in said) == (source == right)


@pytest.mark.parametrize("edited", [ASSIGN.replace("def assign", "def asign"), ASSIGN.replace("def ", "df "), ""])
def test_a_function_that_its_cell_no_longer_defines_is_not_judged(run, edited):
    run(ASSIGN, "assign")
    run(edited + "\npass", "assign")
    assert "✓ Right" not in run("chapter.check('assign')")
    run(ASSIGN, "a new cell")
    run("pass", "assign")
    assert "✓ Right" in run("chapter.check('assign')")


@pytest.mark.parametrize(
    ("source", "cell_id"),
    [
        ("def assign(X, centres)", "an experiment"),
        (ASSIGN + "\nassign(1 / 0)", "assign"),
        ("%%time\n" + ASSIGN, "assign"),
        (f"exec({ASSIGN!r})", "assign"),
    ],
)
def test_a_right_answer_stays_right(run, source, cell_id):
    run(ASSIGN, "assign")
    run(source, cell_id)
    assert "✓ Right" in run("chapter.check('assign')")


def test_the_cell_itself_says_what_to_type(run):
    assert "<code>within_2 = 4.08</code>" in run("within_2 = 4,08")
    assert "<code>sizes = [5, 1, 1]</code>" in run("sizes = 5 ; 1 ; 1")  # which Python runs, and takes for 5


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("[23 ; 17,5 ; 17]", "[23, 17.5, 17]"),
        ("4,08  # W", "4.08"),
        ("[4,08, 3,5]", "[4.08, 3.5]"),
        ("[[1,5 ; 2] ; [3 ; 4]]", "[[1.5, 2], [3, 4]]"),
        ("[23 17.5 -17 2]", "[23, 17.5, -17, 2]"),
        ("[100 200 300]", "[100, 200, 300]"),
        ("−0,5", "-0.5"),
        ("3 × 2²", "3 * 2**2"),
        ("1\u202f024", "1024"),
        ("75 %", '"75%"'),
        ("« oui »", '"oui"'),
    ],
)
def test_values_as_on_paper_are_given_as_python(written, typed):
    assert f"On line 2, type: `x = {typed}`" in how_to_type(f"y = 1\nx = {written}")


@pytest.mark.parametrize("source", ["x = [1,5,2]", "x = [4,08,3,5]", "x = 7 % 2", "x = 1;", "a = 1; b = 2"])
def test_nothing_is_proposed_for_python_or_where_the_meaning_is_unclear(source):
    assert not how_to_type(source)


def test_what_is_proposed_has_the_values_that_were_meant():
    rng = random.Random(0)
    for _draw in range(300):
        values = [round(rng.uniform(-2000, 2000), rng.randrange(4)) for _item in range(rng.randrange(2, 6))]
        written = rng.choice([" ; ", ";", "; "]).join(f"{value:.10g}".replace(".", ",") for value in values)
        assert ast.literal_eval(how_to_type(f"x = [{written}]").split("`")[1].removeprefix("x = ")) == values


@pytest.mark.parametrize(
    ("source", "error", "words"),
    [
        ("saturday = no", "NameError: name 'no' is not defined", 'between quotes: `"no"`'),
        ("x = [4,08,3,5]", "SyntaxError", "without a leading zero"),
        ("x = [1, 2\ny = 3", "SyntaxError", "line 1 (SyntaxError): `x = [1, 2`\nEach bracket"),
        ("def f():\n    x = 1\nreturn x", "SyntaxError", "outside the function"),
        ("def f():\n    x = 1\n   return x", "IndentationError", "same number of spaces"),
        ("x = np.sqr(2)", "AttributeError: sqr", "AttributeError: sqr"),
    ],
)
def test_a_failed_cell_is_explained(source, error, words):
    assert words in explain_failed_cell(source, error)


def test_the_advice_is_in_the_students_language():
    dmlab.set_language("fr")
    verdict = first_pass.try_answer("distances_of_5 = [23 ; 17,5 ; 17]")
    assert verdict.status == "wrong"
    assert "`distances_of_5 = [23, 17.5, 17]`" in str(verdict)
    assert "tapez" in str(verdict)
    assert "SyntaxError" not in str(verdict)
