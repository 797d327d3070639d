//! The device's side of HIP files that need AMD's and the host's headers, beside `clang-22`.

use super::corpus::GPU;
use crate::measure::{medians, time};
use std::os::unix::fs::symlink;
use wavesmith_testkit::{Finished, Scratch, installed};

const FILES: [(&str, &str); 2] =
    [("program.hip", include_str!("program.hip")), ("primitives.hip", include_str!("primitives.hip"))];

pub fn run() {
    let scratch = Scratch::new();
    scratch.write("rocm/include/.keep", "");
    for (name, link) in
        [("hip", "rocm/include/hip"), ("device-libs", "device-libs"), ("rocprim-headers", "rocprim")]
    {
        symlink(installed(name), scratch.path(link)).unwrap();
    }
    println!(
        "| File | clang-22, ms | Wavesmith the first time, ms | After an edit, ms | Ratio |\n|---|--:|--:|--:|--:|"
    );
    for (name, text) in FILES {
        let clang = format!(
            "clang-22 {name} -O3 -w -Irocprim --offload-arch={GPU} --offload-device-only --no-gpu-bundle-output -c \
             --rocm-path=rocm --hip-version=7.2.0 --rocm-device-lib-path=device-libs -o clang.hsaco"
        );
        let [theirs, first, again] = medians(5, |round| {
            let cache = Scratch::new();
            let build = |edit: &str| {
                scratch.write(name, format!("{text}__device__ int {edit}{round};\n"));
                let mut command = scratch.command("wavesmith");
                command.args(["build", name, "-w", "-Irocprim", "--arch", GPU, "-o", "ours.hsaco"]);
                time(|| Finished::of(command.env("WAVESMITH_CACHE_DIR", cache.path(""))).succeeded())
            };
            let (first, again) = (build("first"), build("second"));
            [time(|| scratch.run(&clang).succeeded()), first, again]
        });
        println!("| {name} | {theirs:.0} | {first:.0} | {again:.0} | {:.1} |", theirs / again);
    }
}
