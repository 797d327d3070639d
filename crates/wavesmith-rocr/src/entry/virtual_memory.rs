//! Reserving addresses, and mapping memory there.

use super::call::call;
use crate::{
    abi::{Address, Agent, Handle, Pointer},
    pools::Pool,
    status::Status,
};
use wavesmith_runtime::host::lock;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Grant {
    permission: u32,
    agent: Handle,
}

pub extern "C" fn hsa_amd_vmem_address_reserve(
    start: Pointer<Address>,
    size: u64,
    wanted: Address,
) -> Status {
    hsa_amd_vmem_address_reserve_align(start, size, wanted, 0)
}

/// The address that is wanted is only a hint.
pub extern "C" fn hsa_amd_vmem_address_reserve_align(
    start: Pointer<Address>,
    size: u64,
    _wanted: Address,
    alignment: u64,
) -> Status {
    call(|runtime| start.required()?.write(lock(&runtime.virtual_memory).reserve(size, alignment)?))
}

pub extern "C" fn hsa_amd_vmem_address_free(start: Address) -> Status {
    call(|runtime| lock(&runtime.virtual_memory).free(start))
}

pub extern "C" fn hsa_amd_vmem_handle_create(
    pool: Handle,
    size: u64,
    _kind: u32,
    _flags: u64,
    piece: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        let (piece, pool) = (piece.required()?, Pool::from_handle(pool)?);
        piece.write(lock(&runtime.virtual_memory).create(&runtime.gpu.memory, pool, size)?)
    })
}

pub extern "C" fn hsa_amd_vmem_handle_release(piece: Handle) -> Status {
    call(|runtime| lock(&runtime.virtual_memory).release(piece))
}

pub extern "C" fn hsa_amd_vmem_retain_alloc_handle(piece: Pointer<Handle>, address: Address) -> Status {
    call(|runtime| piece.required()?.write(lock(&runtime.virtual_memory).retain(address)?))
}

pub extern "C" fn hsa_amd_vmem_map(start: Address, size: u64, offset: u64, piece: Handle) -> Status {
    call(|runtime| lock(&runtime.virtual_memory).map(start, size, piece, offset))
}

pub extern "C" fn hsa_amd_vmem_unmap(start: Address, size: u64) -> Status {
    call(|runtime| lock(&runtime.virtual_memory).unmap(&runtime.gpu.memory, start, size))
}

/// The host can use mapped memory whatever it is granted.
pub extern "C" fn hsa_amd_vmem_set_access(
    start: Address,
    size: u64,
    grants: Pointer<Grant>,
    count: usize,
) -> Status {
    call(|runtime| {
        let mut for_gpu =
            grants.read_many(count)?.into_iter().filter(|grant| grant.agent == Agent::Gpu.handle());
        for_gpu.try_for_each(|grant| {
            lock(&runtime.virtual_memory).set_permission(&runtime.gpu.memory, start, size, grant.permission)
        })
    })
}

pub extern "C" fn hsa_amd_vmem_get_access(address: Address, permission: Pointer<u32>) -> Status {
    call(|runtime| permission.write(lock(&runtime.virtual_memory).permission(address)?))
}
