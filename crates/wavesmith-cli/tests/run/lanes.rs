//! Instructions that move values between lanes, against the rules in AMD's manuals.

use crate::support::*;

/// What a lane starts with in the result's register.
const OLD: u32 = 999;

/// `None` if the lane keeps its old value.
type Origin = fn(u32) -> Option<u32>;

/// Each lane starts with its number plus 100 in `%1`, and with four times the number of its mirror image in `%2`.
fn check(gpu: &str, lanes: u32, cases: &[(&str, Origin)]) {
    let mut source = format!(
        "kernel void k(global uint *out) {{ uint me = get_local_id(0), r, mirror = 4 * ({lanes} - 1 - me);"
    );
    for (index, (text, _)) in cases.iter().enumerate() {
        source += &format!(
            "r = {OLD}; __asm volatile(\"s_nop 4\\n{text}\\ns_waitcnt lgkmcnt(0)\" : \"+&v\"(r) : \"v\"(me + 100), \"v\"(mirror));
             out[{index} * {lanes} + me] = r;"
        );
    }
    let all = results(&opencl(gpu, &(source + "}")), lanes, cases.len() * lanes as usize);
    for ((text, origin), got) in cases.iter().zip(all.chunks(lanes as usize)) {
        let expected: Vec<_> =
            (0..lanes).map(|lane| origin(lane).map_or(OLD, |origin| origin + 100)).collect();
        assert_eq!(got, expected, "{gpu}: {text}");
    }
}

const EVERYWHERE: &[(&str, Origin)] = &[
    ("v_mov_b32_dpp %0, %1 quad_perm:[1,1,3,0]", |lane| Some(lane / 4 * 4 + [1, 1, 3, 0][lane as usize % 4])),
    ("v_mov_b32_dpp %0, %1 row_shl:3", |lane| (lane % 16 < 13).then_some(lane + 3)),
    ("v_mov_b32_dpp %0, %1 row_shr:2", |lane| (lane % 16 >= 2).then(|| lane - 2)),
    ("v_mov_b32_dpp %0, %1 row_ror:5", |lane| Some(lane / 16 * 16 + (lane + 11) % 16)),
    ("v_mov_b32_dpp %0, %1 row_mirror", |lane| Some(lane / 16 * 16 + 15 - lane % 16)),
    ("v_mov_b32_dpp %0, %1 row_half_mirror", |lane| Some(lane / 8 * 8 + 7 - lane % 8)),
    ("v_mov_b32_dpp %0, %1 quad_perm:[0,1,2,3] row_mask:0xa bank_mask:0x5", |lane| {
        (lane / 16 % 2 == 1 && lane / 4 % 2 == 0).then_some(lane)
    }),
    ("v_max_u32_dpp %0, %1, %1 row_shl:1 bound_ctrl:1", |lane| {
        Some(if lane % 16 == 15 { lane } else { lane + 1 })
    }),
    ("ds_swizzle_b32 %0, %1 offset:swizzle(SWAP,4)", |lane| Some(lane ^ 4)),
    ("ds_swizzle_b32 %0, %1 offset:swizzle(REVERSE,8)", |lane| Some(lane / 8 * 8 + 7 - lane % 8)),
    ("ds_swizzle_b32 %0, %1 offset:swizzle(BROADCAST,16,3)", |lane| Some(lane / 16 * 16 + 3)),
    ("ds_swizzle_b32 %0, %1 offset:swizzle(QUAD_PERM,3,2,2,0)", |lane| {
        Some(lane / 4 * 4 + [3, 2, 2, 0][lane as usize % 4])
    }),
    ("v_readlane_b32 vcc_lo, %1, 21\\nv_writelane_b32 %0, vcc_lo, 2", |lane| (lane == 2).then_some(21)),
];

#[test]
fn dpp_and_swizzles_are_the_same_on_every_generation() {
    for gpu in GPUS {
        check(gpu, if gpu.len() == "gfx1100".len() { 32 } else { 64 }, EVERYWHERE);
    }
    check("gfx1100 -mwavefrontsize64", 64, EVERYWHERE);
}

