//! One host process that lives through everything. `COMGR_COMPILES=10000` gives the long run.

use crate::support::{Folder, cases, client_of};
use wavesmith_testkit::{Finished, assert_has};

#[test]
fn a_host_survives_bad_inputs_threads_forks_and_killed_workers() {
    let folder = Folder::with(&[("good.cl", "kernel void k(global int *x) { x[get_global_id(0)]++; }")]);
    folder.run("wavesmith build good.cl --arch gfx1100 --emit bitcode -o good.bc").succeeded();
    folder.run("wavesmith build good.cl --arch gfx1100 --emit obj -o good.o").succeeded();
    let compiles = std::env::var("COMGR_COMPILES").unwrap_or("500".into());
    let mut host = folder.start(&client_of(2, "endurance"));
    let finished = Finished::of(host.arg(cases()).arg(compiles).env("TMPDIR", "/no such folder"));
    assert_eq!(finished.stderr, "");
    println!("{}", finished.succeeded());
    for (variant, expected) in ["0 2 4", "0 3 6", "0 4 8", "0 5 10"].into_iter().enumerate() {
        assert_eq!(
            folder.emulate(&format!("right{variant}.so --grid 1 --block 3 --arg i32[3] --print 0")),
            expected
        );
    }
}

#[test]
fn a_limit_on_the_size_of_files_does_not_end_the_host() {
    // The source and the file for logs are larger than the limit, and the bitcode is smaller.
    let source = "// Padding.\n".repeat(1 << 13) + "kernel void k() {}";
    let folder = Folder::with(&[("k.cl", &source), ("copied.log", &"earlier\n".repeat(1 << 14))]);
    let actions = folder.actions(3, "isa=@gfx906 language=OPENCL_1_2 SOURCE:k.cl COMPILE_SOURCE_TO_BC");
    let mut limited = folder.start("prlimit".as_ref());
    limited.arg("--fsize=65536").arg(actions.get_program()).args(actions.get_args());
    limited.env("AMD_COMGR_SAVE_TEMPS", "1").env("TMPDIR", folder.path(""));
    Finished::of(limited.env("AMD_COMGR_REDIRECT_LOGS", "copied.log")).succeeded();
    assert_has(folder.text("log"), &["cannot save the action's files: file too large"]);
    assert_has(folder.text("log"), &["cannot write to copied.log: file too large"]);
}
