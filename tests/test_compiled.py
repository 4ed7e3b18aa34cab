"""Numba's disk cache, in a process that may read it but not write to it."""

import importlib.util
import sys
import tempfile
from pathlib import Path

import pytest
from numba.core import caching

from dmlab.methods.compiled import tolerate_read_only_cache
from tests.loops import machine_code  # noqa: F401

SOURCE = "from dmlab.methods.compiled import compiled\n\n@compiled\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def import_double(tmp_path, monkeypatch):
    """Imports a compiled function afresh at each call. Numba's own methods are put back after the test."""
    monkeypatch.setattr(caching.Cache, "save_overload", caching.Cache.save_overload)
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", caching._CacheLocator.ensure_cache_path)
    (tmp_path / "doubling.py").write_text(SOURCE, encoding="utf-8")

    def load():
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "doubling", module)
        spec.loader.exec_module(module)
        return module.double

    return load


def refuse_writes(monkeypatch):
    """Numba tests a folder by making a temporary file in it. Permission bits would not stop root."""

    def refuse(*_arguments, **_options):
        raise PermissionError("read-only")

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    monkeypatch.setattr(caching, "open", lambda path, mode: refuse() if "w" in mode else open(path, mode), False)  # noqa: SIM115


@pytest.mark.skipif(sys.platform == "win32", reason="there, Numba ignores some permission errors")
def test_numba_alone_fails_on_a_read_only_cache(import_double, monkeypatch):
    double = import_double()
    double(1)
    refuse_writes(monkeypatch)
    with pytest.raises(PermissionError):
        double(1.5)
    later = import_double()
    assert later(1) == 2 and not later.stats.cache_hits


def test_a_read_only_cache_is_read_and_never_written(import_double, monkeypatch):
    double = import_double()
    double(1)
    folder = Path(double.stats.cache_path)
    saved = {path: path.read_bytes() for path in folder.glob("*.nb?")}
    tolerate_read_only_cache()
    refuse_writes(monkeypatch)
    assert double(1.5) == 3
    later = import_double()
    assert later(1) == 2 and later.stats.cache_hits
    assert saved and saved == {path: path.read_bytes() for path in folder.glob("*.nb?")}
