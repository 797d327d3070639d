//! A field of a descriptor.

/// Its first bit, counted through all the words, and its width. It may lie across two words.
#[derive(Clone, Copy)]
pub struct Field {
    at: u32,
    width: u32,
}

impl Field {
    /// One that a generation does not have. It reads as zero.
    pub const ABSENT: Self = Self { at: 0, width: 0 };

    pub const fn new(word: u32, bit: u32, width: u32) -> Self {
        Self { at: 32 * word + bit, width }
    }

    /// The one `count` places on, in a row of like fields.
    pub const fn nth(self, count: usize) -> Self {
        Self { at: self.at + count as u32 * self.width, ..self }
    }

    #[inline(always)]
    pub fn largest(self) -> u32 {
        ((1u64 << self.width) - 1) as u32
    }

    #[inline(always)]
    pub fn read(self, words: &[u32]) -> u32 {
        let word = |index: usize| u64::from(words.get(self.at as usize / 32 + index).copied().unwrap_or(0));
        ((word(1) << 32 | word(0)) >> (self.at % 32)) as u32 & self.largest()
    }

    /// The field must be zero so far.
    pub fn write(self, words: &mut [u32], value: u32) {
        let bits = u64::from(value & self.largest()) << (self.at % 32);
        for (word, part) in words[self.at as usize / 32..].iter_mut().zip([bits, bits >> 32]) {
            *word |= part as u32;
        }
    }
}
