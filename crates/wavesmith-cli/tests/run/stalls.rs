//! A launch whose work-groups wait for those that a limit holds back fails at once. No other launch does.

use crate::support::*;
use wavesmith::run::{Argument, FaultKind, Launch, Limit, RunOptions};
use wavesmith_testkit::assert_has;

const PRELUDE: &str = "
#define LOAD(p) __hip_atomic_load(p, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
__device__ unsigned variable;
__global__ void k(unsigned *x) {
    bool first = threadIdx.x == 0;
    __shared__ volatile unsigned seen;
    volatile unsigned own[100];
";

/// Runs `body` in five work-groups.
fn launch(gpu: &str, body: &str, block: u32, options: RunOptions) -> (Ran, [u32; 4]) {
    let code = hip(gpu, &format!("{PRELUDE}{body}\n}}"));
    let mut x = [0u32; 4];
    let launch = Launch::new().grid([5]).block([block]).arg(Argument::buffer(&mut x));
    (run_with(&code, launch, options.instruction_limit(100_000_000)), x)
}

#[test]
fn waiting_for_groups_that_cannot_begin_is_found_before_the_instruction_limit() {
    let waits = [
        "while (LOAD(x) < 5) {}",
        "while (atomicCAS(x, 5, 5) != 5) __builtin_amdgcn_s_sleep(1);",
        "while (atomicAdd((unsigned long long *)x, x[3]) < 5) {}",
        "if (first) while (LOAD(x) < 5) {} __syncthreads();",
        "do { __syncthreads(); if (first) seen = LOAD(x); __syncthreads(); } while (seen < 5);",
        "while (LOAD(x) < 5) { ((volatile char *)x)[9] = 7; *(volatile unsigned *)&variable = 3; }",
        "while (LOAD(x) < 5) for (own[7] = 0; own[7] < 20; own[7] += 1) {}",
        "if (first) printf(\"here\\n\"); while (LOAD(x) < 5) {}",
    ];
    for (wait, gpu) in waits.iter().zip(["gfx1100", "gfx942", "gfx1030 -O0", "gfx1201"].iter().cycle()) {
        let body = format!("if (first) atomicAdd(x, 1); {wait}");
        for threads in [1, 3] {
            let options = || RunOptions::new().threads(threads);
            let (ran, x) = launch(gpu, &body, 128, options().groups_in_flight(4));
            let fault = ran.fault();
            assert_eq!(
                (&fault.kind, &fault.limits[..]),
                (&FaultKind::Limit, &[Limit::GroupsInFlight][..]),
                "{wait}"
            );
            assert_has(fault, &["cannot end", "the limit on work-groups in flight is 4"]);
            assert_eq!((fault.work_group, x[0]), (Some([0, 0, 0]), 4), "{wait}");
            assert_eq!(ran.stdout, "here\n".repeat(if wait.contains("printf") { 4 } else { 0 }));
        }
    }
}

#[test]
fn groups_that_only_seem_to_wait_run_to_their_end() {
    // Each takes several million instructions, and keeps its progress in one kind of place.
    let works = [
        "for (unsigned i = 0; i < 1000000; i++) asm volatile(\"\" : \"+s\"(i));",
        "for (unsigned i = 0; i < 600000; i++) asm volatile(\"\" : \"+v\"(i));",
        "own[7] = 0; while (HIDE((own[7] += 1) < 300000)) {}",
        "seen = 0; while (HIDE((seen += 1) < 300000)) {}",
        "while (HIDE(atomicAdd(x + 1, 1) % 300000 != 299999)) {}",
        "while (HIDE((*(volatile unsigned *)(x + 1) += 1) % 300000 != 0)) {}",
        // The loop leaves no trace of the time in any register.
        "asm volatile(\"1: s_memtime s[20:21]\\n s_waitcnt 0\\n s_cmp_lt_u32 s20, 3000000\\n\"
                      \"s_mov_b64 s[20:21], 0\\n s_cbranch_scc1 1b\" ::: \"s20\", \"s21\", \"scc\");",
        "asm volatile(\"1: s_getreg_b32 s20, hwreg(29, 0, 20)\\n s_cmp_eq_u32 s20, 0\\n\"
                      \"s_mov_b32 s20, 0\\n s_nop 0\\n s_cbranch_scc0 1b\" ::: \"s20\", \"scc\");",
    ];
    // Wipes the registers that a count has passed through.
    let hide = "#define HIDE(test) ({ unsigned goes_on = test; asm volatile(\"\" : \"+v\"(goes_on)); \\
        asm volatile(\".irp r,0,1,2,3,4,5,6,7\\nv_mov_b32 v\\\\r, 0\\n.endr\" \\
            ::: \"v0\", \"v1\", \"v2\", \"v3\", \"v4\", \"v5\", \"v6\", \"v7\"); goes_on; })";
    for work in works {
        let body = format!("{hide}\nif (blockIdx.x == 0) {{ {work} }}\natomicAdd(x, 1);");
        let (ran, x) = launch("gfx1030", &body, 1, RunOptions::new().groups_in_flight(1));
        assert!(ran.completed().instructions > 1 << 20, "{work}");
        assert_eq!(x[0], 5, "{work}");
    }
}

#[test]
fn groups_may_wait_for_one_that_is_at_work() {
    let work = "for (unsigned i = 0; i < 3000000; i++) asm volatile(\"\" : \"+s\"(i));";
    // The worker is a wave of the first or the last group in flight, and the rest of its group wait at a barrier.
    for (worker, threads) in [(0, 1), (2, 1), (0, 3), (2, 3)] {
        let body = format!(
            "if (blockIdx.x == {worker}) {{ if (threadIdx.x == 64) {{ {work} }} __syncthreads(); atomicExch(x + 1, 1); }}
             while (!LOAD(x + 1)) {{}}
             if (first) atomicAdd(x, 1);"
        );
        let (ran, x) = launch("gfx1100", &body, 96, RunOptions::new().threads(threads).groups_in_flight(3));
        ran.completed();
        assert_eq!(x[0], 5);
    }
}

#[test]
fn a_wait_that_counts_still_names_the_limit() {
    let code = opencl("gfx1100", "kernel void k(global uint *x) { while (atomic_inc(x) != ~0u) {} }");
    let mut x = [0u32];
    let launch = Launch::new().grid([3]).arg(Argument::buffer(&mut x));
    let ran = run_with(&code, launch, RunOptions::new().groups_in_flight(2).instruction_limit(3_000_000));
    assert_eq!(ran.fault().limits, [Limit::Instructions, Limit::GroupsInFlight]);
}
