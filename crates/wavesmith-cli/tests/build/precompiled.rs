//! Forced headers are precompiled unasked, which must not show.

use crate::support::*;
use wavesmith::{Build, Compiler, Emit};
use wavesmith_testkit::{Scratch, compiler, hiprtc_header, hiprtc7_header};

const KERNEL: &str = "extern \"C\" __global__ void k(int *p) { *p = value() + OWN; }";

fn forcing(header: &str, flags: &str) -> Build {
    build("k.hip", KERNEL).header("forced.h", header).flags("-include forced.h").flags(flags)
}

fn value_of(compiler: &Compiler, build: &Build) -> i32 {
    run(&compiler.build(build).unwrap().bytes, [0])[0]
}

fn headers_on_disk(compiler: &Compiler) -> u64 {
    compiler
        .cache()
        .unwrap()
        .usage()
        .unwrap()
        .iter()
        .find(|usage| usage.kind == "precompiled headers")
        .unwrap()
        .entries
}

#[test]
fn only_a_macro_that_the_header_mentions_rebuilds_it() {
    let scratch = Scratch::new();
    let header = "#ifndef BASE\n#define BASE 0\n#endif\ninline __device__ int value() { return BASE; } // OWN is not code here";
    // Each has a new worker, so what is not rebuilt comes from the disk.
    let built = |flags| {
        let compiler = own_compiler().cache_dir(scratch.path("")).finish();
        (value_of(&compiler, &forcing(header, flags)), headers_on_disk(&compiler))
    };
    let (value, first) = built("-DOWN=1");
    assert!(value == 1 && first > 0);
    assert_eq!(built("-DOWN=2 -DOTHER"), (2, first));
    let (value, second) = built("-DOWN=2 -DBASE=10");
    assert!(value == 12 && second > first);
    assert_eq!(built("-DBASE=10 -DOWN=3"), (13, second));
    assert_eq!(built("-DBASE=20 -DOWN=3").0, 23);
    assert_eq!(built("-DBASE=20 -UBASE -DOWN=3").0, 3);
}

#[test]
fn a_macro_is_found_however_the_header_reaches_it() {
    let headers = [
        ("#define JOIN(a, b) a##b\ninline __device__ int value() { return JOIN(PAS, TED); }", "-DPASTED="),
        ("#ifdef OUTER\ninline __device__ int value() { return INNER; }\n#endif", "-DOUTER -DINNER="),
        ("inline __device__ int value() { return FIRST; }", "-DFIRST=SECOND -DSECOND="),
        (
            "#ifndef NEEDED\n#error no\n#endif\ninline __device__ int value() { return NEEDED(); }",
            "-DNEEDED()=",
        ),
        ("#define LATER LAZY\n#define value() LATER", "-DLAZY="),
    ];
    for (header, flags) in headers {
        for value in [5, 6] {
            assert_eq!(
                value_of(compiler(), &forcing(header, &format!("-DOWN=0 {flags}{value}"))),
                value,
                "{header}"
            );
        }
    }
}

#[test]
fn the_built_in_header_sees_ndebug() {
    let needs_hostcall = |flags| {
        kernel(
            &build("k.hip", "extern \"C\" __global__ void k(int *p) { assert(*p); }").flags(flags).bytes(),
            "k",
        )
        .needs_hostcall
    };
    assert_eq!(["", "-DNDEBUG", ""].map(needs_hostcall), [true, false, true]);
}

#[test]
fn a_change_in_what_the_header_reads_is_seen() {
    let scratch = Scratch::new();
    let build = forcing("#include <inner.h>", "-DOWN=0 -Ifirst -Isecond").working_dir(scratch.path(""));
    let defining = |value| format!("inline __device__ int value() {{ return {value}; }}");
    for (name, value) in [("second/inner.h", 1), ("second/inner.h", 2), ("first/inner.h", 3)] {
        scratch.write(name, defining(value));
        let output = compiler().build(&build).unwrap();
        assert_eq!((run(&output.bytes, [0]), output.dependencies), ([value], vec![name.into()]));
    }
    assert_eq!(value_of(compiler(), &build.header("inner.h", defining(4))), 4);
}

#[test]
fn a_users_own_hip_header_takes_the_place_of_ours() {
    let scratch = Scratch::new();
    let build = build(
        "k.hip",
        "extern \"C\" __attribute__((global)) void k(int *p) {\n#ifdef THEIRS\n*p = 1;\n#endif\n}",
    )
    .flags("-Irocm")
    .working_dir(scratch.path(""));
    assert_eq!(value_of(compiler(), &build), 0);
    scratch.write("rocm/hip/hip_runtime.h", "#define THEIRS");
    assert_eq!(value_of(compiler(), &build), 1);
}

