//! The registers that an instruction touches, and whether it may while a load has yet to write them.

use crate::RegisterSet;
use wavesmith_isa::{
    Access, Action, Alu, Conversion, Counter, Family, Function, Half, Instruction, Memory, Op, Register,
    RegisterUse, Role, Unit,
};
use wavesmith_target::{Processor, WaveSize};

/// The bit of a source's modifiers that chooses its upper half.
const SELECTS_HIGH_HALF: u32 = 4;

/// A register that an instruction reads or writes. If it concerns only 16 bits, the register says which.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The register.
    pub register: Register,
    /// Whether it is written, and not read.
    pub is_write: bool,
    /// The operand that names it, unless the opcode implies it.
    pub role: Option<Role>,
}

impl Touch {
    /// Its part in a finding and what is wrong, if a load has yet to write the register.
    pub fn too_early(self) -> (&'static str, String) {
        let (role, verb) = if self.is_write { ("write", "overwritten") } else { ("use", "read") };
        let register = Register { half: None, ..self.register };
        (role, format!("{register} is {verb} before a load is sure to have written it"))
    }
}

/// What the wait counters have to protect of one instruction.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// All that it reads or writes.
    pub registers: RegisterSet,
    /// What it writes only when it finishes.
    pub result: Option<Register>,
    /// The reads come first.
    touches: Vec<Touch>,
    is_vector_alu: bool,
    /// It writes its result after those of earlier vector loads.
    follows_loads: bool,
    /// Samples write their results in turn only with each other.
    is_sample: bool,
    /// It is safe from a load into the lanes that are not active.
    keeps_to_its_lanes: bool,
    /// It is safe from a load into the other half of a register.
    keeps_to_its_half: bool,
}

impl Footprint {
    /// For `instruction` in a wave of this size.
    pub fn new(instruction: Instruction, processor: Processor, wave_size: WaveSize) -> Self {
        let (op, effects) = (instruction.op(), &instruction.opcode.effects);
        let touch = |used: RegisterUse| Touch {
            register: Register { half: half_of(instruction, used), ..used.register },
            is_write: used.access != Access::Read,
            role: used.role,
        };
        let mut touches: Vec<_> = instruction.registers(wave_size).into_iter().map(touch).collect();
        touches.sort_by_key(|touch| touch.is_write);
        let result = touches.iter().find(|touch| touch.is_write && touch.role.is_some());
        let crosses_lanes = matches!(op, Op::Lanes(_) | Op::Matrix(_))
            || matches!(op, Op::Memory(Memory { action: Action::LoadTransposed { .. }, .. }))
            || instruction.has_dpp();
        let is_flat = matches!(op, Op::Memory(Memory { family: Family::Flat, .. }));
        let is_vector_alu = effects.unit.is_vector_alu();
        Self {
            registers: touches.iter().map(|touch| touch.register).collect(),
            result: result.map(|touch| touch.register).filter(|_| !effects.counters.is_empty()),
            touches,
            is_vector_alu,
            follows_loads: effects.unit == Unit::VectorMemory
                && !is_flat
                && processor.has_ordered_load_results(),
            is_sample: effects.counters.contains(&Counter::Sample),
            keeps_to_its_lanes: !crosses_lanes && !processor.has_whole_register_loads(),
            keeps_to_its_half: !is_vector_alu || !processor.has_whole_register_loads(),
        }
    }

    /// Each register that it reads, and then each that it writes.
    pub fn touches(&self) -> &[Touch] {
        &self.touches
    }

    /// The same, when `m0` adds these offsets to the numbers of its three sources and its destination.
    pub fn moved(&self, offsets: [u32; 4]) -> Self {
        let mut moved = self.clone();
        for touch in &mut moved.touches {
            let offset = match touch.role {
                _ if touch.register.is_vector() != self.is_vector_alu => 0,
                Some(Role::Src0) => offsets[0],
                Some(Role::Src1) => offsets[1],
                Some(Role::Src2) => offsets[2],
                Some(Role::Vdst | Role::Sdst | Role::Previous) => offsets[3],
                _ => 0,
            };
            // Beyond this there are no registers.
            touch.register.index += offset.min(256) as u16;
        }
        moved.registers = moved.touches.iter().map(|touch| touch.register).collect();
        moved
    }

    /// What it must not do while `load` is still counted in `counter`.
    ///
    /// `shares_lanes` says whether some lane is active in both.
    pub fn conflict(&self, load: &Self, counter: Counter, shares_lanes: bool) -> Option<Touch> {
        let result = load.result?;
        if result.is_vector() && !shares_lanes && self.keeps_to_its_lanes {
            return None;
        }
        let is_safe = |touch: &Touch| {
            let is_other_half = touch.register.half.zip(result.half).is_some_and(|(one, other)| one != other);
            (is_other_half && self.keeps_to_its_half)
                || (touch.is_write
                    && self.follows_loads
                    && self.is_sample == load.is_sample
                    && counter == Counter::Load)
        };
        let loaded: RegisterSet = [result].into_iter().collect();
        self.touches.iter().copied().find(|touch| loaded.has_part_of(touch.register) && !is_safe(touch))
    }
}

fn half_of(instruction: Instruction, used: RegisterUse) -> Option<Half> {
    let chosen_by = |selection, modifiers| match instruction.has(selection) {
        // Four bytes, two halves, or the whole.
        true => match instruction.field(selection) {
            0 | 1 | 4 => Some(Half::Low),
            2 | 3 | 5 => Some(Half::High),
            _ => None,
        },
        false if !has_16_bit_sources(instruction.op()) => None,
        false if instruction.field(modifiers) & SELECTS_HIGH_HALF != 0 => Some(Half::High),
        false => Some(Half::Low),
    };
    match (instruction.op(), used.role?) {
        _ if used.register.half.is_some() || !used.register.is_vector() => used.register.half,
        (Op::Memory(Memory { action: Action::Load(element), .. }), _) if used.access != Access::Read => {
            element.half
        }
        (Op::Memory(Memory { action: Action::Store(element), .. }), Role::Vdata) if element.size <= 2 => {
            element.half.or(Some(Half::Low))
        }
        // The upper half may be padding.
        (_, Role::Vaddr) if instruction.has_half_coordinates() || instruction.has_half_derivatives() => {
            Some(Half::Low)
        }
        (Op::Vector(_), Role::Src0) => chosen_by(Role::Src0Sel, Role::Src0Modifiers),
        (Op::Vector(_), Role::Src1) => chosen_by(Role::Src1Sel, Role::Src1Modifiers),
        _ => None,
    }
}

fn has_16_bit_sources(op: Op) -> bool {
    let Op::Vector(Alu { function, source, .. }) = op else { return false };
    let takes_pairs = match function {
        Function::Convert(conversion) => conversion != Conversion::Plain,
        Function::Dot | Function::SumOfDifferences { .. } | Function::MixedMultiplyAdd { .. } => true,
        _ => false,
    };
    source.bits() == 16 && !takes_pairs
}
