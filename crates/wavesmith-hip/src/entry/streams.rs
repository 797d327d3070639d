//! Streams, and the work that only a stream takes.

use super::call::{call, quietly};
use crate::{
    abi::{Address, Handle, HostFunction, Pointer, StreamCallback},
    error::{Error, Result, Status, valid},
    order::{Lane, Points},
    runtime::Runtime,
    streams::{NON_BLOCKING, Stream},
    transfer::Word,
    work::{Condition, Work},
};

const LOWEST_PRIORITY: i32 = 1;
const HIGHEST_PRIORITY: i32 = -1;

pub extern "C" fn hipStreamCreate(to: Pointer<Handle>) -> Status {
    hipStreamCreateWithPriority(to, 0, 0)
}

pub extern "C" fn hipStreamCreateWithFlags(to: Pointer<Handle>, flags: u32) -> Status {
    hipStreamCreateWithPriority(to, flags, 0)
}

pub extern "C" fn hipStreamCreateWithPriority(to: Pointer<Handle>, flags: u32, priority: i32) -> Status {
    call(|runtime| {
        valid(flags <= NON_BLOCKING)?;
        to.required()?
            .write(runtime.streams().create(flags, priority.clamp(HIGHEST_PRIORITY, LOWEST_PRIORITY)))
    })
}

pub extern "C" fn hipExtStreamCreateWithCUMask(
    to: Pointer<Handle>,
    words: u32,
    mask: Pointer<u32>,
) -> Status {
    call(|runtime| {
        valid(words > 0)?;
        let (to, mask, mut streams) = (to.required()?, mask.read_many(words as usize)?, runtime.streams());
        let stream = streams.create(0, 0);
        streams.streams.get_mut(stream)?.mask = mask;
        to.write(stream)
    })
}

pub extern "C" fn hipDeviceGetStreamPriorityRange(lowest: Pointer<i32>, highest: Pointer<i32>) -> Status {
    lowest.write_if_wanted(LOWEST_PRIORITY);
    highest.write_if_wanted(HIGHEST_PRIORITY);
    call(|_| Ok(()))
}

pub extern "C" fn hipStreamDestroy(stream: Handle) -> Status {
    call(|runtime| runtime.streams().destroy(stream))
}

fn ask<T>(runtime: &Runtime, stream: Handle, question: impl FnOnce(&Stream) -> T) -> Result<T> {
    let (streams, stream) = runtime.with_stream(stream)?;
    streams.streams.get(stream).map(question)
}

pub extern "C" fn hipStreamGetFlags(stream: Handle, to: Pointer<u32>) -> Status {
    call(|runtime| to.write(ask(runtime, stream, |it| it.flags)?))
}

pub extern "C" fn hipStreamGetPriority(stream: Handle, to: Pointer<i32>) -> Status {
    call(|runtime| to.write(ask(runtime, stream, |it| it.priority)?))
}

pub extern "C" fn hipStreamGetDevice(stream: Handle, to: Pointer<i32>) -> Status {
    call(|runtime| to.write(ask(runtime, stream, |_| 0)?))
}

pub extern "C" fn hipGetStreamDeviceId(stream: Handle) -> i32 {
    quietly(|runtime| ask(runtime, stream, |_| 0)).unwrap_or(-1)
}

pub extern "C" fn hipStreamGetId(stream: Handle, to: Pointer<u64>) -> Status {
    call(|runtime| {
        to.write(ask(runtime, stream, |it| if let Lane::Stream(number) = it.lane { number } else { 0 })?)
    })
}

pub extern "C" fn hipExtStreamGetCUMask(stream: Handle, words: u32, to: Pointer<u32>) -> Status {
    call(|runtime| {
        let (chosen, units) = (
            ask(runtime, stream, |it| it.mask.clone())?,
            runtime.gpu().properties.multi_processor_count as u32,
        );
        valid(words >= units.div_ceil(32))?;
        (0..words).try_for_each(|word| {
            let existing =
                u32::MAX.checked_shr(32 - units.saturating_sub(word.saturating_mul(32)).min(32)).unwrap_or(0);
            let wanted =
                if chosen.is_empty() { u32::MAX } else { chosen.get(word as usize).copied().unwrap_or(0) };
            to.at(word as usize).write(existing & wanted)
        })
    })
}

fn submitted(runtime: &Runtime, stream: Handle) -> Result<Points> {
    let (mut streams, stream) = runtime.with_stream(stream)?;
    streams.submitted(stream)
}

pub extern "C" fn hipStreamSynchronize(stream: Handle) -> Status {
    call(|runtime| runtime.scheduler.wait(&submitted(runtime, stream)?))
}

pub extern "C" fn hipStreamQuery(stream: Handle) -> Status {
    call(|runtime| runtime.scheduler.query(&submitted(runtime, stream)?))
}

pub extern "C" fn hipLaunchHostFunc(stream: Handle, function: Option<HostFunction>, data: usize) -> Status {
    call(|runtime| runtime.submit(stream, Work::Host(function.ok_or(Error::InvalidValue)?, data)).map(drop))
}

pub extern "C" fn hipStreamAddCallback(
    stream: Handle,
    function: Option<StreamCallback>,
    data: usize,
    flags: u32,
) -> Status {
    call(|runtime| {
        valid(flags == 0)?;
        runtime.submit(stream, Work::Callback(function.ok_or(Error::InvalidValue)?, stream, data)).map(drop)
    })
}

fn write_value(stream: Handle, word: Word, value: u64) -> Status {
    call(|runtime| {
        word.check(&runtime.gpu().memory, "hipStreamWriteValue")?;
        runtime.submit(stream, Work::Write(word, value)).map(drop)
    })
}

fn wait_for_value(stream: Handle, word: Word, condition: Condition) -> Status {
    call(|runtime| {
        valid(condition.comparison <= Condition::LAST_COMPARISON)?;
        word.check(&runtime.gpu().memory, "hipStreamWaitValue")?;
        runtime.submit(stream, Work::Wait(word, condition)).map(drop)
    })
}

pub extern "C" fn hipStreamWriteValue32(stream: Handle, address: Address, value: u32) -> Status {
    write_value(stream, Word { address, size: 4 }, value.into())
}

pub extern "C" fn hipStreamWriteValue64(stream: Handle, address: Address, value: u64) -> Status {
    write_value(stream, Word { address, size: 8 }, value)
}

pub extern "C" fn hipStreamWaitValue32(
    stream: Handle,
    address: Address,
    value: u32,
    comparison: u32,
    mask: u32,
) -> Status {
    wait_for_value(
        stream,
        Word { address, size: 4 },
        Condition { comparison, value: value.into(), mask: mask.into() },
    )
}

pub extern "C" fn hipStreamWaitValue64(
    stream: Handle,
    address: Address,
    value: u64,
    comparison: u32,
    mask: u64,
) -> Status {
    wait_for_value(stream, Word { address, size: 8 }, Condition { comparison, value, mask })
}
