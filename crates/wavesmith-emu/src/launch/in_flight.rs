//! Decides how many of a launch's work-groups may be in flight at once.

use super::Dispatch;
use crate::{Check, Limit, RunError, RunOptions, memory::host_has_room};
use std::{
    fmt,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};
use wavesmith_object::{Hidden, demangle};
use wavesmith_printf::Hostcall;

/// Up to this many bytes for all work-groups together, the host is taken to have them.
const UNCHECKED_BYTES: u64 = 4 << 20;

/// The places for work-groups that the threads of a launch share. A thread keeps those that it takes.
pub struct InFlight {
    most: u64,
    bound: Bound,
    group_size: u64,
    taken: AtomicU64,
    host_is_full: AtomicBool,
}

/// What keeps more work-groups from being in flight.
#[derive(Clone, Copy)]
enum Bound {
    Count,
    Scratch(u64),
    HostMemory,
}

/// Every place was taken while some work-groups had yet to begin.
pub struct Shortage {
    in_flight: u64,
    bound: Bound,
}

impl InFlight {
    pub fn new(dispatch: &Dispatch, options: &RunOptions) -> Result<Self, RunError> {
        let (scratch, limit) = (dispatch.scratch_per_group(), options.scratch_limit);
        if scratch > limit {
            let name = demangle(&dispatch.kernel.metadata.name);
            let message = format!(
                "kernel '{name}' needs {scratch} bytes of scratch for one work-group, and the scratch limit is {limit}"
            );
            return Err(RunError::Limit(Limit::Scratch, message));
        }
        // The check for unset values keeps a shadow of the same size.
        let copies = if options.checks.contains(Check::Uninitialized) { 2 } else { 1 };
        let group_size = copies * dispatch.memory_per_group();
        let (mut most, mut bound) =
            (options.groups_in_flight.min(dispatch.shape.group_count()), Bound::Count);
        if limit / group_size < most {
            (most, bound) = ((limit / group_size).max(1), Bound::Scratch(limit));
        }
        // Each wave has a packet in the hostcall buffer, which is made before any runs.
        let buffer_fits = |groups: u64| {
            let waves = u32::try_from(groups.saturating_mul(dispatch.waves_per_group() as u64));
            waves.map(Hostcall::size).is_ok_and(|size| size <= UNCHECKED_BYTES || host_has_room(2 * size))
        };
        while dispatch.needs(Hidden::HostcallBuffer) && !buffer_fits(most) {
            (most, bound) = (most / 2, Bound::HostMemory);
        }
        Ok(Self { most, bound, group_size, taken: 0.into(), host_is_full: false.into() })
    }

    pub fn most(&self) -> u64 {
        self.most
    }

    /// Takes one more place, if there is one, and has `make` allocate the work-group for it.
    pub fn take<T>(&self, make: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.host_is_full.load(Relaxed) {
            return None;
        }
        let before = self
            .taken
            .fetch_update(Relaxed, Relaxed, |taken| (taken < self.most).then_some(taken + 1))
            .ok()?;
        let has_room = before * self.group_size <= UNCHECKED_BYTES || host_has_room(self.group_size);
        let group = if has_room { make() } else { None };
        if group.is_none() {
            self.host_is_full.store(true, Relaxed);
            self.taken.fetch_sub(1, Relaxed);
        }
        group
    }

    /// Why no more work-groups can begin, if that is so.
    pub fn shortage(&self) -> Option<Shortage> {
        let in_flight = self.taken.load(Relaxed);
        if self.host_is_full.load(Relaxed) {
            return Some(Shortage { in_flight, bound: Bound::HostMemory });
        }
        (in_flight == self.most).then_some(Shortage { in_flight, bound: self.bound })
    }
}

impl Shortage {
    pub fn limit(&self) -> Option<Limit> {
        match self.bound {
            Bound::Count => Some(Limit::GroupsInFlight),
            Bound::Scratch(_) => Some(Limit::Scratch),
            Bound::HostMemory => None,
        }
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.in_flight;
        f.write_str("it may be waiting for a work-group that has not begun: ")?;
        match self.bound {
            Bound::Count => write!(f, "the limit on work-groups in flight is {count}"),
            Bound::Scratch(bytes) => {
                write!(f, "the scratch limit of {bytes} bytes lets {count} be in flight")
            }
            Bound::HostMemory => write!(f, "the host has memory for only {count} in flight"),
        }
    }
}
