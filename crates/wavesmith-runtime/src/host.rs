//! The process that the library is in.
#![allow(unsafe_code)]

use std::{
    collections::BTreeSet,
    ffi::{CStr, OsStr},
    fs,
    mem::MaybeUninit,
    os::unix::ffi::OsStrExt,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};
use wavesmith::run::Stream;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

/// Writes through C's stream, so that the text keeps its place among what the program prints.
pub fn print(stream: Stream, text: &[u8]) {
    // SAFETY: C's standard streams exist for as long as the process, and lock themselves.
    unsafe {
        let file = if stream == Stream::Stdout {
            stdout
        } else {
            libc::fflush(stdout);
            stderr
        };
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), file);
    }
}

pub fn flush() {
    // SAFETY: as in `print`.
    unsafe { libc::fflush(stdout) };
}

/// `function` is called before the destructors of all that has been constructed so far.
pub fn at_exit(function: extern "C" fn()) {
    // SAFETY: the function lasts as long as the process, since the library is never unloaded.
    unsafe { libc::atexit(function) };
}

/// `function` is called in the child of each later `fork`, where it may not lock or allocate.
pub fn in_child_of_fork(function: extern "C" fn()) {
    // SAFETY: as in `at_exit`.
    unsafe { libc::pthread_atfork(None, None, Some(function)) };
}

pub fn physical_memory() -> u64 {
    // SAFETY: sysconf only answers.
    let [pages, size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    u64::try_from(pages.saturating_mul(size)).unwrap_or(u64::MAX)
}

/// The name by which the program loaded the library that this crate is part of.
pub fn own_name() -> Option<&'static CStr> {
    static IN_THIS_LIBRARY: u8 = 0;
    let mut found = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: dladdr fills the struct in or leaves it zeroed, and the name lasts as long as the library.
    unsafe {
        libc::dladdr((&raw const IN_THIS_LIBRARY).cast(), found.as_mut_ptr());
        Some(CStr::from_ptr(found.assume_init().dli_fname.as_ref()?))
    }
}

/// That name as an absolute path, which is right only until the program changes its directory.
pub fn own_path() -> Option<PathBuf> {
    std::path::absolute(OsStr::from_bytes(own_name()?.to_bytes())).ok()
}

/// The files that the process has mapped, such as its libraries.
pub fn loaded_files() -> BTreeSet<PathBuf> {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let path =
        |line: &[u8]| Some(OsStr::from_bytes(&line[line.iter().position(|&byte| byte == b'/')?..]).into());
    maps.split(|&byte| byte == b'\n').filter_map(path).collect()
}

/// How many bytes from `address` on are mapped with this permission, which is `r` or `w`.
pub fn accessible_bytes(address: usize, permission: char) -> usize {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let mut end = address;
    for line in String::from_utf8_lossy(&maps).lines() {
        let mut fields = line.split([' ', '-']);
        let mut number = || usize::from_str_radix(fields.next()?, 16).ok();
        let (Some(start), Some(next)) = (number(), number()) else { continue };
        let permissions = line.split(' ').nth(1).unwrap_or_default();
        if (start..next).contains(&end) && permissions.contains(permission) {
            end = next;
        }
    }
    end - address
}

/// HIP is given code by its address alone. This is all that may be part of it.
///
/// # Safety
///
/// The code must stay where it is for as long as the result is used, and nothing after it may be read.
pub unsafe fn bytes_from(address: usize) -> &'static [u8] {
    match accessible_bytes(address, 'r') {
        0 => &[],
        // SAFETY: so many bytes are mapped there.
        size => unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), size) },
    }
}

/// A panic has become an error by now, and the program may go on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
