//! AMD's libhiprtc 6.3, on the 2.x library.

use crate::support::{Folder, cases, compile_c, dist, linking_to};
use std::{path::PathBuf, sync::LazyLock};
use wavesmith_object::CodeObject;
use wavesmith_testkit::{Finished, assert_has, installed};

const GPU: &str = "gfx1100";

/// conda's hiprtc looks beside itself first, where AMD's comgr is, so ours is preloaded.
pub fn hiprtc(folder: &Folder, words: &[&str]) -> Finished {
    static PROGRAM: LazyLock<PathBuf> =
        LazyLock::new(|| compile_c("hiprtc", &["hiprtc.c"], &linking_to(&installed("peer"), "libhiprtc.so")));
    static RUNTIME: LazyLock<PathBuf> = LazyLock::new(|| {
        compile_c("one_gpu.so", &["one_gpu.c"], &["-shared", "-fPIC", "-Wl,-soname,libamdhip64.so"])
    });
    let preload = format!("{}:{}", dist("lib/libamd_comgr.so.2").display(), RUNTIME.display());
    Finished::of(folder.start(&PROGRAM).env("LD_PRELOAD", preload).env("GPU", GPU).args(words))
}

#[track_caller]
fn assert_made_by_us(code: &[u8]) {
    let comment = CodeObject::parse(code).unwrap().section(".comment").unwrap().data;
    assert_has(String::from_utf8_lossy(comment), &["clang version 22"]);
}

const TEMPLATES: &str = r#"
#include "factor.h"
namespace maths { __device__ int calls = 7; }
template <typename T, int N> __global__ void scale(T *x) {
  T next = __shfl(x[threadIdx.x], (threadIdx.x + 1) % 4);
  x[threadIdx.x] = next * N * FACTOR + (T)sqrtf(warpSize == __AMDGCN_WAVEFRONT_SIZE ? 4 : 0) + maths::calls;
}"#;
const EXPRESSIONS: [&str; 3] = ["name=scale<float, 3>", "name=scale<long, -1>", "name=&maths::calls"];
const LOWERED: &str = "_Z5scaleIfLi3EEvPT_\n_Z5scaleIlLin1EEvPT_\n_ZN5maths5callsE\n";

#[test]
fn templates_and_name_expressions() {
    let folder = Folder::with(&[("k.hip", TEMPLATES), ("factor.h", "#define FACTOR 10\n")]);
    for gpu in ["--offload-arch=gfx1100", "--offload-arch=gfx90a:xnack-"] {
        let words = [&["compile", "k.so", "k.hip", "header=factor.h", gpu], &EXPRESSIONS[..]].concat();
        let compiled = hiprtc(&folder, &words);
        assert_eq!(compiled.stderr, "");
        assert_eq!(compiled.succeeded(), LOWERED);
        assert_made_by_us(&folder.read("k.so"));
        let run = |kernel, values| {
            folder.emulate(&format!("k.so --kernel {kernel} --grid 1 --block 4 --arg {values} --print 0"))
        };
        assert_eq!(run("_Z5scaleIfLi3EEvPT_", "f32[]=1,2,3,4"), "69 99 129 39");
        assert_eq!(run("_Z5scaleIlLin1EEvPT_", "i64[]=1,2,3,4"), "-11 -21 -31 -1");
    }
}

#[test]
fn relocatable_device_code_and_the_link_api() {
    let caller = "extern __device__ int base; __device__ int cube(int); __device__ float half_of(float);
        template <int N> __global__ void k(int *x) { x[threadIdx.x] = cube(threadIdx.x) + base + half_of(N); }";
    let folder = Folder::with(&[
        ("caller.hip", caller),
        ("cube.hip", "__device__ int cube(int x) { return (int)roundf(powf(x, 3)); }"),
        (
            "rest.hip",
            "__attribute__((device)) int base = 100; __attribute__((device)) float half_of(float x) { return x / 2; }",
        ),
    ]);
    let compile = |name: &str, more: &[&str]| {
        let (output, source, gpu) =
            (format!("{name}.bc"), format!("{name}.hip"), format!("--offload-arch={GPU}"));
        hiprtc(&folder, &[&["compile", &output, &source, "-fgpu-rdc", &gpu], more].concat()).succeeded()
    };
    assert_eq!(compile("caller", &["name=k<8>"]), "_Z1kILi8EEvPi\n");
    compile("cube", &[]);
    // What hipcc makes of a library: a bundle of bitcode for each GPU, and an archive of those.
    let clang = format!(
        "clang-22 -c -fgpu-rdc -nogpuinc -nogpulib --offload-device-only --gpu-bundle-output \
        -mcode-object-version=5 --offload-arch=gfx90a,{GPU} rest.hip -o rest.bundle"
    );
    folder.run(&clang).succeeded();
    folder.run("llvm-ar-22 rc rest.a rest.bundle").succeeded();
    for library in ["rest.bundle", "rest.a"] {
        hiprtc(&folder, &["link", "k.so", "caller.bc", "cube.bc", library]).succeeded();
        assert_made_by_us(&folder.read("k.so"));
        assert_eq!(folder.emulate("k.so --grid 1 --block 4 --arg i32[4] --print 0"), "104 105 112 131");
    }
}

#[test]
fn printf_assert_and_standard_headers() {
    let folder = Folder::default();
    let compile = |case: &str| {
        hiprtc(&folder, &["compile", "k.so", cases().join(case).to_str().unwrap(), "--offload-arch=gfx1100"])
            .succeeded()
    };
    compile("hiprtc_std_headers.hip");
    assert_eq!(folder.emulate("k.so --grid 1 --block 1 --arg u32[1] --print 0"), u32::MAX.to_string());
    compile("hiprtc_assert_printf.hip");
    assert_eq!(folder.emulate("k.so --grid 1 --block 2 --arg i32[]=7"), "lane 0\nlane 1");
    assert_has(folder.run("wavesmith run k.so --grid 1 --block 1 --arg i32[]=8").failed(3), &["dst[0] == 7"]);
}

#[test]
fn errors_reach_the_programs_log() {
    let folder = Folder::with(&[
        ("typo.hip", "__global__ void k(int *x) { *x = y; }"),
        ("missing.hip", "__device__ int f(); __global__ void k(int *x) { *x = f(); }"),
    ]);
    let log = |source, option| {
        hiprtc(&folder, &["compile", "k.so", source, "--offload-arch=gfx1100", option]).failed(1)
    };
    assert_has(log("typo.hip", "-O3"), &["typo.hip:1:34: error: use of undeclared identifier 'y'"]);
    assert_has(log("missing.hip", "-O3"), &["undefined symbol 'f()', used by 'k(int*)'"]);
    assert_has(log("typo.hip", "-mllvm=-no-such-option"), &["no-such-option"]);
}
