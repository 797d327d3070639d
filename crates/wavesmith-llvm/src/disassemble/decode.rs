//! Decodes machine code into opcodes and typed operands.

use super::{
    bridge::{Decoder, OperandKind, RawInstruction, RawOperand},
    opcode, register,
};
use foldhash::HashMap;
use std::cell::RefCell;
use wavesmith_isa::{DecodeRequest, Decoded, DecodedInstruction, Opcode, Operand, Register, Role};
use wavesmith_job::{DisassembledInstruction, Disassembly};
use wavesmith_target::{Processor, WaveSize};

/// What has been read from LLVM's tables so far, by LLVM's numbers.
#[derive(Default)]
struct Known {
    opcodes: HashMap<(Decoder, u32), Opcode>,
    registers: HashMap<i64, Register>,
}

thread_local! {
    static KNOWN: RefCell<Known> = RefCell::default();
}

pub fn decode(request: &DecodeRequest) -> Result<Decoded, String> {
    let decoder = Decoder::new(request.processor, request.wave_size)?;
    crate::progress::begin("decoding machine code", "");
    KNOWN.with_borrow_mut(|known| {
        let mut answer = Answer {
            decoder,
            with_operands: request.with_operands,
            decoded: Decoded::default(),
            opcode_indices: HashMap::default(),
            known,
        };
        for piece in &request.pieces {
            let mut address = piece.address;
            decoder.decode(&piece.bytes, piece.address, request.with_text, |raw| {
                answer.add(raw, address);
                address = address.wrapping_add(raw.size.into());
            });
        }
        Ok(answer.decoded)
    })
}

pub fn text(processor: Processor, code: &[u8]) -> Result<Disassembly, String> {
    let decoder = Decoder::new(processor, processor.default_wave_size())?;
    crate::progress::begin("decoding machine code", "");
    let mut answer = Disassembly::default();
    decoder.decode(code, 0, true, |raw| {
        let text = raw.text.bytes().trim_ascii();
        answer.text.extend_from_slice(text);
        let (size, text_length) = (raw.size as u8, text.len() as u16);
        answer.instructions.push(DisassembledInstruction { size, text_length, branch: branch(raw) });
    });
    Ok(answer)
}

/// From the instruction's own address to its constant target.
fn branch(raw: &RawInstruction) -> Option<i32> {
    let offset = raw.operands.items().iter().find(|operand| operand.kind == OperandKind::BranchOffset)?;
    Some(raw.size as i32 + 4 * i32::from(offset.value as i16))
}

/// Machine code with one instruction for each opcode that the processor has.
pub fn instruction_set(processor: Processor, wave_size: WaveSize) -> Result<Vec<u8>, String> {
    Ok(Decoder::new(processor, wave_size)?.sample_code())
}

/// LLVM's features for code in which a 16-bit operand takes a whole register.
pub fn whole_register_features(processor: Processor) -> &'static str {
    Decoder::with_whole_registers(processor).features
}

/// One of LLVM's opcodes for such code, unless the processor lacks it.
pub fn describe_if_present(processor: Processor, number: u32) -> Option<Opcode> {
    let decoder = Decoder::with_whole_registers(processor);
    let head = decoder.head_of(number);
    (!head.is_empty()).then(|| opcode::describe(decoder, number, &head))
}

struct Answer<'a> {
    decoder: Decoder,
    with_operands: bool,
    decoded: Decoded,
    /// Where each of LLVM's opcodes is in `decoded`.
    opcode_indices: HashMap<u32, u32>,
    known: &'a mut Known,
}

impl Answer<'_> {
    fn add(&mut self, raw: &RawInstruction, address: u64) {
        let mut instruction = DecodedInstruction {
            address,
            size: raw.size as u8,
            opcode: raw.valid.then(|| self.opcode_index(raw)),
            operands: Vec::new(),
            text: raw.text.text().trim().into(),
            branch_target: branch(raw).map(|distance| address.wrapping_add_signed(distance.into())),
        };
        if self.with_operands {
            instruction.operands = raw.operands.items().iter().map(|operand| self.operand(operand)).collect();
            self.repeat_destination(&mut instruction);
        }
        self.decoded.instructions.push(instruction);
    }

    /// LLVM leaves this operand empty in `v_fmac` with both DPP and the long encoding.
    fn repeat_destination(&self, instruction: &mut DecodedInstruction) {
        let Some(meaning) = instruction.meaning(&self.decoded.opcodes) else { return };
        if meaning.operand(Role::Previous) == Some(Operand::Invalid)
            && let Some(destination) = meaning.operand(Role::Vdst)
            && let Some(position) = meaning.opcode.slots.iter().position(|slot| slot.role == Role::Previous)
        {
            instruction.operands[position] = destination;
        }
    }

    fn opcode_index(&mut self, raw: &RawInstruction) -> u32 {
        *self.opcode_indices.entry(raw.opcode).or_insert_with(|| {
            let read = || opcode::describe(self.decoder, raw.opcode, &raw.head.text());
            let mut opcode =
                self.known.opcodes.entry((self.decoder, raw.opcode)).or_insert_with(read).clone();
            if !self.with_operands {
                opcode.slots.clear();
            }
            self.decoded.opcodes.push(opcode);
            self.decoded.opcodes.len() as u32 - 1
        })
    }

    fn operand(&mut self, &RawOperand { kind, value }: &RawOperand) -> Operand {
        match kind {
            OperandKind::Invalid => Operand::Invalid,
            OperandKind::Register => Operand::Register(
                *self.known.registers.entry(value).or_insert_with(|| register::read(value as u32)),
            ),
            OperandKind::Immediate | OperandKind::BranchOffset => Operand::Immediate(value),
        }
    }
}
