//! `inspect`, `extract`, `disasm` and `targets`, and building and running bundles.

#![allow(clippy::unwrap_used, clippy::panic)]

mod bundles;
mod disasm;
mod extract;
mod report;
mod targets;
mod verdict;

use serde_json::Value;
use wavesmith_testkit::{Scratch, installed, repository};

const OPENCL: &str = "clang-22 -target amdgcn-amd-amdhsa -nogpulib -cl-std=CL2.0 -O2 -w";
const HIP: &str = "clang-22 -x hip -nogpuinc -nogpulib -O2 -fPIC -c kernels.hip";

/// A folder with the readers' sample sources, and librocrand.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    for name in ["kernels.cl", "kernels.hip"] {
        scratch.write(
            name,
            std::fs::read(repository().join("crates/wavesmith-object/tests/inputs").join(name)).unwrap(),
        );
    }
    std::os::unix::fs::symlink(installed("librocrand/librocrand.so.1"), scratch.path("librocrand.so"))
        .unwrap();
    scratch
}

/// Has Clang build the HIP sample as a bundle for these targets.
fn clang_bundle(scratch: &Scratch, name: &str, targets: &str) {
    scratch.run(&format!("{HIP} --cuda-device-only --offload-arch={targets} -o {name}")).succeeded();
}

fn json(scratch: &Scratch, line: &str) -> Value {
    serde_json::from_str(&scratch.run(&format!("wavesmith {line} --json")).stdout).unwrap()
}

/// One field of each object in a list.
fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[field]).collect()
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    let squeezed = text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(squeezed.contains(part), "no {part:?} in:\n{text}");
    }
}
