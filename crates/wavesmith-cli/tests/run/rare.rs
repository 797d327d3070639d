//! Instructions that compilers never or hardly ever choose, against the pseudo-code in AMD's manuals.

use crate::support::*;
use wavesmith::run::FaultKind;
use wavesmith_testkit::assert_has;

/// Stores `v[4:7]` of each lane. It is not for gfx8.
const STORE: &str = "s_waitcnt 0\nv_lshlrev_b32 v1, 4, v0\nglobal_store_dwordx4 v1, v[4:7], s[0:1]\n";

/// `v[4:7]` of one lane after `body`, before which they are `start`.
#[track_caller]
fn registers_after(gpu: &str, start: [u32; 4], body: &str) -> Vec<u32> {
    let load = "global_load_dwordx4 v[4:7], v0, s[0:1]\ns_waitcnt 0";
    results_of_assembly(gpu, &format!("{load}\n{body}\n{STORE}"), 1, &start)
}

#[test]
fn m0_chooses_the_registers_of_a_move_or_a_swap() {
    for gpu in ["gfx1031", "gfx1201"] {
        let after =
            |body: &str| registers_after(gpu, [1, 2, 3, 4], &format!("s_mov_b32 m0, 0x30001\n{body}"));
        assert_eq!(after("v_swaprel_b32 v4, v4"), [1, 4, 3, 2]);
        assert_eq!(after("v_movrelsd_2_b32_dpp v4, v5 quad_perm:[0,0,0,0]"), [1, 2, 3, 3]);
        assert_eq!(after("s_mov_b32 s9, 77\ns_movrelsd_2_b32 s10, s8\nv_mov_b32 v4, s13"), [77, 2, 3, 4]);
    }
}

#[test]
fn an_index_goes_to_the_operand_that_it_is_for_also_with_dpp() {
    let indexed = |body: &str| {
        format!("s_mov_b32 s2, 2\ns_set_gpr_idx_on s2, gpr_idx(SRC0)\n{body}\ns_set_gpr_idx_off")
    };
    assert_eq!(registers_after("gfx90a", [1, 2, 3, 40], &indexed("v_subrev_u32 v4, v4, v7")), [37, 2, 3, 40]);
    let dpp = indexed("v_mov_b32_dpp v4, v5 quad_perm:[0,0,0,0]");
    assert_eq!(registers_after("gfx90a", [1, 2, 3, 40], &dpp), [40, 2, 3, 40]);
}

#[test]
fn wide_results_are_summed_and_saturated() {
    // The bytes 1 to 7 against 10, 0 (masked), 10 and 10: from each of four places, 22, 19, 16 and 13.
    let sources = "v_mov_b32 v8, 0x04030201\nv_mov_b32 v9, 0x070605\nv_mov_b32 v10, 0x0a0a000a\n";
    let sums = |modifier| {
        let copy = "v_mov_b32 v12, v4\nv_mov_b32 v13, v5\nv_mov_b32 v14, v6\nv_mov_b32 v15, v7\n";
        let body = format!("{sources}{copy}v_mqsad_u32_u8 v[4:7], v[8:9], v10, v[12:15] {modifier}");
        registers_after("gfx942", [100, 200, 300, u32::MAX], &body)
    };
    assert_eq!(sums(""), [122, 219, 316, 12]);
    assert_eq!(sums("clamp"), [122, 219, 316, u32::MAX]);
    let packed = format!("{sources}v_mqsad_pk_u16_u8 v[6:7], v[8:9], v10, v[4:5] clamp");
    assert_eq!(registers_after("gfx942", [0xfff0_0001, 0, 0, 0], &packed)[2..], [0xffff_0017, 0x000d_0010]);
    let products =
        "v_mad_u64_u32 v[4:5], s[2:3], 9, 9, v[4:5] clamp\nv_mad_i64_i32 v[6:7], s[2:3], -9, 9, v[6:7] clamp";
    let start = [u32::MAX - 5, u32::MAX, 5, 1 << 31];
    assert_eq!(registers_after("gfx942", start, products), [u32::MAX, u32::MAX, 0, 1 << 31]);
}

#[test]
fn a_block_moves_only_the_registers_that_m0_chooses() {
    let load = "s_mov_b32 m0, 0b1101\nglobal_load_block v[8:39], v0, s[0:1]\ns_waitcnt 0\n";
    let body = format!(
        "v_mov_b32 v9, 55\n{load}s_mov_b32 m0, 0b1011\nglobal_store_block v0, v[8:39], s[0:1] offset:16"
    );
    assert_eq!(results_of_assembly("gfx1201", &body, 1, &[1, 2, 3, 4, 0, 0, 9, 0])[4..], [1, 55, 9, 4]);

    let body = format!(
        "v_mov_b32 v8, 8\nv_or_b32 v10, 16, v0\ns_mov_b32 m0, 0b101\nscratch_store_block off, v[8:39], off\n\
         scratch_load_block v[4:35], off, off\n{STORE}"
    );
    let directives = ["next_free_vgpr 40", "enable_private_segment 1", "private_segment_fixed_size 12"];
    assert_eq!(
        results(&assembly("gfx1201", &directives, &body), 2, 8),
        [8, POISON, 16, POISON, 8, POISON, 17, POISON]
    );
}

