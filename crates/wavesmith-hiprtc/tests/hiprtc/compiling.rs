//! What a program sees, and what comes of it.

use crate::support::{Library, emulate};
use std::collections::BTreeSet;
use wavesmith_object::CodeObject;
use wavesmith_testkit::{Finished, Scratch, assert_has};

const DEVICE_API: &str = r#"
#include "factor.h"
namespace maths { __device__ int calls = 7; __constant__ float unused[2]; }
extern "C" __global__ void plain() {}
template <char C> __global__ void letter() {}
template <typename T, int N> __global__ __launch_bounds__(64) void scale(T *x) {
  auto block = cooperative_groups::this_thread_block();
  unsigned me = block.thread_rank();
  T next = cooperative_groups::tiled_partition<4>(block).shfl(x[me], (me + 1) % 4);
  block.sync();
  float2 two = make_float2(__half2float(__float2half(4)), float(hip_bfloat16(257.f))) * 4;
  x[me] = next * N * FACTOR + sqrtf(two.x) + two.y + maths::calls + hipCabsf(make_hipFloatComplex(3, 4));
  __syncthreads();
  atomicAdd(x + 4, HIP_VERSION_MAJOR >= 7 ? OFFSET : 0);
  if (me == 0) printf("%d %s\n", N, "lanes");
}"#;

/// The GPU, the version, and the symbols that a runtime can be asked for.
fn outline(code: &[u8]) -> (u32, u8, BTreeSet<String>) {
    let symbols = CodeObject::parse(code).unwrap().symbols().unwrap();
    let names = symbols.iter().map(|symbol| symbol.name.to_string());
    let flags = u32::from_le_bytes(code[48..52].try_into().unwrap());
    (flags, code[8], names.filter(|name| name.ends_with(".kd") || name.contains("maths")).collect())
}

#[test]
fn the_device_api_needs_no_include_and_names_are_lowered_alike() {
    let folder = Scratch::new();
    folder.write("k.hip", DEVICE_API).write("factor.h", "#define FACTOR 10\n");
    let names = ["name=scale<float, 3>", "name=&maths::calls", "name=plain", "name=&letter<'a'>"];
    for gpu in ["-O3", "--offload-arch=gfx942:xnack-"] {
        let words =
            [&["compile", "k.so", "k.hip", "header=factor.h", "-DOFFSET=0.5f", gpu], &names[..]].concat();
        let [amds, ours] = [Library::Amds, Library::Ours].map(|library| {
            let compiled = library.run(&folder, &words);
            assert_eq!(compiled.stderr, "");
            let printed =
                emulate(&folder, "k.so --kernel scale --grid 1 --block 4 --arg f32[]=1,2,3,4,0 --print 0");
            assert_eq!(printed, "3 lanes\n1100 1130 1160 1070 2", "{library:?} {gpu}");
            (compiled.succeeded(), outline(&folder.read("k.so")))
        });
        assert_eq!(ours, amds);
    }
}

#[test]
fn an_expression_may_have_quotes_or_choose_an_overload() {
    let folder = Scratch::new();
    folder.write(
        "k.hip",
        "template <int> __global__ void k() {} __global__ void f(int) {} __global__ void f(char) {} // \\",
    );
    let words = ["compile", "k.so", "k.hip", "name=k<sizeof(\"ab\")>", "name=static_cast<void (*)(char)>(f)"];
    assert_eq!(Library::Ours.run(&folder, &words).succeeded(), "_Z1kILi3EEvv\n_Z1fc\n");
    let log = Library::Ours.run(&folder, &["compile", "k.so", "k.hip", "name=missing"]).failed(1);
    assert_has(&log, &["<name expression>:1:1: error: use of undeclared identifier 'missing'"]);
}

#[test]
fn errors_and_warnings_reach_the_log_alike() {
    let folder = Scratch::new();
    folder.write("k.hip", "__global__ void k(int *x) { *x == 1; *x = y; }");
    for library in [Library::Amds, Library::Ours] {
        let log = library.run(&folder, &["compile", "k.so", "k.hip"]).failed(1);
        assert_has(&log, &["k.hip:1:32: warning: equality comparison result unused"]);
        assert_has(&log, &["k.hip:1:43: error: use of undeclared identifier 'y'"]);
    }
}

