//! Gives the library its SONAME and declares its version node.

#[path = "../wavesmith-comgr/versioned.rs"]
mod versioned;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    versioned::link_as("libhsa-runtime64.so.1", ["ROCR_1".into()].into_iter())
}
