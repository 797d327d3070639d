//! What passes between `wavesmith exec` and the runtime in the programs that it runs.
//!
//! [`Settings`] go down through the environment, so they reach child processes too. Each process adds what it
//! finds to one [`Journal`], which `exec` reads at the end.

mod journal;
pub mod rocm;
mod settings;

pub use journal::{Entry, Journal, Profiles, StreamIdentity};
pub use settings::Settings;