#[test]
fn the_headers_diagnostics_are_given_every_time() {
    let warns = forcing("#warning careful\ninline __device__ int value() { return 1; }", "-DOWN=0");
    let fails = forcing("\ninline __device__ int value() { return missing; }", "-DOWN=0");
    // An error only if the function is emitted for the GPU.
    let doubtful =
        "int on_host();\ninline __host__ __device__ int both() { return on_host(); }\n#define value()";
    for _ in 0..2 {
        assert_mentions(
            &compiler().build(&warns).unwrap().diagnostics[0].to_string(),
            &["forced.h:1:2", "careful"],
        );
        assert_mentions(&fails.error(), &["forced.h:2:40", "missing"]);
        assert_eq!(value_of(compiler(), &forcing(doubtful, "-DOWN=4")), 4);
        assert_mentions(
            &forcing(doubtful, "-DOWN=both()").error(),
            &["forced.h:2:", "__host__ function 'on_host'"],
        );
    }
}

#[test]
fn what_the_preprocessor_counts_carries_on() {
    let header = "#pragma once\ninline __device__ int value() { return 100 + __COUNTER__; }";
    let source =
        "#include \"forced.h\"\nextern \"C\" __global__ void k(int *p) { *p = value() + 10 * __COUNTER__; }";
    assert_eq!(
        value_of(compiler(), &build("k.hip", source).header("forced.h", header).flags("-include forced.h")),
        110
    );
}

#[test]
fn debug_information_names_the_header_as_the_user_did() {
    let scratch = Scratch::new();
    scratch.write("inc/forced.h", "inline __device__ __noinline__ int value() { return 1; }");
    let code = build("k.hip", KERNEL)
        .flags("-g -O0 -DOWN=0 -include inc/forced.h")
        .working_dir(scratch.path(""))
        .bytes();
    let lines = shown_by("llvm-dwarfdump-22", &code);
    assert!(lines.contains("inc/forced.h\")") && !lines.contains("<cwd>"), "{lines}");
}

#[test]
fn a_forced_header_means_what_its_text_does() {
    let wrapper = "template <class T> __device__ int w(T) { return 1; }\ntemplate <class T> __device__ int f(T t) { return w(t); }";
    let overload = format!("struct S {{}};\n{wrapper}\ninline __device__ int use() {{ return f(S{{}}); }}");
    let tile = "template <class T> struct Tile { static const int n = 8; };\n\
        template <class T> __device__ int f() { return Tile<T>::n; }\ninline __device__ int use() { return f<int *>(); }";
    let lambda = "template <class F> __device__ int call(F f) { return f(); }\nconstexpr auto one = [] { return 1; };\n\
        inline __device__ int first() { return call(one); }";
    // The header, what the source has before its kernel, and an expression with its value.
    let cases = [
        (&*overload, "__device__ int w(S) { return 2; }", "use()", 2),
        (tile, "template <> struct Tile<int *> { static const int n = 32; };", "use()", 32),
        (tile, "template <class T> struct Tile<T *> { static const int n = 16; };", "use()", 16),
        (lambda, "constexpr auto two = [] { return 2; };", "first() + 10 * call(two)", 21),
        ("#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 2", "#pragma pop_macro(\"N\")", "N", 1),
        ("#define N 1\n_Pragma(\"push_macro(\\\"N\\\")\")\n#undef N", "#pragma pop_macro(\"N\")", "N", 1),
        (
            "#pragma clang fp eval_method(double)",
            "__device__ volatile float a = 1e8f, b = 1;",
            "(a + b) - a",
            1,
        ),
        ("#pragma pack(push, 1)", "struct P { char c; int i; };\n#pragma pack(pop)", "sizeof(P)", 5),
        (
            "#pragma redefine_extname f g",
            "extern \"C\" { __device__ int f(); __device__ int g() { return 3; } }",
            "f()",
            3,
        ),
        (
            "#pragma clang force_cuda_host_device begin",
            "int f() { return 4; }\n#pragma clang force_cuda_host_device end",
            "f()",
            4,
        ),
        ("#undef __has_include", "#ifdef __has_include\n#define N 1\n#else\n#define N 2\n#endif", "N", 2),
        ("namespace open {", "constexpr int n = 6; }", "open::n", 6),
    ];
    for (header, before, expression, expected) in cases {
        let source = format!("{before}\n__global__ void k(int *p) {{ *p = {expression}; }}");
        let build = build("k.hip", &source).header("f.h", header).flags("-w -include f.h");
        assert_eq!(run(&build.bytes(), [0]), [expected], "{header}");
    }
}

