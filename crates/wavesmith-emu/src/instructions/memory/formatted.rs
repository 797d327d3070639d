//! Buffer loads and stores that convert between pixels in memory and components in registers.
//!
//! A pixel passes through the staging registers as it is in memory.

use super::{buffer_address::BufferAddress, element::Element, rows::for_each_row, transfer::Transfer};
use crate::{
    float::Format,
    op::{Cause, Instruction, Translation},
    pixel_format::{FIRST_CHANNEL, PixelFormat, component_for},
    simd::{ROW, lanes_of},
    state::{Vgpr, Wave},
};
use wavesmith_isa::{Components, Half, Role};
use wavesmith_target::Generation;

/// Where the components are in registers, and where their format comes from.
#[derive(Clone, Copy)]
struct Operands {
    address: BufferAddress,
    generation: Generation,
    /// A `tbuffer` instruction has its own format. The others take the resource's.
    own_format: Option<u32>,
    first: Vgpr,
    count: usize,
    float: Format,
    /// For components that each fill half a register, the half in which the first is.
    first_half: Option<Half>,
}

impl Operands {
    fn new(instruction: &Instruction, address: BufferAddress, components: Components) -> Result<Self, Cause> {
        let processor = instruction.processor();
        Ok(Self {
            address,
            generation: processor.generation(),
            own_format: instruction.has(Role::Format).then(|| instruction.field(Role::Format)),
            first: if components.to_lds { Vgpr::STAGING } else { instruction.vgpr(Role::Vdata)? },
            count: components.count.into(),
            float: if components.half.is_some() { Format::Half } else { Format::Single },
            first_half: components.half.filter(|_| processor.has_packed_16_bit_components()),
        })
    }

    /// The format, and a selector for each component. `None` if the resource is unbound.
    fn format(&self, wave: &Wave) -> Result<Option<(PixelFormat, [u32; 4])>, Cause> {
        let resource = self.address.resource(wave);
        let (format, selectors) = match self.own_format {
            Some(code) => {
                (PixelFormat::from_code(code, self.generation)?, [0, 1, 2, 3].map(|it| FIRST_CHANNEL + it))
            }
            None => (resource.format(self.generation)?, resource.selectors()),
        };
        Ok(format.map(|format| (format, selectors)))
    }

    /// The register that holds a component, and which of its bits do.
    fn place(&self, component: usize) -> (Vgpr, u32) {
        let Some(first_half) = self.first_half else { return (self.first.plus(component), u32::MAX) };
        let position = component + usize::from(first_half == Half::High);
        (self.first.plus(position / 2), 0xffff << (16 * (position % 2)))
    }

    fn component(&self, wave: &Wave, lane: usize, component: usize) -> u32 {
        let (register, mask) = self.place(component);
        wave.vectors.lane(register, lane) >> mask.trailing_zeros() & self.value_mask()
    }

    fn set_component(&self, wave: &mut Wave, lane: usize, component: usize, value: u32) {
        let (register, mask) = self.place(component);
        let starts_register = component == 0 || mask & 1 != 0;
        let is_cleared = starts_register && wave.machine.clears_other_half;
        let kept = if is_cleared { 0 } else { wave.vectors.lane(register, lane) & !mask };
        wave.vectors.set_lane(register, lane, kept | (value & self.value_mask()) << mask.trailing_zeros());
    }

    fn value_mask(&self) -> u32 {
        u32::MAX >> (32 - self.float.bits())
    }
}

fn raw(size: u32) -> Element {
    Element { size, signed: false }
}

pub fn load(instruction: &Instruction, address: BufferAddress, components: Components) -> Translation {
    let operands = Operands::new(instruction, address, components)?;
    let load = |size| Transfer::Load { element: raw(size), to: Vgpr::STAGING, half: None };
    for_each_row(move |environment, wave, lanes| {
        let format = operands.format(wave)?;
        if let Some((format, _)) = format {
            address.reach(&load(format.size()), environment, wave, lanes)?;
        }
        for lane in lanes_of(lanes.mask).map(|lane| ROW * lanes.half + lane) {
            let dword = |index: usize| u128::from(wave.vectors.lane(Vgpr::STAGING.plus(index), lane));
            let pixel = (0..4).map(|index| dword(index) << (32 * index)).sum();
            for component in 0..operands.count {
                let value = format.map_or(0, |(format, selectors)| match selectors[component] {
                    1 => format.one(operands.float),
                    channel @ FIRST_CHANNEL.. => {
                        format.read(pixel, (channel - FIRST_CHANNEL) as usize, operands.float)
                    }
                    _ => 0,
                });
                operands.set_component(wave, lane, component, value);
            }
        }
        if components.to_lds {
            load(4).forward_to_lds(environment, wave, lanes, address.offset)
        } else {
            Ok(())
        }
    })
}

pub fn store(instruction: &Instruction, address: BufferAddress, components: Components) -> Translation {
    let operands = Operands::new(instruction, address, components)?;
    let repeats_first = instruction.processor().has_first_component_as_default();
    for_each_row(move |environment, wave, lanes| {
        let Some((format, selectors)) = operands.format(wave)? else { return Ok(()) };
        for lane in lanes_of(lanes.mask).map(|lane| ROW * lanes.half + lane) {
            let mut pixel = 0;
            for channel in 0..4 {
                let value = match component_for(selectors, channel) {
                    Some(component) if component < operands.count => {
                        operands.component(wave, lane, component)
                    }
                    Some(_) if repeats_first => operands.component(wave, lane, 0),
                    _ => 0,
                };
                pixel |= format.write(value, channel, operands.float);
            }
            for dword in 0..4 {
                wave.vectors.set_lane(Vgpr::STAGING.plus(dword), lane, (pixel >> (32 * dword)) as u32);
            }
        }
        let store = Transfer::Store { element: raw(format.size()), from: Vgpr::STAGING, shift: 0 };
        address.reach(&store, environment, wave, lanes)
    })
}
