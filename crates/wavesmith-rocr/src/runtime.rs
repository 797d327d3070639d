//! All that the library keeps for a process.

use crate::{
    copies::Engines,
    gpu::Gpu,
    handlers::Handlers,
    queue::Queue,
    status::{Error, Result},
    table::Table,
    virtual_memory::VirtualMemory,
};
use std::{
    process,
    sync::{Arc, Mutex, OnceLock},
};
use wavesmith::{Diagnostic, run::Stream};
use wavesmith_exec::{Settings, rocm};
use wavesmith_runtime::{Reports, host};

pub struct Runtime {
    pub gpu: Gpu,
    /// By their addresses.
    pub queues: Table<Queue>,
    pub engines: Engines,
    pub virtual_memory: Mutex<VirtualMemory>,
    handlers: OnceLock<Result<Handlers>>,
    process: u32,
}

impl Runtime {
    pub fn start() -> Result<Self> {
        let Some(settings) = Settings::from_environment() else {
            let text = "error: this HSA library is Wavesmith's, and has a GPU only under `wavesmith exec`\n";
            host::print(Stream::Stderr, text.as_bytes());
            return Err(Error::OUT_OF_RESOURCES);
        };
        let reports = Arc::new(Reports::new(&settings));
        reports.started();
        if let Some(problem) = host::loaded_files().iter().find_map(|file| rocm::check_runtime(file).err()) {
            reports.tell(&Diagnostic::error(problem));
            // Runtimes take this for a machine with no GPU.
            return Err(Error::OUT_OF_RESOURCES);
        }
        Ok(Self {
            gpu: Gpu::new(settings, reports)?,
            queues: Table::new(Error::INVALID_QUEUE),
            engines: Engines::default(),
            virtual_memory: Mutex::default(),
            handlers: OnceLock::new(),
            process: process::id(),
        })
    }

    /// For a call that hands out work. The child of a `fork` has no threads to do it, and its runtime would wait for ever.
    pub fn abort_if_forked(&self) {
        if process::id() != self.process {
            let message = "AMD's runtimes cannot use the GPU in the child of a fork";
            self.gpu.reports.tell(&Diagnostic::error(message));
            process::abort();
        }
    }

    pub fn handlers(&'static self) -> Result<&'static Handlers> {
        self.handlers.get_or_init(|| Handlers::start(&self.gpu)).as_ref().map_err(|error| *error)
    }
}