#[test]
fn an_atomic_can_take_its_operand_from_lds() {
    let through_lds = |gpu, atomic: &str| {
        let body = format!("v_mov_b32 v2, 0\nds_write_b128 v2, v[4:7]\n{atomic}\nds_read_b128 v[4:7], v2");
        registers_after(gpu, [10, 20, 30, 45], &body)
    };
    assert_eq!(through_lds("gfx900", "v_mov_b32 v3, 4\nds_add_src2_u32 v3 offset:2"), [10, 65, 30, 45]);
    assert_eq!(through_lds("gfx900", "v_mov_b32 v3, 12\nds_sub_src2_u32 v3 offset:0x7ffd"), [10, 20, 30, 35]);
    assert_eq!(
        through_lds("gfx1010", "v_mov_b32 v3, 0x40000\nds_write_src2_b64 v3 offset:0x8000"),
        [30, 45, 30, 45]
    );
    let marked = "v_mov_b32 v8, 7\nv_mov_b32 v9, 0x80000009\nds_condxchg32_rtn_b64 v[10:11], v2, v[8:9]";
    assert_eq!(through_lds("gfx1100", marked), [10, 9, 30, 45]);
}

#[test]
fn an_ordered_addition_waits_its_turn() {
    let add = |turn: u32| {
        let body = format!(
            "v_mov_b32 v2, {turn}\nv_mov_b32 v3, 5\n\
             global_atomic_ordered_add_b64 v[4:5], v0, v[2:3], s[0:1] th:TH_ATOMIC_RETURN"
        );
        results_of_assembly("gfx1201", &body, 1, &[3, 100])
    };
    assert_eq!([add(3), add(4)], [[4, 105], [3, 100]]);
}

#[test]
fn the_scalar_unit_stores_and_has_atomics() {
    let body = "s_mov_b32 s8, 5\ns_mov_b32 s9, 6\ns_store_dwordx2 s[8:9], s[0:1], 0\n\
                s_atomic_add s8, s[0:1], 8 glc\ns_waitcnt 0\ns_store_dword s8, s[0:1], 12\n\
                s_mov_b32 s10, 77\ns_mov_b32 s11, 50\ns_atomic_cmpswap s[10:11], s[0:1], 16\n\
                s_mov_b64 s[4:5], s[0:1]\ns_mov_b32 s6, 24\ns_mov_b32 s7, 0\n\
                s_buffer_store_dwordx2 s[10:11], s[4:7], 20\ns_dcache_wb";
    for gpu in ["gfx900", "gfx942", "gfx1010"] {
        assert_eq!(
            results_of_assembly(gpu, body, 1, &[10, 20, 30, 40, 50, 60, 70]),
            [5, 6, 35, 30, 77, 77, 70],
            "{gpu}"
        );
    }
    let beyond = assembly("gfx803", &[], "s_store_dword s0, s[0:1], 4");
    assert_has(run_on(&beyond, 1, &mut [0]).fault(), &["out-of-bounds write of 4 bytes"]);
}

#[test]
fn the_scalar_unit_sees_the_lanes_of_scratch_side_by_side() {
    // The second dword of lane 1 lies 64 + 1 dwords into the wave's scratch, and a register counts 64 bytes.
    let body = format!(
        "v_or_b32 v2, 32, v0\nscratch_store_dword off, v2, off offset:4\ns_waitcnt 0\n\
         s_mov_b64 s[4:5], flat_scratch\ns_mov_b32 s2, 4\ns_scratch_load_dword s3, s[4:5], s2 offset:4\ns_waitcnt 0\n\
         s_scratch_store_dword s3, s[4:5], 0\ns_waitcnt 0\nscratch_load_dword v4, off, off\n{STORE}"
    );
    let code = assembly("gfx942", &["enable_private_segment 1", "private_segment_fixed_size 8"], &body);
    let all = results(&code, 2, 8);
    assert_eq!([all[0], all[4]], [33, POISON]);
}

