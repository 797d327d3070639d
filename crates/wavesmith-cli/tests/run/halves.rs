//! The 16-bit registers of gfx11 and gfx12, in the assembler, the decoder and the emulator.

use crate::{
    instructions::{ONE_TWO, check},
    opcodes::decode,
    support::*,
};
use wavesmith::{Emit, Processor, WaveSize};
use wavesmith_isa::{Op, Operand};
use wavesmith_testkit::{assert_has, compiler};

const WITH_HALVES: [&str; 3] = ["gfx1100", "gfx1151", "gfx1201"];

#[test]
fn assembly_may_name_halves_or_whole_registers_line_by_line() {
    let body = format!(
        "v_mov_b32 v1, {ONE_TWO}\nv_mov_b32 v2, v1\nv_add_f16 v1, v1, v1\nv_add_f16 v2.h, v2.h, v2.l\n\
         global_store_b64 v0, v[1:2], s[0:1]"
    );
    for gpu in WITH_HALVES {
        assert_eq!(results(&assembly(gpu, &[], &body), 1, 2), [0x4000_4000, 0x4200_3c00], "{gpu}");
    }
    check(
        &WITH_HALVES,
        &[
            ("v_add_f16 %0.h, %1.h, %1.l", [ONE_TWO, 0, 0], 0x4200_2222),
            ("v_add_f16 %0, %1, %1\\n v_mov_b16 %0.h, %0.l", [ONE_TWO, 0, 0], 0x4000_4000),
            ("v_swap_b16 %0.h, %0.l", [0; 3], 0x2222_1111),
            ("v_alignbit_b32 %0, %1, %1, %2.h", [0x1234_5678, 0x0008_0004, 0], 0x7812_3456),
            ("v_alignbyte_b32 %0, %1, %1, %2.h", [0x1234_5678, 0x0001_0002, 0], 0x7812_3456),
        ],
    );
    check(
        &["gfx90a", "gfx1031"],
        &[("v_alignbit_b32 %0, %1, %1, %2 op_sel:[0,0,1,0]", [0x1234_5678, 0x0008_0004, 0], 0x7812_3456)],
    );
}

/// 16-bit operands of an `asm` statement, in instructions that want halves and in one that wants a whole register.
const STATEMENTS: &str = r#"kernel void k(global uint *p) {
    ushort copy, sum;
    __asm("v_mov_b16 %0, %1" : "=v"(copy) : "v"((ushort)p[0]));
    __asm("v_add_f16 %0, %1.h, %2 ; %0.h\n v_lshlrev_b32 %0, 1, %0" : "=v"(sum) : "v"(p[0]), "v"(copy));
    p[0] = sum;
    p[1] = as_ushort((half)(as_half(copy) * as_half((ushort)p[1])));
}"#;

