"""Threads, Ctrl-C and multiprocessing. Each case is a program of its own, so that a hang is a failure."""

import signal
import subprocess
import sys
import textwrap

import psutil
import pytest

from support import wait_until, write

PREAMBLE = r"""
import multiprocessing, os, threading, time
import numpy as np, wavesmith

ENDLESS_HEADER = '#if __INCLUDE_LEVEL__ < 60\n#include "a.h"\n#include "a.h"\n#endif\n'
ENDLESS = dict(source='#include "a.h"', headers={"a.h": ENDLESS_HEADER})
SPIN = "kernel void k(global volatile int *x) { x[1] = 1; while (!x[0]); }"

def spin(x, kernel=None):
    (kernel or wavesmith.build(SPIN).kernel()).launch(x, grid=1, block=1, instruction_limit=0)

def store(n):
    return wavesmith.build("kernel void k(global int *x) { *x = N; }", defines={"N": n})

def stored(kernel):
    x = np.array([1, 0], np.int32)
    kernel.launch(x, grid=1, block=1)
    return x.tolist()
"""


@pytest.fixture
def start():
    started = []

    def start(program):
        main = textwrap.indent(textwrap.dedent(program), "    ")
        script = write("program.py", f"{PREAMBLE}\nif __name__ == '__main__':\n{main}")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(subprocess.Popen([sys.executable, "-u", script], **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def output(process):
    return process.communicate(timeout=120)[0]


def test_other_threads_run_during_a_launch_and_a_build(start):
    program = """
        x = np.zeros(2, np.int32)
        thread = threading.Thread(target=spin, args=[x])
        thread.start()
        while not x[1]:
            time.sleep(0.001)
        x[0] = 1
        thread.join()

        threading.Thread(target=wavesmith.build, kwargs=ENDLESS, daemon=True).start()
        time.sleep(0.2)
        print("done")
    """
    assert output(start(program)) == "done\n"


@pytest.mark.parametrize(
    "work",
    [
        "wavesmith.build(**ENDLESS)",
        "spin(np.zeros(2, np.int32), kernel)",
        "list(wavesmith.build_many([wavesmith.Job(**ENDLESS)] * 50))",
    ],
)
def test_ctrl_c_stops_the_work_and_all_is_well_after(start, work):
    process = start(f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        kernel = wavesmith.build(SPIN).kernel()
        stored(kernel)
        try:
            print("ready")
            {work}
        except KeyboardInterrupt:
            print("interrupted", stored(kernel), stored(store(7).kernel()))
    """)
    assert process.stdout.readline() == "ready\n"
    parent = psutil.Process(process.pid)

    def seconds_used():
        return sum(it.cpu_times().user for it in [parent, *parent.children()])

    before = seconds_used()
    wait_until(lambda: seconds_used() > before + 0.2)
    workers = parent.children()
    process.send_signal(signal.SIGINT)
    assert output(process) == "interrupted [1, 1] [7, 0]\n"
    wait_until(lambda: not any(it.is_running() and it.status() != psutil.STATUS_ZOMBIE for it in workers))


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing_while_other_threads_are_busy(start, method):
    program = f"""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        busy, x = wavesmith.build(SPIN).kernel(), np.zeros(2, np.int32)
        threading.Thread(target=spin, args=[x, busy], daemon=True).start()
        threading.Thread(target=lambda: [store(n) for n in iter(lambda: x[0], 1)], daemon=True).start()
        while not x[1]:
            time.sleep(0.001)
        context = multiprocessing.get_context({method!r})
        child = context.Process(target=stored, args=[busy])
        child.start()
        with context.Pool(2) as pool:
            x[0] = 1
            codes = pool.map(store, range(6))
            print(pool.map(stored, [code.kernel() for code in codes])[5], codes == [store(n) for n in range(6)])
            try:
                pool.apply(wavesmith.build, ["#error no"])
            except wavesmith.BuildError as error:
                print(error.diagnostics[0].message)
        child.join()
        print(child.exitcode)
    """
    assert output(start(program)) == "[5, 0] True\nno\n0\n"
