//! The ways in which an instruction finds pixels in an image.

use serde::{Deserialize, Serialize};

/// What an image instruction's address registers hold, and what it makes of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageAccess {
    /// One pixel, at integer coordinates.
    Pixel {
        /// A mip level follows the coordinates.
        has_level: bool,
    },
    /// A filtered value, at coordinates that are floats.
    Sample(Sampling),
    /// One component from each of the four pixels that a linear filter would read.
    Gather(Sampling),
    /// No pixel, but the size of a mip level.
    Size,
}

/// The variants of an instruction with a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampling {
    /// Which mip level it reads.
    pub level: LevelSource,
    /// The address registers start with offsets in pixels.
    pub has_offsets: bool,
}

/// Where a sample's mip level comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LevelSource {
    /// From the coordinates of neighbouring lanes.
    Neighbours,
    /// It is the first.
    Zero,
    /// It follows the coordinates.
    Operand,
    /// From the derivatives that precede the coordinates.
    Derivatives {
        /// Whether the opcode says that they have 16 bits.
        are_halves: bool,
    },
}
