//! Shares a launch's work-groups among threads.
//!
//! A thread usually has one work-group in flight. When that one goes on for long, it may be spinning
//! until a later one has run, as it could on a GPU. So the thread then starts others beside it.
//! If a limit forbids that, it looks now and then whether the launch has stalled.

use super::{
    Failure, Run, Shortage,
    group::Group,
    stall::{SpinProbe, Stall},
};
use crate::{RunError, memory::host_has_room, state::ReadAndWrite};
use std::{
    collections::VecDeque,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
};

/// The instructions that a wave executes before the next has its turn.
const TURN: u64 = 16 << 10;
const SHORTEST_TURN: u64 = 256;
/// With more work-groups than this on one thread, they very likely wait for the rest. So those are started faster,
/// and turns get shorter, or the first would spin until its limit before the last had begun.
const MANY_GROUPS: usize = 128;
/// The host is taken to have memory for the stacks of this many threads.
const UNCHECKED_THREADS: u64 = 8;
/// The instructions that a thread executes without a work-group ending before it starts another.
const INSTRUCTIONS_BEFORE_ANOTHER_GROUP: u64 = 1 << 20;
/// After a fault, the instructions that a thread still spends on earlier work-groups, so that the
/// fault reported, and the output before it, are those of a run on one thread.
const INSTRUCTIONS_AFTER_A_FAULT: u64 = 4 << 20;
/// Between two looks for a stall, a thread does this many times the work that the first one took.
const WORK_PER_PROBE: u64 = 16;

#[derive(Default)]
pub struct Outcome {
    pub instructions: u64,
    /// The first work-group in which a barrier completed without an ended wave, by index and ID.
    pub skipped_barrier: Option<(u64, [u32; 3])>,
    /// That of the earliest work-group that had one.
    pub failure: Option<Box<Failure>>,
    pub overruns: ReadAndWrite<Option<Box<Failure>>>,
    pub error: Option<RunError>,
    /// What kept the rest of the grid from beginning, when a work-group failed.
    pub shortage: Option<Shortage>,
}

struct Progress {
    next_group: AtomicU64,
    /// The index of the earliest work-group that has failed. No later one is worth running.
    end: AtomicU64,
    outcome: Mutex<Outcome>,
    stall: Stall,
}

