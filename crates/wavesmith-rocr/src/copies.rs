//! The engines that copy beside the queues. Each works in the order in which it was asked.

use crate::{
    abi::PitchedPointer,
    gpu::Gpu,
    memory::Memory,
    properties::COPY_ENGINES,
    signal::{self, Condition, Signal},
    status::{Error, Result},
};
use std::{
    sync::{OnceLock, mpsc},
    thread,
    time::Duration,
};
use wavesmith::Diagnostic;

#[derive(Clone, Copy)]
pub struct Rectangles {
    pub to: PitchedPointer,
    pub from: PitchedPointer,
    /// In bytes, rows and slices.
    pub size: [u64; 3],
}

impl Rectangles {
    pub fn copy(&self, memory: &Memory) -> Result {
        let [bytes, rows, slices] = self.size;
        for (slice, row) in (0..slices).flat_map(|slice| (0..rows).map(move |row| (slice, row))) {
            memory.copy(self.to.at([0, row, slice]), self.from.at([0, row, slice]), bytes)?;
        }
        Ok(())
    }
}

pub struct Task {
    pub rectangles: Rectangles,
    pub after: Vec<Signal>,
    pub completion: Signal,
}

impl Task {
    fn carry_out(self, gpu: &Gpu) {
        for signal in self.after {
            gpu.signals.wait_for_any(&[Condition::is_zero(signal), gpu.failure()], Duration::MAX);
        }
        let start = signal::now();
        if self.rectangles.copy(&gpu.memory).is_err() {
            // AMD's runtimes never ask how a copy has ended.
            gpu.reports.failure(&Diagnostic::note("the copy was not made, and the program is not told so"));
        }
        gpu.signals.complete(Some(self.completion), start);
    }
}

#[derive(Default)]
pub struct Engines([OnceLock<Option<mpsc::Sender<Task>>>; COPY_ENGINES as usize]);

impl Engines {
    pub fn submit(&self, gpu: &'static Gpu, engine: u32, task: Task) -> Result {
        let start = || {
            let (sender, tasks) = mpsc::channel::<Task>();
            let serve = move || tasks.into_iter().for_each(|task| task.carry_out(gpu));
            thread::Builder::new().spawn(serve).ok().map(|_| sender)
        };
        let sender = self.0.get(engine as usize).ok_or(Error::INVALID_ARGUMENT)?.get_or_init(start);
        sender.as_ref().and_then(|sender| sender.send(task).ok()).ok_or(Error::OUT_OF_RESOURCES)
    }
}
