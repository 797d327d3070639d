//! Large modules are optimised and generated in pieces, which must not show.

use crate::support::*;
use wavesmith::{
    Emit,
    run::{Argument, Launch, RunOptions},
};
use wavesmith_testkit::compiler;

const KERNELS: usize = 24;

/// Enough kernels for several pieces. `body` changes `x`, and may use `N`, the kernel's number.
fn many(prelude: &str, body: &str) -> String {
    let kernel = |number| {
        format!(
            "extern \"C\" __global__ void k{number}(int *p) {{ enum {{ N = {number} }}; int x = *p; {body}; *p = x; }}\n"
        )
    };
    format!("{prelude}\n{}", (0..KERNELS).map(kernel).collect::<String>())
}

/// Whether the build is in pieces: a whole module has one `.text`, where its kernels are followed by one padding.
fn paddings(code: &[u8]) -> usize {
    const CODE_END: [u8; 4] = 0xbf9f_0000u32.to_le_bytes();
    let words: Vec<_> = code.chunks(4).map(|word| word == CODE_END).collect();
    words.windows(2).filter(|pair| pair == &[false, true]).count()
}

/// Runs every kernel in turn on the value 3, in one loaded module.
fn results(code: &[u8]) -> Vec<i32> {
    let mut module = compiler().load(code, RunOptions::new()).unwrap();
    let run = |number| {
        let mut value = [3];
        module
            .run(
                Launch::new().kernel(format!("k{number}")).arg(Argument::buffer(&mut value)),
                RunOptions::new(),
            )
            .unwrap();
        value[0]
    };
    (0..KERNELS).map(run).collect()
}

/// Builds directly and by way of bitcode and of an object.
#[track_caller]
fn check(prelude: &str, body: &str, expected: impl Fn(i32) -> i32) {
    let source = many(prelude, body);
    let by_way_of = |emit, name| link(&[(name, &build("k.hip", &source).emitted(emit))]).bytes();
    for code in
        [build("k.hip", &source).bytes(), by_way_of(Emit::Bitcode, "k.bc"), by_way_of(Emit::Object, "k.o")]
    {
        assert_eq!(results(&code), (0..KERNELS as i32).map(&expected).collect::<Vec<_>>());
    }
}

#[test]
fn independent_kernels_are_split_and_keep_their_order() {
    let code = build("k.hip", &many("", "x += N")).bytes();
    assert!(paddings(&code) > 1);
    assert!(
        entry(&code)
            .kernels
            .iter()
            .map(|kernel| kernel.name.clone())
            .eq((0..KERNELS).map(|number| format!("k{number}")))
    );
    assert_eq!(paddings(&build("k.hip", &many("", "x += N")).flags("-g").bytes()), 1);
}

