//! The same job gives the same bytes, whatever ran before it, in any folder, on any number of cores.

use crate::support::*;
use wavesmith::{Build, Emit};
use wavesmith_testkit::Scratch;

#[test]
fn what_ran_before_leaves_no_trace() {
    let opencl = |name| build_for("gfx90a", &[("k.cl", &corpus(name))]);
    let hip = |source| build_for("gfx90a", &[("k.hip", source)]);
    let jobs: Vec<Build> = vec![
        opencl("opencl/maths.cl"),
        opencl("opencl/maths.cl").flags("-cl-fast-relaxed-math"),
        opencl("opencl/reduce.cl").flags("-g"),
        opencl("opencl/reduce.cl").flags("-mcode-object-version=4"),
        opencl("opencl/matmul.cl").emit(Emit::Object),
        opencl("opencl/matmul.cl").emit(Emit::Assembly),
        opencl("opencl/histogram.cl").emit(Emit::Bitcode),
        opencl("application/particles.cl"),
        hip(&corpus("hiprtc/softmax.hip")),
        hip("__device__ __noinline__ int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); } __global__ void k(int *p) { *p = f(*p); }"),
        hip("__global__ void k() { asm volatile(\".set mark, 1\\n s_nop mark\"); }"),
        hip("struct S { int x; __device__ S() : x(threadIdx.x) {} }; __device__ S s; __global__ void k(int *p) { *p = s.x; }").flags("-fgpu-allow-device-init"),
        hip("__device__ int only_data[4] = {1, 2};"),
        build_for("gfx90a", &[("k.ll", &corpus("ir/row_norm.ll"))]),
    ];
    let alone: Vec<_> =
        jobs.iter().map(|job| own_compiler().cache_limit(0).finish().build(job).unwrap().bytes).collect();
    let one_worker = own_compiler().max_workers(1).finish();
    for at in (0..jobs.len()).chain((0..jobs.len()).rev()) {
        assert!(one_worker.build(&jobs[at]).unwrap().bytes == alone[at], "job {at}");
    }
}

#[test]
fn the_folder_and_the_cores_leave_no_trace() {
    let built = |prefix: &str, flags: &str| {
        let scratch = Scratch::new();
        scratch
            .write("k.cl", "#include \"all.h\"\nconstant char name[] = __FILE__;")
            .write("all.h", corpus("application/imaging.cl"));
        scratch.write("forced.h", "int forced(void) { return 1; }");
        let mut command = scratch.command(if prefix.is_empty() { "env" } else { "taskset" });
        command.args(prefix.split_whitespace()).arg(wavesmith_testkit::executable());
        command.args(format!("build k.cl --arch gfx1100 -include forced.h {flags}").split_whitespace());
        wavesmith_testkit::Finished::of(&mut command).succeeded();
        scratch.read("k.hsaco")
    };
    // SAFETY: this only reads which core the thread is on.
    let one_core = format!("-c {}", unsafe { libc::sched_getcpu() });
    for flags in ["", "-g"] {
        assert!(built("", flags) == built(&one_core, flags), "{flags}");
    }
}
