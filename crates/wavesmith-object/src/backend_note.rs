//! The record of which back end has made each kernel, in a build that asked for Wavesmith's own.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Which back end has made a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BackendNote {
    /// The kernel's symbol.
    pub kernel: String,
    /// `None` if Wavesmith's own back end has made it, and otherwise why LLVM's has.
    pub fallback: Option<String>,
}

impl BackendNote {
    /// It is not loaded. Each note there is the kernel and the reason, which may be empty, each with a NUL.
    pub const SECTION: &'static str = ".wavesmith.backend";

    /// A note on this kernel.
    pub fn new(kernel: impl Into<String>, fallback: Option<String>) -> Self {
        Self { kernel: kernel.into(), fallback }
    }

    /// The contents of the section.
    pub fn write_all(notes: &[Self]) -> Vec<u8> {
        let fields =
            notes.iter().flat_map(|note| [&note.kernel, note.fallback.as_deref().unwrap_or_default()]);
        fields.flat_map(|field| field.bytes().filter(|&byte| byte != 0).chain([0])).collect()
    }

    /// The notes in such contents.
    pub fn read_all(contents: &[u8]) -> Vec<Self> {
        let fields: Vec<_> = contents.split(|&byte| byte == 0).map(String::from_utf8_lossy).collect();
        let note = |pair: &[std::borrow::Cow<'_, str>]| {
            Self::new(&*pair[0], (!pair[1].is_empty()).then(|| pair[1].to_string()))
        };
        fields.chunks_exact(2).map(note).collect()
    }
}

/// As in `LLVM, since it has inline assembly`.
impl fmt::Display for BackendNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fallback {
            None => f.write_str("fast"),
            Some(reason) => write!(f, "LLVM, since {reason}"),
        }
    }
}
