//! Names this crate's sources with a hash, so that a caller and a worker can tell whether they agree on the messages.
#![allow(clippy::print_stdout)]

use std::hash::{DefaultHasher, Hash, Hasher};

fn main() -> std::io::Result<()> {
    let mut paths =
        std::fs::read_dir("src")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut hasher = DefaultHasher::new();
    for path in paths {
        std::fs::read(path)?.hash(&mut hasher);
    }
    println!("cargo:rerun-if-changed=src");
    println!("cargo:rustc-env=PROTOCOL_HASH={:016x}", hasher.finish());
    Ok(())
}
