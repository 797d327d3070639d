//! Leaves a reason on the progress page when the worker cannot go on.

use super::progress;
use crate::ffi::Slice;
use std::{cell::Cell, ffi::c_int};
use wavesmith_job::progress::Field;

thread_local! {
    /// An address near the top of this thread's stack.
    static STACK_TOP: Cell<usize> = const { Cell::new(0) };
}

/// Ends the process at once. LLVM's destructors would only take time, and a core dump is a file.
pub fn end_process() -> ! {
    // SAFETY: `_exit` is always safe to call.
    unsafe { libc::_exit(0) }
}

pub extern "C" fn on_fatal_error(reason: Slice<'_>) {
    progress::note(Field::Reason, reason.bytes());
    end_process()
}

/// Call this on the thread that runs LLVM. Rust's runtime has given it a stack for signal handlers.
pub fn install_handlers() {
    let marker = 0u8;
    STACK_TOP.set(&raw const marker as usize);
    std::panic::set_hook(Box::new(|panic| {
        progress::note(Field::Reason, &format!("Wavesmith {panic}"));
        end_process()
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
    let depth = STACK_TOP.get().wrapping_sub(unsafe { info.si_addr() } as usize);
    let reason = match signal {
        libc::SIGSEGV if depth < super::STACK_SIZE + (1 << 20) => {
            "it ran out of stack; the code is nested too deeply"
        }
        libc::SIGSEGV => "it crashed (SIGSEGV)",
        libc::SIGBUS => "it crashed (SIGBUS)",
        libc::SIGILL => "it crashed (SIGILL)",
        libc::SIGFPE => "it crashed (SIGFPE)",
        libc::SIGTRAP => "it crashed (SIGTRAP)",
        _ => "it aborted (SIGABRT)",
    };
    progress::note(Field::Reason, reason);
    end_process()
}
