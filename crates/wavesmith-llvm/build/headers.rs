//! Chooses the headers that are built into the executable.

use crate::{
    pack,
    tools::{self, Tools, read, run},
};
use std::path::Path;

/// Of Clang's own headers, most are for other processors.
const CLANG_PREFIXES: &[&str] = &[
    "__clang_cuda_",
    "__clang_hip_",
    "__float_",
    "__std",
    "amdgpuintrin.h",
    "cuda_wrappers/",
    "float.h",
    "gpuintrin.h",
    "inttypes.h",
    "iso646.h",
    "limits.h",
    "opencl-c",
    "std",
    "tgmath.h",
];

/// Each header ends in a NUL, so that Clang can read it in place.
pub fn pack(tools: &Tools) -> Vec<u8> {
    let ours = tools.root.join("device/include");
    tools::watch(&ours);
    let resources =
        String::from_utf8_lossy(&run(tools.program("clang").arg("-print-resource-dir"))).into_owned();
    let mut clang = tools::files_below(&Path::new(resources.trim()).join("include"));
    clang.retain(|(name, _)| CLANG_PREFIXES.iter().any(|prefix| name.starts_with(prefix)));
    let folders = [("include", tools::files_below(&ours)), ("clang/include", clang)];
    let entries = folders.iter().flat_map(|(folder, files)| {
        files.iter().map(move |(name, path)| (format!("{folder}/{name}"), [read(path), vec![0]].concat()))
    });
    pack::write(entries.collect())
}
