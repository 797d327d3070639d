//! What a kernel prints arrives, however the kernel ends.

use crate::support::*;
use wavesmith::PrintfKind::{Buffered, Hostcall};
use wavesmith::run::{Argument, FaultKind, Launch, RunOptions, Warning};
use wavesmith::{CodeObjectVersion, PrintfKind};
use wavesmith_testkit::assert_has;

fn hip_printing(gpu: &str, kind: PrintfKind, source: &str) -> Vec<u8> {
    compile(&build(gpu, "k.hip", source).printf(kind))
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn opencl_prints_scalars_vectors_and_strings() {
    let source = r#"kernel void k(global uint *p) {
        int me = get_global_id(0);
        printf("%d: %5.2f %#lx %s %c|%v4hld|%2.1v3hlf|%v2hhx\n", me, me * 0.5f, 1ul << 40, "text", 'a' + me % 2,
               (int4)(me, -2, 3, 4), (float3)(1, 2.5f, me), (uchar2)(0xab, me));
    }"#;
    let line = |me: usize| {
        let (half, letter) = (me as f32 / 2.0, ["a", "b"][me % 2]);
        format!("{me}: {half:5.2} 0x10000000000 text {letter}|{me},-2,3,4|1.0,2.5,{me}.0|ab,{me:x}\n")
    };
    for gpu in GPUS.into_iter().chain(["gfx90a -O0", "gfx1100 -O0 -mwavefrontsize64"]) {
        let ran = run_on(&opencl(gpu, source), 70, &mut [0]);
        ran.completed();
        assert_eq!(ran.stdout, lines(70, line), "{gpu}");
    }
}

#[test]
fn hip_prints_the_same_through_hostcall_and_through_the_buffer() {
    let source = r#"__global__ void k(const char *format) {
        int me = threadIdx.x;
        printf("%3d %-6s|%.3e %lld %*d %hhd %s\n", me, me & 1 ? "odd" : "even", me * 1.5, -(1ll << 40), 4, 7, -3,
               "a string that is far longer than the fifty-six bytes that one packet can carry");
        __syncthreads();
        if (me == 0) printf(format, 12);
    }"#;
    let line = |me: usize| {
        let number = format!("{:.3e}", me as f64 * 1.5).replace('e', "e+0");
        format!(
            "{me:3} {:6}|{number} -1099511627776    7 -3 \
             a string that is far longer than the fifty-six bytes that one packet can carry\n",
            ["even", "odd"][me % 2]
        )
    };
    for gpu in GPUS.into_iter().chain(["gfx803 -O0", "gfx1201 -O0"]) {
        for kind in [Hostcall, Buffered] {
            let launch = Launch::new().block([70]).arg(Argument::read_only(b"given %d\n\0"));
            let ran = run(&hip_printing(gpu, kind, source), launch);
            ran.completed();
            assert_eq!(sorted(&ran.stdout), sorted(&(lines(70, line) + "given 12\n")), "{gpu}, {kind:?}");
        }
    }
}

#[test]
fn both_transports_work_in_every_version() {
    use CodeObjectVersion::*;
    for version in [V4, V5, V6] {
        for kind in [Hostcall, Buffered] {
            let build =
                build("gfx90a", "k.hip", "__global__ void k() { printf(\"%d\\n\", 5); }").printf(kind);
            assert_eq!(run(&compile(&build.code_object_version(version)), Launch::new()).stdout, "5\n");
        }
    }
}

#[test]
fn no_line_is_lost_when_many_work_groups_print_on_several_threads() {
    let source = r#"__global__ void k(int spin) {
        for (volatile int i = 0; i < spin; i = i + 1) {}
        printf("%u\n", blockIdx.x * blockDim.x + threadIdx.x);
    }"#;
    for kind in [Hostcall, Buffered] {
        let launch = Launch::new().grid([400]).block([40]).arg(Argument::value(700));
        let ran = run_with(&hip_printing("gfx1100", kind, source), launch, RunOptions::new().threads(4));
        ran.completed();
        assert!(sorted(&ran.stdout) == sorted(&lines(16_000, |item| format!("{item}\n"))), "{kind:?}");
    }
}

#[test]
fn a_failed_assertion_shows_its_place_after_all_that_was_printed() {
    let source = "#include <assert.h>\n__global__ void k(int *p) {\n\
                  printf(\"before %d\\n\", (int)threadIdx.x);\nassert(p[threadIdx.x] == 0);\n}";
    for gpu in GPUS {
        for kind in [Hostcall, Buffered] {
            let ran = run_on(&hip_printing(gpu, kind, source), 3, &mut [0, 1, 0]);
            assert_eq!(ran.stdout, "before 0\nbefore 1\nbefore 2\n", "{gpu}, {kind:?}");
            assert_eq!(
                ran.stderr,
                "k.hip:4: void k(int *): Device-side assertion `p[threadIdx.x] == 0' failed.\n"
            );
            assert_eq!((&ran.fault().kind, ran.fault().lane), (&FaultKind::Trap, Some(1)));
        }
    }
}

