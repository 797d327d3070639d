//! Samplers, and the four words through which instructions know them: the S#.

use super::field::Field;
use wavesmith_target::{Generation, Processor};

/// What a coordinate outside the image reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Addressing {
    /// The nearest pixel.
    #[default]
    ClampToEdge = 2,
    /// Zero, with an alpha of 1 if the format has no alpha. OpenCL calls it `CLK_ADDRESS_CLAMP`.
    ClampToBorder = 6,
    /// The image, tiled.
    Repeat = 0,
    /// The image, tiled with every other copy mirrored.
    MirroredRepeat = 1,
}

impl Addressing {
    /// The mode with this number in `hsa_ext_image.h`. An undefined one reads the border, as in the device library.
    pub fn from_hsa(code: u32) -> Option<Self> {
        let modes =
            [Self::ClampToBorder, Self::ClampToEdge, Self::ClampToBorder, Self::Repeat, Self::MirroredRepeat];
        modes.get(code as usize).copied()
    }
}

/// What a coordinate between pixels, or between mip levels, reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The one in which it lies.
    #[default]
    Nearest = 0,
    /// The weighted mean of its neighbours.
    Linear = 1,
}

/// How a kernel reads an image at coordinates that are floats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    /// Whether coordinates go from 0 to 1, and not to the image's size.
    pub normalized: bool,
    /// For x, y and z.
    pub addressing: [Addressing; 3],
    /// Between pixels.
    pub filter: Filter,
    /// Between mip levels. With `None`, only the first is read.
    pub level_filter: Option<Filter>,
    /// What is added to the level that a kernel asks for.
    pub level_bias: f32,
    /// The least and the greatest level that is read.
    pub level_range: [f32; 2],
}

impl Default for Sampler {
    /// Not normalised, clamped to the edge, and nearest.
    fn default() -> Self {
        Self {
            normalized: false,
            addressing: Default::default(),
            filter: Filter::Nearest,
            level_filter: None,
            level_bias: 0.0,
            level_range: [0.0, f32::INFINITY],
        }
    }
}

const ADDRESSING: Field = Field::new(0, 0, 3);
const UNNORMALIZED: Field = Field::new(0, 15, 1);
const SEPARATE_FACES: Field = Field::new(0, 28, 1);
const LEVEL_BIAS: Field = Field::new(2, 0, 14);
/// For magnifying, and then for minifying.
const FILTERS: Field = Field::new(2, 20, 2);
/// Zero for none, or one more than a filter's code.
const LEVEL_FILTER: Field = Field::new(2, 26, 2);
/// Levels count in steps of one over this.
const LEVEL_STEPS: f32 = 256.0;

/// The least level, and then the greatest.
fn level_range(processor: Processor) -> Field {
    Field::new(1, 0, if processor.generation() >= Generation::Gfx12 { 13 } else { 12 })
}

impl Sampler {
    /// The words that a kernel's handle points to. The first four are the hardware's, and the rest are zero.
    pub fn descriptor(&self, processor: Processor) -> [u32; 8] {
        let mut words = [0; 8];
        let mut set = |field: Field, value| field.write(&mut words, value);
        for (axis, mode) in self.addressing.into_iter().enumerate() {
            set(ADDRESSING.nth(axis), mode as u32);
        }
        set(UNNORMALIZED, (!self.normalized).into());
        set(SEPARATE_FACES, 1);
        for (end, level) in self.level_range.into_iter().enumerate() {
            let field = level_range(processor).nth(end);
            set(field, ((level * LEVEL_STEPS) as u32).min(field.largest()));
        }
        set(LEVEL_BIAS, (self.level_bias.clamp(-16.0, 16.0) * LEVEL_STEPS) as i32 as u32);
        set(FILTERS, self.filter as u32);
        set(FILTERS.nth(1), self.filter as u32);
        set(LEVEL_FILTER, self.level_filter.map_or(0, |filter| 1 + filter as u32));
        words
    }
}
