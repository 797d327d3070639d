//! A kernel has only what its descriptor grants, and what it has not written is poison.

use crate::support::*;
use wavesmith::run::{Argument, FaultKind, Launch};
use wavesmith_testkit::assert_has;

#[test]
fn a_register_beyond_the_grant_is_a_fault() {
    for (gpu, directives, last, beyond, register) in [
        ("gfx803", &[][..], "v_mov_b32 v7, 0", "v_mov_b32 v8, 0", "v8"),
        ("gfx803", &[], "s_mov_b32 s7, 0", "s_mov_b32 s16, 0", "s16"),
        ("gfx90a", &["next_free_vgpr 16"], "v_mov_b32 v7, 0", "v_mov_b32 v8, 0", "v8"),
        ("gfx90a", &["next_free_vgpr 16"], "v_accvgpr_write_b32 a7, 0", "v_accvgpr_write_b32 a8, 0", "a8"),
        ("gfx1100", &[], "v_add_f64 v[6:7], 0, 0", "v_add_f64 v[7:8], 0, 0", "v8"),
        (
            "gfx1031",
            &[],
            "s_mov_b32 m0, 6\nv_movreld_b32 v1, 0",
            "s_mov_b32 m0, 7\nv_movreld_b32 v1, 0",
            "v8",
        ),
    ] {
        run_on(&assembly(gpu, directives, last), 1, &mut [0]).completed();
        let ran = run_on(&assembly(gpu, directives, beyond), 1, &mut [0]);
        assert_eq!(ran.fault().kind, FaultKind::Resource);
        assert_has(ran.fault(), &[&format!("used the register {register},")]);
    }
}

#[test]
fn lds_and_scratch_end_where_the_descriptor_says() {
    let lds = ["group_segment_fixed_size 16"];
    let scratch = ["private_segment_fixed_size 16", "enable_private_segment 1"];
    for (directives, access, space) in [
        (&lds[..], "v_mov_b32 v1, 0\nds_store_b32 v1, v0", "LDS address 0x10"),
        (&scratch[..], "scratch_store_b32 off, v0, off", "scratch address 0x10"),
    ] {
        let ran = |offset| {
            run_on(&assembly("gfx1100", directives, &format!("{access} offset:{offset}")), 1, &mut [0])
        };
        ran(12).completed();
        assert_has(ran(16).fault(), &[space, "which has 16 bytes"]);
    }
}

#[test]
fn what_a_prologue_must_set_up_is_not_set_up_for_it() {
    let scratch = ["private_segment_fixed_size 16", "system_sgpr_private_segment_wavefront_offset 1"];
    let ran = run_on(&assembly("gfx1031", &scratch, "scratch_store_dword off, v0, off"), 1, &mut [0]);
    assert_has(ran.fault(), &["flat_scratch does not point"]);
    let code = assembly("gfx803", &["group_segment_fixed_size 16"], "ds_write_b32 v0, v0");
    assert_has(run_on(&code, 1, &mut [0]).fault(), &["m0 must hold the limit"]);
}

#[test]
fn registers_start_as_the_descriptor_asks_and_otherwise_as_poison() {
    let store = "v_mov_b32 v4, s2\nv_mov_b32 v5, s3\nv_mov_b32 v6, v1\n\
                 v_mov_b32 v2, 0\nglobal_store_dwordx4 v2, v[4:7], s[0:1]";
    for (directives, expected) in [
        (&["system_sgpr_workgroup_id_x 0"][..], [POISON; 4]),
        (&["system_sgpr_workgroup_id_z 1", "system_vgpr_workitem_id 1"], [0, 0, 0, POISON]),
    ] {
        assert_eq!(results(&assembly("gfx906", directives, store), 1, 4), expected);
    }
}

#[test]
fn lds_and_scratch_start_as_poison_in_every_work_group() {
    let source = "kernel void k(global uint2 *out) {
        volatile local uint shared[2];
        volatile uint own[2];
        out[get_group_id(0)] = (uint2)(shared[1], own[1]);
        shared[1] = own[1] = 5;
    }";
    for gpu in GPUS {
        let mut out = [0u32; 6];
        run(&opencl(gpu, source), Launch::new().grid([3]).arg(Argument::buffer(&mut out))).completed();
        assert_eq!(out, [POISON; 6], "{gpu}");
    }
}

#[test]
fn denormals_follow_the_descriptor() {
    let body = "v_mov_b32 v1, 0x400000\nv_mov_b32 v2, 0x800000\nv_mov_b32 v3, 0\n\
                v_mul_f32 v4, 4.0, v1\nv_mul_f32 v5, 0.5, v2\nglobal_store_dwordx2 v3, v[4:5], s[0:1]";
    // Bit 0 keeps denormal sources, and bit 1 denormal results.
    for (mode, expected) in
        [[0, 0], [0x100_0000, 0], [0, 0x40_0000], [0x100_0000, 0x40_0000]].iter().enumerate()
    {
        let code = assembly("gfx1031", &[&format!("float_denorm_mode_32 {mode}")], body);
        assert_eq!(results(&code, 1, 2), expected, "mode {mode}");
    }
}

#[test]
fn rounding_follows_the_descriptor() {
    let body = "v_mov_b32 v1, 0x33c00000\nv_mov_b32 v3, 0\n\
                v_add_f32 v4, 1.0, v1\nv_sub_f32 v5, -1.0, v1\nglobal_store_dwordx2 v3, v[4:5], s[0:1]";
    // Three quarters of the last place are added: to nearest, up, down, and towards zero.
    for (mode, [up, down]) in [[1, 1], [1, 0], [0, 1], [0, 0]].into_iter().enumerate() {
        let code = assembly("gfx90a", &[&format!("float_round_mode_32 {mode}")], body);
        assert_eq!(results(&code, 1, 2), [0x3f80_0000 + up, 0xbf80_0000 + down], "mode {mode}");
    }
}

#[test]
fn a_hidden_pointer_that_the_metadata_leaves_out_leads_nowhere() {
    let source = "kernel void k(global int *p) { **(global int *constant *)((constant char *)__builtin_amdgcn_implicitarg_ptr() + 72) = 1; }";
    let ran = run_on(&opencl("gfx1100", source), 1, &mut [0]);
    assert_has(ran.fault(), &["printf_buffer", "does not ask the runtime for"]);
}
