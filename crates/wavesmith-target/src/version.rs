use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// A version of the AMDHSA code object format that Wavesmith builds and runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CodeObjectVersion {
    /// 56 bytes of hidden arguments; sizes come from the dispatch packet.
    V4,
    /// 256 bytes of hidden arguments.
    #[default]
    V5,
    /// Version 5 with generic targets.
    V6,
}

impl CodeObjectVersion {
    /// Every version, oldest first.
    pub const ALL: &[Self] = &[Self::V4, Self::V5, Self::V6];

    /// 4, 5 or 6.
    pub fn number(self) -> u32 {
        self as u32 + 4
    }

    /// The version with this number.
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|version| version.number() == number)
    }

    /// The ELF header's `EI_ABIVERSION`.
    pub fn elf_abi_version(self) -> u8 {
        self as u8 + 2
    }

    /// The version that an ELF header's `EI_ABIVERSION` stands for.
    pub fn from_elf_abi_version(byte: u8) -> Option<Self> {
        Self::from_number(u32::from(byte) + 2)
    }
}

impl fmt::Display for CodeObjectVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl FromStr for CodeObjectVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let version = text.parse().ok().and_then(Self::from_number);
        version.ok_or_else(|| format!("code object version '{text}' is not supported; use 4, 5 or 6"))
    }
}
