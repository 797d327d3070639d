//! Binds texture references. That makes a texture object, and copies the reference to the variable that kernels read.
//!
//! So as in AMD's runtime, a later change to the reference has no effect until it is bound again.

use super::{arrays::find_array, call::call, textures::destroy};
use crate::{
    abi::{
        Address, ChannelFormat, DriverFormat, HOST_TO_DEVICE, Handle, PlaneDescription, Pointer, Resource,
        ResourceView, Text, TextureReference, resource_type,
    },
    arrays::check_images,
    element::Element,
    error::{Error, Result, Status, require, valid},
    host::lock,
    properties::PITCH_ALIGNMENT,
    runtime::Runtime,
    streams::NULL_STREAM,
    textures::Texture,
    transfer::{Reach, Transfer},
};

pub type Reference = Pointer<TextureReference>;

const SIZE: u64 = size_of::<TextureReference>() as u64;

fn unbind(runtime: &'static Runtime, reference: Reference, function: &'static str) -> Result {
    let old = reference.read()?;
    reference.write(TextureReference { object: 0, ..old })?;
    // A reset of the device destroys the object, and leaves the reference as it is.
    if runtime.objects.texture(old.object).is_ok() { destroy(runtime, old.object, function) } else { Ok(()) }
}

fn bind(
    runtime: &'static Runtime,
    reference: Reference,
    (resource, view, offset): (Resource, Option<ResourceView>, u64),
    function: &'static str,
) -> Result {
    let given = reference.read()?;
    check_images(runtime.gpu(), function)?;
    let variable = runtime.in_variable(reference.address(), 0, SIZE)?;
    unbind(runtime, reference, function)?;
    let texture = Texture { resource, sampling: given.sampling(), view, offset };
    let object = runtime.objects.add_texture(&runtime.maker(function), texture)?;
    reference.write(TextureReference { object, ..given })?;
    let copy = Transfer::copy_1d(variable, reference.address() as Address, SIZE, HOST_TO_DEVICE, function)?;
    runtime.transfer(copy, NULL_STREAM, Reach::Device)
}

/// An address that is not aligned is lowered, and the program must add `offset` to what it fetches.
fn bind_memory(
    runtime: &'static Runtime,
    reference: Reference,
    mut resource: Resource,
    offset: Pointer<u64>,
    function: &'static str,
) -> Result {
    let (excess, size) = (resource.place % PITCH_ALIGNMENT, Element::of_channels(resource.format)?.size());
    valid(excess == 0 || (!offset.is_null() && excess.is_multiple_of(size)))?;
    resource.place -= excess;
    let wider = if resource.kind == resource_type::LINEAR { excess } else { excess / size };
    resource.width = resource.width.saturating_add(wider);
    bind(runtime, reference, (resource, None, excess), function).map(|()| offset.write_if_wanted(excess))
}

fn linear(runtime: &Runtime, place: Address, format: ChannelFormat, size: u64) -> Resource {
    // It is the default of the size's argument.
    const TO_THE_END: u64 = u32::MAX as u64;
    let allocation = runtime.gpu().memory.find(place).filter(|_| size == TO_THE_END);
    let width = allocation.map_or(size, |it| size.min(it.addresses.end - place));
    Resource { kind: resource_type::LINEAR, place, format, width, ..Resource::default() }
}

fn bind_array(
    runtime: &'static Runtime,
    reference: Reference,
    array: Handle,
    element: Element,
    function: &'static str,
) -> Result {
    let size = find_array(runtime, array, function).map_err(|_| Error::InvalidValue)?.description.size;
    let resource = Resource { kind: resource_type::ARRAY, place: array as Address, ..Resource::default() };
    let view = ResourceView { format: element.view_format(), size, ..ResourceView::default() };
    bind(runtime, reference, (resource, Some(view), 0), function)
}

pub extern "C" fn hipBindTexture(
    offset: Pointer<u64>,
    reference: Reference,
    address: Address,
    format: Pointer<ChannelFormat>,
    size: u64,
) -> Status {
    call(|runtime| {
        bind_memory(
            runtime,
            reference,
            linear(runtime, address, format.read()?, size),
            offset,
            "hipBindTexture",
        )
    })
}

