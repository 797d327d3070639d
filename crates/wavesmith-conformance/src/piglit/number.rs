//! The numbers in a test: how they are read, stored and compared.

use half::f16;

/// The type of one lane of an argument. Integers carry their size in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Half,
    Float,
    Double,
}

/// How far a result may be from the expected value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    Absolute(f64),
    Ulps(u64),
}

/// As C's `strtoull` with base 0 reads it.
pub fn integer(text: &str) -> Result<u64, String> {
    let digits = text.trim_start_matches(['+', '-']).to_ascii_lowercase();
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => u64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let magnitude = magnitude.map_err(|_| format!("'{text}' is not an integer"))?;
    Ok(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

/// As C's `strtod` reads it.
pub fn real(text: &str) -> Result<f64, String> {
    let digits = text.trim_start_matches(['+', '-']).to_ascii_lowercase();
    let magnitude = digits.strip_prefix("0x").map_or_else(|| digits.parse().ok(), hexadecimal_real);
    let magnitude = magnitude.ok_or_else(|| format!("'{text}' is not a number"))?;
    Ok(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn hexadecimal_real(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()? - 4 * fraction.len() as i32;
    // In two steps, since the power alone can be out of range when the product is not.
    Some(significand as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// piglit cuts a number down to a half, where it rounds for a float.
fn truncated_half(value: f64) -> u16 {
    let nearest = f16::from_f64(value);
    nearest.to_bits() - u16::from(nearest.is_finite() && nearest.to_f64().abs() > value.abs())
}

impl Scalar {
    pub fn named(name: &str) -> Option<Self> {
        let size =
            |name| ["char", "short", "int", "long"].iter().position(|&it| it == name).map(|log| 1 << log);
        match name {
            "half" => Some(Self::Half),
            "float" => Some(Self::Float),
            "double" => Some(Self::Double),
            _ => name
                .strip_prefix('u')
                .map_or(size(name).map(Self::Signed), |name| size(name).map(Self::Unsigned)),
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Half => 2,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    /// The bits that `text` stands for.
    pub fn parse(self, text: &str) -> Result<u64, String> {
        Ok(match self {
            Self::Signed(size) | Self::Unsigned(size) => integer(text)? & (u64::MAX >> (64 - 8 * size)),
            Self::Half => truncated_half(real(text)?).into(),
            Self::Float => (real(text)? as f32).to_bits().into(),
            Self::Double => real(text)?.to_bits(),
        })
    }

    fn as_integer(self, bits: u64) -> Option<i128> {
        match self {
            Self::Signed(size) => Some((((bits << (64 - 8 * size)) as i64) >> (64 - 8 * size)).into()),
            Self::Unsigned(_) => Some(bits.into()),
            _ => None,
        }
    }

    fn as_real(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).into(),
            Self::Float => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    fn significand_bits(self) -> u32 {
        match self {
            Self::Half => f16::MANTISSA_DIGITS,
            Self::Float => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        }
    }

    pub fn show(self, bits: u64) -> String {
        match (self.as_integer(bits), self) {
            (Some(value), _) => format!("{value} ({bits:#x})"),
            (None, Self::Double) => format!("{:?} ({bits:#x})", self.as_real(bits)),
            (None, _) => format!("{:?} ({bits:#x})", self.as_real(bits) as f32),
        }
    }

    pub fn agrees(self, actual: u64, expected: u64, tolerance: Tolerance) -> bool {
        if let (Some(actual), Some(expected)) = (self.as_integer(actual), self.as_integer(expected)) {
            let allowed = if let Tolerance::Absolute(distance) = tolerance { distance as u128 } else { 0 };
            return actual.abs_diff(expected) <= allowed;
        }
        let (got, wanted) = (self.as_real(actual), self.as_real(expected));
        let allowed = match tolerance {
            // This is how piglit writes that OpenCL promises no accuracy.
            Tolerance::Ulps(count) if count >> self.significand_bits() != 0 => return true,
            _ if !wanted.is_finite() => return got == wanted || (got.is_nan() && wanted.is_nan()),
            Tolerance::Ulps(count) => count as f64 * self.ulp(expected),
            Tolerance::Absolute(distance) => distance,
        };
        (got - wanted).abs() <= allowed
    }

    /// The step away from zero or, from the largest number, the step towards it.
    fn ulp(self, bits: u64) -> f64 {
        let neighbour = if self.as_real(bits + 1).is_finite() { bits + 1 } else { bits - 1 };
        (self.as_real(neighbour) - self.as_real(bits)).abs()
    }
}

#[cfg(test)]
mod tests {
    use super::{Scalar::*, Tolerance::*};

    #[test]
    fn numbers_are_read_as_c_reads_them() {
        assert_eq!(Signed(1).parse("-0X10"), Ok(0xf0));
        assert_eq!(Unsigned(4).parse("017"), Ok(15));
        assert_eq!(Float.parse("-0x1.8p-1"), Ok(0xbf40_0000));
        assert_eq!(Double.parse("0x1p-1074"), Ok(1));
        assert_eq!(Float.parse("-inf"), Ok(0xff80_0000));
        assert_eq!(Half.parse("1.0009"), Ok(0x3c00));
        assert!(Signed(4).parse("1.5").is_err());
    }

    #[test]
    fn a_tolerance_is_met_at_its_edge_and_missed_beyond() {
        let one = 0x3f80_0000;
        assert!(Float.agrees(one + 4, one, Ulps(4)) && !Float.agrees(one + 5, one, Ulps(4)));
        assert!(Float.agrees(one - 8, one, Ulps(4)) && !Float.agrees(one - 9, one, Ulps(4)));
        assert!(Float.agrees(one + 8, one, Absolute(1e-6)) && !Float.agrees(one + 9, one, Absolute(1e-6)));
        assert!(Signed(1).agrees(0xff, 1, Absolute(2.0)) && !Unsigned(1).agrees(0xff, 1, Absolute(2.0)));
        assert!(!Unsigned(8).agrees(u64::MAX - 1, u64::MAX, Absolute(0.0)));
    }

    #[test]
    fn only_a_nan_is_a_nan_and_only_infinity_is_infinity() {
        let (one, largest, infinity, nan) = (0x3f80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000);
        assert!(Float.agrees(nan + 1, nan, Ulps(0)) && Float.agrees(infinity, infinity, Ulps(0)));
        for (actual, expected) in [(one, nan), (nan, one), (largest, infinity), (infinity, largest)] {
            assert!(!Float.agrees(actual, expected, Ulps(16)), "{actual:#x} for {expected:#x}");
        }
    }
}
