//! The build script of both libraries: gives each its SONAME and declares its version nodes.
#![allow(clippy::print_stdout)]

use std::{env, error::Error, fs, path::Path, process::Command};

const NODES_OF_2: &[&str] = &["_1.8", "_2.0", "_2.2", "_2.3", "_2.4", "_2.5", "_2.6", "_2.7", "_2.8"];
const NODES_SINCE: &[&str] = &["_2.9", "3.1", "_3.1", "_3.2", "_3.3", "_3.4", "_3.5", "_3.6"];

fn main() -> Result<(), Box<dyn Error>> {
    let package = env::var("CARGO_PKG_NAME")?;
    let major = package.trim_start_matches("wavesmith-comgr");
    let nodes = NODES_OF_2.iter().chain(if major == "2" { &[] } else { NODES_SINCE });
    let script = Path::new(&env::var("OUT_DIR")?).join("nodes.map");
    fs::write(&script, nodes.map(|node| format!("amd_comgr{node} {{}};\n")).collect::<String>())?;

    // rustc brings an unnamed version script of its own, and only lld takes a named one beside it.
    let llvm_config = env::var("LLVM_CONFIG").ok().filter(|path| !path.is_empty());
    let llvm = Command::new(llvm_config.as_deref().unwrap_or("llvm-config-22")).arg("--bindir").output();
    let llvm = llvm.map_err(|_| "LLVM 22 was not found. Run `make setup`, or set LLVM_CONFIG.")?;
    for argument in [
        format!("-B{}", String::from_utf8(llvm.stdout)?.trim()),
        "-fuse-ld=lld".into(),
        format!("-Wl,--version-script={}", script.display()),
        format!("-Wl,-soname,libamd_comgr.so.{major}"),
        // AMD's runtimes close the library, but its workers and fork handlers last as long as the process.
        "-Wl,-z,nodelete".into(),
        // amd_comgr_get_cache_identifier is made of it.
        "-Wl,--build-id".into(),
    ] {
        println!("cargo:rustc-cdylib-link-arg={argument}");
    }
    println!("cargo:rerun-if-env-changed=LLVM_CONFIG");
    Ok(())
}
