//! Shares a launch's work-groups among threads.
//!
//! A thread usually has one work-group in flight. When that one goes on for long, it may be spinning
//! until a later one has run, as it could on a GPU. So the thread then starts others beside it.

use crate::{
    RunError,
    dispatch::{Dispatch, Start},
    group::{Failure, Group},
    memory::AddressSpace,
    output::Output,
    program::{Code, Program},
};
use std::{
    collections::VecDeque,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread,
};

/// The most work-groups in flight, on all threads together, unless there are more threads.
const MOST_GROUPS: usize = 128;
/// The instructions that a thread executes without a work-group ending before it starts another.
const PATIENCE: u64 = 1 << 20;
/// After a fault, the instructions that a thread still spends on earlier work-groups, so that the
/// fault reported, and the output before it, are those of a run on one thread.
const GRACE: u64 = 4 << 20;

/// What the threads of a launch share.
pub struct Run<'a> {
    pub dispatch: &'a Dispatch<'a>,
    pub start: Start,
    pub code: &'a Code,
    pub program: &'a Program,
    pub global: &'a AddressSpace<'a>,
    pub output: &'a Output<'a>,
    pub cancel: Option<&'a AtomicBool>,
    pub instruction_limit: u64,
    pub threads: usize,
    /// The instructions that the caller's thread executes before it starts any other.
    pub head_start: u64,
}

#[derive(Default)]
pub struct Outcome {
    pub instructions: u64,
    /// The first work-group in which a barrier completed without an ended wave, by index and ID.
    pub skipped_barrier: Option<(u64, [u32; 3])>,
    /// That of the earliest work-group that had one.
    pub failure: Option<Box<Failure>>,
    pub error: Option<RunError>,
}

struct Progress {
    next_group: AtomicU64,
    /// The index of the earliest work-group that has failed. No later one is worth running.
    end: AtomicU64,
    outcome: Mutex<Outcome>,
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

pub fn most_groups_in_flight(threads: usize) -> usize {
    MOST_GROUPS.max(threads)
}

impl Run<'_> {
    pub fn execute(&self) -> Outcome {
        let count = self.dispatch.shape.group_count();
        let progress = Progress { next_group: 0.into(), end: count.into(), outcome: Mutex::default() };
        thread::scope(|scope| {
            self.work(&progress, &mut || {
                let left = count.saturating_sub(progress.next_group.load(Relaxed));
                for _ in 0..left.min(self.threads as u64 - 1) {
                    // If the host has no thread to spare, the others do this one's share.
                    let _ = thread::Builder::new().spawn_scoped(scope, || self.work(&progress, &mut || {}));
                }
            });
        });
        progress.outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self, progress: &Progress, start_helpers: &mut dyn FnMut()) {
        let count = self.dispatch.shape.group_count();
        let most_in_flight = most_groups_in_flight(self.threads) / self.threads;
        let (mut in_flight, mut spare) = (VecDeque::<Group>::new(), Vec::new());
        let (mut executed, mut last_change, mut grace) = (0, 0, GRACE);
        for round in 0u64.. {
            if self.cancel.is_some_and(|flag| flag.load(Relaxed)) {
                progress.abandon(RunError::Cancelled);
            }
            let end = progress.end.load(Relaxed);
            in_flight.retain(|group| group.index < end && grace > 0);
            let is_impatient = executed - last_change >= PATIENCE && in_flight.len() < most_in_flight;
            if in_flight.is_empty() || is_impatient {
                last_change = executed;
                match self.start_group(progress, spare.pop()) {
                    Ok(group) => in_flight.extend(group),
                    Err(error) => progress.abandon(error),
                }
            }
            // The oldest has every other turn, so that a kernel that never ends reaches its limit soon.
            let Some(others) = in_flight.len().checked_sub(1) else { break };
            let position = if others == 0 || round % 2 == 0 { 0 } else { 1 + (round / 2) as usize % others };
            let group = &mut in_flight[position];
            let before = group.executed;
            let outcome = group.advance(self);
            let spent = group.executed - before;
            if executed <= self.head_start && executed + spent > self.head_start {
                start_helpers();
            }
            executed += spent;
            grace = grace.saturating_sub(if end < count { spent } else { 0 });
            if outcome.is_err() || group.has_ended() {
                conclude(progress, group, outcome.err());
                spare.extend(in_flight.remove(position));
                last_change = executed;
            }
        }
        progress.record(|outcome| outcome.instructions += executed);
    }

    /// The next work-group, if there is one, in the memory of `spare`.
    fn start_group(&self, progress: &Progress, spare: Option<Group>) -> Result<Option<Group>, RunError> {
        let index = progress.next_group.fetch_add(1, Relaxed);
        if index >= progress.end.load(Relaxed) {
            return Ok(None);
        }
        let mut group = spare.map_or_else(|| Group::new(self), Ok)?;
        group.begin(self, index);
        Ok(Some(group))
    }
}

fn conclude(progress: &Progress, group: &Group, failure: Option<Box<Failure>>) {
    if group.skipped_barrier {
        let this = (group.index, group.id);
        progress.record(|outcome| {
            outcome.skipped_barrier = Some(outcome.skipped_barrier.map_or(this, |other| other.min(this)))
        });
    }
    if failure.is_some() {
        progress.record(|outcome| {
            if group.index < progress.end.fetch_min(group.index, Relaxed) {
                outcome.failure = failure;
            }
        });
    }
}
