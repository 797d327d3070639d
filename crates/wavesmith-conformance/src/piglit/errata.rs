//! Mistakes in piglit's cases that its own runner does not notice on a GPU, and what is done about each.

/// How a case is changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Correction {
    /// The kernel goes past the end of a buffer. Runtimes allocate whole pages, so the buffers get room to spare.
    Padding,
    /// The case expects a NaN where the OpenCL specification gives `right`; piglit takes any value for a NaN.
    /// The mistake is number `index` of the `count` values that the first output spreads over its lanes.
    Value { index: usize, count: usize, right: f32 },
    /// The work-group is too large for any device, and the case is that it must not be launched.
    Refusal,
}

use Correction::*;

/// A part of the file's name, a part of the case's name, and the correction.
const ERRATA: &[(&str, &str, Correction)] = &[
    ("/bswap.cl", "v_bswap_v2u16", Padding),
    ("/clz-optimizations.cl", "v_clz_u16", Padding),
    ("/clz-optimizations.cl", "v_firstbit_u16", Padding),
    ("/constant-load.cl", "write int$", Padding),
    ("/pyrit-wpa-psk.cl", "Full", Padding),
    ("/vload-", "local offset *3$", Padding),
    ("/vload-", "private offset *3$", Padding),
    ("/vload_half-float-local", "offset float3", Padding),
    ("/vload_half-float-private", "offset float3", Padding),
    ("/vloada_half-float-global", "float3", Padding),
    // 4 / 0, copysign(-4, NaN), fmod(3, infinity) and tgamma(0)
    ("/fdiv-modifiers-", "fdiv 4.0, y", Value { index: 10, count: 12, right: f32::INFINITY }),
    ("-float-copysign-", "", Value { index: 5, count: 9, right: 4.0 }),
    ("-float-fmod-", "", Value { index: 5, count: 6, right: 3.0 }),
    ("-float-tgamma-", "", Value { index: 3, count: 6, right: f32::INFINITY }),
    ("-local-size-test-should-skip.cl", "", Refusal),
];

/// In the table, `*` stands for any text, and `$` for the end of a name.
pub fn correction(path: &str, case: &str) -> Option<Correction> {
    let case = format!("{case}$");
    ERRATA
        .iter()
        .find(|(file, name, _)| path.contains(file) && name.split('*').all(|part| case.contains(part)))
        .map(|(.., correction)| *correction)
}