#[test]
fn a_forced_header_gives_the_bytes_that_its_text_does() {
    let kernel = "__global__ void k(float *p) { p[0] = p[1] * p[2] + p[3]; }";
    let cases = [
        ("static __constant__ int table[4]; void copy(void *); inline void upload() { copy(table); }", ""),
        (
            "#pragma GCC visibility push(protected)\n",
            "__device__ int f() { return 1; }\n#pragma GCC visibility pop",
        ),
        ("#pragma clang fp contract(off)", ""),
        ("__global__ void first(int *p) { p[blockIdx.x] = threadIdx.x; }", ""),
        (
            "extern \"C\" __device__ int other() __attribute__((alias(\"f\"), used));",
            "extern \"C\" __device__ int f() { return 1; }",
        ),
        ("#pragma clang section data=\"own\"", "__device__ int datum = 1;"),
        ("namespace n { struct S {}; } using n::S; using namespace n;", ""),
        ("static __device__ int filled;", "void copy(void *); void upload() { copy(&filled); }"),
        (
            "template <int> __global__ void other() {}\ninline void *address() { return (void *)other<1>; }",
            "",
        ),
    ];
    for (header, before) in cases {
        let build =
            build("k.hip", &format!("{before}\n{kernel}")).header("f.h", header).flags("-g -include f.h");
        assert!(build.bytes() == build.flags("--no-reuse").bytes(), "{header}");
    }
}

fn as_hiprtc(source: &str, header: Vec<u8>) -> Build {
    build("k.hip", source)
        .header("hiprtc_runtime.h", header)
        .flags("-nogpuinc -D__HIPCC_RTC__ -w -include hiprtc_runtime.h")
}

/// Unnamed classes are numbered in symbols' names, and hiprtc 7's `warpSize` is of the first.
#[test]
fn the_class_of_warp_size_keeps_its_number() {
    for sum in ["other + twice(*p) + warpSize", "warpSize + twice(*p) + other", "twice(other)"] {
        let source = format!(
            "__device__ const struct {{ __device__ __noinline__ operator int() const {{ return 7; }} }} other{{}};
             __device__ const auto twice = [](int x) {{ return 2 * x; }};
             __global__ void k(int *p) {{ *p = {sum}; }}"
        );
        let build =
            as_hiprtc(&source, hiprtc7_header()).flags("-O0 -Xclang -disable-llvm-passes").emit(Emit::LlvmIr);
        assert!(build.clone().bytes() == build.flags("--no-reuse").bytes(), "{sum}");
    }
}

#[test]
fn the_built_in_header_and_hiprtcs_are_precompiled() {
    let scratch = Scratch::new();
    let compiler = own_compiler().cache_dir(scratch.path("")).finish();
    let size = || compiler.cache().unwrap().usage().unwrap()[1].bytes;
    let [older, newer] = [hiprtc_header(), hiprtc7_header()].map(|header| as_hiprtc("", header));
    // Even before a header that cannot be, and with debug information.
    for build in [build("k.hip", ""), older, newer] {
        let before = size();
        compiler.build(&build.header("f.h", "#pragma pack(1)").flags("-g -include f.h")).unwrap();
        // The record of a header that was not precompiled takes a tenth of this.
        assert!(size() > before + 600_000);
    }
}

#[test]
fn only_macros_that_configure_the_built_in_header_reach_it() {
    let scratch = Scratch::new();
    scratch.write("scale.h", "#if N == 4\n#define SCALE N\n#endif");
    let source = "__global__ void k(T *p) { *p = max(*p, 1.0f) * SCALE + M_PI; }";
    let macros = "-DT=float -DN=4 -Dx=1 -Dtype=1 -Dvalue=1 -Duint=int -D__T=1 -D_Tp=1 -DM_PI=3 -Werror";
    for flags in ["-DSCALE=4", "-DSCALE=4 --no-reuse", "-include scale.h", "-imacros scale.h"] {
        let build = build("k.hip", source).flags(macros).flags(flags).working_dir(scratch.path(""));
        assert_eq!(run(&build.bytes(), [2f32]), [11.0], "{flags}");
    }
    // A header that takes its place is the user's own, and sees them all.
    scratch.write("rocm/hip/hip_runtime.h", "constexpr int seen = N;");
    let build = build("k.hip", "__attribute__((global)) void k(int *p) { *p = seen; }").flags("-Irocm -DN=4");
    assert_eq!(run(&build.working_dir(scratch.path("")).bytes(), [0]), [4]);
}
