//! AMD's libhiprtc 7.2, on AMD's comgr 3 and on our 3.x library.

use crate::support::{Folder, compile_c, dist, linking_to_rocm7};
use std::{path::PathBuf, sync::LazyLock};
use wavesmith_object::CodeObject;
use wavesmith_testkit::{Finished, assert_has, rocm7};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Comgr {
    Amds,
    Ours,
}

fn hiprtc(comgr: Comgr, folder: &Folder, words: &[&str]) -> Finished {
    static PROGRAM: LazyLock<PathBuf> =
        LazyLock::new(|| compile_c("hiprtc7", &["hiprtc.c"], &linking_to_rocm7("libhiprtc.so.7")));
    static RUNTIME: LazyLock<PathBuf> =
        LazyLock::new(|| compile_c("libamdhip64.so", &["one_gpu.c"], &["-shared", "-fPIC"]));
    let ours = (comgr == Comgr::Ours).then(|| dist("lib"));
    let folders = std::env::join_paths(ours.into_iter().chain([RUNTIME.parent().unwrap().into()])).unwrap();
    let mut command = folder.start(&rocm7().join("run"));
    Finished::of(command.arg(&*PROGRAM).args(words).env("LD_LIBRARY_PATH", folders).env("GPU", "gfx1100"))
}

/// Only AMD's has lld as its linker.
#[track_caller]
fn assert_made_by(comgr: Comgr, code: &[u8]) {
    let comment = CodeObject::parse(code).unwrap().section(".comment").unwrap().data;
    assert_eq!(String::from_utf8_lossy(comment).contains("LLD"), comgr == Comgr::Amds);
}

const SCALE: &str = r#"
#include "factor.h"
namespace maths { __device__ int calls = 7; }
template <typename T, int N> __global__ void scale(T *x) {
  T next = __shfl(x[threadIdx.x], (threadIdx.x + 1) % 4);
  x[threadIdx.x] = next * N * FACTOR + sqrtf(__half2float(__float2half(4))) + maths::calls;
  __syncthreads();
  atomicAdd(x + 4, 0.5f);
  if (threadIdx.x == 0) printf("%d %s\n", N, "lanes");
}"#;

#[test]
fn a_program_compiles_and_runs_alike() {
    let folder = Folder::with(&[("k.hip", SCALE), ("factor.h", "#define FACTOR 10\n")]);
    for (comgr, gpu) in [(Comgr::Amds, "gfx1100"), (Comgr::Ours, "gfx1100"), (Comgr::Ours, "gfx942:xnack-")] {
        let gpu = format!("--offload-arch={gpu}");
        let words = [
            "compile",
            "k.so",
            "k.hip",
            "header=factor.h",
            &gpu,
            "name=scale<float, 3>",
            "name=&maths::calls",
        ];
        let compiled = hiprtc(comgr, &folder, &words);
        assert_eq!(compiled.stderr, "");
        assert_eq!(compiled.succeeded(), "_Z5scaleIfLi3EEvPT_\n_ZN5maths5callsE\n");
        assert_made_by(comgr, &folder.read("k.so"));
        let printed = folder.emulate("k.so --grid 1 --block 4 --arg f32[]=1,2,3,4,0 --print 0");
        assert_eq!(printed, "3 lanes\n69 99 129 39 2", "{comgr:?} {gpu}");
    }
}

#[test]
fn each_links_the_others_relocatable_device_code() {
    let caller =
        "__device__ int cube(int); __global__ void k(int *x) { x[threadIdx.x] = cube(threadIdx.x); }";
    let cube = "__device__ int cube(int x) { return (int)roundf(powf(x, 3)); }";
    let folder = Folder::with(&[("caller.hip", caller), ("cube.hip", cube)]);
    for (comgr, name) in [(Comgr::Ours, "caller"), (Comgr::Amds, "cube")] {
        let (output, source) = (format!("{name}.bc"), format!("{name}.hip"));
        hiprtc(comgr, &folder, &["compile", &output, &source, "-fgpu-rdc", "--offload-arch=gfx1100"])
            .succeeded();
    }
    for comgr in [Comgr::Amds, Comgr::Ours] {
        hiprtc(comgr, &folder, &["link", "k.so", "caller.bc", "cube.bc"]).succeeded();
        assert_made_by(comgr, &folder.read("k.so"));
        assert_eq!(folder.emulate("k.so --grid 1 --block 4 --arg i32[4] --print 0"), "0 1 8 27");
    }
}

#[test]
fn an_error_reaches_the_programs_log_alike() {
    let folder = Folder::with(&[("typo.hip", "__global__ void k(int *x) { *x = y; }")]);
    for comgr in [Comgr::Amds, Comgr::Ours] {
        let log =
            hiprtc(comgr, &folder, &["compile", "k.so", "typo.hip", "--offload-arch=gfx1100"]).failed(1);
        assert_has(&log, &["typo.hip:1:34: error: use of undeclared identifier 'y'"]);
    }
}
