use crate::support::{BUFFERED, HIP, Program};
use wavesmith_testkit::{Finished, assert_has};

/// On AMD's HIP with each comgr, and on Wavesmith's.
fn on_every_runtime(program: &Program, gpu: &str, case: &str) -> [Finished; 3] {
    let own = program.scratch.run(&format!("wavesmith exec --arch {gpu} -- ./program {case}"));
    [program.run(gpu, "", case), program.run(gpu, "--comgr rocm", case), own]
}

#[test]
fn memory_streams_graphs_and_hiprtc_give_the_same_results() {
    for (gpu, case) in [
        ("gfx942", "streams_use_a_pool_and_every_kind_of_memory"),
        ("gfx1201", "streams_use_a_pool_and_every_kind_of_memory"),
        ("gfx942", "a_graph_runs_a_recursion_that_allocates"),
        ("gfx1201", "a_graph_runs_a_recursion_that_allocates"),
        ("gfx942", "a_grid_meets_at_its_barrier"),
        // Here the barrier is the hardware's, and AMD's runtime sets it up with a kernel.
        ("gfx90a", "a_grid_meets_at_its_barrier"),
    ] {
        for finished in on_every_runtime(&HIP, gpu, case) {
            assert_eq!(finished.succeeded(), "done\n", "{case} on {gpu}");
        }
    }
    for finished in on_every_runtime(&HIP, "gfx1201", "hiprtc") {
        assert_eq!(finished.succeeded(), "6 times 7 is 42\ndone\n");
    }
}

#[test]
fn both_kinds_of_printf_give_the_same_lines() {
    let lines: String =
        (0..130).map(|item| format!("item {item} of many is {:.1}\n", f64::from(item) / 2.0)).collect();
    for (program, gpu) in [(&HIP, "gfx942"), (&HIP, "gfx1201"), (&BUFFERED, "gfx1100")] {
        for finished in on_every_runtime(program, gpu, "prints") {
            assert_eq!(finished.succeeded(), format!("{lines}done\n"), "{gpu}");
        }
    }
}

#[test]
fn a_failed_assertion_reaches_the_program() {
    for finished in on_every_runtime(&HIP, "gfx942", "asserts") {
        assert_has(
            &finished.stderr,
            &["Device-side assertion `x > 0' failed", "kernel 'positive(int)' trapped"],
        );
        assert_has(finished.succeeded(), &["hipErrorLaunchFailure\ndone\n"]);
    }
}

#[test]
fn a_write_within_the_last_page_gives_status_3() {
    for finished in on_every_runtime(&HIP, "gfx942", "overruns_within_the_page") {
        assert_eq!(finished.stdout, "done\n");
        assert_has(
            finished.failed(3),
            &["error: kernel 'append(", "write of 4 bytes", "at byte 4, past the end"],
        );
    }
}

#[test]
fn a_fault_ends_the_work_of_every_stream() {
    let finished = HIP.run("gfx1201", "", "overruns_while_another_stream_spins");
    assert_has(&finished.stderr, &["out-of-bounds read", "at byte 4096, past the end", "hip.h:"]);
    assert_has(finished.succeeded(), &["hipErrorIllegalAddress\ndone\n"]);
}

#[test]
fn mapped_memory_is_one_across_its_pieces() {
    assert_eq!(HIP.run("gfx942", "", "virtual_memory").succeeded(), "done\n");
}

#[test]
fn the_checks_find_nothing_in_the_runtimes_buffers() {
    for case in ["prints", "a_graph_runs_a_recursion_that_allocates", "a_grid_meets_at_its_barrier"] {
        assert_eq!(HIP.run("gfx942", "--check", case).failed(0), "");
    }
}

#[test]
fn the_child_of_a_fork_is_stopped_rather_than_left_waiting() {
    let finished = HIP.run("gfx942", "", "forks");
    assert_has(&finished.stderr, &["cannot use the GPU in the child of a fork"]);
    assert_eq!(finished.succeeded(), "signal 6\ndone\n");
}
