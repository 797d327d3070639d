//! The instruction model, against every opcode that LLVM has and against AMD's descriptions of some.

use crate::support::*;
use wavesmith::{Processor, WaveSize};
use wavesmith_isa::{
    Access, CodePiece, Control, Counter, DecodeRequest, Decoded, Instruction, Op, Role, Unit,
    program_counter_use,
};
use wavesmith_object::CodeObject;
use wavesmith_testkit::{assert_has, compiler};

fn decode(processor: Processor, wave_size: WaveSize, bytes: &[u8]) -> Decoded {
    let pieces = vec![CodePiece { address: 0, bytes: bytes.into() }];
    compiler()
        .decode(DecodeRequest { processor, wave_size, pieces, with_operands: true, with_text: false })
        .unwrap()
}

/// One processor for each set of opcodes.
pub const DISTINCT_GPUS: &str =
    "gfx803 gfx810 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1012 gfx1031 gfx1100 gfx1151 gfx1201";

#[test]
fn every_opcode_has_an_operation_and_every_compute_operand_a_role() {
    for processor in DISTINCT_GPUS.split(' ').map(|name| Processor::from_name(name).unwrap()) {
        for wave_size in [WaveSize::Wave32, WaveSize::Wave64] {
            if !processor.has_wave_size(wave_size) {
                continue;
            }
            let decoded =
                decode(processor, wave_size, &compiler().instruction_set(processor, wave_size).unwrap());
            assert!(decoded.opcodes.len() > 2000, "{processor} has only {}", decoded.opcodes.len());
            for opcode in &decoded.opcodes {
                assert_ne!(opcode.op, Op::Unknown, "{processor}: {}", opcode.mnemonic);
                assert_ne!(opcode.effects.latency, 0, "{processor}: {}", opcode.mnemonic);
                let is_compute = !matches!(
                    opcode.op,
                    Op::Graphics | Op::GridBarrier | Op::GridBarrierSetUp | Op::RayTracing
                );
                let lacks_role = opcode.slots.iter().any(|slot| slot.role == Role::Other);
                assert!(!(is_compute && lacks_role), "{processor}: {opcode:?}");
            }
        }
    }
}

#[test]
fn the_linker_knows_the_program_counters_encodings_as_llvm_does() {
    for name in ["gfx803", "gfx942", "gfx1031", "gfx1100", "gfx1201", "gfx1250"] {
        let processor = Processor::from_name(name).unwrap();
        let code = compiler().instruction_set(processor, processor.default_wave_size()).unwrap();
        let decoded = decode(processor, processor.default_wave_size(), &code);
        let mut found = 0;
        for instruction in &decoded.instructions {
            let word = u32::from_le_bytes(*code[instruction.address as usize..].first_chunk().unwrap());
            let expected = match instruction.meaning(&decoded.opcodes).unwrap().op() {
                Op::Control(used @ (Control::GetPc | Control::SetPc | Control::SwapPc)) => Some(used),
                _ => None,
            };
            assert_eq!(program_counter_use(processor, word), expected, "{name}: {word:#x}");
            found += usize::from(expected.is_some());
        }
        assert_eq!(found, 3, "{name}");
    }
}

/// Gives `look` the instruction that `text` assembles to.
fn with_instruction<T>(gpu: &str, text: &str, look: impl FnOnce(Instruction) -> T) -> T {
    let file = compile(&build(gpu, "one.s", text));
    let object = CodeObject::parse(&file).unwrap();
    let processor = Processor::from_name(gpu).unwrap();
    let decoded = decode(processor, processor.default_wave_size(), object.section(".text").unwrap().data);
    look(decoded.instructions[0].meaning(&decoded.opcodes).unwrap())
}

/// The registers that are read, written, and partly kept, each in the order of their names.
fn registers(gpu: &str, wave_size: WaveSize, text: &str) -> [String; 3] {
    let uses = with_instruction(gpu, text, |instruction| instruction.registers(wave_size));
    [Access::Read, Access::Write, Access::Keep].map(|access| {
        let mut names: Vec<_> =
            uses.iter().filter(|used| used.access == access).map(|used| used.register.to_string()).collect();
        names.sort();
        names.dedup();
        names.join(" ")
    })
}

