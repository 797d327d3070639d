//! No cache and no reuse changes a result: with all of them off, a job gives the same bytes.

use crate::support::*;
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    iter::repeat_n,
};
use wavesmith::{Build, Compiler, Diagnostic, Emit, Input, Stage};
use wavesmith_testkit::{Finished, Scratch, hiprtc_header};

const HIPRTC_FLAGS: &str = "-std=c++14 -nogpuinc -D__HIPCC_RTC__ -DHIP_VERSION_MAJOR=6 -DHIP_VERSION_MINOR=3 \
    -Wno-gnu-line-marker -include hiprtc_runtime.h";

/// hiprtc's header has used these templates itself, and defines the function for a failed assertion.
const USES_HEADERS_INSTANCES: &str = r#"__global__ void k(float4 *p, int2 *q) {
    *q = make_int2(1, 2); *p = make_float4(1, 2, 3, 4) + float4(0.0f, 0.0f, 1.0f, 2.0f);
    if (q[1].x) __assert_fail("false", "k.hip", 1, "k"); }"#;

/// A kernel that leaves the GPU open and has features of its own.
fn with_features(features: &str) -> String {
    format!("define amdgpu_kernel void @k() \"target-features\"=\"{features}\" {{ ret void }}")
}

/// Variables enough that some are likely to have the addresses of an earlier job's.
fn variables(attribute: &str) -> String {
    (0..40).map(|number| format!("{attribute} int v{number} = {number};\n")).collect()
}

/// Device variables that only host code uses, which Clang keeps in a set that is ordered by address.
fn used_by_the_host() -> String {
    let uses: String = (0..40).map(|number| format!("copy(&v{number});")).collect();
    variables("static __device__") + &format!("void copy(void *); void upload() {{ {uses} }}")
}

