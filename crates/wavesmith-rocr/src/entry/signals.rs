//! Signals. Every access has the strongest order, so one function serves for all its variants.

use super::call::{attempt, call};
use crate::{
    abi::{Address, Handle, Pointer, UserData},
    handlers::Handler,
    signal::{Comparison, Condition},
    status::{Error, Status},
};
use std::{sync::Once, time::Duration};
use wavesmith_runtime::host;

pub extern "C" fn hsa_signal_create(
    value: i64,
    _count: u32,
    _consumers: usize,
    signal: Pointer<Handle>,
) -> Status {
    call(|runtime| signal.required()?.write(runtime.gpu.signals.create(&runtime.gpu.memory, value)?.handle()))
}

pub extern "C" fn hsa_amd_signal_create(
    value: i64,
    count: u32,
    consumers: usize,
    _attributes: u64,
    signal: Pointer<Handle>,
) -> Status {
    hsa_signal_create(value, count, consumers, signal)
}

pub extern "C" fn hsa_signal_destroy(signal: Handle) -> Status {
    call(|runtime| runtime.gpu.signals.get(signal).map(|signal| runtime.gpu.signals.destroy(signal)))
}

pub extern "C" fn hsa_amd_signal_value_pointer(signal: Handle, address: Pointer<Address>) -> Status {
    call(|runtime| address.write(runtime.gpu.signals.get(signal)?.value_address()))
}

pub extern "C" fn signal_load(signal: Handle) -> i64 {
    attempt(|runtime| Ok(runtime.gpu.signals.get(signal)?.value())).unwrap_or(0)
}

fn change(signal: Handle, change: impl Fn(i64) -> i64) -> i64 {
    attempt(|runtime| Ok(runtime.gpu.signals.change(runtime.gpu.signals.get(signal)?, change))).unwrap_or(0)
}

pub extern "C" fn signal_exchange(signal: Handle, value: i64) -> i64 {
    change(signal, |_| value)
}

pub extern "C" fn signal_compare_and_swap(signal: Handle, expected: i64, value: i64) -> i64 {
    change(signal, |old| if old == expected { value } else { old })
}

pub extern "C" fn signal_add(signal: Handle, value: i64) {
    change(signal, |old| old.wrapping_add(value));
}

pub extern "C" fn signal_subtract(signal: Handle, value: i64) {
    change(signal, |old| old.wrapping_sub(value));
}

pub extern "C" fn signal_and(signal: Handle, value: i64) {
    change(signal, |old| old & value);
}

pub extern "C" fn signal_or(signal: Handle, value: i64) {
    change(signal, |old| old | value);
}

pub extern "C" fn signal_xor(signal: Handle, value: i64) {
    change(signal, |old| old ^ value);
}

pub extern "C" fn signal_wait(signal: Handle, comparison: u32, value: i64, nanoseconds: u64) -> i64 {
    let outcome = attempt(|runtime| {
        let signal = runtime.gpu.signals.get(signal)?;
        let condition = Condition::new(signal, Comparison::from_number(comparison)?, value);
        let met = runtime.gpu.signals.wait_for_any(&[condition], Duration::from_nanos(nanoseconds));
        Ok(met.map_or_else(|| signal.value(), |(_, value)| value))
    });
    outcome.unwrap_or(0)
}

pub extern "C" fn hsa_amd_signal_async_handler(
    signal: Handle,
    comparison: u32,
    value: i64,
    function: Option<extern "C" fn(i64, UserData) -> bool>,
    data: UserData,
) -> Status {
    call(|runtime| {
        let condition =
            Condition::new(runtime.gpu.signals.get(signal)?, Comparison::from_number(comparison)?, value);
        let function = function.ok_or(Error::INVALID_ARGUMENT)?;
        static FIRST: Once = Once::new();
        FIRST.call_once(|| host::at_exit(settle_handlers));
        runtime.handlers()?.add(&runtime.gpu, Handler { condition, function, data })
    })
}

/// AMD's HIP would otherwise tear itself down under a handler that is still at work on the program's last command.
extern "C" fn settle_handlers() {
    call(|runtime| runtime.handlers().map(|handlers| handlers.settle(&runtime.gpu)));
}

pub extern "C" fn hsa_amd_profiling_get_async_copy_time(signal: Handle, times: Pointer<[u64; 2]>) -> Status {
    call(|runtime| times.write(runtime.gpu.signals.get(signal)?.times()))
}

pub extern "C" fn hsa_amd_profiling_get_dispatch_time(
    _agent: Handle,
    signal: Handle,
    times: Pointer<[u64; 2]>,
) -> Status {
    hsa_amd_profiling_get_async_copy_time(signal, times)
}
