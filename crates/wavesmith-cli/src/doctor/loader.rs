//! Finds out which library a program would load, by asking the dynamic loader. No library's code is run.

use crate::rocm;
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

pub struct Resolved {
    pub path: PathBuf,
    /// Whether only programs that look in ROCm's folder find it.
    pub in_rocm_only: bool,
    pub missing: Vec<String>,
}

pub fn resolve(name: &str) -> Option<Resolved> {
    let in_rocm = || {
        let path = rocm::library_folder().join(name);
        path.is_file().then_some(Resolved { path, in_rocm_only: true, missing: Vec::new() })
    };
    trace(name).or_else(in_rocm)
}

/// Has the loader list what it would map for this executable if that also needed `name`, as `ldd` does.
fn trace(name: &str) -> Option<Resolved> {
    let mut preload = env::var_os("LD_PRELOAD").unwrap_or_default();
    preload.push(format!(" {name}"));
    let mut command = Command::new(env::current_exe().ok()?);
    command.arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1").env("LD_PRELOAD", preload);
    let listing = String::from_utf8_lossy(&command.output().ok()?.stdout).into_owned();
    let lines = || listing.lines().map(str::trim);
    // A library that the user preloads by its path is listed by that alone.
    let paths = lines().filter_map(|line| line.rsplit_once(" (0x")?.0.rsplit(" => ").next());
    let is_wanted = |path: &&str| {
        let real = fs::canonicalize(path).unwrap_or_default();
        [Path::new(path), &real]
            .iter()
            .filter_map(|it| it.file_name()?.to_str())
            .any(|it| it.starts_with(name.rsplit('/').next().unwrap_or(name)))
    };
    Some(Resolved {
        path: paths.into_iter().find(is_wanted)?.into(),
        in_rocm_only: false,
        missing: lines().filter_map(|line| line.strip_suffix(" => not found")).map(String::from).collect(),
    })
}
