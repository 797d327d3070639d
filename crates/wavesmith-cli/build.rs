//! Passes on the link flags that the worker asks for.
#![allow(clippy::print_stdout)]

fn main() {
    let flags = std::env::var("DEP_WAVESMITH_BRIDGE_FLAGS").expect("wavesmith-llvm's build script sets this");
    for flag in flags.split('\t') {
        println!("cargo:rustc-link-arg-bins={flag}");
    }
    // scripts/lay-out moves functions, and must know all that refers to them.
    if std::env::var_os("WAVESMITH_KEEP_RELOCATIONS").is_some() {
        println!("cargo:rustc-link-arg-bins=-Wl,--emit-relocs");
    }
    println!("cargo:rerun-if-env-changed=WAVESMITH_KEEP_RELOCATIONS");
    println!("cargo:rerun-if-changed=build.rs");
}