#[test]
fn implied_registers_count_with_the_named_ones() {
    for (gpu, text, expected) in [
        ("gfx942", "v_addc_co_u32 v1, vcc, v2, v3, vcc", ["exec v2 v3 vcc", "v1 vcc", ""]),
        ("gfx942", "v_cmpx_lt_u32 vcc, v1, v2", ["exec v1 v2", "exec vcc", ""]),
        ("gfx942", "v_fmac_f32 v1, v2, v3", ["exec mode v1 v2 v3", "v1", ""]),
        ("gfx942", "v_pk_fmac_f16 v1, v2, v3", ["exec mode v1 v2 v3", "v1", ""]),
        ("gfx942", "v_mov_b32_dpp v1, v2 row_shr:1", ["exec v2", "v1", "v1"]),
        ("gfx942", "v_accvgpr_write_b32 a7, v2", ["exec v2", "a7", ""]),
        ("gfx942", "s_and_saveexec_b64 s[2:3], vcc", ["exec vcc", "exec s[2:3] scc", ""]),
        ("gfx942", "s_bitset1_b32 s1, s2", ["s1 s2", "s1", ""]),
        ("gfx942", "s_cmov_b32 s1, s2", ["s2 scc", "s1", "s1"]),
        ("gfx942", "s_cmpk_eq_u32 s1, 5", ["s1", "scc", ""]),
        ("gfx942", "s_movreld_b32 s1, s2", ["m0 s2", "s1", ""]),
        ("gfx942", "buffer_atomic_add v1, off, s[4:7], 0 sc0", ["exec s[4:7] v1", "v1", ""]),
        ("gfx942", "global_load_lds_dword v[2:3], off", ["exec m0 v[2:3]", "", ""]),
        ("gfx942", "global_load_short_d16 v1, v[2:3], off", ["exec v[2:3]", "v1", "v1"]),
        ("gfx942", "ds_read_b32 v1, v2", ["exec v2", "v1", ""]),
        ("gfx803", "ds_read_b32 v1, v2", ["exec m0 v2", "v1", ""]),
    ] {
        assert_eq!(registers(gpu, WaveSize::Wave64, text), expected, "{gpu}: {text}");
    }
}

#[test]
fn a_lane_mask_is_as_wide_as_the_wave() {
    let select = "v_cndmask_b32 v1, v2, v3, s4";
    assert_eq!(registers("gfx1100", WaveSize::Wave32, select)[0], "exec_lo s4 v2 v3");
    assert_eq!(registers("gfx1100", WaveSize::Wave64, select)[0], "exec s[4:5] v2 v3");
    assert_eq!(registers("gfx1100", WaveSize::Wave32, "v_add_co_u32 v1, null, s2, v3")[1], "v1");
}

#[test]
fn the_second_half_of_a_dual_issue_adds_to_its_own_destination() {
    let dual = "v_dual_mul_f32 v4, v5, v6 :: v_dual_fmac_f32 v3, v8, v7";
    for gpu in ["gfx1100", "gfx1201"] {
        assert_has(&registers(gpu, WaveSize::Wave32, dual)[0], &[" v3 v5 v6 v7 v8"]);
    }
}

#[test]
fn each_instruction_has_its_unit_and_its_counters() {
    use Counter::*;
    let cases: &[(&str, &str, Unit, &[Counter])] = &[
        ("gfx1201", "s_mov_b32 s0, 1", Unit::Scalar, &[]),
        ("gfx1201", "s_sendmsg sendmsg(MSG_INTERRUPT)", Unit::Scalar, &[Scalar]),
        ("gfx1201", "v_add_f32 v0, v1, v2", Unit::Vector, &[]),
        ("gfx1201", "v_exp_f32 v0, v1", Unit::Transcendental, &[]),
        ("gfx1201", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7]", Unit::Matrix, &[]),
        ("gfx1201", "s_load_b32 s0, s[0:1], 0", Unit::ScalarMemory, &[Scalar]),
        ("gfx1201", "ds_swizzle_b32 v0, v1", Unit::Lds, &[Lds]),
        ("gfx1201", "flat_store_b32 v[0:1], v2", Unit::VectorMemory, &[Store, Lds]),
        ("gfx1201", "global_atomic_add_u32 v[0:1], v2, off", Unit::VectorMemory, &[Store]),
        (
            "gfx1201",
            "global_atomic_add_u32 v3, v[0:1], v2, off th:TH_ATOMIC_RETURN",
            Unit::VectorMemory,
            &[Load],
        ),
        ("gfx1201", "global_inv", Unit::VectorMemory, &[Load]),
        (
            "gfx1201",
            "image_sample v0, v1, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D",
            Unit::VectorMemory,
            &[Sample],
        ),
        ("gfx1201", "export mrt0 v0, v1, v2, v3", Unit::Export, &[Export]),
        ("gfx942", "buffer_load_dword off, s[0:3], 0 lds", Unit::VectorMemory, &[Load]),
        ("gfx942", "v_accvgpr_read_b32 v0, a0", Unit::Vector, &[]),
    ];
    for &(gpu, text, unit, counters) in cases {
        let effects = with_instruction(gpu, text, |instruction| instruction.opcode.effects.clone());
        assert_eq!((effects.unit, &effects.counters[..]), (unit, counters), "{gpu}: {text}");
    }
}

/// AMD gives these as 8, 32, 16 and 32 cycles, of four to a pass.
#[test]
fn the_latency_of_an_mfma_is_its_passes() {
    for (text, passes) in [
        ("v_mfma_f32_4x4x1_16b_f32 v[0:3], v4, v5, v[0:3]", 2),
        ("v_mfma_f32_32x32x8_f16 v[0:15], v[16:17], v[18:19], v[0:15]", 8),
        ("v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:11], v[0:3] cbsz:4 blgp:4", 4),
        ("v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:15], v[0:3] blgp:4", 8),
    ] {
        assert_eq!(with_instruction("gfx950", text, |mfma| mfma.opcode.effects.latency), passes, "{text}");
    }
}
