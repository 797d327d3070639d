"""Each way of installing does the main job outside the checkout."""

import json
import os
import platform
import re
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy
import pytest

from support import DEPS, REPOSITORY, STAGED, does_the_main_job, run, write


@pytest.fixture(autouse=True)
def _remove_large_files(tmp_path):
    yield
    shutil.rmtree(tmp_path)


def its_comgr_works(wavesmith, libraries):
    client = Path(__file__).with_name("comgr_client.py")
    run(sys.executable, client, "libamd_comgr.so.2", LD_LIBRARY_PATH=libraries, PATH="/nonexistent")
    launch = ["--grid", "1", "--block", "1", "--arg", "i32[1]", "--print", "0"]
    assert run(wavesmith, "run", "k.hsaco", *launch) == "42\n"
    report = run(wavesmith, "doctor", LD_LIBRARY_PATH=libraries)
    for version in 2, 3:
        assert f"libamd_comgr.so.{version} is Wavesmith's, {libraries}/" in report


def runs_hip_programs(wavesmith):
    """The program knows the libraries by AMD's names alone, and compiles its kernel as it runs."""
    client = Path(__file__).with_name("hip_client.py")
    for version in 6, 7:
        command = ["exec", "--arch", "gfx90a", "--", sys.executable, client, str(version)]
        assert run(wavesmith, *command, PATH="/nonexistent") == "64\n"


def runs_amds_opencl(wavesmith):
    """clinfo builds a kernel to learn this figure, so both libraries below AMD's have been found."""
    command = ["exec", "--runtime", "rocm", "--arch", "gfx942", "--", DEPS / "rocm7/run", "/usr/bin/clinfo"]
    listing = run(wavesmith, *command, OCL_ICD_VENDORS="libamdocl64.so")
    assert re.search(r"Preferred work group size multiple \(kernel\) +64", listing)


def shadows_no_runtime(prefix):
    """Not even if ldconfig is given all of its library folders, and so names each file after its SONAME."""
    ours = list(prefix.rglob("libwavesmith_hip*.so"))
    assert len(ours) == 2
    run("/sbin/ldconfig", "-n", prefix, *prefix.rglob("bin"), *prefix.rglob("lib"))
    assert not [*prefix.rglob("libamdhip64*"), *prefix.rglob("libhiprtc*"), *prefix.rglob("libhsa*")]


