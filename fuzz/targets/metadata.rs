//! The contents of a metadata note, as MessagePack and as YAML.

#![no_main]

use wavesmith_fuzz::exercise;
use wavesmith_object::CodeObject;

/// A gfx90a code object with nothing but this note, `copies` times over.
fn wrap(owner: &[u8], kind: u32, contents: &[u8], copies: usize) -> Vec<u8> {
    let mut note = [owner.len() as u32, contents.len() as u32, kind].map(u32::to_le_bytes).concat();
    for part in [owner, contents] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(4), 0);
    }
    let notes = note.repeat(copies);
    let header = [0x4001_0102_464c_457f, 3, 0x1_00e0_0003, 0, 64, 0, 0x38_0040_0000_053f, 1];
    let segment = [4, 120, 0, 0, notes.len() as u64, 0, 4];
    header.into_iter().chain(segment).flat_map(u64::to_le_bytes).chain(notes).collect()
}

libfuzzer_sys::fuzz_target!(|contents: &[u8]| {
    let copies = 1 + contents.len() % 2;
    for file in [wrap(b"AMDGPU\0", 32, contents, copies), wrap(b"AMD\0", 10, contents, copies)] {
        let _ = exercise::code_object(&CodeObject::parse(&file).expect("the wrapping is sound"));
    }
});
