//! All that the library keeps for a process.

use crate::{
    copies::Engines,
    gpu::Gpu,
    handlers::Handlers,
    queue::Queue,
    status::{Error, Result},
    table::Table,
};
use std::sync::{Arc, OnceLock};
use wavesmith::{Diagnostic, run::Stream};
use wavesmith_exec::{Settings, rocm};
use wavesmith_runtime::{Reports, host};

pub struct Runtime {
    pub gpu: Gpu,
    /// By their addresses.
    pub queues: Table<Queue>,
    pub engines: Engines,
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
        if let Some(problem) = host::loaded_files().iter().find_map(|file| rocm::check_runtime(file).err()) {
            reports.tell(&Diagnostic::error(problem));
            // Runtimes take this for a machine with no GPU.
            return Err(Error::OUT_OF_RESOURCES);
        }
        Ok(Self {
            gpu: Gpu::new(settings, reports)?,
            queues: Table::new(Error::INVALID_QUEUE),
            engines: Engines::default(),
            handlers: OnceLock::new(),
        })
    }

    pub fn handlers(&'static self) -> Result<&'static Handlers> {
        self.handlers.get_or_init(|| Handlers::start(&self.gpu)).as_ref().map_err(|error| *error)
    }
}