def cmake_finds_it(prefix, wavesmith):
    run("cmake", "-S", REPOSITORY / "examples/cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"WAVESMITH_EXECUTABLE:FILEPATH={wavesmith}\n" in Path("build/CMakeCache.txt").read_text()
    run("cmake", "--build", "build")
    run(wavesmith, "inspect", "build/scale.hipfb", "--for", "gfx90a")

    hip = ["cmake", "-S", REPOSITORY / "examples/hip-cmake", f"-DCMAKE_PREFIX_PATH={prefix}"]
    assert "WAVESMITH_HIP=ON" in run(*hip, "-B", "for-gcc", status=1)
    run(*hip, "-B", "hip", f"-DCMAKE_CXX_COMPILER={wavesmith}-hipcc", "-DGPU_TARGETS=gfx90a")
    run("cmake", "--build", "hip")
    assert "PATH" not in run("readelf", "-d", "hip/show")
    assert run(wavesmith, "exec", "--arch", "gfx90a", "--", "hip/show") == "1 8 27\n"


def test_the_tree_works_when_moved_to_a_path_with_spaces():
    tree = Path(shutil.copytree(STAGED / "dist", "mes outils/wave smith é", symlinks=True)).resolve()
    wavesmith = tree / "bin/wavesmith"
    does_the_main_job(wavesmith)
    its_comgr_works(wavesmith, tree / "lib")
    runs_hip_programs(wavesmith)
    runs_amds_opencl(wavesmith)
    shadows_no_runtime(tree)
    cmake_finds_it(tree, wavesmith)
    assert f"LD_LIBRARY_PATH='{tree}/lib'" in run(wavesmith, "doctor", LD_LIBRARY_PATH="")
    assert "--arch" in run("man", "wavesmith-build", MANPATH=tree / "share/man", MANWIDTH=100)


def test_the_debian_package_installs_beside_rocms_comgr():
    root, debs = Path("root").resolve(), Path("debs").resolve()
    run("make", "deb", "PROFILE=dev", f"DIST={Path('dist').resolve()}", f"DEBS={debs}", cwd=REPOSITORY)
    [ours] = debs.iterdir()
    depends = run("dpkg-deb", "--field", ours, "Depends").strip()
    assert {it.split()[0] for it in depends.split(",")} <= {"libc6", "libgcc-s1", "libstdc++6", "zlib1g", "libzstd1"}
    # With no shlibs or triggers, neither dpkg-shlibdeps nor ldconfig hears of its libraries.
    run("dpkg-deb", "--control", ours, "DEBIAN")
    assert {path.name for path in Path("DEBIAN").iterdir()} == {"control", "md5sums"}
    write("control", "Source: none\n\nPackage: none\nArchitecture: any\n")
    run("dpkg-checkbuilddeps", "-I", "-d", depends, "control")

    # This root has no C library, so dependencies cannot be met in it. Files that clash would still be refused.
    write(root / "var/lib/dpkg/status", "")
    dpkg = ["dpkg", f"--root={root}", f"--log={root}/log", "--force-depends,not-root,bad-path"]
    run(*dpkg, "--install", *(DEPS / "rocm-deb").glob("*.deb"))

    def contents():
        return {path: path.lstat().st_size for path in root.glob("usr/**/*") if not path.is_dir()}

    rocms = contents()
    assert any(path.name.startswith("libamd_comgr.so") for path in rocms)
    run(*dpkg, "--install", ours)
    added = {str(path.relative_to(root)) for path in contents().keys() - rocms.keys()}
    assert all("wavesmith" in path.lower() for path in added)
    assert added >= {
        "usr/share/man/man1/wavesmith.1.gz",
        "usr/share/bash-completion/completions/wavesmith",
        "usr/share/zsh/vendor-completions/_wavesmith",
        "usr/share/fish/vendor_completions.d/wavesmith.fish",
    }
    wavesmith = root / "usr/bin/wavesmith"
    does_the_main_job(wavesmith)
    its_comgr_works(wavesmith, root / "usr/lib/wavesmith/lib")
    runs_hip_programs(wavesmith)
    runs_amds_opencl(wavesmith)
    shadows_no_runtime(root / "usr/lib/wavesmith")
    cmake_finds_it(root / "usr", wavesmith)
    run(*dpkg, "--purge", "wavesmith")
    assert contents() == rocms


PROGRAM = """
import numpy, wavesmith
x = numpy.arange(3, dtype=numpy.int32)
code = wavesmith.build("kernel void k(global int *x) { x[get_global_id(0)] *= 7; }")
code.kernel().launch(x, grid=1, block=3)
print(x)
"""


def test_auditwheel_confirms_the_wheels_tag():
    [wheel] = (STAGED / "wheels").iterdir()
    tag, minor = re.fullmatch(r"wavesmith-[\d.]+-cp39-abi3-(manylinux_2_(\d+)_x86_64)\.whl", wheel.name).groups()
    report = json.loads(run(DEPS / "python/bin/auditwheel", "show", "--json", wheel))
    assert (report["overall_tag"], report["external_libs"]) == (tag, {})
    with zipfile.ZipFile(wheel) as archive:
        [header] = [archive.read(name).decode() for name in archive.namelist() if name.endswith("/WHEEL")]
    assert re.findall("Tag: (.*)", header) == [f"cp39-abi3-{tag}"]
    # A newer glibc than Debian 12's gives newer versions to functions that every program calls.
    own_minor = int(platform.libc_ver()[1].split(".")[1])
    assert int(minor) <= (34 if own_minor <= 36 else own_minor + 1)


def test_the_wheel_works_in_a_new_environment():
    [wheel] = (STAGED / "wheels").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        [metadata] = [archive.read(name).decode() for name in archive.namelist() if name.endswith("/METADATA")]
    assert re.search(r"Requires-Dist: dask.*extra == 'dask'", metadata)

    environment = Path("an environment").resolve()
    python = environment / "bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps", wheel)
    bare = {"PATH": "/nonexistent", "WAVESMITH_DEPS": "/nonexistent"}
    building = "import wavesmith; print(wavesmith.build('kernel void k() {}'))"
    assert run(python, "-c", building, **bare) == "<CodeObject for gfx1100: k>\n"

    # NumPy, and nothing else, is borrowed from the tools.
    [site] = environment.glob("lib/*/site-packages")
    for part in Path(numpy.__file__).parents[1].glob("numpy*"):
        (site / part.name).symlink_to(part)
    assert run(python, "-c", PROGRAM, **bare) == "[ 0  7 14]\n"
    assert run(python, "-m", "wavesmith", "--version", **bare).startswith("wavesmith ")
    does_the_main_job(environment / "bin/wavesmith")
    runs_hip_programs(environment / "bin/wavesmith")
    runs_amds_opencl(environment / "bin/wavesmith")
    shadows_no_runtime(environment)
    cmake_finds_it(environment, environment / "bin/wavesmith")

    (environment / "bin/wavesmith").unlink()
    assert "cannot find the `wavesmith` executable" in run(python, "-c", building, status=1, **bare)


