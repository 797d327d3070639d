//! Copies and fills that no kernel makes.

use super::call::call;
use crate::{
    abi::{Address, Agent, Handle, PitchedPointer, Pointer},
    copies::{Rectangles, Task},
    properties::COPY_ENGINES,
    runtime::Runtime,
    status::{Error, Result, Status, valid},
};

/// The signals that a copy waits for, and the one that marks its end.
type Order = (u32, Pointer<Handle>, Handle);

fn submit(runtime: &'static Runtime, engine: u32, rectangles: Rectangles, order: Order) -> Result {
    runtime.abort_if_forked();
    let (signals, (count, after, completion)) = (&runtime.gpu.signals, order);
    valid(rectangles.to.base != 0 && rectangles.from.base != 0)?;
    let after = after.read_many(count as usize)?.into_iter().map(|handle| signals.get_for_work(handle));
    let task =
        Task { rectangles, after: after.collect::<Result<_>>()?, completion: signals.get(completion)? };
    runtime.engines.submit(&runtime.gpu, engine, task)
}

/// As on a GPU, one engine copies to the host and the other from it.
fn usual_engine(to: Agent) -> u32 {
    (to == Agent::Cpu).into()
}

fn one_row(to: Address, from: Address, size: u64) -> Rectangles {
    Rectangles { to: PitchedPointer::new(to), from: PitchedPointer::new(from), size: [size, 1, 1] }
}

pub extern "C" fn hsa_memory_copy(to: Address, from: Address, size: u64) -> Status {
    call(|runtime| runtime.gpu.memory.copy(to, from, size))
}

pub extern "C" fn hsa_amd_memory_fill(to: Address, value: u32, count: usize) -> Status {
    const WORDS_AT_ONCE: usize = 16 << 10;
    call(|runtime| {
        let words = vec![value; count.min(WORDS_AT_ONCE)];
        (0..count).step_by(WORDS_AT_ONCE).try_for_each(|done| {
            let words = &words[..WORDS_AT_ONCE.min(count - done)];
            runtime.gpu.memory.write(to.wrapping_add(4 * done as u64), bytemuck::cast_slice(words))
        })
    })
}

pub extern "C" fn hsa_amd_memory_async_copy(
    to: Address,
    to_agent: Handle,
    from: Address,
    _from_agent: Handle,
    size: u64,
    count: u32,
    after: Pointer<Handle>,
    completion: Handle,
) -> Status {
    call(|runtime| {
        let engine = usual_engine(Agent::from_handle(to_agent)?);
        submit(runtime, engine, one_row(to, from, size), (count, after, completion))
    })
}

pub extern "C" fn hsa_amd_memory_async_copy_on_engine(
    to: Address,
    _to_agent: Handle,
    from: Address,
    _from_agent: Handle,
    size: u64,
    count: u32,
    after: Pointer<Handle>,
    completion: Handle,
    engine_bit: u32,
) -> Status {
    call(|runtime| {
        submit(runtime, engine_bit.trailing_zeros(), one_row(to, from, size), (count, after, completion))
    })
}

pub extern "C" fn hsa_amd_memory_async_copy_rect(
    to: Pointer<PitchedPointer>,
    to_offset: Pointer<[u32; 3]>,
    from: Pointer<PitchedPointer>,
    from_offset: Pointer<[u32; 3]>,
    size: Pointer<[u32; 3]>,
    _agent: Handle,
    direction: u32,
    count: u32,
    after: Pointer<Handle>,
    completion: Handle,
) -> Status {
    call(|runtime| {
        let start = |whole: Pointer<PitchedPointer>, offset: Pointer<[u32; 3]>| -> Result<_> {
            let whole = whole.read()?;
            Ok(PitchedPointer { base: whole.at(offset.read()?.map(u64::from)), ..whole })
        };
        let (to, from) = (start(to, to_offset)?, start(from, from_offset)?);
        let destinations = [Agent::Cpu, Agent::Gpu, Agent::Cpu, Agent::Gpu];
        let engine = usual_engine(*destinations.get(direction as usize).ok_or(Error::INVALID_ARGUMENT)?);
        let rectangles = Rectangles { to, from, size: size.read()?.map(u64::from) };
        submit(runtime, engine, rectangles, (count, after, completion))
    })
}

/// An engine is never too busy for more.
pub extern "C" fn hsa_amd_memory_copy_engine_status(
    _to: Handle,
    _from: Handle,
    free: Pointer<u32>,
) -> Status {
    call(|_| free.write((1 << COPY_ENGINES) - 1))
}

pub extern "C" fn hsa_amd_memory_get_preferred_copy_engine(
    to: Handle,
    _from: Handle,
    best: Pointer<u32>,
) -> Status {
    call(|_| best.write(1 << usual_engine(Agent::from_handle(to)?)))
}
