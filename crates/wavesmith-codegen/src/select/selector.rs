//! The state of a selection: where each value is, and how to get it where an instruction needs it.

use crate::{
    context::Context,
    ir::{BlockId, Function, Type, Value},
    machine::{Bank, EXEC, Instruction, Operand, Program, Virtual, What},
    optimize::{Spread, Uniformity, Usage},
    unsupported::Result,
};
use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use wavesmith_isa::Role;

/// A copy or a constant is made again rather than kept for more instructions than this.
const LONGEST_REUSE: usize = 48;
/// By [`Bank`], the most registers that hold copies and constants throughout a nest of loops.
const MOST_HOISTED: [u32; 2] = [24, 12];

/// The same for the constants that are kept for any number of instructions.
const MOST_KEPT: [u32; 2] = [20, 4];

/// Where one dword of a value is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Undefined,
    Register(u32),
    Constant(u32),
}

pub type Parts = SmallVec<[Part; 4]>;

impl Part {
    pub fn operand(self) -> Operand {
        match self {
            Self::Undefined => Operand::Immediate(0),
            Self::Register(first) => Operand::Virtual(Virtual { first, count: 1 }),
            Self::Constant(bits) => Operand::Immediate((bits as i32).into()),
        }
    }
}

pub struct OpenLoop {
    /// The machine block before it, and the block that holds it.
    pub preheader: usize,
    pub outside: BlockId,
    /// Registers with lower numbers do not change in it.
    pub first_register: u32,
}

#[derive(Clone, Copy)]
pub struct Remembered {
    register: Virtual,
    block: BlockId,
    /// The number of the instruction that last used it, unless it is kept however long.
    last_use: Option<usize>,
}

pub struct Selector<'a> {
    pub context: Context<'a>,
    pub function: &'a Function,
    pub usage: &'a Usage,
    pub uniformity: Uniformity,
    pub program: Program,
    /// For a tuple, only the first part is given. A lane mask has as many as the wave needs.
    pub parts: Vec<[Part; 2]>,
    /// The masks that `v_div_scale` leaves.
    pub scale_masks: HashMap<Value, Virtual>,
    /// The loads whose only use extends their sign.
    pub signed_loads: HashSet<Value>,
    /// The descriptor of scratch, where that is a buffer.
    pub scratch: Option<Virtual>,
    pub open_blocks: Vec<BlockId>,
    pub open_loops: Vec<OpenLoop>,
    pub hoisted: [u32; 2],
    pub kept: [u32; 2],
    pub copies: HashMap<(Operand, u8, Bank), Remembered>,
    /// What has to come straight before the next instruction.
    pub joined: Vec<Instruction>,
    pub count: usize,
}

