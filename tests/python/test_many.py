import itertools
import multiprocessing
import os
import shutil
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import wavesmith
from wavesmith import Job

from support import write

STORE = "kernel void k(global int *x) { *x = N; }"


def stored(code):
    x = np.zeros(1, np.int32)
    code.kernel().launch(x, grid=1, block=1)
    return x[0]


@pytest.mark.parametrize(
    "make",
    [lambda: None, lambda: ThreadPoolExecutor(3), lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))],
)
def test_results_come_in_order_and_go_on_past_failures(make):
    jobs = [Job(STORE, defines={"N": "oops" if n == 4 else n}) for n in range(24)]
    executor = make()
    results = list(wavesmith.build_many(jobs, executor))
    assert [(result.index, result.job) for result in results] == list(enumerate(jobs))
    assert [stored(result.code) for result in results if not result.error] == [*range(4), *range(5, 24)]
    with pytest.raises(wavesmith.BuildError, match="oops"):
        bytes(results[4].code)
    if executor:
        assert executor.submit(abs, -1).result() == 1
        executor.shutdown()


def test_jobs_are_taken_as_they_are_needed():
    counter = itertools.count()
    results = wavesmith.build_many((Job(STORE, defines={"N": n}) for n in counter), ordered=False)
    assert all(stored(result.code) == result.index for result in itertools.islice(results, 5))
    results.close()
    assert next(counter) <= 5 + 4 * os.cpu_count()


def test_a_job_keeps_the_values_that_it_was_made_with():
    defines, jobs = {}, []
    for n in range(3):
        defines["N"] = n
        jobs.append(Job(STORE, defines=defines))
    assert [stored(result.code) for result in wavesmith.build_many(jobs)] == [0, 1, 2]


def test_wrong_jobs_and_executors_are_explained():
    assert list(wavesmith.build_many([])) == []
    with pytest.raises(TypeError, match="executor must be"):
        wavesmith.build_many([], executor=4)
    with pytest.raises(TypeError, match=r"expected a wavesmith\.Job, not str"):
        list(wavesmith.build_many([STORE]))


class Elsewhere(Executor):
    """Works while the project's folder holds other files, as another machine's might."""

    def submit(self, function, /, *arguments):
        Path("project").rename("ours")
        shutil.copytree("ours", "project")
        for path in [*Path("project").rglob("*.*"), Path("project/src/optional.h")]:
            path.write_text("#error this is the other machine's file")
        future = Future()
        future.set_result(function(*arguments))
        shutil.rmtree("project")
        Path("ours").rename("project")
        return future


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_job_carries_every_file_that_it_includes(is_absolute):
    source = """#include "beside.h"
        #include "../inc/once.h"
        #  include <deep/a.h>
        #include <once.h>
        #include "given.h"
        #if __has_include("optional.h") || !__has_include(<flag.h>)
        #error
        #endif
        #ifdef CHOICE
        #include CHOICE
        #else
        #define PICKED 0
        #endif
        kernel void k(global int *x) { *x = BESIDE + A + once() + FORCED + GIVEN + PICKED; printf(HERE); }"""
    files = {
        "src/k é.cl": source,
        "src/beside.h": '#include "größe.h"\r\nconstant char here[] = __FILE__;\r\n#define HERE "%s", here'.encode(
            "utf-16"
        ),
        "src/größe.h": "#define BESIDE 1",
        "inc/once.h": '#pragma once\n#include "../inc/once.h"\nint once(void) { return 20; }',
        "inc/flag.h": "",
        "inc/deep/a.h": "#include_next <deep/a.h>",
        "more/deep/a.h": '#include \\\n "b.h"',
        "more/deep/b.h": "#define A 300",
        "more/given2.h": "#define GIVEN 50000",
        "forced.h": "#define FORCED 4000",
        "src/picked.h": "#define PICKED 600000",
    }
    for name, text in files.items():
        write(f"project/{name}", text)
    root = Path("project").resolve() if is_absolute else Path("project")
    options = ["-g", f"-I{Path('project/inc').resolve()}", "-isystem", root / "more", "-include", root / "forced.h"]
    common = {"options": options, "headers": {"given.h": "#include <given2.h>"}}
    jobs = [Job(root / "src/k é.cl", defines={"CHOICE": it}, **common) for it in [None, '"picked.h"', '"gone.h"']]

    here, there = list(wavesmith.build_many(jobs)), list(wavesmith.build_many(jobs, Elsewhere()))
    assert [stored(result.code) for result in there[:2]] == [54321, 654321]
    assert [bytes(result.code) for result in there[:2]] == [bytes(result.code) for result in here[:2]]
    assert "'gone.h' file not found" in str(there[2].error)
    assert str(there[2].error) == str(here[2].error)