#[test]
fn only_the_first_wave_at_a_barrier_is_told_so() {
    let body = format!(
        "s_get_barrier_state s4, -1\ns_barrier_signal_isfirst -1\ns_cselect_b32 s5, 1, 0\ns_barrier_wait -1\n\
         v_mov_b32 v4, s4\nv_mov_b32 v5, s5\n{STORE}"
    );
    let all = results_of_assembly("gfx1201", &body, 96, &[0; 4 * 96]);
    let mut seen: Vec<_> = all.chunks(4 * 32).map(|wave| (wave[0], wave[1])).collect();
    seen.sort();
    assert_eq!(seen, [(0x31, 1), (0x1_0031, 0), (0x2_0031, 0)]);

    let ran = run_on(&assembly("gfx1201", &[], "s_barrier_wait 3"), 64, &mut [0]);
    assert_eq!(ran.fault().kind, FaultKind::Code);
    assert_has(ran.fault(), &["with a barrier that gfx1201 does not have"]);
}

#[test]
fn a_fork_runs_the_fewer_lanes_first_and_a_join_brings_all_back() {
    for fork in [
        "s_cbranch_i_fork vcc, taken",
        "s_getpc_b64 s[10:11]\ns_add_u32 s10, s10, 20\ns_cbranch_g_fork vcc, s[10:11]",
    ] {
        // The stack starts at s0. Each side notes its mark and its turn.
        let body = format!(
            "s_mov_b64 s[20:21], s[0:1]\ns_mov_b32 s8, 0\ns_getreg_b32 s9, hwreg(HW_REG_MODE, 29, 3)\n\
             v_cmp_eq_u32 vcc, 1, v0\n{fork}\nv_mov_b32 v4, 10\ns_nop 0\ns_branch both\ntaken: v_mov_b32 v4, 20\n\
             both: v_mov_b32 v5, s8\ns_add_u32 s8, s8, 1\ns_cbranch_join s9\n\
             s_mov_b64 exec, 7\ns_mov_b64 s[0:1], s[20:21]\n{STORE}"
        );
        let all = results_of_assembly("gfx900", &body, 3, &[0; 12]);
        assert_eq!([&all[0..2], &all[4..6], &all[8..10]], [[10, 1], [20, 0], [10, 1]], "{fork}");
    }
}

#[test]
fn a_subvector_loop_runs_each_half_of_the_wave_in_turn() {
    let body = format!(
        "s_mov_b32 s3, 0\ns_subvector_loop_begin s2, after\nagain: s_add_u32 s3, s3, 1\nv_mov_b32 v4, s3\n\
         s_subvector_loop_end s2, again\nafter: v_mov_b32 v5, s3\n{STORE}"
    );
    let code = compile(&wave64_assembly("gfx1031", &[], &body));
    let all = results(&code, 40, 160);
    assert_eq!([&all[4 * 31..][..2], &all[4 * 39..][..2]], [[1, 2], [2, 2]]);
    assert_eq!(results(&code, 1, 4)[..2], [1, 1]);
}

#[test]
fn a_wave_can_change_its_modes_as_it_runs() {
    let skipped = "s_setvskip 4, 2\nv_mov_b32 v4, 9\ns_mov_b32 s2, 8\ns_setvskip 4, 1\nv_mov_b32 v5, s2";
    assert_eq!(registers_after("gfx900", [1, 2, 3, 4], skipped), [1, 8, 3, 4]);
    // A signalling NaN wins only in IEEE mode.
    let (signalling, one) = (0x7f80_0001, 1f32.to_bits());
    let body = "v_max_f32 v6, v4, v5\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 0\nv_max_f32 v7, v4, v5";
    let after = registers_after("gfx1031", [signalling, one, 0, 0], body);
    assert!(f32::from_bits(after[2]).is_nan() && after[3] == one, "{after:x?}");
}

#[test]
fn hardware_registers_and_messages_describe_the_wave() {
    let body = "s_mov_b32 vcc_lo, 0\ns_cmp_eq_u32 0, 0\ns_getreg_b32 s4, hwreg(HW_REG_STATUS, 0, 11)\n\
                s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 0, 5), 9\ns_getreg_b32 s5, hwreg(HW_REG_TRAPSTS)\n\
                s_sendmsg_rtn_b32 s6, sendmsg(MSG_RTN_GET_DOORBELL)\ns_waitcnt 0\n\
                v_mov_b32 v4, s4\nv_mov_b32 v5, s5\nv_mov_b32 v6, s6";
    assert_eq!(registers_after("gfx1100", [7; 4], body), [1 << 10 | 1, 9, 0, 7]);

    let body = format!("s_get_waveid_in_workgroup s2\ns_waitcnt 0\nv_mov_b32 v4, s2\n{STORE}");
    let all = results_of_assembly("gfx1010", &body, 65, &[0; 4 * 65]);
    assert_eq!([all[0], all[4 * 32], all[4 * 64]], [0, 1, 2]);

    let ran = run_on(&assembly("gfx900", &[], "s_getreg_b32 s2, hwreg(HW_REG_TBA_LO)"), 1, &mut [0]);
    assert_eq!(ran.fault().kind, FaultKind::Unimplemented);
    assert_has(ran.fault(), &["for trap handlers"]);
}
