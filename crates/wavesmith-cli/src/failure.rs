//! How a command ends when it cannot do its job.

use crate::messages::Format;
use std::process::ExitCode;
use wavesmith::{BuildError, Diagnostic};

pub struct Failure {
    status: u8,
    diagnostics: Vec<Diagnostic>,
    format: Format,
}

impl Failure {
    /// The input is at fault: status 1.
    pub fn input(message: impl ToString) -> Self {
        Self::with_status(1, vec![Diagnostic::error(message.to_string())])
    }

    /// The command line is at fault: status 2.
    pub fn usage(message: impl ToString) -> Self {
        Self::with_status(2, vec![Diagnostic::error(message.to_string())])
    }

    pub fn with_status(status: u8, diagnostics: Vec<Diagnostic>) -> Self {
        Self { status, diagnostics, format: Format::Human }
    }

    pub fn in_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    pub fn report(self) -> ExitCode {
        self.format.print(&self.diagnostics);
        self.status.into()
    }
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Self {
        Self::with_status(1, error.diagnostics)
    }
}
