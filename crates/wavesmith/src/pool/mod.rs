//! The pool of worker processes.

mod autopsy;
mod per_process;
mod worker;

use crate::cache::CacheSettings;
use autopsy::Cause;
use per_process::PerProcess;
use std::{
    env,
    path::PathBuf,
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use wavesmith_cache::Identity;
use wavesmith_job::{Diagnostic, Request, Response, encode_frame};
use worker::{Patience, Worker};

/// How often a wait looks at the cancel flag, the clock and the worker's pulse.
const TICK: Duration = Duration::from_millis(50);
/// A worker that is killed as it starts is replaced, but not for ever.
const MOST_STARTS: usize = 3;

#[derive(Clone, Debug)]
pub struct PoolSettings {
    pub executables: Vec<PathBuf>,
    pub max_workers: Option<usize>,
    pub timeout: Duration,
    pub idle_timeout: Duration,
    pub cache: CacheSettings,
}

impl PoolSettings {
    pub const DEFAULT: Self = Self {
        executables: Vec::new(),
        max_workers: None,
        timeout: Duration::from_secs(600),
        idle_timeout: Duration::from_secs(60),
        cache: CacheSettings::DEFAULT,
    };
}

pub struct Answer {
    pub response: Response,
    /// Whatever LLVM wrote to its terminal, such as the output of `-mllvm -print-after-all`.
    pub printed: Option<Diagnostic>,
    /// Which build of the executable answered.
    pub identity: Option<Identity>,
}

/// The error for an [`Answer`] of another kind than its request.
pub fn wrong_answer() -> Diagnostic {
    Diagnostic::error("the worker answered another question")
}

pub struct Pool {
    pub settings: PoolSettings,
    state: PerProcess<State>,
}

#[derive(Default)]
struct State {
    seats: Mutex<Seats>,
    seat_freed: Condvar,
}

#[derive(Default)]
struct Seats {
    /// The most recently used, and so the warmest, is last.
    idle: Vec<Worker>,
    taken: usize,
    limit: Option<usize>,
}

impl State {
    fn seats(&self) -> MutexGuard<'_, Seats> {
        self.seats.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The right to have one worker, which goes back to the pool when this is dropped.
struct Seat<'a> {
    state: &'a State,
    worker: Option<Worker>,
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let mut seats = self.state.seats();
        seats.taken -= 1;
        seats.idle.extend(self.worker.take());
        self.state.seat_freed.notify_one();
    }
}

impl Pool {
    pub const fn new(settings: PoolSettings) -> Self {
        Self { settings, state: PerProcess::new() }
    }

    pub fn ask(&self, request: &Request, cancel: Option<&AtomicBool>) -> Result<Answer, Box<Diagnostic>> {
        let frame = encode_frame(request)
            .map_err(|error| Diagnostic::error(format!("cannot encode the job: {error}")))?;
        let mut seat = self.take_seat(cancel).ok_or_else(|| Diagnostic::error(autopsy::CANCELLED))?;
        let mut starts = 0;
        loop {
            let mut worker = match seat.worker.take() {
                Some(worker) => worker,
                None => {
                    starts += 1;
                    self.start()?
                }
            };
            match worker.ask(&frame, Patience::new(self.settings.timeout, cancel)) {
                Ok(reply) => {
                    let (printed, identity) = (worker.take_printed(), worker.identity.clone());
                    seat.worker = (!reply.retiring).then_some(worker);
                    return Ok(Answer { response: reply.response, printed, identity });
                }
                // It ended while idle, so the job is not to blame.
                Err(Cause::Died) if !worker.began_request() && starts < MOST_STARTS => {}
                Err(cause) => {
                    return Err(Box::new(autopsy::explain(cause, &worker.into_remains(cause), request)));
                }
            }
        }
    }

    /// Waits until fewer workers are busy than the limit. `None` if cancelled first.
    fn take_seat(&self, cancel: Option<&AtomicBool>) -> Option<Seat<'_>> {
        let state = self.state.get();
        let mut seats = state.seats();
        loop {
            if cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return None;
            }
            // Counting the cores reads files, which a lone caller need not wait for.
            let cores = || std::thread::available_parallelism().map_or(1, usize::from);
            if seats.taken == 0
                || seats.taken
                    < *seats.limit.get_or_insert_with(|| self.settings.max_workers.unwrap_or_else(cores))
            {
                seats.taken += 1;
                return Some(Seat { state, worker: seats.idle.pop() });
            }
            seats = state.seat_freed.wait_timeout(seats, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn start(&self) -> Result<Worker, Box<Diagnostic>> {
        let path = self.executable()?;
        let cannot_start = |error| {
            Box::new(Diagnostic::error(format!("cannot start the worker {}: {error}", path.display())))
        };
        Worker::start(&path, &self.settings).map_err(cannot_start)
    }

    pub fn executable(&self) -> Result<PathBuf, Box<Diagnostic>> {
        let candidates = if self.settings.executables.is_empty() {
            default_executables()
        } else {
            self.settings.executables.clone()
        };
        let found =
            candidates.iter().find(|path| path.is_file()).and_then(|path| std::path::absolute(path).ok());
        found.ok_or_else(|| {
            let places: Vec<_> = candidates.iter().map(|path| path.display().to_string()).collect();
            let error = Diagnostic::error("cannot find the `wavesmith` executable, which does the compiling");
            Box::new(
                error
                    .with_note(format!("looked for {}", places.join(", ")))
                    .with_note("install it, or set WAVESMITH_WORKER to its path"),
            )
        })
    }
}

fn default_executables() -> Vec<PathBuf> {
    if let Some(named) = env::var_os("WAVESMITH_WORKER").filter(|path| !path.is_empty()) {
        return vec![named.into()];
    }
    let program = env::current_exe().unwrap_or_default();
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = program.ancestors().skip(1).take(2).map(PathBuf::from).chain(env::split_paths(&path));
    folders.filter(|folder| folder.is_absolute()).map(|folder| folder.join("wavesmith")).collect()
}
