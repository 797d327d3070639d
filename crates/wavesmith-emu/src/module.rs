//! A loaded code object, and the memory that lasts from one launch to the next.

use crate::{
    Check, Executable, Launch, Report, RunError, RunOptions, Variable,
    code::Code,
    execution::{Execution, holding, zeroed},
    launch::{self, Given, Pixels},
    memory::{AddressSpace, Block, HOST_ALIGNMENT, Heap, Label, Labels, Owner, Permission, Slot, Window},
    program::Program,
};
use std::{
    fmt,
    ops::Range,
    sync::{OnceLock, RwLock},
};
use wavesmith_isa::Decoded;
use wavesmith_object::{Kernel, KernelKind, choose_kernel, demangle};
use wavesmith_printf::{Hostcall, Memory};
use wavesmith_target::{Target, nearest_names};

/// A code object whose kernels can be run. Its variables and allocations last until it is dropped.
pub struct Module {
    executable: Executable,
    code: Code,
    /// One for each kernel that has been launched.
    programs: Vec<OnceLock<Program>>,
    heap: RwLock<Heap>,
    labels: Labels,
    malloc_state: Block,
    launches: u64,
}

impl Module {
    /// Takes the answer to [`Executable::decode_request`], and runs the code object's constructors.
    pub fn load(executable: Executable, decoded: Decoded, options: RunOptions) -> Result<Self, RunError> {
        let mut module = Self {
            code: Code::new(decoded, executable.base),
            programs: executable.kernels.iter().map(|_| OnceLock::new()).collect(),
            executable,
            heap: RwLock::default(),
            labels: Labels::default(),
            malloc_state: zeroed(Hostcall::HEAP_STATE_SIZE)?,
            launches: 0,
        };
        module.run_all(KernelKind::Init, options)?;
        Ok(module)
    }

    /// Runs the code object's destructors, which merely dropping a module does not.
    pub fn unload(mut self, options: RunOptions) -> Result<(), RunError> {
        self.run_all(KernelKind::Fini, options)
    }

    /// What the code was built for.
    pub fn target(&self) -> Target {
        self.executable.target
    }

