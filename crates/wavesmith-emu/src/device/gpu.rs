//! The memory that a program's kernels share, and their launches.

use super::{
    kernel::{Decode, DeviceLaunch, DeviceModule, Prepared},
    packet::Packet,
    reach::callees,
};
use crate::{
    Executable, Report, RunError, RunOptions, TouchedBytes,
    execution::{Execution, OtherRuntime, zeroed},
    explain::NamedMemory,
    launch::{Dispatch, Serve},
    memory::{
        AddressSpace, Block, Heap, HostMemory, Labels, PRIVATE_APERTURE, SHARED_APERTURE, Slot, Written,
    },
};
use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
    atomic::{AtomicU64, Ordering::Relaxed},
};
use wavesmith_printf::Hostcall;

/// Kernels reach only the memory that is mapped here. Any thread may use it at any time.
pub struct Device {
    heap: RwLock<Heap>,
    malloc_state: Block,
    launches: AtomicU64,
    /// The code objects that have functions besides their kernels.
    callable: Mutex<Vec<Arc<Executable>>>,
}

impl Device {
    /// The upper halves of the flat addresses that stand for LDS and for scratch.
    pub const APERTURES: [u32; 2] = [SHARED_APERTURE, PRIVATE_APERTURE];

    /// One with no memory.
    pub fn new() -> Result<Self, RunError> {
        Ok(Self {
            heap: RwLock::default(),
            malloc_state: zeroed(Hostcall::HEAP_STATE_SIZE)?,
            launches: 0.into(),
            callable: Mutex::default(),
        })
    }

    fn heap(&self) -> RwLockReadGuard<'_, Heap> {
        self.heap.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn heap_mut(&self) -> RwLockWriteGuard<'_, Heap> {
        self.heap.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn callable(&self) -> MutexGuard<'_, Vec<Arc<Executable>>> {
        self.callable.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets kernels use `memory`, which reports call `name`.
    ///
    /// If it `is_unset`, the check for unset values follows which of its bytes are written.
    pub fn map(&self, memory: HostMemory, name: String, is_unset: bool) -> Result<(), RunError> {
        self.map_at(memory.0.host_address(), memory, name, is_unset)
    }

    /// The same, at an address that is not the host's, and that nothing else has.
    pub fn map_at(
        &self,
        address: u64,
        HostMemory(block): HostMemory,
        name: String,
        is_unset: bool,
    ) -> Result<(), RunError> {
        let record = is_unset.then(|| zeroed(Written::record_size(block.size()) as u64)).transpose()?;
        self.heap_mut().map(address, block.into(), name, record);
        Ok(())
    }

    /// Takes away the memory that starts at `address`. Later reports say that `function` freed it.
    pub fn unmap(&self, address: u64, function: &'static str) {
        self.heap_mut().unmap(address, function);
    }

    /// Counts bytes that the host has written as set.
    pub fn note_write(&self, address: u64, size: usize) {
        self.heap_mut().note_write_by_host(address, size);
    }

    /// Says, as a fault does, where these bytes lie: in, past or before an allocation, or in one that was freed.
    pub fn relate(&self, address: u64, size: u64) -> Option<String> {
        Some(NamedMemory::in_heap(&self.heap(), address)?.relate(address, size))
    }

    /// Names a byte, as a finding does.
    pub fn name_byte(&self, address: u64) -> Option<String> {
        Some(NamedMemory::in_heap(&self.heap(), address)?.name_byte(address))
    }

    /// Loads an executable into the zeroed memory that `allocate` gives. Its constructors are yet to be run.
    pub fn load(
        &self,
        file: &[u8],
        allocate: impl FnOnce(usize) -> Option<HostMemory>,
    ) -> Result<DeviceModule, RunError> {
        let executable = Executable::parse_into(file, |size| {
            let HostMemory(block) = allocate(size)?;
            let address = block.host_address();
            Some((block, address))
        })?;
        self.heap_mut().map(executable.base, executable.image.clone(), "a code object's memory".into(), None);
        let executable = Arc::new(executable);
        if !callees(&executable).is_empty() {
            self.callable().push(executable.clone());
        }
        Ok(DeviceModule::new(executable))
    }

    /// Takes away the module's memory, as [`Self::unmap`] does.
    pub fn unload(&self, module: &DeviceModule, function: &'static str) {
        self.callable().retain(|other| other.base != module.executable.base);
        self.unmap(module.executable.base, function);
    }

    /// Runs a kernel to its end. With no checks, an access beyond LDS and a read in the rest of an allocation's last
    /// page pass, as on a GPU.
    ///
    /// `footprint` receives the memory that it touches.
    pub fn run(
        &self,
        (module, kernel): (&DeviceModule, usize),
        launch: &DeviceLaunch,
        decode: Decode,
        options: RunOptions,
        footprint: Option<&Mutex<TouchedBytes>>,
    ) -> Result<Report, RunError> {
        let prepared = module.prepare(kernel, || self.callable().clone(), decode)?;
        let dispatch = module.dispatch(kernel, launch, &options)?;
        self.execute((module, &prepared), dispatch, options, footprint, OtherRuntime::default())
    }

    /// The same, for a runtime that supplies the hidden arguments and serves printf and malloc itself.
    pub fn run_packet(
        &self,
        (module, kernel): (&DeviceModule, usize),
        packet: &Packet,
        decode: Decode,
        options: RunOptions,
        serve: Serve,
    ) -> Result<Report, RunError> {
        let prepared = module.prepare(kernel, || self.callable().clone(), decode)?;
        let dispatch = packet.check(&module.executable, kernel, &options)?;
        let buffers = packet.runtime_buffers(&dispatch.kernel.metadata, &self.heap());
        self.execute(
            (module, &prepared),
            dispatch,
            options,
            None,
            OtherRuntime { serve: Some(serve), buffers },
        )
    }

    fn execute(
        &self,
        (module, Prepared { code, program, .. }): (&DeviceModule, &Prepared),
        mut dispatch: Dispatch,
        mut options: RunOptions,
        footprint: Option<&Mutex<TouchedBytes>>,
        runtime: OtherRuntime,
    ) -> Result<Report, RunError> {
        if dispatch.is_cooperative {
            options = options.groups_in_flight(0).scratch_limit(0);
        }
        dispatch.find_entry(code)?;
        dispatch.id = self.launches.fetch_add(1, Relaxed);
        let mut global = AddressSpace::new(&self.heap).forgiving(options.checks.is_empty());
        global.map(self.malloc_state.window(Slot::MallocState.base()));
        let execution = Execution {
            executable: &module.executable,
            labels: &Labels::default(),
            code,
            program,
            dispatch: &dispatch,
            is_forgiving: options.checks.is_empty(),
            footprint,
            runtime,
        };
        execution.run(global, &mut options)
    }
}
