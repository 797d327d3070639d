//! The system, its agents, and the GPU's instruction set.

use super::call::call;
use crate::{
    abi::{Address, Agent, Handle, Pointer, UserData, Visitor, give, visit},
    properties::{self, ISA, LOADER_EXTENSION},
    status::{Error, Status, require, valid},
};

pub extern "C" fn hsa_system_get_info(attribute: u32, value: Pointer<u8>) -> Status {
    call(|runtime| give(properties::of_system(&runtime.gpu, attribute), value))
}

pub extern "C" fn hsa_iterate_agents(visitor: Visitor, data: UserData) -> Status {
    call(|_| visit(Agent::ALL.map(Agent::handle), visitor, data))
}

pub extern "C" fn hsa_agent_get_info(agent: Handle, attribute: u32, value: Pointer<u8>) -> Status {
    call(|runtime| give(properties::of_agent(&runtime.gpu, Agent::from_handle(agent)?, attribute), value))
}

pub extern "C" fn hsa_agent_iterate_isas(agent: Handle, visitor: Visitor, data: UserData) -> Status {
    call(|_| visit((Agent::from_handle(agent)? == Agent::Gpu).then_some(ISA), visitor, data))
}

pub extern "C" fn hsa_isa_get_info_alt(isa: Handle, attribute: u32, value: Pointer<u8>) -> Status {
    call(|runtime| {
        require(isa == ISA, Error::INVALID_ISA)?;
        give(properties::of_isa(&runtime.gpu, attribute), value)
    })
}

/// Of the loader's table there is only the first function. The others are null.
pub extern "C" fn hsa_system_get_major_extension_table(
    extension: u16,
    _version: u16,
    size: usize,
    table: Pointer<usize>,
) -> Status {
    call(|_| {
        valid(extension == LOADER_EXTENSION && size >= size_of::<usize>())?;
        table.write_many(&vec![0; size / size_of::<usize>()])?;
        table.cast::<extern "C" fn(_, _) -> _>().write(query_host_address)
    })
}

extern "C" fn query_host_address(address: Address, in_host: Pointer<Address>) -> Status {
    call(|runtime| {
        valid(runtime.gpu.memory.find(address).is_some())?;
        in_host.write(address)
    })
}
