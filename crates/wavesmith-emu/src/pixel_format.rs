//! The formats of the pixels in an image or a formatted buffer, and what their channels stand for.

use crate::{
    bits::{bit_field, sign_extend},
    float::{Exact, Format, Rounding},
    op::Cause,
};
use std::sync::LazyLock;
use wavesmith_target::Generation;

/// A selector is 0 or 1 for that number, or this plus the number of a channel.
pub const FIRST_CHANNEL: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PixelFormat {
    /// The bits in each channel, from the lowest on.
    pub widths: &'static [u32],
    pub number: Number,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    /// A fraction of the largest value.
    Normalized {
        signed: bool,
    },
    /// An integer in memory, and a float in registers.
    Scaled {
        signed: bool,
    },
    Integer {
        signed: bool,
    },
    Float,
    /// A fraction of 255, which the first three channels have on the sRGB curve.
    Srgb,
}

const UNORM: Number = Number::Normalized { signed: false };

/// In the order of their codes, which start at 1. AMD's names give the channels from the highest on.
const LAYOUTS: [&[u32]; 14] = [
    &[8],
    &[16],
    &[8, 8],
    &[32],
    &[16, 16],
    &[11, 11, 10],
    &[10, 11, 11],
    &[2, 10, 10, 10],
    &[10, 10, 10, 2],
    &[8; 4],
    &[32; 2],
    &[16; 4],
    &[32; 3],
    &[32; 4],
];

/// In the order of their codes.
const NUMBERS: [Option<Number>; 8] = [
    Some(UNORM),
    Some(Number::Normalized { signed: true }),
    Some(Number::Scaled { signed: false }),
    Some(Number::Scaled { signed: true }),
    Some(Number::Integer { signed: false }),
    Some(Number::Integer { signed: true }),
    None,
    Some(Number::Float),
];

/// The formats that images alone have, with their codes on gfx9, on gfx10, and from gfx11 on.
const IMAGES_ONLY: [(PixelFormat, [u32; 3]); 5] = [
    (PixelFormat { widths: &[8], number: Number::Srgb }, [9 << 6 | 1, 128, 64]),
    (PixelFormat { widths: &[8; 2], number: Number::Srgb }, [9 << 6 | 3, 129, 65]),
    (PixelFormat { widths: &[8; 4], number: Number::Srgb }, [9 << 6 | 10, 130, 66]),
    (PixelFormat { widths: &[5, 6, 5], number: UNORM }, [16, 133, 68]),
    (PixelFormat { widths: &[5, 5, 5, 1], number: UNORM }, [17, 134, 69]),
];

/// The formats of gfx10 and those from gfx11 on, each in the order of their codes.
static COUNTED: LazyLock<[Vec<PixelFormat>; 2]> = LazyLock::new(|| {
    let with_each_number =
        |widths| NUMBERS.into_iter().flatten().map(move |number| PixelFormat { widths, number });
    [Generation::Gfx10, Generation::Gfx11].map(|generation| {
        LAYOUTS.into_iter().flat_map(with_each_number).filter(|format| format.exists_on(generation)).collect()
    })
});

impl PixelFormat {
    /// `None` for the code that marks a resource as unbound.
    ///
    /// Before gfx10 a code has a layout and a kind of number side by side. Later codes count the formats that exist.
    pub fn from_code(code: u32, generation: Generation) -> Result<Option<Self>, Cause> {
        let (code, has_two_parts) = (code as usize, generation < Generation::Gfx10);
        let Some(index) = (if has_two_parts { code & 15 } else { code }).checked_sub(1) else {
            return Ok(None);
        };
        let found = if has_two_parts {
            let parts = LAYOUTS.get(index).zip(NUMBERS[code >> 4 & 7]);
            parts
                .map(|(&widths, number)| Self { widths, number })
                .filter(|format| format.exists_on(generation))
        } else {
            COUNTED[usize::from(generation >= Generation::Gfx11)].get(index).copied()
        };
        found.map(Some).ok_or(Cause::NoSuch("buffer format"))
    }

    /// The format with this code in an image's descriptor, if it is emulated.
    pub fn from_image_code(code: u32, generation: Generation) -> Option<Self> {
        let column =
            usize::from(generation >= Generation::Gfx10) + usize::from(generation >= Generation::Gfx11);
        if let Some((format, _)) = IMAGES_ONLY.iter().find(|(_, codes)| codes[column] == code) {
            return Some(*format);
        }
        let code = match (generation < Generation::Gfx10, code & 63, code >> 6) {
            (true, layout @ ..16, number @ ..8) => number << 4 | layout,
            (true, ..) => return None,
            (false, ..) => code,
        };
        Self::from_code(code, generation).ok()?
    }

