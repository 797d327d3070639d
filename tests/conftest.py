"""These tests run under scripts/pytest, which installs the wheel first."""

import os
import tempfile
from pathlib import Path

import pytest

# Settled before the package is imported: it must find its own executable, and really build what it is asked to.
_cache = tempfile.TemporaryDirectory(prefix="wavesmith-cache-")
os.environ.pop("WAVESMITH_WORKER", None)
os.environ.pop("HSA_OVERRIDE_GFX_VERSION", None)
os.environ.update(WAVESMITH_CACHE="0", WAVESMITH_CACHE_DIR=_cache.name)
os.environ["WAVESMITH_KFD_TOPOLOGY"] = os.path.join(_cache.name, "no-driver")


def pytest_unconfigure():
    _cache.cleanup()


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch):
    monkeypatch.chdir(tmp_path)
