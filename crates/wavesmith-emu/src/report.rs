//! What a run reports besides its output.

use crate::{Limit, Profile};
use std::fmt;
use wavesmith_check::Finding;
use wavesmith_printf::Overflow;

/// What a run did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The instructions executed, each counted once for a wave, whatever its active lanes.
    pub instructions: u64,
    /// What the user should know, though it did not stop the run.
    pub warnings: Vec<Warning>,
    /// What the [checks](crate::RunOptions::check) found, in the order of the code.
    pub findings: Vec<Finding>,
    /// What the launch cost, if that was [asked for](crate::RunOptions::profile).
    pub profile: Option<Profile>,
    /// In a whole program, the report of this kernel's first read beyond an allocation that was let pass.
    #[doc(hidden)]
    pub stray_read: Option<String>,
    /// The same for a store or an atomic.
    #[doc(hidden)]
    pub stray_write: Option<String>,
}

/// Something doubtful that did not stop a run. `Display` says it in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The printf buffer was too small.
    OutputLost(Overflow),
    /// Some waves of this work-group ended while others went on to a barrier.
    BarrierSkipped([u32; 3]),
    /// The launch has partial work-groups, which the compiler was told would not happen.
    NonUniformLaunch,
    /// `malloc` returned null rather than hold more than this many bytes.
    HeapFull(u64),
}

impl Warning {
    /// The limit that would have to be raised to avoid it.
    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::OutputLost(_) => Some(Limit::PrintfBuffer),
            Self::HeapFull(_) => Some(Limit::Heap),
            Self::BarrierSkipped(_) | Self::NonUniformLaunch => None,
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutputLost(overflow) => overflow.fmt(f),
            Self::BarrierSkipped([x, y, z]) => write!(
                f,
                "in work-group ({x}, {y}, {z}), a wave ended without reaching a barrier that others reached; \
                 AMD's GPUs let the others go on, but OpenCL leaves this undefined"
            ),
            Self::HeapFull(limit) => write!(f, "malloc returned null at the heap limit of {limit} bytes"),
            Self::NonUniformLaunch => f.write_str(
                "the grid is not a whole number of work-groups, but the kernel was compiled for one that is, \
                 so its last groups may see the wrong size; compile with -fno-offload-uniform-block",
            ),
        }
    }
}
