//! Instructions in their final form, with operands as the encoder and the rules for hardware take them.

use crate::{
    context::Context,
    machine::{Exit, Instruction, Operand, Program, Spaces, What},
    table::Form,
    unsupported::Result,
};
use smallvec::SmallVec;
use wavesmith_isa::{self as isa, Register, RegisterFile, Role};

#[derive(Clone, Debug)]
pub struct Line {
    pub form: &'static Form,
    pub operands: SmallVec<[isa::Operand; 8]>,
    /// A wait that a fence asks for before it: for LDS, and for vector memory.
    pub fence: [bool; 2],
    /// It loads what the kernel may write, or it may write or release global memory.
    pub reads_global: bool,
    pub writes_global: bool,
    pub relocation: Option<(u32, bool)>,
    /// The block that it may jump to.
    pub target: Option<u32>,
}

#[derive(Default)]
pub struct Run {
    pub lines: Vec<Line>,
    pub successors: SmallVec<[u32; 2]>,
}

/// The blocks, in their order in memory.
pub struct Listing(pub Vec<Run>);

impl Line {
    fn of(instruction: &Instruction, form: &'static Form) -> Self {
        let mut taken = 0u32;
        let operand = |slot: &isa::Slot| {
            // An image has several addresses, and a dual issue repeats its literal.
            let has_role = |&(index, (role, _)): &(usize, &(Role, Operand))| {
                *role == slot.role && (*role != Role::Vaddr || taken >> index & 1 == 0)
            };
            let Some((index, (_, operand))) = instruction.operands.iter().enumerate().find(has_role) else {
                return isa::Operand::Immediate(0);
            };
            taken |= 1 << index;
            match *operand {
                Operand::Fixed(register) => isa::Operand::Register(register),
                Operand::Immediate(bits) => isa::Operand::Immediate(bits),
                Operand::Virtual(_) => unreachable!("registers have been allocated"),
            }
        };
        Self {
            form,
            operands: form.opcode.slots.iter().map(operand).collect(),
            fence: [false; 2],
            reads_global: instruction.reads.has(Spaces::GLOBAL),
            writes_global: instruction.writes.has(Spaces::GLOBAL),
            relocation: instruction.relocation,
            target: None,
        }
    }

    /// An instruction whose only operand is this immediate, apart from any `null`.
    pub fn with_immediate(context: &Context<'_>, name: &str, immediate: u32) -> Result<Self> {
        let (mnemonic, null) =
            (context.table.get(name)?, Operand::Fixed(Register::new(RegisterFile::Null, 0, 1)));
        let instruction =
            Instruction::new(What::Machine(mnemonic)).field(Role::Simm16, immediate).with(Role::Sdst, null);
        Ok(Self::of(&instruction, mnemonic.short.as_ref().unwrap_or(&mnemonic.long)))
    }

    pub fn instruction(&self) -> isa::Instruction<'_> {
        isa::Instruction { opcode: &self.form.opcode, operands: &self.operands }
    }

    pub fn unit(&self) -> isa::Unit {
        self.form.opcode.effects.unit
    }

    /// The registers that it names, and VCC if it is implied, each with whether it is written.
    pub fn registers(&self) -> impl Iterator<Item = (Register, bool)> {
        let opcode = &self.form.opcode;
        let named = opcode.slots.iter().zip(&self.operands).filter_map(|(slot, operand)| match operand {
            isa::Operand::Register(register) => Some((*register, slot.access != isa::Access::Read)),
            _ => None,
        });
        let implied = opcode
            .effects
            .reads
            .iter()
            .map(|&it| (it, false))
            .chain(opcode.effects.writes.iter().map(|&it| (it, true)));
        named.chain(implied.filter(|(register, _)| register.file == RegisterFile::Vcc))
    }
}

impl Listing {
    pub fn of(context: &Context<'_>, program: Program) -> Result<Self> {
        let (count, mut runs) = (program.blocks.len() as u32, Vec::new());
        for (next, block) in (1..).zip(program.blocks) {
            let (mut run, mut fence) =
                (Run { lines: Vec::with_capacity(block.instructions.len() + 1), ..Run::default() }, None);
            for instruction in &block.instructions {
                match instruction.what {
                    What::Wait { lds, vector } => {
                        let [had_lds, had_vector] = fence.unwrap_or([false; 2]);
                        fence = Some([had_lds || lds, had_vector || vector]);
                    }
                    What::Machine(mnemonic) => {
                        let mut line = Line::of(
                            instruction,
                            mnemonic
                                .short
                                .as_ref()
                                .filter(|_| instruction.is_short)
                                .unwrap_or(&mnemonic.long),
                        );
                        line.writes_global |= fence.is_some();
                        line.fence = fence.take().unwrap_or_default();
                        run.lines.push(line);
                    }
                    What::Copy | What::Define => unreachable!("copies have been lowered"),
                }
            }
            if let Some(fence) = fence {
                run.lines.push(Line {
                    fence,
                    writes_global: true,
                    ..Line::with_immediate(context, PLACEHOLDER, 0)?
                });
            }
            let mut falls_through = next < count;
            if let Exit::Branch(mnemonic, target) = block.exit {
                run.lines
                    .push(Line { target: Some(target), ..Line::with_immediate(context, mnemonic.name, 0)? });
                run.successors.push(target);
                falls_through = mnemonic.name != "S_BRANCH";
            }
            run.successors.extend(falls_through.then_some(next));
            runs.push(run);
        }
        Ok(Self(runs))
    }
}

/// Carries a fence's wait at the end of a block, until the waits have been placed.
pub const PLACEHOLDER: &str = "S_NOP";
