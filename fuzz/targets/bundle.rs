//! Bundles, offload binaries, host files and archives.

#![no_main]

use wavesmith_fuzz::exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = exercise::any_file(bytes, |object| object.target_id().map(drop));
});