impl Progress {
    fn record(&self, change: impl FnOnce(&mut Outcome)) {
        change(&mut self.outcome.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn abandon(&self, error: RunError) {
        self.end.store(0, Relaxed);
        self.record(|outcome| outcome.error = Some(error));
    }
}

impl<'a> Run<'a> {
    pub fn execute(&self) -> Outcome {
        let count = self.dispatch.shape.group_count();
        let progress = Progress {
            next_group: 0.into(),
            end: count.into(),
            outcome: Mutex::default(),
            stall: Stall::default(),
        };
        let Some(first) = self.in_flight.take(|| Group::new(self)) else {
            let error = RunError::OutOfMemory(self.dispatch.memory_per_group());
            return Outcome { error: Some(error), ..Outcome::default() };
        };
        progress.stall.add_thread();
        thread::scope(|scope| {
            self.work(&progress, vec![first], &mut || {
                let left = count.saturating_sub(progress.next_group.load(Relaxed));
                let helpers = left.min(self.threads as u64 - 1).min(self.in_flight.most() - 1);
                // If the host has no thread to spare, the others do this one's share.
                for _ in (0..helpers).take_while(|&started| started < UNCHECKED_THREADS || host_has_room(0)) {
                    let work = || self.work(&progress, Vec::new(), &mut || {});
                    progress.stall.add_thread();
                    if thread::Builder::new().spawn_scoped(scope, work).is_err() {
                        progress.stall.remove_thread();
                    }
                }
            });
        });
        progress.outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// `spare` holds the memory of work-groups that are not running.
    fn work(&self, progress: &Progress, mut spare: Vec<Group<'a>>, start_helpers: &mut dyn FnMut()) {
        let count = self.dispatch.shape.group_count();
        let mut in_flight = VecDeque::<Group>::new();
        let (mut executed, mut last_change, mut left_after_fault) = (0, 0, INSTRUCTIONS_AFTER_A_FAULT);
        let mut next_probe = 0;
        for round in 0u64.. {
            if self.cancel.is_some_and(|flag| flag.load(Relaxed)) {
                progress.abandon(RunError::Cancelled);
            }
            let end = progress.end.load(Relaxed);
            if end < count {
                in_flight.retain(|group| group.index < end && left_after_fault > 0);
            }
            if in_flight.is_empty() || executed - last_change >= INSTRUCTIONS_BEFORE_ANOTHER_GROUP {
                last_change = executed;
                let wanted = match in_flight.len() {
                    _ if self.dispatch.is_cooperative => count.div_ceil(self.threads as u64) as usize,
                    0..MANY_GROUPS => 1,
                    many => many / 8,
                };
                let running = in_flight.len();
                in_flight.extend((0..wanted).map_while(|_| self.start_group(progress, &mut spare)));
                if running > 0 && in_flight.len() == running && executed >= next_probe {
                    let mut probe = SpinProbe { program: self.program, cost: 0 };
                    let all_spin = self.all_spin(progress, &in_flight, &mut probe);
                    next_probe = executed + WORK_PER_PROBE * probe.cost;
                    if all_spin && progress.stall.wait(|| self.all_spin(progress, &in_flight, &mut probe)) {
                        let failure = in_flight[0].stalled();
                        self.conclude(progress, &mut in_flight[0], Some(failure));
                        break;
                    }
                }
            }
            // The oldest has every other turn, so that a kernel that never ends reaches its limit soon.
            let Some(others) = in_flight.len().checked_sub(1) else { break };
            let position = match others {
                _ if self.dispatch.is_cooperative => round as usize % in_flight.len(),
                _ if others == 0 || round % 2 == 0 => 0,
                _ => 1 + (round / 2) as usize % others,
            };
            let turn = (TURN * MANY_GROUPS as u64 / in_flight.len() as u64).clamp(SHORTEST_TURN, TURN);
            let group = &mut in_flight[position];
            let before = group.executed;
            let outcome = group.advance(self, turn);
            let spent = group.executed - before;
            if executed <= self.instructions_on_one_thread
                && executed + spent > self.instructions_on_one_thread
            {
                start_helpers();
            }
            executed += spent;
            left_after_fault = left_after_fault.saturating_sub(if end < count { spent } else { 0 });
            if outcome.is_err() || group.has_ended() {
                self.conclude(progress, group, outcome.err());
                spare.extend(in_flight.remove(position));
                last_change = executed;
            }
        }
        progress.stall.remove_thread();
        progress.record(|outcome| outcome.instructions += executed);
    }

    /// Whether other work-groups have yet to begin, while these can only wait for memory to change.
    #[cold]
    fn all_spin(&self, progress: &Progress, groups: &VecDeque<Group>, probe: &mut SpinProbe) -> bool {
        let count = self.dispatch.shape.group_count();
        let some_are_held_back = || {
            progress.next_group.load(Relaxed) < count
                && progress.end.load(Relaxed) == count
                && !self.cancel.is_some_and(|flag| flag.load(Relaxed))
        };
        if !some_are_held_back() || self.output.has_calls(self.global) {
            return false;
        }
        let frozen = self.global.frozen();
        // The newest is the most likely to be at work still.
        groups.iter().rev().all(|group| some_are_held_back() && group.spins(self, &frozen, probe))
    }

    /// The next work-group, if there is one and there is a place for it.
    fn start_group(&self, progress: &Progress, spare: &mut Vec<Group<'a>>) -> Option<Group<'a>> {
        if progress.next_group.load(Relaxed) >= progress.end.load(Relaxed) {
            return None;
        }
        let mut group = spare.pop().or_else(|| self.in_flight.take(|| Group::new(self)))?;
        let index = progress.next_group.fetch_add(1, Relaxed);
        (index < progress.end.load(Relaxed)).then(|| {
            group.begin(self, index);
            group
        })
    }

    fn conclude(&self, progress: &Progress, group: &mut Group, failure: Option<Box<Failure>>) {
        group.end();
        if group.skipped_barrier {
            let this = (group.index, group.id);
            progress.record(|outcome| {
                outcome.skipped_barrier = Some(outcome.skipped_barrier.map_or(this, |other| other.min(this)))
            });
        }
        let ReadAndWrite { read, write } = group.overruns();
        if read.is_some() || write.is_some() {
            progress.record(|Outcome { overruns, .. }| {
                overruns.read = overruns.read.take().or(read);
                overruns.write = overruns.write.take().or(write);
            });
        }
        if failure.is_some() {
            let some_wait = progress.next_group.load(Relaxed) < self.dispatch.shape.group_count();
            progress.record(|outcome| {
                if group.index < progress.end.fetch_min(group.index, Relaxed) {
                    outcome.failure = failure;
                    outcome.shortage = self.in_flight.shortage().filter(|_| some_wait);
                }
            });
        }
    }
}
