//! Facts about AMD GPUs that every other Wavesmith crate shares, each stated once.

mod limits;
mod processor;
mod suggest;
mod target;
mod version;

pub use processor::{IsaVersion, Processor, WaveSize};
pub use suggest::nearest_names;
pub use target::{Setting, TRIPLE, Target, TargetError};
pub use version::CodeObjectVersion;
