//! The program's allocations, and the rules for using and freeing them.

use crate::{
    abi::Address,
    allocation::{Allocation, Kind},
    error::{Error, Result, require, valid},
    host::{self, lock},
};
use std::{
    collections::BTreeMap,
    ptr::{self, NonNull},
    sync::{Arc, Mutex},
};
use wavesmith::{Diagnostic, run::Check};
use wavesmith_emu::{AccessKind, Device, HostMemory};
use wavesmith_exec::Settings;
use wavesmith_runtime::{
    Reports,
    arena::{self, Mapping},
};

pub struct Memory {
    pub device: Device,
    reports: Arc<Reports>,
    capacity: u64,
    /// Whether the check for unset values is on.
    follows_writes: bool,
    lends_rest_of_page: bool,
    table: Mutex<Allocations>,
}

#[derive(Default)]
struct Allocations {
    by_address: BTreeMap<Address, Arc<Allocation>>,
    made: u64,
    device_bytes: u64,
}

impl Allocations {
    /// The last that starts at or before `address`.
    fn before(&self, address: Address) -> Option<&Arc<Allocation>> {
        self.by_address.range(..=address).next_back().map(|(_, allocation)| allocation)
    }
}

impl Memory {
    pub fn new(settings: &Settings, reports: Arc<Reports>, capacity: u64) -> Result<Self> {
        Ok(Self {
            device: Device::new().map_err(|_| Error::OutOfMemory)?,
            reports,
            capacity,
            follows_writes: settings.has(Check::Uninitialized),
            lends_rest_of_page: settings.lends_rest_of_page(),
            table: Mutex::default(),
        })
    }

    pub fn free_bytes(&self) -> u64 {
        self.capacity.saturating_sub(lock(&self.table).device_bytes)
    }

    pub fn new_name(&self, function: &str) -> String {
        let mut table = lock(&self.table);
        table.made += 1;
        format!("allocation {} ({function})", table.made)
    }

    /// New zeroed memory, which nothing can use until it is [added](Self::add).
    pub fn reserve(&self, size: u64, kind: Kind, name: String) -> Result<Allocation> {
        let room = if kind == Kind::Device { self.free_bytes() } else { host::physical_memory() };
        require(size <= room, Error::OutOfMemory)?;
        let mapping = Mapping::new(size as usize).ok_or(Error::OutOfMemory)?;
        let addresses = mapping.address()..mapping.address() + size;
        Ok(Allocation { mapping: Some(mapping), ..Allocation::new(addresses, kind, name) })
    }

    /// Makes it usable, if it is not already.
    pub fn add(&self, allocation: &Arc<Allocation>) -> Result {
        let mut table = lock(&self.table);
        if table.by_address.contains_key(&allocation.address()) {
            return Ok(());
        }
        if let Some(memory) =
            allocation.mapping.as_ref().and_then(|it| it.lend_as_allocation(self.lends_rest_of_page))
        {
            let is_unset = self.follows_writes && allocation.kind == Kind::Device;
            self.device.map(memory, allocation.name.clone(), is_unset).map_err(|_| Error::OutOfMemory)?;
        }
        if let Some(pool) = &allocation.pool {
            pool.take(allocation.size());
        }
        table.device_bytes += if allocation.kind == Kind::Device { allocation.size() } else { 0 };
        table.by_address.insert(allocation.address(), allocation.clone());
        Ok(())
    }

    /// As in AMD's runtime, no bytes give a null pointer.
    pub fn allocate(&self, size: u64, kind: Kind, flags: u32, function: &str) -> Result<Address> {
        if size == 0 {
            return Ok(0);
        }
        let allocation = Arc::new(Allocation { flags, ..self.reserve(size, kind, self.new_name(function))? });
        self.add(&allocation).map(|()| allocation.address())
    }

    #[allow(unsafe_code)]
    pub fn register(&self, address: Address, size: u64, flags: u32) -> Result {
        let start =
            NonNull::new(ptr::with_exposed_provenance_mut(address as usize)).ok_or(Error::InvalidValue)?;
        valid(size > 0 && size <= host::accessible_bytes(address as usize, 'w') as u64)?;
        let overlaps =
            lock(&self.table).before(address + size - 1).is_some_and(|it| it.addresses.end > address);
        require(!overlaps, Error::HostMemoryAlreadyRegistered)?;
        valid(!arena::is_reserved(address))?;
        let name = self.new_name("hipHostRegister");
        // SAFETY: the bytes are writable, and the program must keep them until it has unregistered them.
        let memory = unsafe { HostMemory::new(start, size as usize, ()) };
        self.device.map(memory, name.clone(), false).map_err(|_| Error::OutOfMemory)?;
        self.add(&Arc::new(Allocation {
            flags,
            ..Allocation::new(address..address + size, Kind::Registered, name)
        }))
    }

    /// The allocation that `address` lies in.
    pub fn find(&self, address: Address) -> Option<Arc<Allocation>> {
        lock(&self.table).before(address).filter(|it| it.addresses.contains(&address)).cloned()
    }

    /// Reports a pointer that `function` cannot free.
    pub fn check_free(&self, address: Address, function: &str) -> Result<Arc<Allocation>> {
        let problem = match self.find(address) {
            Some(found) if found.kind.is_variable() => format!("that is in {}", found.name),
            Some(found) if found.kind == Kind::Registered => "that was registered, not allocated".into(),
            Some(found) if found.address() == address => return Ok(found),
            _ => self.relate(address, 1),
        };
        let message = format!("{function} was given {address:#x}, where no allocation starts\n  {problem}");
        self.reports.misuse(&Diagnostic::error(message));
        Err(Error::InvalidValue)
    }

    pub fn remove(&self, address: Address, function: &'static str) {
        let mut table = lock(&self.table);
        let Some(allocation) = table.by_address.remove(&address) else { return };
        table.device_bytes -= if allocation.kind == Kind::Device { allocation.size() } else { 0 };
        if let Some(pool) = &allocation.pool {
            pool.give_back(allocation.size());
        }
        if allocation.kind != Kind::Variable {
            self.device.unmap(address, function);
        }
    }

    /// Frees all but variables.
    pub fn remove_all(&self, function: &'static str) {
        let all: Vec<_> = lock(&self.table).by_address.values().cloned().collect();
        for allocation in all.iter().filter(|allocation| !allocation.kind.is_variable()) {
            self.remove(allocation.address(), function);
        }
    }

    /// The allocation that holds these bytes, or `None` if they are the host's own. Anything else is reported.
    pub fn check_access(
        &self,
        address: Address,
        size: u64,
        touch: AccessKind,
        function: &str,
    ) -> Result<Option<Arc<Allocation>>> {
        valid(address != 0)?;
        let place = match self.find(address) {
            Some(found) if size <= found.addresses.end - address => return Ok(Some(found)),
            // What lies beside registered memory is the program's too.
            Some(found) if found.kind == Kind::Registered => return Ok(None),
            Some(found) if found.kind == Kind::Variable => {
                format!("that runs over the end of {}, which has {} bytes", found.name, found.size())
            }
            None if !arena::is_reserved(address) => return Ok(None),
            _ => self.relate(address, size),
        };
        let message = format!("{function} would {} {size} bytes at {address:#x}\n  {place}", touch.name());
        self.reports.misuse(&Diagnostic::error(message));
        Err(Error::InvalidValue)
    }

    fn relate(&self, address: Address, size: u64) -> String {
        let related = self.device.relate(address, size).filter(|_| arena::is_reserved(address));
        related.unwrap_or_else(|| "no allocation is there".into())
    }
}
