import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import wavesmith
from wavesmith import Job

STORE = "kernel void k(global int *x) { *x = 7; }"
ASSEMBLY = 'kernel void k() { __asm__ volatile("s_nop 3"); }'


@pytest.fixture(autouse=True)
def _no_default(monkeypatch):
    monkeypatch.delenv("WAVESMITH_BACKEND", raising=False)


def backends(jobs, executor=None):
    return [result.code.kernel().backend for result in wavesmith.build_many(jobs, executor)]


def test_the_keyword_chooses_the_back_end():
    kernel = wavesmith.build(STORE, backend="fast").kernel()
    x = np.zeros(1, np.int32)
    kernel.launch(x, grid=1, block=1)
    assert (x[0], kernel.backend, kernel.fallback_reason) == (7, "fast", None)
    assert wavesmith.build(STORE).kernel().backend is None


def test_a_fallback_has_its_reason():
    kernel = wavesmith.build(ASSEMBLY, backend="fast").kernel()
    assert kernel.backend == "llvm"
    assert "assembly" in kernel.fallback_reason
    with pytest.raises(wavesmith.BuildError, match="assembly"):
        wavesmith.build(ASSEMBLY, backend="fast-only")


def test_the_keyword_overrides_the_options_and_those_the_variable(monkeypatch):
    monkeypatch.setenv("WAVESMITH_BACKEND", "fast")
    jobs = [Job(STORE), Job(STORE, options="--backend llvm"), Job(STORE, options="--backend llvm", backend="fast")]
    assert backends(jobs) == backends(iter(jobs)) == ["fast", None, "fast"]


def test_other_processes_follow_the_callers_choice(monkeypatch):
    monkeypatch.setenv("WAVESMITH_BACKEND", "the worker's own")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(int).result()
        monkeypatch.delenv("WAVESMITH_BACKEND")
        assert backends([Job(STORE), Job(STORE, backend="fast")], pool) == [None, "fast"]
        monkeypatch.setenv("WAVESMITH_BACKEND", "fast")
        assert backends([Job(STORE), Job(STORE, backend="llvm")], pool) == ["fast", None]


def test_a_bad_name_is_a_value_error(monkeypatch):
    with pytest.raises(ValueError, match="unknown back end 'quick'"):
        wavesmith.build(STORE, backend="quick")
    monkeypatch.setenv("WAVESMITH_BACKEND", "quick")
    with pytest.raises(ValueError, match="WAVESMITH_BACKEND: unknown back end 'quick'"):
        wavesmith.build(STORE)


def test_what_the_first_release_pickled_has_no_back_end():
    job, kernel = Job(STORE), wavesmith.build(STORE).kernel()
    del vars(job)["backend"], vars(kernel)["backend"], vars(kernel)["fallback_reason"]
    job, kernel = pickle.loads(pickle.dumps((job, kernel)))
    assert job == Job(STORE)
    assert backends([job]) == [None]
    assert (kernel.backend, kernel.fallback_reason) == (None, None)
