//! The memory that kernels can reach, and the host's way to it.
#![allow(unsafe_code)]

use crate::{
    abi::{Address, Agent},
    pools::Pool,
    status::{Error, Result, require, valid},
};
use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    ptr::{self, NonNull},
    sync::{Arc, Mutex},
};
use wavesmith::{Diagnostic, Processor, run::Check};
use wavesmith_emu::{AccessKind, Device, HostMemory, PAGE};
use wavesmith_exec::Settings;
use wavesmith_runtime::{
    Reports,
    arena::{self, Mapping},
    host::{self, lock},
};

/// Reports say that memory "was freed by" this.
pub const FREED_BY: &str = "the runtime";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Pool(Pool),
    /// The program's own memory, which starts at this address in the host.
    Locked(Address),
    /// Virtual memory that kernels have been given.
    Mapped,
    /// A code object, a queue, a descriptor or signals.
    Own,
}

#[derive(Clone)]
pub struct Allocation {
    /// As kernels see them.
    pub addresses: Range<Address>,
    pub origin: Origin,
    /// Keeps the addresses from being used for anything else.
    _mapping: Option<Arc<Mapping>>,
}

impl Allocation {
    pub fn host_start(&self) -> Address {
        if let Origin::Locked(start) = self.origin { start } else { self.addresses.start }
    }

    pub fn size(&self) -> u64 {
        self.addresses.end - self.addresses.start
    }

    fn device_bytes(&self) -> u64 {
        if matches!(self.origin, Origin::Pool(pool) if pool.owner() == Agent::Gpu) { self.size() } else { 0 }
    }
}

pub struct Memory {
    pub device: Device,
    reports: Arc<Reports>,
    processor: Processor,
    /// Whether the check for unset values is on.
    follows_writes: bool,
    lends_rest_of_page: bool,
    allocations: Mutex<Allocations>,
    /// By their starts in the host.
    locks: Mutex<HashMap<Address, Locks>>,
}

#[derive(Default)]
struct Allocations {
    by_address: BTreeMap<Address, Allocation>,
    numbered: u64,
    device_bytes: u64,
}

/// Unlocking does not say which of the locks at one address is meant, so they all last as long as any.
#[derive(Default)]
struct Locks {
    count: usize,
    addresses: Vec<Range<Address>>,
}

impl Memory {
    pub fn new(settings: &Settings, reports: Arc<Reports>) -> Result<Self> {
        Ok(Self {
            device: Device::new().map_err(|_| Error::OUT_OF_RESOURCES)?,
            reports,
            processor: settings.target.processor(),
            follows_writes: settings.has(Check::Uninitialized),
            lends_rest_of_page: settings.lends_rest_of_page(),
            allocations: Mutex::default(),
            locks: Mutex::default(),
        })
    }

    pub fn free_device_bytes(&self) -> u64 {
        Pool::Device.size(self.processor).saturating_sub(lock(&self.allocations).device_bytes)
    }

    fn new_name(&self, kind: &str) -> String {
        let mut all = lock(&self.allocations);
        all.numbered += 1;
        format!("allocation {} ({kind})", all.numbered)
    }

    /// Lists memory that the device has been shown.
    pub fn list(&self, addresses: Range<Address>, origin: Origin, mapping: Option<Arc<Mapping>>) {
        let (allocation, mut all) =
            (Allocation { addresses, origin, _mapping: mapping }, lock(&self.allocations));
        all.device_bytes += allocation.device_bytes();
        all.by_address.insert(allocation.addresses.start, allocation);
    }

    fn map(&self, size: u64, name: String, is_unset: bool) -> Result<Arc<Mapping>> {
        let mapping = Mapping::new(size as usize).ok_or(Error::OUT_OF_RESOURCES)?;
        let memory = mapping.lend_as_allocation(self.lends_rest_of_page).ok_or(Error::OUT_OF_RESOURCES)?;
        self.device.map(memory, name, is_unset).map_err(|_| Error::OUT_OF_RESOURCES)?;
        Ok(mapping)
    }

    pub fn allocate(&self, pool: Pool, size: u64) -> Result<Address> {
        valid(size > 0)?;
        require(pool != Pool::Lds && size <= pool.size(self.processor), Error::INVALID_ALLOCATION)?;
        let is_on_device = pool.owner() == Agent::Gpu;
        require(!is_on_device || size <= self.free_device_bytes(), Error::OUT_OF_RESOURCES)?;
        let name = self.new_name(if is_on_device { "device memory" } else { "host memory" });
        let is_unset = self.follows_writes && pool == Pool::Device;
        let mapping = self.map(size, name, is_unset)?;
        let start = mapping.address();
        self.list(start..start + size, Origin::Pool(pool), Some(mapping));
        Ok(start)
    }

    /// Zeroed memory for this library's own structures.
    pub fn allocate_own(&self, size: u64, name: &str) -> Result<Arc<Mapping>> {
        let mapping = self.map(size, name.into(), false)?;
        self.list(mapping.address()..mapping.address() + size, Origin::Own, Some(mapping.clone()));
        Ok(mapping)
    }

