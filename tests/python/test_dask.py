"""A cluster of separate worker processes, which listens on loopback only."""

import os
import signal
from pathlib import Path

import dask
import psutil
import pytest
import wavesmith
from distributed import Client, LocalCluster
from wavesmith import Job

from support import WAVESMITH, wait_until, write


def cluster(workers, **settings):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        **settings,
    )


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    with dask.config.set({"temporary-directory": str(folder)}), cluster(3) as started, Client(started) as client:
        client.run(os.chdir, folder)
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        listening = {it.laddr.ip for each in processes for it in each.net_connections() if it.status == "LISTEN"}
        assert listening == {"127.0.0.1"}
        yield client


def test_a_thousand_variants_survive_a_killed_worker_byte_for_byte(client):
    write("inc/steps.h", f"// {'shared ' * 5000}\n#define STEP(x) ((x) * SCALE + OFFSET)\n")
    source = write("k.cl", "#include <steps.h>\nkernel void k(global int *x) { *x = STEP(*x); }")
    jobs = [
        Job(source, arch, options="-Iinc", defines={"SCALE": scale, "OFFSET": offset})
        for arch in ["gfx90a", "gfx1100"]
        for scale in range(2, 22)
        for offset in range(25)
    ]
    scheduler = client.cluster.scheduler
    results, victim = {}, None
    for result in wavesmith.build_many(jobs, executor=client, ordered=False):
        assert result.index not in results
        results[result.index] = bytes(result.code)
        if victim is None and len(results) >= 300:
            busy = [worker for worker in list(scheduler.workers.values()) if worker.processing]
            if busy:
                victim = busy[0].address
                os.kill(client.run(os.getpid, workers=[victim])[victim], signal.SIGKILL)
                results_by_then = len(results)
    assert results_by_then < 900
    assert victim not in scheduler.workers

    local = [bytes(result.code) for result in wavesmith.build_many(jobs)]
    assert len(set(local)) == 1000
    assert [results[index] for index in range(1000)] == local
    wait_until(lambda: not scheduler.tasks)


def test_a_shared_input_travels_once_and_the_work_is_spread(client, monkeypatch):
    client.wait_for_workers(3)
    sent, submit = [], client.submit

    def counting(function, *arguments, **settings):
        sent.extend(len(it) for it in arguments if isinstance(it, bytes))
        return submit(function, *arguments, **settings)

    monkeypatch.setattr(client, "submit", counting)
    tasks_done = lambda: client.run(lambda dask_worker: dask_worker.state.executed_count)  # noqa: E731
    before = tasks_done()
    header = f"// {os.urandom(250_000).hex()}\n"
    sources = (f'#include "big.h"\nkernel void k{n}() {{ {"oops;" * (n == 7)} }}' for n in range(60))
    results = list(wavesmith.build_many((Job(it, headers={"big.h": header}) for it in sources), client))
    assert [it.index for it in results if it.error] == [7]
    assert [it.code.kernel().name for it in results[8:]] == [f"k{n}" for n in range(8, 60)]
    assert len(header) < sum(sent) < 1.1 * len(header)
    assert sum(count > before[worker] for worker, count in tasks_done().items()) >= 2


def test_results_stream_from_endless_jobs_and_closing_frees_the_cluster(client):
    results = wavesmith.build_many(iter(lambda: Job("kernel void k() {}"), None), client)
    assert next(results).code.kernel().name == "k"
    results.close()
    wait_until(lambda: not client.cluster.scheduler.tasks)


def test_another_build_of_wavesmith_is_refused():
    ours = wavesmith._compiler.compiler.identity()
    theirs = ours[::-1]
    other = write("wavesmith", WAVESMITH.read_bytes().replace(bytes.fromhex(ours), bytes.fromhex(theirs), 1))
    other.chmod(0o755)
    settings = {"env": {"WAVESMITH_WORKER": str(other.resolve())}, "local_directory": Path.cwd()}
    with (
        cluster(1, **settings) as started,
        Client(started, set_as_default=False) as client,
        pytest.raises(wavesmith.VersionMismatchError, match=f"has Wavesmith .*{theirs}.* come from .*{ours}"),
    ):
        list(wavesmith.build_many([Job("kernel void k() {}")], client))
    os.environ.pop("WAVESMITH_WORKER", None)
    other.unlink()