def test_the_wheel_works_from_a_target_folder():
    [wheel] = (STAGED / "wheels").iterdir()
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target", "vendor", wheel)
    assert run(DEPS / "python/bin/python", "-c", PROGRAM, PYTHONPATH="vendor") == "[ 0  7 14]\n"
    runs_hip_programs(Path("vendor/bin/wavesmith").resolve())


def test_cargo_installs_from_a_git_url():
    """The repository is a copy of the files as they are now, committed or not."""
    repository = Path(f"wavesmith-install-test-{os.getpid()}").resolve()
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY)
    for name in listed.split("\0"):
        if (REPOSITORY / name).is_file():
            shutil.copy(REPOSITORY / name, write(repository / name, ""))
    identity = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for step in ["init"], ["add", "."], [*identity, "commit", "--no-verify", "-m", "Copy"]:
        run("git", *step, cwd=repository)

    # To save time, the compiled dependencies and C++ are lent to it, and our own crates are not optimised.
    built = run("cargo", "build", "--workspace", "--locked", "--quiet", "--message-format", "json", cwd=REPOSITORY)
    messages = [json.loads(line) for line in built.splitlines() if line.startswith("{")]
    theirs = [it for it in messages if it.get("package_id", "").startswith("registry+")]
    paths = [path for it in theirs for path in it.get("filenames", [it.get("out_dir")])]
    hashes = {re.findall(r"-([0-9a-f]{16})\b", path)[-1] for path in paths}
    for folder in "deps", "build", ".fingerprint":
        lent = [path for path in (REPOSITORY / "target/debug" / folder).iterdir() if path.stem[-16:] in hashes]
        Path("target/debug", folder).mkdir(parents=True)
        run("cp", "-a", "--reflink=auto", *lent, f"target/debug/{folder}")
    crates = [tomllib.loads(path.read_text())["package"]["name"] for path in repository.glob("crates/*/Cargo.toml")]
    write("fast.toml", "".join(f"profile.dev.package.{name}.opt-level = 0\n" for name in crates))

    command = ["cargo", "install", "--locked", "--git", repository.as_uri(), "wavesmith-cli"]
    command += ["--debug", "--root", "installed", "--target-dir", "target", "--config", "fast.toml"]
    try:
        print(run(*command, WAVESMITH_BUILD_CACHE=REPOSITORY / "target/native", CARGO_INCREMENTAL=0))
    finally:
        for copy in Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")).glob(f"git/*/{repository.name}-*"):
            shutil.rmtree(copy)
    shutil.rmtree("target")
    shutil.rmtree(repository)
    does_the_main_job(Path("installed/bin/wavesmith").resolve())
    assert "`cargo install` does not" in run("installed/bin/wavesmith", "exec", "--arch", "gfx90a", "true", status=1)
