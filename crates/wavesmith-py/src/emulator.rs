//! Running kernels on Python's memory.

use crate::{
    compiler::Compiler,
    failure::Failure,
    images::{ImageShape, Sampler},
    printed::{Described, Printed, failure},
    types::Element,
    waiting::interruptibly,
};
use pyo3::{prelude::*, pybacked::PyBackedBytes, types::PyBytes};
use std::slice;
use wavesmith::run::{
    self, Argument, Check, Launch, ParameterType, Permission, RunError, RunOptions, Signature, TypedArgument,
};

/// A loaded code object. Python keeps two threads from using one at once.
#[pyclass(module = "wavesmith._native")]
pub struct Module(std::sync::Mutex<run::Module>);

#[derive(FromPyObject)]
struct Given {
    data: Data,
    /// The type of its numbers, if the caller chose one.
    element: Option<Element>,
    /// For a table of pointers, the types of the numbers that those point to.
    pointees: Option<Vec<Element>>,
    /// The name and type of a Triton kernel's parameter.
    declared: Option<(String, String)>,
}

#[derive(FromPyObject)]
enum Data {
    Value(PyBackedBytes),
    /// The memory is a copy of the array, which nothing else refers to.
    Image {
        shape: Py<ImageShape>,
        address: usize,
        size: usize,
        writable: bool,
    },
    Sampler(Py<Sampler>),
    /// Host memory that the caller keeps alive, and gives no other argument a part of.
    Buffer {
        address: usize,
        size: usize,
        writable: bool,
    },
    Pointer {
        pointer: u64,
    },
    Local {
        size: u32,
    },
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
    output_limit: Option<u64>,
    scratch_limit: Option<u64>,
    groups_in_flight: Option<u64>,
    heap_limit: Option<u64>,
    threads: usize,
    /// `None` for all of them.
    checks: Option<Vec<String>>,
    profile: bool,
}

impl Given {
    #[allow(unsafe_code)]
    fn to_argument(&self) -> TypedArgument<'_> {
        let element = self.element.as_ref().map(Element::number_type);
        let argument = match self.data {
            Data::Value(ref bytes) => return TypedArgument::bytes(&**bytes, element),
            Data::Pointer { pointer } => Argument::pointer(pointer),
            Data::Local { size } => Argument::local(size),
            Data::Sampler(ref sampler) => Argument::sampler(sampler.get().0),
            Data::Image { ref shape, address, size, writable } => {
                // SAFETY: `_images.py` takes these from a contiguous array of its own, which it holds until the run is over.
                let pixels = unsafe { slice::from_raw_parts_mut(address as *mut u8, size) };
                let shape = shape.get().0;
                if writable {
                    Argument::image(shape, pixels)
                } else {
                    Argument::read_only_image(shape, pixels)
                }
            }
            Data::Buffer { size: 0, .. } => Argument::buffer::<u8>(&mut []),
            Data::Buffer { address, size, writable: true } => {
                // SAFETY: `_placement.py` takes these from a contiguous, writable array that it holds until the run
                // is over, and passes arrays that overlap as copies.
                Argument::buffer(unsafe { slice::from_raw_parts_mut(address as *mut u8, size) })
            }
            Data::Buffer { address, size, writable: false } => {
                // SAFETY: as above, but the memory is only read.
                Argument::read_only(unsafe { slice::from_raw_parts(address as *const u8, size) })
            }
        };
        match (&self.pointees, element) {
            (Some(pointees), _) => {
                TypedArgument::pointing_to_pointers(argument, pointees.iter().map(Element::number_type))
            }
            (None, Some(element)) => TypedArgument::pointing_to(argument, element),
            (None, None) => argument.into(),
        }
    }
}

impl Settings {
    fn launch<'a>(&self) -> Launch<'a> {
        let mut launch = Launch::new().block(&self.block).global_offset(&self.global_offset);
        if let Some(groups) = &self.grid {
            launch = launch.grid(groups);
        }
        if let Some(items) = &self.global_size {
            launch = launch.global(items);
        }
        launch.dynamic_lds(self.dynamic_lds)
    }

