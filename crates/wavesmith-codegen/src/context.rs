//! What stays the same while a kernel is compiled.

use crate::{
    source::{Kernel, Module},
    table::Table,
};
use wavesmith_target::{CodeObjectVersion, Processor, Setting, Target, WaveSize};

/// What code is made for.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    /// The GPU.
    pub target: Target,
    /// The version of the code object.
    pub version: CodeObjectVersion,
    /// The size of a wave.
    pub wave_size: WaveSize,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub platform: Platform,
    pub table: &'a Table,
}

impl Context<'_> {
    pub fn processor(&self) -> Processor {
        self.platform.target.processor()
    }

    /// The SGPRs of a lane mask.
    pub fn mask_size(&self) -> u8 {
        (self.platform.wave_size.lanes() / 32) as u8
    }

    /// One of two things, for wave32 and for wave64.
    pub fn for_wave<T: Copy>(&self, choices: [T; 2]) -> T {
        choices[usize::from(self.mask_size()) - 1]
    }

    /// Whether a page fault may make the hardware repeat accesses.
    pub fn may_replay(&self) -> bool {
        self.processor().has_xnack() && self.platform.target.xnack() != Setting::Off
    }

    /// Whether a work-group's waves may be on two compute units.
    pub fn wgp_mode(&self) -> bool {
        self.kernel.wgp_mode && self.processor().has_workgroup_processors()
    }

    /// The size of all arguments, if the kernel reads these dwords of the hidden ones.
    pub fn arguments_size(&self, hidden: &[u32]) -> u32 {
        if hidden.is_empty() {
            return self.kernel.arguments_size().next_multiple_of(4);
        }
        self.hidden_start() + self.platform.version.hidden_arguments_size()
    }

    /// Where the hidden arguments start.
    pub fn hidden_start(&self) -> u32 {
        self.platform.version.hidden_arguments_start(self.kernel.arguments_size()) as u32
    }
}
