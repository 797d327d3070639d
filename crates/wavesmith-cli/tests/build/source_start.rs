//! With the full headers, the includes that a source starts with are precompiled unasked, which must not show.

use crate::support::*;
use std::path::PathBuf;
use wavesmith::{Build, Compiler, Diagnostic, Emit, Input};
use wavesmith_testkit::Scratch;

const PROGRAM: &str = r#"// A licence.
#include <assert.h>
#define WIDTH 64
#include "own.h"
#include <hip/hip_runtime.h>

auto twice = [](int x) { return 2 * x; };
template <class F> __global__ void apply(int *p, F f) { assert(p); *p = f(*p) + warpSize + std::min(*p, WIDTH); }
int main() {
  std::vector<int> numbers(4);
  hipDeviceSynchronize();
  apply<<<1, WIDTH>>>(numbers.data(), twice);
  std::cout << half_of(numbers.size());
}"#;
const OWN_HEADER: &str =
    "#include <iostream>\n#include <vector>\ninline int half_of(int n) { int unused; return n / 2; }";

/// Without HIP's own headers, so that each case is quick.
const BARE: &str = "--hip-headers=full -nogpuinc -Ilib -D__device__=__attribute__((device)) \
    -D__host__=__attribute__((host)) -D__global__=__attribute__((global))";

type Outcome = (Option<(Vec<u8>, Vec<PathBuf>)>, Vec<Diagnostic>);

fn outcome(compiler: &Compiler, build: &Build) -> Outcome {
    match compiler.build(build) {
        Ok(output) => (Some((output.bytes, output.dependencies)), output.diagnostics),
        Err(error) => (None, error.diagnostics),
    }
}

struct Project {
    scratch: Scratch,
    compiler: Compiler,
}

impl Project {
    fn new() -> Self {
        let scratch = Scratch::new();
        let compiler = own_compiler().cache_dir(scratch.path("cache")).finish();
        Self { scratch, compiler }
    }

    /// A build for the device, and one for the host.
    fn sides(&self, name: &str, source: &str, flags: &str) -> [Build; 2] {
        self.scratch.write(name, source);
        let input = Input::read_from(name.into(), source);
        [link(&[]), Build::default().for_host().emit(Emit::Object)]
            .map(|build| build.input(input.clone()).flags(flags).working_dir(self.scratch.path("")))
    }

    fn cached_bytes(&self) -> u64 {
        self.compiler.cache().unwrap().usage().unwrap()[1].bytes
    }

    #[track_caller]
    fn same_as_text(&self, build: &Build, what: &str) -> Outcome {
        let expected = outcome(&self.compiler, &build.clone().flags("--no-reuse"));
        // The worker has just ended, so the second build finds on disk what the first left.
        for _ in 0..2 {
            let (made, diagnostics) = outcome(&self.compiler, build);
            assert_eq!(diagnostics, expected.1, "{what}");
            assert_eq!(made.as_ref().map(|it| &it.1), expected.0.as_ref().map(|it| &it.1), "{what}");
            assert!(made == expected.0, "{what}");
        }
        expected
    }
}

#[test]
fn a_real_program_comes_out_as_from_text_and_shares_its_headers() {
    let project = Project::new();
    project.scratch.write("own.h", OWN_HEADER);
    let moved = format!("/* Another\n   licence. */\n\n{PROGRAM}");
    for side in 0..2 {
        let before = project.cached_bytes();
        let flags = "--hip-headers=full -Wall";
        let (made, diagnostics) = project.same_as_text(&project.sides("a.hip", PROGRAM, flags)[side], "");
        assert!(made.is_some() && diagnostics.len() >= 2, "{diagnostics:?}");
        // The forced header alone is half of this.
        let after = project.cached_bytes();
        assert!(after > before + 10_000_000);

        let other = project.sides("b.hip", &moved, &format!("{flags} -DUNMENTIONED"));
        let diagnostics = outcome(&project.compiler, &other[side]).1;
        assert_mentions(&diagnostics[0].to_string(), &["own.h:3:", "b.hip:7:10"]);
        assert_eq!(project.cached_bytes(), after);
    }
}

#[test]
fn even_the_unoptimised_ir_of_a_real_program_is_the_same() {
    let project = Project::new();
    project.scratch.write("own.h", OWN_HEADER);
    let flags = "--hip-headers=full -w -fgpu-rdc -Xclang -disable-llvm-passes";
    let [device, _] = project.sides("a.hip", PROGRAM, flags);
    assert!(project.same_as_text(&device.emit(Emit::LlvmIr), "").0.is_some());
}

