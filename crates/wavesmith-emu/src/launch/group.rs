//! One work-group: its waves take turns, and meet at barriers.

use super::{Run, stall::SpinProbe};
use crate::{
    memory::{AddressSpace, Block, Space},
    observe::{GroupObservers, GroupStart},
    op::{BadAccess, BarrierQuestion, BarrierUse, Cause, Environment, Problem, Stop},
    state::{Overrun, ReadAndWrite, Wave},
};

pub struct Group<'a> {
    pub index: u64,
    pub id: [u32; 3],
    /// The instructions that its waves have executed.
    pub executed: u64,
    /// Whether a barrier completed without a wave that had ended.
    pub skipped_barrier: bool,
    members: Vec<Member>,
    /// How many of the members belong to this work-group, which may be partial.
    size: usize,
    lds: Block,
    observers: Option<GroupObservers<'a>>,
}

struct Member {
    wave: Wave,
    state: State,
    /// It has signalled a barrier that is not complete.
    arrived: bool,
    /// A barrier has completed for which it is yet to wait.
    may_pass: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Ready,
    Waiting,
    Ended,
}

/// A fault, with the place where it happened.
pub struct Failure {
    pub cause: Cause,
    pub group: [u32; 3],
    pub wave: u32,
    pub first_active_lane: u32,
    /// The index of the instruction.
    pub instruction: usize,
}

impl<'a> Group<'a> {
    /// `None` if the host has too little memory.
    pub fn new(run: &Run<'a>) -> Option<Self> {
        let member = || {
            let mut wave = Wave::new(run.dispatch.kernel.machine);
            wave.scratch.reserve(run.dispatch.scratch_size)?;
            if run.watchers.is_some() {
                wave.log.turn_on();
            }
            Some(Member { wave, state: State::Ended, arrived: false, may_pass: false })
        };
        Some(Self {
            index: 0,
            id: [0; 3],
            executed: 0,
            skipped_barrier: false,
            members: std::iter::repeat_with(member)
                .take(run.dispatch.waves_per_group())
                .collect::<Option<_>>()?,
            size: 0,
            lds: Block::zeroed(run.lds_size() as usize)?,
            observers: run.watchers.map(|watchers| watchers.observers()),
        })
    }

    /// Becomes the work-group with this index, at its start.
    pub fn begin(&mut self, run: &Run, index: u64) {
        let shape = &run.dispatch.shape;
        (self.index, self.id, self.executed, self.skipped_barrier) = (index, shape.group_id(index), 0, false);
        let items = shape.group_size(self.id).iter().product::<u32>() as usize;
        self.size = items.div_ceil(run.dispatch.kernel.machine.lanes());
        self.lds.poison();
        for (number, member) in self.members[..self.size].iter_mut().enumerate() {
            run.start.begin(run.dispatch, &mut member.wave, self.id, number as u32);
            (member.state, member.arrived, member.may_pass) = (State::Ready, false, false);
        }
        if let Some(observers) = &mut self.observers {
            let waves: Vec<_> = self.members[..self.size].iter().map(|member| &member.wave).collect();
            observers.begin(&GroupStart { index, waves: &waves });
        }
    }

    /// Tells the observers that it has ended or faulted.
    pub fn end(&mut self) {
        if let Some(observers) = &mut self.observers {
            observers.end();
        }
    }

    fn members(&self) -> &[Member] {
        &self.members[..self.size]
    }

    pub fn has_ended(&self) -> bool {
        self.members().iter().all(|member| member.state == State::Ended)
    }

    /// Gives each wave that can run one turn of up to `turn` instructions.
    pub fn advance(&mut self, run: &Run, turn: u64) -> Result<(), Box<Failure>> {
        for number in 0..self.size {
            if self.members[number].state == State::Ready {
                self.take_turn(run, number, turn)?;
            }
        }
        let first_in = |state| self.members().iter().position(|member| member.state == state);
        match (first_in(State::Ready), first_in(State::Waiting)) {
            (None, Some(waiting)) => Err(self.stuck(waiting, Cause::Deadlock)),
            (Some(running), waiting) if self.executed >= run.instruction_limit => {
                // In a loop with a barrier in it, some wave is always waiting, but not for long.
                let is_starved = |&waiting: &usize| self.progress(waiting) < self.progress(running) / 2;
                Err(match waiting.filter(is_starved) {
                    Some(waiting) => self.stuck(waiting, Cause::Starved { running_wave: running as u32 }),
                    None => self.failure(running, self.members[running].wave.next, Cause::Limit),
                })
            }
            _ => Ok(()),
        }
    }

    /// Whether no wave will end or change memory for as long as `frozen` stays the same.
    pub fn spins(&self, run: &Run, frozen: &AddressSpace, probe: &mut SpinProbe) -> bool {
        let lds = self.lds.window(0).forgiving(run.is_forgiving).frozen();
        let environment = Environment { global: frozen, lds, code: run.code };
        let all_in = |state| self.members().iter().filter(move |member| member.state == state);
        let mut barrier_can_complete = true;
        for member in all_in(State::Ready) {
            let Some(spin) = probe.spin(&environment, &member.wave) else { return false };
            barrier_can_complete &= member.arrived || spin.uses_barrier;
        }
        !barrier_can_complete
            || all_in(State::Waiting).all(|member| probe.spin(&environment, &member.wave).is_some())
    }

