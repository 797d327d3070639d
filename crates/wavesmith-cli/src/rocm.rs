//! What `exec --runtime rocm` puts below AMD's runtimes, and where it looks for those.

use crate::{failure::Failure, shipped};
use std::{
    env,
    path::{Path, PathBuf},
};
use wavesmith::Processor;
use wavesmith_exec::rocm::COMGR;
use wavesmith_target::Generation;

const HSA: &str = "libhsa-runtime64.so.1";
const OUR_HSA: &str = "libwavesmith_rocr.so";
const OUR_COMGR: &str = "libamd_comgr3.so";

/// The compiler that AMD's runtimes get.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Comgr {
    /// Wavesmith's
    #[default]
    Wavesmith,
    /// The one that is installed with ROCm
    Rocm,
}

/// Where AMD's own packages put their libraries, which the loader may not know.
pub fn library_folder() -> PathBuf {
    let root = env::var_os("ROCM_PATH").filter(|path| !path.is_empty()).unwrap_or("/opt/rocm".into());
    Path::new(&root).join("lib")
}

/// AMD's runtimes would only say that there is no GPU.
pub fn check_gpu(processor: Processor) -> Result<(), Failure> {
    if processor.generation() >= Generation::Gfx9 && processor.name() != "gfx909" {
        return Ok(());
    }
    Err(Failure::usage(format!(
        "ROCm 7 does not support {processor}; Wavesmith's own runtime runs HIP programs on it"
    )))
}

/// Whether Wavesmith's libraries for this are installed.
pub fn check_shipped() -> Result<(), Failure> {
    [OUR_HSA, OUR_COMGR].into_iter().try_for_each(|file| shipped::find(file).map(drop))
}

/// Fills `folder` with links to Wavesmith's libraries, and gives the names that AMD's runtimes load them by.
pub fn link_into(folder: &Path, comgr: Comgr) -> Result<Vec<String>, Failure> {
    shipped::link(OUR_HSA, folder, [HSA, "libhsa-runtime64.so"])?;
    if comgr == Comgr::Rocm {
        return Ok(vec![HSA.into()]);
    }
    shipped::link(OUR_COMGR, folder, [COMGR])?;
    Ok(vec![HSA.into(), COMGR.into()])
}
