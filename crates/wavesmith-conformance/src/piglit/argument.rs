//! The `arg_in` and `arg_out` lines of a test.

use super::{
    image,
    number::{Scalar, Tolerance, integer, real},
};
use crate::random::Random;
use wavesmith::run::ImageShape;

/// A kernel's argument, or what it must hold afterwards.
#[derive(Clone, Debug)]
pub struct Data {
    pub index: usize,
    pub is_buffer: bool,
    pub image: Option<ImageShape>,
    /// In bytes.
    pub size: usize,
    /// `None` stands for `NULL`.
    pub bytes: Option<Vec<u8>>,
    scalar: Scalar,
    lanes: usize,
    tolerance: Tolerance,
}

impl Data {
    /// Reads `INDEX TYPE VALUES`, `INDEX image TYPE VALUES PROPERTIES` or `INDEX buffer TYPE[LENGTH] VALUES [tolerance T [ulp]]`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let words: Vec<_> = text.split_whitespace().collect();
        let properties = words.iter().position(|word| word.starts_with("image_")).unwrap_or(words.len());
        let image =
            (words.get(1) == Some(&"image")).then(|| image::shape(&words[properties..])).transpose()?;
        let pixels = image.map_or(0, |shape| shape.size.iter().product::<u32>() as usize);
        let (index, is_buffer, kind, length, rest) = match &words[..properties] {
            [index, "image", kind, rest @ ..] => (index, true, *kind, pixels, rest),
            [index, "buffer", kind, rest @ ..] => {
                let parts = kind.strip_suffix(']').and_then(|kind| kind.split_once('['));
                let (kind, length) = parts.ok_or("a buffer needs a length")?;
                (index, true, kind, integer(length)? as usize, rest)
            }
            [index, kind, rest @ ..] => (index, false, *kind, 1, rest),
            _ => return Err("an argument needs an index, a type and values".into()),
        };
        let (values, tolerance) = match rest {
            [values @ .., "tolerance", count, "ulp"] => (values, Tolerance::Ulps(integer(count)?)),
            [values @ .., "tolerance", distance] => (values, Tolerance::Absolute(real(distance)?)),
            values => (values, Tolerance::Absolute(0.0)),
        };
        let name = kind.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let scalar = Scalar::named(name).ok_or_else(|| format!("'{kind}' is not a type"))?;
        let lanes: usize = kind[name.len()..].parse().unwrap_or(1);
        let size = length * lanes.next_power_of_two() * scalar.size();
        let data = Self {
            index: integer(index)? as usize,
            is_buffer,
            image,
            size,
            bytes: None,
            scalar,
            lanes,
            tolerance,
        };
        let bytes = match values {
            ["NULL" | "null"] => None,
            ["RANDOM" | "random"] => {
                let mut random = Random::new(data.index as u64);
                Some((0..size).map(|_| random.bits() as u8).collect())
            }
            ["REPEAT" | "repeat", values @ ..] => Some(data.filled_with(values)?),
            values if values.len() == length * lanes => Some(data.filled_with(values)?),
            values => return Err(format!("{kind}[{length}] cannot hold {} values", values.len())),
        };
        Ok(Self { bytes, ..data })
    }

    /// Where each value starts. A vector of three takes the room of four.
    fn offsets(&self) -> impl Iterator<Item = usize> {
        let is_padding =
            |offset: usize| offset / self.scalar.size() % self.lanes.next_power_of_two() >= self.lanes;
        (0..self.size).step_by(self.scalar.size()).filter(move |&offset| !is_padding(offset))
    }

    fn filled_with(&self, values: &[&str]) -> Result<Vec<u8>, String> {
        let mut bytes = vec![0; self.size];
        let width = self.scalar.size();
        for (offset, value) in self.offsets().zip(values.iter().cycle()) {
            bytes[offset..][..width].copy_from_slice(&self.scalar.parse(value)?.to_le_bytes()[..width]);
        }
        Ok(bytes)
    }

    /// Puts `right` in place of the NaNs in part number `index` of `count` equal parts.
    pub fn correct(&mut self, index: usize, count: usize, right: f32) -> Result<(), String> {
        let (width, part) = (self.scalar.size(), self.size / count);
        let right = self.scalar.parse(&right.to_string())?.to_le_bytes();
        let nan = self.scalar.parse("nan")?.to_le_bytes();
        for value in self.bytes.iter_mut().flat_map(|bytes| bytes[index * part..][..part].chunks_mut(width)) {
            if *value != nan[..width] {
                return Err("the value to be corrected is not a NaN".into());
            }
            value.copy_from_slice(&right[..width]);
        }
        Ok(())
    }

    /// Describes the first value of `actual` that is out of tolerance.
    pub fn check(&self, actual: &[u8]) -> Result<(), String> {
        let expected = self.bytes.as_ref().filter(|bytes| bytes.len() == actual.len());
        let expected =
            expected.ok_or_else(|| format!("argument {} has another size going in", self.index))?;
        for (position, offset) in self.offsets().enumerate() {
            let bits = |bytes: &[u8]| {
                let (mut word, size) = ([0; 8], self.scalar.size());
                word[..size].copy_from_slice(&bytes[offset..][..size]);
                u64::from_le_bytes(word)
            };
            let (actual, expected) = (bits(actual), bits(expected));
            if !self.scalar.agrees(actual, expected, self.tolerance) {
                let (actual, expected) = (self.scalar.show(actual), self.scalar.show(expected));
                return Err(format!(
                    "value {position} of argument {} is {actual}, not {expected}",
                    self.index
                ));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_values_go_round_the_padding_of_a_vector_of_three() {
        let data = Data::parse("2 buffer uchar3[2] repeat 1 2").unwrap();
        assert_eq!(data.bytes, Some(vec![1, 2, 1, 0, 2, 1, 2, 0]));
        assert_eq!(data.check(&[1, 2, 1, 9, 2, 1, 2, 9]), Ok(()));
        let wrong = data.check(&[1, 2, 1, 0, 2, 1, 7, 0]);
        assert_eq!(wrong.unwrap_err(), "value 5 of argument 2 is 7 (0x7), not 2 (0x2)");
    }

    #[test]
    fn null_and_random_have_a_size_and_a_short_list_is_refused() {
        let null = Data::parse("0 buffer long2[3] NULL").unwrap();
        assert_eq!((null.size, null.bytes), (48, None));
        assert_eq!(Data::parse("0 buffer int[5] random").unwrap().bytes.unwrap().len(), 20);
        assert!(Data::parse("0 buffer int[3] 1 2").is_err());
    }
}
