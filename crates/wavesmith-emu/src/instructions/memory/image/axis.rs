//! Turns a sample's coordinate on one axis into the pixels on either side of it.
//!
//! As on a GPU, a position is rounded to 1/256 of a pixel. The device library relies on that: for the nearest pixel
//! it asks for that pixel's very edge, which a float may miss by a little.

use crate::{image::Addressing, simd::Row};

const FRACTION_BITS: u32 = 8;
/// The weight of a pixel that is read alone.
pub const WHOLE: u32 = 1 << FRACTION_BITS;

/// How a position becomes pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nearest,
    /// The same, without the rounding.
    Truncated,
    Both,
}

pub struct Axis {
    pub size: u32,
    pub addressing: Addressing,
    pub is_normalized: bool,
}

/// The lower and the upper pixel. One in the border is outside the image.
pub struct Neighbours {
    pub pixels: [Row; 2],
    /// That of the upper one, out of [`WHOLE`].
    pub weight: Row,
}

impl Neighbours {
    #[inline(always)]
    pub fn only(pixel: Row) -> Self {
        Self { pixels: [pixel; 2], weight: Row::ZERO }
    }
}

impl Axis {
    /// `offsets` count pixels, and are signed.
    #[inline(always)]
    pub fn neighbours(&self, coordinates: &Row, offsets: &Row, reach: Reach) -> Neighbours {
        let size = f64::from(self.size);
        let scale = if self.is_normalized { size } else { 1.0 };
        let position = |lane: usize| {
            f64::from(f32::from_bits(coordinates[lane])) * scale + f64::from(offsets[lane] as i32)
        };
        let to_steps = |position: f64| {
            let steps = position * f64::from(WHOLE);
            let whole = if reach == Reach::Truncated { steps.floor() } else { steps.round_ties_even() };
            // The sum has the integer in its lowest bits. Unlike a cast, this becomes vector code.
            if whole.is_nan() { 0 } else { (whole + (3u64 << 51) as f64).to_bits() as u32 }
        };
        let mut steps = match self.period() {
            Some(period) => {
                let period = f64::from(period);
                Row::from_fn(|lane| to_steps(position(lane) - (position(lane) / period).floor() * period))
            }
            None => Row::from_fn(|lane| to_steps(position(lane).clamp(-1.0, size + 1.0))),
        };
        if reach != Reach::Both {
            return Neighbours::only(self.pixels(&steps, 0));
        }
        // A pixel's value belongs to its centre.
        steps.update(|steps| steps.wrapping_sub(WHOLE / 2));
        Neighbours {
            pixels: [self.pixels(&steps, 0), self.pixels(&steps, 1)],
            weight: Row::from_fn(|lane| steps[lane] % WHOLE),
        }
    }

    /// After how many pixels all repeats.
    #[inline(always)]
    fn period(&self) -> Option<u32> {
        match self.addressing {
            Addressing::Repeat => Some(self.size),
            Addressing::MirroredRepeat => Some(2 * self.size),
            Addressing::ClampToEdge | Addressing::ClampToBorder => None,
        }
    }

    /// The pixels that lie `further` on from these positions, which are at most a pixel outside the period.
    #[inline(always)]
    fn pixels(&self, steps: &Row, further: i32) -> Row {
        let (size, period) = (self.size as i32, self.period().unwrap_or(0) as i32);
        let pixel = |lane: usize| (steps[lane] as i32 >> FRACTION_BITS) + further;
        let wrapped = |lane| match pixel(lane) {
            before @ ..0 => before + period,
            after if after >= period => after - period,
            within => within,
        };
        match self.addressing {
            Addressing::ClampToBorder => Row::from_fn(|lane| pixel(lane) as u32),
            Addressing::ClampToEdge => Row::from_fn(|lane| pixel(lane).min(size - 1).max(0) as u32),
            Addressing::Repeat => Row::from_fn(|lane| wrapped(lane) as u32),
            Addressing::MirroredRepeat => {
                Row::from_fn(|lane| wrapped(lane).min(period - 1 - wrapped(lane)) as u32)
            }
        }
    }
}
