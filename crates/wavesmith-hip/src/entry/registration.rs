//! What the compiler's own code calls when a program or a library is loaded and unloaded.

use super::call::quietly;
use crate::{
    abi::{Address, BY_ADDRESSES, FatBinaryWrapper, Handle, Pointer, Text},
    allocation::Kind,
    error::{Error, require},
    host::lock,
    modules::Module,
    transfer::Transfer,
};
use std::sync::Arc;
use wavesmith_object::demangle;

const HIP_WRAPPER: u32 = u32::from_be_bytes(*b"HIPF");

/// Where there is no code to register, the null handle makes the calls that follow do nothing.
pub extern "C" fn __hipRegisterFatBinary(wrapper: Pointer<FatBinaryWrapper>) -> Handle {
    let registered = quietly(|runtime| {
        let wrapper = wrapper.read()?;
        require(wrapper.magic == HIP_WRAPPER, Error::InvalidImage)?;
        Ok(lock(&runtime.registry).modules.add(Module::of_fat_binary(wrapper.binary).into()))
    });
    registered.unwrap_or(0)
}

pub extern "C" fn __hipUnregisterFatBinary(module: Handle) {
    let _ = quietly(|runtime| {
        let _ = runtime.scheduler.wait_for_all();
        let module = lock(&runtime.registry).remove(module)?;
        module.unload(runtime.gpu(), "the unloading of its program or library")
    });
}

/// A template's kernel is in each source file that uses it, under one address. The first serves.
pub extern "C" fn __hipRegisterFunction(module: Handle, function: Handle, _: Text, name: Text) {
    let _ = quietly(|runtime| {
        let mut registry = lock(&runtime.registry);
        let symbol = registry.symbol(module, name.read()?.into())?;
        registry.functions.entry(function).or_insert(symbol);
        Ok(())
    });
}

pub extern "C" fn __hipRegisterVar(module: Handle, variable: Handle, _: Text, name: Text) {
    let _ = quietly(|runtime| {
        let mut registry = lock(&runtime.registry);
        let symbol = registry.symbol(module, name.read()?.into())?;
        registry.variables.entry(variable).or_insert(symbol);
        Ok(())
    });
}

/// The host and the device each reach a managed variable through a pointer.
pub extern "C" fn __hipRegisterManagedVar(
    module: Handle,
    pointer: Pointer<Address>,
    first_value: Address,
    name: Text,
    size: u64,
) {
    let _ = quietly(|runtime| {
        let (memory, symbol) = (&runtime.gpu().memory, name.to_string_lossy()?);
        if pointer.read()? == 0 {
            let name = format!("the managed variable '{}'", demangle(&symbol));
            let allocation = Arc::new(memory.reserve(size, Kind::ManagedVariable, name)?);
            memory.add(&allocation)?;
            Transfer::copy_1d(allocation.address(), first_value, size, BY_ADDRESSES, "the loader")?
                .carry_out(memory, None)?;
            pointer.write(allocation.address())?;
        }
        lock(&lock(&runtime.registry).modules.get(module)?.managed).push((symbol, pointer.read()?));
        Ok(())
    });
}
