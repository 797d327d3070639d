//! HIP's atomics come out as AMD's hiprtc 7.2 makes them, which is safe on fine-grained memory.

use crate::{
    hiprtc::hiprtc,
    support::{Folder, compile_c},
};
use std::{collections::BTreeMap, path::PathBuf, sync::LazyLock};
use wavesmith_testkit::{Finished, rocm7, rocm7_library};

/// A kernel for each atomic and type, named as in `atomicAdd_system_unsigned`.
fn source() -> String {
    let integers = ["int", "unsigned", "ull"];
    let all = ["int", "unsigned", "ull", "float", "double"];
    let mut calls = vec![
        ("unsafeAtomicAdd".into(), &all[3..]),
        ("atomicInc".into(), &all[1..2]),
        ("atomicDec".into(), &all[1..2]),
    ];
    for suffix in ["", "_system"] {
        calls.extend(
            ["Add", "Sub", "Exch", "Min", "Max"].map(|name| (format!("atomic{name}{suffix}"), &all[..])),
        );
        calls.extend(["And", "Or", "Xor"].map(|name| (format!("atomic{name}{suffix}"), &integers[..])));
    }
    let mut source = String::from("typedef unsigned long long ull;\n");
    for (function, types) in calls {
        for of in types {
            source += &format!(
                "extern \"C\" __global__ void {function}_{of}({of} *p, {of} x) {{ {function}(p + threadIdx.x, x); }}\n"
            );
        }
    }
    source
}

/// The atomic instructions of each kernel.
fn atomics(folder: &Folder, file: &str) -> BTreeMap<String, Vec<String>> {
    let listing = folder.run(&format!("llvm-objdump-22 -d {file}")).succeeded();
    let kernels = listing.split("\n\n").filter_map(|function| {
        let (label, code) = function.split_once(">:\n")?;
        let mut atomics: Vec<_> =
            code.split_whitespace().filter(|word| word.contains("_atomic_")).map(String::from).collect();
        atomics.dedup();
        Some((label.split_once('<')?.1.to_owned(), atomics))
    });
    kernels.collect()
}

fn with_amds_hiprtc_7(folder: &Folder, words: &[&str]) {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let library = rocm7_library("libhiprtc.so.7");
        compile_c(
            "amds_hiprtc7",
            &["hiprtc.c"],
            &[library.as_os_str(), "-Wl,--allow-shlib-undefined".as_ref()],
        )
    });
    Finished::of(folder.start(&rocm7().join("run")).arg(&*PROGRAM).args(words)).succeeded();
}

fn compare(gpu: &str, flag: &str) {
    let folder = Folder::with(&[("k.hip", &source())]);
    let arch = format!("--offload-arch={gpu}");
    with_amds_hiprtc_7(&folder, &["compile", "amd.so", "k.hip", &arch, flag]);
    hiprtc(&folder, &["compile", "hiprtc6.so", "k.hip", &arch, flag]).succeeded();
    folder.run(&format!("wavesmith build k.hip --arch {gpu} {flag} -o own.so")).succeeded();

    let expected = atomics(&folder, "amd.so");
    assert_eq!(expected.len(), 72);
    for file in ["hiprtc6.so", "own.so"] {
        let found = atomics(&folder, file);
        for (kernel, expected) in &expected {
            // HIP 6 keeps a NaN that is in memory, as we do, which takes a loop. A loop is safe on any memory.
            let is_floating_extreme = ["atomicMin", "atomicMax"].iter().any(|name| kernel.starts_with(name))
                && (kernel.ends_with("float") || kernel.ends_with("double"));
            let is_loop = matches!(&found[kernel][..], [only] if only.contains("cmpswap"));
            assert!(
                found[kernel] == *expected || (is_floating_extreme && is_loop),
                "{kernel} in {file}, for {gpu} {flag}: {:?}, and not {expected:?}",
                found[kernel]
            );
        }
    }
}

#[test]
fn atomics_are_those_of_hiprtc_7() {
    for gpu in ["gfx90a", "gfx942", "gfx1100", "gfx1201"] {
        compare(gpu, "-O3");
    }
}

#[test]
fn unsafe_atomics_can_be_asked_for() {
    compare("gfx90a", "-munsafe-fp-atomics");
    compare("gfx1100", "-munsafe-fp-atomics");
    compare("gfx90a", "-D__HIP_ATOMIC_BACKWARD_COMPAT=0");
}
