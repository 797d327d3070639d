"""What the tests of the package, the installations and the docs share."""

import os
import shlex
import subprocess
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
STAGED = REPOSITORY / "target/staged"
WAVESMITH = STAGED / "python/bin/wavesmith"
_data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
DEPS = Path(os.environ.get("WAVESMITH_DEPS") or Path(_data, "wavesmith"))


def run(*command, status=0, cwd=None, stdin=None, **settings) -> str:
    """Runs a command that must end with `status`, and gives all that it wrote. `settings` go in its environment."""
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    ended = subprocess.run(
        command,
        cwd=cwd,
        env=environment,
        input=stdin or "",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    assert ended.returncode == status, f"{shlex.join(map(str, command))}\n{ended.stdout}"
    return ended.stdout


def write(path, contents) -> Path:
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def first_on_path(*folders) -> str:
    return os.pathsep.join([*map(str, folders), os.environ["PATH"]])


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def does_the_main_job(wavesmith, **settings):
    """Builds, inspects and runs a kernel that needs the built-in headers and library, with only `wavesmith`."""
    source = """#include <hip/hip_runtime.h>
        __global__ void roots(float *x) { x[threadIdx.x] = cbrtf(x[threadIdx.x]);
            if (!threadIdx.x) printf("go\\n"); }"""
    write("roots.hip", source)
    settings = {"PATH": "/nonexistent", "WAVESMITH_DEPS": "/nonexistent"} | settings
    run(wavesmith, "build", "roots.hip", "--arch", "gfx942", **settings)
    assert "roots(float*)" in run(wavesmith, "inspect", "roots.hsaco", **settings)
    launch = ["--grid", "1", "--block", "2", "--arg", "f32[]=8,64", "--print", "0"]
    first, values = run(wavesmith, "run", "roots.hsaco", *launch, **settings).splitlines()
    assert first == "go"
    assert [round(float(value), 4) for value in values.split()] == [2, 4]