/// Jobs that change what a worker keeps, and plain ones that would show it. Most share a GPU, and so a machine.
fn odd_jobs(scratch: &Scratch) -> Vec<Build> {
    let source = |name: &str, text: &str| build_for("gfx90a", &[(name, text)]).working_dir(scratch.path(""));
    let opencl = |text: &str| source("k.cl", text);
    let hip = |text: &str| source("k.hip", text);
    let hiprtc = |name| hip(&corpus(name)).header("hiprtc_runtime.h", hiprtc_header()).flags(HIPRTC_FLAGS);
    let maths = || opencl(&corpus("opencl/maths.cl"));
    let sine = "kernel void k(global float *p) { *p = sin(*p); }";
    let gelu = "__global__ void k(T *p) { *p = tanhf(*p) * N; assert(*p); }";
    scratch.write("value.inc", ".set VALUE, 3").write("ignored.txt", "fun:*");
    scratch
        .write("forced.h", "inline __device__ __noinline__ const char *file() { return __builtin_FILE(); }");
    vec![
        opencl(FILL),
        opencl(FILL).flags("-Xclang -target-feature -Xclang -sramecc"),
        opencl(FILL).flags("-mcode-object-version=4"),
        opencl(FILL).flags("-mcode-object-version=6"),
        opencl(FILL).flags("-O0 -g"),
        opencl(FILL).flags("-ffunction-sections -fno-unique-section-names").emit(Emit::Object),
        opencl(FILL).flags("-mllvm -amdgpu-kernarg-preload-count=2"),
        opencl(FILL).flags("-mllvm -amdgpu-atomic-optimizer-strategy=DPP"),
        opencl(FILL).target("gfx90a:xnack-".parse().unwrap()),
        opencl(FILL).target("gfx11-generic".parse().unwrap()).flags("-mwavefrontsize64"),
        opencl(FILL).emit(Emit::Object),
        opencl(FILL).emit(Emit::Assembly),
        source("k.ll", &with_features("+xnack")),
        source("k.ll", &with_features("-xnack,+sramecc")),
        source("k.ll", &with_features("")),
        source("k.ll", &corpus("ir/row_norm.ll")),
        source("k.s", "s_endpgm").emit(Emit::Object),
        source("k.c", &variables("__attribute__((used, retain))")).emit(Emit::Object),
        source("k.c", &variables("")).emit(Emit::Object),
        source("k.c", "int f(int a) { return a + 1; }").flags("-fsanitize=undefined -fsanitize-trap=all").emit(Emit::Object),
        maths(),
        maths().flags("-cl-fast-relaxed-math"),
        maths().flags("-cl-denorms-are-zero -mllvm -amdgpu-prelink -mllvm -inline-threshold=0"),
        maths().flags("-g -O1"),
        maths().emit(Emit::Bitcode),
        opencl(sine),
        opencl(&format!("float __ocml_sin_f32(float x) {{ return x; }}\n{sine}")),
        opencl("kernel void k(global int *p) { printf(\"%d\", *p); }"),
        opencl("kernel void k(global int *p) { __asm volatile(\".include \\\"value.inc\\\"\\n s_nop VALUE\"); }"),
        opencl("kernel void k(global int *p) { __asm volatile(\"s_nop VALUE\"); }"),
        opencl("kernel void k(global int *p) { local int all[1 << 20]; all[*p] = 1; *p = all[p[1]]; }"),
        opencl("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#undef cl_khr_fp16\nfloat a(float x) { return fabs(x); }\n#define cl_khr_fp16 1\nkernel void k(global half *p) { *p = fabs(*p); }"),
        opencl(&corpus("application/particles.cl")),
        opencl(&corpus("huge/rounds.cl")).flags("-O2"),
        opencl(&corpus("huge/gemm.cl")),
        opencl("kernel void k(global int *p) { *p = N; }").flags("-DN=1 -DN=2 -DDIR=C:\\ -DM"),
        opencl("kernel void k(global int *p) { *p = N; }").flags("-DN=3 -Wp,-UN,-DN=4 -DM"),
        hip(gelu).flags("-DT=float -DN=4"),
        hip(gelu).flags("-DT=double -DN=2 -DNDEBUG"),
        hip(gelu).flags("-DT=float -DN=4 -g"),
        hip(gelu).flags("-DT=float -DN=4 -fgpu-rdc").emit(Emit::LlvmIr),
        hip("__global__ void k(const char **p) { *p = file(); }").flags("-g -include forced.h"),
        hip("struct S { int x; __device__ S() : x(threadIdx.x) {} }; __device__ S s; __global__ void k(int *p) { *p = s.x; }").flags("-fgpu-allow-device-init"),
        hip("__device__ int only_data[4] = {1, 2};"),
        hip(&used_by_the_host()),
        hip(&used_by_the_host()).flags("-g -fgpu-rdc").emit(Emit::LlvmIr),
        hiprtc("hiprtc/softmax.hip"),
        hiprtc("hiprtc/warp_sum.hip").flags("-g"),
        hiprtc("hiprtc/warp_sum.hip").flags("-Xclang -disable-llvm-passes -Wall").emit(Emit::LlvmIr),
        hip(USES_HEADERS_INSTANCES).header("hiprtc_runtime.h", hiprtc_header()).flags(HIPRTC_FLAGS).flags("-O0"),
    ]
}

/// The bytes, if the build succeeds, and what it says.
fn outcome(compiler: &Compiler, job: &Build) -> (Option<Vec<u8>>, Vec<Diagnostic>) {
    match compiler.build(job) {
        Ok(output) => (Some(output.bytes), output.diagnostics),
        Err(error) => (None, error.diagnostics),
    }
}

fn shuffled(count: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by_key(|position| {
        let mut hasher = DefaultHasher::new();
        (seed, position).hash(&mut hasher);
        hasher.finish()
    });
    order
}

