//! Barriers, limits, and work-groups that run side by side.

use crate::support::*;
use std::sync::atomic::AtomicBool;
use wavesmith::run::{Argument, FaultKind, Launch, RunError, RunOptions, Warning};
use wavesmith_testkit::{Finished, Scratch, assert_has, compiler};

fn run_limited(code: &[u8], items: u32, limit: u64) -> Ran {
    let mut zero = [0u32];
    let launch = Launch::new().block([items]).arg(Argument::buffer(&mut zero));
    run_with(code, launch, RunOptions::new().instruction_limit(limit))
}

#[test]
fn a_reduction_through_lds_and_atomics_is_right_on_any_number_of_threads() {
    let source = "kernel void k(global uint *total) {
        local uint part[256];
        uint me = get_local_id(0);
        part[me] = get_global_id(0);
        for (uint reach = 128; reach; reach /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me < reach) part[me] += part[me + reach];
        }
        if (me == 0) atomic_add(total, part[0]);
    }";
    for (gpu, threads) in GPUS.into_iter().zip([1, 2, 3, 8, 0, 200]) {
        let mut total = [0u32];
        let launch = Launch::new().grid([256]).block([256]).arg(Argument::buffer(&mut total));
        let ran = run_with(&opencl(gpu, source), launch, RunOptions::new().threads(threads));
        assert_eq!((total[0], &ran.completed().warnings[..]), (65535 * 32768, &[][..]), "{gpu}");
    }
}

#[test]
fn a_barrier_that_a_spinning_wave_never_reaches_is_reported() {
    let source = "kernel void k(volatile global int *flag) {
        if (get_local_id(0) >= 64) while (!*flag) {}
        barrier(CLK_GLOBAL_MEM_FENCE);
        *flag = 1;
    }";
    for gpu in GPUS {
        let ran = run_limited(&opencl(gpu, source), 128, 100_000);
        assert_eq!((&ran.fault().kind, ran.fault().wave), (&FaultKind::Barrier, Some(0)), "{gpu}");
        assert_has(ran.fault(), &["a barrier that never completes", "at s_barrier"]);
    }
}

#[test]
fn waiting_for_a_barrier_that_nobody_signals_is_reported_at_once() {
    let ran = run_limited(&assembly("gfx1201", &[], "s_barrier_wait -1"), 64, 0);
    assert_eq!(ran.fault().kind, FaultKind::Barrier);
    assert_has(ran.fault(), &["can never complete"]);
}

#[test]
fn a_wave_that_ends_lets_the_others_pass_with_a_warning() {
    let source = "kernel void k(global uint *p) { if (get_local_id(0) < 64) { barrier(CLK_GLOBAL_MEM_FENCE); *p = 1; } }";
    for gpu in ["gfx90a", "gfx1201"] {
        let mut flag = [0];
        let ran = run_on(&opencl(gpu, source), 128, &mut flag);
        assert_eq!((flag, &ran.completed().warnings[..]), ([1], &[Warning::BarrierSkipped([0; 3])][..]));
    }
}

#[test]
fn a_kernel_that_does_not_end_stops_at_the_limit() {
    let source = "kernel void k(volatile global int *p) { while (!*p) barrier(CLK_GLOBAL_MEM_FENCE); }";
    for items in [1, 256] {
        let ran = run_limited(&opencl("gfx1100", source), items, 50_000);
        assert_eq!((&ran.fault().kind, ran.fault().report.instructions), (&FaultKind::Limit, 50_000));
        assert_has(ran.fault(), &["did not end within the limit of 50000 instructions"]);
    }
}

#[test]
fn a_kernel_that_ends_at_the_limit_is_within_it() {
    // The load of the argument, its wait, and the end.
    let code = assembly("gfx1100", &[], "");
    assert_eq!(run_limited(&code, 1, 3).completed().instructions, 3);
    assert_eq!(run_limited(&code, 1, 2).fault().kind, FaultKind::Limit);
}

#[test]
fn a_work_group_may_wait_for_a_later_one() {
    let source = "kernel void k(global uint *p) { if (get_group_id(0) == 2) atomic_inc(p); while (!atomic_or(p, 0)) {} }";
    let mut flag = [0u32];
    let launch = Launch::new().grid([3]).arg(Argument::buffer(&mut flag));
    run_with(&opencl("gfx1031", source), launch, RunOptions::new().threads(1)).completed();
    assert_eq!(flag, [1]);
}

#[test]
fn a_run_can_be_cancelled() {
    let code = hip("gfx1100", "__global__ void k(volatile int *p) { printf(\"started\"); while (!*p) {} }");
    let (flag, mut zero) = (AtomicBool::new(false), [0u32]);
    let cancel = |_, _: &[u8]| flag.store(true, std::sync::atomic::Ordering::Relaxed);
    let options = RunOptions::new().instruction_limit(0).cancel_on(&flag).output(cancel);
    let outcome = compiler().run(&code, Launch::new().arg(Argument::buffer(&mut zero)), options);
    assert!(matches!(outcome, Err(RunError::Cancelled)), "{outcome:?}");
}

#[test]
fn memory_does_not_follow_the_grid() {
    let scratch = Scratch::new();
    let source = "kernel void k(global uint *n) { volatile local uint l[4096]; volatile uint own[64]; l[0] = own[63] = 1; }";
    scratch.write("k.hsaco", opencl("gfx1100", source));
    let peak_kib = |groups: &str| {
        let measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); \
                       print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
        let mut command = scratch.command("python3");
        command.args(["-c", measure]).arg(wavesmith_testkit::executable());
        command.args([
            "run",
            "k.hsaco",
            "--block",
            "64",
            "--arg",
            "u32[1]",
            "--threads",
            "2",
            "--grid",
            groups,
        ]);
        Finished::of(&mut command).succeeded().trim().parse::<u64>().unwrap()
    };
    // Kept, the LDS and scratch of these would take 1.6 GB.
    let (few, many) = (peak_kib("100"), peak_kib("50000"));
    assert!(many < few + 20_000, "{few} KiB, then {many} KiB");
}
