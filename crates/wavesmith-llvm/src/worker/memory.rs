//! Measures the worker's memory, and ends a job that takes too much.
//!
//! The size is polled. A limit on address space would also count stacks and reserves that are never touched.

use super::crash;
use libmimalloc_sys as _;
use std::{
    ffi::{c_int, c_long},
    fs::File,
    os::unix::fs::FileExt,
    sync::LazyLock,
};

/// mimalloc's number for how many milliseconds it keeps freed pages.
const PURGE_DELAY: c_int = 15;

unsafe extern "C" {
    safe fn mi_option_set(option: c_int, value: c_long);
    safe fn mi_collect(force: bool);
}

/// Keeps the pages that one job frees for the next. Having the kernel clear them again is a twentieth of a compile.
pub fn keep_freed_pages() {
    mi_option_set(PURGE_DELAY, 60_000);
}

/// Has the allocator start its empty pages afresh. It would otherwise hand out their blocks in the order of freeing,
/// which scatters the next job's data.
pub fn reset_empty_pages() {
    mi_collect(false);
}

/// Whether the worker holds more than `limit` bytes, even after `free` and after giving back its freed pages.
pub fn stays_above(limit: u64, free: impl FnOnce()) -> bool {
    let is_above = || resident().is_some_and(|bytes| bytes > limit);
    is_above() && {
        free();
        mi_collect(true);
        is_above()
    }
}

/// Resident memory, without the pages of the executable that all workers share.
fn resident() -> Option<u64> {
    // It is read after every request, and opening it takes longer than reading it.
    static FILE: LazyLock<Option<File>> = LazyLock::new(|| File::open("/proc/self/statm").ok());
    let mut buffer = [0; 128];
    let length = FILE.as_ref()?.read_at(&mut buffer, 0).ok()?;
    let counts = str::from_utf8(&buffer[..length]).ok()?;
    let mut pages = counts.split(' ').skip(1).map(|count| count.parse::<u64>().ok());
    let (resident, shared) = (pages.next()??, pages.next()??);
    Some(resident.saturating_sub(shared) * rustix::param::page_size() as u64)
}

/// Ends the process if it uses more than `limit` bytes, unless that is 0.
pub fn enforce_limit(limit: u64) {
    // What LLVM prints goes to a file in memory.
    let printed = rustix::fs::fstat(std::io::stderr()).map_or(0, |log| log.st_size as u64);
    if limit != 0 && resident().unwrap_or(0) + printed > limit {
        crash::stop_job(&format!(
            "it passed the limit of {} MiB for a worker's memory; WAVESMITH_WORKER_MEMORY raises it, as in 16G",
            limit >> 20
        ));
    }
}
