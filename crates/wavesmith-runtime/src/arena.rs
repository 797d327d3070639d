//! The host's memory behind allocations.
//!
//! Each lies in the middle of addresses of its own, which stay unused for long after it is freed. So an index that
//! is too large, or a pointer that is stale, does not lead into another allocation.
#![allow(unsafe_code)]

use crate::host::lock;
use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
    os::fd::{AsRawFd, BorrowedFd},
    ptr::{self, NonNull},
    slice,
    sync::{Arc, Mutex, atomic::AtomicU64},
};
use wavesmith_emu::{HostMemory, PAGE};

/// The least that is kept free on each side.
const GAP: usize = 8 << 20;
const HUGE_PAGE: usize = 2 << 20;
/// The addresses that freed allocations may hold together.
const MOST_RETIRED: usize = 256 << 30;

static RESERVED: Mutex<Reserved> = Mutex::new(Reserved {
    ends: BTreeMap::new(),
    used: BTreeMap::new(),
    retired: VecDeque::new(),
    retired_bytes: 0,
});

struct Reserved {
    /// By their starts.
    ends: BTreeMap<usize, usize>,
    /// The bytes that kernels may use, by the same starts, while the mapping lasts.
    used: BTreeMap<usize, Range<u64>>,
    retired: VecDeque<Range<usize>>,
    retired_bytes: usize,
}

impl Reserved {
    fn shrink_to(&mut self, bytes: usize) {
        while self.retired_bytes > bytes
            && let Some(oldest) = self.retired.pop_front()
        {
            self.retired_bytes -= oldest.len();
            self.ends.remove(&oldest.start);
            // SAFETY: `map` made these pages, and their `Mapping` is gone.
            unsafe { libc::munmap(ptr::with_exposed_provenance_mut(oldest.start), oldest.len()) };
        }
    }
}

/// Zeroed pages, which cost memory only once they are touched.
///
/// # Safety
///
/// Whatever is `over` is lost.
unsafe fn map(size: usize, over: Option<usize>) -> Option<usize> {
    let fixed = if over.is_some() { libc::MAP_FIXED } else { 0 };
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | fixed;
    let wanted = ptr::with_exposed_provenance_mut(over.unwrap_or(0));
    // SAFETY: it replaces only what the caller gives up.
    let start = unsafe { libc::mmap(wanted, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    (start != libc::MAP_FAILED).then(|| start.expose_provenance())
}

pub struct Mapping {
    reserved: Range<usize>,
    start: usize,
    size: usize,
}

impl Mapping {
    pub fn new(size: usize) -> Option<Arc<Self>> {
        let whole = size.checked_next_multiple_of(HUGE_PAGE)?.checked_add(2 * GAP + HUGE_PAGE)?;
        let mut all = lock(&RESERVED);
        // SAFETY: nothing is replaced.
        let reserve = || unsafe { map(whole, None) };
        let first = reserve().or_else(|| {
            all.shrink_to(0);
            reserve()
        })?;
        all.ends.insert(first, first + whole);
        let start = (first + GAP).next_multiple_of(HUGE_PAGE);
        all.used.insert(first, start as u64..(start + size) as u64);
        if size >= HUGE_PAGE {
            // SAFETY: it is advice on pages of this mapping.
            unsafe { libc::madvise(ptr::with_exposed_provenance_mut(start), size, libc::MADV_HUGEPAGE) };
        }
        Some(Arc::new(Self { reserved: first..first + whole, start, size }))
    }

    pub fn address(&self) -> u64 {
        self.start as u64
    }

    /// For memory that the host and kernels change at the same time.
    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: the pages are aligned and last as long as the mapping, and atomics may change under a reference.
        unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(self.start), self.size / 8) }
    }

    pub fn size(&self) -> u64 {
        self.size as u64
    }

    pub fn lend(self: &Arc<Self>) -> Option<HostMemory> {
        self.lend_part(self.address()..self.address() + self.size())
    }

    /// For an allocation, which may be lent with the rest of its last page.
    pub fn lend_as_allocation(self: &Arc<Self>, with_rest_of_page: bool) -> Option<HostMemory> {
        let memory = self.lend()?;
        // SAFETY: the mapping's own pages go on far beyond its size.
        Some(if with_rest_of_page { unsafe { memory.with_rest_of_page() } } else { memory })
    }

    pub fn lend_part(self: &Arc<Self>, addresses: Range<u64>) -> Option<HostMemory> {
        let (start, size) = self.part(addresses)?;
        let start = NonNull::new(ptr::with_exposed_provenance_mut(start))?;
        // SAFETY: the pages last as long as the mapping, and Rust reaches them only through pointers and atomics.
        Some(unsafe { HostMemory::new(start, size, self.clone()) })
    }

    /// The start and the size, if the addresses are all this mapping's.
    fn part(&self, Range { start, end }: Range<u64>) -> Option<(usize, usize)> {
        let is_inside = self.address() <= start && start < end && end <= self.address() + self.size();
        is_inside.then(|| (start as usize, (end - start) as usize))
    }

    /// Has some of its pages show a file from an offset on or, with `None`, be new zeroed ones.
    pub fn replace(&self, addresses: Range<u64>, file: Option<(BorrowedFd, u64)>) -> Option<()> {
        let (start, size) = self.part(addresses)?;
        let Some((file, offset)) = file else {
            // SAFETY: the pages are this mapping's, and stay readable and writable.
            return unsafe { map(size, Some(start)) }.map(drop);
        };
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_FIXED);
        let wanted = ptr::with_exposed_provenance_mut(start);
        // SAFETY: as above.
        let mapped =
            unsafe { libc::mmap(wanted, size, access, flags, file.as_raw_fd(), offset.try_into().ok()?) };
        (mapped != libc::MAP_FAILED).then_some(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are this mapping's.
        unsafe { map(self.reserved.len(), Some(self.reserved.start)) };
        let mut all = lock(&RESERVED);
        all.used.remove(&self.reserved.start);
        all.retired_bytes += self.reserved.len();
        all.retired.push_back(self.reserved.clone());
        all.shrink_to(MOST_RETIRED);
    }
}

/// Whether the address is in or near an allocation, or one that was freed. If so, it is not the host's own.
pub fn is_reserved(address: u64) -> bool {
    let address = address as usize;
    lock(&RESERVED).ends.range(..=address).next_back().is_some_and(|(_, &end)| address < end)
}

/// Whether the address is past an allocation, but in a page of it.
pub fn is_in_last_page(address: u64) -> bool {
    let all = lock(&RESERVED);
    let last = all.used.range(..=address as usize).next_back();
    last.is_some_and(|(_, used)| (used.end..used.end.next_multiple_of(PAGE)).contains(&address))
}
