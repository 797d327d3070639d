//! Does without gfx11's 16-bit registers, such as `v0.l`, unless the user's own assembly names them.
//!
//! With them, LLVM 22 generates wrong code at every level: it copies half of a 32-bit value in a byte swap,
//! and loses a half-precision value that it puts into a vector.

use super::attributes::{FEATURES, merge_features};
use crate::ir::{Module, Value};

const WITHOUT: &str = "-real-true16";

fn are_named_in(assembly: &[u8]) -> bool {
    let ends_name =
        |rest: &[u8]| !rest.first().is_some_and(|next| next.is_ascii_alphanumeric() || *next == b'_');
    assembly
        .split(|byte| *byte == b'.')
        .skip(1)
        .any(|part| matches!(part, [b'l' | b'h', rest @ ..] if ends_name(rest)))
}

pub fn avoid_in(module: &Module<'_>) {
    let operands = module.defined_functions().flat_map(Value::instructions).flat_map(Value::operands);
    if !operands.filter_map(Value::inline_assembly).any(are_named_in) {
        for function in module.defined_functions() {
            function.set_attribute(
                FEATURES,
                &merge_features(function.attribute(FEATURES).unwrap_or_default(), WITHOUT),
            );
        }
    }
}

/// The features with which to assemble `text`. The assembler takes 16-bit operands in one form or the other.
pub fn features_for(text: &[u8], features: &str) -> String {
    let may_be_named = are_named_in(text) || text.windows(8).any(|word| word == b".include");
    if may_be_named { features.into() } else { merge_features(features, WITHOUT) }
}
