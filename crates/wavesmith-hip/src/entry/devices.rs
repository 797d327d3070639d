//! The one device: its properties, limits and flags.

use super::call::call;
use crate::{
    abi::{OldProperties, Pointer, Properties, Text},
    error::{Error, Result, Status, require, valid},
    host::{Major, lock},
    properties::{PCI_BUS, attribute},
};
use std::{ffi::CStr, sync::atomic::Ordering::Relaxed};

pub fn check_device(device: i32) -> Result {
    require(device == 0, Error::InvalidDevice)
}

pub extern "C" fn hipInit(flags: u32) -> Status {
    call(|_| valid(flags == 0))
}

pub extern "C" fn hipRuntimeGetVersion(to: Pointer<i32>) -> Status {
    call(|_| to.write(Major::of_program().version_number()))
}

pub extern "C" fn hipGetDeviceCount(to: Pointer<i32>) -> Status {
    to.write_if_wanted(0);
    call(|_| to.write(1))
}

pub extern "C" fn hipGetDevice(to: Pointer<i32>) -> Status {
    call(|_| to.write(0))
}

pub extern "C" fn hipSetDevice(device: i32) -> Status {
    call(|_| check_device(device))
}

pub extern "C" fn hipSetValidDevices(devices: Pointer<i32>, count: i32) -> Status {
    call(|_| {
        devices
            .read_many(count.try_into().map_err(|_| Error::InvalidValue)?)?
            .into_iter()
            .try_for_each(check_device)
    })
}

pub extern "C" fn hipDeviceGet(to: Pointer<i32>, device: i32) -> Status {
    call(|_| check_device(device).and_then(|()| to.write(device)))
}

pub extern "C" fn hipChooseDevice(to: Pointer<i32>, wanted: Pointer<u8>) -> Status {
    call(|_| wanted.required().and_then(|_| to.write(0)))
}

pub extern "C" fn hipGetDevicePropertiesR0600(to: Pointer<Properties>, device: i32) -> Status {
    call(|runtime| check_device(device).and_then(|()| to.write(runtime.gpu().properties)))
}

pub extern "C" fn hipGetDeviceProperties(to: Pointer<OldProperties>, device: i32) -> Status {
    call(|runtime| {
        check_device(device)?;
        let (mut properties, version) =
            (OldProperties::from(&runtime.gpu().properties), runtime.gpu().processor().version());
        properties.gcn_arch =
            i32::from(version.major) * 100 + i32::from(version.minor) * 10 + i32::from(version.stepping);
        to.write(properties)
    })
}

pub extern "C" fn hipDeviceGetAttribute(to: Pointer<i32>, which: u32, device: i32) -> Status {
    call(|runtime| {
        check_device(device)?;
        to.write(
            attribute(&runtime.gpu().properties, runtime.gpu().processor(), which)
                .ok_or(Error::InvalidValue)?,
        )
    })
}

pub extern "C" fn hipDeviceComputeCapability(
    major: Pointer<i32>,
    minor: Pointer<i32>,
    device: i32,
) -> Status {
    call(|runtime| {
        check_device(device)?;
        major.write(runtime.gpu().properties.major)?;
        minor.write(runtime.gpu().properties.minor)
    })
}

pub extern "C" fn hipDeviceGetName(to: Pointer<u8>, size: i32, device: i32) -> Status {
    call(|runtime| {
        check_device(device)?;
        let name = CStr::from_bytes_until_nul(&runtime.gpu().properties.name).unwrap_or_default();
        to.write_text(size, &name.to_string_lossy())
    })
}

pub extern "C" fn hipDeviceGetUuid(to: Pointer<[u8; 16]>, device: i32) -> Status {
    call(|runtime| check_device(device).and_then(|()| to.write(runtime.gpu().properties.uuid)))
}

pub extern "C" fn hipDeviceGetPCIBusId(to: Pointer<u8>, size: i32, device: i32) -> Status {
    call(|_| check_device(device).and_then(|()| to.write_text(size, PCI_BUS)))
}

