"""Usage: dask_cost.py SOURCE. What `build_many` pays for Dask, on two worker processes on loopback.

The client and the scheduler both run in this process, so its CPU time is the part that more machines cannot share.
"""

import os
import sys
import time
from collections.abc import Iterable

import wavesmith
from distributed import Client, LocalCluster
from wavesmith._executors import _Pace


def measure(label: str, values: Iterable[int], executor: object) -> float:
    """Prints a row, and gives this process's seconds of CPU for each job."""
    jobs = [wavesmith.Job(sys.argv[1], "gfx1031", defines={"A": value}) for value in values]
    started, used = time.perf_counter(), time.process_time()
    assert not any(result.error for result in wavesmith.build_many(jobs, executor))
    elapsed, used = time.perf_counter() - started, time.process_time() - used
    print(f"| {label} | {len(jobs)} | {1e3 * elapsed / len(jobs):.3f} | {1e3 * used / len(jobs):.3f} |")
    return used / len(jobs)


def main() -> None:
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    print("| Work | Jobs | Elapsed for each, ms | CPU of client and scheduler for each, ms |\n|---|--:|--:|--:|")
    measure("Small kernels, local threads", range(2, 1002), None)
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        list(wavesmith.build_many([wavesmith.Job("")] * 20, client))
        measure("Small kernels, Dask", range(2, 1002), client)
        # With every job a hit in the workers' caches, little but scheduling is left.
        client.run(os.putenv, "WAVESMITH_CACHE", "1")
        for_a_job = measure("Cached kernels, Dask", [2] * 30_000, client)
        _Pace.MOST_JOBS = 1
        for_a_task = measure("Cached kernels, Dask, a task for each job", [2] * 500, client)
    print(f"\nOne client can hand out {1 / for_a_job:.0f} jobs a second, or {1 / for_a_task:.0f} without chunks.")


if __name__ == "__main__":
    main()
