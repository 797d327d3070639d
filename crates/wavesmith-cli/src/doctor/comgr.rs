//! Finds out which comgr a program would load.

use super::{
    finding::{Finding, quoted},
    loader::{Resolved, resolve},
};
use std::{env, path::Path};
use wavesmith::inspect::Binary;

const NAMES: [&str; 2] = ["libamd_comgr.so.2", "libamd_comgr.so.3"];

pub fn check() -> Vec<Finding> {
    let mut findings: Vec<_> =
        NAMES.into_iter().filter_map(|name| Some(describe(name, resolve(name)?))).collect();
    if findings.is_empty() {
        let message = format!("there is no {} for programs to load", NAMES.join(" or "));
        findings.push(Finding::note(message, how_to_use_ours()));
    }
    findings
}

fn describe(name: &str, Resolved { path, in_rocm_only, missing }: Resolved) -> Finding {
    let whom = if in_rocm_only { " for programs that look in ROCm's folder" } else { "" };
    let message = |maker| format!("{name}{whom} is {maker}, {}", path.display());
    match is_ours(&path) {
        _ if !missing.is_empty() => Finding::problem(
            format!("{name} is {}, which needs the missing {}", path.display(), missing.join(", ")),
            format!("install what it needs or, {}", how_to_use_ours()),
        ),
        true => Finding::ok(message("Wavesmith's")),
        false => Finding::note(message("not Wavesmith's"), how_to_use_ours()),
    }
}

fn is_ours(library: &Path) -> bool {
    Binary::open(library).is_ok_and(|file| memchr::memmem::find(file.bytes(), b"WAVESMITH_WORKER").is_some())
}

fn how_to_use_ours() -> String {
    let own = env::current_exe().unwrap_or_default();
    let folder = own.ancestors().nth(2).map(|root| root.join("lib"));
    match folder.filter(|folder| is_ours(&folder.join(NAMES[0]))) {
        Some(folder) => format!("to use Wavesmith's, run a program with LD_LIBRARY_PATH={}", quoted(&folder)),
        None => "to use Wavesmith's, install the Debian package or the tree from `make dist`".into(),
    }
}
