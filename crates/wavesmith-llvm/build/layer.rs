//! Compiles our own part of the device library, `device/lib/<group>/`.

use crate::{
    library::Part,
    tools::{self, Tools, read, run},
};

/// No processor and no code object version, so that one copy suits every job.
const FLAGS: &[&str] = &[
    "--target=amdgcn-amd-amdhsa",
    "-nogpulib",
    "-nostdlibinc",
    "-Xclang",
    "-mcode-object-version=none",
    "-O3",
    "-ffreestanding",
    "-fno-exceptions",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-Wno-unused-command-line-argument",
    "-Wno-override-module",
    "-emit-llvm",
    "-c",
    "-o",
    "-",
];

pub fn compile(tools: &Tools) -> Vec<Part> {
    let folder = tools.root.join("device");
    tools::watch(&folder);
    let (sources, headers): (Vec<_>, Vec<_>) =
        tools::files_below(&folder).into_iter().partition(|(name, _)| {
            name.starts_with("lib/")
                && [".c", ".cpp", ".cl", ".ll"].iter().any(|ending| name.ends_with(ending))
        });
    let headers: Vec<u8> = headers.iter().flat_map(|(_, path)| read(path)).collect();
    tools::in_parallel(&sources, |(name, path)| {
        let key = [name.as_bytes(), &read(path), &headers, &FLAGS.concat().into_bytes()];
        let bitcode =
            tools.remembered(&key, || run(tools.program("clang").current_dir(&folder).args(FLAGS).arg(name)));
        let group = name.split('/').nth(1).unwrap_or_default();
        Part {
            group: group.into(),
            name: name.trim_start_matches("lib/").replace(['/', '-', '.'], "_"),
            bitcode,
        }
    })
}
