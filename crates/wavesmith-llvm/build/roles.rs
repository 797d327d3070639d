//! Learns which role each of LLVM's operand names stands for.
//!
//! LLVM numbers the names anew with each of its builds, and installs no header with them. But an opcode's operands keep
//! their order, so a few opcodes whose operands are known give all the numbers away.

use crate::{
    bridge,
    tools::{self, Tools, run},
};
use std::{collections::HashMap, fmt::Write, path::Path, process::Command};

/// Opcodes whose operands, between them, have every `Role`. Only the first operands need be listed.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &str)] = &[
    ("BUFFER_ATOMIC_ADD_OFFEN_RTN_gfx10", "Vdata Previous Vaddr Resource Soffset Offset CachePolicy"),
    ("TBUFFER_LOAD_FORMAT_X_OFFEN_gfx11", "Vdata Vaddr Resource Soffset Offset Format CachePolicy Swizzled"),
    ("DS_WRITE2_B32_gfx10", "Vaddr Vdata Data1 Offset0 Offset1 Gds"),
    ("GLOBAL_LOAD_UBYTE_D16_HI_SADDR_vi", "Vdst Saddr Vaddr Offset CachePolicy Previous"),
    ("IMAGE_SAMPLE_LZ_V4_V3", "Vdata Vaddr Resource Sampler Dmask Unnormalized CachePolicy R128 Tfe Lwe IsArray D16"),
    ("IMAGE_SAMPLE_C_D_CL_O_V4_V12_nsa_gfx10", "Vdata Vaddr Vaddr Vaddr Vaddr Vaddr Vaddr Vaddr Vaddr Vaddr Vaddr Vaddr Vaddr Resource"),
    ("IMAGE_SAMPLE_D_V4_V6_gfx12", "Vdata Vaddr Vaddr Vaddr Vaddr Resource Sampler Dmask Dimension Unnormalized CachePolicy R128 A16 Tfe Lwe D16"),
    ("S_ATOMIC_ADD_IMM_RTN_gfx10", "Sdst Sdata Sbase"),
    ("S_SETREG_IMM32_B32_gfx10", "Literal Simm16"),
    ("V_ADD_F16_dpp_gfx10", "Vdst Previous Src0Modifiers Src0 Src1Modifiers Src1 DppControl RowMask BankMask BoundControl FetchInactive"),
    ("V_ADD_F16_sdwa_gfx10", "Vdst Src0Modifiers Src0 Src1Modifiers Src1 Clamp Omod DstSel DstUnused Src0Sel Src1Sel"),
    ("V_BFREV_B32_dpp8_gfx10", "Vdst Previous Src0 Dpp8"),
    ("V_BITOP3_B16_gfx9", "Vdst Src0Modifiers Src0 Src1Modifiers Src1 Src2Modifiers Src2 TruthTable OpSel"),
    ("V_CVT_F32_BF8_e64_gfx12", "Vdst Src0 ByteSel"),
    ("V_DUAL_FMAAK_F32_X_FMAAK_F32_gfx11", "Vdst VdstY Src0 Src1 Literal Src0Y Src1Y"),
    ("V_DUAL_FMAC_F32_e32_X_FMAC_F32_e32_gfx11", "Vdst VdstY Src0 Src1 Src2 Src0Y Src1Y Src2Y"),
    ("V_MFMA_F32_32X32X8F16_gfx940_vcd", "Vdst Src0 Src1 Src2 Cbsz Abid Blgp"),
    ("V_MFMA_SCALE_F32_16X16X128_F8F6F4_f8_f8_gfx940_vcd", "Vdst Src0 Src1 Src2 Cbsz Blgp Src0Scale Src1Scale"),
    ("V_PERMLANE16_SWAP_B32_e32_gfx9", "Vdst Vdst1 Previous Src0"),
    ("V_PK_ADD_F16_vi", "Vdst Src0Modifiers Src0 Src1Modifiers Src1 Clamp OpSel OpSelHigh NegLow NegHigh"),
    ("V_SMFMAC_F32_16X16X32_F16_gfx940", "Vdst Src0 Src1 SparseIndex"),
    ("V_SWAP_B32_gfx12", "Vdst Vdst1 Src0 Src1"),
    ("V_SWMMAC_F32_16X16X32_FP8_FP8_w32_twoaddr_gfx12", "Vdst Src0 Src1 Previous Src2 IndexKey"),
    ("V_SWMMAC_F32_16X16X32_FP8_FP8_w64_twoaddr_gfx12", "Vdst Src0 Src1 Previous Src2 IndexKey"),
];

/// An opcode whose first operand has no name, like those of all scalar instructions with one source.
const WITH_UNNAMED_OPERAND: &str = "S_SETPC_B64_gfx10";

const TOOL: &str = "build/operand_names.cpp";

/// Rust source that defines `ROLES` and `UNNAMED`. The build fails if an example does not fit this LLVM.
pub fn source(tools: &Tools) -> String {
    let listing = list_operand_names(tools);
    let opcodes: HashMap<&str, &str> = listing.lines().filter_map(|line| line.split_once(' ')).collect();
    let operand_names = |opcode: &str| -> Vec<usize> {
        let names =
            opcodes.get(opcode).unwrap_or_else(|| panic!("LLVM has no opcode {opcode} with operands"));
        names.split(' ').map(|name| name.parse().expect("the tool prints numbers")).collect()
    };
    let unnamed = operand_names(WITH_UNNAMED_OPERAND)[0];
    let mut roles = [None; 256];
    for &(opcode, known) in EXAMPLES {
        let names = operand_names(opcode);
        assert!(names.len() >= known.split(' ').count(), "LLVM's {opcode} has too few operands for {known}");
        for (&name, role) in names.iter().zip(known.split(' ')) {
            assert!(name != unnamed, "the {role} of LLVM's {opcode} has no name");
            let learnt = *roles[name].get_or_insert(role);
            assert!(learnt == role, "the {role} of LLVM's {opcode} has the name of a {learnt}");
        }
    }
    let mut source = format!("const UNNAMED: u8 = {unnamed};\nconst ROLES: [Role; 256] = [\n");
    for role in roles {
        writeln!(source, "    Role::{},", role.unwrap_or("Other")).expect("a string takes any text");
    }
    source + "];\n"
}

fn list_operand_names(tools: &Tools) -> String {
    tools::watch(Path::new(TOOL));
    let libraries = tools.llvm_config(&["--link-static", "--ldflags", "--libs", "amdgpudesc", "amdgpuinfo"]);
    let listing = tools.cached(&[&bridge::with_local_headers(Path::new(TOOL)), libraries.as_bytes()], || {
        let program = tools.out_dir.join("operand_names");
        let mut link = tools.program("clang++");
        link.arg(bridge::compile(tools, Path::new(TOOL))).args(libraries.split_whitespace());
        // Dropping unused code drops LLVM's need for zlib and zstd too.
        run(link.args(["-fuse-ld=lld", "-Wl,--gc-sections", "-o"]).arg(&program));
        run(&mut Command::new(program))
    });
    String::from_utf8_lossy(&listing).into_owned()
}
