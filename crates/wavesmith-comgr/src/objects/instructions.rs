//! The text of instructions, remembered by their bytes.

use std::collections::hash_map::{Entry, HashMap};
use wavesmith_job::{DisassembledInstruction, Disassembly};

/// The longest instruction, and so what comgr asks the caller to read.
pub const LONGEST: usize = 20;
const MOST_REMEMBERED: usize = 1 << 17;

pub struct Instruction {
    pub size: usize,
    /// With the tab before it and the NUL after it.
    pub text: Vec<u8>,
    /// From its own address to a branch's target.
    pub branch: Option<i32>,
}

impl Instruction {
    /// The first of `disassembly`, unless its bytes are no instruction.
    pub fn first_of(disassembly: &Disassembly) -> Option<Self> {
        let first = disassembly.instructions.first().filter(|first| first.text_length > 0)?;
        Some(Self::new(first, &disassembly.text))
    }

    /// `text` starts with that of `found`.
    fn new(found: &DisassembledInstruction, text: &[u8]) -> Self {
        let mut line = Vec::with_capacity(usize::from(found.text_length) + 2);
        line.push(b'\t');
        line.extend_from_slice(&text[..found.text_length.into()]);
        line.push(0);
        Self { size: found.size.into(), text: line, branch: found.branch }
    }
}

/// Whether the instruction with this `text` and these `bytes` is decoded alike whatever follows it.
fn stands_alone(text: &[u8], bytes: &[u8]) -> bool {
    // The first source's field can announce another word, as for DPP. If that word makes no sense, LLVM decodes the
    // instruction without it. It then comments on the source, unless the instruction has none, like `v_nop`.
    let has_comment = text.contains(&b'*');
    let lacks_source = text.starts_with(b"v_") && !text.contains(&b' ');
    let fills_source_field = bytes.last_chunk::<4>().is_some_and(|word| word[0] != 0);
    !(has_comment || lacks_source && fills_source_field)
}

/// An instruction's words, then zeros, and last their number. Integers are quicker to hash than bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Key(u64, u64, u64);

impl Key {
    /// The keys of the first word of `code`, of the first two, and so on.
    fn of_starts(code: &[u8]) -> impl Iterator<Item = Self> {
        let words = code.as_chunks().0.iter().take(LONGEST / 4).enumerate();
        words.scan(Self::default(), |key, (index, word)| {
            let word = u64::from(u32::from_le_bytes(*word)) << (32 * (index % 2));
            match index / 2 {
                0 => key.0 |= word,
                1 => key.1 |= word,
                _ => key.2 |= word,
            }
            key.2 += 1 << 32;
            Some(*key)
        })
    }
}

/// The instructions of one processor.
#[derive(Default)]
pub struct InstructionCache {
    /// Each with where it starts in `text`.
    known: HashMap<Key, (DisassembledInstruction, u32), foldhash::fast::RandomState>,
    text: Vec<u8>,
    /// The size of the longest.
    longest: usize,
}

impl InstructionCache {
    pub fn at_start_of(&self, code: &[u8]) -> Option<Instruction> {
        self.find(code).map(|(found, start)| Instruction::new(found, &self.text[*start as usize..]))
    }

    fn find(&self, code: &[u8]) -> Option<&(DisassembledInstruction, u32)> {
        Key::of_starts(code).take(self.longest / 4).find_map(|key| self.known.get(&key))
    }

    /// `code` without the instructions that are known.
    ///
    /// Only a worker can tell where a new instruction ends, so part of one may be taken for a known one. That costs
    /// another request later and nothing else, since what is remembered is true of its bytes wherever they lie.
    pub fn new_in(&self, mut code: &[u8]) -> Vec<u8> {
        let mut new = Vec::with_capacity(code.len());
        while let Some(word) = code.first_chunk::<4>() {
            let known = self.find(code);
            if known.is_none() {
                new.extend_from_slice(word);
            }
            code = &code[known.map_or(4, |(instruction, _)| instruction.size.into())..];
        }
        new
    }

    /// Remembers the instructions of `code`.
    pub fn add(&mut self, mut code: &[u8], disassembly: &Disassembly) {
        if self.known.len() > MOST_REMEMBERED {
            *self = Self::default();
        }
        let mut texts = &disassembly.text[..];
        for found in &disassembly.instructions {
            let (bytes, text);
            (bytes, code) = code.split_at(found.size.into());
            (text, texts) = texts.split_at(found.text_length.into());
            if !text.is_empty()
                && stands_alone(text, bytes)
                && let Some(key) = Key::of_starts(bytes).last()
                && let Entry::Vacant(slot) = self.known.entry(key)
            {
                slot.insert((*found, self.text.len() as u32));
                self.text.extend_from_slice(text);
                self.longest = self.longest.max(bytes.len());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache_of(instructions: &[(&[u8], &str)]) -> InstructionCache {
        let mut cache = InstructionCache::default();
        for (bytes, text) in instructions {
            let found = DisassembledInstruction {
                size: bytes.len() as u8,
                text_length: text.len() as u16,
                branch: None,
            };
            cache.add(bytes, &Disassembly { text: text.as_bytes().into(), instructions: vec![found] });
        }
        cache
    }

    #[test]
    fn what_is_known_is_left_out_of_a_request() {
        let cache = cache_of(&[(b"aaaa", "s_one"), (b"bbbbcccc", "s_two")]);
        assert_eq!(cache.new_in(b"xxxxaaaabbbbccccbbbbyyyyaaaazz"), b"xxxxbbbbyyyy");
        assert_eq!(cache.at_start_of(b"bbbbccccaaaa").unwrap().text, b"\ts_two\0");
    }

    #[test]
    fn a_nop_that_another_word_could_lengthen_is_not_remembered() {
        let (plain, before_sdwa) = ([0, 0, 0, 0x7e], [0xf9, 0, 0, 0x7e]);
        let cache = cache_of(&[(&plain, "v_nop"), (&before_sdwa, "v_nop")]);
        assert!(cache.at_start_of(&plain).is_some() && cache.at_start_of(&before_sdwa).is_none());
    }
}
