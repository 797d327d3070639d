//! Makes, describes and frees arrays.

use super::{call::call, devices::check_device};
use crate::{
    abi::{ArrayDescription, ChannelFormat, Extent, Handle, PlaneDescription, Pointer},
    arrays::Array,
    element::Element,
    error::{Error, Result, Status, valid},
    runtime::Runtime,
};

pub extern "C" fn hipCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, kind: u32) -> ChannelFormat {
    ChannelFormat { bits: [x, y, z, w], kind }
}

fn create(
    to: Pointer<Handle>,
    function: &str,
    describe: impl FnOnce() -> Result<ArrayDescription>,
) -> Status {
    call(|runtime| {
        let (to, description) = (to.required()?, describe()?);
        runtime.streams().check_no_capture()?;
        to.write(runtime.arrays.create(runtime.gpu(), description, function)?)
    })
}

fn describe(format: Pointer<ChannelFormat>, size: [u64; 3], flags: u32) -> Result<ArrayDescription> {
    Ok(ArrayDescription { size, format: Element::of_channels(format.read()?)?.driver_format(), flags })
}

pub extern "C" fn hipMallocArray(
    to: Pointer<Handle>,
    format: Pointer<ChannelFormat>,
    width: u64,
    height: u64,
    flags: u32,
) -> Status {
    create(to, "hipMallocArray", || describe(format, [width, height, 0], flags))
}

pub extern "C" fn hipMalloc3DArray(
    to: Pointer<Handle>,
    format: Pointer<ChannelFormat>,
    size: Extent,
    flags: u32,
) -> Status {
    create(to, "hipMalloc3DArray", || describe(format, size.0, flags))
}

pub extern "C" fn hipArrayCreate(to: Pointer<Handle>, description: Pointer<PlaneDescription>) -> Status {
    create(to, "hipArrayCreate", || {
        let PlaneDescription { size: [width, height], format } = description.read()?;
        Ok(ArrayDescription { size: [width, height, 0], format, flags: 0 })
    })
}

pub extern "C" fn hipArray3DCreate(to: Pointer<Handle>, description: Pointer<ArrayDescription>) -> Status {
    create(to, "hipArray3DCreate", || description.read())
}

fn free(array: Handle, function: &'static str) -> Status {
    call(|runtime| {
        valid(array != 0)?;
        runtime.streams().check_no_capture()?;
        runtime.when_idle(|| runtime.arrays.free(runtime.gpu(), array, function))
    })
}

pub extern "C" fn hipFreeArray(array: Handle) -> Status {
    free(array, "hipFreeArray")
}

pub extern "C" fn hipArrayDestroy(array: Handle) -> Status {
    free(array, "hipArrayDestroy")
}

pub fn find_array(runtime: &Runtime, array: Handle, function: &str) -> Result<Array> {
    runtime.arrays.get(runtime.gpu(), array, function).ok_or(Error::InvalidHandle)
}

pub extern "C" fn hipGetChannelDesc(to: Pointer<ChannelFormat>, array: Handle) -> Status {
    call(|runtime| {
        to.required()?.write(find_array(runtime, array, "hipGetChannelDesc")?.element.channel_format())
    })
}

pub extern "C" fn hipArrayGetInfo(
    format: Pointer<ChannelFormat>,
    size: Pointer<Extent>,
    flags: Pointer<u32>,
    array: Handle,
) -> Status {
    call(|runtime| {
        let array = find_array(runtime, array, "hipArrayGetInfo")?;
        format.write_if_wanted(array.element.channel_format());
        size.write_if_wanted(Extent(array.description.size));
        flags.write_if_wanted(array.description.flags);
        Ok(())
    })
}

pub extern "C" fn hipArrayGetDescriptor(to: Pointer<PlaneDescription>, array: Handle) -> Status {
    call(|runtime| {
        let ArrayDescription { size: [width, height, _], format, .. } =
            find_array(runtime, array, "hipArrayGetDescriptor")?.description;
        to.write(PlaneDescription { size: [width, height], format })
    })
}

pub extern "C" fn hipArray3DGetDescriptor(to: Pointer<ArrayDescription>, array: Handle) -> Status {
    call(|runtime| to.write(find_array(runtime, array, "hipArray3DGetDescriptor")?.description))
}

/// AMD's runtime takes the device's limit for a number of bytes.
pub extern "C" fn hipDeviceGetTexture1DLinearMaxWidth(
    to: Pointer<u64>,
    format: Pointer<ChannelFormat>,
    device: i32,
) -> Status {
    call(|runtime| {
        let (to, element) = (to.required()?, Element::of_channels(format.read()?)?);
        check_device(device)?;
        to.write(runtime.gpu().properties.image_limits.texture_1d_linear as u64 / element.size())
    })
}
