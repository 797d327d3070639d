//! Turns one of LLVM's opcodes into ours.

use super::{
    bridge::{Decoder, RawOpcode, RawSlot},
    effects,
};
use wavesmith_isa::{Keywords, Op, Opcode, Role, Slot};
use wavesmith_target::Processor;

// `ROLES`, by LLVM's number for an operand's name, and `UNNAMED`, the number that stands for no name.
include!(concat!(env!("OUT_DIR"), "/roles.rs"));

/// The opcode that has LLVM's `number`. `head` is how its assembly starts.
pub fn describe(decoder: Decoder, number: u32, head: &str) -> Opcode {
    let mut found = None;
    decoder.describe(number, |raw| found = Some(read(decoder.processor, head, raw)));
    found.expect("the bridge describes every opcode")
}

fn read(processor: Processor, head: &str, raw: &RawOpcode) -> Opcode {
    let mut mnemonic = head.split_whitespace().next().unwrap_or_default();
    for encoding in ["_dpp", "_sdwa", "_e32", "_e64"] {
        mnemonic = mnemonic.trim_end_matches(encoding);
    }
    let op = op(processor, mnemonic, &raw.name.text());
    let slots = slots(op, raw.slots.items());
    let effects = effects::read(processor, op, &slots, raw);
    Opcode { mnemonic: mnemonic.into(), op, slots, effects }
}

/// `name` is LLVM's, such as `BUFFER_LOAD_DWORD_LDS_OFFEN_gfx90a` or `V_DUAL_MOV_B32_e32_X_FMAAK_F32_gfx11`.
fn op(processor: Processor, mnemonic: &str, name: &str) -> Op {
    if let Some((first, second)) = name.strip_prefix("V_DUAL_").and_then(|both| both.split_once("_X_")) {
        return Op::from_dual_mnemonics(processor, &mnemonic_alone(first), &mnemonic_alone(second));
    }
    let has = |wanted| name.split('_').any(|word| word == wanted);
    let keywords = Keywords {
        idxen: has("IDXEN") || has("BOTHEN"),
        offen: has("OFFEN") || has("BOTHEN"),
        lds: has("LDS"),
        tfe: has("TFE"),
    };
    Op::from_mnemonic(processor, mnemonic, keywords)
}

/// `v_mov_b32` for `MOV_B32_e32`. The words in lower case are about the encoding.
fn mnemonic_alone(part: &str) -> String {
    let words: Vec<_> = part
        .split('_')
        .take_while(|word| word.starts_with(|first: char| first.is_ascii_uppercase()))
        .collect();
    format!("v_{}", words.join("_").to_lowercase())
}

fn slots(op: Op, raw: &[RawSlot]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (index, slot) in raw.iter().enumerate() {
        let role = match (slot.name, index) {
            // Scalar instructions with one source.
            (UNNAMED, 0) if slot.is_result || raw.len() > 1 => Role::Sdst,
            (UNNAMED, 0 | 1) => Role::Src0,
            (UNNAMED, _) => Role::Previous,
            (name, _) => ROLES[usize::from(name)],
        };
        slots.push(Slot {
            role,
            access: op.access_to(role, slot.is_result),
            is_lane_mask: slot.is_lane_mask,
        });
    }
    slots
}
