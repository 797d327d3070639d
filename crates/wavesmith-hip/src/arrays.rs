//! Arrays: the device's memory, laid out as an image, and known to the program only by a handle.

use crate::{
    abi::{Address, ArrayDescription, ArrayHeader, Handle, Sampling},
    allocation::Kind,
    element::Element,
    error::{Error, Result, valid},
    gpu::Gpu,
    host::lock,
};
use std::{collections::HashMap, sync::Mutex};
use wavesmith::Diagnostic;
use wavesmith_emu::image::{Geometry, ImageError, ImageLayout};

pub const LAYERED: u32 = 1;
pub const FOR_SURFACES: u32 = 2;
const FOR_GATHER: u32 = 8;

#[derive(Clone, Copy)]
pub struct Array {
    pub description: ArrayDescription,
    pub element: Element,
    pub layout: ImageLayout,
    pub address: Address,
}

struct Entry {
    array: Array,
    /// What reports call it.
    name: String,
    freed_by: Option<&'static str>,
}

/// A freed array keeps its entry and its header, so that its handle is never that of another.
#[derive(Default)]
pub struct Arrays(Mutex<HashMap<Handle, Entry>>);

/// Tells why a function cannot make an image.
pub fn refuse(gpu: &Gpu, function: &str, error: &ImageError) -> Error {
    gpu.reports.tell(&Diagnostic::error(format!("{function} failed: {error}")));
    if matches!(error, ImageError::Processor(_)) { Error::NotSupported } else { Error::InvalidValue }
}

pub fn check_images(gpu: &Gpu, function: &str) -> Result {
    ImageLayout::check_processor(gpu.processor()).map_err(|error| refuse(gpu, function, &error))
}

/// For a size that an image may not be able to have.
pub fn side(size: u64) -> u32 {
    size.try_into().unwrap_or(u32::MAX)
}

/// AMD's runtime has no cubes.
fn geometry_of(
    ArrayDescription { size: [width, height, depth], flags, .. }: ArrayDescription,
) -> Result<Geometry> {
    valid(width > 0 && flags & !(LAYERED | FOR_SURFACES | FOR_GATHER) == 0)?;
    let geometry = match (flags & LAYERED != 0, height > 0, depth > 0) {
        (false, false, false) => Geometry::D1,
        (false, true, false) => Geometry::D2,
        (false, true, true) => Geometry::D3,
        (true, false, true) => Geometry::D1Array,
        (true, true, true) => Geometry::D2Array,
        _ => return Err(Error::InvalidValue),
    };
    valid(flags & FOR_GATHER == 0 || geometry == Geometry::D2).map(|()| geometry)
}

impl Arrays {
    pub fn create(&self, gpu: &Gpu, description: ArrayDescription, function: &str) -> Result<Handle> {
        let (element, geometry) = (Element::of_driver(description.format)?, geometry_of(description)?);
        let (format, size) = (element.image_format(Sampling::default())?, description.size.map(side));
        let layout = ImageLayout::new(gpu.processor(), geometry, format, size.map(|side| side.max(1)))
            .map_err(|error| refuse(gpu, function, &error))?;
        let address = gpu.memory.allocate(layout.byte_size(), Kind::Device, 0, function)?;
        let header = Box::leak(Box::new(ArrayHeader {
            data: address,
            channel_format: element.channel_format(),
            kind: description.flags,
            size,
            format: description.format,
            unused: [0; 2],
        }));
        let handle = std::ptr::from_mut(header).expose_provenance();
        let name = gpu.memory.find(address).map(|it| it.name.clone()).unwrap_or_default();
        let array = Array { description, element, layout, address };
        lock(&self.0).insert(handle, Entry { array, name, freed_by: None });
        Ok(handle)
    }

    /// Reports a handle that is not null, and is no array or one that was freed.
    pub fn get(&self, gpu: &Gpu, handle: Handle, function: &str) -> Option<Array> {
        let problem = match lock(&self.0).get(&handle) {
            Some(Entry { array, freed_by: None, .. }) => return Some(*array),
            Some(Entry { name, freed_by: Some(freer), .. }) => format!("{name}, which was freed by {freer}"),
            None if handle == 0 => return None,
            None => format!("{handle:#x}, which is no array"),
        };
        gpu.reports.misuse(&Diagnostic::error(format!("{function} was given {problem}")));
        None
    }

    pub fn free(&self, gpu: &Gpu, handle: Handle, function: &'static str) -> Result {
        let array = self.get(gpu, handle, function).ok_or(Error::ContextIsDestroyed)?;
        lock(&self.0).entry(handle).and_modify(|entry| entry.freed_by = Some(function));
        gpu.memory.remove(array.address, function);
        Ok(())
    }

    /// For when all memory is freed.
    pub fn forget_all(&self, function: &'static str) {
        lock(&self.0).values_mut().for_each(|entry| _ = entry.freed_by.get_or_insert(function));
    }
}
