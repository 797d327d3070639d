//! A code object: headers, symbols, relocations, notes, descriptors and debug information.

#![no_main]

use wavesmith_fuzz::exercise;
use wavesmith_object::CodeObject;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = CodeObject::parse(bytes).and_then(|object| exercise::code_object(&object));
});
