//! Limits how many workers are busy at once, and holds those that are idle.

use super::{process::Worker, settings::POLL_PERIOD};
use std::sync::{
    Condvar, Mutex, MutexGuard, PoisonError,
    atomic::{AtomicBool, Ordering},
};

#[derive(Default)]
pub struct Permits {
    state: Mutex<State>,
    returned: Condvar,
}

#[derive(Default)]
struct State {
    /// The most recently used is last. It is taken first, since its caches are the most likely to help.
    idle: Vec<Worker>,
    in_use: usize,
    cores: Option<usize>,
}

/// The right to use one worker. Dropping it returns the worker to the pool.
pub struct WorkerPermit<'a> {
    permits: &'a Permits,
    /// `None` if the holder has to start one.
    pub worker: Option<Worker>,
}

impl Permits {
    /// Waits until fewer than `limit` are in use, or fewer than there are cores. `None` if cancelled first.
    pub fn acquire(&self, limit: Option<usize>, cancel: Option<&AtomicBool>) -> Option<WorkerPermit<'_>> {
        let mut state = self.lock();
        loop {
            if cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return None;
            }
            // Counting the cores reads files, so the first permit is given without it.
            if state.in_use == 0 || state.in_use < limit.unwrap_or_else(|| state.cores()) {
                state.in_use += 1;
                return Some(WorkerPermit { permits: self, worker: state.idle.pop() });
            }
            state = self.returned.wait_timeout(state, POLL_PERIOD).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// Lends the worker that the next permit would get. All others wait meanwhile, so `work` must be brief.
    pub fn with_next_idle<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> Option<T> {
        self.lock().idle.last_mut().map(work)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn cores(&mut self) -> usize {
        *self.cores.get_or_insert_with(|| std::thread::available_parallelism().map_or(1, usize::from))
    }
}

impl Drop for WorkerPermit<'_> {
    fn drop(&mut self) {
        let mut state = self.permits.lock();
        state.in_use -= 1;
        state.idle.extend(self.worker.take());
        self.permits.returned.notify_one();
    }
}
