//! The shapes that an image can have.

use std::fmt;

/// The shape of an image. Its size is always a width, a height, and a number of slices: the depth, layers or faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Geometry {
    /// A row.
    D1,
    /// A plane.
    D2,
    /// A volume.
    D3,
    /// A row in each slice.
    D1Array,
    /// A plane in each slice.
    D2Array,
    /// A row in a buffer. It may be very long, and has no samplers.
    D1Buffer,
    /// A plane of depths.
    D2Depth,
    /// A plane of depths in each slice.
    D2ArrayDepth,
    /// Square faces, six for each cube: +x, -x, +y, -y, +z, -z.
    Cube,
}

impl Geometry {
    /// Those that OpenCL and HSA have, in the order of their numbers in `hsa_ext_image.h`.
    const STANDARD: [Self; 8] = [
        Self::D1,
        Self::D2,
        Self::D3,
        Self::D1Array,
        Self::D2Array,
        Self::D1Buffer,
        Self::D2Depth,
        Self::D2ArrayDepth,
    ];

    /// Those that the hardware has, in the order of their codes. Multisampled images come next.
    const DIMENSIONS: [Self; 6] = [Self::D1, Self::D2, Self::D3, Self::Cube, Self::D1Array, Self::D2Array];

    pub(crate) fn from_dimension(code: u32) -> Option<Self> {
        Self::DIMENSIONS.get(code as usize).copied()
    }

    /// The hardware's code. A buffer has none.
    pub(super) fn dimension(self) -> Option<u32> {
        let plain = match self {
            Self::D2Depth => Self::D2,
            Self::D2ArrayDepth => Self::D2Array,
            other => other,
        };
        Self::DIMENSIONS.iter().position(|&known| known == plain).map(|code| code as u32)
    }

    /// The geometry with this number in `hsa_ext_image.h`.
    pub fn from_hsa(code: u32) -> Option<Self> {
        Self::STANDARD.get(code as usize).copied()
    }

    /// The geometry of an OpenCL type, such as `image2d_t`.
    pub fn from_type_name(name: &str) -> Option<Self> {
        Self::STANDARD.into_iter().find(|geometry| geometry.name() == name)
    }

    /// The greatest width, height and number of slices.
    pub fn largest_size(self) -> [u32; 3] {
        const SIDE: u32 = 16384;
        const SLICES: u32 = 8192;
        match self {
            Self::D1 => [SIDE, 1, 1],
            Self::D1Buffer => [u32::MAX, 1, 1],
            Self::D1Array => [SIDE, 1, SLICES],
            Self::D2 | Self::D2Depth => [SIDE, SIDE, 1],
            Self::D3 | Self::D2Array | Self::D2ArrayDepth | Self::Cube => [SIDE, SIDE, SLICES],
        }
    }

    /// Those of width, height and slices that it has, counted from 0.
    pub fn axes(self) -> impl DoubleEndedIterator<Item = usize> {
        (0..3).filter(move |&axis| self.largest_size()[axis] > 1)
    }

    pub(crate) fn has_slices(self) -> bool {
        self.largest_size()[2] > 1
    }

    fn name(self) -> &'static str {
        match self {
            Self::D1 => "image1d_t",
            Self::D2 => "image2d_t",
            Self::D3 => "image3d_t",
            Self::D1Array => "image1d_array_t",
            Self::D2Array => "image2d_array_t",
            Self::D1Buffer => "image1d_buffer_t",
            Self::D2Depth => "image2d_depth_t",
            Self::D2ArrayDepth => "image2d_array_depth_t",
            Self::Cube => "image of cubes",
        }
    }
}

impl fmt::Display for Geometry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
