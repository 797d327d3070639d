//! Vector memory instructions. Each family works out its lanes' addresses, and leaves the rest to
//! a [`transfer::Transfer`].

mod atomic;
mod buffer;
mod flat;
mod lds;
mod permute;
mod transfer;

use super::{Instruction, Translation, register_op};
use crate::stop::Cause;
pub use buffer::Resource;
use std::sync::atomic::{Ordering, fence};

pub fn translate(instruction: &Instruction, family: &str, name: &str) -> Translation {
    match (family, name) {
        // There are no caches, but these are how a kernel orders its accesses against other threads'.
        (
            "buffer" | "global",
            "inv" | "wb" | "wbinv" | "invl2" | "wbl2" | "wbinvl1" | "wbinvl1_vol" | "gl0_inv" | "gl1_inv",
        ) => register_op(|_| fence(Ordering::SeqCst)),
        ("flat" | "global" | "scratch", _) => flat::translate(instruction, family, Name::new(name)),
        ("buffer", _) => buffer::translate(instruction, Name::new(name)),
        ("ds", _) => {
            permute::translate(instruction, name).unwrap_or_else(|| lds::translate(instruction, name))
        }
        _ => Err(Cause::Unimplemented),
    }
}

/// The words of a mnemonic, which the generations put in different orders.
struct Name<'a>(Vec<&'a str>);

impl<'a> Name<'a> {
    fn new(name: &'a str) -> Self {
        Self(name.split('_').collect())
    }

    /// Removes a word, and says whether it was there.
    fn take(&mut self, word: &str) -> bool {
        let position = self.0.iter().position(|other| *other == word);
        position.map(|position| self.0.remove(position)).is_some()
    }
}

/// What a load or store moves for each lane.
#[derive(Clone, Copy)]
pub struct Element {
    pub size: u32,
    pub signed: bool,
}

impl Element {
    pub fn named(name: &str) -> Option<Self> {
        let size = match name {
            "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
            "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => 2,
            "dword" | "b32" => 4,
            "dwordx2" | "b64" => 8,
            "dwordx3" | "b96" => 12,
            "dwordx4" | "b128" => 16,
            "dwordx8" | "b256" => 32,
            "dwordx16" | "b512" => 64,
            _ => return None,
        };
        Some(Self { size, signed: matches!(name, "sbyte" | "sshort" | "i8" | "i16") })
    }

    #[inline(always)]
    pub fn dwords(self) -> usize {
        self.size.div_ceil(4) as usize
    }

    /// Extends a byte or a word to a dword.
    #[inline(always)]
    pub fn extend(self, value: u32) -> u32 {
        let unused = 32 - 8 * self.size.min(4);
        if self.signed { ((value << unused) as i32 >> unused) as u32 } else { value << unused >> unused }
    }
}
