//! What all queues share, and the running of one kernel.

use crate::{
    abi::Address,
    executables::{Executables, Kernel},
    images::Images,
    memory::Memory,
    signal::{Condition, Signal},
    signals::Signals,
    status::{Error, Result},
};
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64, Ordering::SeqCst},
    },
    time::Duration,
};
use wavesmith::{
    Diagnostic, Processor,
    run::{Check, Report, RunError, RunOptions},
};
use wavesmith_emu::Packet;
use wavesmith_exec::Settings;
use wavesmith_object::Hidden;
use wavesmith_runtime::{Emulator, Failure, Reports};

/// How the names of the kernels begin with which AMD's runtimes copy, fill and schedule.
const RUNTIMES_KERNELS: &str = "__amd_rocclr_";
/// Where a hostcall buffer has the handle of its signal.
const DOORBELL_OFFSET: Address = 16;
/// The runtime's listener may be held up by a full pipe, or be gone.
const LONGEST_ANSWER: Duration = Duration::from_secs(60);

pub struct Gpu {
    pub settings: Settings,
    pub reports: Arc<Reports>,
    pub memory: Memory,
    pub signals: Signals,
    pub executables: Executables,
    pub images: Images,
    emulator: Emulator,
    /// AMD's OpenCL cannot go on after a fault, and does not tell the program of one.
    serves_opencl: bool,
    /// As on a GPU, a failed kernel ends the work of all the process's queues.
    has_failed: AtomicBool,
    /// Becomes 0 then.
    health: Signal,
}

impl Gpu {
    pub fn new(settings: Settings, reports: Arc<Reports>, serves_opencl: bool) -> Result<Self> {
        let (memory, signals) = (Memory::new(&settings, reports.clone())?, Signals::default());
        Ok(Self {
            serves_opencl,
            has_failed: false.into(),
            health: signals.create(&memory, 1)?,
            memory,
            signals,
            executables: Executables::new(settings.target, reports.clone()),
            images: Images::new(),
            emulator: Emulator::new(&settings, reports.clone()),
            settings,
            reports,
        })
    }

    pub fn processor(&self) -> Processor {
        self.settings.target.processor()
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(SeqCst)
    }

    /// What ends any wait of a queue or a copy.
    pub fn failure(&self) -> Condition {
        Condition::is_zero(self.health)
    }

    pub fn fail(&self) {
        if !self.has_failed.swap(true, SeqCst) && self.serves_opencl {
            self.reports.failure(&Diagnostic::note(
                "the GPU does no more work, and AMD's OpenCL may not tell the program so",
            ));
        }
        self.signals.change(self.health, |_| 0);
    }

    pub fn run(&self, kernel: &Kernel, packet: &Packet) -> Result {
        let metadata = kernel.metadata();
        let is_runtimes = metadata.name.starts_with(RUNTIMES_KERNELS);
        let asked_stack = packet.scratch_size.saturating_sub(metadata.private_segment_size);
        let options = self
            .options(is_runtimes)
            .stack_size(self.settings.stack_size.max(asked_stack))
            .cancel_on(&self.has_failed);

        let doorbell = packet.hidden(metadata, Hidden::HostcallBuffer).and_then(|it| self.doorbell_of(it));
        let served = AtomicI64::new(doorbell.map_or(0, Signal::value));
        // The wave stands still until it has its answer, so lines come in the same order on every run.
        let serve = || {
            let rung = doorbell.filter(|it| served.swap(it.value(), SeqCst) != it.value());
            rung.map(|doorbell| self.signals.wait_until_heard(doorbell, LONGEST_ANSWER)).is_some()
        };
        let outcome = self.emulator.run(&metadata.name, |decode| {
            let outcome = self.memory.device.run_packet(
                (&kernel.module, kernel.index),
                packet,
                decode,
                options,
                &serve,
            );
            match outcome {
                Ok(report) if is_runtimes => Ok(only_stray_write(report)),
                Err(RunError::Cancelled) => Ok(Report::default()),
                outcome => outcome,
            }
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

/// A copy or a fill that writes past an allocation is the program's mistake, though the kernel is the runtime's.
fn only_stray_write(report: Report) -> Report {
    let mut kept = Report::default();
    kept.stray_write = report.stray_write;
    kept
}
