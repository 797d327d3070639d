"""The compiler that the whole process shares."""

from __future__ import annotations

import os
import sysconfig

from . import _native


def _executables() -> list[str]:
    """Where an installer may have put the wheel's executable, the likeliest place first."""
    named = os.environ.get("WAVESMITH_WORKER")
    if named:
        return [os.path.abspath(named)]
    site = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # `pip install --target` writes SITE/bin, and every other scheme PREFIX/lib/pythonX.Y/SITE and PREFIX/bin.
    prefix = os.path.normpath(os.path.join(site, "..", "..", ".."))
    folders = [os.path.join(site, "bin"), os.path.join(prefix, "bin"), sysconfig.get_path("scripts")]
    return [os.path.join(folder, "wavesmith") for folder in dict.fromkeys(folders)]


# It starts no worker before the first build, and starts its own in the child of a fork.
compiler = _native.Compiler(_executables())
