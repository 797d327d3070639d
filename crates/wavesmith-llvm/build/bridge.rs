//! Compiles the C++ in `bridge/` and among the workarounds.

use crate::tools::{self, Tools, read, run};
use rayon::prelude::*;
use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

const WORKAROUNDS: &str = "src/workarounds";

const FLAGS: &[&str] = &[
    "-std=c++17",
    "-O2",
    "-fPIC",
    "-fno-exceptions",
    "-DNDEBUG",
    "-ffunction-sections",
    "-Wall",
    "-Wextra",
    "-Werror",
];

/// Returns the path of the archive.
pub fn build(tools: &Tools) -> PathBuf {
    let mut sources = Vec::new();
    for folder in ["bridge", WORKAROUNDS].map(Path::new) {
        tools::watch(folder);
        sources.extend(tools::files_below(folder));
    }
    sources.retain(|(name, _)| name.ends_with(".cpp"));
    // One file a task, since their times differ widely.
    let objects: Vec<_> = sources.par_iter().with_max_len(1).map(|(_, path)| compile(tools, path)).collect();
    let archive = tools.out_dir.join("libbridge.a");
    let _ = std::fs::remove_file(&archive);
    run(tools.program("llvm-ar").arg("rcs").arg(&archive).args(objects));
    println!("cargo:rustc-link-search=native={}", tools.out_dir.display());
    println!("cargo:rustc-link-lib=static=bridge");
    archive
}

/// Compiles one C++ file and returns the object's path.
pub fn compile(tools: &Tools, source: &Path) -> PathBuf {
    let object = tools.cached(&[&with_local_headers(source), FLAGS.concat().as_bytes()], || {
        let mut command = compiler(tools);
        if source.starts_with(WORKAROUNDS) {
            command.arg("-include-pch").arg(precompiled_header(tools));
        }
        run(command.args(["-c", "-o", "-"]).arg(source))
    });
    tools.write(&format!("{}.o", source.file_stem().unwrap_or_default().display()), &object)
}

fn compiler(tools: &Tools) -> Command {
    let mut command = tools.program("clang++");
    command.args(FLAGS).args(["-isystem", &tools.llvm_config(&["--includedir"])]);
    command
}

/// The workarounds are many small files, whose time would nearly all go into the same headers.
fn precompiled_header(tools: &Tools) -> &'static Path {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(|| {
        let (header, path) =
            (Path::new(WORKAROUNDS).join("hooks/precompiled.h"), tools.out_dir.join("llvm.pch"));
        run(compiler(tools)
            .args(["-fpch-instantiate-templates", "-xc++-header", "-o"])
            .arg(&path)
            .arg(header));
        path
    })
}

/// The text of a file and of the headers of ours that it includes.
pub fn with_local_headers(source: &Path) -> Vec<u8> {
    let mut text = read(source);
    for line in String::from_utf8_lossy(&text).into_owned().lines() {
        if let Some(name) = line.strip_prefix("#include \"") {
            let header = source.with_file_name(name.trim_end_matches('"'));
            if header.is_file() {
                text.extend(with_local_headers(&header));
            }
        }
    }
    text
}
