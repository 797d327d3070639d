//! Half precision, converted without branches so that a row's lanes convert together.

use super::{Float, Format, power_of_two};
use std::ops::{Add, Mul, Neg, Sub};

/// A half-precision operand or result, held in single precision until it is stored.
///
/// Single precision has more than twice the bits, so rounding a sum or product twice does no harm.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Half(pub f32);

/// The fraction bits that single precision has in addition.
const EXTRA_BITS: u32 = 13;
const BIAS_DIFFERENCE: u32 = (127 - 15) << 23;
const SMALLEST_NORMAL: f32 = Format::Half.smallest_normal() as f32;
const INFINITY: u32 = Format::Half.infinity() as u32;

impl Half {
    #[inline(always)]
    pub fn from_bits(bits: u16) -> Self {
        let (sign, magnitude) = (u32::from(bits) & 0x8000, u32::from(bits) & 0x7fff);
        let single = if magnitude >= INFINITY {
            magnitude << EXTRA_BITS | f32::INFINITY.to_bits()
        } else if magnitude >= 0x400 {
            (magnitude << EXTRA_BITS) + BIAS_DIFFERENCE
        } else {
            (magnitude as i32 as f32 * power_of_two(-24) as f32).to_bits()
        };
        Self(f32::from_bits(sign << 16 | single))
    }

    #[inline(always)]
    pub fn to_bits(self) -> u16 {
        let magnitude = self.0.abs();
        let bits = magnitude.to_bits();
        let half = if magnitude.is_nan() {
            bits >> EXTRA_BITS & 0x3ff | 0x7e00
        } else if magnitude < SMALLEST_NORMAL {
            // Between 0.5 and 1, single precision steps by 2^-24, as the denormal halves do.
            (magnitude + 0.5).to_bits().wrapping_sub(0.5f32.to_bits())
        } else {
            let to_even = 0xfff + (bits >> EXTRA_BITS & 1);
            (bits.wrapping_sub(BIAS_DIFFERENCE).wrapping_add(to_even) >> EXTRA_BITS).min(INFINITY)
        };
        (self.0.to_bits() >> 16 & 0x8000 | half) as u16
    }
}

impl Float for Half {
    const FORMAT: Format = Format::Half;

    #[inline(always)]
    fn wide(self) -> f64 {
        self.0.into()
    }

    /// Keeps a trace of the dropped bits in the last one, so that the later rounding is still right.
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        const DROPPED: u64 = (1 << 29) - 1;
        let bits = value.to_bits();
        Self(f64::from_bits((bits | ((bits & DROPPED) + DROPPED)) & !DROPPED) as f32)
    }

    #[inline(always)]
    fn fma(self, factor: Self, addend: Self) -> Self {
        Self::narrow(self.wide() * factor.wide() + addend.wide())
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    #[inline(always)]
    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits as u16)
    }

    #[inline(always)]
    fn is_negative(self) -> bool {
        self.0.is_sign_negative()
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.0.is_signalling()
    }
}

macro_rules! operator {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Half {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operator!(Add add, Sub sub, Mul mul);

impl Neg for Half {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use half::f16;

    #[test]
    fn every_half_and_every_tie_converts_as_the_half_crate_has_it() {
        for bits in (0..=u16::MAX).filter(|&bits| !f16::from_bits(bits).is_nan()) {
            let single = f16::from_bits(bits).to_f32().to_bits();
            assert_eq!(Half::from_bits(bits).0.to_bits(), single);
            let next = f16::from_bits(bits + 1).to_f32();
            let tie = f32::from_bits(single).midpoint(next).to_bits();
            for near in [single, single + 0x1000, tie - 1, tie, tie + 1].map(f32::from_bits) {
                assert!(near.is_nan() || Half(near).to_bits() == f16::from_f32(near).to_bits(), "{near:e}");
            }
        }
    }

    #[test]
    fn a_double_is_rounded_once() {
        let just_above_a_tie = 1.0 + power_of_two(-11) + power_of_two(-40);
        assert_eq!(Half::narrow(just_above_a_tie).to_bits(), 0x3c01);
    }
}
