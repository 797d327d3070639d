"""The CMake function and the Cargo example build again when they must, and only then."""

import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import wavesmith

from support import REPOSITORY, WAVESMITH, first_on_path, run, write


@pytest.fixture(autouse=True)
def _with_wavesmith_on_path(monkeypatch):
    monkeypatch.setenv("PATH", first_on_path(WAVESMITH.parent))


def factor(file, arch):
    x = np.ones(1, np.float32)
    wavesmith.load(file, arch=arch).kernel().launch(x, grid=1, block=1)
    return x[0]


def edit(path, text):
    # The file must be newer than the output, by a clock that ticks coarsely.
    time.sleep(0.02)
    write(path, text)


def copy_of(example):
    ignored = shutil.ignore_patterns("target")
    return Path(shutil.copytree(REPOSITORY / "examples" / example, "my project", ignore=ignored))


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake(generator):
    project = copy_of("cmake")
    run("cmake", "-S", project, "-B", "my build", "-G", generator)

    def rebuilds():
        return "Building the GPU kernels scale" in run("cmake", "--build", "my build")

    assert [rebuilds(), rebuilds(), factor("my build/scale.hipfb", "gfx90a")] == [True, False, 2]
    write(project / "kernels/new one.h", "#define FACTOR 3")
    edit(project / "kernels/factor.h", '#include "new one.h"')
    assert [rebuilds(), rebuilds(), factor("my build/scale.hipfb", "gfx1100")] == [True, False, 3]
    edit(project / "kernels/new one.h", "#define FACTOR 4")
    assert [rebuilds(), factor("my build/scale.hipfb", "gfx1100")] == [True, 4]

    edit(project / "kernels/factor.h", "#error broken")
    (project / "kernels/new one.h").unlink()
    assert "factor.h:1:2: error: broken" in run("cmake", "--build", "my build", status=1 + (generator != "Ninja"))
    edit(project / "kernels/factor.h", "#define FACTOR 5")
    assert [rebuilds(), factor("my build/scale.hipfb", "gfx1100")] == [True, 5]


def test_cmakes_arguments():
    write(
        "k.cl",
        "#include <a.h>\n#include <b.h>\n#include <c.h>\nkernel void k(global float *x) { *x = A + B + C + D + E; }",
    )
    for folder, text in [("a", "A 1"), ("b", "B 20"), ("c", "C 300")]:
        write(f"{folder} dir/{folder}.h", f"#define {text}")
    lists = f"""cmake_minimum_required(VERSION 3.20)
        project(p NONE)
        include("{REPOSITORY}/cmake/WavesmithConfig.cmake")
        add_library(headers INTERFACE)
        target_include_directories(headers INTERFACE "b dir" "c dir")
        wavesmith_add_kernels(k SOURCES k.cl ARCH gfx942 OUTPUT gpu/k.co DEFINITIONS "D=(2000 * 2)" OPTIONS -D E=50000
          INCLUDE_DIRECTORIES "a dir" $<TARGET_PROPERTY:headers,INTERFACE_INCLUDE_DIRECTORIES>)
    """
    for text, expected in [(lists, 54321), (lists.replace("E=5", "E=6"), 64321)]:
        edit("CMakeLists.txt", text)
        run("cmake", "-B", "build")
        run("cmake", "--build", "build")
        assert factor("build/gpu/k.co", "gfx942") == expected
    write("CMakeLists.txt", lists.replace("ARCH gfx942", ""))
    assert "needs SOURCES and ARCH" in run("cmake", "-B", "build", status=1)


def test_cargo():
    project = copy_of("cargo")

    def build(arch="gfx1100"):
        rebuilt = "Compiling" in run("cargo", "build", "--target-dir", "target", cwd=project, GPU_ARCH=arch)
        return rebuilt, factor(subprocess.check_output(project / "target/debug/scale"), arch)

    assert [build(), build()] == [(True, 2), (False, 2)]
    write(project / "kernels/new #1 $x.h", "#define FACTOR 3")
    edit(project / "kernels/factor.h", '#include "new #1 $x.h"')
    assert [build(), build()] == [(True, 3), (False, 3)]
    edit(project / "kernels/new #1 $x.h", "#define FACTOR 4")
    assert [build(), build("gfx90a")] == [(True, 4), (True, 4)]
    edit(project / "kernels/factor.h", "#error broken")
    assert "factor.h:1:2: error: broken" in run("cargo", "build", cwd=project, status=101)
