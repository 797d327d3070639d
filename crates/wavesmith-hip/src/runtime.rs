//! All that the library keeps, and what joins its parts.

use crate::{
    abi::{Address, Configuration, CopyParameters, Handle},
    array_copy::{self, Unit},
    arrays::Arrays,
    error::{Error, Result, require, valid},
    executable_graph::ExecutableGraph,
    gpu::Gpu,
    graph::Action,
    handles::Table,
    host::lock,
    kernel::{Given, Kernel, KernelLaunch},
    modules::Registry,
    order::Point,
    pools::Pool,
    scheduler::Scheduler,
    streams::Streams,
    textures::{Maker, Objects},
    transfer::{Reach, Transfer},
    work::Work,
};
use std::sync::{
    Arc, Mutex, MutexGuard,
    atomic::{AtomicU32, AtomicUsize},
};
use wavesmith::{Diagnostic, Processor};
use wavesmith_emu::DeviceLaunch;
use wavesmith_exec::Settings;

/// Locks are taken in the order of the fields.
pub struct Runtime {
    pub executable_graphs: Mutex<Table<ExecutableGraph>>,
    streams: Mutex<Streams>,
    pub registry: Mutex<Registry>,
    pub pools: Mutex<Table<Arc<Pool>>>,
    pub arrays: Arrays,
    pub objects: Objects,
    pub default_pool: Handle,
    pub current_pool: AtomicUsize,
    pub graph_pool: Arc<Pool>,
    pub device_flags: AtomicU32,
    pub scheduler: Scheduler,
}

