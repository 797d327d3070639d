//! Pools, allocations and locked memory.

use super::call::call;
use crate::{
    abi::{Address, Agent, Handle, Pointer, PointerInfo, UserData, Visitor, give, visit},
    memory::{Allocation, Origin},
    pools::Pool,
    status::{Status, valid},
};

pub extern "C" fn hsa_amd_agent_iterate_memory_pools(
    agent: Handle,
    visitor: Visitor,
    data: UserData,
) -> Status {
    call(|_| visit(Pool::all_of(Agent::from_handle(agent)?).map(|pool| pool as Handle), visitor, data))
}

/// Unlike pools, an agent's regions include the others' that it can use.
pub extern "C" fn hsa_agent_iterate_regions(agent: Handle, visitor: Visitor, data: UserData) -> Status {
    call(|_| {
        let agent = Agent::from_handle(agent)?;
        let owners = [Agent::Gpu, Agent::Cpu].into_iter().filter(|&it| agent == Agent::Gpu || it == agent);
        visit(owners.flat_map(Pool::all_of).map(|pool| pool as Handle), visitor, data)
    })
}

pub extern "C" fn hsa_amd_memory_pool_get_info(pool: Handle, attribute: u32, value: Pointer<u8>) -> Status {
    call(|runtime| give(Pool::from_handle(pool)?.attribute(runtime.gpu.processor(), attribute), value))
}

pub extern "C" fn hsa_amd_agent_memory_pool_get_info(
    agent: Handle,
    pool: Handle,
    attribute: u32,
    value: Pointer<u8>,
) -> Status {
    call(|_| give(Pool::from_handle(pool)?.attribute_for(Agent::from_handle(agent)?, attribute), value))
}

pub extern "C" fn hsa_memory_allocate(pool: Handle, size: u64, address: Pointer<Address>) -> Status {
    call(|runtime| address.required()?.write(runtime.gpu.memory.allocate(Pool::from_handle(pool)?, size)?))
}

pub extern "C" fn hsa_amd_memory_pool_allocate(
    pool: Handle,
    size: u64,
    _flags: u32,
    address: Pointer<Address>,
) -> Status {
    hsa_memory_allocate(pool, size, address)
}

pub extern "C" fn hsa_memory_free(address: Address) -> Status {
    call(|runtime| if address == 0 { Ok(()) } else { runtime.gpu.memory.free(address) })
}

pub extern "C" fn hsa_amd_memory_lock(
    start: Address,
    size: u64,
    _agents: usize,
    _agent_count: i32,
    address: Pointer<Address>,
) -> Status {
    call(|runtime| address.required()?.write(runtime.gpu.memory.lock(start, size)?))
}

pub extern "C" fn hsa_amd_memory_lock_to_pool(
    start: Address,
    size: u64,
    agents: usize,
    agent_count: i32,
    _pool: Handle,
    _flags: u32,
    address: Pointer<Address>,
) -> Status {
    hsa_amd_memory_lock(start, size, agents, agent_count, address)
}

pub extern "C" fn hsa_amd_memory_unlock(start: Address) -> Status {
    call(|runtime| runtime.gpu.memory.unlock(start))
}

pub extern "C" fn hsa_amd_pointer_info(
    address: Address,
    info: Pointer<u8>,
    allocate: Option<extern "C" fn(usize) -> Pointer<Handle>>,
    agent_count: Pointer<u32>,
    agents: Pointer<Pointer<Handle>>,
) -> Status {
    call(|runtime| {
        let size = info.cast::<u32>().read()?.min(size_of::<PointerInfo>() as u32);
        valid(size > 0)?;
        let found = runtime.gpu.memory.find(address);
        let known = PointerInfo { size, ..found.as_ref().map(describe).unwrap_or_default() };
        info.write_many(&bytemuck::bytes_of(&known)[..size as usize])?;
        if let Some(allocate) = allocate.filter(|_| found.is_some() && !agents.is_null()) {
            let list = allocate(size_of::<Handle>());
            list.write(Agent::Gpu.handle())?;
            agent_count.write(1)?;
            agents.write(list)?;
        }
        Ok(())
    })
}

fn describe(allocation: &Allocation) -> PointerInfo {
    const ALLOCATED: u32 = 1;
    const LOCKED: u32 = 2;
    const MAPPED: u32 = 6;
    let (kind, pool) = match allocation.origin {
        Origin::Pool(pool) => (ALLOCATED, pool),
        Origin::Mapped => (MAPPED, Pool::Device),
        Origin::Own => (ALLOCATED, Pool::Device),
        Origin::Locked(_) => (LOCKED, Pool::HostFine),
    };
    PointerInfo {
        kind,
        agent_base: allocation.addresses.start,
        host_base: allocation.host_start(),
        bytes: allocation.size(),
        owner: pool.owner().handle(),
        flags: pool.flags(),
        is_registered: 1,
        ..PointerInfo::default()
    }
}
