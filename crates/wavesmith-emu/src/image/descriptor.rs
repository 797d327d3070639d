//! The eight words through which instructions reach an image: the T#.

use super::{field::Field, geometry::Geometry, surface::Surface};
use crate::pixel_format::PixelFormat;
use wavesmith_target::{Generation, Processor};

/// The address counts in steps of 256 bytes.
const ADDRESS: [Field; 2] = [Field::new(0, 0, 32), Field::new(1, 0, 8)];
const SELECTORS: Field = Field::new(3, 0, 3);
const TYPE: Field = Field::new(3, 28, 4);
/// In the order of their codes, which start at 8.
const TYPES: [Geometry; 6] =
    [Geometry::D1, Geometry::D2, Geometry::D3, Geometry::Cube, Geometry::D1Array, Geometry::D2Array];
const FIRST_TYPE: u32 = 8;

/// The fields that move from one generation to the next. Sizes and the pitch count pixels, less one.
struct Fields {
    format: Field,
    width: Field,
    height: Field,
    /// From gfx10 on, an image has either this or a pitch, in the same place.
    last_slice: Field,
    pitch: Field,
    last_level: Field,
    /// The last level in memory, of which a descriptor may show only some.
    last_stored_level: Field,
    always_set: Field,
}

const GFX9: Fields = Fields {
    format: Field::new(1, 20, 10),
    width: Field::new(2, 0, 14),
    height: Field::new(2, 14, 14),
    last_slice: Field::new(4, 0, 13),
    pitch: Field::new(4, 13, 16),
    last_level: Field::new(3, 16, 4),
    last_stored_level: Field::new(5, 28, 4),
    always_set: Field::ABSENT,
};

const GFX10: Fields = Fields {
    format: Field::new(1, 20, 9),
    width: Field::new(1, 30, 14),
    pitch: Field::new(4, 0, 14),
    last_stored_level: Field::new(5, 4, 4),
    always_set: Field::new(2, 31, 1),
    ..GFX9
};

const GFX11: Fields = Fields {
    format: Field::new(1, 20, 8),
    last_stored_level: Field::new(1, 16, 4),
    always_set: Field::ABSENT,
    ..GFX10
};

const GFX12: Fields = Fields {
    format: Field::new(1, 17, 8),
    width: Field::new(1, 30, 16),
    height: Field::new(2, 14, 16),
    last_slice: Field::new(4, 0, 14),
    pitch: Field::new(4, 0, 16),
    last_level: Field::new(3, 15, 5),
    last_stored_level: Field::new(1, 12, 5),
    ..GFX11
};

impl Fields {
    fn of(processor: Processor) -> &'static Self {
        match processor.generation() {
            Generation::Gfx12 => &GFX12,
            Generation::Gfx11 => &GFX11,
            Generation::Gfx10 => &GFX10,
            _ => &GFX9,
        }
    }
}

/// What a T# says.
#[derive(Clone, Copy)]
pub struct Descriptor {
    pub address: u64,
    pub surface: Surface,
    pub format: PixelFormat,
    pub selectors: [u32; 4],
    pub last_level: u32,
}

impl Descriptor {
    /// The most pixels from one row to the next.
    pub fn largest_pitch(processor: Processor) -> u32 {
        Fields::of(processor).pitch.largest() + 1
    }

    /// `None` if the processor does not have the format or the geometry.
    pub fn write(&self, processor: Processor) -> Option<[u32; 8]> {
        let (fields, mut words) = (Fields::of(processor), [0; 8]);
        let Surface { geometry, pixel_size, size: [width, height, slices], row_pitch } = self.surface;
        let geometry = match geometry {
            Geometry::D2Depth => Geometry::D2,
            Geometry::D2ArrayDepth => Geometry::D2Array,
            other => other,
        };
        let mut set = |field: Field, value| field.write(&mut words, value);
        set(ADDRESS[0], (self.address >> 8) as u32);
        set(ADDRESS[1], (self.address >> 40) as u32);
        set(TYPE, FIRST_TYPE + TYPES.iter().position(|&known| known == geometry)? as u32);
        set(fields.format, self.format.image_code(processor.generation())?);
        for (component, selector) in self.selectors.into_iter().enumerate() {
            set(SELECTORS.nth(component), selector);
        }
        set(fields.width, width - 1);
        set(fields.height, height - 1);
        set(fields.last_slice, slices - 1);
        if processor.has_image_pitch(geometry.has_slices()) {
            set(fields.pitch, (row_pitch / u64::from(pixel_size)) as u32 - 1);
        }
        set(fields.last_level, self.last_level);
        set(fields.last_stored_level, self.last_level);
        set(fields.always_set, 1);
        Some(words)
    }
}
