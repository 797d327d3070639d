//! No kernel uses up the host's memory, and each limit says how it is raised.

use crate::support::*;
use wavesmith::run::{Argument, FaultKind, Launch, Limit, RunError, RunOptions, Warning};
use wavesmith_testkit::{Finished, Scratch, assert_has, executable};

/// Runs `wavesmith run` on `code` with 1 GB of address space.
fn run_capped(code: &[u8], options: &str) -> Finished {
    let scratch = Scratch::new();
    scratch.write("k.hsaco", code);
    let script = "ulimit -c 0 -v 1000000 && exec \"$0\" run k.hsaco \"$@\"";
    Finished::of(scratch.command("bash").args(["-c", script]).arg(executable()).args(options.split(' ')))
}

/// Every work-group waits until all have begun.
const GRID_BARRIER: &str = "kernel void k(global uint *arrived) {
    volatile uint own[WORDS];
    own[WORDS - 1] = 1;
    if (get_local_id(0) == 0) atomic_add(arrived, own[WORDS - 1 - (*arrived >> 31)]);
    while (atomic_or(arrived, 0) < get_num_groups(0)) {}
}";

#[test]
fn output_is_kept_up_to_its_limit() {
    let source = r#"__global__ void k(int n) { for (int i = 0; i < n; i++) printf("%4d\n", i); }"#;
    for kind in ["hostcall", "buffered"] {
        let code = hip(&format!("gfx1100 -mprintf-kind={kind}"), source);
        let print = |lines: i32, limit| {
            run_with(&code, Launch::new().arg(Argument::value(lines)), RunOptions::new().output_limit(limit))
        };
        print(3, 15).completed();
        print(100, 0).completed();
        let ran = print(100, 19);
        assert_eq!(ran.stdout, "   0\n   1\n   2\n", "{kind}");
        assert_eq!((&ran.fault().kind, &ran.fault().limits[..]), (&FaultKind::Limit, &[Limit::Output][..]));
        assert_has(ran.fault(), &["printed more than the output limit of 19 bytes"]);
    }
}

