//! Fat binaries and modules, with their kernels and variables.
//!
//! A fat binary is not looked at until one of its kernels or variables is used, so a large program starts at once.

use crate::{
    abi::{Address, DEVICE_TO_DEVICE, Handle},
    allocation::{Allocation, Kind},
    error::{Error, Result},
    gpu::Gpu,
    handles::{Table, new_handle},
    host::{self, lock},
    kernel::{Kernel, KernelLaunch},
    transfer::Transfer,
};
use std::{
    collections::HashMap,
    ffi::CString,
    sync::{Arc, Mutex},
};
use wavesmith::{
    Diagnostic, Target,
    inspect::{Binary, InspectError, Selection},
    run::{KernelKind, RunError},
};
use wavesmith_emu::{DeviceLaunch, DeviceModule};
use wavesmith_object::{demangle, leading_size};
use wavesmith_runtime::arena::Mapping;

pub struct Module {
    /// Where a fat binary is. A module that was loaded at once has none.
    image: Option<usize>,
    loaded: Mutex<Option<Arc<Loaded>>>,
    /// For each `__managed__` variable, the symbol of the device's pointer to it, and its address.
    pub managed: Mutex<Vec<(String, Address)>>,
}

pub struct Loaded {
    pub code: Arc<DeviceModule>,
    kernels: HashMap<String, usize>,
}

/// The code that starts at `address`, whose size only its headers give.
#[allow(unsafe_code)]
pub fn image_at(address: usize, gpu: &Gpu) -> Result<Binary> {
    // SAFETY: the program keeps a fat binary until it unregisters it, and a module's image while it is loaded.
    let bytes = unsafe { host::bytes_from(address) };
    let size = leading_size(bytes)
        .map_err(|error| refuse(gpu, format!("cannot read the GPU code: {error}"), Error::InvalidImage))?;
    Ok(Binary::from_bytes("the program's GPU code", &bytes[..size as usize]))
}

fn refuse(gpu: &Gpu, message: String, error: Error) -> Error {
    gpu.reports.tell(&Diagnostic::error(message));
    error
}

impl Loaded {
    /// `managed` is `None` for a module that the program loads itself.
    fn new(binary: &Binary, managed: Option<&[(String, Address)]>, gpu: &Gpu) -> Result<Self> {
        let is_tried = managed.is_none();
        let chosen = binary.extract_one(&Selection::all().target(gpu.settings.target)).map_err(|error| {
            let is_for_others = matches!(error, InspectError::NotFound { .. });
            // rocBLAS tries its files for each setting of XNACK in turn, so that is not worth a message.
            if is_for_others
                && is_tried
                && binary.extract(&Selection::all().target(Target::from(gpu.processor()))).is_ok()
            {
                return Error::NoBinaryForGpu;
            }
            refuse(
                gpu,
                error.to_string(),
                if is_for_others { Error::NoBinaryForGpu } else { Error::InvalidImage },
            )
        })?;
        let code =
            gpu.memory.device.load(&chosen.bytes, |size| Mapping::new(size)?.lend()).map_err(|error| {
                let is_too_large = matches!(error, RunError::OutOfMemory(_));
                refuse(
                    gpu,
                    error.to_string(),
                    if is_too_large { Error::OutOfMemory } else { Error::InvalidImage },
                )
            })?;
        for variable in code.variables().iter().filter(|variable| variable.size > 0) {
            let name = format!("the variable '{}'", demangle(&variable.name));
            let addresses = variable.address..variable.address.saturating_add(variable.size);
            gpu.memory.add(&Arc::new(Allocation::new(addresses, Kind::Variable, name)))?;
        }
        let kernels = code.kernels().enumerate().filter(|(_, kernel)| kernel.kind == KernelKind::Normal);
        let kernels = kernels.map(|(index, kernel)| (kernel.name.clone(), index)).collect();
        let loaded = Self { code: code.into(), kernels };
        loaded.point_to_managed(managed.unwrap_or_default(), gpu)?;
        loaded.run_all(KernelKind::Init, gpu).map(|()| loaded)
    }

    /// The compiler makes a managed variable a pointer to its first value. Unless the host has registered memory
    /// for it, that value's own memory serves, which the host can use as well.
    fn point_to_managed(&self, managed: &[(String, Address)], gpu: &Gpu) -> Result {
        for first_value in self.code.variables() {
            let Some(name) = first_value.name.strip_suffix(".managed") else { continue };
            let Some((pointer, _)) = self.symbol(name) else { continue };
            let registered = managed.iter().find(|(symbol, _)| symbol == name);
            let address = registered.map_or(first_value.address, |(_, address)| *address);
            let from = std::ptr::from_ref(&address).expose_provenance() as Address;
            Transfer::copy_1d(pointer, from, 8, DEVICE_TO_DEVICE, "the loader")?
                .carry_out(&gpu.memory, None)?;
        }
        Ok(())
    }

