//! Checks an image instruction's operands, and hands its rows to the file that knows its kind.

use super::{
    address::{Address, AddressRegisters},
    pixels::{reach_in_levels, staged},
    sample::Request,
};
use crate::{
    float::Format,
    image::{Descriptor, Geometry, SamplerState},
    instructions::memory::{
        components::{ComponentRegisters, load_to_staging},
        rows::Lanes,
        transfer::Transfer,
    },
    op::{Cause, Environment, Instruction, Step, Translation, vector_op},
    simd::{Row, halves_of, lanes_of},
    state::{Sgpr, Wave},
};
use wavesmith_isa::{Action, Atomic, Half, ImageAccess, LevelSource, Role, Sampling, Type};

/// With `tfe` or `lwe`, a further register receives a status only if a page is not resident. Here all are.
pub fn translate(instruction: &Instruction, access: ImageAccess, action: Action) -> Translation {
    if !instruction.processor().has_emulated_images() {
        return Err(Cause::LeftOut("images are emulated from gfx900 on"));
    }
    if instruction.has(Role::Dimension) && instruction.field(Role::R128) != 0 {
        return Err(Cause::LeftOut("its descriptor has only four words"));
    }
    if let Action::Atomic(atomic) = action {
        return update(instruction, access, atomic);
    }
    let data = data_registers(instruction, access)?;
    match (access, action) {
        (ImageAccess::Sample(sampling) | ImageAccess::Gather(sampling), _) => {
            sample(instruction, access, sampling, data)
        }
        (ImageAccess::Size, _) => with_image(instruction, access, move |_, wave, lanes, image, address| {
            data.write(wave, lanes, &sizes(image, &address.level, lanes));
            Ok(())
        }),
        (_, Action::StoreImage) => with_image(
            instruction,
            access,
            #[inline(always)]
            move |environment, wave, lanes, image, address| {
                let store = data.stage(wave, lanes.half, image.format, image.selectors);
                reach_in_levels(
                    &store,
                    environment,
                    wave,
                    lanes,
                    image,
                    (&address.coordinates, &address.level),
                )
            },
        ),
        _ => with_image(
            instruction,
            access,
            #[inline(always)]
            move |environment, wave, lanes, image, address| {
                let load = load_to_staging(image.surface.pixel_size);
                reach_in_levels(
                    &load,
                    environment,
                    wave,
                    lanes,
                    image,
                    (&address.coordinates, &address.level),
                )?;
                let components = staged(wave, lanes, image, data.float);
                data.write(wave, lanes, &components);
                Ok(())
            },
        ),
    }
}

/// A bit for each component. No bit at all counts as the first.
fn component_mask(instruction: &Instruction) -> u32 {
    instruction.field(Role::Dmask).max(1)
}

fn data_registers(instruction: &Instruction, access: ImageAccess) -> Result<ComponentRegisters, Cause> {
    let present = if matches!(access, ImageAccess::Gather(_)) { 15 } else { component_mask(instruction) };
    let (count, has_halves) = (present.count_ones() as usize, instruction.field(Role::D16) != 0);
    Ok(ComponentRegisters {
        first: instruction.vgprs(Role::Vdata, if has_halves { count.div_ceil(2) } else { count })?,
        present,
        float: if has_halves { Format::Half } else { Format::Single },
        first_half: has_halves.then_some(Half::Low),
    })
}

#[inline(always)]
fn words<const COUNT: usize>(wave: &Wave, first: Sgpr) -> [u32; COUNT] {
    std::array::from_fn(|index| wave.scalar(first.plus(index)))
}

/// An instruction that does `body` for each row with an active lane.
fn with_image(
    instruction: &Instruction,
    access: ImageAccess,
    body: impl Fn(&Environment, &mut Wave, Lanes, &Descriptor, &Address) -> Step + Send + Sync + 'static,
) -> Translation {
    let (resource, registers) =
        (instruction.sgpr(Role::Resource)?, AddressRegisters::new(instruction, access)?);
    vector_op(
        #[inline(always)]
        move |environment, wave| {
            // Without an active lane, the registers need hold no descriptor.
            if wave.exec() == 0 {
                return Ok(());
            }
            let image = Descriptor::read(&words(wave, resource), wave.machine.processor)?;
            for (half, mask) in halves_of(wave.exec()) {
                let address = registers.read(wave, half, image.surface.geometry)?;
                body(environment, wave, Lanes { half, mask }, &image, &address)?;
            }
            Ok(())
        },
    )
}

fn sample(
    instruction: &Instruction,
    access: ImageAccess,
    sampling: Sampling,
    data: ComponentRegisters,
) -> Translation {
    let (sampler, processor) = (instruction.sgpr(Role::Sampler)?, instruction.processor());
    let is_unnormalized = instruction.field(Role::Unnormalized) != 0;
    let asks_neighbours = sampling.level == LevelSource::Neighbours && processor.has_sample_derivatives();
    let gathered = matches!(access, ImageAccess::Gather(_))
        .then(|| component_mask(instruction).trailing_zeros() as usize);
    with_image(
        instruction,
        access,
        #[inline(always)]
        move |environment, wave, lanes, image, address| {
            let mut state = SamplerState::read(&words(wave, sampler), processor)?;
            state.sampler.normalized &= !is_unnormalized;
            if asks_neighbours && Request::depends_on_level(image, &state) {
                return Err(Cause::LeftOut(
                    "it takes its mip level from neighbouring lanes, as in a pixel shader",
                )
                .into());
            }
            let request = Request { image, state: &state, address, float: data.float };
            let components = match gathered {
                Some(component) => request.gather(environment, wave, lanes, component)?,
                None => request.sample(environment, wave, lanes)?,
            };
            data.write(wave, lanes, &components);
            Ok(())
        },
    )
}

/// The mask covers the dwords of the operands, and so says how wide they are.
fn update(instruction: &Instruction, access: ImageAccess, mut atomic: Atomic) -> Translation {
    let (dwords, operands) =
        (component_mask(instruction).count_ones(), 1 + u32::from(atomic.function.has_second_operand()));
    atomic.of = match (atomic.of, dwords == 2 * operands) {
        (narrow, false) if dwords == operands => narrow,
        (Type::U32, true) => Type::U64,
        (Type::I32, true) => Type::I64,
        (Type::F32, true) => Type::F64,
        _ => return Err(Cause::NoSuch("mask of components")),
    };
    instruction.vgprs(Role::Vdata, dwords as usize)?;
    let result = instruction.opcode.has_result().then_some(Role::Vdst);
    let transfer = Transfer::new(instruction, Action::Atomic(atomic), result)?;
    with_image(instruction, access, move |environment, wave, lanes, image, address| {
        if transfer.size() != image.surface.pixel_size {
            return Err(Cause::Descriptor("an image whose pixels are not the size of its operand").into());
        }
        reach_in_levels(&transfer, environment, wave, lanes, image, (&address.coordinates, &address.level))
    })
}

/// The width, height and slices of each lane's level, and the number of levels.
fn sizes(image: &Descriptor, levels: &Row, lanes: Lanes) -> [Row; 4] {
    let mut sizes = [Row::ZERO, Row::ZERO, Row::ZERO, Row::splat(image.last_level + 1)];
    for lane in lanes_of(lanes.mask).filter(|&lane| levels[lane] <= image.last_level) {
        let mut size = image.surface.level(levels[lane]).size;
        if image.surface.geometry == Geometry::D1Array {
            size.swap(1, 2);
        }
        sizes.iter_mut().zip(size).for_each(|(row, side)| row[lane] = side);
    }
    sizes
}
