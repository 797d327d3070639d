use std::{fmt, path::PathBuf, time::Duration};
use wavesmith_job::{Diagnostic, Stage};

/// What a successful build made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The code object, or whatever else [`Emit`](crate::Emit) asked for.
    pub bytes: Vec<u8>,
    /// Warnings, remarks and notes.
    pub diagnostics: Vec<Diagnostic>,
    /// The files on disk that it was made from, relative to the working directory unless absolute.
    pub dependencies: Vec<PathBuf>,
    /// Where the time went, in the order of the stages.
    pub timings: Vec<(Stage, Duration)>,
}

/// Why a build failed. `Display` renders every diagnostic.
#[derive(Clone)]
#[non_exhaustive]
pub struct BuildError {
    /// At least one error, along with any warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl From<Diagnostic> for BuildError {
    fn from(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error] }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n"))
    }
}

/// The same as `Display`, since `?` in `main` and `unwrap` show this to people.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BuildError {}
