//! What the threads of a launch share.

use super::{Dispatch, InFlight, Output, Start};
use crate::{code::Code, memory::AddressSpace, observe::Watchers, op::Cause, program::Program};
use std::sync::atomic::AtomicBool;

/// Called when a wave sleeps. It lets the host answer any calls, and says whether there were some.
pub type Serve<'a> = &'a (dyn Fn() -> bool + Sync);

pub struct Run<'a> {
    pub dispatch: &'a Dispatch<'a>,
    pub start: Start,
    pub code: &'a Code,
    pub program: &'a Program,
    pub global: &'a AddressSpace<'a>,
    pub output: &'a Output<'a>,
    /// Stands in for `output` when another runtime serves the kernel's calls.
    pub serve: Option<Serve<'a>>,
    pub watchers: Option<&'a Watchers<'a>>,
    pub cancel: Option<&'a AtomicBool>,
    pub instruction_limit: u64,
    pub in_flight: InFlight,
    pub threads: usize,
    /// The instructions that the caller's thread executes before it starts any other.
    pub instructions_on_one_thread: u64,
    /// Whether an access beyond LDS, or a read beyond an allocation in its last page, passes as on a GPU.
    pub is_forgiving: bool,
}

impl Run<'_> {
    /// Answers the waves that have called the host, and says whether there were any.
    pub fn serve(&self) -> Result<bool, Cause> {
        self.serve.map_or_else(|| self.output.serve(self.global), |serve| Ok(serve()))
    }

    /// The bytes of LDS that a work-group can use. A GPU grants whole granules.
    pub fn lds_size(&self) -> u32 {
        let granule =
            if self.is_forgiving { self.dispatch.kernel.machine.processor.lds_granule() } else { 1 };
        self.dispatch.lds_size.next_multiple_of(granule)
    }
}
