//! Says whether `exec --runtime rocm` can work.

use super::{
    finding::Finding,
    loader::{Resolved, resolve},
};
use crate::rocm;
use std::{env, fs, path::PathBuf};
use wavesmith_exec::rocm::{HIP, OPENCL, check_runtime};

const CANNOT: &str = "`exec --runtime rocm` cannot run";
const INSTALL: &str =
    "install ROCm 7, or name its folder in ROCM_PATH; plain `exec` runs HIP programs with no ROCm";

pub fn check() -> Vec<Finding> {
    if rocm::check_shipped().is_err() {
        let message = format!("{CANNOT} programs, since Wavesmith's libraries for it are not installed");
        return vec![Finding::note(
            message,
            "install the Debian package, the wheel, or the tree from `make dist`",
        )];
    }
    let hip = ["7", "6", "5"].into_iter().find_map(|version| resolve(&format!("{HIP}.{version}")));
    let opencl = registered_opencl().into_iter().chain([OPENCL.into()]).find_map(|name| resolve(&name));
    let mut findings = vec![describe("HIP", hip), describe("OpenCL", opencl)];
    if findings[1].fix.is_none() && registered_opencl().is_empty() {
        let fix = format!("install ROCm's amdocl64.icd, or set OCL_ICD_VENDORS={OPENCL}");
        findings.push(Finding::note("OpenCL's loader has not been told of AMD's library", fix));
    }
    findings
}

fn describe(interface: &str, library: Option<Resolved>) -> Finding {
    let Some(Resolved { path, missing, .. }) = library else {
        return Finding::note(
            format!("{CANNOT} {interface} programs, since AMD's library was not found"),
            INSTALL,
        );
    };
    match check_runtime(&fs::canonicalize(&path).unwrap_or(path.clone())) {
        Err(problem) => Finding::note(problem, INSTALL),
        Ok(()) if !missing.is_empty() => Finding::note(
            format!("{CANNOT} {interface} programs, since {} needs {}", path.display(), missing.join(", ")),
            "install what it needs",
        ),
        Ok(()) => {
            Finding::ok(format!("`exec --runtime rocm` can run {interface} programs, on {}", path.display()))
        }
    }
}

/// The names under which OpenCL's loader would open AMD's library.
fn registered_opencl() -> Vec<String> {
    let vendors =
        env::var_os("OCL_ICD_VENDORS").filter(|it| !it.is_empty()).unwrap_or("/etc/OpenCL/vendors".into());
    let files: Vec<PathBuf> = match fs::read_dir(&vendors) {
        Ok(folder) => folder.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![vendors.into()],
    };
    let library_of = |file: PathBuf| match file.extension() {
        Some(extension) if extension == "icd" => fs::read_to_string(file).ok(),
        _ => file.into_os_string().into_string().ok(),
    };
    files
        .into_iter()
        .filter_map(library_of)
        .map(|name| name.trim().to_owned())
        .filter(|name| name.contains(OPENCL))
        .collect()
}
