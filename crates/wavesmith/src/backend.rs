//! The environment's choice of a back end.

use std::env;
use wavesmith_job::options::Backend;

const VARIABLE: &str = "WAVESMITH_BACKEND";

/// The back end of a build that chooses none: that of `WAVESMITH_BACKEND`, or else LLVM's.
///
/// The error says what is wrong with the variable.
pub fn default_backend() -> Result<Backend, String> {
    let Some(name) = name_in_environment() else { return Ok(Backend::default()) };
    name.parse().map_err(|error| format!("{VARIABLE}: {error}"))
}

pub fn name_in_environment() -> Option<String> {
    env::var_os(VARIABLE).filter(|name| !name.is_empty()).map(|name| name.to_string_lossy().into_owned())
}
