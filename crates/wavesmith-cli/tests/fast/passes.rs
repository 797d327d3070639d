//! What each pass makes of a small kernel, in the text that `--trace-backend` prints.

use crate::support::*;
use insta::assert_snapshot;
use wavesmith::Backend;
use wavesmith_testkit::compiler;

/// The kernel `k` after the last round of `pass`. `ID` is the work-item's number.
fn after(pass: &str, source: &str) -> String {
    let build = build("gfx1100 --trace-backend -DID=__builtin_amdgcn_workitem_id_x()", "k.cl", source);
    let notes = compiler().build(&build.backend(Backend::FastOnly)).unwrap().diagnostics;
    let trace: String = notes.iter().map(|note| note.message.clone() + "\n").collect();
    let (_, rest) = trace.rsplit_once(&format!("k after {pass}:\n")).unwrap();
    rest.split("k after ").next().unwrap().trim_end().into()
}

#[test]
fn calls_are_inlined_and_variables_become_values() {
    assert_snapshot!(after(
        "translate",
        "static uint raised(uint x, uint by, global uint *p) { if (by > 5) x += p[1]; return x; }
         kernel void k(global uint *p, uint a, uint b) { uint x = raised(a, 2, p); *p = raised(x, b, p); }"
    ));
}

#[test]
fn arithmetic_is_simplified() {
    assert_snapshot!(after(
        "translate",
        "kernel void k(global uint *p, uint a, uint b) { *p = (a * 8 + 0) / 4 + (b ^ b) + (ID < 4096) + (a * b - b * a); }"
    ));
}

#[test]
fn a_short_loop_is_unrolled() {
    assert_snapshot!(after(
        "optimize",
        "kernel void k(global uint *p, uint a) { uint x = a; for (int i = 1; i < 4; i++) x = x * x + i; *p = x; }"
    ));
}

#[test]
fn a_private_array_is_promoted_once_its_indices_are_constant() {
    assert_snapshot!(after(
        "optimize",
        "kernel void k(global uint *p, uint a) { uint t[3]; for (int i = 0; i < 3; i++) t[i] = a >> i; *p = t[1] ^ t[2]; }"
    ));
}

#[test]
fn work_is_hoisted_from_a_loop_and_sunk_into_an_arm() {
    assert_snapshot!(after(
        "lower",
        "kernel void k(global uint *p, uint a, uint b) {
             uint x = ID, rare = a ^ b;
             do x ^= x + a * b; while (x & 1);
             if (x > 9) *p = rare;
         }"
    ));
}

#[test]
fn only_a_load_at_a_uniform_address_is_scalar() {
    assert_snapshot!(after(
        "lower",
        "kernel void k(global uint *p, constant uint *table, uint a) { *p = table[a] ^ table[ID]; }"
    ));
}

#[test]
fn addresses_share_a_base_and_neighbours_are_merged() {
    assert_snapshot!(after(
        "lower",
        "kernel void k(global uint *restrict to, global const uint *restrict from) {
             for (int i = 0; i < 4; i++) to[4 * ID + i] = from[4 * ID + 19 - i];
         }"
    ));
}
