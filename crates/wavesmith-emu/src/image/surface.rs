//! Where the pixels of a linear image lie.

use super::geometry::Geometry;

/// What an image's address, and the pitch of its rows, are multiples of.
pub const ALIGNMENT: u64 = 256;

/// All that decides where a pixel is. Slices follow each other without a gap, and so do mip levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface {
    pub geometry: Geometry,
    pub pixel_size: u32,
    pub size: [u32; 3],
    /// That of the first level. The others have the least.
    pub row_pitch: u64,
}

/// Where one mip level lies. The pixel at `x, y, slice` is at
/// `offset + slice * slice_pitch + y * row_pitch + x * pixel_size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// The bytes from the start of the image.
    pub offset: u64,
    /// The width, the height and the number of slices.
    pub size: [u32; 3],
    /// The bytes from one row to the next.
    pub row_pitch: u64,
    /// The bytes from one slice to the next.
    pub slice_pitch: u64,
}

impl Level {
    /// The offset of the next level.
    pub(super) fn end(self) -> u64 {
        self.offset + self.slice_pitch * u64::from(self.size[2])
    }
}

impl Surface {
    /// With the least pitch.
    pub fn new(geometry: Geometry, pixel_size: u32, size: [u32; 3]) -> Self {
        let row = u64::from(size[0]) * u64::from(pixel_size);
        let row_pitch = if geometry == Geometry::D1Buffer { row } else { row.next_multiple_of(ALIGNMENT) };
        Self { geometry, pixel_size, size, row_pitch }
    }

    pub fn level(&self, number: u32) -> Level {
        let at = |offset, Self { size, row_pitch, .. }| Level {
            offset,
            size,
            row_pitch,
            slice_pitch: row_pitch * u64::from(size[1]),
        };
        let mut level = at(0, *self);
        for _ in 0..number.min(u32::BITS) {
            let mut size = level.size.map(|side| (side / 2).max(1));
            if self.geometry != Geometry::D3 {
                size[2] = self.size[2];
            }
            level = at(level.end(), Self::new(self.geometry, self.pixel_size, size));
        }
        level
    }
}
