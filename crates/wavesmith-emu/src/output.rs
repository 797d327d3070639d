//! Joins a launch to the host's side of printf, assert and malloc.

use crate::memory::{AddressSpace, Owner, Slot};
use std::sync::{Mutex, PoisonError};
use wavesmith_printf::{BadAddress, Ending, Error, Heap, Hostcall, Memory, Overflow, PrintfBuffer, Stream};

pub struct Output<'a>(Mutex<Host<'a>>);

struct Host<'a> {
    sink: &'a mut (dyn FnMut(Stream, &[u8]) + Send),
    hostcall: Option<Hostcall>,
    buffer: Option<&'a PrintfBuffer>,
}

impl<'a> Output<'a> {
    /// Prepares the buffers that `global` has for them. `hostcall_waves` is the most waves in flight.
    pub fn new(
        global: &AddressSpace,
        sink: &'a mut (dyn FnMut(Stream, &[u8]) + Send),
        buffer: Option<&'a PrintfBuffer>,
        hostcall_waves: Option<u32>,
    ) -> Result<Self, Error> {
        buffer.map(|buffer| buffer.prepare(global, Slot::Printf.base())).transpose()?;
        let hostcall =
            hostcall_waves.map(|waves| Hostcall::new(global, Slot::Hostcall.base(), waves)).transpose()?;
        Ok(Self(Mutex::new(Host { sink, hostcall, buffer })))
    }

    /// Answers the waves that have called the host, and says whether there were any.
    pub fn serve(&self, global: &AddressSpace) -> Result<bool, Error> {
        let Host { sink, hostcall, .. } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(hostcall) = hostcall else { return Ok(false) };
        Ok(hostcall.serve(global, &mut DeviceHeap(global), sink)? > 0)
    }

    /// Delivers all that is left, once the kernel has stopped.
    pub fn finish(&self, global: &AddressSpace, ending: Ending) -> Result<Option<Overflow>, Error> {
        let served = self.serve(global);
        let Host { sink, buffer, .. } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let drained =
            buffer.map(|buffer| buffer.drain(global, Slot::Printf.base(), ending, sink)).transpose()?;
        served.map(|_| drained.and_then(|drained| drained.overflow))
    }
}

impl Memory for AddressSpace<'_> {
    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        self.window(address, &mut None)
            .and_then(|window| window.read(address, bytes))
            .ok_or(BadAddress(address))
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        self.window(address, &mut None)
            .and_then(|window| window.write(address, bytes))
            .ok_or(BadAddress(address))
    }

    fn swap(&self, address: u64, value: u64) -> Result<u64, BadAddress> {
        let mut pin = None;
        let old = self.window(address, &mut pin).and_then(|window| window.update(address, true, &|_| value));
        old.ok_or(BadAddress(address))
    }
}

struct DeviceHeap<'a, 'm>(&'a AddressSpace<'m>);

impl Heap for DeviceHeap<'_, '_> {
    fn allocate(&mut self, size: u64, alignment: u64) -> Option<u64> {
        self.0.heap_mut().allocate(size.try_into().ok()?, alignment, Owner::Device)
    }

    fn free(&mut self, address: u64) -> bool {
        self.0.heap_mut().free(address, Owner::Device)
    }
}
