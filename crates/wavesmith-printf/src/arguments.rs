//! The ways in which printf's arguments are laid out.

use crate::memory::{Memory, little_endian, read_string};
use std::borrow::Cow;

/// A call's arguments, taken in order. `None` means that they have run out.
pub(crate) trait Arguments<'a> {
    /// The bytes of a scalar, or of all the lanes of a vector.
    fn value(&mut self) -> Option<&'a [u8]>;
    fn string(&mut self) -> Option<Cow<'a, [u8]>>;
}

fn until_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len())]
}

/// OpenCL: each argument has the size that the metadata lists.
pub(crate) struct Listed<'a> {
    pub data: &'a [u8],
    pub sizes: std::slice::Iter<'a, u32>,
}

impl<'a> Arguments<'a> for Listed<'a> {
    fn value(&mut self) -> Option<&'a [u8]> {
        self.data.split_off(..*self.sizes.next()? as usize)
    }

    fn string(&mut self) -> Option<Cow<'a, [u8]>> {
        self.value().map(|bytes| until_nul(bytes).into())
    }
}

/// How `%s` arguments travel. Clang copies the text only when it can read the format.
#[derive(Clone, Copy)]
pub(crate) enum Strings {
    Inline,
    Pointers,
    /// Hostcall does not say whether the format was constant.
    Either,
}

/// HIP: scalars take a word each, and text is padded to whole words.
pub(crate) struct Words<'a> {
    pub data: &'a [u8],
    pub strings: Strings,
    pub memory: &'a dyn Memory,
}

impl<'a> Words<'a> {
    /// Takes inline text, unless it has no end.
    pub fn text(&mut self) -> Option<&'a [u8]> {
        let text = until_nul(self.data);
        self.data.split_off(..(text.len() + 1).next_multiple_of(8)).map(|_| text)
    }

    /// Hostcall pads with zeros, so a word with more after its NUL is not text. An address can
    /// also pass for a short string of odd bytes, which only the memory can settle.
    fn next_is_pointer(&self) -> bool {
        let Some(word) = self.data.get(..8) else { return false };
        let text = until_nul(word);
        let is_plain = str::from_utf8(text)
            .is_ok_and(|text| text.chars().all(|letter| letter.is_whitespace() || !letter.is_control()));
        word[text.len()..].iter().any(|&byte| byte != 0)
            || (text.len() < 8 && !is_plain && self.memory.read(little_endian(word), &mut [0]).is_ok())
    }

    fn pointed_to(&mut self) -> Option<Vec<u8>> {
        Some(match little_endian(self.value()?) {
            0 => NULL.into(),
            address => read_string(self.memory, address)
                .unwrap_or_else(|| format!("(string at {address:#x})").into_bytes()),
        })
    }
}

const NULL: &[u8] = b"(null)";

impl<'a> Arguments<'a> for Words<'a> {
    fn value(&mut self) -> Option<&'a [u8]> {
        self.data.split_off(..8)
    }

    fn string(&mut self) -> Option<Cow<'a, [u8]>> {
        match self.strings {
            // A null string takes no room in a buffered record.
            Strings::Inline if self.data.is_empty() => Some(NULL.into()),
            Strings::Pointers => self.pointed_to().map(Cow::Owned),
            Strings::Either if self.next_is_pointer() => self.pointed_to().map(Cow::Owned),
            Strings::Inline | Strings::Either => self.text().map(Cow::Borrowed),
        }
    }
}
