//! Allocates and frees device, pinned and managed memory.

use super::call::call;
use crate::{
    abi::{Address, Extent, Pitched, Pointer},
    allocation::Kind,
    error::{Error, Result, Status, require, valid},
    properties::PITCH_ALIGNMENT,
    runtime::Runtime,
};

fn allocate(
    runtime: &Runtime,
    to: Pointer<Address>,
    size: u64,
    kind: Kind,
    flags: u32,
    function: &str,
) -> Result {
    to.write(0)?;
    runtime.streams().check_no_capture()?;
    to.write(runtime.gpu().memory.allocate(size, kind, flags, function)?)
}

pub extern "C" fn hipMalloc(to: Pointer<Address>, size: u64) -> Status {
    call(|runtime| allocate(runtime, to, size, Kind::Device, 0, "hipMalloc"))
}

pub extern "C" fn hipExtMallocWithFlags(to: Pointer<Address>, size: u64, flags: u32) -> Status {
    const SIGNAL_MEMORY: u32 = 2;
    let kind = if flags == SIGNAL_MEMORY { Kind::Pinned } else { Kind::Device };
    call(|runtime| {
        valid(flags <= 4).and_then(|()| allocate(runtime, to, size, kind, flags, "hipExtMallocWithFlags"))
    })
}

pub extern "C" fn hipHostMalloc(to: Pointer<Address>, size: u64, flags: u32) -> Status {
    const COHERENT_AND_NOT: u32 = 0xc000_0000;
    call(|runtime| {
        valid(flags & COHERENT_AND_NOT != COHERENT_AND_NOT)?;
        allocate(runtime, to, size, Kind::Pinned, flags, "hipHostMalloc")
    })
}

pub extern "C" fn hipMallocHost(to: Pointer<Address>, size: u64) -> Status {
    hipHostMalloc(to, size, 0)
}

pub extern "C" fn hipMallocManaged(to: Pointer<Address>, size: u64, flags: u32) -> Status {
    call(|runtime| {
        valid(matches!(flags, 1 | 2))?;
        allocate(runtime, to, size, Kind::Managed, flags, "hipMallocManaged")
    })
}

/// Gives the pitch.
fn allocate_rows(
    runtime: &Runtime,
    to: Pointer<Address>,
    Extent([width, height, depth]): Extent,
    function: &str,
) -> Result<u64> {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Error::OutOfMemory)?;
    allocate(runtime, to, pitch.saturating_mul(height).saturating_mul(depth), Kind::Device, 0, function)?;
    Ok(pitch)
}

pub extern "C" fn hipMallocPitch(
    to: Pointer<Address>,
    pitch: Pointer<u64>,
    width: u64,
    height: u64,
) -> Status {
    call(|runtime| {
        pitch.required()?.write(allocate_rows(runtime, to, Extent([width, height, 1]), "hipMallocPitch")?)
    })
}

pub extern "C" fn hipMalloc3D(to: Pointer<Pitched>, extent: Extent) -> Status {
    call(|runtime| {
        let pitch = allocate_rows(runtime, to.cast(), extent, "hipMalloc3D")?;
        to.write(Pitched { address: to.cast().read()?, pitch, width: extent.0[0], height: extent.0[1] })
    })
}

fn free(runtime: &'static Runtime, address: Address, function: &'static str) -> Result {
    if address == 0 {
        return Ok(());
    }
    runtime.streams().check_no_capture()?;
    let memory = &runtime.gpu().memory;
    runtime.when_idle(|| memory.check_free(address, function).map(|_| memory.remove(address, function)))
}

pub extern "C" fn hipFree(address: Address) -> Status {
    call(|runtime| free(runtime, address, "hipFree"))
}

pub extern "C" fn hipHostFree(address: Address) -> Status {
    call(|runtime| free(runtime, address, "hipHostFree"))
}

pub extern "C" fn hipHostRegister(address: Address, size: u64, flags: u32) -> Status {
    call(|runtime| runtime.gpu().memory.register(address, size, flags))
}

pub extern "C" fn hipHostUnregister(address: Address) -> Status {
    call(|runtime| {
        valid(address != 0)?;
        let found = runtime.gpu().memory.find(address);
        let is_registered = found.is_some_and(|it| it.kind == Kind::Registered && it.address() == address);
        require(is_registered, Error::HostMemoryNotRegistered)?;
        runtime.when_idle(|| {
            runtime.gpu().memory.remove(address, "hipHostUnregister");
            Ok(())
        })
    })
}

pub extern "C" fn hipMemGetInfo(free: Pointer<u64>, total: Pointer<u64>) -> Status {
    call(|runtime| {
        free.write_if_wanted(runtime.gpu().memory.free_bytes());
        total.write_if_wanted(runtime.gpu().properties.total_global_mem);
        Ok(())
    })
}
