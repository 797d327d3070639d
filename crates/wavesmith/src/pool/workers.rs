//! Gives each request to a worker, and starts workers as they are needed.

use super::{
    executable::Executable,
    failure::{self, Cause},
    per_process::PerProcess,
    permits::Permits,
    process::{Deadline, Worker},
    settings::PoolSettings,
};
use once_cell::race::OnceBox;
use std::{path::PathBuf, sync::atomic::AtomicBool};
use wavesmith_cache::Identity;
use wavesmith_job::{Diagnostic, Request, Response, encode_frame_in};

/// How many workers one request may start, if each is killed before it begins.
const MOST_STARTS: usize = 3;
const LARGEST_KEPT_BUFFER: usize = 4 << 20;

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
    /// It has no lock, so the child of a `fork` can go on using it.
    executable: OnceBox<Executable>,
    permits: PerProcess<Permits>,
}

impl Pool {
    pub const fn new(settings: PoolSettings) -> Self {
        Self { settings, executable: OnceBox::new(), permits: PerProcess::new() }
    }

    pub fn ask(&self, request: &Request, cancel: Option<&AtomicBool>) -> Result<Answer, Box<Diagnostic>> {
        let memory_limit = self.settings.memory_limit()?;
        let Some(mut permit) = self.permits.get().acquire(self.settings.max_workers, cancel) else {
            return Err(Diagnostic::error(failure::CANCELLED).into());
        };
        let buffer = permit.worker.as_mut().map(|worker| std::mem::take(&mut worker.buffer));
        let frame = encode_frame_in(buffer.unwrap_or_default(), request)
            .map_err(|error| Diagnostic::error(format!("cannot encode the job: {error}")))?;
        let mut starts = 0;
        loop {
            let mut worker = match permit.worker.take().filter(|worker| worker.memory_limit == memory_limit) {
                Some(worker) => worker,
                None => {
                    starts += 1;
                    self.start(memory_limit)?
                }
            };
            match worker.ask(&frame, Deadline::new(self.settings.timeout, cancel)) {
                Ok(reply) => {
                    let (printed, identity) = (worker.take_printed(), worker.identity.clone());
                    if frame.capacity() <= LARGEST_KEPT_BUFFER {
                        worker.buffer = frame;
                    }
                    if !reply.is_last {
                        permit.worker = Some(worker);
                    }
                    return Ok(Answer { response: reply.response, printed, identity });
                }
                // It ended while idle, so the request can go to another.
                Err(Cause::Died) if !worker.began_request() && starts < MOST_STARTS => {}
                Err(cause) => {
                    return Err(Box::new(failure::explain(cause, &worker.into_crash_report(cause), request)));
                }
            }
        }
    }

    /// The answer of an idle worker that is listening at its mailbox, if there is one.
    pub fn ask_by_mailbox(&self, request: &Request) -> Option<Response> {
        self.permits.get().with_next_idle(|worker| worker.ask_by_mailbox(request))?
    }

    fn start(&self, memory_limit: u64) -> Result<Worker, Box<Diagnostic>> {
        let mut path = self.executable()?;
        let mut started = Worker::start(&path, &self.settings, memory_limit);
        // An upgrade may have come between choosing the path and starting what is there.
        let path_now = self.executable()?;
        if path_now != path {
            path = path_now;
            started = Worker::start(&path, &self.settings, memory_limit);
        }
        started.map_err(|error| {
            Box::new(Diagnostic::error(format!("cannot start the worker {}: {error}", path.display())))
        })
    }

    pub fn executable(&self) -> Result<PathBuf, Box<Diagnostic>> {
        let find = || Executable::find(&self.settings.executables).map(Box::new);
        Ok(self.executable.get_or_try_init(find)?.current_path())
    }
}
