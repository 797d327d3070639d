//! The library's place in the process: where it was loaded from, the environment, and the compiler.

use crate::numbering::Major;
use std::{
    env,
    ffi::{CStr, CString, OsString},
    path::{Path, PathBuf},
    sync::OnceLock,
};
use wavesmith::{Compiler, Processor, Target};
use wavesmith_cache::Identity;
use wavesmith_runtime::host::own_path;

/// Set as the library loads, since the host may change its directory later.
static LOADED_FROM: OnceLock<PathBuf> = OnceLock::new();

/// What is read once, at first use.
pub struct Host {
    pub compiler: Compiler,
    pub isa_names: Vec<CString>,
    /// An installed ROCm's folders of headers.
    pub rocm_headers: Vec<String>,
    pub appended_options: Vec<String>,
    pub redirect_logs: Option<OsString>,
    pub verbose: bool,
    /// Whether the library's own warnings are left out of logs.
    pub quiet: bool,
    pub save_temps: bool,
    pub save_llvm_temps: bool,
    /// The unit of the time statistics and the number of them in a second, if they are wanted.
    pub time_unit: Option<(&'static str, f64)>,
    cache_identifier: OnceLock<CString>,
}

fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// One of the `AMD_COMGR_` variables, unless it is off.
fn switch(name: &str) -> Option<OsString> {
    setting(&format!("AMD_COMGR_{name}")).filter(|value| value != "0")
}

fn text(name: &str) -> String {
    env::var(format!("AMD_COMGR_{name}")).unwrap_or_default()
}

impl Host {
    pub fn from_environment() -> Self {
        let level = text("LOG_LEVEL").parse::<u32>().ok();
        let isa_name = |processor| CString::new(Target::from(processor).isa_name()).unwrap_or_default();
        let time_unit = match &*text("TIME_STATISTICS_GRANULARITY") {
            "us" => ("us", 1e6),
            "ns" => ("ns", 1e9),
            _ => ("ms", 1e3),
        };
        Self {
            compiler: compiler(),
            isa_names: Processor::all().map(isa_name).collect(),
            rocm_headers: rocm_headers(),
            appended_options: text("DRIVER_OPTIONS_APPEND").split_whitespace().map(String::from).collect(),
            redirect_logs: switch("REDIRECT_LOGS"),
            verbose: switch("EMIT_VERBOSE_LOGS").is_some() || level >= Some(4),
            quiet: level == Some(0),
            save_temps: switch("SAVE_TEMPS").or(switch("SAVE_LLVM_TEMPS")).is_some(),
            save_llvm_temps: switch(Major::choose("SAVE_TEMPS", "SAVE_LLVM_TEMPS")).is_some(),
            time_unit: switch("TIME_STATISTICS").map(|_| time_unit),
            cache_identifier: OnceLock::new(),
        }
    }

    /// Changes with the worker, which holds LLVM, the device library and the headers, and with this library.
    pub fn cache_identifier(&self) -> Option<&CStr> {
        if let Some(known) = self.cache_identifier.get() {
            return Some(known);
        }
        let (worker, library) = (self.compiler.identity().ok()?, Identity::of(LOADED_FROM.get()?)?);
        let parts = format!("{} {} {worker} {library}", wavesmith_job::PROTOCOL, Major::choose(2, 3));
        let identifier = CString::new(blake3::hash(parts.as_bytes()).to_hex().as_str()).ok()?;
        Some(self.cache_identifier.get_or_init(|| identifier))
    }
}

fn compiler() -> Compiler {
    let mut builder = Compiler::builder().worker_of_library(&LOADED_FROM.get().cloned().unwrap_or_default());
    if let Some(value) = setting("AMD_COMGR_CACHE") {
        builder = builder.cache(value != "0");
    }
    if let Some(folder) = setting("AMD_COMGR_CACHE_DIR") {
        builder = builder.cache_dir(folder);
    }
    if let Some(bytes) = size_limit(&text("CACHE_POLICY")) {
        builder = builder.cache_limit(bytes);
    }
    builder.finish()
}

/// The `cache_size_bytes` of a policy in ThinLTO's syntax, where 0 means that it sets no limit.
fn size_limit(policy: &str) -> Option<u64> {
    let size = policy.split(':').find_map(|rule| rule.strip_prefix("cache_size_bytes="))?.to_lowercase();
    let units = [("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30), ("", 1)];
    let (number, unit) =
        units.into_iter().find_map(|(suffix, unit)| Some((size.strip_suffix(suffix)?, unit)))?;
    number.parse::<u64>().ok()?.checked_mul(unit).filter(|bytes| *bytes > 0)
}

/// As in comgr, ROCm is where the library is, unless a variable says otherwise.
fn rocm_headers() -> Vec<String> {
    let own_prefix = || Some(LOADED_FROM.get()?.ancestors().nth(2)?.into());
    let roots = [setting("ROCM_PATH").or_else(own_prefix), setting("HIP_PATH")];
    let folders = roots.into_iter().flatten().map(|root| Path::new(&root).join("include"));
    folders
        .filter(|folder| folder.join("hip").is_dir())
        .filter_map(|folder| folder.to_str().map(String::from))
        .collect()
}

/// Notes where this library's file is.
pub fn note_own_path() {
    if let Some(path) = own_path() {
        LOADED_FROM.get_or_init(|| path);
    }
}

#[cfg(test)]
mod tests {
    use super::size_limit;

    #[test]
    fn a_cache_policy_gives_its_size_in_bytes() {
        assert_eq!(size_limit("prune_interval=1h:cache_size_bytes=3M:cache_size=75%"), Some(3 * 1024 * 1024));
        assert_eq!(size_limit("cache_size_bytes=12"), Some(12));
        for no_limit in ["", "cache_size_bytes=0", "cache_size_bytes=lots", "cache_size_bytes=99999999999g"] {
            assert_eq!(size_limit(no_limit), None, "{no_limit}");
        }
    }
}
