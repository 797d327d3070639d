//! Finds the family of a mnemonic.

use super::{Keywords, alu, control, image, lanes, matrix, memory};
use crate::Op;
use wavesmith_target::Processor;

/// How the mnemonics of graphics and of the global data share begin.
const GRAPHICS: &[&str] = &[
    "ds_add_gs_reg",
    "ds_direct_load",
    "ds_gws_",
    "ds_ordered_count",
    "ds_param_load",
    "ds_sub_gs_reg",
    "exp",
    "lds_",
    "s_endpgm_ordered_ps_done",
    "v_interp_",
    "v_screen_partition_",
];
const RAY_TRACING: &[&str] = &["ds_bvh_", "image_bvh"];
const PRIVILEGED: &[&str] = &["s_rfe_", "s_setkill"];

impl Op {
    /// What `mnemonic` means on `processor`. It has no suffix for the encoding, such as `_e64`.
    pub fn from_mnemonic(processor: Processor, mnemonic: &str, keywords: Keywords) -> Self {
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
        match mnemonic {
            "ds_gws_barrier" => return Self::GridBarrier,
            "ds_gws_init" => return Self::GridBarrierSetUp,
            _ => {}
        }
        if starts_with_any(GRAPHICS) {
            return Self::Graphics;
        }
        if starts_with_any(RAY_TRACING) {
            return Self::RayTracing;
        }
        if starts_with_any(PRIVILEGED) {
            return Self::Privileged;
        }
        if let Some(rest) = mnemonic.strip_prefix("image_") {
            return image::read(rest).map_or(Self::Image, Self::Memory);
        }
        control::read(mnemonic)
            .or_else(|| lanes::read(mnemonic).map(Self::Lanes))
            .or_else(|| matrix::read(mnemonic).map(Self::Matrix))
            .or_else(|| memory::read_cache(mnemonic).map(Self::Cache))
            .or_else(|| memory::read(mnemonic, keywords).map(Self::Memory))
            .or_else(|| alu::read(processor, mnemonic))
            .unwrap_or(Self::Unknown)
    }

    /// A dual issue, from the mnemonics that its operations have alone.
    pub fn from_dual_mnemonics(processor: Processor, first: &str, second: &str) -> Self {
        match (alu::read(processor, first), alu::read(processor, second)) {
            (Some(Self::Vector(first)), Some(Self::Vector(second))) => Self::Dual(first, second),
            _ => Self::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Action, Addressing, Alu, Element, Family, Function, Half, Memory, SourceOrder, Type};

    fn op(processor: &str, mnemonic: &str) -> Op {
        Op::from_mnemonic(Processor::from_name(processor).unwrap(), mnemonic, Keywords::default())
    }

    /// AMD's manuals for gfx9, gfx11 and gfx12 list these as new names for old instructions.
    #[test]
    fn renamed_instructions_are_the_same_operation() {
        for (old, new) in [
            ("s_addc_u32", "s_add_co_ci_u32"),
            ("s_add_i32", "s_add_co_i32"),
            ("s_andn2_saveexec_b64", "s_and_not1_saveexec_b64"),
            ("s_orn1_saveexec_b32", "s_or_not0_saveexec_b32"),
            ("s_flbit_i32", "s_cls_i32"),
            ("s_ff1_i32_b64", "s_ctz_i32_b64"),
            ("s_load_dwordx4", "s_load_b128"),
            ("s_waitcnt_depctr", "s_wait_alu"),
            ("v_add_u32", "v_add_nc_u32"),
            ("v_subbrev_co_u32", "v_subrev_co_ci_u32"),
            ("v_mul_legacy_f32", "v_mul_dx9_zero_f32"),
            ("v_max3_f32", "v_max3_num_f32"),
            ("v_cvt_pkrtz_f16_f32", "v_cvt_pk_rtz_f16_f32"),
            ("v_dot2c_f32_f16", "v_dot2acc_f32_f16"),
            ("v_mfma_f32_32x32x4bf16_1k", "v_mfma_f32_32x32x4_2b_bf16"),
            ("ds_read2st64_b64", "ds_load_2addr_stride64_b64"),
            ("ds_wrxchg2_rtn_b32", "ds_storexchg_2addr_rtn_b32"),
            ("global_load_sbyte_d16_hi", "global_load_d16_hi_i8"),
            ("global_atomic_smax_x2", "global_atomic_max_i64"),
            ("flat_atomic_fmin", "flat_atomic_min_num_f32"),
        ] {
            assert_ne!(op("gfx900", old), Op::Unknown, "{old}");
            assert_eq!(op("gfx900", old), op("gfx1201", new), "{old}");
        }
    }

    #[test]
    fn one_name_can_be_two_operations() {
        assert_eq!(op("gfx803", "v_add_u32"), op("gfx900", "v_add_co_u32"));
        assert_ne!(op("gfx803", "v_add_u32"), op("gfx900", "v_add_u32"));
    }

    #[test]
    fn the_parts_of_a_name_become_fields() {
        let multiply_add = Alu::new(Function::MultiplyAdd, Type::U24);
        assert_eq!(op("gfx900", "v_mad_u32_u24"), Op::Vector(Alu { result: Type::U32, ..multiply_add }));
        let shift = Alu { order: SourceOrder::Reversed, ..Alu::new(Function::ShiftRight, Type::I16) };
        assert_eq!(op("gfx900", "v_pk_ashrrev_i16"), Op::Packed(shift));
        let action = Action::Store(Element { size: 1, signed: false, half: Some(Half::High) });
        let store = Memory { family: Family::Lds, action, addressing: Addressing::Operands };
        assert_eq!(op("gfx900", "ds_write_b8_d16_hi"), Op::Memory(store));
    }

    #[test]
    fn what_is_no_mnemonic_is_unknown() {
        for name in ["", "v", "v_", "s_f32", "v_add", "ds_", "v_mfma_f32_x", "global_load_b7", "v_cmp_zz_f32"]
        {
            assert_eq!(op("gfx942", name), Op::Unknown, "{name}");
        }
    }
}