#[test]
fn endless_output_stops_at_the_default_limit() {
    let hostcall = hip("gfx942", r#"__global__ void k() { for (;;) printf("%1048575d\n", 1); }"#);
    // A full buffer of these records stands for 500 GB of text.
    let buffered =
        opencl("gfx942", r#"kernel void k() { for (int i = 0; i < 500000; i++) printf("%1048575d\n", i); }"#);
    for code in [hostcall, buffered] {
        let ran = run_capped(&code, "--grid 1 --block 1");
        assert_eq!(ran.stdout.len() as u64, RunOptions::DEFAULT_OUTPUT_LIMIT);
        assert_eq!(ran.status, Some(3), "{}", ran.stderr);
        assert_has(ran.stderr, &["output limit of 134217728 bytes", "--output-limit sets the limit"]);
    }
}

#[test]
fn a_kernel_with_much_scratch_runs_with_fewer_groups_in_flight() {
    // Each work-group has 250 MB of scratch, and there are threads for all.
    let source = "__global__ void k(unsigned *done) {
        volatile unsigned own[62000];
        unsigned last = 61999 - (*done >> 31);
        own[last] = 0;
        for (int i = 0; i < 1000; i++) own[last] += 1;
        if (threadIdx.x == 0) atomicAdd(done, own[last]);
    }";
    let code = hip("gfx1100", source);
    for limit in ["1073741824", "0"] {
        let options =
            format!("--grid 6 --block 1024 --threads 6 --scratch-limit {limit} --arg u32[1] --print 0");
        assert_eq!(run_capped(&code, &options).succeeded(), "6000\n");
    }
    let ran = run_capped(&code, "--grid 1 --block 1024 --scratch-limit 1000000 --arg u32[1]");
    assert_has(ran.failed(1), &["the scratch limit is 1000000", "--scratch-limit sets"]);
}

#[test]
fn groups_that_wait_for_more_than_may_be_in_flight_name_the_limit() {
    let code = opencl("gfx1100 -DWORDS=1000", GRID_BARRIER);
    let meet = |groups: u32, options: RunOptions| {
        let mut arrived = [0u32];
        let launch = Launch::new().grid([groups]).arg(Argument::buffer(&mut arrived));
        run_with(&code, launch, options)
    };
    for threads in [1, 3, 8] {
        let options = || RunOptions::new().threads(threads);
        meet(5, options().groups_in_flight(5)).completed();
        let ran = meet(5, options().groups_in_flight(4));
        assert_eq!(ran.fault().limits, [Limit::GroupsInFlight]);
        assert_has(ran.fault(), &["the limit on work-groups in flight is 4"]);
    }
    // A wave of 32 lanes has 128,000 bytes of scratch.
    let ran = meet(5, RunOptions::new().scratch_limit(300_000));
    assert_eq!(ran.fault().limits, [Limit::Scratch]);
    assert_has(ran.fault(), &["the scratch limit of 300000 bytes lets 2 be in flight"]);
    assert!(matches!(
        meet(5, RunOptions::new().scratch_limit(1000)).outcome,
        Err(RunError::Limit(Limit::Scratch, _))
    ));
}

#[test]
fn a_barrier_over_all_the_groups_that_may_be_in_flight_completes() {
    let code = opencl("gfx942 -DWORDS=2", GRID_BARRIER);
    assert_eq!(
        run_capped(&code, "--grid 4096 --block 1 --threads 1 --arg u32[1] --print 0").succeeded(),
        "4096\n"
    );
}

#[test]
fn malloc_returns_null_at_its_limit_or_the_hosts() {
    let code = hip(
        "gfx1100",
        "__global__ void k(void *volatile *last, int *count) { while ((*last = malloc(1 << 20))) ++*count; }",
    );
    let (mut last, mut count) = ([1u64], [0i32]);
    let launch = Launch::new().arg(Argument::buffer(&mut last)).arg(Argument::buffer(&mut count));
    let ran = run_with(&code, launch, RunOptions::new().heap_limit(5 << 20));
    assert_eq!((count, &ran.completed().warnings[..]), ([5], &[Warning::HeapFull(5 << 20)][..]));

    let megabytes = run_capped(&code, "--grid 1 --block 1 --arg u64[1] --arg i32[1] --print 1").succeeded();
    assert!((100..1000).contains(&megabytes.trim().parse().unwrap()), "{megabytes}");
}

#[test]
fn sizes_that_the_host_cannot_supply_are_errors() {
    let large = opencl(
        "gfx1100 -cl-std=CL2.0",
        "global char large[3000000000]; kernel void k(global int *p) { p[0] = large[*p]++; }",
    );
    assert_has(run_capped(&large, "--grid 1 --block 1 --arg i32[1]").failed(1), &["not enough memory"]);

    let code = opencl("gfx1100", r#"kernel void k(global int *p, local int *l) { printf("%d", *p + *l); }"#);
    for (options, words) in [
        ("--grid 1 --arg i32[1000000000] --arg local=4", "not enough memory"),
        ("--grid 1 --arg i32[1] --arg local=4000000000", "of LDS"),
        ("--grid 1 --arg i32[1] --arg local=4 --printf-buffer-size 2000000000", "not enough memory"),
        ("--grid 4000000000,4000000000,4000000000 --arg i32[1] --arg local=4", "work-groups"),
    ] {
        assert_has(run_capped(&code, &format!("--block 1 {options}")).failed(1), &[words]);
    }
}

#[test]
fn a_large_buffer_is_saved_without_a_copy() {
    let code = opencl("gfx1100", "kernel void k(global char *p) {}");
    run_capped(&code, "--grid 1 --block 1 --arg u8[500000000] --save 0=/dev/null").succeeded();
}

#[test]
fn more_threads_than_there_is_memory_for_are_not_started() {
    let code =
        opencl("gfx1100", "kernel void k(global uint *n) { for (int i = 0; i < 3000; i++) atomic_inc(n); }");
    let ran = run_capped(&code, "--grid 1024 --block 1 --threads 1024 --arg u32[1] --print 0");
    assert_eq!(ran.succeeded(), "3072000\n");
}

#[test]
fn the_race_check_needs_memory_for_what_is_touched_and_says_when_there_is_none() {
    let code = opencl("gfx1100", "kernel void k(global char *p) { p[4096 * get_global_id(0)] = 1; }");
    let touching = |pages: u32| {
        let options = format!("--global {pages} --block 64 --threads 1 --check=races --arg u8[550000000]");
        run_capped(&code, &options)
    };
    touching(1024).succeeded();
    assert_has(touching(128_000).failed(1), &["not enough memory to check all that the kernel touches"]);
}
