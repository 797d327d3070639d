//! Images and samplers. All images are linear, whatever layout is asked for.

use super::call::call;
use crate::{
    abi::{Address, Handle, ImageDescription, ImageRegion, PitchedPointer, Pointer, SamplerDescription},
    copies::Rectangles,
    images::layout,
    status::Status,
};

pub extern "C" fn hsa_ext_image_data_get_info(
    _agent: Handle,
    description: Pointer<ImageDescription>,
    _permission: u32,
    size_and_alignment: Pointer<[u64; 2]>,
) -> Status {
    call(|runtime| {
        let layout = layout(runtime.gpu.processor(), description.read()?)?;
        size_and_alignment.write([layout.byte_size(), layout.alignment()])
    })
}

pub extern "C" fn hsa_ext_image_create(
    agent: Handle,
    description: Pointer<ImageDescription>,
    data: Address,
    permission: u32,
    image: Pointer<Handle>,
) -> Status {
    hsa_ext_image_create_with_layout(agent, description, data, permission, 0, 0, 0, image)
}

pub extern "C" fn hsa_ext_image_create_with_layout(
    _agent: Handle,
    description: Pointer<ImageDescription>,
    data: Address,
    _permission: u32,
    _layout: u32,
    row_pitch: u64,
    slice_pitch: u64,
    image: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        let gpu = &runtime.gpu;
        let layout = layout(gpu.processor(), description.read()?)?.with_pitches(row_pitch, slice_pitch)?;
        image.required()?.write(gpu.images.create(&gpu.memory, layout, data)?)
    })
}

pub extern "C" fn hsa_ext_image_destroy(_agent: Handle, image: Handle) -> Status {
    call(|runtime| runtime.gpu.images.all.remove(image).map(|_| runtime.gpu.memory.remove(image)))
}

/// A pitch that is too small stands for rows, or slices, with no gap between them.
fn in_host(base: Address, row_pitch: u64, slice_pitch: u64, [bytes, rows, _]: [u64; 3]) -> PitchedPointer {
    let row_pitch = row_pitch.max(bytes);
    PitchedPointer { base, row_pitch, slice_pitch: slice_pitch.max(row_pitch.saturating_mul(rows)) }
}

pub extern "C" fn hsa_ext_image_import(
    _agent: Handle,
    from: Address,
    row_pitch: u64,
    slice_pitch: u64,
    image: Handle,
    region: Pointer<ImageRegion>,
) -> Status {
    call(|runtime| {
        let (to, size) = runtime.gpu.images.all.get(image)?.part(region.read()?)?;
        Rectangles { to, from: in_host(from, row_pitch, slice_pitch, size), size }.copy(&runtime.gpu.memory)
    })
}

pub extern "C" fn hsa_ext_image_export(
    _agent: Handle,
    image: Handle,
    to: Address,
    row_pitch: u64,
    slice_pitch: u64,
    region: Pointer<ImageRegion>,
) -> Status {
    call(|runtime| {
        let (from, size) = runtime.gpu.images.all.get(image)?.part(region.read()?)?;
        Rectangles { to: in_host(to, row_pitch, slice_pitch, size), from, size }.copy(&runtime.gpu.memory)
    })
}

pub extern "C" fn hsa_ext_sampler_create_v2(
    _agent: Handle,
    description: Pointer<SamplerDescription>,
    sampler: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        let gpu = &runtime.gpu;
        sampler.required()?.write(gpu.images.create_sampler(
            &gpu.memory,
            gpu.processor(),
            description.read()?,
        )?)
    })
}

/// The older form, with one way of addressing for all axes.
pub extern "C" fn hsa_ext_sampler_create(
    _agent: Handle,
    description: Pointer<[u32; 3]>,
    sampler: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        let (gpu, [coordinates, filter, addressing]) = (&runtime.gpu, description.read()?);
        let description = SamplerDescription { coordinates, filter, addressing: [addressing; 3] };
        sampler.required()?.write(gpu.images.create_sampler(&gpu.memory, gpu.processor(), description)?)
    })
}

pub extern "C" fn hsa_ext_sampler_destroy(_agent: Handle, sampler: Handle) -> Status {
    call(|runtime| runtime.gpu.images.samplers.remove(sampler).map(|_| runtime.gpu.memory.remove(sampler)))
}
