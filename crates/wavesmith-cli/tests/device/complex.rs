//! The complex functions agree with the host's: in special values, and within the manual's errors.

use crate::measure::{Number, Precision, Route, Worst, evaluate};

const SETUP: &str =
    "#include <complex.h>\n#define Z __builtin_complex(x, y)\n#define W __builtin_complex(z, w)";

fn calls() -> Vec<(&'static str, String)> {
    let unary = "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cproj creal csin \
                 csinh csqrt ctan ctanh";
    let others =
        [("cpow", "F(cpow)(Z, W)"), ("*", "Z * W"), ("/", "Z / W")].map(|(name, call)| (name, call.into()));
    unary.split_whitespace().map(|name| (name, format!("F({name})(Z)"))).chain(others).collect()
}

/// Annex G leaves some signs open, all where a NaN is involved or an infinity makes the angle unknown.
fn signs_are_open(input: &[f64], exact: [Number; 2]) -> bool {
    input.iter().any(|part| part.is_nan())
        || exact.iter().any(|part| part.high.is_nan())
        || input.iter().all(|part| part.is_infinite())
}

fn check(precision: Precision, route: Route) {
    let calls = calls();
    let parts = |(_, call): &(_, String)| [format!("pair = {call}, __real__ pair"), "__imag__ pair".into()];
    let expressions: Vec<_> = calls.iter().flat_map(parts).collect();
    let edges: Vec<_> =
        [0.0, 0.5, 1.0, 2.0, f64::INFINITY].into_iter().flat_map(|edge| [edge, -edge]).collect();
    let inputs = precision.inputs(&[&edges[..], &[f64::NAN]].concat(), |random| precision.sample(random));
    let mut worst = Worst::default();
    for (input, results) in inputs.iter().zip(evaluate(precision, route, SETUP, &expressions, &inputs)) {
        for (&(name, _), pair) in calls.iter().zip(results.chunks(2)) {
            let (mut got, exact) = ([pair[0].0, pair[1].0], [pair[0].1, pair[1].1]);
            let used = if matches!(name, "cpow" | "*" | "/") { &input[..] } else { &input[..2] };
            // The error of a power grows with its logarithm, and C sets no special values for it.
            if name == "cpow" && !used.iter().all(|part| (1e-3..=4.0).contains(&part.abs())) {
                continue;
            }
            // A product may overflow on the way. To C, one infinite part then makes it an infinity.
            let overflows =
                |&left: &f64| input[2..].iter().any(|right| precision.round(left * right).is_infinite());
            let is_moderate = used.iter().all(|part| !part.is_infinite());
            if name == "*" && is_moderate && input[..2].iter().any(overflows) {
                assert!(got.iter().any(|part| part.is_infinite()), "the product of {used:?} is {got:?}");
                continue;
            }
            // Nor does it say which zero a quotient has.
            let is_open = |part: usize| signs_are_open(used, exact) || (name == "/" && got[part] == 0.0);
            got = [0, 1]
                .map(|part| if is_open(part) { got[part].copysign(exact[part].high) } else { got[part] });
            let power = exact[0].power().max(exact[1].power());
            let error = [0, 1].map(|part| precision.error(got[part], exact[part], power));
            let case = || format!("{used:?} gave {got:?}, not {:?}", exact.map(Number::value));
            worst.note(name, error[0].max(error[1]), case);
        }
    }
    worst.check("### Complex functions", precision);
}

#[test]
fn floats() {
    check(Precision::Float, Route::C);
}

#[test]
fn doubles() {
    check(Precision::Double, Route::C);
}

#[test]
fn long_doubles() {
    check(Precision::Double, Route::LONG_DOUBLE);
}

#[test]
fn under_sycls_names() {
    check(Precision::Float, Route::SYCL);
}
