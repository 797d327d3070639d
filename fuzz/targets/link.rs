//! The linker. An input is one object or archive, or several with `@@next@@` between them.

#![no_main]

use wavesmith_link::{Input, Options, OutputKind, link_with, survey};
use wavesmith_object::CodeObject;

const SEPARATOR: &[u8] = b"@@next@@";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut inputs = Vec::new();
    let mut start = 0;
    for end in memchr::memmem::find_iter(bytes, SEPARATOR).chain([bytes.len()]) {
        inputs.push(Input { name: "input", bytes: &bytes[start..end] });
        start = end + SEPARATOR.len();
    }
    let _ = survey(inputs[0]);
    let options = Options::default().allow_undefined(true).whole_archives(bytes.len().is_multiple_of(2));
    for kind in [OutputKind::Executable, OutputKind::Relocatable] {
        match link_with(&inputs, kind, options) {
            Ok(linked) => {
                // The linker passes any name through, and the reader wants UTF-8.
                let error = CodeObject::parse(&linked.bytes).err();
                assert_eq!(error.filter(|error| !error.to_string().ends_with("not UTF-8")), None);
            }
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
