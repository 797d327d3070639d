//! Which of AMD's runtimes can work on the emulator.

use std::path::Path;
use wavesmith::inspect::Binary;

/// The names by which programs load AMD's HIP and OpenCL, less any version.
pub const HIP: &str = "libamdhip64.so";
/// See [`HIP`].
pub const OPENCL: &str = "libamdocl64.so";
/// The compiler that ROCm 7 asks for.
pub const COMGR: &str = "libamd_comgr.so.3";

/// Refuses a file that is one of AMD's runtimes, but not ROCm 7's. It has the name that links lead to.
pub fn check_runtime(file: &Path) -> Result<(), String> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_supported = match name.strip_prefix(HIP) {
        Some(version) => version.is_empty() || version.split('.').nth(1) == Some("7"),
        // OpenCL's library has had the same version for years.
        None if name.starts_with(OPENCL) => Binary::open(file)
            .is_ok_and(|file| memchr::memmem::find(file.bytes(), COMGR.as_bytes()).is_some()),
        None => true,
    };
    if is_supported {
        return Ok(());
    }
    Err(format!("{} is not from ROCm 7, which `wavesmith exec --runtime rocm` needs", file.display()))
}
