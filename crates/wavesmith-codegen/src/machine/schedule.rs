//! Orders each block's instructions so that loads start early and results are not used at once.
//!
//! It keeps the given order unless it has a reason, and moves an instruction up only if the registers suffice all the way.

use super::{
    instruction::{Bank, Instruction, Spaces, What},
    liveness::Liveness,
    program::Program,
};
use smallvec::SmallVec;
use std::ops::Range;
use wavesmith_isa::Unit;
use wavesmith_target::Processor;

/// How far ahead to look for a load or for what it needs, and how many other instructions to consider.
const LOAD_WINDOW: usize = 160;
const MOST_CANDIDATES: usize = 12;
const NONE: u32 = u32::MAX;

/// Registers, by [`Bank`].
pub type Demand = [i32; 2];

/// Instructions that move as one.
#[derive(Default)]
struct Group {
    instructions: Range<usize>,
    used: SmallVec<[u32; 4]>,
    /// What it defines for later groups.
    defined: Demand,
    /// The registers in use after it.
    demand: Demand,
    successors: SmallVec<[(u32, u16); 4]>,
    unscheduled_predecessors: u32,
    ready_time: u32,
    latency: u16,
    /// It is a load, or a load waits for it.
    is_urgent: bool,
    is_load: bool,
    is_pinned: bool,
    is_scheduled: bool,
}

struct Scheduler<'a> {
    registers: &'a [(Bank, super::Virtual)],
    limit: Demand,
    cycles_per_issue: u16,
    /// Where masks and packed results need `s_nop` before their use, other work should come between.
    least_vector_latency: u16,
    /// For each register, the groups of this block that have yet to read it, and one more if a later block does.
    readers_left: Vec<u32>,
    writer: Vec<u32>,
}

/// Calls `visit` for each instruction from the last, with the registers that are in use after it.
fn each_demand(
    program: &Program,
    index: usize,
    live_out: &[u32],
    is_live: &mut [bool],
    mut visit: impl FnMut(usize, Demand),
) {
    let (mut demand, instructions) = ([0; 2], &program.blocks[index].instructions);
    let mut set = |demand: &mut Demand, number: usize, live: bool| {
        demand[program.bank(number) as usize] += i32::from(live) - i32::from(is_live[number]);
        is_live[number] = live;
    };
    live_out.iter().for_each(|&number| set(&mut demand, number as usize, true));
    for (position, instruction) in instructions.iter().enumerate().rev() {
        instruction.defined().for_each(|number| set(&mut demand, number, true));
        visit(position, demand);
        instruction.defined().for_each(|number| set(&mut demand, number, false));
        instruction.used().for_each(|number| set(&mut demand, number, true));
    }
    let touched =
        instructions.iter().flat_map(Instruction::used).chain(live_out.iter().map(|&it| it as usize));
    touched.for_each(|number| is_live[number] = false);
}

/// The most registers that are in use at once, not counting copies, which mostly vanish.
pub fn peak_demand(program: &Program, liveness: &Liveness) -> Demand {
    let (mut peak, mut is_live) = ([0; 2], vec![false; program.registers.len()]);
    for (index, block) in program.blocks.iter().enumerate() {
        each_demand(program, index, &liveness.at_end[index], &mut is_live, |position, demand| {
            if block.instructions[position].as_copy().is_none() {
                peak = [peak[0].max(demand[0]), peak[1].max(demand[1])];
            }
        });
    }
    peak
}

pub fn schedule(program: &mut Program, liveness: &Liveness, limit: Demand, processor: Processor) {
    let (count, registers) = (program.registers.len(), program.registers.clone());
    let mut scheduler = Scheduler {
        registers: &registers,
        limit,
        cycles_per_issue: processor.cycles_per_issue() as u16,
        least_vector_latency: if processor.has_vector_forwarding_hazards() { 4 } else { 1 },
        readers_left: vec![0; count],
        writer: vec![NONE; count],
    };
    let (mut is_live, mut demands) = (vec![false; count], Vec::new());
    for (index, live_out) in liveness.at_end.iter().enumerate() {
        if program.blocks[index].instructions.len() < 3 {
            continue;
        }
        demands.resize(program.blocks[index].instructions.len(), [0; 2]);
        each_demand(program, index, live_out, &mut is_live, |position, demand| demands[position] = demand);
        let instructions = &mut program.blocks[index].instructions;
        let mut groups = scheduler.groups(instructions, &demands, live_out);
        let order = scheduler.order(&mut groups);
        live_out.iter().for_each(|&number| scheduler.readers_left[number as usize] = 0);
        instructions.iter().flat_map(Instruction::defined).for_each(|number| scheduler.writer[number] = NONE);
        let mut old: Vec<_> = std::mem::take(instructions).into_iter().map(Some).collect();
        instructions.reserve(old.len());
        instructions.extend(
            order.into_iter().flat_map(|it| groups[it].instructions.clone()).filter_map(|at| old[at].take()),
        );
    }
}

/// For each space, the last group that wrote it, and those that have read it since.
type History = [(u32, Vec<u32>); 3];

fn add_edge(groups: &mut [Group], from: u32, to: u32, latency: u16) {
    if from != NONE && from != to {
        groups[from as usize].successors.push((to, latency));
        groups[to as usize].unscheduled_predecessors += 1;
    }
}

