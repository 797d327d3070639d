//! Adds what a runtime supplies to the caller's memory, runs a kernel, and collects its output.

use crate::{
    Check, Executable, Fault, Report, RunError, RunOptions, TouchedBytes, Warning,
    code::Code,
    explain::{self, FaultContext},
    float::DefaultEnvironment,
    launch::{Dispatch, Failure, InFlight, Outcome, Output, Run, Serve, Start},
    memory::{AddressSpace, Block, Labels, Slot},
    observe::{Subject, Watchers},
    program::Program,
};
use std::{
    num::NonZero,
    ops::Range,
    sync::{
        LazyLock, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};
use wavesmith_object::Hidden;
use wavesmith_printf::{Ending, Hostcall, PrintfBuffer};

/// A launch shorter than this many instructions is over before a second thread would have started.
const INSTRUCTIONS_ON_ONE_THREAD: u64 = 20_000;
/// A kernel that can print stays on one thread for longer, which keeps its lines in order.
const INSTRUCTIONS_ON_ONE_THREAD_WITH_OUTPUT: u64 = 4_000_000;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

pub fn zeroed(size: u64) -> Result<Block, RunError> {
    Block::zeroed(size as usize).ok_or(RunError::OutOfMemory(size))
}

pub fn holding(bytes: &[u8]) -> Result<Block, RunError> {
    Block::holding(bytes).ok_or(RunError::OutOfMemory(bytes.len() as u64))
}

pub struct Execution<'a> {
    pub executable: &'a Executable,
    pub labels: &'a Labels,
    pub code: &'a Code,
    pub program: &'a Program,
    pub dispatch: &'a Dispatch<'a>,
    pub is_forgiving: bool,
    /// Receives the global memory that the kernel touches.
    pub footprint: Option<&'a Mutex<TouchedBytes>>,
    pub runtime: OtherRuntime<'a>,
}

/// What a runtime has supplied in the emulator's place.
#[derive(Default)]
pub struct OtherRuntime<'a> {
    pub serve: Option<Serve<'a>>,
    /// Its buffers, by the slots that the emulator's own would have.
    pub buffers: Vec<(Slot, Range<u64>)>,
}

impl Execution<'_> {
    fn subject(&self) -> Subject<'_> {
        let dispatch = self.dispatch;
        Subject {
            executable: self.executable,
            kernel: dispatch.kernel,
            code: self.code,
            labels: self.labels,
            entry: dispatch.entry,
            kernargs: &dispatch.kernargs,
            lds_size: dispatch.lds_size,
            scratch_size: dispatch.scratch_size,
            locals: &dispatch.locals,
            runtime_buffers: &self.runtime.buffers,
        }
    }

    pub fn run(&self, global: AddressSpace, options: &mut RunOptions) -> Result<Report, RunError> {
        let _modes = DefaultEnvironment::enter();
        let dispatch = self.dispatch;
        let watchers = Watchers::new(self.subject(), options, self.footprint);
        let threads = match options.threads {
            _ if watchers.as_ref().is_some_and(Watchers::need_one_thread) => 1,
            0 => *CORES,
            threads => threads.min(1024),
        };
        let in_flight = InFlight::new(dispatch, options)?;
        let hostcall_waves = dispatch
            .needs(Hidden::HostcallBuffer)
            .then(|| in_flight.most() as u32 * dispatch.waves_per_group() as u32);
        let printf = dispatch
            .needs(Hidden::PrintfBuffer)
            .then(|| PrintfBuffer::new(self.executable.formats.clone(), options.printf_buffer_size));
        let mut supplied = vec![
            (Slot::Kernargs, holding(&dispatch.kernargs)?),
            (Slot::Packet, holding(&dispatch.packet())?),
            (Slot::Queue, holding(&Dispatch::queue())?),
            (Slot::Printf, zeroed(printf.as_ref().map_or(0, PrintfBuffer::size))?),
            (Slot::Hostcall, zeroed(hostcall_waves.map_or(0, Hostcall::size))?),
        ];
        if dispatch.is_cooperative {
            supplied.push((Slot::GridSync, holding(&dispatch.grid_sync())?));
        }
        let mut global = global;
        supplied.iter().for_each(|(slot, block)| global.map(block.window(slot.base())));
        let checks_rules = options.checks.contains(Check::Hazards);
        let (cancel, instruction_limit) = (options.cancel, options.instruction_limit);
        let output = Output::new(&global, options, printf.as_ref(), hostcall_waves)
            .map_err(|error| RunError::Launch(error.to_string()))?;
        let is_listed = |hidden| dispatch.kernel.metadata.hidden(hidden).is_some();
        let run = Run {
            dispatch,
            start: Start::new(dispatch),
            code: self.code,
            program: self.program,
            global: &global,
            output: &output,
            serve: self.runtime.serve,
            watchers: watchers.as_ref(),
            cancel,
            instruction_limit,
            in_flight,
            threads,
            instructions_on_one_thread: if dispatch.is_cooperative {
                0
            } else if [Hidden::PrintfBuffer, Hidden::HostcallBuffer].into_iter().any(is_listed) {
                INSTRUCTIONS_ON_ONE_THREAD_WITH_OUTPUT
            } else {
                INSTRUCTIONS_ON_ONE_THREAD
            },
            is_forgiving: self.is_forgiving,
        };
        self.conclude(&run, run.execute(), checks_rules)
    }

    fn conclude<'r>(
        &'r self,
        run: &'r Run<'r>,
        outcome: Outcome,
        checks_rules: bool,
    ) -> Result<Report, RunError> {
        let Outcome { instructions, skipped_barrier, failure, overruns, error, shortage } = outcome;
        let ending =
            if failure.is_none() && error.is_none() { Ending::Completed } else { Ending::Interrupted };
        let finished = run.output.finish(run.global, ending);
        let warnings = [
            self.dispatch.warning(),
            skipped_barrier.map(|(_, id)| Warning::BarrierSkipped(id)),
            finished.clone().ok().flatten().map(Warning::OutputLost),
            run.output.heap_warning(),
        ];
        let context = FaultContext { executable: self.executable, labels: self.labels, run, shortage };
        let mut report =
            Report { instructions, warnings: warnings.into_iter().flatten().collect(), ..Report::default() };
        // Reading the debug information would take longer than most launches.
        let explain_once = |overrun: Option<&Failure>, is_told: &AtomicBool| {
            let first = overrun.filter(|_| !is_told.swap(true, Relaxed))?;
            Some(Fault::new(&context, first, Report::default()).text)
        };
        let has_overrun = &self.dispatch.kernel.has_overrun;
        report.stray_read = explain_once(overruns.read.as_deref(), &has_overrun.read);
        report.stray_write = explain_once(overruns.write.as_deref(), &has_overrun.write);
        if let Some(watchers) = run.watchers {
            report.findings = explain::findings(&context, watchers.take_notes());
            if checks_rules {
                report.findings.extend(explain::broken_rules(&context));
            }
            report.profile = watchers.take_tally().map(|tally| explain::profile(&context, &tally));
        }
        match (failure, error, finished) {
            (Some(failure), ..) => Err(RunError::Fault(Box::new(Fault::new(&context, &failure, report)))),
            (_, Some(error), _) => Err(error),
            (_, _, Err(cause)) => Err(RunError::Fault(Box::new(Fault::in_output(&context, &cause, report)))),
            _ if run.watchers.is_some_and(Watchers::ran_out_of_memory) => Err(RunError::CheckIncomplete),
            _ => Ok(report),
        }
    }
}
