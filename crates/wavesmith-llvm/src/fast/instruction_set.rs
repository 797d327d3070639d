//! LLVM's opcodes and encoder, as our back end asks for them.

use crate::{
    disassemble,
    ffi::{Callback, Sink, Slice},
};
use foldhash::HashMap;
use std::{cell::RefCell, ffi::c_void};
use wavesmith_codegen::{Form, InstructionSet, Table};
use wavesmith_isa::{Operand, Register, RegisterFile};
use wavesmith_target::Processor;

/// More than any instruction has.
const MOST_OPERANDS: usize = 24;

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct RawOperand {
    is_register: bool,
    value: i64,
}

// In `bridge/encoder.cpp`.
unsafe extern "C" {
    safe fn wavesmith_create_encoder(processor: Slice<'_>, features: Slice<'_>) -> *const c_void;
    fn wavesmith_find_opcode(encoder: *const c_void, name: Slice<'_>) -> u32;
    fn wavesmith_find_register(encoder: *const c_void, name: Slice<'_>) -> u32;
    fn wavesmith_encode(
        encoder: *const c_void,
        opcode: u32,
        operands: *const RawOperand,
        count: usize,
        out: Sink<'_>,
    );
}

/// The instructions of each GPU that has been met, for its usual wave size.
#[derive(Default)]
pub struct Tables(HashMap<Processor, Table>);

impl Tables {
    pub fn get(&mut self, processor: Processor) -> &Table {
        self.0.entry(processor).or_insert_with(|| {
            let features = disassemble::whole_register_features(processor);
            let encoder = wavesmith_create_encoder(Slice::new(processor.name()), Slice::new(features));
            Table::new(Box::new(LlvmInstructions { processor, encoder, registers: RefCell::default() }))
        })
    }
}

struct LlvmInstructions {
    processor: Processor,
    encoder: *const c_void,
    registers: RefCell<HashMap<Register, u32>>,
}

/// LLVM's name for it.
fn name_of(register: Register) -> String {
    let numbered = |prefix: &str| {
        register.indices().map(|index| format!("{prefix}{index}")).collect::<Vec<_>>().join("_")
    };
    let special = |name: &str| {
        format!(
            "{name}{}",
            [["_LO", "_HI"][usize::from(register.index)], ""][usize::from(register.count) - 1]
        )
    };
    match register.file {
        RegisterFile::Scalar => numbered("SGPR"),
        RegisterFile::Vector => numbered("VGPR"),
        RegisterFile::TrapTemporary => numbered("TTMP"),
        RegisterFile::Vcc => special("VCC"),
        RegisterFile::Exec => special("EXEC"),
        RegisterFile::SharedBase => special("SRC_SHARED_BASE"),
        RegisterFile::PrivateBase => special("SRC_PRIVATE_BASE"),
        RegisterFile::Null => "SGPR_NULL".into(),
        other => unreachable!("the back end names no {other:?}"),
    }
}

impl InstructionSet for LlvmInstructions {
    fn find(&self, name: &str) -> Option<Form> {
        // SAFETY: the encoder is never freed.
        let number = unsafe { wavesmith_find_opcode(self.encoder, Slice::new(name)) };
        let opcode = (number != 0).then(|| disassemble::describe_if_present(self.processor, number))??;
        Some(Form { number, opcode })
    }

    fn encode(&self, form: &Form, operands: &[Operand], code: &mut Vec<u8>) {
        let (mut raw, mut registers) = ([RawOperand::default(); MOST_OPERANDS], self.registers.borrow_mut());
        assert!(operands.len() == form.opcode.slots.len() && operands.len() <= MOST_OPERANDS);
        for (raw, operand) in raw.iter_mut().zip(operands) {
            *raw = match *operand {
                Operand::Register(register) => {
                    // SAFETY: the encoder is never freed.
                    let find =
                        || unsafe { wavesmith_find_register(self.encoder, Slice::new(&name_of(register))) };
                    let number = *registers.entry(register).or_insert_with(find);
                    assert!(number != 0, "there is no {register}");
                    RawOperand { is_register: true, value: number.into() }
                }
                Operand::Immediate(value) => RawOperand { is_register: false, value },
                Operand::Invalid => unreachable!("an operand has no value"),
            };
        }
        let mut receive = |bytes: &mut Slice<'_>| code.extend_from_slice(bytes.bytes());
        // SAFETY: the opcode is one that LLVM gave, and it has as many operands as are lent.
        unsafe {
            wavesmith_encode(
                self.encoder,
                form.number,
                raw.as_ptr(),
                operands.len(),
                Callback::new(&mut receive),
            )
        };
    }
}