#[test]
fn a_program_may_bring_its_own_standard_names_or_include_the_real_ones() {
    let folder = Scratch::new();
    let own = "typedef unsigned long uint64_t; typedef char int8_t;
        namespace std { template <bool, class T> struct enable_if { using type = T; }; }
        #include <hip/hip_runtime.h>
        __global__ void k(int *x) { *x = sizeof(std::enable_if<false, uint64_t>::type); }";
    folder.write("own.hip", own).write("hip/hip_runtime.h", "// A stub.");
    for library in [Library::Amds, Library::Ours] {
        library.run(&folder, &["compile", "k.so", "own.hip", "header=hip/hip_runtime.h"]).succeeded();
        assert_eq!(emulate(&folder, "k.so --grid 1 --block 1 --arg i32[1] --print 0"), "8");
    }
    let headers = "hip/hip_runtime.h hip/hip_fp16.h hip/hip_bf16.h hip/hip_fp8.h hip/hip_cooperative_groups.h \
                   hip/hip_complex.h algorithm cassert cmath cstdint limits type_traits";
    let includes: String = headers.split(' ').map(|name| format!("#include <{name}>\n")).collect();
    let kernel = "__global__ void k(int *x) {
        assert(!*x);
        *x = std::max<int64_t>(float(__hip_fp8_e4m3(17.f)), std::sqrt(4.f)) + __bfloat162float(__float2bfloat16(257));
    }";
    folder.write("real.hip", includes + kernel);
    Library::Ours.run(&folder, &["compile", "k.so", "real.hip"]).succeeded();
    assert_eq!(emulate(&folder, "k.so --grid 1 --block 1 --arg i32[1] --print 0"), (16 + 256).to_string());
}

#[test]
fn a_program_for_hip_6_has_the_integers_and_traits_that_it_counts_on() {
    let folder = Scratch::new();
    let source = "template <class T> __global__ void k(T *x, typename std::enable_if<std::is_integral<T>::value, uint32_t>::type n) {
        *x = n + std::is_same<std::int64_t, long long>::value + std::size_t(__AMDGCN_WAVEFRONT_SIZE);
    }";
    folder.write("k.hip", source);
    let words = ["compile", "k.so", "k.hip", "--offload-arch=gfx90a", "name=k<uint64_t>"];
    for library in [Library::Amds6, Library::Ours6] {
        assert_has(library.run(&folder, &words).succeeded(), &["_Z1kIyEvPT_"]);
        assert_eq!(emulate(&folder, "k.so --grid 1 --block 1 --arg u64[1] --arg u32=5 --print 0"), "70");
    }
    for library in [Library::Amds, Library::Ours] {
        assert_has(library.run(&folder, &words).failed(1), &["'enable_if'"]);
    }
}

#[test]
fn the_environment_names_the_gpu_and_adds_options() {
    let folder = Scratch::new();
    folder.write("k.hip", "__global__ void k(int *x) { *x = warpSize + EXTRA; }");
    let compile = |gpu: &str, last: &str| {
        let mut command = Library::Ours.command(&folder, "hiprtc");
        command.env("WAVESMITH_HIP_ARCH", gpu).env("HIPRTC_COMPILE_OPTIONS_APPEND", "-UEXTRA -DEXTRA=100");
        Finished::of(command.args(["compile", "k.so", "k.hip", "-DEXTRA=0", last]))
    };
    for (gpu, last, expected) in [
        ("gfx90a:sramecc+:xnack-", "-g", "164"),
        ("gfx90a", "--offload-arch=gfx1201", "132"),
        ("gfx90a", "--hiprtc-no-builtin-header", "164"),
    ] {
        compile(gpu, last).succeeded();
        assert_eq!(emulate(&folder, "k.so --grid 1 --block 1 --arg i32[1] --print 0"), expected);
    }
    assert_has(compile("", "-O3").failed(1), &["no GPU is named"]);
    assert_has(compile("gfx1", "-O3").failed(1), &["WAVESMITH_HIP_ARCH: "]);
    assert_has(compile("gfx90a", "--offload-arch=gfx90a,gfx942").failed(1), &["one GPU"]);
}
