//! The choice of a back end, through the separate actions.

use crate::support::{Folder, GENERATE_AND_LINK};
use wavesmith_testkit::{Finished, assert_has};

const START: &str = "isa=@gfx1100 language=OPENCL_2_0 SOURCE:k.cl";
const COMPILE: &str = "-O3 COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC LINK_BC_TO_BC";

fn folder() -> Folder {
    let source = "static int square(int n) { return n * n; }
        kernel void k(global int *x) { x[get_global_id(0)] = square(get_global_id(0)); }";
    Folder::with(&[("k.cl", source)])
}

/// What `inspect` says of the result, which must be right.
#[track_caller]
fn build(folder: &Folder, major: u32, variable: &str, [first, second]: [&str; 2]) -> String {
    let words = format!("{START} {first} {COMPILE} {second} {GENERATE_AND_LINK}");
    Finished::of(folder.actions(major, &words).env("WAVESMITH_BACKEND", variable)).succeeded();
    assert_eq!(folder.emulate("out0 --grid 1 --block 4 --arg i32[4] --print 0"), "0 1 4 9");
    folder.run("wavesmith inspect out0").succeeded()
}

#[test]
fn the_variable_or_the_option_chooses_the_fast_back_end() {
    let (folder, option) = (folder(), "--backend=fast");
    for major in [2, 3] {
        for (variable, options) in [("fast", ["", ""]), ("", [option, option]), ("", ["", option])] {
            assert_has(build(&folder, major, variable, options), &["back end    fast\n"]);
        }
    }
}

#[test]
fn bitcode_for_the_fast_back_end_is_optimised_by_whichever_comes_next() {
    let folder = folder();
    for (option, is_optimized) in [("--backend=fast", false), ("--backend=llvm", true)] {
        folder.succeed(3, &format!("{START} {option} {COMPILE}"));
        let text =
            folder.run("wavesmith build out0 --arch gfx1100 -S -emit-llvm -Xclang -disable-llvm-passes -o -");
        assert_eq!(!text.succeeded().contains("@square"), is_optimized);
    }
    let report = build(&folder, 3, "", ["--backend=fast", ""]);
    assert!(!report.contains("back end") && report.contains("scratch     0 bytes"), "{report}");
}

#[test]
fn a_bad_name_is_in_the_log() {
    let folder = folder();
    let log = folder.fail(3, &format!("{START} --backend=quick {COMPILE}"), "ERROR");
    assert_has(log, &["--backend: unknown back end 'quick'"]);
    Finished::of(folder.actions(3, &format!("{START} {COMPILE}")).env("WAVESMITH_BACKEND", "quick"));
    assert_has(folder.text("log"), &["WAVESMITH_BACKEND: unknown back end 'quick'"]);
}