    pub fn free(&self, address: Address) -> Result {
        let found = self.find(address).filter(|it| it.addresses.start == address);
        require(found.is_some_and(|it| matches!(it.origin, Origin::Pool(_))), Error::INVALID_ALLOCATION)?;
        self.remove(address);
        Ok(())
    }

    pub fn remove(&self, address: Address) {
        let mut all = lock(&self.allocations);
        if let Some(allocation) = all.by_address.remove(&address) {
            all.device_bytes -= allocation.device_bytes();
            self.device.unmap(address, FREED_BY);
        }
    }

    /// The allocation that `address` lies in.
    pub fn find(&self, address: Address) -> Option<Allocation> {
        self.last_up_to(address).filter(|it| it.addresses.contains(&address))
    }

    fn last_up_to(&self, address: Address) -> Option<Allocation> {
        lock(&self.allocations).by_address.range(..=address).next_back().map(|(_, it)| it.clone())
    }

    /// Lets kernels use the program's own memory, and says where. That is its own address, unless locks overlap.
    pub fn lock(&self, start: Address, size: u64) -> Result<Address> {
        let pointer = NonNull::new(ptr::with_exposed_provenance_mut(start as usize));
        let pointer = pointer.filter(|_| size > 0).ok_or(Error::INVALID_ARGUMENT)?;
        require(size <= host::accessible_bytes(start as usize, 'w') as u64, Error::GENERAL)?;
        let mut all = lock(&self.locks);
        let known = all.get(&start).and_then(|it| it.addresses.iter().find(|it| it.end - it.start >= size));
        let address = match known {
            Some(known) => known.start,
            None => {
                let overlaps = self.last_up_to(start + size - 1).is_some_and(|it| it.addresses.end > start);
                let elsewhere = overlaps.then(|| Mapping::new((size + PAGE) as usize));
                let elsewhere = elsewhere.map(|it| it.ok_or(Error::OUT_OF_RESOURCES)).transpose()?;
                let address = elsewhere.as_ref().map_or(start, |it| it.address() + start % PAGE);
                // SAFETY: the bytes are writable, and the program must keep them until it has unlocked them.
                let memory = unsafe { HostMemory::new(pointer, size as usize, ()) };
                let name = self.new_name("the program's own memory");
                self.device.map_at(address, memory, name, false).map_err(|_| Error::OUT_OF_RESOURCES)?;
                self.list(address..address + size, Origin::Locked(start), elsewhere);
                all.entry(start).or_default().addresses.push(address..address + size);
                address
            }
        };
        all.entry(start).or_default().count += 1;
        Ok(address)
    }

    pub fn unlock(&self, start: Address) -> Result {
        let mut all = lock(&self.locks);
        let locks = all.get_mut(&start).ok_or(Error::INVALID_ARGUMENT)?;
        locks.count -= 1;
        if locks.count == 0 {
            locks.addresses.iter().for_each(|addresses| self.remove(addresses.start));
            all.remove(&start);
        }
        Ok(())
    }

    /// Where the host has these bytes, with what keeps them there. Bytes that miss their allocation are reported.
    fn locate(
        &self,
        address: Address,
        size: u64,
        touch: AccessKind,
    ) -> Result<(Address, Option<Allocation>)> {
        valid(address != 0)?;
        match self.find(address) {
            Some(found) if size <= found.addresses.end - address => {
                Ok((found.host_start() + (address - found.addresses.start), Some(found)))
            }
            _ if !arena::is_reserved(address) => Ok((address, None)),
            _ => {
                let place = self.device.relate(address, size).unwrap_or("no allocation is there".into());
                let message =
                    format!("a copy would {} {size} bytes at {address:#x}\n  {place}", touch.name());
                self.reports.misuse(&Diagnostic::error(message));
                Err(Error::INVALID_ARGUMENT)
            }
        }
    }

    /// Each side is an allocation, or else the program's own memory.
    pub fn copy(&self, to: Address, from: Address, size: u64) -> Result {
        if size == 0 {
            return Ok(());
        }
        let (source, _source) = self.locate(from, size, AccessKind::Read)?;
        let (destination, allocation) = self.locate(to, size, AccessKind::Write)?;
        let pointer = |address: Address| ptr::with_exposed_provenance_mut::<u8>(address as usize);
        // SAFETY: the allocations are held, and for the rest the program says that so many bytes are there.
        unsafe { ptr::copy(pointer(source), pointer(destination), size as usize) };
        if self.follows_writes && allocation.is_some() {
            self.device.note_write(to, size as usize);
        }
        Ok(())
    }

    pub fn write(&self, to: Address, bytes: &[u8]) -> Result {
        self.copy(to, bytes.as_ptr().expose_provenance() as Address, bytes.len() as u64)
    }

    /// For an address that a kernel may have made up. `None` unless the bytes are in one allocation.
    pub fn read(&self, from: Address, size: usize) -> Option<Vec<u8>> {
        let _held = self.find(from).filter(|it| size as u64 <= it.addresses.end - from)?;
        let mut bytes = vec![0; size];
        self.copy(bytes.as_mut_ptr().expose_provenance() as Address, from, size as u64).ok()?;
        Some(bytes)
    }
}