impl Runtime {
    pub fn new(settings: Settings) -> Result<Self> {
        let mut pools = Table::new(Error::InvalidValue);
        let default_pool = pools.add(Arc::new(Pool::new()));
        Ok(Self {
            executable_graphs: Mutex::new(Table::new(Error::InvalidValue)),
            streams: Mutex::new(Streams::new()),
            registry: Mutex::new(Registry::new()),
            pools: pools.into(),
            arrays: Arrays::default(),
            objects: Objects::default(),
            default_pool,
            current_pool: default_pool.into(),
            graph_pool: Pool::new().into(),
            device_flags: 0.into(),
            scheduler: Scheduler::new(Gpu::new(settings)?),
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.scheduler.gpu
    }

    pub fn streams(&self) -> MutexGuard<'_, Streams> {
        lock(&self.streams)
    }

    /// The streams, and the one that `handle` stands for.
    pub fn with_stream(&self, handle: Handle) -> Result<(MutexGuard<'_, Streams>, Handle)> {
        let mut streams = self.streams();
        let stream = streams.resolve(handle)?;
        Ok((streams, stream))
    }

    /// `None` if a capture took it.
    pub fn submit(&'static self, stream: Handle, work: Work) -> Result<Option<Arc<Point>>> {
        let (mut streams, stream) = self.with_stream(stream)?;
        let Some(Action::Work(work)) = streams.offer_to_capture(stream, Action::Work(work))? else {
            return Ok(None);
        };
        let point = streams.append(&self.scheduler, stream, work, Vec::new())?;
        drop(streams);
        self.scheduler.keep_pace(&point);
        Ok(Some(point))
    }

    /// Submits a copy or a fill. The host waits for it if it reaches at least as far as `awaited`.
    pub fn transfer(&'static self, transfer: Transfer, stream: Handle, awaited: Reach) -> Result {
        let reach = transfer.check(&self.gpu().memory)?;
        match self.submit(stream, transfer.into())? {
            Some(point) if reach >= awaited => self.scheduler.wait(&[point]),
            _ => Ok(()),
        }
    }

    /// For the copies and fills that are not asynchronous. The host waits, unless all of the memory is the device's.
    pub fn transfer_now(&'static self, transfer: Transfer, stream: Handle) -> Result {
        self.streams().check_none_at_all(Error::StreamCaptureImplicit)?;
        self.transfer(transfer, stream, Reach::Shared)
    }

    /// A copy whose sides may be arrays.
    pub fn copy(&self, parameters: CopyParameters, unit: Unit, function: &'static str) -> Result<Transfer> {
        array_copy::transfer((self.gpu(), &self.arrays), parameters, unit, function)
    }

    pub fn maker(&self, function: &'static str) -> Maker<'_> {
        Maker { gpu: self.gpu(), arrays: &self.arrays, function }
    }

    /// Waits for all work, and then frees something. That goes on if the device has failed, or it would be lost.
    pub fn when_idle(&'static self, free: impl FnOnce() -> Result) -> Result {
        match self.scheduler.wait_for_all() {
            // A host function cannot wait, and later work may still need the memory.
            Err(Error::NotSupported) => Err(Error::NotSupported),
            health => free().and(health),
        }
    }

    pub fn synchronize(&'static self) -> Result {
        self.streams().check_none_at_all(Error::StreamCaptureUnsupported)?;
        self.scheduler.wait_for_all()
    }

    pub fn kernel(&self, function: Handle) -> Result<Kernel> {
        let symbol = lock(&self.registry).functions.get(&function).cloned();
        symbol.ok_or(Error::InvalidDeviceFunction)?.kernel(function, self.gpu())
    }

    /// The address and the size of the variable that has this address in the host.
    pub fn variable(&self, symbol: Handle) -> Result<(Address, u64)> {
        if let Some(managed) = self.gpu().memory.find(symbol as Address).filter(|it| it.kind.is_managed()) {
            return Ok((managed.address(), managed.size()));
        }
        let symbol = lock(&self.registry).variables.get(&symbol).cloned().ok_or(Error::InvalidSymbol)?;
        symbol.module.loaded(self.gpu())?.variable(&symbol.name.to_string_lossy()).ok_or(Error::InvalidSymbol)
    }

    /// The address of `size` bytes that lie so far into a variable. Bytes beyond its end are reported.
    pub fn in_variable(&self, symbol: Handle, offset: u64, size: u64) -> Result<Address> {
        let (address, whole) = self.variable(symbol)?;
        if offset.saturating_add(size) > whole {
            let name =
                self.gpu().memory.find(address).map_or_else(|| "a variable".into(), |it| it.name.clone());
            let message = format!(
                "a copy of {size} bytes at byte {offset} runs over the end of {name}, which has {whole}"
            );
            self.gpu().reports.misuse(&Diagnostic::error(message));
            return Err(Error::InvalidValue);
        }
        Ok(address + offset)
    }

    /// Checks a launch of `items` work-items, and copies its arguments.
    pub fn prepare(
        &self,
        function: Handle,
        (items, configuration): ([u32; 3], Configuration),
        given: Given,
        is_cooperative: bool,
    ) -> Result<Work> {
        let (gpu, kernel, block) = (self.gpu(), self.kernel(function)?, configuration.block.0);
        let threads = block.into_iter().fold(1, |all: u64, size| all.saturating_mul(size.into()));
        let dynamic_lds = u32::try_from(configuration.dynamic_lds).map_err(|_| Error::InvalidValue)?;
        let launch =
            DeviceLaunch { items, block, dynamic_lds, arguments: kernel.pack(given)?, is_cooperative };
        // Libraries launch empty grids and ignore the error, so that is not worth a message.
        require(!items.contains(&0), Error::InvalidConfiguration)?;
        if let Err(refusal) = kernel.module.check(kernel.index, &launch) {
            gpu.reports.tell(&Diagnostic::error(refusal.to_string()));
            require(
                (1..=Processor::MAX_WORKGROUP_SIZE.into()).contains(&threads),
                Error::InvalidConfiguration,
            )?;
            valid(threads > kernel.most_threads().into())?;
            return Err(Error::LaunchFailure);
        }
        if is_cooperative {
            let blocks: u64 = (0..3).map(|axis| u64::from(items[axis].div_ceil(block[axis]))).product();
            let in_one = kernel.active_blocks(gpu.processor(), threads, dynamic_lds.into());
            require(
                blocks <= in_one * gpu.properties.multi_processor_count as u64,
                Error::CooperativeLaunchTooLarge,
            )?;
        }
        Ok(Work::Kernel(KernelLaunch::new(kernel, launch).into()))
    }
}
