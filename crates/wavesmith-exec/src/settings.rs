//! What the user asked of `exec`.

use crate::journal::Journal;
use serde::{Deserialize, Serialize};
use std::env;
use wavesmith::{
    Target,
    run::{Check, RunOptions},
};

/// How a program's kernels are run.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// The GPU, with each of its features on or off.
    pub target: Target,
    /// The names of the checks.
    pub checks: Vec<String>,
    /// Whether each launch is profiled.
    pub profile: bool,
    /// Whether messages are JSON.
    pub json: bool,
    /// Whether an access to the rest of an allocation's last page gets no more than a warning.
    pub whole_pages: bool,
    /// As [`RunOptions::instruction_limit`].
    pub instruction_limit: u64,
    /// As [`RunOptions::stack_size`].
    pub stack_size: u32,
    /// As [`RunOptions::threads`].
    pub threads: usize,
    /// Where findings and profiles go.
    pub journal: Journal,
}

impl Settings {
    /// The environment variable that carries them.
    pub const VARIABLE: &str = "WAVESMITH_EXEC";

    /// The value of [`Self::VARIABLE`].
    pub fn to_text(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    /// `None` in a program that `exec` did not start.
    pub fn from_environment() -> Option<Self> {
        serde_json::from_str(&env::var(Self::VARIABLE).ok()?).ok()
    }

    /// Whether this check was asked for.
    pub fn has(&self, check: Check) -> bool {
        self.checks.iter().any(|name| name == check.name())
    }

    /// Whether kernels can reach the rest of an allocation's last page, as on a GPU.
    pub fn lends_rest_of_page(&self) -> bool {
        self.whole_pages || self.checks.is_empty()
    }

    /// The options of a launch. As on a GPU, a kernel may print without end.
    pub fn run_options<'a>(&self) -> RunOptions<'a> {
        let checks: Vec<_> = Check::ALL.iter().copied().filter(|&check| self.has(check)).collect();
        RunOptions::new()
            .check(checks)
            .profile(self.profile)
            .instruction_limit(self.instruction_limit)
            .stack_size(self.stack_size)
            .threads(self.threads)
            .output_limit(0)
    }
}
