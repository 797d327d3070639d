//! Texture and surface objects. Each is a small allocation that holds the descriptors through which kernels read.

use crate::{
    abi::{Address, HOST_TO_DEVICE, Resource, ResourceView, Sampling, resource_type},
    allocation::Kind,
    arrays::{Array, Arrays, FOR_SURFACES, check_images, refuse, side},
    element::Element,
    error::{Error, Result, valid},
    gpu::Gpu,
    host::lock,
    properties::PITCH_ALIGNMENT,
    transfer::Transfer,
};
use std::{collections::HashMap, sync::Mutex};
use wavesmith::Diagnostic;
use wavesmith_emu::{
    AccessKind,
    image::{Addressing, Filter, Geometry, ImageLayout, Sampler},
};

/// What the program has asked for, and can read back.
#[derive(Clone, Copy)]
pub struct Texture {
    pub resource: Resource,
    pub sampling: Sampling,
    pub view: Option<ResourceView>,
    /// The bytes by which a reference's address was lowered, to align it.
    pub offset: u64,
}

/// By their addresses. A surface has no [`Texture`].
#[derive(Default)]
pub struct Objects(Mutex<HashMap<Address, Option<Texture>>>);

/// Makes the descriptors for one call.
pub struct Maker<'a> {
    pub gpu: &'a Gpu,
    pub arrays: &'a Arrays,
    pub function: &'static str,
}

impl Objects {
    pub fn add_texture(&self, maker: &Maker<'_>, texture: Texture) -> Result<Address> {
        check_images(maker.gpu, maker.function)?;
        let (image, sampler) = (maker.image(texture)?, maker.sampler(texture)?);
        self.add(maker, &[&image[..], &sampler.descriptor(maker.gpu.processor())].concat(), Some(texture))
    }

    pub fn add_surface(&self, maker: &Maker<'_>, resource: Resource) -> Result<Address> {
        check_images(maker.gpu, maker.function)?;
        valid(resource.kind == resource_type::ARRAY)?;
        let array = maker.array(resource)?;
        valid(array.description.flags == 0 || array.description.flags & FOR_SURFACES != 0)?;
        self.add(maker, &array.layout.descriptor(array.address).map_err(|_| Error::InvalidValue)?, None)
    }

    fn add(&self, maker: &Maker<'_>, words: &[u32], texture: Option<Texture>) -> Result<Address> {
        let (memory, size) = (&maker.gpu.memory, size_of_val(words) as u64);
        let address = memory.allocate(size, Kind::Pinned, 0, maker.function)?;
        let from = words.as_ptr().expose_provenance() as Address;
        Transfer::copy_1d(address, from, size, HOST_TO_DEVICE, maker.function)?.carry_out(memory, None)?;
        lock(&self.0).insert(address, texture);
        Ok(address)
    }

    pub fn texture(&self, object: Address) -> Result<Texture> {
        lock(&self.0).get(&object).copied().flatten().ok_or(Error::InvalidValue)
    }

    /// Reports an object that was destroyed before.
    pub fn destroy(&self, gpu: &Gpu, object: Address, function: &'static str) -> Result {
        let is_object = lock(&self.0).remove(&object).is_some();
        gpu.memory.check_free(object, function)?;
        valid(is_object).map(|()| gpu.memory.remove(object, function))
    }

    /// For when all memory is freed.
    pub fn forget_all(&self) {
        lock(&self.0).clear();
    }
}