impl Selector<'_> {
    pub fn machine(&self, name: &str) -> Result<Instruction> {
        Ok(Instruction::new(What::Machine(self.context.table.get(name)?)))
    }

    pub fn current_block(&self) -> u32 {
        self.program.blocks.len() as u32 - 1
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.count += 1;
        let block = self.program.blocks.last_mut().expect("there is a block");
        block
            .instructions
            .extend(self.joined.drain(..).map(|before| Instruction { joins_next: true, ..before }));
        block.instructions.push(instruction);
    }

    pub fn push_pinned(&mut self, instruction: Instruction) {
        self.push(Instruction { is_pinned: true, ..instruction });
    }

    /// Adds one whose SCC or VCC the next instruction reads.
    pub fn push_feeding(&mut self, instruction: Instruction) {
        self.joined.push(Instruction { feeds_next: true, ..instruction });
    }

    pub fn exec(&self) -> Operand {
        Operand::fixed(EXEC, self.context.mask_size())
    }

    pub fn is_scalar(&self, value: Value) -> bool {
        self.uniformity.spread(value) == Spread::Scalar
    }

    pub fn size_of(&self, value: Value) -> u8 {
        let ty = self.function.ty(value);
        if ty == Type::Bool { self.context.mask_size() } else { ty.dwords() }
    }

    pub fn bank_for(&self, value: Value) -> Bank {
        if self.function.ty(value) == Type::Bool || self.is_scalar(value) {
            Bank::Scalar
        } else {
            Bank::Vector
        }
    }

    pub fn bank_of(&self, operand: Operand) -> Option<Bank> {
        match operand {
            Operand::Virtual(register) => Some(self.program.bank(register.first as usize)),
            Operand::Fixed(_) => Some(Bank::Scalar),
            Operand::Immediate(_) => None,
        }
    }

    pub fn bind(&mut self, value: Value, register: Virtual) {
        self.parts[value.index()] = [Part::Register(register.first), Part::Register(register.first + 1)];
    }

    /// Makes registers for `value`.
    pub fn define(&mut self, value: Value, bank: Bank) -> Virtual {
        let register = self.program.new_register(bank, self.size_of(value));
        self.bind(value, register);
        register
    }

    pub fn part(&self, value: Value, index: usize) -> Part {
        match self.function.constant(value) {
            Some(bits) if self.function.ty(value) == Type::Bool => {
                Part::Constant(0u32.wrapping_sub(bits as u32))
            }
            Some(bits) => Part::Constant((bits >> (32 * index)) as u32),
            None => self.parts[value.index()][index],
        }
    }

    pub fn parts_of(&self, values: &[Value]) -> Parts {
        values
            .iter()
            .flat_map(|&value| (0..self.size_of(value).into()).map(move |index| self.part(value, index)))
            .collect()
    }

    /// The value as it is, or put together if its halves lie apart.
    pub fn operand(&mut self, value: Value) -> Operand {
        let parts = self.parts_of(&[value]);
        let bits = |part: Part| if let Operand::Immediate(bits) = part.operand() { Some(bits) } else { None };
        match parts[..] {
            [only] => only.operand(),
            [low, high] => match (bits(low), bits(high)) {
                (Some(low), Some(high)) => Operand::Immediate(high << 32 | i64::from(low as u32)),
                _ => {
                    let has_vgpr =
                        parts.iter().any(|part| self.bank_of(part.operand()) == Some(Bank::Vector));
                    self.in_a_row(&parts, if has_vgpr { Bank::Vector } else { Bank::Scalar }).into()
                }
            },
            _ => unreachable!("a tuple is read by its dwords"),
        }
    }

    /// Registers of `bank` that hold these dwords. Those for SGPRs have to be uniform.
    pub fn in_a_row(&mut self, parts: &[Part], bank: Bank) -> Virtual {
        let count = parts.len() as u8;
        if let Some(register) = self.as_row(parts) {
            match (self.program.bank(register.first as usize), bank) {
                (own, _) if own == bank => return register,
                (Bank::Scalar, _) if count <= 2 => return self.copy_in(bank, register.into(), count),
                _ => {}
            }
        }
        if let [part @ (Part::Constant(_) | Part::Undefined)] = parts {
            return self.copy_in(bank, part.operand(), 1);
        }
        let row = self.program.new_register(bank, count);
        self.fill(row, parts);
        row
    }

    /// Copies `parts` to `row` just before the next instruction.
    pub fn fill(&mut self, row: Virtual, parts: &[Part]) {
        for (index, &part) in (0..).zip(parts) {
            self.joined.push(move_to(row.dword(index), part));
        }
    }

    fn as_row(&self, parts: &[Part]) -> Option<Virtual> {
        let Part::Register(first) = parts[0] else { return None };
        let (row, (bank, run)) =
            (Virtual { first, count: parts.len() as u8 }, self.program.registers[first as usize]);
        let is_aligned = (first - run.first)
            % bank.alignment(row.count, self.context.processor().has_unified_vgprs())
            == 0;
        let is_row = row.numbers().map(Part::Register).eq(parts.iter().copied())
            && row.numbers().end <= run.numbers().end;
        (is_row && is_aligned).then_some(row)
    }

    /// A copy of a constant or of SGPRs. It may be an earlier one, and it stands before any loops that it can.
    pub fn copy_in(&mut self, bank: Bank, source: Operand, count: u8) -> Virtual {
        let is_being_joined = |register: Virtual| {
            self.joined.iter().any(|it| it.defined().any(|it| it == register.first as usize))
        };
        if let Some(register) = source.as_virtual().filter(|&register| is_being_joined(register)) {
            let row = self.program.new_register(bank, count);
            self.fill(row, &register.numbers().map(Part::Register).collect::<Parts>());
            return row;
        }
        if let Some(known) = self.copies.get_mut(&(source, count, bank))
            && self.open_blocks.contains(&known.block)
        {
            if known.last_use.is_none_or(|last| self.count - last <= LONGEST_REUSE) {
                known.last_use = known.last_use.and(Some(self.count));
                return known.register;
            }
            if source.as_virtual().is_none() && self.kept[bank as usize] < MOST_KEPT[bank as usize] {
                self.kept[bank as usize] += u32::from(count);
                known.last_use = None;
                return known.register;
            }
        }
        let is_invariant =
            |it: &&OpenLoop| source.as_virtual().is_none_or(|register| register.first < it.first_register);
        let has_room = self.hoisted[bank as usize] + u32::from(count) <= MOST_HOISTED[bank as usize];
        let (position, block, last_use) = match self.open_loops.iter().find(is_invariant).filter(|_| has_room)
        {
            Some(outermost) => (outermost.preheader, outermost.outside, None),
            None => (
                self.current_block() as usize,
                *self.open_blocks.last().expect("a block is open"),
                Some(self.count),
            ),
        };
        self.hoisted[bank as usize] += if last_use.is_none() { count.into() } else { 0 };
        let register = self.program.new_register(bank, count);
        for index in 0..count {
            let part = match source {
                Operand::Virtual(source) => Part::Register(source.dword(index).first),
                Operand::Immediate(bits) => Part::Constant((bits >> (32 * index)) as u32),
                Operand::Fixed(_) => unreachable!("a special register is read where it is"),
            };
            let joins_next = index + 1 < count;
            self.program.blocks[position]
                .instructions
                .push(Instruction { joins_next, ..move_to(register.dword(index), part) });
        }
        self.copies.insert((source, count, bank), Remembered { register, block, last_use });
        register
    }

    pub fn in_vgprs(&mut self, values: &[Value]) -> Virtual {
        self.in_a_row(&self.parts_of(values), Bank::Vector)
    }

    pub fn in_sgprs(&mut self, values: &[Value]) -> Virtual {
        self.in_a_row(&self.parts_of(values), Bank::Scalar)
    }

    /// Whether the instruction for `user` can take over the work of `value`, which then dies, on the same unit.
    pub fn can_absorb(&self, user: Value, value: Value) -> bool {
        self.usage.is_only_user(user, value) && self.is_scalar(value) == self.is_scalar(user)
    }
}

/// A copy from a VGPR to an SGPR reads the first active lane.
pub fn move_to(register: Virtual, part: Part) -> Instruction {
    match part {
        Part::Undefined => Instruction::new(What::Define).result(Role::Vdst, register),
        _ => Instruction::copy(register, part.operand()),
    }
}
