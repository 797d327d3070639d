//! Long work that lets other Python threads run, and that Ctrl-C stops.

use pyo3::prelude::*;
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

const TICK: Duration = Duration::from_millis(50);

/// Lets one thread stop the work of others.
#[pyclass(frozen, module = "wavesmith._native")]
#[derive(Default)]
pub struct Cancel(pub Arc<AtomicBool>);

#[pymethods]
impl Cancel {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn set(&self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// Does `work` on another thread, while this one runs Python's signal handlers. If a handler raises an exception,
/// the flag that `work` was given is set, and the exception is returned once `work` has ended.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Arc<AtomicBool>) -> T + Send,
) -> PyResult<T> {
    let flag = &Arc::new(AtomicBool::new(false));
    py.detach(|| {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let thread = thread::Builder::new().spawn_scoped(scope, move || {
                let _running = running;
                work(flag)
            })?;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals())
                    .inspect_err(|_| flag.store(true, Ordering::SeqCst))?;
            }
            Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}
