//! AMD's Python bindings and tinygrad, on the 3.x library.

use crate::support::{Folder, assert_near, client, dist, floats};
use std::process::Command;
use wavesmith_testkit::{Finished, assert_has, installed};

/// The bindings would look for hiprtc's header in the library that holds it, under `$ROCM_PATH`.
const PRINT_HEADER: &str =
    "import sys, rocm.comgr.hiprtc_header as h; print(h.read_header_from_library(sys.argv[1]))";

fn python(folder: &Folder) -> Command {
    let mut command = folder.start(&installed("python/bin/python"));
    command.env("ROCM_PATH", dist(""));
    command
}

#[test]
fn amds_bindings() {
    let folder = Folder::default();
    let builtins = installed("peer/lib/libhiprtc-builtins.so");
    folder.write(
        "hiprtc.h",
        Finished::of(python(&folder).args(["-c", PRINT_HEADER]).arg(builtins)).succeeded(),
    );
    Finished::of(
        python(&folder).arg(client("with_bindings.py")).env("HIP_PYTHON_HIPRTC_RUNTIME_HEADER", "hiprtc.h"),
    )
    .succeeded();
    for file in ["from_bitcode.so", "from_source_assembly.so", "from_bitcode_assembly.so"] {
        assert_eq!(
            folder.emulate(&format!("{file} --grid 1 --block 3 --arg f32[]=1,4,9 --print 0")),
            "2 4 6"
        );
    }
}

#[test]
fn tinygrad() {
    let folder = Folder::default();
    let printed = Finished::of(
        python(&folder).arg(client("with_tinygrad.py")).envs([("DEV", "NULL"), ("CACHELEVEL", "0")]),
    )
    .succeeded();
    assert_has(&printed, &["<null>:1:1: error: "]);
    let launches: Vec<_> = printed.lines().collect();

    let inputs = || (0..64).map(|index| f64::from(index) / 8.0 - 4.0);
    let softplus = folder.emulate(&format!("{} --arg f32[64] {} --print 0", launches[0], floats(inputs())));
    assert_near(&softplus, inputs().map(|x| x.exp().ln_1p()));

    let (left, right): (Vec<_>, Vec<_>) = inputs().map(|x| (x, x * x)).unzip();
    let matrices = format!("{} {}", floats(left.clone()), floats(right.clone()));
    let product = folder.emulate(&format!("{} --arg f32[64] {matrices} --print 0", launches[1]));
    assert_near(
        &product,
        (0..64).map(|at| (0..8).map(|k| left[at / 8 * 8 + k] * right[k * 8 + at % 8]).sum()),
    );
}