pub extern "C" fn hipBindTexture2D(
    offset: Pointer<u64>,
    reference: Reference,
    place: Address,
    format: Pointer<ChannelFormat>,
    width: u64,
    height: u64,
    pitch: u64,
) -> Status {
    call(|runtime| {
        let resource =
            Resource { kind: resource_type::PITCHED, place, format: format.read()?, width, height, pitch };
        bind_memory(runtime, reference, resource, offset, "hipBindTexture2D")
    })
}

pub extern "C" fn hipBindTextureToArray(
    reference: Reference,
    array: Handle,
    format: Pointer<ChannelFormat>,
) -> Status {
    call(|runtime| {
        bind_array(runtime, reference, array, Element::of_channels(format.read()?)?, "hipBindTextureToArray")
    })
}

pub extern "C" fn hipUnbindTexture(reference: Reference) -> Status {
    call(|runtime| unbind(runtime, reference, "hipUnbindTexture"))
}

pub extern "C" fn hipTexRefSetAddress(
    offset: Pointer<u64>,
    reference: Reference,
    address: Address,
    size: u64,
) -> Status {
    call(|runtime| {
        let TextureReference { format, channels, .. } = reference.read()?;
        let format = Element::of_driver(DriverFormat { format, channels })?.channel_format();
        bind_memory(runtime, reference, linear(runtime, address, format, size), offset, "hipTexRefSetAddress")
    })
}

pub extern "C" fn hipTexRefSetAddress2D(
    reference: Reference,
    description: Pointer<PlaneDescription>,
    place: Address,
    pitch: u64,
) -> Status {
    call(|runtime| {
        let PlaneDescription { size: [width, height], format } = description.read()?;
        let format = Element::of_driver(format)?.channel_format();
        let resource = Resource { kind: resource_type::PITCHED, place, format, width, height, pitch };
        bind_memory(runtime, reference, resource, Pointer::NULL, "hipTexRefSetAddress2D")
    })
}

pub extern "C" fn hipTexRefSetArray(reference: Reference, array: Handle, flags: u32) -> Status {
    const FUNCTION: &str = "hipTexRefSetArray";
    const OVERRIDE_FORMAT: u32 = 1;
    call(|runtime| {
        valid(flags == OVERRIDE_FORMAT)?;
        let element = find_array(runtime, array, FUNCTION).map_err(|_| Error::InvalidValue)?.element;
        let DriverFormat { format, channels } = element.driver_format();
        reference.write(TextureReference { format, channels, ..reference.read()? })?;
        bind_array(runtime, reference, array, element, FUNCTION)
    })
}

/// The host's reference is the symbol itself.
pub extern "C" fn hipGetTextureReference(to: Pointer<Handle>, symbol: Handle) -> Status {
    call(|runtime| {
        let to = to.required()?;
        check_images(runtime.gpu(), "hipGetTextureReference")?;
        valid(runtime.variable(symbol).is_ok_and(|(_, size)| size == SIZE)).and_then(|()| to.write(symbol))
    })
}

/// A module has no reference in the host, so one is made. The program may keep it for as long as it runs.
pub extern "C" fn hipModuleGetTexRef(to: Pointer<Handle>, module: Handle, name: Text) -> Status {
    const CLAMP: u32 = 1;
    const FLOAT: u32 = 0x20;
    call(|runtime| {
        let (to, name) = (to.required()?, name.read()?);
        valid(!name.is_empty())?;
        let symbol = lock(&runtime.registry).symbol(module, name.into())?;
        check_images(runtime.gpu(), "hipModuleGetTexRef")?;
        let variable = symbol.module.loaded(runtime.gpu())?.variable(&name.to_string_lossy());
        require(variable.is_some_and(|(_, size)| size == SIZE), Error::NotFound)?;
        let first = TextureReference {
            read_mode: 1,
            addressing: [CLAMP; 3],
            channels: 1,
            format: FLOAT,
            ..TextureReference::default()
        };
        let make = || std::ptr::from_mut(Box::leak(Box::new(first))).expose_provenance();
        to.write(lock(&runtime.registry).variable_in_host(symbol, make))
    })
}
