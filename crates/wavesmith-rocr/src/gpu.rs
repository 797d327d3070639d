//! What all queues share, and the running of one kernel.

use crate::{
    abi::Address,
    executables::{Executables, Kernel},
    images::Images,
    memory::Memory,
    signal::Signal,
    signals::Signals,
    status::{Error, Result},
};
use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::Relaxed},
};
use wavesmith::{
    Processor,
    run::{Check, Report, RunOptions},
};
use wavesmith_emu::Packet;
use wavesmith_exec::Settings;
use wavesmith_object::Hidden;
use wavesmith_runtime::{Emulator, Failure, Reports};

/// How the names of the kernels begin with which AMD's runtimes copy, fill and schedule.
const RUNTIMES_KERNELS: &str = "__amd_rocclr_";
/// Where a hostcall buffer has the handle of its signal.
const DOORBELL_OFFSET: Address = 16;

pub struct Gpu {
    pub settings: Settings,
    pub reports: Arc<Reports>,
    pub memory: Memory,
    pub signals: Signals,
    pub executables: Executables,
    pub images: Images,
    emulator: Emulator,
}

impl Gpu {
    pub fn new(settings: Settings, reports: Arc<Reports>) -> Result<Self> {
        Ok(Self {
            memory: Memory::new(&settings, reports.clone())?,
            signals: Signals::default(),
            executables: Executables::new(settings.target, reports.clone()),
            images: Images::new(),
            emulator: Emulator::new(reports.clone()),
            settings,
            reports,
        })
    }

    pub fn processor(&self) -> Processor {
        self.settings.target.processor()
    }

    pub fn run(&self, kernel: &Kernel, packet: &Packet) -> Result {
        let metadata = kernel.metadata();
        let is_runtimes = metadata.name.starts_with(RUNTIMES_KERNELS);
        let asked_stack = packet.scratch_size.saturating_sub(metadata.private_segment_size);
        let options = self.options(is_runtimes).stack_size(self.settings.stack_size.max(asked_stack));

        let doorbell = packet.hidden(metadata, Hidden::HostcallBuffer).and_then(|it| self.doorbell_of(it));
        let served = AtomicI64::new(doorbell.map_or(0, Signal::value));
        // The wave stands still until it has its answer, so lines come in the same order on every run.
        let serve = || {
            let rung = doorbell.filter(|it| served.swap(it.value(), Relaxed) != it.value());
            rung.map(|doorbell| self.signals.wait_until_heard(doorbell)).is_some()
        };
        let outcome = self.emulator.run(&metadata.name, |decode| {
            let outcome = self.memory.device.run_packet(
                (&kernel.module, kernel.index),
                packet,
                decode,
                options,
                &serve,
            );
            outcome.map(|report| if is_runtimes { Report::default() } else { report })
        });
        outcome.map_err(|failure| match failure {
            Failure::Access => Error::MEMORY_FAULT,
            Failure::Trap => Error::EXCEPTION,
            Failure::Limit | Failure::Other => Error::ILLEGAL_INSTRUCTION,
        })
    }

    /// A runtime's own kernels are neither checked nor profiled, but what they write must count as set.
    fn options<'a>(&self, is_runtimes: bool) -> RunOptions<'a> {
        if !is_runtimes {
            return self.settings.run_options();
        }
        let checks: Vec<_> = [Check::Uninitialized].into_iter().filter(|&it| self.settings.has(it)).collect();
        RunOptions::new().check(checks).instruction_limit(0).threads(self.settings.threads)
    }

    fn doorbell_of(&self, hostcall_buffer: Address) -> Option<Signal> {
        let handle = self.memory.read(hostcall_buffer.checked_add(DOORBELL_OFFSET)?, 8)?;
        self.signals.get(bytemuck::pod_read_unaligned(&handle)).ok()
    }
}
