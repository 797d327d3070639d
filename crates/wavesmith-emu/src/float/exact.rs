//! Results before rounding, for the rounding modes and scalings that the host's arithmetic lacks.

use super::{Format, Rounding};

/// The result of an operation, precise enough to round correctly to any format.
#[derive(Clone, Copy, Debug)]
pub enum Exact {
    /// A zero, an infinity or a NaN.
    Special(f64),
    /// The sum of two opposite values: a zero whose sign depends on the rounding.
    Cancelled,
    Finite(Finite),
}

/// `significand * 2^exponent`, not zero.
#[derive(Clone, Copy, Debug)]
pub struct Finite {
    negative: bool,
    /// Below 2^127. The last bit also stands for any bits that were lost below it.
    significand: u128,
    exponent: i32,
}

impl From<f64> for Exact {
    fn from(value: f64) -> Self {
        if value == 0.0 || !value.is_finite() {
            return Self::Special(value);
        }
        let (stored_exponent, fraction) =
            ((value.to_bits() >> 52 & 0x7ff) as i32, value.to_bits() << 12 >> 12);
        Self::Finite(Finite {
            negative: value < 0.0,
            significand: (fraction | u64::from(stored_exponent != 0) << 52).into(),
            exponent: stored_exponent.max(1) - 1075,
        })
    }
}

impl Exact {
    pub fn product(a: f64, b: f64) -> Self {
        match (a.into(), b.into()) {
            (Self::Finite(a), Self::Finite(b)) => Self::Finite(Finite {
                negative: a.negative != b.negative,
                significand: a.significand * b.significand,
                exponent: a.exponent + b.exponent,
            }),
            _ => Self::Special(a * b),
        }
    }

    pub fn sum(a: f64, b: f64) -> Self {
        Self::fma(a, 1.0, b)
    }

    pub fn fma(a: f64, b: f64, c: f64) -> Self {
        match (Self::product(a, b), Self::from(c)) {
            (Self::Finite(product), Self::Finite(addend)) => product.plus(addend),
            (Self::Special(product), _) if product == 0.0 && c == 0.0 && product.to_bits() != c.to_bits() => {
                Self::Cancelled
            }
            (Self::Special(product), _) => (product + c).into(),
            (product, _) if c == 0.0 => product,
            _ => Self::Special(c),
        }
    }

    /// Multiplied by `2^exponent`.
    pub fn scaled(self, exponent: i32) -> Self {
        match self {
            Self::Finite(value) => {
                Self::Finite(Finite { exponent: value.exponent + exponent.clamp(-9999, 9999), ..value })
            }
            other => other,
        }
    }

    /// The bits of the rounded value.
    pub fn round(self, format: Format, rounding: Rounding) -> u64 {
        let (negative, magnitude) = match self {
            Self::Cancelled => (rounding == Rounding::Down, 0),
            Self::Finite(value) => (value.negative, value.round(format, rounding)),
            Self::Special(value) if value.is_nan() => {
                let payload = value.to_bits() << 12 >> (64 - format.fraction_bits());
                (value.is_sign_negative(), format.infinity() | format.quiet_bit() | payload)
            }
            Self::Special(value) => {
                (value.is_sign_negative(), if value == 0.0 { 0 } else { format.infinity() })
            }
        };
        if negative { magnitude | format.sign_bit() } else { magnitude }
    }
}

impl Finite {
    /// The same value with its first bit at position 125, which leaves room for a carry.
    fn normalised(self) -> Self {
        let shift = self.significand.leading_zeros() - 2;
        Self { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }

    fn plus(self, other: Self) -> Exact {
        let (a, b) = (self.normalised(), other.normalised());
        let (large, small) =
            if (a.exponent, a.significand) >= (b.exponent, b.significand) { (a, b) } else { (b, a) };
        let shift = (large.exponent - small.exponent).min(127) as u32;
        let aligned = small.significand >> shift | u128::from(small.significand.trailing_zeros() < shift);
        let significand = if large.negative == small.negative {
            large.significand + aligned
        } else {
            large.significand - aligned
        };
        if significand == 0 { Exact::Cancelled } else { Exact::Finite(Self { significand, ..large }) }
    }

    fn round(self, format: Format, rounding: Rounding) -> u64 {
        let lowest = 1 - format.bias();
        let exponent = (self.exponent + self.significand.ilog2() as i32).max(lowest);
        let dropped_bits = exponent - format.fraction_bits() as i32 - self.exponent;
        // What is dropped, as a fraction of the last place times 2^128.
        let (kept, dropped) = match dropped_bits {
            ..=0 => (self.significand << -dropped_bits, 0),
            1..128 => (self.significand >> dropped_bits, self.significand << (128 - dropped_bits)),
            _ => (0, 1),
        };
        let outward = rounding == if self.negative { Rounding::Down } else { Rounding::Up };
        let increment = match rounding {
            Rounding::Nearest => dropped | (kept & 1) > 1 << 127,
            _ => outward && dropped != 0,
        };
        // The leading bit of `kept`, and a carry out of it, add to the exponent.
        let bits = (((exponent - lowest) as u128) << format.fraction_bits()) + kept + u128::from(increment);
        let largest = format.infinity() - u64::from(rounding != Rounding::Nearest && !outward);
        bits.min(largest.into()) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use rustc_apfloat::{Float, Round, ieee};

    const ROUNDINGS: [(Rounding, Round); 4] = [
        (Rounding::Nearest, Round::NearestTiesToEven),
        (Rounding::Up, Round::TowardPositive),
        (Rounding::Down, Round::TowardNegative),
        (Rounding::TowardZero, Round::TowardZero),
    ];

    /// Checks `a * b + c`, and the same with a `c` that nearly cancels the product.
    fn agrees_with_apfloat<F: Float>(format: Format, bits: [u64; 3]) {
        let [a, b, c] = bits.map(|bits| F::from_bits((bits >> (64 - format.bits())).into()));
        let value = |x: F| format.value(x.to_bits() as u64);
        for c in [c, -(a * b).value, F::ZERO] {
            for (rounding, round) in ROUNDINGS {
                let expected = a.mul_add_r(b, c, round).value;
                let got = Exact::fma(value(a), value(b), value(c)).round(format, rounding);
                if expected.is_nan() {
                    assert!(format.value(got).is_nan());
                } else {
                    assert_eq!(u128::from(got), expected.to_bits(), "{a} * {b} + {c}, {rounding:?}");
                }
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn fma_rounds_correctly_in_every_format_and_mode(bits: [u64; 3]) {
            agrees_with_apfloat::<ieee::Half>(Format::Half, bits);
            agrees_with_apfloat::<ieee::BFloat>(Format::Brain, bits);
            agrees_with_apfloat::<ieee::Single>(Format::Single, bits);
            agrees_with_apfloat::<ieee::Double>(Format::Double, bits);
        }
    }
}