#[test]
fn the_assembly_that_is_written_out_assembles_again() {
    for gpu in WITH_HALVES {
        let source =
            build(gpu, "k.cl", &format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{STATEMENTS}"));
        let text = String::from_utf8(compile(&source.clone().emit(Emit::Assembly))).unwrap();
        for code in [compile(&source), compile(&build(gpu, "k.s", &text))] {
            let mut values = [ONE_TWO, 0x4500];
            run_on(&code, 1, &mut values).completed();
            assert_eq!(values, [0x4200 << 1, 0x4500], "{gpu}");
        }
    }
}

#[test]
fn machine_code_from_elsewhere_is_read_with_its_halves() {
    let words: [u32; 3] = [0xd65d_5001, 0x0022_0703, 0x7e04_1783];
    let body = format!(
        "s_mov_b32 s8, 1\nv_mov_b32 v1, 0x11112222\nv_mov_b32 v3, {ONE_TWO}\n.long {}, {}, {}\n\
         global_store_b64 v0, v[1:2], s[0:1]",
        words[0], words[1], words[2]
    );
    for gpu in WITH_HALVES {
        let bytes = words.map(u32::to_le_bytes).concat();
        let decoded = decode(Processor::from_name(gpu).unwrap(), WaveSize::Wave32, vec![bytes]);
        assert_has(&decoded.instructions[0].text, &["v_cndmask_b16 v1.h, v3.l, v3.h, s8"]);
        assert_eq!(decoded.instructions[1].text, "v_cvt_f32_f16_e32 v2, v3.h");
        assert_eq!(results_of_assembly(gpu, &body, 1, &[0; 2]), [0x4000_2222, 2f32.to_bits()], "{gpu}");
    }
}

/// What the registers of an instruction's first four vector operands hold. Each pair of halves differs in sign.
const VALUES: [u32; 4] = [0xc511_3d01, 0xc823_4002, 0xb935_3c83, 0xca47_4304];

/// Assembly that stores two dwords of results. Only the operand numbered `high`, if any, names an upper half, and
/// the halves of its register are exchanged before and after. `None` if that operand cannot name one.
fn trial(text: &str, high: Option<usize>) -> Option<String> {
    let text = text.replace("row_mask:0x0 bank_mask:0x0", "");
    let (mut instruction, mut operand, mut has_high) = (String::new(), 0, false);
    for word in text.split_whitespace().filter(|word| !word.starts_with("op_sel")) {
        let name = word.trim_end_matches(',');
        let (number, is_high) = (10 + 2 * operand, high == Some(operand));
        let register = match name.as_bytes() {
            [b'v', b'[', ..] => format!("v[{number}:{}]", number + 1),
            [b'v', b'0'..=b'9', .., b'l' | b'h'] => {
                has_high |= is_high;
                format!("v{number}.{}", if is_high { 'h' } else { 'l' })
            }
            [b'v', b'0'..=b'9', ..] => format!("v{number}"),
            _ => name.to_owned(),
        };
        operand += usize::from(name.starts_with('v') && !name.starts_with("v_") && !name.starts_with("vcc"));
        instruction += &format!("{register}{} ", &word[name.len()..]);
    }
    let mut body = "s_mov_b32 vcc_lo, 0\ns_mov_b32 s0, 0\n".to_owned();
    for (operand, value) in VALUES.into_iter().enumerate() {
        let value = if high == Some(operand) { value.rotate_left(16) } else { value };
        body += &format!("v_mov_b32 v{}, {value}\n", 10 + 2 * operand);
    }
    // A comparison changes one of these three.
    body += &format!(
        "{instruction}\ns_xor_b32 s0, s0, vcc_lo\ns_xor_b32 s0, s0, exec_lo\ns_mov_b32 exec_lo, 1\n"
    );
    if high == Some(0) {
        body += "v_alignbit_b32 v10, v10, v10, 16\n";
    }
    body += "v_mov_b32 v11, s0\nglobal_store_b64 v0, v[10:11], s[30:31]\nv_add_nc_u32 v0, 8, v0\n";
    (has_high || high.is_none()).then_some(body)
}

#[test]
fn every_operand_that_can_be_an_upper_half_means_the_same_there() {
    for gpu in ["gfx1151", "gfx1201"] {
        let processor = Processor::from_name(gpu).unwrap();
        let code = compiler().instruction_set(processor, WaveSize::Wave32).unwrap();
        let decoded = decode(processor, WaveSize::Wave32, vec![code]);
        let mut body = "s_mov_b64 s[30:31], s[0:1]\n".to_owned();
        let mut trials = Vec::new();
        for sample in &decoded.instructions {
            let is_half = |operand: &Operand| matches!(operand, Operand::Register(it) if it.half.is_some());
            if !sample.operands.iter().any(is_half)
                || matches!(sample.meaning(&decoded.opcodes).unwrap().op(), Op::Graphics | Op::GridBarrier)
            {
                continue;
            }
            for high in [None, Some(0), Some(1), Some(2), Some(3)] {
                if let Some(trial) = trial(&sample.text, high) {
                    body += &trial;
                    trials.push((&sample.text, high));
                }
            }
        }
        assert!(trials.len() > 1500, "{gpu} has only {}", trials.len());
        let all = results_of_assembly(gpu, &body, 1, &vec![0; 2 * trials.len()]);
        let mut with_lower_halves = &all[..2];
        for ((text, high), result) in trials.into_iter().zip(all.chunks(2)) {
            match high {
                None => with_lower_halves = result,
                Some(operand) => assert_eq!(result, with_lower_halves, "{gpu}: operand {operand} of {text}"),
            }
        }
    }
}
