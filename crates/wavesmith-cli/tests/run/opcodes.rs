//! Executes every opcode that LLVM has for each GPU, also with each kind of modifier.

use crate::{model::DISTINCT_GPUS, support::*};
use std::collections::BTreeSet;
use wavesmith::run::{Argument, FaultKind, Launch, RunError, RunOptions};
use wavesmith::{Processor, WaveSize};
use wavesmith_isa::{CodePiece, Control, DecodeRequest, Decoded, Op, Operand};
use wavesmith_testkit::compiler;

/// Why some instructions are not emulated, and how their mnemonics begin.
const LEFT_OUT: &[(&str, &[&str])] = &[
    ("images, which need real descriptors and have tests of their own", &["image_"]),
    ("ray tracing", &["ds_bvh_"]),
    ("the graphics pipeline", &["exp", "v_interp_", "v_screen_partition_", "s_endpgm_ordered_ps_done"]),
    (
        "the graphics pipeline's parameters",
        &["lds_param_load", "lds_direct_load", "ds_param_load", "ds_direct_load"],
    ),
    (
        "the global data share",
        &["ds_gws_sema_", "ds_ordered_count", "ds_add_gs_reg_rtn", "ds_sub_gs_reg_rtn"],
    ),
    ("the grid's barrier, which needs a cooperative launch", &["ds_gws_barrier"]),
    ("trap handlers and debuggers", &["s_rfe_", "s_setkill"]),
    ("a mode that no kernel descriptor can turn on", &["s_alloc_vgpr"]),
    ("named barriers, which gfx1201 does not have", &["s_barrier_init", "s_barrier_join", "s_barrier_leave"]),
];

/// The bits of the modifiers in the long vector encodings. Where an encoding has no such field, a form is dropped.
const MODIFIERS: [u64; 7] = [
    // clamp; omod; op_sel; abs and neg
    1 << 15,
    1 << 59,
    0b0011 << 11,
    0b1111 << 11,
    1 << 8 | 1 << 61,
    // SDWA's clamp; its sign extension
    1 << 45,
    1 << 51,
];

pub fn decode(processor: Processor, wave_size: WaveSize, pieces: Vec<Vec<u8>>) -> Decoded {
    let piece = |(index, bytes)| CodePiece { address: (index as u64) << 32, bytes };
    let pieces = pieces.into_iter().enumerate().map(piece).collect();
    compiler()
        .decode(DecodeRequest { processor, wave_size, pieces, with_operands: true, with_text: true })
        .unwrap()
}

struct Sample {
    bytes: Vec<u8>,
    text: String,
    op: Op,
}

fn samples(processor: Processor, wave_size: WaveSize) -> Vec<Sample> {
    let code = compiler().instruction_set(processor, wave_size).unwrap();
    let plain = decode(processor, wave_size, vec![code.clone()]);
    let (mut samples, mut variants) = (Vec::new(), Vec::new());
    for instruction in plain.instructions {
        let opcode = &plain.opcodes[instruction.opcode.unwrap() as usize];
        let mut bytes = code[instruction.address as usize..instruction.end() as usize].to_vec();
        // These two take a message, and there is no message 0.
        match opcode.op {
            Op::Control(Control::Message) => bytes[0] = 1,
            Op::Control(Control::MessageWithAnswer) => bytes[0] = 131,
            _ => {}
        }
        // In an MFMA these bits choose blocks and lanes, which most shapes lack. `matrix::products` has those.
        let is_mfma = matches!(opcode.op, Op::Matrix(_)) && opcode.mnemonic.contains("mfma");
        if let Some((start, rest)) = bytes.split_first_chunk()
            && !is_mfma
            && opcode.effects.unit.is_vector_alu()
        {
            let with = |bits: u64| [&(u64::from_le_bytes(*start) ^ bits).to_le_bytes(), rest].concat();
            variants.extend(MODIFIERS.map(|bits| (with(bits), opcode)));
        }
        samples.push(Sample { bytes, text: instruction.text, op: opcode.op });
    }
    let modified = decode(processor, wave_size, variants.iter().map(|(bytes, _)| bytes.clone()).collect());
    for instruction in modified.instructions {
        let (bytes, original) = &variants[(instruction.address >> 32) as usize];
        let is_valid = |operand: &Operand| match operand {
            Operand::Register(register) => register.index < 64,
            _ => *operand != Operand::Invalid,
        };
        if usize::from(instruction.size) == bytes.len()
            && instruction.opcode.is_some_and(|opcode| modified.opcodes[opcode as usize] == **original)
            && instruction.operands.iter().all(is_valid)
        {
            samples.push(Sample { bytes: bytes.clone(), text: instruction.text, op: original.op });
        }
    }
    samples
}

