//! How the device library is linked.

use crate::support::*;
use wavesmith::{Emit, LibraryGroup};
use wavesmith_testkit::{Scratch, compiler, installed};

const SINE: &str = "kernel void k(global float *p) { *p = sin(*p); }";
/// The hardware's sine has no good digits this far out.
const FAR: f32 = 1e6;

fn is_accurate(code: &[u8]) -> bool {
    (f64::from(run(code, [FAR])[0]) - f64::from(FAR).sin()).abs() < 1e-6
}

/// A kernel that applies an intrinsic to the first value of its buffer. `%x` is that value.
fn applying(intrinsic: &str, kind: &str, flags: &str, more: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
          %x = load {kind}, ptr addrspace(1) %p
          %y = call {flags} {kind} @llvm.{intrinsic}({kind} %x{more})
          store {kind} %y, ptr addrspace(1) %p
          ret void
        }}"
    )
}

#[test]
fn only_what_is_called_is_linked() {
    let functions = |level| {
        let symbols = shown_by("llvm-nm-22", &build("k.cl", SINE).flags(level).bytes());
        symbols
            .lines()
            .filter(|line| line.to_lowercase().contains(" t "))
            .map(|line| format!("{}\n", &line[19..]))
            .collect::<String>()
    };
    assert_eq!(functions("-O3"), "k\n");
    assert!(functions("-O0").lines().count() < 6 && !functions("-O0").contains("cos"));
}

#[test]
fn a_users_own_definition_wins() {
    let own = "float __ocml_sin_f32(float x) { return 42; }";
    for level in ["-O0", "-O3"] {
        assert_eq!(
            run(&build_for("gfx1100", &[("k.cl", SINE), ("own.cl", own)]).flags(level).bytes(), [1f32]),
            [42.0]
        );
        let object = build("own.cl", own).emitted(Emit::Object);
        assert_eq!(
            run(&link(&[("k.cl", SINE.as_bytes()), ("own.o", &object)]).flags(level).bytes(), [1f32]),
            [42.0]
        );
        // The worker has now prepared `sin` without the library's own part, which must not reach the next job.
        assert!(is_accurate(&build("k.cl", SINE).flags(level).bytes()));
    }
}

#[test]
fn the_controls_follow_from_the_job() {
    let source = "extern constant int __oclc_ISA_version, __oclc_ABI_version;
        extern constant bool __oclc_wavefrontsize64, __oclc_finite_only_opt, __oclc_unsafe_math_opt, __oclc_daz_opt, __oclc_correctly_rounded_sqrt32;
        kernel void k(global int *p) {
            p[0] = __oclc_ISA_version; p[1] = __oclc_ABI_version; p[2] = __oclc_wavefrontsize64; p[3] = __oclc_finite_only_opt;
            p[4] = __oclc_unsafe_math_opt; p[5] = __oclc_daz_opt; p[6] = __oclc_correctly_rounded_sqrt32;
        }";
    let jobs = [
        ("gfx1100", "", [11000, 500, 0, 0, 0, 0, 0]),
        ("gfx90a", "-mcode-object-version=4 -cl-fast-relaxed-math", [9010, 400, 1, 1, 1, 0, 0]),
        (
            "gfx1031",
            "-mwavefrontsize64 -cl-finite-math-only -cl-denorms-are-zero",
            [10301, 500, 1, 1, 0, 1, 0],
        ),
        (
            "gfx942",
            "-mcode-object-version=6 -cl-fp32-correctly-rounded-divide-sqrt",
            [9402, 600, 1, 0, 0, 0, 1],
        ),
    ];
    for (target, flags, expected) in jobs {
        assert_eq!(
            run(&build_for(target, &[("k.cl", source)]).flags(flags).bytes(), [-1; 7]),
            expected,
            "{target} {flags}"
        );
    }
    let liar = "@__oclc_ISA_version = linkonce_odr addrspace(4) constant i32 803";
    assert_eq!(run(&build_for("gfx1100", &[("k.cl", source), ("isa.ll", liar)]).bytes(), [-1; 7])[0], 11000);
}

#[test]
fn library_functions_take_the_jobs_denormal_mode() {
    let source = "kernel void k(global float *p) { *p = exp2(*p); }";
    for level in ["-O0", "-O3"] {
        assert_eq!(run(&build("k.cl", source).flags(level).bytes(), [-140f32]), [2f64.powi(-140) as f32]);
        assert_eq!(
            run(&build("k.cl", source).flags(level).flags("-cl-denorms-are-zero").bytes(), [-140f32]),
            [0.0]
        );
    }
}

