import shutil
from pathlib import Path

import pytest

from tests.third_party import site

__all__ = ["site"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of what 0.1.0 wrote, as the working folder."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "stored", tmp_path / "stored"))
    return Path()