#[test]
fn a_kernel_that_is_launched_through_the_cpp_library_is_made() {
    let project = Project::new();
    let header = r#"#include <functional>
        template <class T> __global__ void fill(T *p) { *p = 7; }
        struct Launch { template <class T> void operator()(T *p) const { fill<<<1, 1>>>(p); } };
        template <class T> void launch(T *p) { std::invoke(Launch(), p); }
        template void launch(int *);"#;
    project.scratch.write("own.h", header);
    // The library's own code has used these members of its strings, and Clang must not miss their definitions.
    let source = r#"#include "own.h"
        #include <random>
        int main() { return std::u16string(u"text", 2).size() + std::to_string(1).size() + std::betaf(1, 2); }"#;
    for standard in ["c++17", "c++20"] {
        let [device, _] = project.sides(
            "k.hip",
            source,
            &format!("-std={standard} -Wno-everything -Wsystem-headers -Wundefined-inline"),
        );
        let (made, diagnostics) = project.same_as_text(&device, standard);
        assert_eq!(diagnostics, []);
        assert_eq!(run(&made.unwrap().0, [0]), [7]);
    }
}

#[test]
fn a_change_in_what_the_start_includes_is_seen() {
    let project = Project::new();
    let source = "#include \"value.h\"\n#include <other.h>\n__global__ void k(int *p) { *p = VALUE; }";
    project.scratch.write("lib/other.h", "");
    let [device, _] = project.sides("src/k.hip", source, BARE);
    for (name, value) in [("lib/value.h", 1), ("lib/value.h", 2), ("src/value.h", 3)] {
        project.scratch.write(name, format!("#define VALUE {value}"));
        let (bytes, dependencies) = project.same_as_text(&device, name).0.unwrap();
        assert!(run(&bytes, [0]) == [value] && dependencies.contains(&name.into()));
    }
}

#[test]
fn odd_starts_come_out_as_from_text() {
    let doubtful = "int on_host(); __device__ int on_device();\n\
        inline __host__ __device__ int both() { return on_host() + on_device(); }\n\
        inline __host__ __device__ int outer() { return false ? both() : 1; }";
    let ordered = "extern int g; static int a = g; static int b = a;\n#define VALUE 1";
    // What the source has before the include, the header, what follows the include, and flags.
    let cases = [
        ("", "constexpr int VALUE = __COUNTER__;", "static_assert(__COUNTER__ == 1);", ""),
        ("", "constexpr int VALUE = sizeof(__BASE_FILE__) + __INCLUDE_LEVEL__;", "", ""),
        ("\n\n#if __LINE__ == 3\n#define VALUE 3\n#endif\n", "", "", ""),
        ("#line 50\n", "#warning here\n#define VALUE __LINE__", "", ""),
        ("// a\n\n#define VALUE \\\n (1 << 40)\n", "", "", ""),
        ("/**/\n#define VALUE 1\n", "#define VALUE 2", "#define VALUE 3", ""),
        ("#define UNUSED\n#define VALUE 1\n", "", "", "-Wunused-macros"),
        ("#ifndef GUARD\n#define GUARDS\n", "#define VALUE 1", "#endif\n", ""),
        ("", "class C { int n; public: C(); };\n#define VALUE 1", "C::C() {}", "-Wall"),
        ("", "static int unused() { return 1; }\n#define VALUE 1", "", "-Wall"),
        ("", doubtful, "#define VALUE 1", ""),
        ("", doubtful, "#define VALUE outer()\nint host() { return outer(); }", ""),
        ("", ordered, "int last() { return b + a; }", ""),
        ("", "int host() { return 1; }\n__global__ void first() {}\n#define VALUE 1", "", ""),
        ("", "__device__ int VALUE = 4;", "", ""),
        ("", "#pragma message(\"a\")\n#pragma GCC warning \"b\"\n#define VALUE 1", "", ""),
        ("", "#pragma pack(1)", "struct P { char c; int i; };\n#define VALUE sizeof(P)", ""),
        (
            "",
            "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wshift-count-overflow\"",
            "#pragma GCC diagnostic pop\n#define VALUE (1 << 40)",
            "-Wno-unknown-pragmas",
        ),
        ("", "#ifndef VALUE\n#error no\n#endif", "", "-DVALUE=2"),
        ("", "constexpr int VALUES = 1;", "", ""),
        ("", "#include <missing.h>", "", ""),
        ("", "namespace n { struct S {}; } using n::S;\n#define VALUE 1", "", "-g"),
        (
            "",
            "inline __device__ int f() { return __builtin_LINE(); }\n#define VALUE f()",
            "",
            "-gline-tables-only",
        ),
    ];
    let project = Project::new();
    let launches = "struct dim3 { unsigned x, y, z; };\n\
        extern \"C\" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);";
    project.scratch.write("lib/launches.h", launches);
    for (before, header, after, flags) in cases {
        project.scratch.write("lib/h.h", header);
        let source = format!(
            "{before}#include <launches.h>\n#include <h.h>\n{after}\n__global__ void k(int *p) {{ *p = VALUE; }}"
        );
        for build in project.sides("k.hip", &source, &format!("{BARE} {flags}")) {
            project.same_as_text(&build, &format!("{header}\n----\n{source}"));
        }
    }
}
