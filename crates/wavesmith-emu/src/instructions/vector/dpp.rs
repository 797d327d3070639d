//! Data-parallel primitives: a vector operation whose first source comes from another lane.

use super::{
    plan::{Plan, execute_in_lanes, indexed_by_mode},
    source::Place,
};
use crate::{
    op::{Cause, Instruction, Step, Translation, op},
    simd::{ROW, Row, lanes_of},
    state::{Vgpr, Wave},
};
use wavesmith_isa::Role;
use wavesmith_target::{Generation, Processor};

pub struct Dpp {
    /// For each lane of `has_origin`, the one that it reads.
    origins: [u8; 64],
    has_origin: u64,
    dwords: usize,
    enabled: u64,
    fetches_inactive: bool,
    /// A lane with nothing to read either reads zero or is left alone.
    reads_zero: bool,
}

impl Dpp {
    /// `None` for an instruction in another encoding.
    pub fn of(instruction: &Instruction) -> Result<Option<Self>, Cause> {
        const DPP8_FETCH_INACTIVE: u32 = 0xea;
        let (lanes, processor) = (0..instruction.machine.lanes(), instruction.processor());
        let field = |role| instruction.field(role);
        let eight = instruction.has(Role::Dpp8);
        let origins: Vec<_> = if eight {
            lanes.map(|lane| Some(lane & !7 | (field(Role::Dpp8) >> (3 * (lane & 7)) & 7) as usize)).collect()
        } else if instruction.has(Role::DppControl) {
            lanes
                .map(|lane| origin(field(Role::DppControl) as usize, lane, processor))
                .collect::<Result<_, _>>()?
        } else {
            return Ok(None);
        };
        let is_enabled = |lane: &u32| {
            field(Role::RowMask) >> (lane / 16) & field(Role::BankMask) >> (lane / 4 % 4) & 1 != 0
        };
        Ok(Some(Self {
            origins: std::array::from_fn(|lane| origins.get(lane).copied().flatten().unwrap_or(0) as u8),
            has_origin: origins
                .iter()
                .enumerate()
                .map(|(lane, origin)| u64::from(origin.is_some()) << lane)
                .sum(),
            dwords: instruction.width(Role::Src0),
            enabled: if eight { u64::MAX } else { (0..64).filter(is_enabled).map(|lane| 1 << lane).sum() },
            fetches_inactive: field(Role::FetchInactive) == if eight { DPP8_FETCH_INACTIVE } else { 1 },
            reads_zero: eight || field(Role::BoundControl) != 0,
        }))
    }

    pub fn issue(self, plans: Vec<Plan>) -> Translation {
        let mut staged = plans.clone();
        let register = stage(&mut staged).ok_or(Cause::Unimplemented)?;
        op(move |_, wave| {
            if wave.indexing {
                return self.execute(indexed_by_mode(&plans, wave)?, wave);
            }
            let lanes = self.gather(wave, register);
            execute_in_lanes(&staged, wave, lanes)
        })
    }

    /// For plans whose registers are known only now.
    #[cold]
    pub fn execute(&self, mut plans: Vec<Plan>, wave: &mut Wave) -> Step {
        let lanes = match stage(&mut plans) {
            Some(register) => self.gather(wave, register),
            None => wave.exec() & self.enabled,
        };
        execute_in_lanes(&plans, wave, lanes)
    }

    /// Brings each lane's value to the staging registers, and returns the lanes that take part.
    #[inline(always)]
    fn gather(&self, wave: &mut Wave, register: Vgpr) -> u64 {
        let exec = wave.exec();
        let mut reads = self.has_origin;
        if !self.fetches_inactive && exec.count_ones() as usize != wave.machine.lanes() {
            reads &= lanes_of(exec).map(|lane| (exec >> self.origins[lane] & 1) << lane).sum::<u64>();
        }
        for dword in 0..self.dwords {
            let values = wave.snapshot(register.plus(dword));
            for (half, origins) in
                self.origins.as_chunks::<ROW>().0.iter().enumerate().take(wave.machine.halves)
            {
                let staged = wave.vectors.row_mut(Vgpr::STAGING.plus(dword), half);
                *staged = Row::from_fn(|lane| values[usize::from(origins[lane] % 64)]);
                lanes_of(!(reads >> (ROW * half)) as u32).for_each(|lane| staged[lane] = 0);
            }
        }
        exec & self.enabled & if self.reads_zero { u64::MAX } else { reads }
    }
}

/// Has the plans read the instruction's first operand from the staging registers, and returns where it was.
fn stage(plans: &mut [Plan]) -> Option<Vgpr> {
    let mut first = None;
    for plan in plans {
        let source = plan.sources.get_mut(usize::from(plan.is_reversed))?;
        let Place::Vector(register) = source.place else { return None };
        first.get_or_insert(register);
        source.place = Place::Vector(Vgpr::STAGING);
    }
    first
}

/// The lane from which `lane` reads, if any.
fn origin(control: usize, lane: usize, processor: Processor) -> Result<Option<usize>, Cause> {
    let (row, column, amount) = (lane & !15, lane & 15, control & 15);
    let in_row = |column: usize| (column < 16).then_some(row | column);
    let (shifts_wave, generation) = (processor.has_dpp_wave_shifts(), processor.generation());
    Ok(match control {
        0..=0xff => Some(lane & !3 | control >> (2 * (lane & 3)) & 3),
        0x101..=0x10f => in_row(column + amount),
        0x111..=0x11f => in_row(column.wrapping_sub(amount)),
        0x121..=0x12f => in_row(column.wrapping_sub(amount) & 15),
        // The whole wave, shifted or rotated by one.
        0x130 if shifts_wave => (lane < 63).then_some(lane + 1),
        0x134 if shifts_wave => Some((lane + 1) % 64),
        0x138 if shifts_wave => lane.checked_sub(1),
        0x13c if shifts_wave => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        // The last lane of the previous row, or of the previous two.
        0x142 if shifts_wave => row.checked_sub(1),
        0x143 if shifts_wave => (lane >= 32).then_some(31),
        0x150..=0x15f if generation >= Generation::Gfx9 => in_row(amount),
        0x160..=0x16f if generation >= Generation::Gfx10 => in_row(column ^ amount),
        _ => return Err(Cause::Undecodable),
    })
}
