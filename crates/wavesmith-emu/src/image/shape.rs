//! An image's pixels as a caller holds them: row after row, without gaps.

use super::{format::ImageFormat, geometry::Geometry};

/// What is needed to make sense of an image's pixels, when they follow each other without gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    /// Its shape.
    pub geometry: Geometry,
    /// The format of its pixels.
    pub format: ImageFormat,
    /// The width, the height and the number of slices, with 1 for those that the geometry lacks.
    pub size: [u32; 3],
}