    fn run_all(&self, kind: KernelKind, gpu: &Gpu) -> Result {
        for (index, _) in self.code.kernels().enumerate().filter(|(_, kernel)| kernel.kind == kind) {
            let launch = DeviceLaunch {
                items: [1; 3],
                block: [1; 3],
                dynamic_lds: 0,
                arguments: Vec::new(),
                is_cooperative: false,
            };
            gpu.run(
                &KernelLaunch::new(Kernel { module: self.code.clone(), index, handle: 0 }, launch),
                None,
            )?;
        }
        Ok(())
    }

    fn symbol(&self, name: &str) -> Option<(Address, u64)> {
        self.code.variables().iter().find(|it| it.name == name).map(|it| (it.address, it.size))
    }

    /// The address and the size.
    pub fn variable(&self, name: &str) -> Option<(Address, u64)> {
        self.symbol(&format!("{name}.managed")).or_else(|| self.symbol(name))
    }

    pub fn kernel_names(&self) -> Vec<&str> {
        let all = self.code.kernels().filter(|kernel| kernel.kind == KernelKind::Normal);
        all.map(|kernel| kernel.name.as_str()).collect()
    }
}

impl Module {
    pub fn of_fat_binary(image: usize) -> Self {
        Self { image: Some(image), loaded: Mutex::default(), managed: Mutex::default() }
    }

    pub fn load(binary: &Binary, gpu: &Gpu) -> Result<Self> {
        let loaded = Mutex::new(Some(Loaded::new(binary, None, gpu)?.into()));
        Ok(Self { image: None, loaded, managed: Mutex::default() })
    }

    pub fn loaded(&self, gpu: &Gpu) -> Result<Arc<Loaded>> {
        let mut loaded = lock(&self.loaded);
        if let Some(loaded) = &*loaded {
            return Ok(loaded.clone());
        }
        let binary = image_at(self.image.ok_or(Error::InvalidHandle)?, gpu)?;
        Ok(loaded.insert(Loaded::new(&binary, Some(&lock(&self.managed)), gpu)?.into()).clone())
    }

    /// A fat binary is loaded afresh if it is used again.
    pub fn unload(&self, gpu: &Gpu, function: &'static str) -> Result {
        let Some(loaded) = lock(&self.loaded).take() else { return Ok(()) };
        let outcome = gpu.health().and_then(|()| loaded.run_all(KernelKind::Fini, gpu));
        loaded.code.variables().iter().for_each(|variable| gpu.memory.remove(variable.address, function));
        gpu.memory.device.unload(&loaded.code, function);
        outcome
    }
}

/// A kernel or a variable of a module.
pub struct Symbol {
    pub module: Arc<Module>,
    pub module_handle: Handle,
    pub name: CString,
}

impl Symbol {
    pub fn kernel(&self, handle: Handle, gpu: &Gpu) -> Result<Kernel> {
        let loaded = self.module.loaded(gpu)?;
        let index = *loaded.kernels.get(&*self.name.to_string_lossy()).ok_or(Error::InvalidDeviceFunction)?;
        Ok(Kernel { module: loaded.code.clone(), index, handle })
    }
}

/// Kernels and variables go by their addresses in the host, or by handles.
pub struct Registry {
    pub modules: Table<Arc<Module>>,
    pub functions: HashMap<Handle, Arc<Symbol>>,
    pub variables: HashMap<Handle, Arc<Symbol>>,
    /// So that asking for a kernel or a texture reference again gives the same handle.
    handles: HashMap<(Handle, CString), Handle>,
}

impl Registry {
    pub fn new() -> Self {
        let (functions, variables, handles) = Default::default();
        Self { modules: Table::new(Error::InvalidHandle), functions, variables, handles }
    }

    pub fn symbol(&self, module_handle: Handle, name: CString) -> Result<Arc<Symbol>> {
        Ok(Arc::new(Symbol { module: self.modules.get(module_handle)?.clone(), module_handle, name }))
    }

    pub fn handle_of(&mut self, function: Arc<Symbol>) -> Handle {
        let handle =
            *self.handles.entry((function.module_handle, function.name.clone())).or_insert_with(new_handle);
        self.functions.entry(handle).or_insert(function);
        handle
    }

    /// For a variable of a module that the program has loaded. `make` gives the address, the first time.
    pub fn variable_in_host(&mut self, variable: Arc<Symbol>, make: impl FnOnce() -> Handle) -> Handle {
        let address =
            *self.handles.entry((variable.module_handle, variable.name.clone())).or_insert_with(make);
        self.variables.entry(address).or_insert(variable);
        address
    }

    pub fn remove(&mut self, handle: Handle) -> Result<Arc<Module>> {
        let module = self.modules.remove(handle)?;
        self.functions.retain(|_, symbol| symbol.module_handle != handle);
        self.variables.retain(|_, symbol| symbol.module_handle != handle);
        self.handles.retain(|(module, _), _| *module != handle);
        Ok(module)
    }
}
