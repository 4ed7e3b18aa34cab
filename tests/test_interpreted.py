"""Loops that run as plain Python: they give the same results, and nobody waits for the compiler."""

import importlib
import pickle
import sys

import numba
import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from dmlab.methods import compiled
from tests.loops import COUNT_COMPILATIONS, ENDLESS_PATIENCE, fits, machine_code, with_empty_cache  # noqa: F401
from tests.support import CHAPTERS, EXHAUSTIVE, ROOT, answered, one_by_default, run

SOURCE = """
from dmlab.methods.compiled import compiled

@compiled
def inverse(values):
    return 1 / values[0]

@compiled
def twice_inverse(values):
    return 2 * inverse(values)
"""


@pytest.fixture
def new_loop(tmp_path, monkeypatch):
    """Imports a loop afresh at each call. Its cache is empty at first."""
    (tmp_path / "inverting.py").write_text(SOURCE, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("DMLAB_COMPILE")

    def load():
        sys.modules.pop("inverting", None)
        return importlib.import_module("inverting").twice_inverse

    yield load
    sys.modules.pop("inverting", None)


def compiler_of(loop):
    return loop._compile_for_args.__self__._compiler


@pytest.mark.filterwarnings("error")
def test_a_small_input_is_interpreted_and_behaves_as_if_compiled(new_loop):
    loop = new_loop()
    assert repr(loop(np.full(3, 4.0))) == "0.5" and loop(np.zeros(3)) == np.inf
    assert not loop.signatures and not sys.modules["inverting"].inverse.signatures and not compiler_of(loop)


def test_a_large_input_is_compiled_and_the_cache_then_serves_small_ones_of_its_type(new_loop):
    assert new_loop()(np.ones(compiled.LARGE + 1)) == 2
    later = new_loop()
    assert later(np.ones(1, np.int64)) == 2 and not later.signatures
    assert later(np.ones(1)) == 2 and later.stats.cache_hits and not later.stats.cache_misses


def test_a_loop_that_takes_long_is_compiled_by_another_process(new_loop, monkeypatch):
    monkeypatch.setattr(compiled, "PATIENCE", -1)
    loop = new_loop()
    assert loop(np.ones(1)) == 2 and not loop.signatures
    assert compiler_of(loop).wait() == 0
    assert loop(np.ones(1)) == 2 and loop.stats.cache_hits and not loop.stats.cache_misses


def test_the_grader_starts_no_process_and_never_compiles_for_a_case_of_a_check(new_loop, monkeypatch):
    monkeypatch.setenv("DMLAB_GRADER", "1")
    monkeypatch.setattr(compiled, "PATIENCE", -1)
    monkeypatch.setattr(compiled, "LAST_RESORT", -1)
    loop = new_loop()
    assert loop(np.ones(compiled.TINY)) == 2 and not loop.signatures and not compiler_of(loop)
    assert loop(np.ones(compiled.TINY + 1)) == 2 and loop.signatures


def test_warming_compiles_even_for_a_tiny_input(new_loop, monkeypatch):
    from dmlab.methods import warm

    loop = new_loop()
    monkeypatch.setattr(compiled, "warm_up", lambda: loop(np.ones(1)))
    monkeypatch.setattr(warm, "import_module", lambda _name: compiled)
    warm.warm_all()
    assert loop.signatures == [(numba.float64[::1],)]


def test_every_method_gives_the_same_result_either_way(tmp_path):
    seeds, saved = range(12 if EXHAUSTIVE else 2), tmp_path / "fits"
    steps = f"from tests.loops import save_fits; save_fits({str(saved)!r}, {seeds}); print(compilations)"
    script = "\n".join([COUNT_COMPILATIONS, ENDLESS_PATIENCE, steps])
    assert run([sys.executable, "-c", script], ROOT, env=with_empty_cache(tmp_path)).stdout == "[]\n"
    by_machine = [found for seed in seeds for found in fits(seed)]
    for plain, (method, exact, rounded) in zip(pickle.loads(saved.read_bytes()), by_machine, strict=True):
        np.testing.assert_equal(plain[1], exact, err_msg=method)
        for ours, theirs in zip(plain[2], rounded, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-12, err_msg=method)


@pytest.mark.parametrize("chapter", one_by_default(CHAPTERS, "05_cah"))
def test_a_chapter_runs_whole_without_the_compiler(chapter, tmp_path):
    """No input is large enough to wait for it, and the model answers pass their checks as plain Python."""
    notebook = answered(chapter)
    notebook.cells.insert(0, new_code_cell(f"{COUNT_COMPILATIONS}\n{ENDLESS_PATIENCE}"))
    notebook.cells.append(new_code_cell("print(compilations)"))
    NotebookClient(notebook, kernel_name="python3").execute(cwd=tmp_path, env=with_empty_cache(tmp_path / "cache"))
    assert notebook.cells[-1].outputs[0].text == "[]\n"
    verdicts = [
        output.get("metadata", {}).get("dmlab") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert {verdict["status"] for verdict in verdicts if verdict and "status" in verdict} == {"right"}
