//! Memory pools, and allocation in a stream's order.

use super::{call::call, devices::check_device};
use crate::{
    abi::{Address, Handle, Location, Pointer, PoolProperties},
    allocation::{Allocation, Kind},
    error::{Error, Result, Status, require, valid},
    host::lock,
    pools::{self, Pool},
    runtime::Runtime,
    work::Work,
};
use std::sync::{Arc, atomic::Ordering::Relaxed};

fn pool(runtime: &Runtime, handle: Handle) -> Result<Arc<Pool>> {
    lock(&runtime.pools).get(handle).cloned()
}

/// It can be used at once, so that later nodes and copies can be checked against it.
pub fn allocate_from(
    runtime: &Runtime,
    pool: Arc<Pool>,
    size: u64,
    function: &str,
) -> Result<Arc<Allocation>> {
    let memory = &runtime.gpu().memory;
    let allocation = Arc::new(Allocation {
        pool: Some(pool),
        ..memory.reserve(size, Kind::Device, memory.new_name(function))?
    });
    memory.add(&allocation).map(|()| allocation)
}

fn allocate_in_stream(
    runtime: &'static Runtime,
    to: Pointer<Address>,
    size: u64,
    from: Handle,
    stream: Handle,
) -> Result {
    to.write(0)?;
    let is_captured =
        runtime.with_stream(stream).map(|(streams, stream)| streams.capture_of(stream).is_some())?;
    if size == 0 {
        return Ok(());
    }
    let pool = if is_captured { runtime.graph_pool.clone() } else { pool(runtime, from)? };
    if !pool.has_room_for(size) {
        // What the stream is yet to free would be reused on a GPU.
        let submitted =
            runtime.with_stream(stream).and_then(|(mut streams, stream)| streams.submitted(stream))?;
        runtime.scheduler.wait(&submitted)?;
        require(pool.has_room_for(size), Error::OutOfMemory)?;
    }
    let allocation = allocate_from(runtime, pool, size, "hipMallocAsync")?;
    if is_captured {
        runtime.submit(stream, Work::Allocate(allocation.clone()))?;
    }
    to.write(allocation.address())
}

pub extern "C" fn hipMallocAsync(to: Pointer<Address>, size: u64, stream: Handle) -> Status {
    call(|runtime| allocate_in_stream(runtime, to, size, runtime.current_pool.load(Relaxed), stream))
}

pub extern "C" fn hipMallocFromPoolAsync(
    to: Pointer<Address>,
    size: u64,
    pool: Handle,
    stream: Handle,
) -> Status {
    call(|runtime| allocate_in_stream(runtime, to, size, pool, stream))
}

pub extern "C" fn hipFreeAsync(address: Address, stream: Handle) -> Status {
    call(|runtime| {
        if address == 0 {
            return Ok(());
        }
        runtime.gpu().memory.check_free(address, "hipFreeAsync")?;
        runtime.submit(stream, Work::Free(address)).map(drop)
    })
}

pub extern "C" fn hipDeviceGetDefaultMemPool(to: Pointer<Handle>, device: i32) -> Status {
    call(|runtime| check_device(device).and_then(|()| to.write(runtime.default_pool)))
}

pub extern "C" fn hipDeviceGetMemPool(to: Pointer<Handle>, device: i32) -> Status {
    call(|runtime| check_device(device).and_then(|()| to.write(runtime.current_pool.load(Relaxed))))
}

pub extern "C" fn hipDeviceSetMemPool(device: i32, handle: Handle) -> Status {
    call(|runtime| {
        check_device(device).and(pool(runtime, handle)).map(|_| runtime.current_pool.store(handle, Relaxed))
    })
}

pub extern "C" fn hipMemPoolCreate(to: Pointer<Handle>, properties: Pointer<PoolProperties>) -> Status {
    call(|runtime| {
        let properties = properties.read()?;
        valid(properties.is_for_device())?;
        to.required()?.write(lock(&runtime.pools).add(Pool::with_limit(properties.most_bytes).into()))
    })
}

pub extern "C" fn hipMemPoolDestroy(handle: Handle) -> Status {
    call(|runtime| {
        valid(handle != runtime.default_pool)?;
        lock(&runtime.pools).remove(handle)?;
        let _ = runtime.current_pool.compare_exchange(handle, runtime.default_pool, Relaxed, Relaxed);
        Ok(())
    })
}

/// A pool keeps nothing to trim, and the one device can always reach it.
pub extern "C" fn hipMemPoolTrimTo(handle: Handle) -> Status {
    call(|runtime| pool(runtime, handle).map(drop))
}

pub extern "C" fn hipMemPoolGetAccess(
    to: Pointer<u32>,
    handle: Handle,
    location: Pointer<Location>,
) -> Status {
    const READ_AND_WRITE: u32 = 3;
    call(|runtime| {
        pool(runtime, handle).and(valid(location.read()?.id == 0)).and_then(|()| to.write(READ_AND_WRITE))
    })
}

pub extern "C" fn hipMemPoolGetAttribute(handle: Handle, attribute: u32, to: Pointer<u64>) -> Status {
    call(|runtime| {
        let value = pool(runtime, handle)?.attribute(attribute)?;
        if attribute < pools::RELEASE_THRESHOLD { to.cast().write(value as u32) } else { to.write(value) }
    })
}

pub extern "C" fn hipMemPoolSetAttribute(handle: Handle, attribute: u32, value: Pointer<u64>) -> Status {
    call(|runtime| {
        let value = if attribute < pools::RELEASE_THRESHOLD {
            value.cast::<u32>().read()?.into()
        } else {
            value.read()?
        };
        pool(runtime, handle)?.set_attribute(attribute, value)
    })
}

/// The pool's attribute for a `hipGraphMemAttributeType`.
fn of_graphs(attribute: u32) -> u32 {
    let all = [pools::USED_NOW, pools::USED_AT_MOST, pools::RESERVED_NOW, pools::RESERVED_AT_MOST];
    all.get(attribute as usize).copied().unwrap_or(0)
}

pub extern "C" fn hipDeviceGetGraphMemAttribute(device: i32, attribute: u32, to: Pointer<u64>) -> Status {
    call(|runtime| {
        check_device(device).and_then(|()| to.write(runtime.graph_pool.attribute(of_graphs(attribute))?))
    })
}

pub extern "C" fn hipDeviceSetGraphMemAttribute(device: i32, attribute: u32, value: Pointer<u64>) -> Status {
    call(|runtime| {
        check_device(device)
            .and_then(|()| runtime.graph_pool.set_attribute(of_graphs(attribute), value.read()?))
    })
}
