//! Does one piece of work, and remembers a failure.

use crate::{
    abi::Properties,
    error::{Error, Result, status_of},
    host::{self, lock},
    kernel::KernelLaunch,
    memory::Memory,
    order::{Clock, Point},
    properties::properties,
    stream_races::{Actor, Done, History},
    work::Work,
};
use std::{
    env, process,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};
use wavesmith::{
    Processor,
    run::{Check, RunOptions},
};
use wavesmith_emu::{AccessKind, TouchedBytes};
use wavesmith_exec::Settings;
use wavesmith_runtime::{Emulator, Failure, Reports};

const POLL_PERIOD: Duration = Duration::from_micros(100);

pub struct Gpu {
    pub settings: Settings,
    pub properties: Properties,
    pub reports: Arc<Reports>,
    pub memory: Memory,
    /// By `hipLimit_t`: a work-item's stack, the printf buffer, and the heap.
    pub limits: Mutex<[u64; 3]>,
    emulator: Emulator,
    /// As on a GPU, a failed kernel fails all that follows, until the device is reset.
    failure: Mutex<Result>,
    /// `None` unless races are checked.
    pub history: Option<Mutex<History>>,
}

impl Gpu {
    pub fn new(settings: Settings) -> Result<Self> {
        let (properties, reports) = (properties(settings.target), Arc::new(Reports::new(&settings)));
        Ok(Self {
            memory: Memory::new(&settings, reports.clone(), properties.total_global_mem)?,
            limits: Mutex::new([
                settings.stack_size.into(),
                RunOptions::DEFAULT_PRINTF_BUFFER_SIZE,
                RunOptions::DEFAULT_HEAP_LIMIT,
            ]),
            emulator: Emulator::new(&settings, reports.clone()),
            failure: Mutex::new(Ok(())),
            history: settings.has(Check::Races).then(Mutex::default),
            settings,
            properties,
            reports,
        })
    }

    pub fn processor(&self) -> Processor {
        self.settings.target.processor()
    }

    pub fn health(&self) -> Result {
        *lock(&self.failure)
    }

    pub fn fail(&self, error: Error) {
        let mut failure = lock(&self.failure);
        *failure = failure.and(Err(error));
    }

    pub fn recover(&self) {
        *lock(&self.failure) = Ok(());
    }

    /// `clock` is what came before.
    pub fn carry_out(&self, work: &Work, point: &Point, clock: &Clock) {
        let mut footprint = self.history.as_ref().map(|_| Mutex::default());
        match self.attempt(work, footprint.as_mut()) {
            Ok(Some(actor)) => {
                let (Some(history), Some(footprint)) = (&self.history, footprint) else { return };
                let footprint = std::mem::take(&mut *lock(&footprint));
                let done = Done { lane: point.lane, number: point.number, actor, footprint };
                let findings = lock(history).add(done, clock, &self.memory.device);
                findings.iter().for_each(|finding| self.reports.finding(finding));
            }
            Ok(None) => {}
            Err(error) => self.fail(error),
        }
    }

    /// Says who has made the footprint, if anyone has.
    fn attempt(&self, work: &Work, footprint: Option<&mut Mutex<TouchedBytes>>) -> Result<Option<Actor>> {
        if let Work::Callback(function, stream, data) = *work {
            function(stream, status_of(self.health()), data);
        }
        self.health()?;
        let footprint = footprint.map(|footprint| &*footprint);
        match work {
            Work::Nothing | Work::Callback(..) => {}
            Work::Kernel(launch) => {
                self.run(launch, footprint)?;
                return Ok(Some(Actor::Kernel(launch.kernel.clone())));
            }
            Work::Transfer(transfer) => {
                let outcome = transfer.carry_out(&self.memory, footprint.map(lock).as_deref_mut());
                outcome.map_err(|_| Error::IllegalAddress)?;
                return Ok(Some(Actor::Function(transfer.function)));
            }
            Work::Host(function, data) => function(*data),
            Work::Allocate(allocation) => self.memory.add(allocation)?,
            Work::Free(address) => {
                const FUNCTION: &str = "hipFreeAsync";
                let Ok(allocation) = self.memory.check_free(*address, FUNCTION) else { return Ok(None) };
                self.memory.remove(*address, FUNCTION);
                if let Some(footprint) = footprint {
                    lock(footprint).add(allocation.addresses.clone(), AccessKind::Write, 0);
                }
                return Ok(Some(Actor::Function(FUNCTION)));
            }
            Work::Write(word, value) => word.write(&self.memory, *value)?,
            Work::Wait(word, condition) => {
                while !condition.holds_for(word.read(&self.memory)?) {
                    self.health()?;
                    thread::sleep(POLL_PERIOD);
                }
            }
        }
        Ok(None)
    }

    pub fn run(&self, launch: &KernelLaunch, footprint: Option<&Mutex<TouchedBytes>>) -> Result {
        let KernelLaunch { kernel, launch, .. } = launch;
        let [stack, printf_buffer, _] = *lock(&self.limits);
        let has_printed = AtomicBool::new(false);
        let options = self.settings.run_options().output(|stream, text| {
            has_printed.store(true, Relaxed);
            host::print(stream, text);
        });
        // Programs ask for limits that suit the GPU's defaults, which are lower than the emulator's.
        let options = options
            .stack_size(self.settings.stack_size.max(stack as u32))
            .printf_buffer_size(printf_buffer.max(RunOptions::DEFAULT_PRINTF_BUFFER_SIZE))
            .heap_limit(self.memory.free_bytes().max(1));
        let outcome = self.emulator.run(&kernel.metadata().name, |decode| {
            let outcome =
                self.memory.device.run((&kernel.module, kernel.index), launch, decode, options, footprint);
            if has_printed.load(Relaxed) {
                wavesmith_runtime::host::flush();
            }
            outcome
        });
        let outcome = outcome.map_err(|failure| match failure {
            Failure::Access => Error::IllegalAddress,
            Failure::Limit => Error::LaunchTimeOut,
            Failure::Trap | Failure::Other => Error::LaunchFailure,
        });
        // AMD's switch for the way of HIP 6, on which some death tests rely.
        if outcome.is_err() && env::var_os("HIP_SKIP_ABORT_ON_GPU_ERROR").is_some_and(|value| value == "0") {
            process::abort();
        }
        outcome
    }
}