#[test]
fn a_shuffled_mix_of_odd_jobs_gives_the_same_bytes_both_ways() {
    let scratch = Scratch::new();
    let jobs = odd_jobs(&scratch);
    let unaided = own_compiler().finish();
    let expected: Vec<_> =
        jobs.iter().map(|job| outcome(&unaided, &job.clone().flags("--no-reuse"))).collect();
    // One names a symbol that only another job's assembly sets, and one needs too much LDS.
    assert_eq!(expected.iter().filter(|(bytes, _)| bytes.is_none()).count(), 2);

    // Each round has a new worker and what the earlier ones left on disk. The last finds results there too.
    // A worker that has had the same flags twice begins the next compile ahead.
    for (seed, keeps_results, repeats) in [(1, false, 1), (2, false, 3), (3, true, 1), (4, true, 1)] {
        let one_worker =
            own_compiler().max_workers(1).cache_dir(scratch.path("cache")).cache(keeps_results).finish();
        for position in shuffled(jobs.len(), seed).into_iter().flat_map(|it| repeat_n(it, repeats)) {
            let (bytes, diagnostics) = outcome(&one_worker, &jobs[position]);
            assert_eq!(diagnostics, expected[position].1, "job {position} with seed {seed}");
            assert!(bytes == expected[position].0, "job {position} with seed {seed}");
        }
    }
}

#[test]
fn a_compile_that_was_begun_ahead_sees_its_own_source_and_files() {
    let scratch = Scratch::new();
    let one_worker = own_compiler().max_workers(1).cache(false).finish();
    let unaided = own_compiler().finish();
    let long = format!("{}__global__ void k(int *p) {{ *p = __LINE__; }}", "// A comment.\n".repeat(5000));
    let sources = [
        "__global__ void k(int *p) { *p = 1; }",
        "__global__ void k(int *p) { *p = 2; }",
        &long,
        "",
        "__global__ void k(int *p) { int unused; *p = sinf(1, 2); }",
        "__global__ void k(int *p) { p == 0; } int sinf;",
        "__global__ void k(const char **p) { *p = __FILE__ __BASE_FILE__; __asm volatile(\"s_bad\"); }",
        "#pragma clang diagnostic pop\n__global__ void k() {",
        "#include <late.h>\n__global__ void k(int *p) { *p = LATE; }",
    ];
    let mut failures = Vec::new();
    for has_folder in [false, true] {
        for source in sources {
            let job = build_for("gfx1100", &[("k.hip", source)]).working_dir(scratch.path(""));
            let job = job.flags("-Wall -Ilate --hip-headers=light");
            let got = outcome(&one_worker, &job);
            assert!(got == outcome(&unaided, &job.flags("--no-reuse")), "{has_folder}: {source}");
            failures.push(got.0.is_none());
        }
        scratch.write("late/late.h", "#define LATE 3");
    }
    assert_eq!([failures[sources.len() - 1], failures[2 * sources.len() - 1]], [true, false]);
}

#[test]
fn a_compile_that_was_begun_ahead_outlasts_jobs_with_other_flags() {
    let one_worker = own_compiler().max_workers(1).cache(false).finish();
    let job = build_for("gfx1100", &[("k.cl", FILL)]);
    let other = build_for("gfx90a", &[("k.hip", "int x;")]).emit(Emit::Preprocessed);
    let expected = outcome(&own_compiler().finish(), &job.clone().flags("--no-reuse"));
    for round in 0..8 {
        assert!(outcome(&one_worker, &job) == expected, "round {round}");
        one_worker.build(&other.clone().flags(&format!("-ftemplate-depth={}", 100 + round))).unwrap();
    }
}

