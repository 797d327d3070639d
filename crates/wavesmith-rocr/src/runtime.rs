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
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};
use wavesmith::{Diagnostic, run::Stream};
use wavesmith_exec::{Settings, rocm};
use wavesmith_runtime::{Reports, host};

/// Whether this process is a copy of the one that started the runtime.
static IS_FORKED: AtomicBool = AtomicBool::new(false);

extern "C" fn note_fork() {
    IS_FORKED.store(true, Relaxed);
}

pub struct Runtime {
    pub gpu: Gpu,
    /// By their addresses.
    pub queues: Table<Queue>,
    pub engines: Engines,
    pub virtual_memory: Mutex<VirtualMemory>,
    handlers: OnceLock<Result<Handlers>>,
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
        let files = host::loaded_files();
        if let Some(problem) = files.iter().find_map(|file| rocm::check_runtime(file).err()) {
            reports.tell(&Diagnostic::error(problem));
            // Runtimes take this for a machine with no GPU.
            return Err(Error::OUT_OF_RESOURCES);
        }
        let serves_opencl = files.iter().any(|file| file.to_string_lossy().contains(rocm::OPENCL));
        let gpu = Gpu::new(settings, reports, serves_opencl)?;
        host::in_child_of_fork(note_fork);
        Ok(Self {
            gpu,
            queues: Table::new(Error::INVALID_QUEUE),
            engines: Engines::default(),
            virtual_memory: Mutex::default(),
            handlers: OnceLock::new(),
        })
    }

    /// For a call that hands out work. The child of a `fork` has no threads to do it, and its runtime would wait for ever.
    pub fn abort_if_forked(&self) {
        if IS_FORKED.load(Relaxed) {
            let message = "AMD's runtimes cannot use the GPU in the child of a fork";
            self.gpu.reports.tell(&Diagnostic::error(message));
            process::abort();
        }
    }

    pub fn handlers(&'static self) -> Result<&'static Handlers> {
        self.handlers.get_or_init(|| Handlers::start(&self.gpu)).as_ref().map_err(|error| *error)
    }
}
