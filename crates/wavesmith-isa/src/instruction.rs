//! An opcode with values for its operands.

use crate::{Access, Family, ImageAccess, LevelSource, Memory, Op, Opcode, Register, RegisterFile, Role};
use serde::{Deserialize, Serialize};
use wavesmith_target::WaveSize;

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    /// What it has in common with others.
    pub opcode: &'a Opcode,
    /// The operands, in the order of [`Opcode::slots`].
    pub operands: &'a [Operand],
}

/// The value of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operand {
    /// One register or several in a row.
    Register(Register),
    /// A field of the encoding, or a constant as the bits that an operand of its type receives.
    Immediate(i64),
    /// An encoding that names nothing.
    Invalid,
}

/// A register that an instruction touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterUse {
    /// The register.
    pub register: Register,
    /// What happens to it.
    pub access: Access,
    /// The operand that names it; `None` if the opcode implies it.
    pub role: Option<Role>,
}

impl<'a> Instruction<'a> {
    /// What it does.
    pub fn op(self) -> Op {
        self.opcode.op
    }

    /// Whether the encoding has this operand.
    pub fn has(self, role: Role) -> bool {
        self.opcode.slots.iter().any(|slot| slot.role == role)
    }

    /// Whether its first source comes from another lane.
    pub fn has_dpp(self) -> bool {
        self.has(Role::DppControl) || self.has(Role::Dpp8)
    }

    /// Whether it is an image instruction whose coordinates have 16 bits.
    pub fn has_half_coordinates(self) -> bool {
        self.field(if self.has(Role::Dimension) { Role::A16 } else { Role::R128 }) != 0
    }

    /// Whether it is a sample whose derivatives have 16 bits. Before gfx10 they are like its coordinates.
    pub fn has_half_derivatives(self) -> bool {
        let Op::Memory(Memory { family: Family::Image(ImageAccess::Sample(sampling)), .. }) = self.op()
        else {
            return false;
        };
        let LevelSource::Derivatives { are_halves } = sampling.level else { return false };
        are_halves || (!self.has(Role::Dimension) && self.has_half_coordinates())
    }

    /// The operand with this role.
    pub fn operand(self, role: Role) -> Option<Operand> {
        let position = self.opcode.slots.iter().position(|slot| slot.role == role)?;
        self.operands.get(position).copied()
    }

    /// The operand with this role, if it is a register.
    pub fn register(self, role: Role) -> Option<Register> {
        match self.operand(role)? {
            Operand::Register(register) => Some(register),
            Operand::Immediate(_) | Operand::Invalid => None,
        }
    }

    /// A field of the encoding; zero if there is none.
    pub fn field(self, role: Role) -> u32 {
        match self.operand(role) {
            Some(Operand::Immediate(value)) => value as u32,
            _ => 0,
        }
    }

    /// Every register that it touches in a wave of this size, named or implied. `null` is left out.
    ///
    /// A register that `m0` chooses is given as the one that it counts from.
    pub fn registers(self, wave_size: WaveSize) -> Vec<RegisterUse> {
        let mask_width = (wave_size.lanes() / 32) as u8;
        let mut uses = Vec::new();
        for (index, slot) in self.opcode.slots.iter().enumerate() {
            let mut register = match self.operands.get(index) {
                Some(Operand::Register(register)) if register.file != RegisterFile::Null => *register,
                _ => continue,
            };
            if slot.is_lane_mask {
                register.count = mask_width;
            }
            uses.push(RegisterUse { register, access: slot.access, role: Some(slot.role) });
        }
        if let Some((role, access)) = self.op().use_of_destination()
            && let Some(written) = uses.iter().find(|used| used.role == Some(role)).copied()
        {
            uses.push(RegisterUse { access, ..written });
        }
        let effects = &self.opcode.effects;
        for (implied, access) in [(&effects.reads, Access::Read), (&effects.writes, Access::Write)] {
            for &(mut register) in implied {
                if matches!(register.file, RegisterFile::Vcc | RegisterFile::Exec) {
                    register.count = register.count.min(mask_width);
                }
                uses.push(RegisterUse { register, access, role: None });
            }
        }
        uses
    }
}