    /// The kernels that can be launched.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.indices_of(KernelKind::Normal).map(|index| &self.executable.kernels[index].metadata)
    }

    /// The kernel with this symbol or name in the source or, given no name, the only kernel.
    pub fn kernel(&self, name: Option<&str>) -> Result<&Kernel, RunError> {
        self.find(name).map(|index| &self.executable.kernels[index].metadata)
    }

    /// Gives faults and findings names for a kernel's first parameters, which not every compiler records.
    pub fn name_parameters(
        &mut self,
        kernel: Option<&str>,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<(), RunError> {
        let index = self.find(kernel)?;
        for (parameter, name) in self.executable.kernels[index].metadata.arguments.iter_mut().zip(names) {
            parameter.name = Some(name.into());
        }
        Ok(())
    }

    /// Runs a kernel to its end.
    ///
    /// Whatever the result, all that the kernel printed has gone to the options' sink by then.
    pub fn run(&mut self, launch: Launch, mut options: RunOptions) -> Result<Report, RunError> {
        self.launch(self.find(launch.kernel.as_deref())?, launch, &mut options)
    }

    /// The global variables that the host can see.
    pub fn variables(&self) -> &[Variable] {
        &self.executable.variables
    }

    /// The variable with this symbol or name in the source.
    pub fn variable(&self, name: &str) -> Result<&Variable, RunError> {
        let variables = self.variables();
        let by_symbol = variables.iter().find(|variable| variable.name == name);
        by_symbol.or_else(|| variables.iter().find(|variable| demangle(&variable.name) == name)).ok_or_else(
            || {
                let names: Vec<_> = variables.iter().map(|variable| demangle(&variable.name)).collect();
                RunError::Memory(format!("there is no variable '{name}'{}", did_you_mean(name, &names)))
            },
        )
    }

    /// Copies device memory, such as a variable or an allocation, to `bytes`.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), RunError> {
        self.lasting_memory().read(address, bytes).map_err(|_| no_memory(address, bytes.len()))
    }

    /// Copies `bytes` to device memory.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), RunError> {
        self.lasting_memory().write(address, bytes).map_err(|_| no_memory(address, bytes.len()))?;
        self.lasting_memory().heap_mut().note_write_by_host(address, bytes.len());
        Ok(())
    }

    /// The address of `size` new bytes of device memory, which start as poison.
    ///
    /// Unlike a buffer argument, they stay at one address, so other data can point to them.
    pub fn allocate(&mut self, size: usize) -> Result<u64, RunError> {
        let address = self.lasting_memory().heap_mut().allocate(size, 1, Owner::Host);
        address.ok_or(RunError::OutOfMemory(size as u64))
    }

    /// Gives faults and findings a name for the data that lies at `addresses` in an allocation.
    ///
    /// `permissions` is empty, or has one for each byte. An access that they forbid is carried out, and is among the
    /// run's findings, whichever checks were asked for.
    pub fn label(
        &mut self,
        addresses: Range<u64>,
        name: &str,
        permissions: Vec<Permission>,
    ) -> Result<(), RunError> {
        let size = addresses.end.saturating_sub(addresses.start) as usize;
        let allocation = self.allocation_around(addresses.start);
        let allocation = allocation.filter(|it| addresses.start <= addresses.end && addresses.end <= it.end);
        self.labels.remove(allocation.ok_or_else(|| no_memory(addresses.start, size))?);
        self.labels.insert(Label { name: name.into(), addresses, permissions });
        Ok(())
    }

    fn allocation_around(&self, address: u64) -> Option<Range<u64>> {
        let heap = self.lasting_memory().heap();
        let (window, _) = heap.near(address)?;
        Some(window.base()..window.base() + window.size()).filter(|it| it.contains(&address))
    }

    /// Frees what [`Self::allocate`] returned.
    pub fn free(&mut self, address: u64) -> Result<(), RunError> {
        if let Some(allocation) = self.allocation_around(address).filter(|it| it.start == address) {
            self.labels.remove(allocation);
        }
        let freed = self.lasting_memory().heap_mut().free(address, Owner::Host);
        freed
            .then_some(())
            .ok_or_else(|| RunError::Memory(format!("{address:#x} is not the start of an allocation")))
    }

    fn lasting_memory(&self) -> AddressSpace<'_> {
        let mut global = AddressSpace::new(&self.heap);
        global.map(self.executable.image.window(Slot::CodeObject.base()));
        global.map(self.malloc_state.window(Slot::MallocState.base()));
        global
    }

    fn indices_of(&self, kind: KernelKind) -> impl Iterator<Item = usize> {
        (0..self.executable.kernels.len())
            .filter(move |&index| self.executable.kernels[index].metadata.kind == kind)
    }

    fn run_all(&mut self, kind: KernelKind, mut options: RunOptions) -> Result<(), RunError> {
        let indices: Vec<_> = self.indices_of(kind).collect();
        indices.into_iter().try_for_each(|index| self.launch(index, Launch::new(), &mut options).map(drop))
    }

    fn find(&self, name: Option<&str>) -> Result<usize, RunError> {
        let kernels = self.executable.kernels.iter().map(|kernel| &kernel.metadata);
        choose_kernel(kernels, name).map_err(|error| RunError::Launch(error.to_string()))
    }

    fn launch(
        &mut self,
        index: usize,
        mut launch: Launch,
        options: &mut RunOptions,
    ) -> Result<Report, RunError> {
        let kernel = &self.executable.kernels[index];
        let mut dispatch = launch::check(&self.executable, kernel, &launch, options)?;
        dispatch.find_entry(&self.code)?;
        dispatch.id = self.launches;
        self.launches += 1;

        // A buffer is used in place, unless its alignment would keep atomics from working.
        let mut copies = Vec::new();
        for (position, argument) in launch.arguments.iter().enumerate() {
            let copy = match (&argument.0, dispatch.image(position)) {
                (Given::Buffer(bytes), _) if !bytes.as_ptr().addr().is_multiple_of(HOST_ALIGNMENT) => {
                    holding(bytes)?
                }
                (Given::Image(_, pixels), Some(image)) => image.to_device(pixels.bytes())?,
                (Given::Sampler(sampler), _) => {
                    holding(bytemuck::bytes_of(&sampler.descriptor(kernel.machine.processor)))?
                }
                _ => continue,
            };
            copies.push((position, copy));
        }
        let mut global = self.lasting_memory();
        for (position, argument) in launch.arguments.iter_mut().enumerate() {
            match &mut argument.0 {
                Given::Buffer(bytes) => global.map(Window::writable(bytes, Slot::Argument(position).base())),
                Given::ReadOnly(bytes) => {
                    global.map(Window::read_only(bytes, Slot::Argument(position).base()))
                }
                _ => {}
            }
        }
        copies.iter().for_each(|(position, copy)| global.map(copy.window(Slot::Argument(*position).base())));
        let program = self.programs[index].get_or_init(|| Program::new(&self.code, kernel.machine));
        let execution = Execution {
            executable: &self.executable,
            labels: &self.labels,
            code: &self.code,
            program,
            dispatch: &dispatch,
            is_forgiving: false,
            footprint: None,
            runtime: Default::default(),
        };
        let result = execution.run(global, options);
        if !options.checks.contains(Check::Uninitialized) {
            self.lasting_memory().heap_mut().count_all_as_written();
        }
        for (position, mut copy) in copies {
            match (&mut launch.arguments[position].0, dispatch.image(position)) {
                (Given::Buffer(bytes), _) => bytes.copy_from_slice(copy.bytes_mut()),
                (Given::Image(_, Pixels::Writable(pixels)), Some(image)) if image.is_written => {
                    image.copy_back(&mut copy, pixels)
                }
                _ => {}
            }
        }
        result
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<_> = self.kernels().map(|kernel| &kernel.name).collect();
        f.debug_struct("Module")
            .field("target", &self.target())
            .field("kernels", &kernels)
            .finish_non_exhaustive()
    }
}

fn no_memory(address: u64, size: usize) -> RunError {
    RunError::Memory(format!("the {size} bytes at {address:#x} are not all in one variable or allocation"))
}

fn did_you_mean(wanted: &str, names: &[String]) -> String {
    let nearest = nearest_names(wanted, names.iter().map(String::as_str));
    nearest.first().map(|name| format!("; did you mean '{name}'?")).unwrap_or_default()
}
