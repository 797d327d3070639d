//! The thread that calls the program back when a signal meets a condition.

use crate::{
    abi::UserData,
    gpu::Gpu,
    signal::{Comparison, Condition, Signal},
    status::{Error, Result},
};
use std::{sync::mpsc, thread, time::Duration};

/// A handler may never return, or be the one that waits.
const LONGEST_SETTLING: Duration = Duration::from_secs(1);

pub struct Handler {
    pub condition: Condition,
    /// It says whether it wants to be called again.
    pub function: extern "C" fn(i64, UserData) -> bool,
    pub data: UserData,
}

pub struct Handlers {
    new: mpsc::Sender<Handler>,
    /// Changes with each new handler.
    added: Signal,
}

impl Handlers {
    pub fn start(gpu: &'static Gpu) -> Result<Self> {
        let ((new, arrivals), added) = (mpsc::channel(), gpu.signals.create(&gpu.memory, 0)?);
        thread::Builder::new()
            .spawn(move || serve(gpu, &arrivals, added))
            .map_err(|_| Error::OUT_OF_RESOURCES)?;
        Ok(Self { new, added })
    }

    /// Waits for the calls that are due.
    pub fn settle(&self, gpu: &Gpu) {
        gpu.signals.wait_until_heard(self.added, LONGEST_SETTLING);
    }

    pub fn add(&self, gpu: &Gpu, handler: Handler) -> Result {
        self.new.send(handler).map_err(|_| Error::OUT_OF_RESOURCES)?;
        gpu.signals.change(self.added, |count| count.wrapping_add(1));
        Ok(())
    }
}

fn serve(gpu: &Gpu, arrivals: &mpsc::Receiver<Handler>, added: Signal) {
    let mut handlers: Vec<Handler> = Vec::new();
    loop {
        let another_is_added = Condition::new(added, Comparison::NotEqual, added.value());
        handlers.extend(arrivals.try_iter());
        let conditions: Vec<_> = handlers.iter().map(|it| it.condition).chain([another_is_added]).collect();
        if let Some((position, value)) = gpu.signals.wait_for_any(&conditions, Duration::MAX)
            && position < handlers.len()
        {
            // One that stays goes to the back, so that it cannot keep the others from their turn.
            let handler = handlers.remove(position);
            if (handler.function)(value, handler.data) {
                handlers.push(handler);
            }
        }
    }
}
