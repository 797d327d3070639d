//! Writes the progress page. All of it is safe to call from a signal handler.

use crate::ffi::Slice;
use rustix::mm::{MapFlags, ProtFlags, mmap};
use std::{
    io,
    os::fd::BorrowedFd,
    sync::{
        OnceLock,
        atomic::{AtomicU8, Ordering},
    },
};
use wavesmith_job::progress::{Field, SIZE};

static PAGE: OnceLock<&'static [AtomicU8; SIZE]> = OnceLock::new();

pub fn attach(file: BorrowedFd<'_>) -> io::Result<()> {
    // SAFETY: a new shared mapping of a file that the caller made `SIZE` long, which is never unmapped.
    let page = unsafe {
        &*mmap(std::ptr::null_mut(), SIZE, ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED, file, 0)?
            .cast()
    };
    let _ = PAGE.set(page);
    Ok(())
}

pub fn note(field: Field, text: &(impl AsRef<[u8]> + ?Sized)) {
    let Some(page) = PAGE.get() else { return };
    let cells = &page[field.range()];
    for (cell, byte) in cells.iter().zip(text.as_ref().iter().take(cells.len() - 1).chain(&[0])) {
        cell.store(*byte, Ordering::Relaxed);
    }
}

/// Notes a new activity, and the input that it concerns, if any.
pub fn begin(activity: &str, input: &str) {
    note(Field::Activity, activity);
    note(Field::Input, input);
    note(Field::Function, "");
}

#[unsafe(no_mangle)]
extern "C" fn wavesmith_note_function(name: Slice<'_>) {
    note(Field::Function, name.bytes());
}