    /// Its code in an image's descriptor.
    pub fn image_code(self, generation: Generation) -> Option<u32> {
        (0..1 << 10).find(|&code| Self::from_image_code(code, generation) == Some(self))
    }

    /// Its code in a buffer instruction.
    pub fn code(self, generation: Generation) -> Option<u32> {
        (0..1 << 7).find(|&code| Self::from_code(code, generation).is_ok_and(|format| format == Some(self)))
    }

    fn exists_on(self, generation: Generation) -> bool {
        match (self.widths, self.number) {
            ([16 | 32, ..] | [_, 11, _], Number::Float) => true,
            (_, Number::Float) => false,
            ([32, ..], number) => matches!(number, Number::Integer { .. }) || generation < Generation::Gfx10,
            ([_, 11, _], _) | ([2, ..], Number::Scaled { .. }) => generation < Generation::Gfx11,
            _ => true,
        }
    }

    /// The bytes in a pixel.
    pub fn size(self) -> u32 {
        self.widths.iter().sum::<u32>() / 8
    }

    /// The position and the width of a channel.
    #[inline(always)]
    pub fn channel(self, channel: usize) -> Option<(u32, u32)> {
        let width = *self.widths.get(channel)?;
        Some((self.widths[..channel].iter().sum(), width))
    }

    /// The number 1, as a component in registers. `float` is their format, whose width integers share.
    pub fn one(self, float: Format) -> u32 {
        if matches!(self.number, Number::Integer { .. }) { 1 } else { float.nearest(1.0) as u32 }
    }

    /// A channel's bits as a component in registers; zero if the format has no such channel.
    pub fn read(self, bits: u32, channel: usize, float: Format) -> u32 {
        let Some(&width) = self.widths.get(channel) else { return 0 };
        let integer = |signed| if signed { sign_extend(bits, width).into() } else { i64::from(bits) };
        let value = match self.number {
            Number::Integer { signed } => return integer(signed) as u32,
            Number::Float if width == float.bits() => return bits,
            Number::Float if width == 32 => return toward_zero(Format::Single.value(bits.into()), float),
            Number::Float => Format::Half.value((bits << 15u32.saturating_sub(width)).into()),
            Number::Scaled { signed } => integer(signed) as f64,
            Number::Srgb if channel < 3 => from_srgb(f64::from(bits) / 255.0),
            Number::Srgb => f64::from(bits) / 255.0,
            Number::Normalized { signed } => {
                (integer(signed) as f64 / range(width, signed).1 as f64).max(-1.0)
            }
        };
        float.nearest(value) as u32
    }

    /// A component as a channel's bits. What is out of the channel's range saturates.
    pub fn write(self, component: u32, channel: usize, float: Format) -> u32 {
        let Some(&width) = self.widths.get(channel) else { return 0 };
        let value = float.value(component.into());
        let saturated = |integer: i64, signed| {
            let (least, most) = range(width, signed);
            integer.clamp(least, most) as u32
        };
        let bits = match self.number {
            Number::Integer { signed: true } => saturated(sign_extend(component, float.bits()).into(), true),
            Number::Integer { signed: false } => saturated(component.into(), false),
            Number::Scaled { signed } => saturated(value as i64, signed),
            Number::Normalized { signed } => {
                let scaled = value.clamp(-1.0, 1.0) * range(width, signed).1 as f64;
                saturated(scaled.round_ties_even() as i64, signed)
            }
            Number::Srgb => {
                let value = value.clamp(0.0, 1.0);
                (255.0 * if channel < 3 { to_srgb(value) } else { value }).round_ties_even() as u32
            }
            Number::Float if width == float.bits() => component,
            Number::Float if width == 32 => Format::Single.nearest(value) as u32,
            Number::Float if width == 16 => toward_zero(value, Format::Half),
            // The narrower ones are half precision without the sign and the last bits.
            Number::Float if value <= 0.0 => 0,
            Number::Float => toward_zero(value, Format::Half) >> (15 - width),
        };
        bit_field(bits.into(), 0, width, false) as u32
    }
}

fn from_srgb(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(value: f64) -> f64 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// The component that a store puts into a channel: the first that a load would fill from it.
pub fn component_for(selectors: [u32; 4], channel: usize) -> Option<usize> {
    selectors.iter().position(|&selector| selector == FIRST_CHANNEL + channel as u32)
}

/// The least and the greatest integer of a width.
fn range(width: u32, signed: bool) -> (i64, i64) {
    if signed { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
}

fn toward_zero(value: f64, format: Format) -> u32 {
    Exact::from(value).round(format, Rounding::TowardZero) as u32
}
