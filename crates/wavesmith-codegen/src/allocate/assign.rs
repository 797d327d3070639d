//! Puts each group in the lowest registers that are free for all its life.

use super::{
    coalesce::{Group, Groups},
    ranges::Ranges,
};
use crate::{
    context::Context,
    machine::{Bank, Liveness, Operand, Program, VCC, Virtual},
};
use wavesmith_isa::{Register, RegisterFile, Role};

/// The number that stands for VCC among the SGPRs.
const VCC_PLACE: u16 = 106;
/// A mask that lives longer than this would keep too many others out of VCC.
const LONGEST_IN_VCC: u32 = 24;

/// A bit for each register of a bank.
#[derive(Clone, Copy, Default)]
struct Set([u64; 4]);

impl Set {
    fn has(self, place: usize) -> bool {
        self.0[place / 64] >> (place % 64) & 1 != 0
    }

    fn add(&mut self, place: usize) {
        self.0[place / 64] |= 1 << (place % 64);
    }

    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    /// Each bit moved down by less than 64 places.
    fn lowered(self, distance: u32) -> Self {
        let next = |index: usize| u128::from(self.0.get(index + 1).copied().unwrap_or(u64::MAX));
        Self(std::array::from_fn(|index| {
            ((next(index) << 64 | u128::from(self.0[index])) >> distance) as u64
        }))
    }

    fn first_gap(self) -> usize {
        let word = self.0.iter().position(|&word| word != u64::MAX).unwrap_or(3);
        64 * word + self.0[word].trailing_ones() as usize
    }
}

pub struct Assignment {
    /// For each virtual register.
    pub places: Vec<u16>,
    /// By [`Bank`], how many registers that takes, VCC aside.
    pub counts: [u32; 2],
}

impl Assignment {
    /// `Err` names the bank that is too small for `limits`.
    pub fn of(
        context: &Context<'_>,
        program: &Program,
        liveness: &Liveness,
        limits: [u32; 2],
        protects_runs: bool,
    ) -> Result<Self, Bank> {
        let Ranges { of_register, positions, vcc_taken } = Ranges::of(program, liveness, protects_runs);
        let Groups { groups, places } =
            Groups::of(program, of_register, context.processor().has_unified_vgprs());
        let mut taken = [vec![Set::default(); positions], vec![Set::default(); positions]];
        for position in vcc_taken {
            (0..2).for_each(|half| {
                taken[Bank::Scalar as usize][position as usize].add(usize::from(VCC_PLACE) + half)
            });
        }
        let wants_vcc = masks_for_vcc(program, &places, groups.len());
        let start_of =
            |group: &Group| group.lanes.iter().filter_map(|lane| lane.first()).map(|it| it.start).min();
        let priority = |(index, group): (usize, &Group)| {
            Some((group.preset.is_none(), group.lanes.len() == 1, start_of(group)?, index))
        };
        let mut order: Vec<_> = groups.iter().enumerate().filter_map(priority).collect();
        order.sort_unstable();
        let inputs = &program.inputs;
        let first_vgprs =
            if context.processor().has_packed_workitem_ids() { 1 } else { inputs.item_dimensions };
        let mut assignment = Self { places: vec![0; places.len()], counts: [inputs.sgpr_count, first_vgprs] };
        for (.., start, index) in order {
            let group = &groups[index];
            let (bank, width) = (program.bank(group.members[0] as usize), group.lanes.len());
            let (taken, mut barred) = (&mut taken[bank as usize], Set::default());
            for (offset, lane) in (0..).zip(&group.lanes) {
                let during = lane.iter().flat_map(|it| &taken[it.start as usize..=it.end as usize]);
                barred = barred.or(during.fold(Set::default(), |all, &it| all.or(it)).lowered(offset));
            }
            let is_short = group.lanes[0].last().is_some_and(|last| last.end - start <= LONGEST_IN_VCC);
            let place = match group.preset {
                Some(place) => place.into(),
                None if wants_vcc[index]
                    && is_short
                    && width == context.mask_size().into()
                    && !barred.has(VCC_PLACE.into()) =>
                {
                    VCC_PLACE.into()
                }
                None => {
                    let misaligned = Set(
                        [[0, 0xaaaa_aaaa_aaaa_aaaa, 0xeeee_eeee_eeee_eeee][group.align.ilog2() as usize]; 4]
                    );
                    let place = barred.or(misaligned).first_gap();
                    if place + width > limits[bank as usize] as usize {
                        return Err(bank);
                    }
                    assignment.counts[bank as usize] =
                        assignment.counts[bank as usize].max((place + width) as u32);
                    place
                }
            };
            for (offset, lane) in group.lanes.iter().enumerate() {
                lane.iter().for_each(|it| {
                    taken[it.start as usize..=it.end as usize]
                        .iter_mut()
                        .for_each(|set| set.add(place + offset))
                });
            }
            for &member in &group.members {
                assignment.places[member as usize] = place as u16 + places[member as usize].1 as u16;
            }
        }
        Ok(assignment)
    }

    pub fn register(&self, bank: Bank, register: Virtual) -> Register {
        match (bank, self.places[register.first as usize]) {
            (Bank::Vector, place) => Register::new(RegisterFile::Vector, place, register.count),
            (_, place @ VCC_PLACE..) => Register::new(VCC, place - VCC_PLACE, register.count),
            (_, place) => Register::new(RegisterFile::Scalar, place, register.count),
        }
    }

    /// Replaces every virtual register.
    pub fn apply(&self, program: &mut Program) {
        for instruction in program.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            for (_, operand) in &mut instruction.operands {
                if let Operand::Virtual(register) = *operand {
                    *operand =
                        Operand::Fixed(self.register(program.registers[register.first as usize].0, register));
                }
            }
        }
    }
}

/// For each group, whether it is a mask that the vector ALU writes. In VCC, that allows short encodings.
fn masks_for_vcc(program: &Program, places: &[(u32, u32)], count: usize) -> Vec<bool> {
    let mut wants_vcc = vec![false; count];
    for instruction in program.blocks.iter().flat_map(|block| &block.instructions) {
        if instruction.unit().is_some_and(|unit| unit.is_vector_alu())
            && let Some(Operand::Virtual(mask)) = instruction.operand(Role::Sdst)
        {
            wants_vcc[places[mask.first as usize].0 as usize] = true;
        }
    }
    wants_vcc
}