impl Scheduler<'_> {
    fn latency(&self, instruction: &Instruction) -> u16 {
        let What::Machine(mnemonic) = instruction.what else { return 1 };
        let effects = &mnemonic.long.opcode.effects;
        match effects.unit {
            Unit::VectorMemory => 320 / self.cycles_per_issue,
            Unit::Lds | Unit::ScalarMemory => 64 / self.cycles_per_issue,
            unit if unit.is_vector_alu() => effects.latency.max(self.least_vector_latency),
            _ => effects.latency.max(1),
        }
    }

    fn groups(&mut self, instructions: &[Instruction], demands: &[Demand], live_out: &[u32]) -> Vec<Group> {
        let (mut groups, mut start) = (Vec::<Group>::with_capacity(instructions.len()), 0);
        let mut history: History = std::array::from_fn(|_| (NONE, Vec::new()));
        live_out.iter().for_each(|&number| self.readers_left[number as usize] = 1);
        for members in instructions.split_inclusive(|instruction| !instruction.joins_next) {
            let (index, end) = (groups.len() as u32, start + members.len());
            let is_load = |it: &Instruction| {
                matches!(it.unit(), Some(Unit::VectorMemory | Unit::Lds | Unit::ScalarMemory))
                    && it.result_count > 0
            };
            groups.push(Group {
                instructions: std::mem::replace(&mut start, end)..end,
                demand: demands[end - 1],
                latency: members.iter().map(|instruction| self.latency(instruction)).max().unwrap_or(1),
                is_load: members.iter().any(is_load),
                is_pinned: members.iter().any(|instruction| instruction.is_pinned),
                ..Group::default()
            });
            for instruction in members {
                self.connect_registers(&mut groups, instruction);
                for (space, (writer, readers)) in
                    [Spaces::GLOBAL, Spaces::LDS, Spaces::PRIVATE].into_iter().zip(&mut history)
                {
                    if instruction.writes.has(space) {
                        readers
                            .drain(..)
                            .chain([std::mem::replace(writer, index)])
                            .for_each(|it| add_edge(&mut groups, it, index, 0));
                    } else if instruction.reads.has(space) {
                        add_edge(&mut groups, *writer, index, 0);
                        readers.push(index);
                    }
                }
            }
        }
        for index in (0..groups.len()).rev() {
            let group = &groups[index];
            let is_awaited = |&(next, latency): &(u32, u16)| latency > 0 && groups[next as usize].is_urgent;
            groups[index].is_urgent = group.is_load || group.successors.iter().any(is_awaited);
            for number in
                instructions[groups[index].instructions.clone()].iter().flat_map(Instruction::defined)
            {
                let is_kept = self.readers_left[number] > 0
                    && std::mem::replace(&mut self.writer[number], NONE) != NONE;
                groups[index].defined[self.registers[number].0 as usize] += i32::from(is_kept);
            }
        }
        groups
    }

    /// A register is written twice only within a group or in pinned ones, so only reads need edges.
    fn connect_registers(&mut self, groups: &mut [Group], instruction: &Instruction) {
        let index = groups.len() as u32 - 1;
        for number in instruction.used() {
            let (writer, used) = (self.writer[number], &mut groups[index as usize].used);
            if writer != index && !used.contains(&(number as u32)) {
                used.push(number as u32);
                self.readers_left[number] += 1;
                add_edge(groups, writer, index, groups.get(writer as usize).map_or(0, |it| it.latency));
            }
        }
        instruction.defined().for_each(|number| self.writer[number] = index);
    }

    /// How many more registers are in use after `group`, if it comes now.
    fn growth(&self, group: &Group) -> Demand {
        let mut growth = group.defined;
        for &number in group.used.iter().filter(|&&number| self.readers_left[number as usize] == 1) {
            growth[self.registers[number as usize].0 as usize] -= 1;
        }
        growth
    }

    fn order(&mut self, groups: &mut [Group]) -> Vec<usize> {
        let (mut order, mut oldest, mut time) = (Vec::with_capacity(groups.len()), 0, 0);
        while oldest < groups.len() {
            let chosen = self.choose(groups, oldest, time);
            let growth = self.growth(&groups[chosen]);
            for passed in &mut groups[oldest..chosen] {
                passed.demand = [passed.demand[0] + growth[0], passed.demand[1] + growth[1]];
            }
            let group = &mut groups[chosen];
            group.is_scheduled = true;
            group.used.iter().for_each(|&number| self.readers_left[number as usize] -= 1);
            time = time.max(group.ready_time);
            for (next, latency) in std::mem::take(&mut group.successors) {
                let next = &mut groups[next as usize];
                next.unscheduled_predecessors -= 1;
                next.ready_time = next.ready_time.max(time + u32::from(latency));
            }
            time += 1;
            order.push(chosen);
            oldest += groups[oldest..].iter().take_while(|group| group.is_scheduled).count();
        }
        order
    }

    /// The first urgent group that can start, or else the first of any that can, or else the one that can start soonest.
    fn choose(&self, groups: &[Group], oldest: usize, time: u32) -> usize {
        let (mut best, mut best_rank, mut peak, mut candidates) = (oldest, (u32::MAX, true), [0; 2], 0);
        for (index, group) in groups.iter().enumerate().skip(oldest).take(LOAD_WINDOW) {
            if group.is_pinned {
                break;
            }
            if group.is_scheduled {
                continue;
            }
            let rank = (group.ready_time.max(time), !group.is_urgent);
            let is_candidate =
                group.unscheduled_predecessors == 0 && (group.is_urgent || candidates < MOST_CANDIDATES);
            candidates += usize::from(is_candidate);
            if is_candidate && rank < best_rank {
                let growth = self.growth(group);
                if index == oldest
                    || (0..2).all(|bank| growth[bank] <= 0 || peak[bank] + growth[bank] <= self.limit[bank])
                {
                    (best, best_rank) = (index, rank);
                    if rank == (time, false) {
                        break;
                    }
                }
            }
            peak = [peak[0].max(group.demand[0]), peak[1].max(group.demand[1])];
        }
        best
    }
}
