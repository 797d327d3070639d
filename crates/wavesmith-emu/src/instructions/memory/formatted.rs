//! Buffer loads and stores that convert between pixels in memory and components in registers.

use super::{
    buffer_address::BufferAddress,
    components::{ComponentRegisters, load_to_staging},
    rows::for_each_row,
};
use crate::{
    float::Format,
    op::{Cause, Instruction, Translation},
    pixel_format::{FIRST_CHANNEL, PixelFormat},
    simd::Row,
    state::{Vgpr, Wave},
};
use wavesmith_isa::{Components, Role};
use wavesmith_target::Generation;

/// Where the components are in registers, and where their format comes from.
#[derive(Clone, Copy)]
struct Operands {
    address: BufferAddress,
    generation: Generation,
    /// A `tbuffer` instruction has its own format. The others take the resource's.
    own_format: Option<u32>,
    data: ComponentRegisters,
}

impl Operands {
    fn new(instruction: &Instruction, address: BufferAddress, components: Components) -> Result<Self, Cause> {
        let processor = instruction.processor();
        Ok(Self {
            address,
            generation: processor.generation(),
            own_format: instruction.has(Role::Format).then(|| instruction.field(Role::Format)),
            data: ComponentRegisters {
                first: if components.to_lds { Vgpr::STAGING } else { instruction.vgpr(Role::Vdata)? },
                present: (1 << components.count) - 1,
                float: if components.half.is_some() { Format::Half } else { Format::Single },
                first_half: components.half.filter(|_| processor.has_packed_16_bit_components()),
            },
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
}

pub fn load(instruction: &Instruction, address: BufferAddress, components: Components) -> Translation {
    let operands = Operands::new(instruction, address, components)?;
    for_each_row(move |environment, wave, lanes| {
        let mut values = [Row::ZERO; 4];
        if let Some((format, selectors)) = operands.format(wave)? {
            address.reach(&load_to_staging(format.size()), environment, wave, lanes)?;
            let pixels = wave.vectors.run_mut(Vgpr::STAGING, lanes.half);
            values = format.read_rows(pixels, selectors, operands.data.float);
        }
        operands.data.write(wave, lanes, &values);
        if components.to_lds {
            load_to_staging(4).forward_to_lds(environment, wave, lanes, address.offset)
        } else {
            Ok(())
        }
    })
}

pub fn store(instruction: &Instruction, address: BufferAddress, components: Components) -> Translation {
    let operands = Operands::new(instruction, address, components)?;
    for_each_row(move |environment, wave, lanes| {
        let Some((format, selectors)) = operands.format(wave)? else { return Ok(()) };
        let store = operands.data.stage(wave, lanes.half, format, selectors);
        address.reach(&store, environment, wave, lanes)
    })
}