impl Maker<'_> {
    fn array(&self, resource: Resource) -> Result<Array> {
        self.arrays.get(self.gpu, resource.array(), self.function).ok_or(Error::InvalidValue)
    }

    fn refuse(&self, why: &str, error: Error) -> Error {
        self.gpu.reports.tell(&Diagnostic::error(format!("{} failed: {why}", self.function)));
        error
    }

    fn ignore(&self, what: &str) {
        let message = format!("{} ignores {what}, as AMD's runtime does", self.function);
        self.gpu.reports.tell(&Diagnostic::warning(message));
    }

    fn image(&self, texture: Texture) -> Result<[u32; 12]> {
        let (layout, address) = match texture.resource.kind {
            resource_type::ARRAY => self.of_array(texture)?,
            resource_type::MIPMAPPED_ARRAY => return Err(Error::NotSupported),
            resource_type::LINEAR | resource_type::PITCHED => {
                (self.of_memory(texture)?, texture.resource.place)
            }
            _ => return Err(Error::InvalidValue),
        };
        layout.descriptor(address).map_err(|error| refuse(self.gpu, self.function, &error))
    }

    fn layout(
        &self,
        geometry: Geometry,
        element: Element,
        texture: Texture,
        size: [u32; 3],
    ) -> Result<ImageLayout> {
        ImageLayout::new(self.gpu.processor(), geometry, element.image_format(texture.sampling)?, size)
            .map_err(|error| refuse(self.gpu, self.function, &error))
    }

    fn of_array(&self, texture: Texture) -> Result<(ImageLayout, Address)> {
        let (array, view) = (self.array(texture.resource)?, texture.view.unwrap_or_default());
        let element = Element::of_view(view.format)?.unwrap_or(array.element);
        if element.size() != array.element.size() {
            return Err(self.refuse("its elements differ in size from the array's", Error::InvalidValue));
        }
        if view.layers[0] != 0 {
            self.ignore("the first layer of a view");
        }
        let has_slices = array.description.size[2] > 0;
        if has_slices && texture.sampling.filter != 0 && self.gpu.processor().name() == "gfx90a" {
            let why = "on gfx90a, AMD's runtime has no linear filter for volumes and layers";
            return Err(self.refuse(why, Error::NotSupported));
        }
        Ok((self.layout(array.layout.geometry(), element, texture, array.layout.size())?, array.address))
    }

    fn of_memory(&self, texture: Texture) -> Result<ImageLayout> {
        let Resource { kind, place, format, width, height, pitch } = texture.resource;
        let element = Element::of_channels(format)?;
        valid(texture.view.is_none() && place != 0)?;
        if !place.is_multiple_of(PITCH_ALIGNMENT) {
            let why = format!("a texture's address must be a multiple of {PITCH_ALIGNMENT}");
            return Err(self.refuse(&why, Error::InvalidValue));
        }
        let (layout, bytes) = if kind == resource_type::LINEAR {
            let elements = (width / element.size()).try_into().map_err(|_| Error::InvalidValue)?;
            (self.layout(Geometry::D1Buffer, element, texture, [elements, 1, 1])?, width)
        } else {
            valid(pitch != 0)?;
            let plane = self.layout(Geometry::D2, element, texture, [side(width), side(height), 1])?;
            let plane =
                plane.with_pitches(pitch, 0).map_err(|error| refuse(self.gpu, self.function, &error))?;
            (plane, (height - 1) * pitch + width * element.size())
        };
        match self.gpu.memory.check_access(place, bytes, AccessKind::Read, self.function)? {
            Some(_) => Ok(layout),
            None => Err(self.refuse("only the host can use that memory", Error::InvalidValue)),
        }
    }

    fn sampler(&self, Texture { resource, sampling, .. }: Texture) -> Result<Sampler> {
        if sampling.levels.anisotropy != 0 || sampling.levels.bias != 0.0 {
            let why = "AMD's runtime has no anisotropy, and no bias for mip levels";
            return Err(self.refuse(why, Error::NotSupported));
        }
        // Fetches from linear memory use no sampler.
        if resource.kind == resource_type::LINEAR {
            return Ok(Sampler::default());
        }
        let normalized = sampling.is_normalized != 0;
        let [x, y, z] = sampling.addressing.map(|mode| match mode {
            0 if normalized => Ok(Addressing::Repeat),
            2 if normalized => Ok(Addressing::MirroredRepeat),
            0..=2 => Ok(Addressing::ClampToEdge),
            3 => Ok(Addressing::ClampToBorder),
            _ => Err(Error::InvalidValue),
        });
        let addressing = [x?, y?, z?];
        if addressing.contains(&Addressing::ClampToBorder) && sampling.border != [0.0; 4] {
            self.ignore("the colour of a border");
        }
        let filter =
            *[Filter::Nearest, Filter::Linear].get(sampling.filter as usize).ok_or(Error::InvalidValue)?;
        Ok(Sampler { normalized, addressing, filter, ..Sampler::default() })
    }
}
