//! What every function does first and last, and what happens at exit.

use crate::{
    abi::Pointer,
    runtime::Runtime,
    status::{self, Error, Result, Status, status_of},
};
use std::{
    ffi::c_char,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::OnceLock,
};
use wavesmith::Diagnostic;

static RUNTIME: OnceLock<Result<Runtime>> = OnceLock::new();

/// Runs `body` so that no panic reaches C.
pub fn attempt<T>(body: impl FnOnce(&'static Runtime) -> Result<T>) -> Result<T> {
    let runtime = RUNTIME.get().and_then(|started| started.as_ref().ok()).ok_or(Error::NOT_INITIALIZED)?;
    catch_unwind(AssertUnwindSafe(|| body(runtime))).unwrap_or(Err(Error::GENERAL))
}

pub fn call(body: impl FnOnce(&'static Runtime) -> Result) -> Status {
    status_of(attempt(body))
}

pub extern "C" fn hsa_init() -> Status {
    let start = || catch_unwind(Runtime::start).unwrap_or(Err(Error::GENERAL));
    status_of(RUNTIME.get_or_init(start).as_ref().map(drop).map_err(|error| *error))
}

/// For what only tunes a real GPU, or lets it at memory that kernels here can use already.
pub extern "C" fn nothing_to_do() -> Status {
    call(|_| Ok(()))
}

pub fn unsupported(function: &str) -> Status {
    call(|runtime| {
        let message = format!("the program needs {function}, which Wavesmith's emulator does not support");
        runtime.gpu.reports.tell(&Diagnostic::warning(message));
        Err(Error::NOT_SUPPORTED)
    })
}

pub extern "C" fn hsa_status_string(status: Status, text: Pointer<*const c_char>) -> Status {
    status_of(status::describe(status).ok_or(Error::INVALID_ARGUMENT).and_then(|it| text.write(it.as_ptr())))
}

#[allow(unsafe_code)]
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() -> Status = hsa_shut_down;

/// The GPU stays, since the program may start the runtime again.
pub extern "C" fn hsa_shut_down() -> Status {
    call(|runtime| {
        runtime.gpu.reports.send_profiles();
        Ok(())
    })
}
