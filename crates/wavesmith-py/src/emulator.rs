//! Running kernels on Python's memory.

use crate::{Failure, compiler::Compiler, to_json, waiting::interruptibly};
use pyo3::{prelude::*, pybacked::PyBackedBytes};
use serde_json::json;
use std::{slice, sync::atomic::AtomicBool};
use wavesmith::run::{self, Argument, FaultKind, Launch, Report, RunError, RunOptions, Stream};

/// A loaded code object. Python keeps two threads from using one at once.
#[pyclass(module = "wavesmith._native")]
pub struct Module(std::sync::Mutex<run::Module>);

/// Host memory that the caller keeps alive, and gives no other argument a part of.
#[derive(FromPyObject)]
struct Memory {
    address: usize,
    size: usize,
    writable: bool,
}

#[derive(FromPyObject)]
enum Given {
    Value(PyBackedBytes),
    Buffer(Memory),
    Pointer { pointer: u64 },
    Local { size: u32 },
}

#[derive(FromPyObject)]
struct Settings {
    grid: Option<Vec<u32>>,
    global_size: Option<Vec<u32>>,
    block: Vec<u32>,
    global_offset: Vec<u64>,
    dynamic_lds: u32,
    instruction_limit: Option<u64>,
    stack_size: Option<u32>,
    printf_buffer_size: Option<u64>,
    threads: usize,
}

/// What a kernel printed, by stream.
#[derive(Default)]
struct Printed([Vec<u8>; 2]);

impl Printed {
    fn options<'a>(&'a mut self, cancel: &'a AtomicBool) -> RunOptions<'a> {
        let keep =
            |stream, text: &[u8]| self.0[usize::from(stream != Stream::Stdout)].extend_from_slice(text);
        RunOptions::new().output(keep).cancel_on(cancel)
    }

    fn describe(&self, report: &Report) -> serde_json::Value {
        json!({
            "stdout": String::from_utf8_lossy(&self.0[0]),
            "stderr": String::from_utf8_lossy(&self.0[1]),
            "instructions": report.instructions,
            "warnings": report.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        })
    }

    fn failure(&self, error: RunError) -> PyErr {
        let RunError::Fault(fault) = error else { return failure(error) };
        let kind = match fault.kind {
            FaultKind::Access(_) => "access",
            FaultKind::StackOverflow(_) => "stack_overflow",
            FaultKind::Trap => "trap",
            FaultKind::Resource => "resource",
            FaultKind::Code => "code",
            FaultKind::Unimplemented => "unimplemented",
            FaultKind::Barrier => "barrier",
            FaultKind::Limit => "limit",
            FaultKind::Service => "service",
            _ => "other",
        };
        let details = json!({
            "message": fault.to_string(),
            "kind": kind,
            "work_group": fault.work_group,
            "source": fault.source,
            "run": self.describe(&fault.report),
        });
        Failure::new_err(("fault", to_json(&details)))
    }
}

fn failure(error: RunError) -> PyErr {
    let kind = match error {
        RunError::Load(_) => "load",
        RunError::OutOfMemory(_) => "memory",
        _ => "launch",
    };
    Failure::new_err((kind, error.to_string()))
}

impl Given {
    #[allow(unsafe_code)]
    fn to_argument(&self) -> Argument<'_> {
        match *self {
            Self::Value(ref bytes) => Argument::bytes(&**bytes),
            Self::Pointer { pointer } => Argument::pointer(pointer),
            Self::Local { size } => Argument::local(size),
            Self::Buffer(Memory { size: 0, .. }) => Argument::buffer::<u8>(&mut []),
            Self::Buffer(Memory { address, size, writable: true }) => {
                // SAFETY: `_launch.py` takes these from a contiguous, writable array that it holds until the run
                // is over, and passes arrays that overlap as copies.
                Argument::buffer(unsafe { slice::from_raw_parts_mut(address as *mut u8, size) })
            }
            Self::Buffer(Memory { address, size, writable: false }) => {
                // SAFETY: as above, but the memory is only read.
                Argument::read_only(unsafe { slice::from_raw_parts(address as *const u8, size) })
            }
        }
    }
}

impl Settings {
    fn launch<'a>(&self) -> Launch<'a> {
        let launch = Launch::new().block(&self.block).global_offset(&self.global_offset);
        let launch =
            self.global_size.iter().fold(self.grid.iter().fold(launch, Launch::grid), Launch::global);
        launch.dynamic_lds(self.dynamic_lds)
    }

    fn limit<'a>(&self, options: RunOptions<'a>) -> RunOptions<'a> {
        let options = self.instruction_limit.into_iter().fold(options, RunOptions::instruction_limit);
        let options = self.stack_size.into_iter().fold(options, RunOptions::stack_size);
        self.printf_buffer_size
            .into_iter()
            .fold(options, RunOptions::printf_buffer_size)
            .threads(self.threads)
    }
}

impl Module {
    fn inner(&mut self) -> &mut run::Module {
        self.0.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

#[pymethods]
impl Module {
    #[new]
    fn new(py: Python<'_>, compiler: &Compiler, code: &[u8]) -> PyResult<Self> {
        let mut printed = Printed::default();
        let loaded = interruptibly(py, |flag| {
            compiler.0.cancelled_by(flag.clone()).load(code, printed.options(flag))
        })?;
        loaded.map(|module| Self(module.into())).map_err(|error| printed.failure(error))
    }

    /// What the run did, as JSON.
    fn run(
        &mut self,
        py: Python<'_>,
        kernel: &str,
        arguments: Vec<Given>,
        settings: Settings,
    ) -> PyResult<String> {
        let (module, mut printed) = (self.inner(), Printed::default());
        let outcome = interruptibly(py, |flag| {
            let launch = settings.launch().kernel(kernel).args(arguments.iter().map(Given::to_argument));
            module.run(launch, settings.limit(printed.options(flag)))
        })?;
        outcome.map(|report| to_json(&printed.describe(&report))).map_err(|error| printed.failure(error))
    }

    /// The address and size of a global variable.
    fn variable(&mut self, name: &str) -> PyResult<(u64, u64)> {
        self.inner().variable(name).map(|variable| (variable.address, variable.size)).map_err(failure)
    }

    fn allocate(&mut self, size: usize) -> PyResult<u64> {
        self.inner().allocate(size).map_err(failure)
    }

    fn free(&mut self, address: u64) -> PyResult<()> {
        self.inner().free(address).map_err(failure)
    }

    fn read(&mut self, address: u64, size: usize) -> PyResult<Vec<u8>> {
        let mut bytes = vec![0; size];
        self.inner().read(address, &mut bytes).map(|()| bytes).map_err(failure)
    }

    fn write(&mut self, address: u64, data: &[u8]) -> PyResult<()> {
        self.inner().write(address, data).map_err(failure)
    }
}
