//! The choice of a back end.

use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// What optimises kernels and generates their code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Backend {
    /// LLVM.
    #[default]
    Llvm,
    /// Wavesmith's own back end, and LLVM for the kernels that it cannot make. Its code has not run on a GPU.
    Fast,
    /// The same, but with an error that says why in place of LLVM.
    FastOnly,
}

impl Backend {
    const NAMES: [(Self, &'static str); 3] =
        [(Self::Llvm, "llvm"), (Self::Fast, "fast"), (Self::FastOnly, "fast-only")];
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1)
    }
}

impl FromStr for Backend {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMES.into_iter().find(|(_, known)| *known == name);
        found
            .map(|(backend, _)| backend)
            .ok_or_else(|| format!("unknown back end '{name}'; use llvm, fast or fast-only"))
    }
}
