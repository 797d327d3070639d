//! What passes between the command and the process that holds the GPU.

use super::compare::{Differences, Rule};
use serde::{Deserialize, Serialize};

/// Each is answered with a `Result` whose error is a message.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Gives a [`Device`].
    Describe,
    /// Gives nothing. The kernel replaces the one before.
    Load(Loaded),
    /// Gives a [`Launched`].
    Launch { copies: u32 },
}

#[derive(Serialize, Deserialize)]
pub struct Loaded {
    pub name: String,
    pub code: Vec<u8>,
    pub rule: Rule,
    pub expected: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    /// A target ID.
    pub target: String,
    /// The file of HIP's runtime.
    pub library: String,
    pub runtime_version: i32,
}

#[derive(Serialize, Deserialize)]
pub struct Launched {
    pub milliseconds: f32,
    pub exchanges: u64,
    pub differences: Differences,
}
