//! Starts a program on AMD's runtimes.

use std::{path::Path, process::Command};
use wavesmith::Target;
use wavesmith_testkit::{executable, rocm7};

/// The seconds after which a program counts as stuck.
const TIME_LIMIT: &str = "600";

/// `wavesmith exec --runtime rocm`, on Debian's ROCm 7.
#[derive(Clone, Debug)]
pub struct OnRocm {
    /// The GPU.
    pub gpu: Target,
    /// More options for `exec`.
    pub options: Vec<String>,
}

impl OnRocm {
    /// For others' programs, whose status must be their own. Some of piglit's kernels write past their buffers.
    pub(super) fn with_whole_pages(&self) -> Self {
        const OPTION: &str = "--whole-pages";
        let others = self.options.iter().filter(|option| *option != OPTION).cloned();
        Self { gpu: self.gpu, options: others.chain([OPTION.into()]).collect() }
    }

    /// A command that runs `program`, which is a path.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new("timeout");
        command.arg(TIME_LIMIT).arg(executable()).args(["exec", "--runtime", "rocm", "--arch"]);
        command.arg(self.gpu.to_string()).args(&self.options).arg("--").arg(rocm7().join("run"));
        command.arg(program.as_ref()).env("OCL_ICD_VENDORS", "libamdocl64.so");
        command
    }
}
