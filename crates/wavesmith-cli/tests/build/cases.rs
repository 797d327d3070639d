//! Inputs that break other toolchains.

use crate::support::*;
use wavesmith::{
    Emit, Input,
    run::{Argument, Launch},
};
use wavesmith_testkit::compiler;

#[test]
fn cross_lane_built_ins_work_beside_the_library() {
    assert_eq!(run(&case("swizzle.cl").bytes(), [0; 8]), std::array::from_fn(|lane| lane as i32 ^ 1));
}

#[test]
fn opencl_printf_prints_a_line_for_each_item() {
    let (text, error) = printed(&case("opencl_printf.cl").bytes(), Launch::new().block([3]));
    assert_eq!((&*text, error), ("item 0 of 3\nitem 1 of 3\nitem 2 of 3\n", None));
}

#[test]
fn ir_gets_the_library_unasked() {
    assert_eq!(run(&case("old_style_ir.ll").bytes(), [9u64; 4]), [0, 1, 2, 3]);
    assert!((run(&case("calls_ocml_without_libs.ll").bytes(), [1000f32])[0] - 1000f32.sin()).abs() < 3e-7);
}

#[test]
fn double_precision_intrinsics_have_the_librarys_value() {
    let sine = run(&case("llvm_sin_f64.ll").bytes(), [1e9])[0];
    assert!((sine - 1e9f64.sin()).abs() < 1e-15);
    assert_eq!(run(&case("builtin_sin_f64.cl").bytes(), [0.0, 1e9])[0], sine);
    assert!((run(&case("llvm_exp_f64.ll").bytes(), [20.0])[0] / 20f64.exp() - 1.0).abs() < 1e-15);
}

#[test]
fn an_operation_that_the_gpu_lacks_is_named() {
    let build = case("cannot_select_mfma_on_rdna.ll");
    assert_mentions(&build.error(), &["llvm.amdgcn.mfma.f32.4x4x1f32", "'fill'", "gfx1100"]);
    assert_eq!(entry(&build.target("gfx90a".parse().unwrap()).bytes()).kernels.len(), 1);
}

#[test]
fn invalid_ir_gets_the_verifiers_error() {
    assert_mentions(
        &case("verifier_use_before_def.ll").error(),
        &["verifier_use_before_def.ll", "'fill'", "does not dominate"],
    );
}

#[test]
fn an_undefined_function_is_one_error_with_its_caller_and_line() {
    let error = case("undefined_device_function.cl").error();
    assert_mentions(&error, &["undefined_device_function.cl:3:12", "'never_written'", "'fill'"]);
    assert_eq!(error.matches("error:").count(), 1);

    let source = "__device__ int scale(int);\n__device__ int scales(int x) { return x; }\n__global__ void k(int *p) { *p = scale(*p); }";
    assert_mentions(
        &build("k.hip", source).error(),
        &["k.hip:3:", "'scale(int)'", "'k(int*)'", "scales(int)"],
    );
}

#[test]
fn a_c99_inline_function_has_a_body() {
    for level in ["-O0", "-O3"] {
        let code = case("c99_inline_without_body_emitted.cl").flags(level).bytes();
        assert_eq!(run(&code, [0u32, 3])[0], 3u32.wrapping_mul(2654435761));
    }
}

#[test]
fn too_much_lds_is_explained() {
    assert_mentions(
        &case("lds_too_large.cl").error(),
        &["lds_too_large.cl:1", "'fill'", "160000", "65536", "'tile'"],
    );
}

#[test]
fn bad_inline_assembly_is_shown_with_its_line() {
    assert_mentions(
        &case("bad_inline_asm.cl").error(),
        &["bad_inline_asm.cl:2:", "invalid instruction", "v_not_an_opcode"],
    );
}

#[test]
fn inputs_for_another_machine_are_refused() {
    assert_mentions(
        &case("target_id_mismatch.s").error(),
        &["target_id_mismatch.s:1:", "gfx90a:xnack+", "gfx1100"],
    );
    assert_mentions(&case("host_triple.ll").error(), &["host_triple.ll", "another machine", "x86_64"]);
    for (emit, name) in [(Emit::Bitcode, "k.bc"), (Emit::Object, "k.o")] {
        let error =
            link(&[(name, &build("k.cl", FILL).emitted(emit))]).target("gfx90a".parse().unwrap()).error();
        assert_mentions(&error, &[name, "gfx1100", "gfx90a"]);
    }
}