#[test]
fn an_abort_in_the_manner_of_kokkos_shows_its_message() {
    let source =
        "#include <assert.h>\n__global__ void k() { __assert_fail(\"View bounds error\", \"\", 0, \"\"); }";
    let ran = run(&hip("gfx942", source), Launch::new());
    assert_eq!((&*ran.stderr, &ran.fault().kind), ("View bounds error\n", &FaultKind::Trap));
}

#[test]
fn output_arrives_before_a_trap_a_fault_or_the_limit() {
    for ending in ["__builtin_trap();", "p[9] = 1;", "while (!*p) {}"] {
        let body = format!("volatile int *p) {{ printf(\"last words %d\", *p); {ending} }}");
        let hip = format!("__global__ void k({body}");
        let codes = [Hostcall, Buffered].map(|kind| hip_printing("gfx1100", kind, &hip));
        for code in codes.into_iter().chain([opencl("gfx1100", &format!("kernel void k(global {body}"))]) {
            let mut zero = [0u32];
            let launch = Launch::new().arg(Argument::buffer(&mut zero));
            let ran = run_with(&code, launch, RunOptions::new().instruction_limit(20_000));
            ran.fault();
            assert_eq!(ran.stdout, "last words 0", "{ending}");
        }
    }
}

#[test]
fn output_lost_to_a_full_buffer_is_reported_and_a_larger_one_holds_it() {
    let body = "k() { for (int i = 0; i < 100; i++) printf(\"%d\\n\", i); }";
    let all = lines(100, |number| format!("{number}\n"));
    for code in [
        opencl("gfx1031", &format!("kernel void {body}")),
        hip_printing("gfx1031", Buffered, &format!("__global__ void {body}")),
    ] {
        let ran = run_with(&code, Launch::new(), RunOptions::new().printf_buffer_size(256));
        assert!(matches!(ran.completed().warnings[..], [Warning::OutputLost(_)]));
        assert!(ran.stdout.starts_with("0\n1\n") && all.starts_with(&ran.stdout) && ran.stdout != all);
        let ran = run_with(&code, Launch::new(), RunOptions::new().printf_buffer_size(4096));
        assert_eq!((&ran.stdout, &ran.completed().warnings[..]), (&all, &[][..]));
    }
}

#[test]
fn a_damaged_printf_buffer_is_an_error_after_what_came_before() {
    let source = r#"kernel void k() {
        printf("whole\n");
        printf("spoilt\n");
        (*(global uint *constant *)((constant char *)__builtin_amdgcn_implicitarg_ptr() + 72))[3] = 999;
    }"#;
    let ran = run(&opencl("gfx1100", source), Launch::new());
    assert_eq!((&*ran.stdout, &ran.fault().kind), ("whole\n", &FaultKind::Service));
    assert_has(ran.fault(), &["the printf buffer is damaged"]);
}

#[test]
fn malloc_gives_each_work_item_memory_of_its_own() {
    let source = "__global__ void k(unsigned *out) {
        unsigned me = threadIdx.x, count = me % 8 == 0 ? 2000 : 1 + me;
        volatile unsigned *own = (unsigned *)malloc(4 * count);
        for (unsigned i = 0; i < count; i++) own[i] = me;
        __syncthreads();
        for (unsigned i = 0; i < count; i++) out[me] += own[i];
        free((void *)own);
    }";
    let expected: Vec<_> = (0..80).map(|me| me * if me % 8 == 0 { 2000 } else { 1 + me }).collect();
    for gpu in GPUS {
        assert_eq!(results(&hip(gpu, source), 80, 80), expected, "{gpu}");
    }
}

#[test]
fn misuse_of_a_large_allocation_is_caught() {
    for (misuse, part) in [
        ("p[2000] = 1;", "past the end of a block from the kernel's malloc"),
        ("free((void *)p); p[0] = 1;", "may have been freed"),
        ("free((void *)p); free((void *)p);", "already free"),
    ] {
        let source =
            format!("__global__ void k() {{ volatile int *volatile p = (int *)malloc(8000); {misuse} }}");
        assert_has(run(&hip("gfx1100", &source), Launch::new()).fault(), &[part]);
    }
}

#[test]
fn opencl_strings_of_every_length_leave_later_arguments_in_place() {
    let texts = ["", "a", "abc", "abcd", "abcde", "abcdefgh"];
    let calls: String =
        texts.iter().map(|text| format!("printf(\"[%s] %x\\n\", \"{text}\", 0xfff801);")).collect();
    for gpu in ["gfx1100 -O0", "gfx90a"] {
        let ran = run(&opencl(gpu, &format!("kernel void k() {{ {calls} }}")), Launch::new());
        assert_eq!(ran.stdout, lines(texts.len(), |index| format!("[{}] fff801\n", texts[index])));
    }
}
