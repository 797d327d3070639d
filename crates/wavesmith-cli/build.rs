//! Link flags for the executable, which holds all of LLVM.
#![allow(clippy::print_stdout)]

/// The functions of LLVM and Clang whose answers the bridge remembers, in generator.cpp and opencl_lookup.cpp.
const REMEMBERED: [&str; 2] = [
    "_ZN4llvm15ScalarEvolution19canReuseInstructionEPKNS_4SCEVEPNS_11InstructionERNS_15SmallVectorImplIS5_EE",
    "_ZN5clang4Sema16LookupParsedNameERNS_12LookupResultEPNS_5ScopeEPNS_12CXXScopeSpecENS_8QualTypeEbb",
];

fn main() {
    // Relocating LLVM's tables would cost several milliseconds at every start, of the command and of each worker.
    println!("cargo:rustc-link-arg-bins=-no-pie");
    println!("cargo:rustc-link-arg-bins=-Wl,--no-pie");
    // The result cache knows a compiler by its build id.
    println!("cargo:rustc-link-arg-bins=-Wl,--build-id");
    for symbol in REMEMBERED {
        println!("cargo:rustc-link-arg-bins=-Wl,--wrap={symbol}");
    }
    println!("cargo:rustc-link-arg-bins=-T{}/constructors.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo:rerun-if-changed=constructors.ld");
    println!("cargo:rerun-if-changed=build.rs");
}
