//! Loaded code objects, and their symbols.

use crate::{
    abi::{Address, Agent, Answer, Handle},
    memory::{FREED_BY, Memory, Origin},
    status::{Error, Result, require},
    table::{Table, new_handle},
};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};
use wavesmith::{Diagnostic, Target, run::RunError};
use wavesmith_emu::DeviceModule;
use wavesmith_runtime::{Reports, arena::Mapping, host::lock};

#[derive(Default)]
pub struct Executable {
    /// With the addresses of their memory.
    modules: Vec<(Address, Arc<DeviceModule>)>,
    pub symbols: HashMap<String, Handle>,
    pub is_frozen: bool,
}

pub struct Symbol {
    name: String,
    address: Address,
    meaning: Meaning,
}

enum Meaning {
    Kernel(Arc<Kernel>),
    Variable { size: u64 },
}

pub struct Kernel {
    pub module: Arc<DeviceModule>,
    pub index: usize,
}

impl Kernel {
    pub fn metadata(&self) -> &wavesmith_object::Kernel {
        self.module.kernel(self.index).0
    }
}

pub struct Executables {
    pub readers: Table<Vec<u8>>,
    pub all: Table<Mutex<Executable>>,
    pub symbols: Table<Symbol>,
    /// By the addresses of their descriptors.
    pub kernels: Table<Kernel>,
    target: Target,
    reports: Arc<Reports>,
}

impl Executables {
    pub fn new(target: Target, reports: Arc<Reports>) -> Self {
        Self {
            readers: Table::new(Error::INVALID_READER),
            all: Table::new(Error::INVALID_EXECUTABLE),
            symbols: Table::new(Error::INVALID_SYMBOL),
            kernels: Table::new(Error::INVALID_PACKET),
            target,
            reports,
        }
    }

    /// Gives the address of the code object's memory.
    pub fn load(&self, memory: &Memory, executable: Handle, file: &[u8]) -> Result<Address> {
        let executable = self.all.get(executable)?;
        let mut executable = lock(&executable);
        require(!executable.is_frozen, Error::FROZEN_EXECUTABLE)?;
        let mut mapping = None;
        let module = memory.device.load(file, |size| mapping.insert(Mapping::new(size)?).lend());
        // AMD's runtimes say only that loading has failed.
        let module = Arc::new(module.map_err(|error| {
            self.reports.tell(&Diagnostic::error(error.to_string()));
            let is_too_large = matches!(error, RunError::OutOfMemory(_));
            if is_too_large { Error::OUT_OF_RESOURCES } else { Error::INVALID_CODE_OBJECT }
        })?);
        if !module.target().mismatches(self.target).is_empty() {
            memory.device.unload(&module, FREED_BY);
            return Err(Error::INCOMPATIBLE_ARGUMENTS);
        }
        let mapping = mapping.ok_or(Error::OUT_OF_RESOURCES)?;
        let start = mapping.address();
        memory.list(start..start + mapping.size(), Origin::Own, Some(mapping));
        for symbol in symbols_of(&module) {
            if let Meaning::Kernel(kernel) = &symbol.meaning {
                self.kernels.insert(symbol.address, kernel.clone());
            }
            executable.symbols.insert(symbol.name.clone(), self.symbols.insert(new_handle(), symbol));
        }
        executable.modules.push((start, module));
        Ok(start)
    }

    pub fn destroy(&self, memory: &Memory, executable: Handle) -> Result {
        let executable = self.all.remove(executable)?;
        let executable = lock(&executable);
        for symbol in executable.symbols.values().filter_map(|&handle| self.symbols.remove(handle).ok()) {
            let _ = self.kernels.remove(symbol.address);
        }
        for (start, module) in &executable.modules {
            memory.device.unload(module, FREED_BY);
            memory.remove(*start);
        }
        Ok(())
    }
}

fn symbols_of(module: &Arc<DeviceModule>) -> impl Iterator<Item = Symbol> {
    let kernels = module.kernels().enumerate().map(|(index, metadata)| Symbol {
        name: metadata.symbol.clone(),
        address: module.descriptor_address(index),
        meaning: Meaning::Kernel(Arc::new(Kernel { module: module.clone(), index })),
    });
    let variables = module.variables().iter().map(|variable| Symbol {
        name: variable.name.clone(),
        address: variable.address,
        meaning: Meaning::Variable { size: variable.size },
    });
    kernels.chain(variables)
}

impl Symbol {
    /// By `hsa_executable_symbol_info_t`.
    pub fn attribute(&self, attribute: u32) -> Option<Answer> {
        const LINKED_BY_PROGRAM: u32 = 1;
        const LEAST_KERNARG_ALIGNMENT: u32 = 16;
        Some(match (attribute, &self.meaning) {
            (0, meaning) => Answer::of(u32::from(matches!(meaning, Meaning::Kernel(_)))),
            (1, _) => Answer::of(self.name.len() as u32),
            (2, _) => Answer::text(&self.name),
            (5, _) => Answer::of(LINKED_BY_PROGRAM),
            (17, _) => Answer::of(true),
            (20, _) => Answer::of(Agent::Gpu.handle()),
            (21 | 22, _) => Answer::of(self.address),
            (9, Meaning::Variable { size }) => Answer::of(*size as u32),
            (11..=15, Meaning::Kernel(kernel)) => {
                let (metadata, descriptor) = kernel.module.kernel(kernel.index);
                match attribute {
                    11 => Answer::of(metadata.kernarg_size),
                    12 => Answer::of(metadata.kernarg_align.max(LEAST_KERNARG_ALIGNMENT)),
                    13 => Answer::of(descriptor.group_segment_size),
                    14 => Answer::of(descriptor.private_segment_size),
                    _ => Answer::of(descriptor.uses_dynamic_stack()),
                }
            }
            _ => return None,
        })
    }
}
