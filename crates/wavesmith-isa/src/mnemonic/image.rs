//! The mnemonics of image instructions.

use super::memory;
use crate::{Action, Addressing, Family, ImageAccess, LevelSource, Memory, Sampling};

/// `rest` follows `image_`. `None` for the forms that only graphics has a use for.
pub fn read(rest: &str) -> Option<Memory> {
    let words: Vec<_> = rest.split('_').collect();
    let pixel = |has_level| ImageAccess::Pixel { has_level };
    let (access, action) = match words[..] {
        ["load"] | ["load", "mip"] => (pixel(words.len() == 2), Action::LoadImage),
        ["store"] | ["store", "mip"] => (pixel(words.len() == 2), Action::StoreImage),
        ["get", "resinfo"] => (ImageAccess::Size, Action::LoadImage),
        ["sample", ref variant @ ..] => (ImageAccess::Sample(sampling(variant)?), Action::LoadImage),
        ["gather4", ref variant @ ..] => (ImageAccess::Gather(sampling(variant)?), Action::LoadImage),
        ["atomic", ref function @ ..] => {
            // Here gfx12 has words of its own for the types.
            let usual = |word| match word {
                "uint" => "u32",
                "int" => "i32",
                "flt" => "f32",
                other => other,
            };
            let function: Vec<_> = function.iter().copied().map(usual).collect();
            (pixel(false), Action::Atomic(memory::atomic(&function)?))
        }
        _ => return None,
    };
    Some(Memory { family: Family::Image(access), action, addressing: Addressing::Operands })
}

fn sampling(words: &[&str]) -> Option<Sampling> {
    let others: Vec<_> = words.iter().copied().filter(|&word| word != "o").collect();
    let level = match others[..] {
        [] => LevelSource::Neighbours,
        ["lz"] => LevelSource::Zero,
        ["l"] => LevelSource::Operand,
        ["d"] | ["d", "g16"] => LevelSource::Derivatives { are_halves: others.len() == 2 },
        _ => return None,
    };
    Some(Sampling { level, has_offsets: others.len() < words.len() })
}
