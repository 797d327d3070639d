//! Why an image cannot be made.

use super::channels::{ChannelOrder, ChannelType};
use wavesmith_target::Processor;

/// Why an image cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The processor has no images, or they are not emulated.
    #[error("{}", no_images(*.0))]
    Processor(Processor),
    /// No GPU has this order with this type.
    #[error("AMD's GPUs have no images with the order {0} and the type {1}")]
    Format(ChannelOrder, ChannelType),
    /// The geometry does not allow the format.
    #[error("{0}")]
    Geometry(String),
    /// A size, or the number of levels, is zero or too large.
    #[error("{0}")]
    Size(String),
    /// A descriptor cannot hold this pitch.
    #[error("{0}")]
    Pitch(String),
    /// A descriptor cannot hold this address.
    #[error("an image cannot start at {0:#x}: the address must be a multiple of {1}, within 48 bits")]
    Address(u64, u64),
}

fn no_images(processor: Processor) -> String {
    let name = processor.name();
    if processor.has_images() {
        format!("the images of {name} are not emulated; those of gfx900 and later are")
    } else {
        format!("{name} has no image instructions, so AMD's runtimes have no images or textures on it")
    }
}
