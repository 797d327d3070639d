//! Floating-point formats, rounding and the `MODE` register.

mod exact;
mod half;

pub use exact::Exact;
pub use half::Half;
use std::ops::{Add, Mul, Neg, Sub};

/// A binary floating-point format with infinities and NaNs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Brain,
    Single,
    Double,
}

impl Format {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::Brain => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    pub const fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::Brain => 7,
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    pub const fn bias(self) -> i32 {
        (1 << (self.bits() - self.fraction_bits() - 2)) - 1
    }

    pub const fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The bits of positive infinity, which are also the mask of the exponent.
    pub const fn infinity(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits())
    }

    pub const fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    pub const fn smallest_normal(self) -> f64 {
        power_of_two(1 - self.bias())
    }

    /// The value that `bits` stand for.
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Half => Half::from_bits(bits as u16).wide(),
            Self::Brain => f32::from_bits((bits as u32) << 16).into(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// The bits of the value nearest to `value`.
    pub fn nearest(self, value: f64) -> u64 {
        Exact::from(value).round(self, Rounding::Nearest)
    }

    /// Where this format's two bits lie in the rounding and denormal fields of `MODE`.
    const fn mode_shift(self) -> u32 {
        if matches!(self, Self::Single) { 0 } else { 2 }
    }
}

/// 2 to a power between -1022 and 1023.
#[inline(always)]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Which neighbour an inexact result becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Up,
    Down,
    TowardZero,
}

/// The `MODE` register.
#[derive(Clone, Copy, Debug)]
pub struct Mode(pub u32);

impl Mode {
    pub const DENORMAL_SHIFT: u32 = 4;
    pub const DX10_CLAMP: u32 = 1 << 8;
    pub const IEEE: u32 = 1 << 9;
    pub const FP16_OVERFLOW: u32 = 1 << 23;

    #[inline(always)]
    pub fn rounding(self, format: Format) -> Rounding {
        match self.0 >> format.mode_shift() & 3 {
            0 => Rounding::Nearest,
            1 => Rounding::Up,
            2 => Rounding::Down,
            _ => Rounding::TowardZero,
        }
    }

    /// Whether every format rounds to nearest.
    #[inline(always)]
    pub fn rounds_to_nearest(self) -> bool {
        self.0 & 0xf == 0
    }

    #[inline(always)]
    pub fn flushes(self, rule: Flush) -> bool {
        !u64::from(self.0) & rule.0 != 0
    }
}

/// When denormal values count as zero: unless this bit of `MODE` is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flush(u64);

impl Flush {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1 << 32);

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn inputs(format: Format) -> Self {
        Self(1 << (Mode::DENORMAL_SHIFT + format.mode_shift()))
    }

    pub fn outputs(format: Format) -> Self {
        Self(Self::inputs(format).0 << 1)
    }
}

/// What lets an operation be written once for 16, 32 and 64 bits.
pub trait Float:
    Copy + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    const FORMAT: Format;

    fn wide(self) -> f64;
    /// Rounds to nearest.
    fn narrow(value: f64) -> Self;
    fn fma(self, factor: Self, addend: Self) -> Self;
    /// The bits of the nearest value of the format.
    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Self;
    fn is_negative(self) -> bool;
    fn is_signalling(self) -> bool;

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    /// The exponent as it is stored.
    #[inline(always)]
    fn biased_exponent(self) -> i32 {
        ((self.bits() & Self::FORMAT.infinity()) >> Self::FORMAT.fraction_bits()) as i32
    }

    /// Rounded to the format, and zero in place of a denormal.
    #[inline(always)]
    fn flushed(self) -> Self {
        let kept = if self.biased_exponent() == 0 { Self::FORMAT.sign_bit() } else { u64::MAX };
        Self::with_bits(self.bits() & kept)
    }
}

macro_rules! host_float {
    ($float:ty, $format:ident) => {
        impl Float for $float {
            const FORMAT: Format = Format::$format;

            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn fma(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            #[inline(always)]
            fn is_negative(self) -> bool {
                self.is_sign_negative()
            }

            #[inline(always)]
            fn is_signalling(self) -> bool {
                self.is_nan() & (self.bits() & Self::FORMAT.quiet_bit() == 0)
            }
        }
    };
}

host_float!(f32, Single);
host_float!(f64, Double);
