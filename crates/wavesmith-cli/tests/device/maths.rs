//! Every real function is within the error that the manual states, however it is reached.

use crate::{
    measure::{Precision, Route, Worst, evaluate},
    support::{build, compile, on_device},
};
use wavesmith::Emit;
use wavesmith_testkit::compiler;

const UNARY: &str = "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs \
                     floor lgamma log log10 log1p log2 logb nearbyint rint round rsqrt sin sinh sinpi sqrt tan tanh \
                     tgamma trunc";

/// Each function's name, and a call whose result C defines. A function with two results has two rows.
fn calls() -> Vec<(&'static str, String)> {
    let families = [
        (UNARY, "F(@)(x)"),
        ("atan2 fdim fmod hypot pow remainder", "F(@)(x, y)"),
        ("copysign", "F(@)(x, y == y ? y : 1)"),
        // Either zero may be the greater.
        ("fmax fmin", "F(@)(x, x == 0 && y == 0 ? x : y)"),
        ("fma", "F(@)(x, y, z)"),
        ("ldexp scalbn", "F(@)(x, power)"),
        ("scalbln", "F(@)(x, power % 7 ? power : power * 0x100000000)"),
        ("lrint lround llrint llround", "F(@)(x > -0x1p62 && x < 0x1p62 ? x : 0)"),
        ("nextafter", "IN_OWN_TYPE(@)(x, y)"),
        ("nexttoward", "IN_OWN_TYPE(@)(x, power % 2 ? y : in->x * (1 + 0x1p-40))"),
        ("nan", "F(@)(\"\")"),
        ("ilogb", "x == 0 ? F(@)(x) == FP_ILOGB0 : x != x ? F(@)(x) == FP_ILOGBNAN : F(@)(x)"),
        ("frexp", "F(@)(x, &whole)"),
        ("frexp", "__builtin_isfinite(x) ? whole : 0"),
        ("modf", "F(@)(x, &first)"),
        ("modf", "first"),
        ("remquo", "first = F(@)(x, y, &whole)"),
        ("remquo", "first == first ? whole % 8 : 0"),
        ("sincos", "F(@)(x, &first, &second), first"),
        ("sincos", "second"),
    ];
    let each = |(names, call): (&'static str, &'static str)| {
        names.split_whitespace().map(move |name| (name, call.replace('@', name)))
    };
    families.into_iter().flat_map(each).collect()
}

/// HIP's header calls ocml directly, as AMD's does. The manual lists where that differs from C.
fn strays_in_hip(name: &str, x: f64, got: f64, error: f64, precision: Precision) -> bool {
    match name {
        "expm1" | "log1p" => got == 0.0 && x.abs() < f64::MIN_POSITIVE,
        "sinpi" => got == 0.0 && x.fract() == 0.0,
        "cospi" => got == 0.0 && x.fract().abs() == 0.5,
        "tgamma" if precision == Precision::Float => {
            (x < -1.0 && error <= 128.0) || (got == 0.0 && x < -30.0)
        }
        "tgamma" => got == 0.0 && x < -170.0,
        _ => false,
    }
}

fn check(precision: Precision, route: Route) {
    let (names, expressions): (Vec<_>, Vec<_>) = calls().into_iter().unzip();
    let inputs = precision.inputs(&precision.edges(), |random| precision.sample(random));
    let mut worst = Worst::default();
    for (input, results) in inputs.iter().zip(evaluate(precision, route, "", &expressions, &inputs)) {
        for (&name, (got, exact)) in names.iter().zip(results) {
            // Below zero lgamma crosses zero again and again, and only its absolute error is small.
            let power = if name == "lgamma" && input[0] < 0.0 { exact.power().max(4) } else { exact.power() };
            let case = || format!("{input:?} gave {got:?}, not {:?}", exact.value());
            let error = precision.error(got, exact, power);
            if !(route.file == HIP.file && strays_in_hip(name, input[0], got, error, precision)) {
                worst.note(name, error, case);
            }
        }
    }
    worst.check("### Real functions", precision);
}

const HIP: Route = Route { target: "gfx1031", file: "maths.hip", ..Route::C };
/// Clang then turns the calls into LLVM's intrinsics, as it always does for libc++'s in HIP.
const INTRINSICS: Route = Route { target: "gfx942", options: &["-fno-math-errno"], ..Route::C };

#[test]
fn floats_in_c() {
    check(Precision::Float, Route::C);
}

#[test]
fn doubles_in_c() {
    check(Precision::Double, Route::C);
}

#[test]
fn long_doubles_in_c() {
    check(Precision::Double, Route::LONG_DOUBLE);
}

#[test]
fn floats_in_hip() {
    check(Precision::Float, HIP);
}

#[test]
fn doubles_in_hip() {
    check(Precision::Double, HIP);
}

#[test]
fn floats_through_intrinsics() {
    check(Precision::Float, INTRINSICS);
}

#[test]
fn doubles_through_intrinsics() {
    check(Precision::Double, INTRINSICS);
}

#[test]
fn floats_under_sycls_names() {
    check(Precision::Float, Route::SYCL);
}

#[test]
fn doubles_under_sycls_names() {
    check(Precision::Double, Route::SYCL);
}

#[test]
fn ir_calls_the_c_names() {
    let source = r#"
        target triple = "amdgcn-amd-amdhsa"
        declare double @tgamma(double)
        declare float @powf(float, float)
        define amdgpu_kernel void @each_item(ptr addrspace(1) %in, ptr addrspace(1) %out) {
          %x = load double, ptr addrspace(1) %in
          %factorial = call double @tgamma(double %x)
          %narrow = fptrunc double %x to float
          %power = call float @powf(float -2.0, float %narrow)
          %wide = fpext float %power to double
          %sum = fadd double %factorial, %wide
          store double %sum, ptr addrspace(1) %out
          ret void
        }"#;
    let sum: f64 = on_device(&compile(&build("gfx803", "k.ll", source)), &[5.0; 64], 1)[0];
    assert!((sum - (24.0 - 32.0)).abs() < 1e-12, "{sum}");
}

#[test]
fn only_fast_maths_uses_the_hardwares_sine() {
    let source = "#include <math.h>\n__attribute__((amdgpu_kernel)) void k(float *x) { *x = sinf(*x); }";
    let uses_hardware = |options: &[&str]| {
        let build = build("gfx1100", "k.c", source).options(options.iter().copied()).emit(Emit::Assembly);
        String::from_utf8(compiler().build(&build).unwrap().bytes).unwrap().contains("v_sin_f32")
    };
    assert_eq!(
        [&[][..], &["-O0"], &["-fno-math-errno"], &["-ffast-math"]].map(uses_hardware),
        [false, false, false, true]
    );
}
