//! Compares a kernel's results with the emulator's.

use super::layout::ITEMS;
use serde::{Deserialize, Serialize};

/// How many differences are spelled out.
const SHOWN: usize = 4;

/// What a kernel's results are. Floats may be so many units in the last place apart, and all NaNs are equal.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Rule {
    Bits,
    Floats(u64),
    Doubles(u64),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Differences {
    pub count: usize,
    pub first: Vec<String>,
}

impl Differences {
    /// Adds those of one copy of the grid.
    pub fn add(&mut self, rule: Rule, copy: usize, found: &[u32], expected: &[u32]) {
        if found == expected {
            return;
        }
        let words = if matches!(rule, Rule::Doubles(_)) { 2 } else { 1 };
        let bits = |words: &[u32]| words.iter().rfold(0, |high, &low| high << 32 | u64::from(low));
        let pairs = found.chunks(words).map(bits).zip(expected.chunks(words).map(bits));
        for (index, (found, expected)) in pairs.enumerate().filter(|(_, (a, b))| !rule.accepts(*a, *b)) {
            self.count += 1;
            if self.first.len() < SHOWN {
                let (result, item) = (index / ITEMS, index % ITEMS);
                let (found, expected) = (rule.show(found), rule.show(expected));
                self.first
                    .push(format!("copy {copy}, result {result}, work-item {item}: {found}, not {expected}"));
            }
        }
    }
}

impl Rule {
    fn accepts(self, a: u64, b: u64) -> bool {
        let (ulps, sign, infinity) = match self {
            Self::Bits => return a == b,
            Self::Floats(ulps) => (ulps, 1 << 31, f32::INFINITY.to_bits().into()),
            Self::Doubles(ulps) => (ulps, 1 << 63, f64::INFINITY.to_bits()),
        };
        let is_nan = |bits: u64| bits & !sign > infinity;
        // Neighbouring floats get neighbouring numbers, and so do the two zeros.
        let rank = |bits: u64| if bits & sign == 0 { bits as i64 } else { !((bits & !sign) as i64) };
        if is_nan(a) || is_nan(b) { is_nan(a) && is_nan(b) } else { rank(a).abs_diff(rank(b)) <= ulps }
    }

    fn show(self, bits: u64) -> String {
        match self {
            Self::Bits => format!("{bits:#010x}"),
            Self::Floats(_) => format!("{bits:#010x} ({:e})", f32::from_bits(bits as u32)),
            Self::Doubles(_) => format!("{bits:#018x} ({:e})", f64::from_bits(bits)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_compared_in_units_of_the_last_place() {
        let accepts =
            |ulps, a: f32, b: f32| Rule::Floats(ulps).accepts(a.to_bits().into(), b.to_bits().into());
        assert!(accepts(2, 1.0, 1.0 + 2.0 * f32::EPSILON) && !accepts(2, 1.0, 1.0 + 3.0 * f32::EPSILON));
        assert!(accepts(0, f32::NAN, -f32::NAN) && !accepts(u64::MAX, f32::NAN, f32::INFINITY));
        assert!(accepts(1, 0.0, -0.0) && !accepts(0, 0.0, -0.0) && !accepts(8, 1.0, -1.0));
    }

    #[test]
    fn a_double_is_one_result() {
        let words = |values: [f64; 2]| bytemuck::cast::<_, [u32; 4]>(values);
        let mut differences = Differences::default();
        differences.add(Rule::Doubles(1), 3, &words([-1.0 - f64::EPSILON, 2.0]), &words([-1.0, 0.5]));
        let line = "copy 3, result 0, work-item 1: 0x4000000000000000 (2e0), not 0x3fe0000000000000 (5e-1)";
        assert_eq!((differences.count, differences.first), (1, vec![line.to_owned()]));
    }
}
