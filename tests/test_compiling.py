import importlib
import subprocess
import sys

import pytest

CALLEE = """
from stanceframe import kernel

@kernel()
def factor():
    return {}
"""
CALLER = """
from stanceframe import kernel
from callee import factor
from constants import OFFSET

@kernel()
def answer():
    return factor() + OFFSET
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Write a release in which the caller's own file never changes, and import it afresh."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "caller.py").write_text(CALLER)

    def release(factor, offset):
        sources = {"callee": CALLEE.format(factor), "constants": f"OFFSET = {offset}"}
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        for name in (*sources, "caller"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("caller").answer

    yield release
    for name in ("callee", "constants", "caller"):
        sys.modules.pop(name, None)


def test_the_cache_lasts_until_something_that_was_compiled_in_changes(install):
    assert install(1, 5)() == 6
    same = install(1, 5)
    assert same() == 6 and same.stats.cache_hits
    assert install(20, 5)() == 25
    assert install(20, 700)() == 720


LINKED = """
import sys
import numpy as np
from stanceframe import kernel

@kernel()
def linked(text):
    np.random.seed(1)
    return hash(text), np.random.random(), np.dot(np.ones(3), np.ones(3))

assert linked("a") == (hash("a"), np.random.RandomState(1).random(), 3)
print(len(linked.stats.cache_hits), "numba.np.polynomial.polynomial_core" in sys.modules)
"""


def test_a_new_process_runs_cached_code_without_setting_up_the_compiler(tmp_path):
    (script := tmp_path / "linked.py").write_text(LINKED)
    runs = [subprocess.check_output([sys.executable, script], text=True) for _ in range(2)]
    assert [run.split() for run in runs] == [["0", "True"], ["1", "False"]]
