//! The registers in which a formatted buffer access, or an image access, has its components.
//!
//! A pixel passes through the staging registers as it is in memory.

use super::{element::Element, rows::Lanes, transfer::Transfer};
use crate::{
    float::Format,
    pixel_format::{PixelFormat, component_for},
    simd::Row,
    state::{Vgpr, Wave},
};
use wavesmith_isa::Half;

#[derive(Clone, Copy)]
pub struct ComponentRegisters {
    pub first: Vgpr,
    /// A bit for each of red, green, blue and alpha that is there. They follow each other without gaps.
    pub present: u32,
    /// The format of floats, whose width integers share.
    pub float: Format,
    /// For components that each fill half a register, the half in which the first is.
    pub first_half: Option<Half>,
}

impl ComponentRegisters {
    /// Which register holds a component, counted from the first, and which of its bits do.
    #[inline(always)]
    fn place(&self, component: usize) -> (usize, u32) {
        let position = (self.present & ((1 << component) - 1)).count_ones() as usize;
        let Some(first_half) = self.first_half else { return (position, u32::MAX) };
        let position = position + usize::from(first_half == Half::High);
        (position / 2, 0xffff << (16 * (position % 2)))
    }

    #[inline(always)]
    fn has(&self, component: usize) -> bool {
        self.present >> component & 1 != 0
    }

    #[inline(always)]
    fn value_mask(&self) -> u32 {
        u32::MAX >> (32 - self.float.bits())
    }

    /// Writes those of the components that are present.
    #[inline(always)]
    pub fn write(&self, wave: &mut Wave, lanes: Lanes, components: &[Row; 4]) {
        let (value_mask, clears) = (self.value_mask(), wave.machine.clears_other_half);
        for (position, component) in (0..4).filter(|&component| self.has(component)).enumerate() {
            let (register, bits) = self.place(component);
            let starts_register = position == 0 || bits & 1 != 0;
            let kept = if starts_register && clears { 0 } else { !bits };
            let (row, values) =
                (wave.vectors.row_mut(self.first.plus(register), lanes.half), &components[component]);
            let merged =
                Row::from_fn(|lane| row[lane] & kept | (values[lane] & value_mask) << bits.trailing_zeros());
            row.blend(&merged, lanes.mask);
        }
    }

    /// Makes pixels of the components, and gives the transfer that stores them.
    #[inline(always)]
    pub fn stage(&self, wave: &mut Wave, half: usize, format: PixelFormat, selectors: [u32; 4]) -> Transfer {
        let repeats_first = wave.machine.processor.has_first_component_as_default();
        let (mut pixels, mut used_bits) = ([Row::ZERO; 4], [0; 4]);
        for channel in 0..format.widths.len() {
            let component = match component_for(selectors, channel) {
                Some(component) if self.has(component) => component,
                Some(_) if repeats_first => self.present.trailing_zeros() as usize,
                _ => continue,
            };
            let (register, bits) = self.place(component);
            used_bits[register] |= bits & (self.value_mask() << bits.trailing_zeros());
            let mut values = *wave.vectors.row(self.first.plus(register), half);
            values.update(|value| value >> bits.trailing_zeros() & self.value_mask());
            format.write_row(&values, channel, self.float, &mut pixels);
        }
        *wave.vectors.run_mut(Vgpr::STAGING, half) = pixels;
        wave.log.converted_bits = used_bits;
        Transfer::Store {
            element: Element { size: format.size(), signed: false },
            from: Vgpr::STAGING,
            shift: 0,
        }
    }
}

/// The transfer that loads pixels of `size` bytes.
#[inline(always)]
pub fn load_to_staging(size: u32) -> Transfer {
    Transfer::Load { element: Element { size, signed: false }, to: Vgpr::STAGING, half: None }
}