#[test]
fn intrinsics_that_the_back_end_lacks_go_to_the_library() {
    type Reference = fn(f64) -> f64;
    let operations: [(&str, &str, Reference); 12] = [
        ("sin", "", f64::sin),
        ("cos", "", f64::cos),
        ("tan", "", f64::tan),
        ("asin", "", f64::asin),
        ("tanh", "", f64::tanh),
        ("exp", "", f64::exp),
        ("exp2", "", f64::exp2),
        ("exp10", "", |x| 10f64.powf(x)),
        ("log", "", f64::ln),
        ("log10", "", f64::log10),
        ("pow", ", KIND %x", |x| x.powf(x)),
        ("atan2", ", KIND 2.0", |x| x.atan2(2.0)),
    ];
    for (name, more, reference) in operations {
        let code = |kind: &str, suffix| {
            build("k.ll", &applying(&format!("{name}.{suffix}"), kind, "", &more.replace("KIND", kind)))
                .bytes()
        };
        let double = run(&code("double", "f64"), [0.625])[0];
        let single = f64::from(run(&code("float", "f32"), [0.625f32])[0]);
        assert!(
            (double / reference(0.625) - 1.0).abs() < 1e-15 && (single / reference(0.625) - 1.0).abs() < 5e-7,
            "{name}"
        );
    }
    let pair = build("k.ll", &applying("cos.v2f64", "<2 x double>", "", "")).bytes();
    assert!(
        run(&pair, [[0.0, 1e9]])[0]
            .iter()
            .zip([1.0, 1e9f64.cos()])
            .all(|(found, expected)| (found - expected).abs() < 1e-15)
    );
}

#[test]
fn a_crude_sine_is_used_only_when_it_was_asked_for() {
    assert!(is_accurate(&build("k.ll", &applying("sin.f32", "float", "", "")).bytes()));
    assert_mentions(
        &build("k.ll", &applying("sin.f32", "float", "afn", "")).text(Emit::Assembly),
        &["v_sin_f32"],
    );
}

#[test]
fn intrinsics_are_routed_once() {
    // Inlined, these are bare intrinsics. A second job must neither make the first slow nor the second recurse.
    let source = "kernel void k(global float *p) { p[0] = native_sin(p[0]); p[1] = exp(p[1]); }";
    let bitcode = build("k.cl", source).emitted(Emit::Bitcode);
    let again = link(&[("k.bc", &bitcode)]).emitted(Emit::Bitcode);
    let instructions = |text: String| text.lines().filter(|line| line.starts_with("\tv_")).count();
    let twice = link(&[("k.bc", &again)]).flags("-mllvm -amdgpu-internalize-symbols").text(Emit::Assembly);
    assert_mentions(&twice, &["v_sin_f32", "v_exp_f32"]);
    assert_eq!(
        instructions(twice),
        instructions(build("k.cl", source).flags("-mllvm -amdgpu-internalize-symbols").text(Emit::Assembly))
    );
}

#[test]
fn calls_that_the_optimiser_invents_are_resolved() {
    let source = "kernel void k(global float *p) { float x = p[0]; p[0] = sin(x) + cos(x) + pow(x, (float)(int)p[1]); }";
    let prelink = || build("k.cl", source).flags("-mllvm -amdgpu-prelink -cl-unsafe-math-optimizations");
    let without_library = prelink().without_device_lib(LibraryGroup::ALL).text(Emit::LlvmIr);
    assert_mentions(&without_library, &["sincos"]);
    let mut data = [2f32, 3.0];
    let launch = wavesmith::run::Launch::new().arg(wavesmith::run::Argument::buffer(&mut data));
    compiler().run(&prelink().bytes(), launch, Default::default()).unwrap();
    assert!((data[0] - (2f32.sin() + 2f32.cos() + 8.0)).abs() < 1e-4);
}

#[test]
fn another_rocms_libraries_can_be_named() {
    let scratch = Scratch::new();
    for name in ["opencl.bc", "ockl.bc", "ocml.bc", "oclc_isa_version_1100.bc"] {
        scratch.write(
            &format!("rocm/amdgcn/bitcode/{name}"),
            std::fs::read(installed("device-libs").join(name)).unwrap(),
        );
    }
    let with_folder = build("k.cl", SINE).device_libs("rocm").working_dir(scratch.path(""));
    assert!(is_accurate(&with_folder.bytes()));

    scratch.write(
        "rocm/amdgcn/bitcode/ocml.bc",
        by_clang("own.cl", "float __ocml_sin_f32(float x) { return 42; }", "-emit-llvm"),
    );
    assert_eq!(run(&with_folder.bytes(), [1f32]), [42.0]);
    assert!(is_accurate(&build("k.cl", SINE).bytes()));

    // That folder is too old for any other GPU, which matters only when a library function is needed.
    let newer = |source| build_for("gfx1201", &[("k.cl", source)]).device_libs(scratch.path("rocm"));
    assert_mentions(&newer(SINE).error(), &["'sin(float)'", "older than gfx1201", "--device-libs"]);
    assert_eq!(run(&newer("kernel void k(global int *p) { *p = 7; }").bytes(), [0]), [7]);
    assert_mentions(
        &build("k.cl", SINE).device_libs(scratch.path("nowhere")).error(),
        &["nowhere", "ocml.bc"],
    );
}

#[test]
fn nogpulib_leaves_the_library_out() {
    assert_mentions(&build("k.cl", SINE).flags("-nogpulib").error(), &["'sin(float)'", "left out"]);
}
