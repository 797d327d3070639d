//! Joins registers into groups that get their places together, so that copies between them vanish.

use super::ranges::{Segment, Segments};
use crate::machine::{Bank, Program, Virtual};
use smallvec::SmallVec;
use wavesmith_isa::Role;

/// Registers in a row, each of which may serve several virtual ones in turn.
#[derive(Default)]
pub struct Group {
    /// Empty once it has been merged into another.
    pub lanes: SmallVec<[Segments; 1]>,
    pub members: SmallVec<[u32; 2]>,
    pub align: u32,
    pub preset: Option<u16>,
}

pub struct Groups {
    pub groups: Vec<Group>,
    /// For each virtual register, its group and its lane there.
    pub places: Vec<(u32, u32)>,
}

/// The segments of `lane` that overlap `segment`.
fn overlapping(lane: &[Segment], segment: Segment) -> std::ops::Range<usize> {
    lane.partition_point(|it| it.end < segment.start)..lane.partition_point(|it| it.start <= segment.end)
}

impl Groups {
    pub fn of(program: &Program, mut ranges: Vec<Segments>, aligns_vgprs: bool) -> Self {
        let mut this =
            Self { groups: Vec::with_capacity(ranges.len()), places: Vec::with_capacity(ranges.len()) };
        for (number, &(bank, run)) in (0..).zip(&program.registers) {
            if number == run.first {
                let lanes =
                    run.numbers().map(|number| std::mem::take(&mut ranges[number as usize])).collect();
                let (members, align) = (run.numbers().collect(), bank.alignment(run.count, aligns_vgprs));
                this.groups.push(Group { lanes, members, align, preset: None });
            }
            this.places.push((this.groups.len() as u32 - 1, number - run.first));
        }
        for &(register, place) in &program.preset {
            this.groups[this.places[register.first as usize].0 as usize].preset = Some(place);
        }
        let mut wishes = Vec::new();
        for block in &program.blocks {
            for instruction in &block.instructions {
                let is_copy = instruction.as_copy().is_some();
                // A sum that replaces its addend has a short encoding, which can be issued with another.
                let pair = instruction.as_copy().or_else(|| {
                    let register = |role| instruction.operand(role)?.as_virtual();
                    (instruction.name() == "V_FMA_F32")
                        .then(|| register(Role::Vdst).zip(register(Role::Src2)))?
                });
                wishes.extend(pair.map(|pair| ((!is_copy, std::cmp::Reverse(block.loop_depth)), pair)));
            }
        }
        wishes.sort_by_key(|(priority, _)| *priority);
        for ((is_mere_wish, _), (to, from)) in wishes {
            let bank = |register: Virtual| -> Bank { program.bank(register.first as usize) };
            if bank(to) == bank(from) {
                this.try_to_join(to.first, from.first, is_mere_wish);
            }
        }
        this
    }

    /// The narrower group has to lie within the wider one.
    fn try_to_join(&mut self, one: u32, other: u32, is_mere_wish: bool) {
        let mut both = [self.places[one as usize], self.places[other as usize]];
        both.sort_by_key(|&(group, _)| {
            (self.groups[group as usize].lanes.len(), self.groups[group as usize].members.len())
        });
        let [(small, small_lane), (large, large_lane)] = both;
        let Ok([guest, host]) = self.groups.get_disjoint_mut([small as usize, large as usize]) else {
            return;
        };
        let Some(shift) = large_lane.checked_sub(small_lane) else { return };
        let is_as_wide = guest.lanes.len() == host.lanes.len();
        let fits = shift as usize + guest.lanes.len() <= host.lanes.len()
            && shift % guest.align == 0
            && (is_as_wide || !is_mere_wish)
            && (guest.preset.is_none() || (host.preset.is_none() && is_as_wide && guest.align >= host.align));
        let lanes = || guest.lanes.iter().zip(&host.lanes[shift as usize..]);
        let clashes = |(own, lane): (&Segments, &Segments)| {
            own.iter()
                .any(|&segment| lane[overlapping(lane, segment)].iter().any(|it| it.label != segment.label))
        };
        if !fits || lanes().any(clashes) {
            return;
        }
        let guest = std::mem::take(guest);
        for (own, lane) in guest.lanes.into_iter().zip(&mut host.lanes[shift as usize..]) {
            for mut segment in own {
                let covered = overlapping(lane, segment);
                let position = covered.start;
                for it in lane.drain(covered) {
                    (segment.start, segment.end) = (segment.start.min(it.start), segment.end.max(it.end));
                }
                lane.insert(position, segment);
            }
        }
        for &member in &guest.members {
            self.places[member as usize] = (large, self.places[member as usize].1 + shift);
        }
        host.members.extend(guest.members);
        (host.align, host.preset) = (host.align.max(guest.align), host.preset.or(guest.preset));
    }
}