#[test]
fn only_inline_assembly_with_text_keeps_a_module_whole() {
    let with = |text: &str| {
        paddings(&build("k.hip", &many("", &format!("__asm volatile(\"{text}\"); x += N"))).bytes())
    };
    assert!(with("") > 1);
    assert_eq!(with("s_nop 0"), 1);
    check("", r#"__asm volatile("" : "+v"(x)); x += N"#, |n| 3 + n);
}

#[test]
fn variables_stay_single() {
    check("__device__ int total;", "x = total += x", |n| 3 * (n + 1));
    check("static __device__ int total;", "if (N % 8 == 0) x = total += x", |n| {
        if n % 8 == 0 { 3 * (n / 8 + 1) } else { 3 }
    });
    check(
        "inline __device__ int &total() { static int value; return value; }",
        "if (N == 0 || N == 23) x = ++total()",
        |n| [3, 1, 2][usize::from(n == 0) + 2 * usize::from(n == 23)],
    );
    check(
        "static __device__ const int table[4] = {5, 6, 7, 8}; __device__ const int *seen;",
        "if (N == 0) seen = table; x = table[x] + (seen == table)",
        |_| 9,
    );
}

#[test]
fn a_small_constant_keeps_one_address() {
    let uses = "if (N == 0) seen = &step; x += *seen + (seen == &step)";
    for constant in ["static constexpr", "inline constexpr"] {
        check(&format!("{constant} int step = 5; __device__ const int *seen;"), uses, |_| 9);
    }
    check(
        "struct Tag { __device__ operator int() const { return 4; } }; static constexpr Tag tag{};",
        "x += tag + N",
        |n| 7 + n,
    );
}

#[test]
fn functions_are_shared() {
    check("__device__ int twice(int x) { return 2 * x; }", "x = twice(x + N)", |n| 6 + 2 * n);
    check(
        "template <int K> __device__ __noinline__ int add(int x) { return x + K + threadIdx.x; }",
        "x = add<N / 6>(x)",
        |n| 3 + n / 6,
    );
    check(
        "__device__ int one(int) { return 1; } __device__ int two(int) { return 2; } __device__ int (*table[2])(int) = {one, two};",
        "x = table[x + N & 1](x)",
        |n| 2 - n % 2,
    );
    check(
        "__device__ __noinline__ int swap(int x) { __shared__ volatile int slot; slot = x; return slot; }",
        "if (N % 12 == 0) x = swap(N)",
        |n| if n % 12 == 0 { n } else { 3 },
    );
}

#[test]
fn another_module_can_call_an_opencl_kernel_that_was_optimised_in_a_piece() {
    let prelude = "static global int total; static constant int table[4] = {5, 6, 7, 8};\n\
        static int helper(int x) { return table[x & 3] + get_local_id(0); }";
    let kernel = |number| {
        let counts = if number == 5 || number == 6 { "*p = total += *p;" } else { "" };
        format!("kernel void k{number}(global int *p) {{ *p = helper(*p) + {number}; {counts} }}\n")
    };
    let source = format!("{prelude}\n{}", (0..KERNELS).map(kernel).collect::<String>());
    let bitcode = build("k.cl", &source).flags("-cl-std=CL2.0").emitted(Emit::Bitcode);
    let expected: Vec<_> = (0..KERNELS as i32).map(|n| if n == 6 { 13 + 14 } else { 8 + n }).collect();
    assert_eq!(results(&link(&[("k.bc", &bitcode)]).bytes()), expected);

    let caller = "kernel void k2(global int *), k5(global int *), k6(global int *);\n\
        kernel void caller(global int *p) { k2(p); k5(p); k6(p); }";
    let code = link(&[("k.bc", &bitcode), ("caller.cl", caller.as_bytes())]).flags("-cl-std=CL2.0").bytes();
    assert_eq!(run_kernel(&code, Launch::new().kernel("caller"), [3]), [12 + 11]);
}

#[test]
fn a_kernel_counts_the_registers_of_what_it_calls() {
    let heavy = "__device__ __noinline__ int heavy(int x) { volatile int stack[100]; stack[x] = x; return stack[x]; }";
    let code = build("k.hip", &many(heavy, "if (N == 1 || N == 22) x = heavy(x)")).bytes();
    let uses_stack = |number: usize| kernel(&code, &format!("k{number}")).scratch_bytes >= 400;
    assert_eq!((0..KERNELS).filter(|number| uses_stack(*number)).collect::<Vec<_>>(), [1, 22]);
}

#[test]
fn printf_formats_are_whole() {
    let source: String = (0..KERNELS)
        .map(|number| format!("kernel void k{number}(void) {{ printf(\"kernel {number}: %d\\n\", 5); }}\n"))
        .collect();
    let code = build("k.cl", &source).bytes();
    assert!(paddings(&code) > 1);
    assert_eq!(entry(&code).printf_formats.len(), KERNELS);
    for number in [0, KERNELS - 1] {
        assert_eq!(
            printed(&code, Launch::new().kernel(format!("k{number}"))),
            (format!("kernel {number}: 5\n"), None)
        );
    }
}

#[test]
fn a_failure_in_any_piece_names_its_kernel() {
    let kernel = |number, extra| {
        format!(
            "define amdgpu_kernel void @k{number}(ptr addrspace(1) %p, float %x) {{\n {extra}\n ret void\n}}\n"
        )
    };
    let mfma = "%y = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %x, float %x, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
        store <4 x float> %y, ptr addrspace(1) %p";
    for guilty in [0, 11, 23] {
        let source: String =
            (0..KERNELS).map(|number| kernel(number, if number == guilty { mfma } else { "" })).collect();
        assert_mentions(&build("k.ll", &source).error(), &[&format!("'k{guilty}'"), "mfma"]);
    }
    let source =
        many("", "if (N == 17) { __shared__ volatile int large[20000]; large[x] = x; x = large[p[1]]; }");
    assert_mentions(&build("k.hip", &source).error(), &["'k17'", "80000"]);
}
