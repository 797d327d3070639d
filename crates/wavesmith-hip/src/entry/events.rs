//! Events.

use super::call::call;
use crate::{
    abi::{Handle, Pointer},
    error::{Error, Result, Status, require, valid},
    graph::Action,
    order::Points,
    runtime::Runtime,
    streams::{Event, Place},
};

const WITHOUT_TIMING: u32 = 2;
const BETWEEN_PROCESSES: u32 = 4;
const KNOWN_FLAGS: u32 = 0xe000_0007;
/// In a capture, the record or the wait becomes a node, and is no edge between streams.
const EXTERNAL: u32 = 1;

pub extern "C" fn hipEventCreate(to: Pointer<Handle>) -> Status {
    hipEventCreateWithFlags(to, 0)
}

pub extern "C" fn hipEventCreateWithFlags(to: Pointer<Handle>, flags: u32) -> Status {
    call(|runtime| {
        valid(
            flags & !KNOWN_FLAGS == 0 && flags & (BETWEEN_PROCESSES | WITHOUT_TIMING) != BETWEEN_PROCESSES,
        )?;
        to.required()?.write(runtime.streams().events.add(Event { flags, place: Place::Nowhere }))
    })
}

pub extern "C" fn hipEventDestroy(event: Handle) -> Status {
    call(|runtime| runtime.streams().events.remove(event).map(drop))
}

pub fn record(runtime: &'static Runtime, event: Handle, stream: Handle, flags: u32) -> Result {
    valid(flags <= EXTERNAL)?;
    let (mut streams, stream) = runtime.with_stream(stream)?;
    streams.events.get(event)?;
    if flags == EXTERNAL && streams.offer_to_capture(stream, Action::Record(event))?.is_none() {
        return Ok(());
    }
    streams.record(&runtime.scheduler, event, stream)
}

pub extern "C" fn hipEventRecord(event: Handle, stream: Handle) -> Status {
    hipEventRecordWithFlags(event, stream, 0)
}

pub extern "C" fn hipEventRecordWithFlags(event: Handle, stream: Handle, flags: u32) -> Status {
    call(|runtime| record(runtime, event, stream, flags))
}

pub extern "C" fn hipStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Status {
    call(|runtime| {
        valid(flags <= EXTERNAL)?;
        let (mut streams, stream) = runtime.with_stream(stream)?;
        streams.events.get(event)?;
        if flags == EXTERNAL && streams.offer_to_capture(stream, Action::Wait(event))?.is_none() {
            return Ok(());
        }
        streams.wait_for_event(&runtime.scheduler, stream, event)
    })
}

fn points_of(runtime: &Runtime, event: Handle) -> Result<Points> {
    Ok(runtime.streams().point_of(event)?.into_iter().collect())
}

pub extern "C" fn hipEventSynchronize(event: Handle) -> Status {
    call(|runtime| runtime.scheduler.wait(&points_of(runtime, event)?))
}

pub extern "C" fn hipEventQuery(event: Handle) -> Status {
    call(|runtime| runtime.scheduler.query(&points_of(runtime, event)?))
}

pub extern "C" fn hipEventElapsedTime(to: Pointer<f32>, start: Handle, stop: Handle) -> Status {
    call(|runtime| {
        let to = to.required()?;
        let [start, stop] = [start, stop].map(|event| {
            let mut streams = runtime.streams();
            require(streams.events.get(event)?.flags & WITHOUT_TIMING == 0, Error::InvalidHandle)?;
            streams.point_of(event)?.ok_or(Error::InvalidHandle)
        });
        let [start, stop] =
            [start?, stop?].map(|point| point.reached.get().map(|it| it.time).ok_or(Error::NotReady));
        let (start, stop) = (start?, stop?);
        to.write(((stop - start).as_secs_f32() - (start - stop).as_secs_f32()) * 1000.0)
    })
}
