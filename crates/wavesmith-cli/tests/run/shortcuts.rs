//! The emulator's short ways through common instructions, at the edges of what they serve.

use crate::support::*;
use wavesmith::run::{Argument, Launch};
use wavesmith_testkit::assert_has;

#[test]
fn instructions_without_effect_are_counted() {
    for idle in [0, 61, 62, 63, 200] {
        let code = assembly("gfx90a", &[], &"s_nop 0\n".repeat(idle));
        // The load of the argument, its wait, and the end.
        assert_eq!(run_on(&code, 1, &mut [0]).completed().instructions, idle as u64 + 3);
    }
}

#[test]
fn the_clock_counts_instructions_without_effect() {
    let body = format!(
        "s_memtime s[4:5]\n{}s_memtime s[6:7]\ns_waitcnt lgkmcnt(0)\ns_sub_u32 s4, s6, s4\n\
         v_mov_b32 v1, s4\nglobal_store_dword v0, v1, s[0:1]",
        "s_nop 0\n".repeat(100)
    );
    assert_eq!(results_of_assembly("gfx90a", &body, 1, &[0]), [101]);
}

#[test]
fn loads_may_overwrite_their_addresses_and_lds_addresses_wrap() {
    // LDS holds the lanes' addresses twice over. In the first lanes, `v4` is in range only because the sum wraps.
    let body = "v_lshlrev_b32 v1, 2, v0\nds_write_b32 v1, v1\nds_write_b32 v1, v1 offset:256\n\
                v_mov_b32 v2, v1\nv_add_u32 v4, -8, v1\n\
                ds_read2_b32 v[2:3], v2 offset0:64 offset1:0\nds_read_b32 v4, v4 offset:8\n\
                v_mov_b32 v5, v1\nglobal_load_dword v5, v5, s[0:1]\ns_waitcnt vmcnt(0) lgkmcnt(0)\n\
                v_lshlrev_b32 v1, 4, v0\nglobal_store_dwordx4 v1, v[2:5], s[0:1]";
    let before: Vec<u32> = (1000..1256).collect();
    let expected: Vec<_> = (0..64).flat_map(|lane| [4 * lane, 4 * lane, 4 * lane, 1000 + lane]).collect();
    assert_eq!(results_of_assembly("gfx90a", body, 64, &before), expected);
}

#[test]
fn pairs_of_registers_are_compared_and_shifted_as_one_number() {
    let values: [u64; 8] = [0, 1, 1 << 31, 1 << 32, (1 << 32) + 1, 1 << 63, (1 << 63) + (1 << 31), u64::MAX];
    let source = "kernel void k(global ulong *x) { uint me = get_local_id(0); ulong a = x[me / 8], b = x[me % 8];
        x[8 + me] = (a < b) | (a >= b) << 1 | (a != b) << 2 | ((long)a > (long)b) << 3 | ((long)a <= (long)b) << 4;
        x[72 + me] = (x[6] + x[4]) << me; }";
    let comparisons = (0..64).map(|lane| {
        let (a, b) = (values[lane / 8], values[lane % 8]);
        let holds = [a < b, a >= b, a != b, a as i64 > b as i64, a as i64 <= b as i64];
        holds.into_iter().rev().fold(0, |bits, holds| bits << 1 | u64::from(holds))
    });
    let shifts = (0..64).map(|lane| (values[6] + values[4]) << lane);
    let expected: Vec<_> = values.into_iter().chain(comparisons).chain(shifts).collect();
    for gpu in ["gfx90a", "gfx1100"] {
        let mut x = [&values[..], &[0; 128]].concat();
        run(&opencl(gpu, source), Launch::new().block([64]).arg(Argument::buffer(&mut x))).completed();
        assert_eq!(x, expected, "{gpu}");
    }
}

#[test]
fn gfx8_checks_each_lanes_lds_address_for_alignment_and_against_m0() {
    let read = |limit: i32, step: u32, offset: u32| {
        let body = format!(
            "s_mov_b32 m0, {limit}\nv_mul_u32_u24 v1, {step}, v0\nds_read_b32 v2, v1 offset:{offset}\ns_waitcnt 0"
        );
        run_on(&assembly("gfx803", &["group_segment_fixed_size 16"], &body), 2, &mut [0])
    };
    read(-1, 4, 4).completed();
    read(12, 4, 4).completed();
    assert_has(read(8, 4, 4).fault(), &["m0 must hold the limit"]);
    assert_has(read(-1, 6, 4).fault(), &["aligned"]);
    assert_has(read(-1, 4, 2).fault(), &["aligned"]);
}
