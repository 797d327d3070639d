//! Link flags for the executable, which holds all of LLVM.
#![allow(clippy::print_stdout)]

fn main() {
    // Relocating LLVM's tables would cost several milliseconds at every start, of the command and of each worker.
    println!("cargo:rustc-link-arg-bins=-no-pie");
    println!("cargo:rustc-link-arg-bins=-Wl,--no-pie");
    // The result cache knows a compiler by its build id.
    println!("cargo:rustc-link-arg-bins=-Wl,--build-id");
    // The bridge's generator.cpp remembers this function's answers.
    let can_reuse = "_ZN4llvm15ScalarEvolution19canReuseInstructionEPKNS_4SCEVEPNS_11InstructionERNS_15SmallVectorImplIS5_EE";
    println!("cargo:rustc-link-arg-bins=-Wl,--wrap={can_reuse}");
    println!("cargo:rerun-if-changed=build.rs");
}
