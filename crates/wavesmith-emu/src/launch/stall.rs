//! Finds out that a launch cannot end, because the work-groups in flight all wait and no other can begin.
//!
//! A copy of each wave runs against frozen memory. If it comes back to the very state that it started from, the wave
//! will go round for as long as memory stays the same. If that holds for all waves at once, memory does stay the same.

use crate::{
    memory::host_has_room,
    op::{Environment, Stop},
    program::Program,
    simd::Row,
    state::Wave,
};
use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

/// The most instructions in one round of a loop that is recognised.
const LONGEST_ROUND: u64 = 32 << 10;
/// The host is taken to have memory for the copy of a wave of up to this many bytes.
const UNCHECKED_BYTES: u64 = 4 << 20;
/// How long a thread whose waves all spin sleeps before it looks at them again.
const RECHECK_INTERVAL: Duration = Duration::from_millis(1);

/// A loop that a wave cannot leave until another changes memory.
pub struct Spin {
    pub uses_barrier: bool,
}

/// Runs copies of waves, to no effect.
pub struct SpinProbe<'a> {
    pub program: &'a Program,
    /// The work done so far, in instructions or the like.
    pub cost: u64,
}

impl SpinProbe<'_> {
    /// The memory of `environment` must be frozen, so that an instruction that would change it faults.
    pub fn spin(&mut self, environment: &Environment, wave: &Wave) -> Option<Spin> {
        let bytes = (wave.rows() * size_of::<Row>()) as u64;
        if bytes > UNCHECKED_BYTES && !host_has_room(bytes) {
            return None;
        }
        let mut copy = wave.try_clone()?;
        self.cost += wave.rows() as u64;
        let mut uses_barrier = false;
        // Comparing scratch counts too, or a loop that changes nothing else would be slow to give up on.
        let most_cost = self.cost + LONGEST_ROUND;
        while self.cost < most_cost {
            self.cost += 1;
            let until = copy.executed + 1;
            match self.program.run(environment, &mut copy, until) {
                None | Some((_, Stop::Sleep)) => {}
                Some((_, Stop::Barrier(barrier))) if barrier.question().is_some() => return None,
                // Otherwise a barrier can delay a wave, but not change where it goes.
                Some((_, Stop::Barrier(_))) => uses_barrier = true,
                Some((_, Stop::End | Stop::Fault(_))) => return None,
            }
            if copy.has_same_registers(wave) {
                self.cost += wave.rows() as u64;
                if copy.scratch == wave.scratch {
                    return Some(Spin { uses_barrier });
                }
            }
        }
        None
    }
}

/// Lets the threads of a launch agree that the waves of all of them spin.
#[derive(Default)]
pub struct Stall(Mutex<Threads>);

#[derive(Default)]
struct Threads {
    working: usize,
    /// Those in [`Stall::wait`], where they change no memory.
    waiting: usize,
    /// Those whose waves spun in a probe that began after the last thread had come to wait.
    sure: usize,
    /// How often a thread has stopped waiting, which voids what the others have found.
    departures: u64,
    is_stalled: bool,
}

impl Stall {
    fn threads(&self) -> MutexGuard<'_, Threads> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add_thread(&self) {
        self.threads().working += 1;
    }

    pub fn remove_thread(&self) {
        self.threads().working -= 1;
    }

    /// Waits for as long as `all_spin` holds for this thread's waves. True if it holds for those of every thread.
    pub fn wait(&self, mut all_spin: impl FnMut() -> bool) -> bool {
        self.threads().waiting += 1;
        let mut sure_since = None;
        loop {
            let still_since = self.threads().still_since();
            let spins = (still_since.is_some() && still_since == sure_since) || all_spin();
            let mut threads = self.threads();
            if spins && still_since != sure_since && still_since == Some(threads.departures) {
                sure_since = still_since;
                threads.sure += 1;
            }
            if threads.sure == threads.working {
                threads.is_stalled = true;
            }
            if threads.is_stalled {
                return true;
            }
            if !spins {
                threads.waiting -= 1;
                threads.departures += 1;
                threads.sure = 0;
                return false;
            }
            drop(threads);
            thread::sleep(RECHECK_INTERVAL);
        }
    }
}

impl Threads {
    /// If no thread can change memory, a number that stays the same for as long as that is so.
    fn still_since(&self) -> Option<u64> {
        (self.waiting == self.working).then_some(self.departures)
    }
}
