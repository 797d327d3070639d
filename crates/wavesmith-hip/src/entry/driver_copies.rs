//! Copies in two and three dimensions, in the driver's terms.

use super::{
    arrays::find_array,
    copies::{transfer_later, transfer_now},
};
use crate::{
    abi::{
        BY_ADDRESSES, CopyParameters, CopySide, DriverCopy2D, DriverCopy3D, DriverMemory, DriverSide2D,
        DriverSide3D, Extent, Handle, Pitched, Pointer,
    },
    array_copy::{Unit, rescale},
    error::{Result, Status, valid},
    host::Major,
    runtime::Runtime,
    streams::NULL_STREAM,
    transfer::Transfer,
};

/// The `hipMemoryType` of the host's memory, the device's, and an array.
fn memory_types() -> [u32; 3] {
    if Major::of_program() == Major::V5 { [0, 1, 2] } else { [1, 2, 10] }
}

fn driver_side<Size: Into<u64>>(
    side: DriverSide3D<Size>,
    Extent([width, height, _]): Extent,
) -> Result<CopySide> {
    let DriverMemory { memory_type, host, device, array } = side.memory;
    let [host_type, _, array_type] = memory_types();
    let (position, pitch, rows) = (side.position.map(Into::into), side.pitch.into(), side.height.into());
    if memory_type == array_type {
        return valid(array != 0).map(|()| CopySide {
            array,
            position: Extent(position),
            ..CopySide::default()
        });
    }
    // Zero stands for rows and layers with nothing between them.
    let memory = Pitched {
        address: if memory_type == host_type { host } else { device },
        pitch: if pitch == 0 { position[0].saturating_add(width) } else { pitch },
        width: 0,
        height: if rows == 0 { position[1].saturating_add(height) } else { rows },
    };
    Ok(CopySide { array: 0, position: Extent(position), memory })
}

fn driver_copy<Size: Into<u64>>(
    runtime: &Runtime,
    copy: DriverCopy3D<Size>,
    function: &'static str,
) -> Result<Transfer> {
    let extent = Extent(copy.extent.map(Into::into));
    let (from, to) = (driver_side(copy.from, extent)?, driver_side(copy.to, extent)?);
    runtime.copy(CopyParameters { from, to, extent, kind: BY_ADDRESSES }, Unit::Bytes, function)
}

pub fn driver_copy_3d(runtime: &Runtime, copy: Pointer<DriverCopy3D<u64>>) -> Result<Transfer> {
    match Major::of_program() {
        Major::V5 => driver_copy(runtime, copy.cast::<DriverCopy3D<u32>>().read()?, "hipDrvMemcpy3D"),
        _ => driver_copy(runtime, copy.read()?, "hipDrvMemcpy3D"),
    }
}

/// The same copy, as the driver would describe it.
pub fn for_driver(runtime: &Runtime, copy: CopyParameters, function: &str) -> Result<DriverCopy3D<u64>> {
    let element_size = match [copy.from.array, copy.to.array].into_iter().find(|array| *array != 0) {
        Some(array) => find_array(runtime, array, function)?.element.size(),
        None => 1,
    };
    let (copy, [host_type, device_type, array_type]) =
        (rescale(copy, |it| it * element_size), memory_types());
    let [from, to] = [copy.from, copy.to].map(|CopySide { array, position, memory }| {
        let is_on_device = runtime.gpu().memory.find(memory.address).is_some_and(|it| it.kind.is_on_device());
        let (memory_type, host, device) = match (array, is_on_device) {
            (0, false) => (host_type, memory.address, 0),
            (0, true) => (device_type, 0, memory.address),
            _ => (array_type, 0, 0),
        };
        DriverSide3D {
            position: position.0,
            level_of_detail: 0,
            memory: DriverMemory { memory_type, host, device, array },
            pitch: memory.pitch,
            height: memory.height,
        }
    });
    Ok(DriverCopy3D { from, to, extent: copy.extent.0 })
}

fn driver_copy_2d(runtime: &Runtime, copy: Pointer<DriverCopy2D>) -> Result<Transfer> {
    let DriverCopy2D { from, to, extent: [width, height] } = copy.read()?;
    let [from, to] = [from, to].map(|DriverSide2D { position: [x, y], memory, pitch }| DriverSide3D {
        position: [x, y, 0],
        level_of_detail: 0,
        memory,
        pitch,
        height: 0,
    });
    driver_copy(runtime, DriverCopy3D { from, to, extent: [width, height, 1] }, "hipMemcpyParam2D")
}

pub extern "C" fn hipMemcpyParam2D(copy: Pointer<DriverCopy2D>) -> Status {
    transfer_now(NULL_STREAM, |runtime| driver_copy_2d(runtime, copy))
}

pub extern "C" fn hipMemcpyParam2DAsync(copy: Pointer<DriverCopy2D>, stream: Handle) -> Status {
    transfer_later(stream, |runtime| driver_copy_2d(runtime, copy))
}

pub extern "C" fn hipDrvMemcpy3D(copy: Pointer<DriverCopy3D<u64>>) -> Status {
    transfer_now(NULL_STREAM, |runtime| driver_copy_3d(runtime, copy))
}

pub extern "C" fn hipDrvMemcpy3DAsync(copy: Pointer<DriverCopy3D<u64>>, stream: Handle) -> Status {
    transfer_later(stream, |runtime| driver_copy_3d(runtime, copy))
}
