import os
import shutil
from functools import cache

import pytest


@pytest.fixture(scope="session", autouse=True)
def alembic_runs_once():
    """nbgrader starts a process to read the same version number for each new gradebook."""
    from nbgrader import api

    api.get_alembic_version = cache(api.get_alembic_version)


@pytest.fixture(autouse=True)
def english():
    import dmlab

    dmlab.set_language("en")
    yield
    dmlab.set_language("en")


@pytest.fixture(autouse=True)
def brief_searches(monkeypatch):
    """A search that finds nothing takes all its time. tests/test_diagnosis.py gives it more."""
    monkeypatch.setattr("dmlab.kit.checks.coding.SECONDS_TO_DIAGNOSE", 0)


@pytest.fixture(scope="module")  # Playwright holds the event loop, which notebook clients need back
def browser():
    from playwright.sync_api import Error, sync_playwright

    names = (os.environ.get("DMLAB_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, names)), None))
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("Chromium was not found: install it, or name it in DMLAB_CHROMIUM")
        yield launched
        launched.close()