    /// The first accesses beyond an allocation that were let pass, as the faults that they would have been.
    pub fn overruns(&self) -> ReadAndWrite<Option<Box<Failure>>> {
        ReadAndWrite {
            read: self.first_overrun(|wave| wave.first_overruns.read),
            write: self.first_overrun(|wave| wave.first_overruns.write),
        }
    }

    fn first_overrun(&self, of: impl Fn(&Wave) -> Option<Overrun>) -> Option<Box<Failure>> {
        let mut noted = self.members().iter().enumerate();
        let (number, Overrun { instruction, address, size, direction, lane }) =
            noted.find_map(|(number, member)| Some((number, of(&member.wave)?)))?;
        let (space, problem) = (Space::Global, Problem::Outside);
        Some(self.failure(
            number,
            instruction,
            Cause::Access(BadAccess { space, address, size, direction, problem, lane }),
        ))
    }

    /// The fault of a work-group that [spins](Self::spins) for ever.
    pub fn stalled(&self) -> Box<Failure> {
        let running = self.members().iter().position(|member| member.state == State::Ready).unwrap_or(0);
        self.failure(running, self.members[running].wave.next, Cause::Stalled)
    }

    fn progress(&self, number: usize) -> u64 {
        self.members[number].wave.executed
    }

    fn take_turn(&mut self, run: &Run, number: usize, turn: u64) -> Result<(), Box<Failure>> {
        let start = self.progress(number);
        let until = start + turn.min(run.instruction_limit.saturating_sub(self.executed));
        let outcome = loop {
            let lds = self.lds.window(0).forgiving(run.is_forgiving);
            let environment = Environment { global: run.global, lds, code: run.code };
            let wave = &mut self.members[number].wave;
            let stop = match &mut self.observers {
                None => run.program.run(&environment, wave, until),
                Some(observers) => observers.run(run.program, &environment, number, wave, until),
            };
            match stop {
                None => break Ok(()),
                // A wave whose call has been answered goes straight on, so that its lines stay together.
                Some((index, Stop::Sleep)) => match run.serve() {
                    Ok(true) => continue,
                    Ok(false) => break Ok(()),
                    Err(cause) => break Err((index, cause)),
                },
                Some((_, Stop::Barrier(barrier))) => self.use_barrier(number, barrier),
                Some((_, Stop::End)) => {
                    self.members[number].state = State::Ended;
                    self.complete_barrier();
                }
                Some((index, Stop::Fault(cause))) => break Err((index, *cause)),
            }
            if self.members[number].state != State::Ready {
                break Ok(());
            }
        };
        self.executed += self.progress(number) - start;
        outcome.map_err(|(index, cause)| self.failure(number, index, cause))
    }

    fn use_barrier(&mut self, number: usize, barrier: BarrierUse) {
        if let Some(question) = barrier.question() {
            self.answer(number, question);
        }
        if self.size == 1 {
            return;
        }
        if barrier.has(BarrierUse::SIGNAL) {
            self.members[number].arrived = true;
            self.complete_barrier();
        }
        let member = &mut self.members[number];
        if barrier.has(BarrierUse::WAIT) && !std::mem::take(&mut member.may_pass) {
            member.state = State::Waiting;
        }
    }

    #[cold]
    fn answer(&mut self, number: usize, question: BarrierQuestion) {
        let arrived = self.members().iter().filter(|member| member.arrived).count() as u32;
        let running = self.members().iter().filter(|member| member.state != State::Ended).count() as u32;
        let wave = &mut self.members[number].wave;
        match question {
            // A work-group of one wave has no barrier.
            BarrierQuestion::IsFirst => wave.scc = arrived == 0 && self.size > 1,
            BarrierQuestion::State(to) => wave.set_scalar(to, arrived << 16 | running << 4 | 1),
        }
    }

    /// Releases the waves if all have arrived. As on a GPU, one that has ended no longer counts.
    fn complete_barrier(&mut self) {
        let members = &mut self.members[..self.size];
        let is_complete = members.iter().all(|member| member.arrived || member.state == State::Ended);
        if !is_complete || !members.iter().any(|member| member.arrived) {
            return;
        }
        if let Some(observers) = &mut self.observers {
            let arrived =
                members.iter().enumerate().map(|(number, member)| u64::from(member.arrived) << number);
            observers.complete_barrier(arrived.sum());
        }
        for member in members {
            self.skipped_barrier |= !std::mem::take(&mut member.arrived);
            member.may_pass = member.state == State::Ready;
            if member.state == State::Waiting {
                member.state = State::Ready;
            }
        }
    }

    fn stuck(&self, waiting: usize, cause: Cause) -> Box<Failure> {
        self.failure(waiting, self.members[waiting].wave.next - 1, cause)
    }

    fn failure(&self, number: usize, instruction: usize, cause: Cause) -> Box<Failure> {
        let first_active_lane = self.members[number].wave.first_lane() as u32;
        Box::new(Failure { cause, group: self.id, wave: number as u32, first_active_lane, instruction })
    }
}
