//! Gets ahead of an `RPATH`, which the loader searches before `LD_LIBRARY_PATH`.

use crate::{hip_libraries, rocm};
use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
};
use wavesmith::inspect::Binary;
use wavesmith_exec::rocm::{HIP, OPENCL};
use wavesmith_object::elf::Elf;

const DT_RPATH: u64 = 15;

/// The HIP libraries that `program` needs, if it has a path of its own on which it could find AMD's.
pub fn hip_libraries_of(program: &OsStr) -> Vec<String> {
    let mut names = find(program).and_then(|file| names_if_rpath(&file)).unwrap_or_default();
    names.retain(|name| hip_libraries::names().any(|own| own == *name));
    names
}

/// Whether AMD's runtimes could find the libraries below them on such a path: their own, or the program's.
pub fn is_needed_for_rocm(program: &OsStr) -> bool {
    let runtimes = [format!("{HIP}.7"), OPENCL.into()].map(|name| rocm::library_folder().join(name));
    find(program).into_iter().chain(runtimes).any(|file| names_if_rpath(&file).is_some())
}

fn find(program: &OsStr) -> Option<PathBuf> {
    let path = env::var_os("PATH").filter(|_| Path::new(program).iter().count() == 1).unwrap_or_default();
    env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}

/// The names that its dynamic section can refer to, if it has an `RPATH`.
fn names_if_rpath(file: &Path) -> Option<Vec<String>> {
    let file = Binary::open(file).ok()?;
    let elf = Elf::parse(file.bytes()).ok()?;
    let (entries, _) = elf.section(".dynamic")?.data.as_chunks::<16>();
    entries.iter().find(|entry| entry.starts_with(&DT_RPATH.to_le_bytes()))?;
    let names =
        elf.section(".dynstr")?.data.split(|&byte| byte == 0).filter_map(|name| str::from_utf8(name).ok());
    Some(names.map(String::from).collect())
}