/// What can change where the wave goes, or what later instructions do, is followed by the wave's end.
fn runs_alone(sample: &Sample) -> bool {
    matches!(sample.op, Op::Control(_) | Op::State(_))
}

/// A kernel that skips as many bytes of the samples as its buffer says. A trap stands before them.
fn kernel(gpu: &str, wave_size: WaveSize, samples: &[Sample]) -> Vec<u8> {
    let mut body = "s_load_dword s2, s[0:1], 0\ns_waitcnt lgkmcnt(0)\ns_getpc_b64 s[0:1]\n\
                    s_add_u32 s2, s2, 16\ns_add_u32 s0, s0, s2\ns_addc_u32 s1, s1, 0\ns_setpc_b64 s[0:1]\ns_trap 2\n"
        .to_owned();
    for sample in samples {
        for word in sample.bytes.as_chunks().0 {
            body += &format!(".long {}\n", u32::from_le_bytes(*word));
        }
        if runs_alone(sample) {
            body += "s_endpgm\n";
        }
    }
    let mut directives = vec!["next_free_sgpr 64"];
    match gpu {
        "gfx90a" | "gfx942" | "gfx950" => directives.extend(["next_free_vgpr 256", "accum_offset 128"]),
        _ => directives.push("next_free_vgpr 128"),
    }
    compile(&match wave_size {
        WaveSize::Wave64 => wave64_assembly(gpu, &directives, &body),
        WaveSize::Wave32 => build(gpu, "k.s", &assembly_source(gpu, &directives, &body)),
    })
}

/// The text of each sample at which the emulator gives up.
fn refused(gpu: &str, wave_size: WaveSize) -> Vec<String> {
    let samples = samples(Processor::from_name(gpu).unwrap(), wave_size);
    assert!(samples.len() > 3000, "{gpu} has only {}", samples.len());
    let mut module = compiler().load(&kernel(gpu, wave_size, &samples), RunOptions::new()).unwrap();
    let mut run_from = |offset: u64| {
        let launch = Launch::new().block([1]);
        // Some samples jump to themselves.
        let options = RunOptions::new().instruction_limit(2 * samples.len() as u64);
        match module.run(launch.arg(Argument::buffer(&mut [offset as u32])), options) {
            Ok(_) => None,
            Err(RunError::Fault(fault)) => Some(fault),
            Err(other) => panic!("{other}"),
        }
    };
    let trap = run_from(0).unwrap().code_address.unwrap();
    let (mut offsets, mut end) = (Vec::new(), 4);
    for sample in &samples {
        offsets.push(end);
        end += sample.bytes.len() as u64 + if runs_alone(sample) { 4 } else { 0 };
    }
    // Many samples fault on their operands' values. The run then goes on from the next.
    let (mut refused, mut next) = (Vec::new(), 0);
    while next < samples.len() {
        let Some(fault) = run_from(offsets[next]) else {
            next += 1 + samples[next..].iter().take_while(|sample| !runs_alone(sample)).count();
            continue;
        };
        let last = offsets.binary_search(&(fault.code_address.unwrap() - trap)).unwrap();
        assert!(last >= next, "{gpu}: {fault}");
        let is_undecodable =
            fault.to_string().contains("no valid") && samples[last].op != Op::Control(Control::Illegal);
        if fault.kind == FaultKind::Unimplemented || is_undecodable {
            refused.push(samples[last].text.clone());
        }
        next = last + 1;
    }
    refused
}

#[test]
fn every_opcode_runs_or_is_left_out_for_a_reason() {
    let configurations = DISTINCT_GPUS
        .split(' ')
        .map(|gpu| (gpu, Processor::from_name(gpu).unwrap().default_wave_size()))
        .chain(["gfx1031", "gfx1100", "gfx1201"].map(|gpu| (gpu, WaveSize::Wave64)));
    let starts: Vec<_> = LEFT_OUT.iter().flat_map(|(_, starts)| *starts).collect();
    let (mut missing, mut used) = (Vec::new(), BTreeSet::new());
    for (gpu, wave_size) in configurations {
        for text in refused(gpu, wave_size) {
            match starts.iter().find(|start| text.starts_with(**start)) {
                Some(start) => drop(used.insert(*start)),
                // Dual issue is for wave32 alone.
                None if wave_size == WaveSize::Wave64 && text.starts_with("v_dual_") => {}
                None => missing.push(format!("{gpu}, {wave_size}: {text}")),
            }
        }
    }
    assert!(missing.is_empty(), "{} are missing:\n{}", missing.len(), missing.join("\n"));
}