pub extern "C" fn hipDeviceGetByPCIBusId(to: Pointer<i32>, bus: Text) -> Status {
    call(|_| {
        valid(bus.to_string_lossy()?.starts_with(&PCI_BUS[..PCI_BUS.len() - 2])).and_then(|()| to.write(0))
    })
}

pub extern "C" fn hipDeviceTotalMem(to: Pointer<u64>, device: i32) -> Status {
    call(|runtime| check_device(device).and_then(|()| to.write(runtime.gpu().properties.total_global_mem)))
}

pub extern "C" fn hipDeviceSynchronize() -> Status {
    call(|runtime| runtime.synchronize())
}

pub extern "C" fn hipDeviceReset() -> Status {
    call(|runtime| {
        const FUNCTION: &str = "hipDeviceReset";
        // A failure is what a reset is for.
        let _ = runtime.scheduler.wait_for_all();
        let modules: Vec<_> = lock(&runtime.registry).modules.all.values().cloned().collect();
        for module in modules {
            let _ = module.unload(runtime.gpu(), FUNCTION);
        }
        runtime.streams().reset();
        runtime.arrays.forget_all(FUNCTION);
        runtime.objects.forget_all();
        runtime.gpu().memory.remove_all(FUNCTION);
        runtime.gpu().recover();
        runtime.device_flags.store(0, Relaxed);
        Ok(())
    })
}

pub extern "C" fn hipDeviceGetLimit(to: Pointer<u64>, limit: u32) -> Status {
    call(|runtime| to.write(*lock(&runtime.gpu().limits).get(limit as usize).ok_or(Error::UnsupportedLimit)?))
}

pub extern "C" fn hipDeviceSetLimit(limit: u32, value: u64) -> Status {
    const STACK: u32 = 0;
    const LARGEST_STACK: u64 = 128 << 10;
    call(|runtime| {
        valid(limit != STACK || value <= LARGEST_STACK)?;
        *lock(&runtime.gpu().limits).get_mut(limit as usize).ok_or(Error::UnsupportedLimit)? = value;
        Ok(())
    })
}

pub extern "C" fn hipGetDeviceFlags(to: Pointer<u32>) -> Status {
    call(|runtime| to.write(runtime.device_flags.load(Relaxed)))
}

/// Only the way to wait is kept, and there can be one at most.
pub extern "C" fn hipSetDeviceFlags(flags: u32) -> Status {
    let waiting = flags & 7;
    call(|runtime| {
        valid(flags < 32 && waiting.count_ones() <= 1).map(|()| runtime.device_flags.store(waiting, Relaxed))
    })
}

/// AMD's GPUs have one way to share out their caches and LDS, and ignore a wish for another.
pub extern "C" fn hipDeviceSetCacheConfig(preference: u32) -> Status {
    call(|_| valid(preference <= 3))
}

pub extern "C" fn hipDeviceGetCacheConfig(to: Pointer<u32>) -> Status {
    call(|_| to.write(0))
}

pub extern "C" fn hipDeviceSetSharedMemConfig(bank_size: u32) -> Status {
    call(|_| valid(bank_size <= 2))
}

pub extern "C" fn hipDeviceGetSharedMemConfig(to: Pointer<u32>) -> Status {
    const FOUR_BYTES: u32 = 1;
    call(|_| to.write(FOUR_BYTES))
}

pub extern "C" fn hipDeviceCanAccessPeer(to: Pointer<i32>, device: i32, peer: i32) -> Status {
    call(|_| check_device(device).and(check_device(peer)).and_then(|()| to.write(0)))
}

/// For the functions that need a second device.
pub extern "C" fn without_peer() -> Status {
    call(|_| Err(Error::InvalidDevice))
}

/// For the functions that only mark a place for a profiler.
pub extern "C" fn without_effect() -> Status {
    call(|_| Ok(()))
}
