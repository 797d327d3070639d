//! A decoded instruction's operands, checked against what the descriptor grants.

use crate::{
    memory::{PRIVATE_APERTURE, SHARED_APERTURE},
    program::Code,
    stop::Cause,
    wave::{Machine, Sgpr, Vgpr, Wave, join},
};
use wavesmith_job::decode::{self, Opcode, Operand, Register, RegisterFile as File, Role};

/// An instruction in the course of translation.
pub struct Instruction<'a> {
    pub name: &'a str,
    pub opcode: &'a Opcode,
    pub decoded: &'a decode::Instruction,
    pub machine: &'a Machine,
    pub code: &'a Code,
}

/// A value that all lanes share.
#[derive(Clone, Copy)]
pub enum Scalar {
    Register(Sgpr),
    Constant(u64),
    Condition(Condition),
}

#[derive(Clone, Copy)]
pub enum Condition {
    Scc,
    VccIsZero,
    ExecIsZero,
}

impl Condition {
    #[inline(always)]
    pub fn holds(self, wave: &Wave) -> bool {
        match self {
            Self::Scc => wave.scc,
            Self::VccIsZero => wave.mask(Sgpr::VCC) == 0,
            Self::ExecIsZero => wave.exec() == 0,
        }
    }
}

impl Scalar {
    pub const ZERO: Self = Self::Constant(0);

    /// The value as 64 bits. A narrower operand is the low part of it.
    #[inline(always)]
    pub fn read(self, wave: &Wave) -> u64 {
        match self {
            Self::Register(register) => wave.scalar_pair(register),
            Self::Constant(value) => value,
            Self::Condition(condition) => condition.holds(wave).into(),
        }
    }

    /// The value as 32 bits.
    #[inline(always)]
    pub fn read_dword(self, wave: &Wave) -> u32 {
        match self {
            Self::Register(register) => wave.scalar(register),
            other => other.read(wave) as u32,
        }
    }

    /// The same operand where a signed 64-bit value is expected, which extends a literal's sign.
    pub fn signed(self) -> Self {
        match self {
            Self::Constant(value) if value >> 32 == 0 => Self::Constant(value as i32 as u64),
            other => other,
        }
    }
}

impl<'a> Instruction<'a> {
    pub fn new(code: &'a Code, index: usize, machine: &'a Machine) -> Result<Self, Cause> {
        let decoded = code.instruction(index).ok_or(Cause::RanOffTheEnd)?;
        let opcode = code.opcode(index).ok_or(Cause::Undecodable)?;
        if decoded.operands.contains(&Operand::Invalid) {
            return Err(Cause::Undecodable);
        }
        Ok(Self { name: &opcode.mnemonic, opcode, decoded, machine, code })
    }

    pub fn generation(&self) -> u8 {
        self.machine.generation()
    }

    /// The address of the following instruction, as the kernel sees it.
    pub fn next_address(&self) -> u64 {
        Code::loaded(self.decoded.address + u64::from(self.decoded.size))
    }

    /// Whether the encoding has this operand.
    pub fn has(&self, role: Role) -> bool {
        self.opcode.roles.contains(&role)
    }

    fn operand(&self, role: Role) -> Option<Operand> {
        let position = self.opcode.roles.iter().position(|&other| other == role)?;
        self.decoded.operands.get(position).copied()
    }

    pub fn register(&self, role: Role) -> Option<Register> {
        match self.operand(role)? {
            Operand::Register(register) => Some(register),
            _ => None,
        }
    }

    /// A field of the encoding; zero if there is none.
    pub fn field(&self, role: Role) -> u32 {
        match self.operand(role) {
            Some(Operand::Immediate(value)) => value as u32,
            _ => 0,
        }
    }

    pub fn is_vector(&self, role: Role) -> bool {
        self.register(role).is_some_and(|register| matches!(register.file, File::Vector | File::Accumulator))
    }

    pub fn vgpr(&self, role: Role) -> Result<Vgpr, Cause> {
        let Machine { vgprs, agprs, .. } = *self.machine;
        let register = self.register(role).ok_or(Cause::Unimplemented)?;
        let (letter, first, granted) = match register.file {
            File::Vector => ('v', Vgpr::V0, vgprs),
            File::Accumulator => ('a', Vgpr::V0.plus(vgprs.into()), agprs),
            _ => return Err(Cause::Unimplemented),
        };
        check_grant(letter, register, granted)?;
        Ok(first.plus(register.index.into()))
    }

    /// Registers of the scalar file. What is written to `null` goes to a place that is never read.
    pub fn sgpr(&self, role: Role) -> Result<Sgpr, Cause> {
        let register = self.register(role).ok_or(Cause::Unimplemented)?;
        let first = match register.file {
            File::Scalar => check_grant('s', register, self.machine.sgprs).map(|()| Sgpr(0))?,
            File::TrapTemporary => Sgpr::TRAP_TEMPORARIES,
            File::Vcc => Sgpr::VCC,
            File::Exec => Sgpr::EXEC,
            File::M0 => Sgpr::M0,
            File::Null => Sgpr::DISCARD,
            File::FlatScratch => Sgpr::FLAT_SCRATCH,
            File::XnackMask => Sgpr::XNACK_MASK,
            _ => return Err(Cause::Unimplemented),
        };
        Ok(first.plus(register.index.into()))
    }

    pub fn scalar(&self, role: Role) -> Result<Scalar, Cause> {
        let register = match self.operand(role).ok_or(Cause::Unimplemented)? {
            Operand::Register(register) => register,
            Operand::Immediate(value) => return Ok(Scalar::Constant(value as u64)),
            Operand::Invalid => return Err(Cause::Undecodable),
        };
        Ok(match register.file {
            File::Null => Scalar::ZERO,
            File::Scc => Scalar::Condition(Condition::Scc),
            File::VccIsZero => Scalar::Condition(Condition::VccIsZero),
            File::ExecIsZero => Scalar::Condition(Condition::ExecIsZero),
            File::SharedBase => Scalar::Constant(join(0, SHARED_APERTURE)),
            File::SharedLimit => Scalar::Constant(join(u32::MAX, SHARED_APERTURE)),
            File::PrivateBase => Scalar::Constant(join(0, PRIVATE_APERTURE)),
            File::PrivateLimit => Scalar::Constant(join(u32::MAX, PRIVATE_APERTURE)),
            _ => Scalar::Register(self.sgpr(role)?),
        })
    }

    /// A scalar operand that counts as zero in the encodings that lack it.
    pub fn scalar_or_zero(&self, role: Role) -> Result<Scalar, Cause> {
        if self.has(role) { self.scalar(role) } else { Ok(Scalar::ZERO) }
    }

    /// The number of registers in an operand.
    pub fn width(&self, role: Role) -> usize {
        self.register(role).map_or(0, |register| register.count.into())
    }
}

fn check_grant(letter: char, register: Register, granted: u16) -> Result<(), Cause> {
    let last = u32::from(register.index) + u32::from(register.count) - 1;
    if last < granted.into() { Ok(()) } else { Err(Cause::Register(letter, last, granted)) }
}

/// The value of the lowest `bits` bits as a signed number.
pub fn sign_extend(value: u32, bits: u32) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}
