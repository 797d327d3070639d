//! Shared memory for a quick succession of short requests, each of which takes less time than waking a process.
//!
//! A worker listens for a moment after such a request has come over the socket. A caller that gets no answer here
//! repeats its request there, so the mailbox suits only requests without effects.
#![allow(unsafe_code)]

use crate::{Request, Response, progress};
use memmap2::{MmapOptions, MmapRaw};
use rustix::thread::sched_getcpu;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    hint,
    os::fd::BorrowedFd,
    sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
};

/// The size of the file that holds the [`progress`] page and then the mailbox.
pub const FILE_SIZE: usize = progress::SIZE + size_of::<Shared>();
/// About ten microseconds' worth.
const LOOKS: usize = 400;

/// One message, in cache lines of its own.
#[repr(C, align(64))]
struct Slot<const WORDS: usize> {
    /// The number of the request, which is written last.
    number: AtomicU64,
    /// Where the writer last ran.
    core: AtomicUsize,
    /// The message's length, and then the message.
    words: [AtomicU64; WORDS],
}

impl<const WORDS: usize> Slot<WORDS> {
    /// `None` if the message is too long.
    fn write(&self, number: u64, message: &impl Serialize) -> Option<()> {
        let mut words = [[0; 8]; WORDS];
        let (length, room) = words.as_flattened_mut().split_first_chunk_mut::<2>()?;
        let used = postcard::to_slice(message, room).ok()?.len();
        *length = (used as u16).to_le_bytes();
        for (shared, word) in self.words.iter().zip(&words).take((2 + used).div_ceil(8)) {
            shared.store(u64::from_le_bytes(*word), Ordering::Relaxed);
        }
        self.core.store(sched_getcpu(), Ordering::Relaxed);
        self.number.store(number, Ordering::Release);
        Some(())
    }

    /// Waits a moment for a message whose number is wanted.
    fn wait(&self, is_wanted: impl Fn(u64) -> bool) -> Option<u64> {
        let look = |_| {
            hint::spin_loop();
            self.number.load(Ordering::Acquire)
        };
        // A writer that needs this core would only be held up.
        let looks = if self.core.load(Ordering::Relaxed) == sched_getcpu() { 1 } else { LOOKS };
        (0..looks).map(look).find(|number| is_wanted(*number))
    }

    fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let mut words = [[0; 8]; WORDS];
        let used = usize::from(self.words[0].load(Ordering::Relaxed) as u16);
        for (shared, word) in self.words.iter().zip(&mut words).take((2 + used).div_ceil(8)) {
            *word = shared.load(Ordering::Relaxed).to_le_bytes();
        }
        postcard::from_bytes(&words.as_flattened()[2..]).ok()
    }
}

#[repr(C)]
struct Shared {
    request: Slot<6>,
    response: Slot<126>,
    is_listening: AtomicBool,
}

/// The caller's or the worker's end.
pub struct Mailbox {
    memory: MmapRaw,
    /// The number of the last request that this end has sent or taken.
    last: u64,
}

impl Mailbox {
    /// `None` if `file` is not [`FILE_SIZE`] long, as under a low limit on file sizes.
    pub fn open(file: BorrowedFd<'_>) -> Option<Self> {
        let memory = MmapOptions::new().map_raw(&file).ok()?;
        (memory.len() == FILE_SIZE).then_some(Self { memory, last: 0 })
    }

    fn shared(&self) -> &Shared {
        const { assert!(progress::SIZE.is_multiple_of(align_of::<Shared>())) };
        // SAFETY: the place is aligned and lies in the mapping. It has only atomics, which both ends use as such.
        unsafe { &*self.memory.as_ptr().add(progress::SIZE).cast() }
    }

    /// The caller's part. Between two moments of waiting it calls `is_patient`, which says whether to go on.
    pub fn ask(&mut self, request: &Request, mut is_patient: impl FnMut() -> bool) -> Option<Response> {
        self.last += 1;
        let shared = self.shared();
        let is_listening = || shared.is_listening.load(Ordering::Relaxed);
        if !is_listening() {
            return None;
        }
        shared.request.write(self.last, request)?;
        while shared.response.wait(|number| number == self.last).is_none() {
            if !is_listening() || !is_patient() {
                return None;
            }
        }
        shared.response.read()
    }

    /// Tells the caller whether `answer_next` is being called.
    pub fn set_listening(&self, is_listening: bool) {
        self.shared().is_listening.store(is_listening, Ordering::Relaxed);
    }

    /// The worker's part. It waits a moment for a request, and returns whether it has answered one.
    pub fn answer_next(&mut self, answer: impl FnOnce(Request) -> Option<Response>) -> bool {
        let Some(number) = self.shared().request.wait(|number| number != self.last) else { return false };
        self.last = number;
        let response = self.shared().request.read().and_then(answer);
        response.and_then(|response| self.shared().response.write(number, &response)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustix::fs::{MemfdFlags, ftruncate, memfd_create};
    use std::os::fd::AsFd;

    fn ends() -> [Mailbox; 2] {
        let file = memfd_create("mailbox", MemfdFlags::CLOEXEC).unwrap();
        ftruncate(&file, FILE_SIZE as u64).unwrap();
        [(); 2].map(|()| Mailbox::open(file.as_fd()).unwrap())
    }

    /// The worker answers with `name` repeated, during the caller's first wait.
    fn ask([caller, worker]: &mut [Mailbox; 2], name: &str, times: usize) -> Option<String> {
        let repeat = |request| match request {
            Request::Demangle(name) => Some(Response::Demangle(name.repeat(times))),
            _ => None,
        };
        match caller.ask(&Request::Demangle(name.into()), || worker.answer_next(repeat))? {
            Response::Demangle(text) => Some(text),
            _ => None,
        }
    }

    #[test]
    fn only_a_listening_worker_is_asked_and_only_what_fits_passes() {
        let mut ends = ends();
        assert_eq!(ask(&mut ends, "a", 1), None);
        ends[1].set_listening(true);
        assert_eq!(ask(&mut ends, "ab", 300), Some("ab".repeat(300)));
        assert_eq!(ask(&mut ends, &"a".repeat(100), 1), None);
        assert_eq!(ask(&mut ends, "ab", 600), None);
        assert_eq!(ask(&mut ends, "c", 2).as_deref(), Some("cc"));
    }

    #[test]
    fn a_late_answer_is_not_taken_for_the_next() {
        let mut ends = ends();
        ends[1].set_listening(true);
        assert!(ends[0].ask(&Request::Demangle("early".into()), || false).is_none());
        assert!(ends[1].answer_next(|_| Some(Response::Demangle("late".into()))));
        assert_eq!(ask(&mut ends, "next", 1).as_deref(), Some("next"));
    }
}
