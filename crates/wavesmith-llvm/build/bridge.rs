//! Compiles the C++ in `bridge/`, and tells Cargo how to link it.

use crate::tools::{self, Tools, read, run};
use std::path::{Path, PathBuf};

const FLAGS: &[&str] = &[
    "-std=c++17",
    "-O1",
    "-fPIC",
    "-fno-exceptions",
    "-DNDEBUG",
    "-ffunction-sections",
    "-Wall",
    "-Wextra",
    "-Werror",
];

const CLANG_LIBRARIES: &[&str] = &[
    "CodeGen",
    "Frontend",
    "Driver",
    "Options",
    "Parse",
    "Serialization",
    "Sema",
    "APINotes",
    "Edit",
    "AnalysisLifetimeSafety",
    "Analysis",
    "ASTMatchers",
    "AST",
    "Support",
    "Lex",
    "Basic",
];

const LLVM_COMPONENTS: &[&str] = &[
    "amdgpu",
    "passes",
    "linker",
    "option",
    "coverage",
    "frontenddriver",
    "frontendhlsl",
    "frontendopenmp",
    "frontendoffloading",
    "windowsdriver",
    "lto",
];

pub fn build(tools: &Tools) {
    tools::watch(Path::new("bridge"));
    let mut sources = tools::files_below(Path::new("bridge"));
    sources.retain(|(name, _)| name.ends_with(".cpp"));
    let objects = tools::in_parallel(&sources, |(_, path)| compile(tools, path));
    let archive = tools.out_dir.join("libbridge.a");
    let _ = std::fs::remove_file(&archive);
    run(tools.program("llvm-ar").arg("rcs").arg(&archive).args(objects));
    println!("cargo:rustc-link-search=native={}", tools.out_dir.display());
    println!("cargo:rustc-link-lib=static=bridge");
}

/// Compiles one C++ file and returns the object's path.
pub fn compile(tools: &Tools, source: &Path) -> PathBuf {
    let object = tools.remembered(&[&with_local_headers(source), FLAGS.concat().as_bytes()], || {
        let include = tools.llvm_config(&["--includedir"]);
        run(tools.program("clang++").args(FLAGS).args(["-isystem", &include, "-c", "-o", "-"]).arg(source))
    });
    tools.write(&format!("{}.o", source.file_stem().unwrap_or_default().display()), &object)
}

/// The text of a file and of the headers of ours that it includes.
pub fn with_local_headers(source: &Path) -> Vec<u8> {
    let mut text = read(source);
    for line in String::from_utf8_lossy(&text).into_owned().lines() {
        let header =
            line.strip_prefix("#include \"").map(|name| source.with_file_name(name.trim_end_matches('"')));
        text.extend(
            header.filter(|path| path.is_file()).map(|path| with_local_headers(&path)).unwrap_or_default(),
        );
    }
    text
}

pub fn link_llvm(tools: &Tools) {
    println!("cargo:rustc-link-search=native={}", tools.llvm_config(&["--libdir"]));
    let llvm = tools.llvm_config(&[&["--link-static", "--libs"], LLVM_COMPONENTS].concat());
    let clang = CLANG_LIBRARIES.iter().map(|name| format!("clang{name}"));
    for library in clang.chain(llvm.split_whitespace().map(|flag| flag.trim_start_matches("-l").into())) {
        // Not bundled, or rustc would copy 300 MB of archives into this crate's rlib.
        println!("cargo:rustc-link-lib=static:-bundle={library}");
    }
    // zstd comes from the zstd crate.
    println!("cargo:rustc-link-lib=dylib=z");
    println!("cargo:rustc-link-lib=dylib=stdc++");
}
