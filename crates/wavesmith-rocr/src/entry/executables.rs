//! Code objects, executables and symbols.

use super::call::call;
use crate::{
    abi::{Agent, Handle, Pointer, Text, UserData, give},
    status::{Error, Status, require, result_of, valid},
    table::new_handle,
};
use std::{fs, sync::Mutex};
use wavesmith_runtime::host::lock;

pub extern "C" fn hsa_code_object_reader_create_from_memory(
    file: Pointer<u8>,
    size: usize,
    reader: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        valid(size > 0)?;
        let mut bytes = vec![0; size];
        file.read_into(&mut bytes)?;
        reader.required()?.write(runtime.gpu.executables.readers.insert(new_handle(), bytes))
    })
}

pub extern "C" fn hsa_code_object_reader_create_from_file(
    descriptor: i32,
    reader: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        let bytes = fs::read(format!("/proc/self/fd/{descriptor}")).map_err(|_| Error::INVALID_FILE)?;
        reader.required()?.write(runtime.gpu.executables.readers.insert(new_handle(), bytes))
    })
}

pub extern "C" fn hsa_code_object_reader_destroy(reader: Handle) -> Status {
    call(|runtime| runtime.gpu.executables.readers.remove(reader).map(drop))
}

pub extern "C" fn hsa_executable_create_alt(
    _profile: u32,
    _rounding: u32,
    _options: usize,
    executable: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        executable.required()?.write(runtime.gpu.executables.all.insert(new_handle(), Mutex::default()))
    })
}

pub extern "C" fn hsa_executable_load_agent_code_object(
    executable: Handle,
    agent: Handle,
    reader: Handle,
    _options: usize,
    loaded: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        require(Agent::from_handle(agent)? == Agent::Gpu, Error::INVALID_AGENT)?;
        let executables = &runtime.gpu.executables;
        loaded.write_if_wanted(executables.load(
            &runtime.gpu.memory,
            executable,
            &executables.readers.get(reader)?,
        )?);
        Ok(())
    })
}

pub extern "C" fn hsa_executable_freeze(executable: Handle) -> Status {
    call(|runtime| {
        let executable = runtime.gpu.executables.all.get(executable)?;
        let was_frozen = std::mem::replace(&mut lock(&executable).is_frozen, true);
        require(!was_frozen, Error::FROZEN_EXECUTABLE)
    })
}

pub extern "C" fn hsa_executable_destroy(executable: Handle) -> Status {
    call(|runtime| runtime.gpu.executables.destroy(&runtime.gpu.memory, executable))
}

pub extern "C" fn hsa_executable_get_symbol_by_name(
    executable: Handle,
    name: Text,
    _agent: usize,
    symbol: Pointer<Handle>,
) -> Status {
    call(|runtime| {
        let executable = runtime.gpu.executables.all.get(executable)?;
        let found = lock(&executable).symbols.get(&name.to_string_lossy()?).copied();
        symbol.write(found.ok_or(Error::INVALID_SYMBOL_NAME)?)
    })
}

pub extern "C" fn hsa_executable_iterate_agent_symbols(
    executable: Handle,
    agent: Handle,
    visitor: Option<extern "C" fn(Handle, Handle, Handle, UserData) -> Status>,
    data: UserData,
) -> Status {
    call(|runtime| {
        let visitor = visitor.ok_or(Error::INVALID_ARGUMENT)?;
        let mut symbols: Vec<_> =
            lock(&*runtime.gpu.executables.all.get(executable)?).symbols.values().copied().collect();
        symbols.sort_unstable();
        symbols.into_iter().try_for_each(|symbol| result_of(visitor(executable, agent, symbol, data)))
    })
}

pub extern "C" fn hsa_executable_symbol_get_info(
    symbol: Handle,
    attribute: u32,
    value: Pointer<u8>,
) -> Status {
    call(|runtime| give(runtime.gpu.executables.symbols.get(symbol)?.attribute(attribute), value))
}