    fn checks(&self) -> PyResult<Vec<Check>> {
        let Some(names) = &self.checks else { return Ok(Check::ALL.into()) };
        let checks: Result<_, String> = names.iter().map(|name| name.parse()).collect();
        checks.map_err(|problem| Failure::new_err(("launch", problem)))
    }

    fn apply_to<'a>(&self, options: RunOptions<'a>) -> RunOptions<'a> {
        options
            .instruction_limit(self.instruction_limit.unwrap_or(RunOptions::DEFAULT_INSTRUCTION_LIMIT))
            .stack_size(self.stack_size.unwrap_or(RunOptions::DEFAULT_STACK_SIZE))
            .printf_buffer_size(self.printf_buffer_size.unwrap_or(RunOptions::DEFAULT_PRINTF_BUFFER_SIZE))
            .output_limit(self.output_limit.unwrap_or(RunOptions::DEFAULT_OUTPUT_LIMIT))
            .scratch_limit(self.scratch_limit.unwrap_or(RunOptions::DEFAULT_SCRATCH_LIMIT))
            .groups_in_flight(self.groups_in_flight.unwrap_or(RunOptions::DEFAULT_GROUPS_IN_FLIGHT))
            .heap_limit(self.heap_limit.unwrap_or(RunOptions::DEFAULT_HEAP_LIMIT))
            .threads(self.threads)
            .profile(self.profile)
    }
}

/// The kernel's signature, with what Triton has declared.
fn signature(module: &mut run::Module, kernel: &str, arguments: &[Given]) -> Result<Signature, RunError> {
    let declared = || arguments.iter().map_while(|argument| argument.declared.as_ref());
    module.name_parameters(Some(kernel), declared().map(|(name, _)| name))?;
    let types = declared().map(|(_, type_name)| ParameterType::of_triton(type_name));
    Ok(Signature::of(module.kernel(Some(kernel))?).with_types(types))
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
        loaded.map(|module| Self(module.into())).map_err(|error| printed.failure(py, error))
    }

    fn run(
        &mut self,
        py: Python<'_>,
        kernel: &str,
        arguments: Vec<Given>,
        settings: Settings,
    ) -> PyResult<Described> {
        let checks = settings.checks()?;
        let (module, mut printed) = (self.inner(), Printed::default());
        let outcome = interruptibly(py, |flag| {
            let signature = signature(module, kernel, &arguments)?;
            let checked = signature.check(arguments.iter().map(Given::to_argument));
            let checked = checked.map_err(|mismatch| RunError::Launch(mismatch.to_string()))?;
            let launch = settings.launch().kernel(kernel).args(checked);
            module.run(launch, settings.apply_to(printed.options(flag)).check(checks))
        })?;
        printed.finish(py, outcome)
    }

    /// The address and size of a global variable.
    fn variable(&mut self, name: &str) -> PyResult<(u64, u64)> {
        self.inner().variable(name).map(|variable| (variable.address, variable.size)).map_err(failure)
    }

    fn allocate(&mut self, size: usize) -> PyResult<u64> {
        self.inner().allocate(size).map_err(failure)
    }

    /// `permissions` is empty, or has for each byte 0 for a gap, 1 if it may be read, and 2 if it may be written too.
    fn label(&mut self, address: u64, size: u64, name: &str, permissions: &[u8]) -> PyResult<()> {
        let permission = |number: &u8| match number {
            0 => Permission::Gap,
            1 => Permission::ReadOnly,
            _ => Permission::ReadWrite,
        };
        let permissions = permissions.iter().map(permission).collect();
        self.inner().label(address..address.saturating_add(size), name, permissions).map_err(failure)
    }

    fn free(&mut self, address: u64) -> PyResult<()> {
        self.inner().free(address).map_err(failure)
    }

    fn read<'py>(&mut self, py: Python<'py>, address: u64, size: usize) -> PyResult<Bound<'py, PyBytes>> {
        PyBytes::new_with(py, size, |bytes| self.inner().read(address, bytes).map_err(failure))
    }

    fn write(&mut self, address: u64, data: &[u8]) -> PyResult<()> {
        self.inner().write(address, data).map_err(failure)
    }
}