#[test]
fn source_gives_the_same_code_however_it_was_saved() {
    let clean = "kernel void fill(global float *dst) {\n  size_t i = get_global_id(0);\n  dst[i] = sin((float)i);\n}\n";
    let expected = build("k.cl", clean).bytes();
    let big_endian: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let saved = [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        [b"// caf\xe9\n", clean.as_bytes()].concat(),
        big_endian,
    ];
    let builds = saved.iter().map(|bytes| link(&[("k.cl", bytes)]));
    for build in builds.chain(["source_utf16le_bom.cl", "source_trailing_nul.cl"].map(case)) {
        assert!(build.bytes() == expected, "{build:?}");
    }
}

#[test]
fn hip_has_standard_headers_printf_and_assert() {
    assert_eq!(run(&case("hiprtc_std_headers.hip").bytes(), [0u32]), [u32::MAX]);
    let code = case("hiprtc_assert_printf.hip").bytes();
    let (text, error) = printed(&code, Launch::new().arg(Argument::buffer(&mut [6])));
    assert_mentions(&text, &["lane 0\n", "hiprtc_assert_printf.hip:3", "dst[0] == 7"]);
    assert!(error.is_some());
}

#[test]
fn names_are_labels() {
    let scratch = wavesmith_testkit::Scratch::new();
    scratch.write("x.h", "untouched").write("a/b/.keep", "");
    let build = build_for("gfx1100", &[("same.cl", "int seven(void) { return 7; }")])
        .input(Input::opencl(
            "same.cl",
            "#include \"../../x.h\"\nkernel void k(global int *p) { *p = seven(); }",
        ))
        .input(Input::opencl("../../x.h", ""))
        .header("../../x.h", "int seven(void);")
        .working_dir(scratch.path("a/b"));
    assert_eq!(run(&build.bytes(), [0]), [7]);
    assert_eq!(scratch.read("x.h"), b"untouched");
}

#[test]
fn cut_or_damaged_inputs_are_named() {
    for (emit, name) in [(Emit::Bitcode, "k.bc"), (Emit::Object, "k.o")] {
        let whole = build("k.cl", FILL).emitted(emit);
        for length in [5, 40, whole.len() / 2, whole.len() - 9] {
            assert_mentions(&link(&[(name, &whole[..length])]).error(), &[name]);
        }
        // A flipped byte may do no harm, and must never do harm without a name.
        let mut refused = 0;
        for at in (4..whole.len()).step_by(whole.len() / 24) {
            let mut damaged = whole.clone();
            damaged[at] ^= 0xff;
            if let Err(error) = compiler().build(&link(&[(name, &damaged)])) {
                assert_mentions(&error.to_string(), &[name]);
                refused += 1;
            }
        }
        assert!(refused > 0);
    }
    assert_mentions(&link(&[("k.hipfb", b"__CLANG_OFFLOAD_BUNDLE__\x02")]).error(), &["k.hipfb", "bundle"]);
}

#[test]
fn deeply_nested_source_builds_or_is_named() {
    let source = format!("kernel void k(global int *p) {{ *p = {}*p; }}", "~".repeat(60_000));
    match compiler().build(&build("deep.cl", &source)) {
        Ok(output) => assert_eq!(run(&output.bytes, [5]), [5]),
        Err(error) => assert_mentions(&error.to_string(), &["deep.cl", "nested too deeply"]),
    }
}

#[test]
fn a_local_array_works_unoptimised_and_without_a_warning() {
    let source = "kernel void k(global int *p) {
        local int all[4];
        all[get_local_id(0)] = p[get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        p[get_local_id(0)] = all[3 - get_local_id(0)];
    }";
    assert_eq!(run(&build("k.cl", source).flags("-O0").bytes(), [1, 2, 3, 4]), [4, 3, 2, 1]);
}

#[test]
fn incompatible_pointer_types_are_a_warning() {
    let output = compiler()
        .build(&build("k.cl", "kernel void k(global int *p) { global float *q = p; *q = 1; }"))
        .unwrap();
    assert_eq!(output.diagnostics[0].flag.as_deref(), Some("-Wincompatible-pointer-types"));
    assert_eq!(run(&output.bytes, [0f32]), [1.0]);
}
