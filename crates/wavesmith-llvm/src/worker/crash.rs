//! Leaves a reason on the progress page when the worker cannot go on.

use crate::{fast, ffi::Slice, progress, stack, wording};
use std::{ffi::c_int, io};
use wavesmith_job::progress::Field;

const OUT_OF_MEMORY: &str = "it ran out of memory; the system, or a limit such as ulimit -v, refused it more";

/// Ends the process at once. LLVM's destructors would only take time, and a crash could write a core file.
pub fn end_process() -> ! {
    // SAFETY: `_exit` is always safe to call.
    unsafe { libc::_exit(0) }
}

fn fail(reason: &[u8]) -> ! {
    progress::freeze_own_function();
    progress::note(Field::Reason, reason);
    end_process()
}

/// Fails the job from a thread that is not working on it.
pub fn stop_job(reason: &str) -> ! {
    progress::freeze_function();
    progress::note(Field::Reason, reason);
    end_process()
}

pub extern "C" fn on_fatal_error(reason: Slice<'_>) {
    progress::freeze_own_function();
    progress::note(Field::Reason, reason.bytes());
    if let Some(operation) = wording::unselectable_operation(&reason.text()) {
        progress::note(Field::UnselectableOperation, &operation);
    }
    end_process()
}

#[unsafe(no_mangle)]
extern "C" fn wavesmith_out_of_memory() -> ! {
    fail(OUT_OF_MEMORY.as_bytes())
}

/// The signal handlers run on the alternate stack that Rust's runtime gives each thread.
pub fn install_handlers() {
    std::panic::set_hook(Box::new(|panic| {
        if !fast::catches_panics() {
            fail(format!("Wavesmith {panic}").as_bytes())
        }
    }));
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP] {
        // SAFETY: the action is fully initialised, and `on_signal` does only what a handler may.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

extern "C" fn on_signal(signal: c_int, info: &libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the kernel fills the address for faults, and zeroes it otherwise.
    let address = unsafe { info.si_addr() } as usize;
    let reason = match signal {
        libc::SIGSEGV if stack::is_overflow(address) => "it ran out of stack; the code is nested too deeply",
        libc::SIGSEGV => "it crashed (SIGSEGV)",
        libc::SIGBUS => "it crashed (SIGBUS)",
        libc::SIGILL => "it crashed (SIGILL)",
        libc::SIGFPE => "it crashed (SIGFPE)",
        libc::SIGTRAP => "it crashed (SIGTRAP)",
        // Rust's allocator and `new` abort when they are refused.
        _ if io::Error::last_os_error().kind() == io::ErrorKind::OutOfMemory => OUT_OF_MEMORY,
        _ => "it aborted (SIGABRT)",
    };
    fail(reason.as_bytes())
}
