//! Texture and surface objects, in the runtime's terms and the driver's.

use super::call::call;
use crate::{
    abi::{
        Address, DriverResource, DriverSampling, Pointer, Resource, ResourceView, Sampling, resource_type,
    },
    element::Element,
    error::{Result, Status},
    runtime::Runtime,
    textures::Texture,
};

fn create(
    to: Pointer<Address>,
    view: Pointer<ResourceView>,
    function: &'static str,
    read: impl FnOnce() -> Result<(Resource, Sampling)>,
) -> Status {
    call(|runtime| {
        let (to, (resource, sampling)) = (to.required()?, read()?);
        let texture = Texture { resource, sampling, view: view.read().ok(), offset: 0 };
        to.write(runtime.objects.add_texture(&runtime.maker(function), texture)?)
    })
}

pub extern "C" fn hipCreateTextureObject(
    to: Pointer<Address>,
    resource: Pointer<Resource>,
    sampling: Pointer<Sampling>,
    view: Pointer<ResourceView>,
) -> Status {
    create(to, view, "hipCreateTextureObject", || Ok((resource.read()?, sampling.read()?)))
}

fn has_format(kind: u32) -> bool {
    matches!(kind, resource_type::LINEAR | resource_type::PITCHED)
}

pub extern "C" fn hipTexObjectCreate(
    to: Pointer<Address>,
    resource: Pointer<DriverResource>,
    sampling: Pointer<DriverSampling>,
    view: Pointer<ResourceView>,
) -> Status {
    create(to, view, "hipTexObjectCreate", || {
        let resource = resource.read()?.resource;
        let element = has_format(resource.kind).then(|| Element::of_driver(resource.format)).transpose()?;
        let format = element.map(Element::channel_format).unwrap_or_default();
        Ok((resource.with_format(format), sampling.read()?.into()))
    })
}

pub extern "C" fn hipCreateSurfaceObject(to: Pointer<Address>, resource: Pointer<Resource>) -> Status {
    call(|runtime| {
        let maker = runtime.maker("hipCreateSurfaceObject");
        to.required()?.write(runtime.objects.add_surface(&maker, resource.read()?)?)
    })
}

pub fn destroy(runtime: &'static Runtime, object: Address, function: &'static str) -> Result {
    if object == 0 {
        return Ok(());
    }
    runtime.when_idle(|| runtime.objects.destroy(runtime.gpu(), object, function))
}

pub extern "C" fn hipDestroyTextureObject(object: Address) -> Status {
    call(|runtime| destroy(runtime, object, "hipDestroyTextureObject"))
}

pub extern "C" fn hipTexObjectDestroy(object: Address) -> Status {
    call(|runtime| destroy(runtime, object, "hipTexObjectDestroy"))
}

pub extern "C" fn hipDestroySurfaceObject(object: Address) -> Status {
    call(|runtime| destroy(runtime, object, "hipDestroySurfaceObject"))
}

fn get<T>(to: Pointer<T>, object: Address, part: impl FnOnce(Texture) -> T) -> Status {
    call(|runtime| to.write(part(runtime.objects.texture(object)?)))
}

pub extern "C" fn hipGetTextureObjectResourceDesc(to: Pointer<Resource>, object: Address) -> Status {
    get(to, object, |texture| texture.resource)
}

pub extern "C" fn hipGetTextureObjectTextureDesc(to: Pointer<Sampling>, object: Address) -> Status {
    get(to, object, |texture| texture.sampling)
}

pub extern "C" fn hipGetTextureObjectResourceViewDesc(to: Pointer<ResourceView>, object: Address) -> Status {
    get(to, object, |texture| texture.view.unwrap_or_default())
}

pub extern "C" fn hipTexObjectGetResourceDesc(to: Pointer<DriverResource>, object: Address) -> Status {
    get(to, object, |Texture { resource, .. }| {
        let element = Element::of_channels(resource.format).ok().filter(|_| has_format(resource.kind));
        let format = element.map(Element::driver_format).unwrap_or_default();
        DriverResource { resource: resource.with_format(format), reserved: [0; 22], flags: 0 }
    })
}

pub extern "C" fn hipTexObjectGetTextureDesc(to: Pointer<DriverSampling>, object: Address) -> Status {
    get(to, object, |texture| texture.sampling.into())
}
