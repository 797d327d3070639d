//! What the fast back end leaves to LLVM still runs right, and says why.

use crate::support::*;
use std::array;
use wavesmith::{Backend, Emit, Input};
use wavesmith_conformance::backends::notes_of;
use wavesmith_testkit::{assert_has, compiler};

const TRIPLE: &str = "kernel void k(global uint *p) { p[get_local_id(0)] *= 3; }";

/// Why LLVM has made `kernel`, if it has.
#[track_caller]
fn reason(code: &[u8], kernel: &str) -> Option<String> {
    notes_of(code).into_iter().find(|note| note.kernel == kernel).unwrap().fallback
}

/// The kernel `k` must fall back with `why` in its reason, and turn each number into what `right` gives.
#[track_caller]
fn check(gpu: &str, name: &str, source: &str, why: &str, right: impl Fn(u32) -> u32) {
    let build = build(gpu, name, source);
    let (code, numbers) = (compile(&build, Backend::Fast), array::from_fn::<_, 12, _>(|at| at as u32));
    assert_has(reason(&code, "k").expect("it has not fallen back"), &[why]);
    assert_eq!(run_on(&mut load(&code), "k", numbers), numbers.map(right));
    let error = compiler().build(&build.backend(Backend::FastOnly)).map(drop).unwrap_err();
    assert_has(error, &["'k' needs LLVM's back end, since ", why]);
}

#[test]
fn recursion() {
    let source = "#include <hip/hip_runtime.h>
        __device__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        extern \"C\" __global__ void k(unsigned *p) { p[threadIdx.x] = fibonacci(p[threadIdx.x]); }";
    let right = |n| (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0;
    check("gfx1100", "k.hip", source, "a recursive call of fibonacci", right);
}

#[test]
fn a_call_through_a_pointer() {
    let source = "#include <hip/hip_runtime.h>
        __device__ unsigned twice(unsigned x) { return 2 * x; }
        __device__ unsigned square(unsigned x) { return x * x; }
        __device__ unsigned (*table[2])(unsigned) = {twice, square};
        extern \"C\" __global__ void k(unsigned *p) { p[threadIdx.x] = table[threadIdx.x % 2](p[threadIdx.x]); }";
    check("gfx942", "k.hip", source, "a call through a pointer", |x| if x % 2 == 0 { 2 * x } else { x * x });
}

#[test]
fn inline_assembly() {
    let source = r#"kernel void k(global uint *p) { __asm("v_not_b32 %0, %0" : "+v"(p[get_local_id(0)])); }"#;
    check("gfx1031", "k.cl", source, "inline assembly", |x| !x);
}

#[test]
fn a_loop_with_two_entries() {
    let source = "kernel void k(global uint *p) {
        uint x = p[get_local_id(0)];
        if (x % 2) goto middle;
        do { x *= 2; middle: x += 3; } while (x < 100);
        p[get_local_id(0)] = x;
    }";
    let right = |x| {
        let first = if x % 2 == 1 { x + 3 } else { 2 * x + 3 };
        std::iter::successors(Some(first), |x| Some(2 * x + 3)).find(|&x| x >= 100).unwrap()
    };
    check("gfx1201", "k.cl", source, "a loop with two entries", right);
}

/// Volatile accesses keep their order, so all that is loaded is alive at once.
#[test]
fn too_many_registers() {
    let loads: String = (0..270).map(|at| format!("uint x{at} = *own;\n")).collect();
    let stores: String = (0..270).map(|at| format!("*own = sum = sum * 3 + x{at};\n")).collect();
    let source = format!(
        "kernel void k(global uint *p) {{ volatile global uint *own = p + get_local_id(0); uint sum = 0; {loads}{stores} }}"
    );
    let right = |x| (0..270).fold(0u32, |sum, _| sum.wrapping_mul(3).wrapping_add(x));
    check("gfx1100", "k.cl", &source, "it needs more than 256 VGPRs", right);
}

#[test]
fn other_gpus_and_wave_sizes() {
    for gpu in ["gfx803", "gfx900", "gfx1010", "gfx1100 -mwavefrontsize64"] {
        check(gpu, "k.cl", TRIPLE, &format!("code for {}", gpu.split(' ').next().unwrap()), |x| 3 * x);
    }
}

#[test]
fn debug_information() {
    for flag in ["-g", "--for-checks"] {
        check(&format!("gfx1100 {flag}"), "k.cl", TRIPLE, "debug information", |x| 3 * x);
    }
}

#[test]
fn assembly_is_llvms() {
    let build = build("gfx1100", "k.cl", TRIPLE).emit(Emit::Assembly);
    assert!(compile(&build, Backend::Fast) == compile(&build, Backend::Llvm));
}

#[test]
fn kernels_from_both_back_ends_share_variables() {
    let source = r#"#include <hip/hip_runtime.h>
        __device__ unsigned exported[4] = {1, 2, 3, 4};
        static __device__ unsigned hidden[4];
        static __device__ const unsigned factors[4] = {2, 3, 5, 7};
        static __device__ unsigned *pointers[2] = {exported, hidden};
        __shared__ unsigned tile[4];
        __device__ unsigned step(unsigned x) {
            unsigned i = threadIdx.x;
            tile[3 - i] = x;
            __syncthreads();
            exported[i] *= factors[i];
            hidden[i] += tile[i];
            return pointers[0][i] + pointers[1][i];
        }
        extern "C" __global__ void ours(unsigned *p) { p[threadIdx.x] = step(p[threadIdx.x]); }
        extern "C" __global__ void theirs(unsigned *p) { asm volatile("s_nop 0"); p[threadIdx.x] = step(p[threadIdx.x]); }"#;
    for gpu in ["gfx90a", "gfx1100 -O0", "gfx1201 -fgpu-rdc"] {
        let code = compile(&build(gpu, "k.hip", source), Backend::Fast);
        assert_eq!([reason(&code, "ours").is_some(), reason(&code, "theirs").is_some()], [false, true]);
        let (mut module, given) = (load(&code), [100, 200, 300, 400]);
        for (round, kernel) in (1..).zip(["ours", "theirs", "ours"]) {
            let right =
                array::from_fn(|i| (i as u32 + 1) * [2u32, 3, 5, 7][i].pow(round) + round * given[3 - i]);
            assert_eq!(run_on(&mut module, kernel, given), right, "{gpu}, round {round}");
        }
    }
}

/// Both sources have one name, as all of hiprtc's programs may.
#[test]
fn static_variables_of_two_objects_stay_apart() {
    let object = |kernel: &str, start: u32| {
        let source = format!(
            "static global uint count = {start};
             kernel void {kernel}(global uint *p) {{ *p = ++count; }}
             kernel void {kernel}_too(global uint *p) {{ __asm volatile(\"s_nop 0\"); *p = ++count; }}"
        );
        let code =
            compile(&build("gfx1100 -cl-std=CL2.0", "k.cl", &source).emit(Emit::Object), Backend::Fast);
        Input::new(format!("{kernel}.o"), code)
    };
    let linked =
        wavesmith::Build::new("gfx1100".parse().unwrap()).input(object("a", 10)).input(object("b", 20));
    let code = compile(&linked, Backend::Llvm);
    assert_eq!(notes_of(&code).iter().filter(|note| note.fallback.is_none()).count(), 2);
    let mut module = load(&code);
    assert_eq!(
        ["a", "b", "a_too", "b_too"].map(|kernel| run_on(&mut module, kernel, [0])[0]),
        [11, 21, 12, 22]
    );
}
