//! Instructions and their operands.

use crate::table::Mnemonic;
use smallvec::SmallVec;
use std::ops::Range;
use wavesmith_isa::{Register, RegisterFile, Role, Unit};

pub const EXEC: RegisterFile = RegisterFile::Exec;
pub const VCC: RegisterFile = RegisterFile::Vcc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Scalar,
    Vector,
}

/// Virtual registers that have to lie in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Virtual {
    pub first: u32,
    pub count: u8,
}

impl Virtual {
    pub fn numbers(self) -> Range<u32> {
        self.first..self.first + u32::from(self.count)
    }

    pub fn dword(self, index: u8) -> Self {
        Self { first: self.first + u32::from(index), count: 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Virtual(Virtual),
    Fixed(Register),
    /// A dword has its sign extended.
    Immediate(i64),
}

impl Operand {
    pub fn fixed(file: RegisterFile, count: u8) -> Self {
        Self::Fixed(Register::new(file, 0, count))
    }

    pub fn as_virtual(self) -> Option<Virtual> {
        if let Self::Virtual(register) = self { Some(register) } else { None }
    }

    pub fn as_fixed(self) -> Option<Register> {
        if let Self::Fixed(register) = self { Some(register) } else { None }
    }

    pub fn is_in(self, file: RegisterFile) -> bool {
        self.as_fixed().is_some_and(|register| register.file == file)
    }
}

impl From<Virtual> for Operand {
    fn from(register: Virtual) -> Self {
        Self::Virtual(register)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum What {
    Machine(&'static Mnemonic),
    /// From `Src0` to `Vdst`, in either bank.
    Copy,
    /// Defines its results without code: at the kernel's start, or because any value will do.
    Define,
    /// Waits for all accesses to LDS, to vector memory, or to both, if any may be unfinished.
    Wait {
        lds: bool,
        vector: bool,
    },
}

/// A set of address spaces, for keeping accesses in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spaces(pub u8);

impl Spaces {
    pub const NONE: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    pub const LDS: Self = Self(2);
    pub const PRIVATE: Self = Self(4);
    pub const ALL: Self = Self(7);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub what: What,
    /// The results come first. A field that is left out is zero.
    pub operands: SmallVec<[(Role, Operand); 5]>,
    pub result_count: u8,
    pub reads: Spaces,
    pub writes: Spaces,
    /// Nothing may come between it and the next.
    pub joins_next: bool,
    /// The next needs what it leaves in SCC, VCC or the mode.
    pub feeds_next: bool,
    /// If it is pinned, a branch reads what it leaves in SCC.
    pub sets_condition: bool,
    /// Nothing may move across it.
    pub is_pinned: bool,
    /// Its results may not overlap its sources.
    pub clobbers_early: bool,
    /// It has the short encoding.
    pub is_short: bool,
    /// Its literal is a half of the distance to this variable: the high one if true.
    pub relocation: Option<(u32, bool)>,
}

impl Instruction {
    pub fn new(what: What) -> Self {
        Self {
            what,
            operands: SmallVec::new(),
            result_count: 0,
            reads: Spaces::NONE,
            writes: Spaces::NONE,
            joins_next: false,
            feeds_next: false,
            sets_condition: false,
            is_pinned: false,
            clobbers_early: false,
            is_short: false,
            relocation: None,
        }
    }

    pub fn copy(to: impl Into<Operand>, from: impl Into<Operand>) -> Self {
        Self::new(What::Copy).result(Role::Vdst, to).with(Role::Src0, from)
    }

    pub fn result(mut self, role: Role, operand: impl Into<Operand>) -> Self {
        self.operands.insert(self.result_count.into(), (role, operand.into()));
        self.result_count += 1;
        self
    }

    pub fn with(mut self, role: Role, operand: impl Into<Operand>) -> Self {
        self.operands.push((role, operand.into()));
        self
    }

    pub fn field(self, role: Role, value: impl Into<i64>) -> Self {
        match value.into() {
            0 => self,
            value => self.with(role, Operand::Immediate(value)),
        }
    }

    pub fn operand(&self, role: Role) -> Option<Operand> {
        self.operands.iter().find(|(own, _)| *own == role).map(|(_, operand)| *operand)
    }

    pub fn results(&self) -> impl Iterator<Item = Operand> {
        self.operands[..self.result_count.into()].iter().map(|(_, operand)| *operand)
    }

    pub fn sources(&self) -> impl Iterator<Item = Operand> {
        self.operands[self.result_count.into()..].iter().map(|(_, operand)| *operand)
    }

    /// The numbers of the virtual registers that it writes.
    pub fn defined(&self) -> impl Iterator<Item = usize> {
        self.results()
            .filter_map(Operand::as_virtual)
            .flat_map(Virtual::numbers)
            .map(|number| number as usize)
    }

    /// The same for those that it reads.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        self.sources()
            .filter_map(Operand::as_virtual)
            .flat_map(Virtual::numbers)
            .map(|number| number as usize)
    }

    /// The destination and the source, if it copies between virtual registers.
    pub fn as_copy(&self) -> Option<(Virtual, Virtual)> {
        matches!(self.what, What::Copy)
            .then(|| Some((self.operands[0].1.as_virtual()?, self.operands[1].1.as_virtual()?)))?
    }

    pub fn mnemonic(&self) -> Option<&'static Mnemonic> {
        if let What::Machine(mnemonic) = self.what { Some(mnemonic) } else { None }
    }

    /// Empty for what is no machine instruction.
    pub fn name(&self) -> &'static str {
        self.mnemonic().map_or("", |mnemonic| mnemonic.name)
    }

    pub fn unit(&self) -> Option<Unit> {
        Some(self.mnemonic()?.long.opcode.effects.unit)
    }

    pub fn writes_exec(&self) -> bool {
        self.results().any(|result| result.is_in(EXEC)) || self.name().contains("SAVEEXEC")
    }
}