#[test]
fn before_gfx10_values_cross_the_whole_wave() {
    let cases: &[(&str, Origin)] = &[
        ("v_mov_b32_dpp %0, %1 wave_shl:1", |lane| (lane < 63).then_some(lane + 1)),
        ("v_mov_b32_dpp %0, %1 wave_shr:1", |lane| lane.checked_sub(1)),
        ("v_mov_b32_dpp %0, %1 wave_rol:1", |lane| Some((lane + 1) % 64)),
        ("v_mov_b32_dpp %0, %1 wave_ror:1", |lane| Some((lane + 63) % 64)),
        ("v_mov_b32_dpp %0, %1 row_bcast:15 row_mask:0xa", |lane| {
            [None, Some(15), None, Some(47)][lane as usize / 16]
        }),
        ("v_mov_b32_dpp %0, %1 row_bcast:31 row_mask:0xc", |lane| (lane >= 32).then_some(31)),
        ("ds_bpermute_b32 %0, %2, %1", |lane| Some(63 - lane)),
        ("ds_permute_b32 %0, %2, %1 offset:4", |lane| Some((64 - lane) % 64)),
    ];
    for gpu in ["gfx803", "gfx942"] {
        check(gpu, 64, cases);
    }
}

#[test]
fn from_gfx10_rows_are_shared_and_permuted() {
    let cases: &[(&str, Origin)] = &[
        ("v_mov_b32_dpp %0, %1 row_share:6", |lane| Some(lane / 16 * 16 + 6)),
        ("v_mov_b32_dpp %0, %1 row_xmask:9", |lane| Some(lane ^ 9)),
        ("v_mov_b32_dpp %0, %1 dpp8:[7,7,5,4,3,2,1,0]", |lane| {
            Some(lane / 8 * 8 + [7, 7, 5, 4, 3, 2, 1, 0][lane as usize % 8])
        }),
        ("v_permlane16_b32 %0, %1, 0x21, 0", |lane| {
            Some(lane / 16 * 16 + [1, 2].get(lane as usize % 16).unwrap_or(&0))
        }),
        ("v_permlanex16_b32 %0, %1, 0, -1", |lane| {
            Some((lane / 16 * 16) ^ 16 | if lane % 16 < 8 { 0 } else { 15 })
        }),
        ("ds_bpermute_b32 %0, %2, %1", |lane| Some(31 - lane)),
    ];
    for gpu in ["gfx1031", "gfx1100", "gfx1201"] {
        check(gpu, 32, cases);
    }
    let wide: &[(&str, Origin)] = &[
        ("v_permlane64_b32 %0, %1", |lane| Some(lane ^ 32)),
        ("ds_bpermute_b32 %0, %2, %1", |lane| Some(lane / 32 * 32 + 31 - lane % 32)),
    ];
    check("gfx1100 -mwavefrontsize64", 64, wide);
}

/// LLVM and AMD's library build these from DPP and permutes in ways that are known to work on the hardware.
#[test]
fn scans_and_reductions_add_up_with_lanes_missing() {
    let source = "kernel void k(global uint *out) {
        local uint total;
        uint me = get_local_id(0);
        total = 0;
        out[me] = work_group_scan_inclusive_add(me);
        out[100 + me] = work_group_reduce_max(me * 37 % 101);
        if (me % 3 && me < 32) out[200 + me] = atomic_add(&total, me);
    }";
    let mut expected: Vec<u32> = (0..100).map(|me| me * (me + 1) / 2).chain([100; 100]).collect();
    expected
        .extend((0..32).map(|me| if me % 3 == 0 { 0 } else { (0..me).filter(|other| other % 3 != 0).sum() }));
    for gpu in GPUS.into_iter().chain(["gfx1031 -mwavefrontsize64", "gfx1201 -mwavefrontsize64"]) {
        let code =
            opencl(&format!("{gpu} -cl-std=CL2.0 -mllvm -amdgpu-atomic-optimizer-strategy=DPP"), source);
        assert_eq!(results(&code, 100, 232), expected, "{gpu}");
    }
}
