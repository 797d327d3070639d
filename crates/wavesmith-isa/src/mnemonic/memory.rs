//! The mnemonics of loads, stores, atomics and cache control.

use crate::{
    Action, Addressing, Atomic, AtomicFunction, Cache, Components, Element, Family, Half, Memory, Type,
};

/// The words after the operands that make a memory instruction another opcode.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "the names are those of the assembly")]
pub struct Keywords {
    pub idxen: bool,
    pub offen: bool,
    pub lds: bool,
    pub tfe: bool,
}

pub fn read_cache(mnemonic: &str) -> Option<Cache> {
    Some(match mnemonic {
        "buffer_gl0_inv" => Cache::InvalidateLevel(0),
        "buffer_gl1_inv" | "buffer_wbinvl1" | "buffer_wbinvl1_vol" => Cache::InvalidateLevel(1),
        "buffer_invl2" => Cache::InvalidateLevel(2),
        "buffer_inv" | "global_inv" => Cache::Invalidate,
        "buffer_wbl2" | "global_wb" => Cache::WriteBack,
        "global_wbinv" => Cache::WriteBackAndInvalidate,
        "s_dcache_inv" | "s_dcache_inv_vol" | "s_dcache_discard" | "s_dcache_discard_x2" | "s_gl1_inv" => {
            Cache::InvalidateScalar
        }
        "s_dcache_wb" | "s_dcache_wb_vol" => Cache::WriteBackScalar,
        "s_icache_inv" => Cache::InvalidateInstructions,
        _ => return None,
    })
}

pub fn read(mnemonic: &str, keywords: Keywords) -> Option<Memory> {
    let buffer = Family::Buffer { indexed: keywords.idxen, offset: keywords.offen, status: keywords.tfe };
    let families = [
        ("flat_", Family::Flat),
        ("global_", Family::Global),
        ("scratch_", Family::Scratch),
        ("buffer_", buffer),
        ("tbuffer_", buffer),
        ("ds_", Family::Lds),
        ("s_buffer_", Family::ScalarBuffer),
        ("s_scratch_", Family::ScalarScratch),
        ("s_", Family::Scalar),
    ];
    let (family, rest) =
        families.into_iter().find_map(|(start, family)| Some((family, mnemonic.strip_prefix(start)?)))?;
    let mut words = Words(rest.split('_').collect());
    let addressing = addressing(&mut words);
    let action = action(words, family, keywords.lds)?;
    Some(Memory { family, action, addressing })
}

/// The words of a mnemonic, which the generations put in different orders.
struct Words<'a>(Vec<&'a str>);

impl Words<'_> {
    /// Removes a word, and says whether it was there.
    fn take(&mut self, word: &str) -> bool {
        let position = self.0.iter().position(|other| *other == word);
        position.map(|position| self.0.remove(position)).is_some()
    }
}

fn addressing(words: &mut Words) -> Addressing {
    if words.take("addtid") {
        return Addressing::Consecutive;
    }
    if words.take("2addr") {
        return Addressing::Two(if words.take("stride64") { 64 } else { 1 });
    }
    // Before gfx11, this is part of the verb: `read2st64`.
    for (suffix, stride) in [("2st64", 64), ("2", 1)] {
        if let Some(verb @ ("read" | "write" | "wrxchg")) = words.0[0].strip_suffix(suffix) {
            words.0[0] = verb;
            return Addressing::Two(stride);
        }
    }
    Addressing::Operands
}

