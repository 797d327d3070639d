//! Makes a panic in our back end a reason to use LLVM's.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
};
use wavesmith_codegen::Unsupported;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will be caught, so that the worker can go on.
pub fn catches_panics() -> bool {
    IS_CATCHING.get()
}

pub fn guarded<T>(work: impl FnOnce() -> Result<T, Unsupported>) -> Result<T, Unsupported> {
    IS_CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(false);
    result.unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Unsupported(format!("of a fault in the fast back end: {}", message.unwrap_or_default())))
    })
}
