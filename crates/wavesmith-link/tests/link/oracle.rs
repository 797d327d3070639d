//! Compares our executables with lld's.
//!
//! lld leaves one metadata note for each input, which would shift every address. So it is handed our
//! merged note, and then everything that is loaded must be the same, byte for byte.

use crate::tools::{Bytes, executable, lld, run};
use crate::view::View;
use object::read::elf::SectionHeader;
use object::{LittleEndian as LE, bytes_of_slice, elf};

/// Offsets in a section header.
const FLAGS: usize = 8;
pub const OFFSET: usize = 24;
pub const SIZE: usize = 32;

pub fn put(bytes: &mut [u8], position: usize, value: u64) {
    bytes[position..][..8].copy_from_slice(&value.to_le_bytes());
}

/// The objects, with `ours`' note in place of all of theirs.
pub fn with_note_of(ours: &[u8], objects: &[impl AsRef<[u8]>]) -> Vec<Bytes> {
    let ours = View::new(ours);
    let mut note = ours.sections.iter().find(|section| section.name == ".note").map(|section| section.data);
    let replace = |object: &[u8]| {
        let mut bytes = object.to_vec();
        for section in View::new(object).sections.iter().filter(|section| section.name == ".note") {
            let (note, offset) = (note.take().unwrap_or_default(), bytes.len().next_multiple_of(4));
            bytes.resize(offset, 0);
            bytes.extend(note);
            put(&mut bytes, section.position + OFFSET, offset as u64);
            put(&mut bytes, section.position + SIZE, note.len() as u64);
        }
        bytes
    };
    objects.iter().map(AsRef::as_ref).map(replace).collect()
}

/// lld orders merged strings by their hashes, so a comparison of bytes must do without merging.
pub fn without_merging(object: &[u8]) -> Bytes {
    let mut bytes = object.to_vec();
    for section in View::new(object).sections.iter().filter(|section| section.is_loaded()) {
        let flags = section.header.sh_flags(LE).0 & !(elf::SHF_MERGE | elf::SHF_STRINGS).0;
        put(&mut bytes, section.position + FLAGS, flags);
    }
    bytes
}

#[derive(Clone, Copy, PartialEq)]
pub enum Descriptors {
    Same,
    /// Their registers and stack are checked elsewhere: lld does not raise them.
    Raised,
}

#[track_caller]
pub fn assert_same(ours: &[u8], theirs: &[u8], descriptors: Descriptors) {
    let (ours, theirs) = (View::new(ours), View::new(theirs));
    let [our_header, their_header] = [&ours, &theirs].map(|view| [&view.bytes[..40], &view.bytes[48..60]]);
    assert_eq!(our_header, their_header, "ELF header");

    let headers = |view: &View<'_>| -> Vec<_> {
        let loaded = view.sections.iter().filter(|section| section.is_loaded());
        loaded
            .map(|section| (section.name.clone(), view.bytes[section.position + 4..][..60].to_vec()))
            .collect()
    };
    let (our_headers, their_headers) = (headers(&ours), headers(&theirs));
    our_headers
        .iter()
        .zip(&their_headers)
        .for_each(|(ours, theirs)| assert_eq!(ours, theirs, "section header"));
    assert_eq!(our_headers.len(), their_headers.len());
    let (our_segments, their_segments) = (ours.segments(), theirs.segments());
    let is_same = bytes_of_slice(our_segments) == bytes_of_slice(their_segments);
    assert!(is_same, "{our_segments:x?}\n{their_segments:x?}");

    let symbols = |view: &View<'_>| {
        let mut symbols = view.symbols.clone();
        let is_figure = |name: &str| name.contains('.') && descriptors == Descriptors::Raised;
        symbols.retain(|symbol| !(symbol.section == "0xfff1" && is_figure(&symbol.name)));
        symbols.sort();
        symbols
    };
    let (our_symbols, their_symbols) = (symbols(&ours), symbols(&theirs));
    our_symbols.iter().zip(&their_symbols).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(our_symbols.len(), their_symbols.len());

    let kernels = ours.symbols.iter().filter(|symbol| symbol.name.ends_with(".kd"));
    let raised = kernels.filter(|_| descriptors == Descriptors::Raised);
    let raised: Vec<_> =
        raised.flat_map(|kd| [kd.value + 4..kd.value + 8, kd.value + 44..kd.value + 58]).collect();
    for (our, their) in ours.sections.iter().zip(&theirs.sections).filter(|(section, _)| section.is_loaded())
    {
        for (address, (our_byte, their_byte)) in our.addresses().zip(our.data.iter().zip(their.data)) {
            let is_same = our_byte == their_byte || raised.iter().any(|range| range.contains(&address));
            assert!(is_same, "{} differs at {address:#x}: {our_byte:#x}, not {their_byte:#x}", our.name);
        }
    }
    if theirs.sections.iter().any(|section| section.name == ".debug_info") {
        assert_same_dwarf(ours.bytes, theirs.bytes);
    }
}

#[track_caller]
fn assert_same_dwarf(ours: &[u8], theirs: &[u8]) {
    let dump = "llvm-dwarfdump-22 --debug-info --debug-line --debug-frame --debug-addr --debug-rnglists \
                --debug-loclists --debug-ranges --debug-loc";
    let [ours, theirs] = [ours, theirs].map(|file| String::from_utf8(run(dump, &[file])).unwrap());
    assert!(theirs.contains("DW_TAG_compile_unit"));
    ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours.len(), theirs.len());
}

/// Links with both linkers, checks that they agree, and returns our executable.
#[track_caller]
pub fn link_like_lld(objects: &[impl AsRef<[u8]>], descriptors: Descriptors) -> Bytes {
    let ours = executable(objects);
    assert_same(&ours, &lld("-shared --no-undefined", &with_note_of(&ours, objects)), descriptors);
    ours
}