fn action(mut words: Words, family: Family, has_lds_keyword: bool) -> Option<Action> {
    let through_lds = words.take("lds") || has_lds_keyword;
    let half = match (words.take("d16"), words.take("hi")) {
        (false, _) => None,
        (true, false) => Some(Half::Low),
        (true, true) => Some(Half::High),
    };
    // Whether an atomic has a result shows in its operands.
    words.take("rtn");
    words.take("num");
    let from_lds = words.take("src2");
    let components = |letters: &str| Components { count: letters.len() as u8, half, to_lds: through_lds };
    Some(match words.0[..] {
        ["write", of] if from_lds => {
            Action::AtomicFromLds(Atomic { function: AtomicFunction::Swap, of: atomic_type(of)? })
        }
        ["load", "format", letters] => Action::LoadFormatted(components(letters)),
        ["store", "format", letters] => Action::StoreFormatted(components(letters)),
        ["load", "block"] => Action::LoadBlock,
        ["store", "block"] => Action::StoreBlock,
        ["load", "tr", "b64"] => Action::LoadTransposed { size: 8, bits: 8 },
        ["load", "tr", "b128"] => Action::LoadTransposed { size: 16, bits: 16 },
        ["read", size, "tr", bits] => Action::LoadTransposed {
            size: element(size, None)?.size,
            bits: bits.strip_prefix('b')?.parse().ok()?,
        },
        ["load", of] if through_lds => Action::LoadToLds(element(of, half)?),
        ["store", of] if through_lds => Action::StoreFromLds(element(of, half)?),
        ["load" | "read", of] => Action::Load(element(of, half)?),
        ["store" | "write", of] => Action::Store(element(of, half)?),
        ["append"] => Action::Append,
        ["consume"] => Action::Consume,
        ["atomic", ref rest @ ..] => Action::Atomic(atomic(rest)?),
        ref rest if from_lds => Action::AtomicFromLds(atomic(rest)?),
        ref rest if family == Family::Lds => Action::Atomic(atomic(rest)?),
        _ => return None,
    })
}

fn element(word: &str, half: Option<Half>) -> Option<Element> {
    let size = match word {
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
    Some(Element { size, signed: matches!(word, "sbyte" | "sshort" | "i8" | "i16"), half })
}

/// Plain bits count as unsigned, since the older names do not tell the two apart.
fn atomic_type(word: &str) -> Option<Type> {
    match word {
        "b32" => Some(Type::U32),
        "b64" | "x2" => Some(Type::U64),
        _ => Type::named(word),
    }
}

pub fn atomic(words: &[&str]) -> Option<Atomic> {
    let (last, before) = words.split_last()?;
    let (stem, of) = match atomic_type(last) {
        Some(of) => (before.join("_"), of),
        None => (words.join("_"), Type::U32),
    };
    // The older names have a letter for the type in front of the function.
    let is_wide = of.bits() == 64;
    let (stem, of) = match stem.as_str() {
        "smin" | "smax" => (&stem[1..], if is_wide { Type::I64 } else { Type::I32 }),
        "fmin" | "fmax" | "fcmpswap" => (&stem[1..], if is_wide { Type::F64 } else { Type::F32 }),
        "umin" | "umax" => (&stem[1..], of),
        stem => (stem, of),
    };
    let function = match stem {
        "swap" | "wrxchg" | "storexchg" => AtomicFunction::Swap,
        "cmpswap" | "cmpstore" => AtomicFunction::SwapIfSecond,
        "cmpst" => AtomicFunction::SwapIfFirst,
        "condxchg32" => AtomicFunction::SwapIfMarked,
        "add" | "pk_add" => AtomicFunction::Add,
        "ordered_add" => AtomicFunction::OrderedAdd,
        "sub" => AtomicFunction::Subtract,
        "rsub" => AtomicFunction::SubtractFrom,
        "csub" | "sub_clamp" => AtomicFunction::SubtractOrZero,
        "cond_sub" => AtomicFunction::SubtractOrKeep,
        "wrap" => AtomicFunction::SubtractOrAdd,
        "inc" => AtomicFunction::Increment,
        "dec" => AtomicFunction::Decrement,
        "min" => AtomicFunction::Min,
        "max" => AtomicFunction::Max,
        "and" => AtomicFunction::And,
        "or" => AtomicFunction::Or,
        "xor" => AtomicFunction::Xor,
        "mskor" => AtomicFunction::MaskOr,
        _ => return None,
    };
    Some(Atomic { function, of })
}
