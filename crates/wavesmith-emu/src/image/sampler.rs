//! Samplers, and the four words through which instructions know them: the S#.

use super::field::Field;
use crate::{bits::sign_extend, op::Cause};
use std::str::FromStr;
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

/// From OpenCL's words, in any order and with commas between: `normalized,repeat,linear`. The rest is as by default.
impl FromStr for Sampler {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut normalized, mut addressing, mut filter) = (None, None, None);
        for word in text.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            let is_repeated = match word.to_ascii_lowercase().as_str() {
                "normalized" => normalized.replace(true).is_some(),
                "unnormalized" => normalized.replace(false).is_some(),
                "clamp_to_edge" => addressing.replace(Addressing::ClampToEdge).is_some(),
                "clamp" | "none" => addressing.replace(Addressing::ClampToBorder).is_some(),
                "repeat" => addressing.replace(Addressing::Repeat).is_some(),
                "mirrored_repeat" => addressing.replace(Addressing::MirroredRepeat).is_some(),
                "nearest" => filter.replace(Filter::Nearest).is_some(),
                "linear" => filter.replace(Filter::Linear).is_some(),
                _ => {
                    return Err(format!(
                        "'{word}' is no word for a sampler; those are normalized or unnormalized; \
                         none, clamp, clamp_to_edge, repeat or mirrored_repeat; and nearest or linear"
                    ));
                }
            };
            if is_repeated {
                return Err(format!("'{word}' is the second of its kind"));
            }
        }
        Ok(Self {
            normalized: normalized.unwrap_or_default(),
            addressing: [addressing.unwrap_or_default(); 3],
            filter: filter.unwrap_or_default(),
            ..Self::default()
        })
    }
}

const ADDRESSING: Field = Field::new(0, 0, 3);
const UNNORMALIZED: Field = Field::new(0, 15, 1);
const FORCED_SRGB: Field = Field::new(0, 20, 1);
const TRUNCATES: Field = Field::new(0, 27, 1);
const SEPARATE_FACES: Field = Field::new(0, 28, 1);
/// Zero for the mean, and otherwise the least or the greatest.
const REDUCTION: Field = Field::new(0, 29, 2);
const LEVEL_BIAS: Field = Field::new(2, 0, 14);
/// For magnifying, and then for minifying.
const FILTERS: Field = Field::new(2, 20, 2);
/// Between slices. Zero for that of the other axes, or one more than a filter's code.
const DEPTH_FILTER: Field = Field::new(2, 24, 2);
/// Zero for none, or one more than a filter's code.
const LEVEL_FILTER: Field = Field::new(2, 26, 2);
/// Zero for transparent black.
const BORDER: Field = Field::new(3, 30, 2);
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

/// What an S# says.
pub struct SamplerState {
    /// With the filter for magnifying.
    pub sampler: Sampler,
    pub minifying_filter: Filter,
    /// Whether the nearest pixel is found without rounding.
    pub truncates: bool,
    /// Whether a filter keeps to one face of a cube.
    pub has_separate_faces: bool,
}

impl SamplerState {
    pub fn read(words: &[u32; 4], processor: Processor) -> Result<Self, Cause> {
        use Addressing::*;
        let get = |field: Field| field.read(words);
        let addressing = |axis| {
            let mut known = [ClampToEdge, ClampToBorder, Repeat, MirroredRepeat].into_iter();
            let mode = known.find(|&mode| mode as u32 == get(ADDRESSING.nth(axis)));
            mode.ok_or(Cause::LeftOut("its sampler mirrors once, or clamps to half of the border"))
        };
        let filter = |code: u32| {
            let known = [Filter::Nearest, Filter::Linear].get(code as usize).copied();
            known.ok_or(Cause::LeftOut("its sampler is anisotropic"))
        };
        let has_own_depth_filter = ![0, get(FILTERS) + 1].contains(&get(DEPTH_FILTER));
        if has_own_depth_filter || [FORCED_SRGB, REDUCTION, BORDER].into_iter().any(|field| get(field) != 0) {
            return Err(Cause::LeftOut("its sampler has a filter or a border that OpenCL and HIP do not"));
        }
        let sampler = Sampler {
            normalized: get(UNNORMALIZED) == 0,
            addressing: [addressing(0)?, addressing(1)?, addressing(2)?],
            filter: filter(get(FILTERS))?,
            level_filter: get(LEVEL_FILTER).checked_sub(1).map(filter).transpose()?,
            level_bias: sign_extend(get(LEVEL_BIAS), LEVEL_BIAS.largest().count_ones()) as f32 / LEVEL_STEPS,
            level_range: [0, 1].map(|end| get(level_range(processor).nth(end)) as f32 / LEVEL_STEPS),
        };
        Ok(Self {
            sampler,
            minifying_filter: filter(get(FILTERS.nth(1)))?,
            truncates: get(TRUNCATES) != 0,
            has_separate_faces: get(SEPARATE_FACES) != 0,
        })
    }
}
