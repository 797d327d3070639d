//! Converts the pixels of a whole row of lanes. The common formats have loops that become vector code.

use crate::{
    float::{Format, Half},
    pixel_format::{FIRST_CHANNEL, Number, PixelFormat},
    simd::Row,
};

impl PixelFormat {
    /// Red, green, blue and alpha, from the dwords of each lane's pixel.
    #[inline(always)]
    pub fn read_rows(self, pixels: &[Row; 4], selectors: [u32; 4], float: Format) -> [Row; 4] {
        let mut components = [Row::ZERO; 4];
        for (component, selector) in components.iter_mut().zip(selectors) {
            match selector {
                1 => *component = Row::splat(self.one(float)),
                FIRST_CHANNEL.. => {
                    *component = self.read_row(pixels, (selector - FIRST_CHANNEL) as usize, float)
                }
                _ => {}
            }
        }
        components
    }

    #[inline(always)]
    fn read_row(self, pixels: &[Row; 4], channel: usize, float: Format) -> Row {
        let Some((at, width)) = self.channel(channel) else { return Row::ZERO };
        let (mut row, largest) = (pixels[at as usize / 32], u32::MAX >> (32 - width));
        row.update(|dword| dword >> (at % 32) & largest);
        match (self.number, float) {
            (Number::Integer { signed: false }, _) => {}
            (Number::Float, _) if width == float.bits() => {}
            (Number::Float, Format::Single) if width == 16 => {
                row.update(|bits| Half::from_bits(bits as u16).0.to_bits())
            }
            (Number::Normalized { signed: false }, Format::Single) if width <= 16 => {
                row.update(|bits| (bits as i32 as f32 / largest as f32).to_bits())
            }
            _ => row.update(|bits| self.read(bits, channel, float)),
        }
        row
    }

    /// Puts a component into a channel of each lane's pixel, which must be zero so far.
    #[inline(always)]
    pub fn write_row(self, component: &Row, channel: usize, float: Format, pixels: &mut [Row; 4]) {
        let Some((at, width)) = self.channel(channel) else { return };
        let (mut row, largest) = (*component, u32::MAX >> (32 - width));
        match (self.number, float) {
            (Number::Integer { signed: false }, _) => row.update(|value| value.min(largest)),
            (Number::Float, _) if width == float.bits() => {}
            (Number::Normalized { signed: false }, Format::Single) => row.update(|bits| {
                (f64::from(f32::from_bits(bits).clamp(0.0, 1.0)) * f64::from(largest)).round_ties_even()
                    as u32
            }),
            _ => row.update(|value| self.write(value, channel, float)),
        }
        let dword = &mut pixels[at as usize / 32];
        *dword = Row::from_fn(|lane| dword[lane] | row[lane] << (at % 32));
    }
}