/// Sources whose modules differ from what their bitcode is read as, in the order of uses or in more.
fn first_steps() -> Vec<Build> {
    let source = |name: &str, text: &str| build_for("gfx90a", &[(name, text)]).emit(Emit::Bitcode);
    let unoptimized = |text: &str| source("k.hip", text).flags("-Xclang -disable-llvm-passes");
    let calling = |declaration: &str, call: &str| {
        unoptimized(&format!(
            "extern \"C\" __device__ {declaration}; __global__ void k(int *p) {{ *p = {call}; }}"
        ))
    };
    // Clang numbers the strings, and LLVM the tables that it makes of the switches.
    let clashing_names = r#"__global__ void k(int *p, const char **s) {
        s[0] = "a"; s[1] = "b"; s[2] = "c";
        switch (p[0]) { case 0: p[2] = 5; break; case 1: p[2] = 9; break; case 2: p[2] = 2; break; default: p[2] = 1; }
        __shared__ int one[64], other[64];
        one[p[3]] = other[p[4]] = 1; __syncthreads(); p[5] = one[p[6]] + other[p[7]];
        printf("%d %s", p[8], s[3]); printf("%d", p[9]); }"#;
    let files = ["opencl/maths.cl", "application/algorithms.cl", "application/imaging.cl"];
    let mut steps: Vec<_> = files.iter().map(|name| source("k.cl", &corpus(name))).collect();
    steps.extend([
        unoptimized(&corpus("hip/row_max.hip")).flags("-nogpuinc"),
        unoptimized(clashing_names),
        unoptimized(clashing_names).flags("-g"),
        unoptimized(clashing_names).flags("-fno-discard-value-names"),
        calling(r#"int old(int) __asm("llvm.amdgcn.readfirstlane")"#, "old(*p)"),
        calling(r#"int wrong(int, int) __asm("llvm.amdgcn.workitem.id.x")"#, "wrong(1, 2)"),
    ]);
    steps
}

#[test]
fn a_module_that_is_kept_for_the_next_step_gives_what_its_bitcode_gives() {
    let (one_worker, unaided) =
        (own_compiler().max_workers(1).cache(false).finish(), own_compiler().finish());
    for backend in ["--backend=llvm", "--backend=fast"] {
        let mut failures = 0;
        for (position, first) in first_steps().into_iter().enumerate() {
            let bitcode = one_worker.build(&first.flags(backend)).unwrap().bytes;
            let last =
                Build::new("gfx90a".parse().unwrap()).input(Input::new("k.bc", bitcode)).flags(backend);
            let kept = outcome(&one_worker, &last);
            assert!(kept == outcome(&unaided, &last.flags("--no-reuse")), "job {position} with {backend}");
            failures += usize::from(kept.0.is_none());
        }
        // One calls an intrinsic with the wrong arguments.
        assert_eq!(failures, 1);
    }
}

#[test]
fn variables_that_the_host_uses_keep_their_values() {
    let ir = build("k.hip", &used_by_the_host()).text(Emit::LlvmIr);
    for number in 0..40 {
        assert_mentions(
            &ir,
            &[&format!("v{number} = addrspace(1) externally_initialized global i32 {number},")],
        );
    }
}

#[test]
fn a_functions_xnack_and_sramecc_stay_in_its_own_job() {
    let one_worker = own_compiler().max_workers(1).finish();
    let target_of = |features| {
        let code =
            one_worker.build(&build_for("gfx90a", &[("k.ll", &with_features(features))])).unwrap().bytes;
        let notes = shown_by("llvm-readelf-22 --notes", &code);
        let target = notes.lines().find_map(|line| line.split_once("amdgcn-amd-amdhsa--")).unwrap().1;
        target.trim_end_matches('\'').to_owned()
    };
    assert_eq!(
        ["+xnack", "", "-sramecc", "", "-xnack"].map(target_of),
        ["gfx90a:xnack+", "gfx90a", "gfx90a:sramecc-", "gfx90a", "gfx90a:xnack-"]
    );
}

#[test]
fn without_reuse_the_cache_is_neither_filled_nor_read() {
    let scratch = Scratch::new();
    scratch.write("k.hip", "__global__ void k(float *p) { *p = sinf(*p); }");
    let built = |reuse| {
        let mut command = scratch.command("wavesmith");
        command.args("build k.hip --arch gfx1100 --timings".split(' ')).env_remove("WAVESMITH_CACHE");
        let finished =
            Finished::of(command.env("WAVESMITH_CACHE_DIR", "cache").env("WAVESMITH_REUSE", reuse));
        assert_eq!(finished.status, Some(0), "{}", finished.stderr);
        (finished.stderr.contains(&Stage::FrontEnd.to_string()), scratch.read("k.hsaco"))
    };
    let (compiled, bytes) = built("0");
    assert!(compiled && !scratch.path("cache").exists());
    assert!(["1", "1", "0"].map(built) == [true, false, true].map(|compiled| (compiled, bytes.clone())));
}
