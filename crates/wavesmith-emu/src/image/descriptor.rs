//! The eight words through which instructions reach an image: the T#.

use super::{field::Field, geometry::Geometry, surface::Surface};
use crate::{bits::POISON, op::Cause, pixel_format::PixelFormat};
use wavesmith_target::{Generation, Processor};

/// The address counts in steps of 256 bytes.
const ADDRESS: [Field; 2] = [Field::new(0, 0, 32), Field::new(1, 0, 8)];
const SELECTORS: Field = Field::new(3, 0, 3);
const TYPE: Field = Field::new(3, 28, 4);
/// Zero for a linear image.
const TILING: Field = Field::new(3, 20, 5);
const COMPRESSION: Field = Field::new(6, 21, 1);
/// An image's type is this plus its dimension. Lower types are buffers.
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
    /// The first level, the least level and the first slice, with which a descriptor shows a part of an image.
    view: [Field; 3],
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
    view: [Field::new(3, 12, 4), Field::new(1, 8, 12), Field::new(5, 0, 13)],
};

const GFX10: Fields = Fields {
    format: Field::new(1, 20, 9),
    width: Field::new(1, 30, 14),
    pitch: Field::new(4, 0, 14),
    last_stored_level: Field::new(5, 4, 4),
    always_set: Field::new(2, 31, 1),
    view: [Field::new(3, 12, 4), Field::new(1, 8, 12), Field::new(4, 16, 13)],
    ..GFX9
};

const GFX11: Fields = Fields {
    format: Field::new(1, 20, 8),
    last_stored_level: Field::new(1, 16, 4),
    always_set: Field::ABSENT,
    view: [Field::new(3, 12, 4), Field::new(5, 27, 12), Field::new(4, 16, 13)],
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
    view: [Field::new(1, 25, 5), Field::new(5, 26, 13), Field::new(4, 16, 14)],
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

    pub fn read(words: &[u32; 8], processor: Processor) -> Result<Self, Cause> {
        let (fields, get) = (Fields::of(processor), |field: Field| field.read(words));
        let dimension = get(TYPE).checked_sub(FIRST_TYPE).filter(|_| words[3] != POISON);
        let dimension = dimension.ok_or(Cause::Descriptor("a descriptor that is not an image's"))?;
        let geometry =
            Geometry::from_dimension(dimension).ok_or(Cause::LeftOut("its image is multisampled"))?;
        if get(TILING) != 0 || get(COMPRESSION) != 0 {
            return Err(Cause::LeftOut("its image is tiled or compressed, and not linear"));
        }
        if fields.view.into_iter().any(|field| get(field) != 0) {
            return Err(Cause::LeftOut("its descriptor skips the first levels or layers of an image"));
        }
        let format = PixelFormat::from_image_code(get(fields.format), processor.generation());
        let format = format.ok_or(Cause::LeftOut("its image has none of the formats of OpenCL and HIP"))?;
        let side = |axis: usize, field| if geometry.largest_size()[axis] > 1 { get(field) + 1 } else { 1 };
        let size = [side(0, fields.width), side(1, fields.height), side(2, fields.last_slice)];
        let mut surface = Surface::new(geometry, format.size(), size);
        if processor.has_image_pitch(geometry.has_slices()) {
            surface.row_pitch = surface.row_pitch.max(u64::from((get(fields.pitch) + 1) * format.size()));
        }
        Ok(Self {
            address: u64::from(get(ADDRESS[1])) << 40 | u64::from(get(ADDRESS[0])) << 8,
            surface,
            format,
            selectors: [0, 1, 2, 3].map(|component| get(SELECTORS.nth(component))),
            last_level: get(fields.last_level),
        })
    }

    /// `None` if the processor does not have the format or the geometry.
    pub fn write(&self, processor: Processor) -> Option<[u32; 8]> {
        let (fields, mut words) = (Fields::of(processor), [0; 8]);
        let Surface { geometry, pixel_size, size: [width, height, slices], row_pitch } = self.surface;
        let mut set = |field: Field, value| field.write(&mut words, value);
        set(ADDRESS[0], (self.address >> 8) as u32);
        set(ADDRESS[1], (self.address >> 40) as u32);
        set(TYPE, FIRST_TYPE + geometry.dimension()?);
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
