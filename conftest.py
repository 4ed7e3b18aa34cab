"""Which tests run, on which worker and in which order. This file is at the top so that it covers the notebooks too."""

import os

import pytest

# Without --exhaustive, nbval runs every solution, and these of the students' notebooks.
STUDENT_NOTEBOOKS = ("notebooks/01_bell.ipynb", "notebooks/fr/04_kmeans.ipynb")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--exhaustive", action="store_true", help="also run every seed, edition, chapter and install")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("exhaustive"):
        os.environ["DMLAB_EXHAUSTIVE"] = "1"  # for tests.support
    elif config.getoption("numprocesses"):
        # Each worker has one core, so more threads would only wait for each other. Workers inherit these variables.
        # The exhaustive run leaves them unset, as they are for users.
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
            os.environ.setdefault(name, "1")


@pytest.hookimpl(tryfirst=True)  # xdist reads the groups in its own version of this hook
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not config.getoption("exhaustive"):
        config.hook.pytest_deselected(items=[item for item in items if _is_exhaustive(item)])
        items[:] = [item for item in items if not _is_exhaustive(item)]
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))
    # The slow tests are among those that are not about one chapter, so these start first. The notebooks and the
    # chapters then make many short groups, which keep every worker busy until the end.
    items.sort(key=lambda item: (_chapter(item) is not None, _is_notebook(item)))


def _is_notebook(item: pytest.Item) -> bool:
    return item.path.suffix == ".ipynb"


def _chapter(item: pytest.Item) -> str | None:
    return item.callspec.params.get("chapter") if hasattr(item, "callspec") else None


def _is_exhaustive(item: pytest.Item) -> bool:
    file = item.nodeid.partition("::")[0]
    asked_for_by_name = item.config.args_source is pytest.Config.ArgsSource.ARGS
    if file.startswith("notebooks/") and not asked_for_by_name:
        return file not in STUDENT_NOTEBOOKS
    return item.get_closest_marker("exhaustive") is not None


def _group(item: pytest.Item) -> str:
    """The tests of a group go to one worker, so that what they share is built once."""
    file = item.nodeid.partition("::")[0]
    if _is_notebook(item):  # its cells share a kernel
        return file
    fixtures = item._fixtureinfo.name2fixturedefs.values()  # pytest has no public way to ask for their scopes
    if any(definitions[-1].scope == "module" for definitions in fixtures):
        return file
    return _chapter(item) or f"{item.path.stem}.{item.originalname}"
