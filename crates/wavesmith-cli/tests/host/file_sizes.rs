//! Limits on the size of files, which are enforced with a signal.

use crate::{KERNEL, shell};
use wavesmith::{Build, Compiler, Input};
use wavesmith_testkit::{Finished, Scratch, assert_has, executable};

#[test]
fn the_command_builds_under_any_limit_and_reports_what_it_cannot_write() {
    let scratch = Scratch::new();
    scratch.write("k.cl", KERNEL).write("k.hsaco", "old").write("bad.cl", "#pragma clang __debug crash\n");
    scratch.write("m.json", r#"{"sources": "k.cl", "targets": "gfx1100"}"#);
    let expected = scratch.run("wavesmith build k.cl --arch gfx1100 -o -").succeeded();
    for blocks in [0, 1] {
        let run = |words| {
            shell(
                &scratch,
                &format!("ulimit -f {blocks}; WAVESMITH_CACHE=1 WAVESMITH_CACHE_DIR=cache \"$0\" {words}"),
            )
        };
        assert_eq!(run("build k.cl --arch gfx1100 -o -").succeeded(), expected);
        assert_has(run("build k.cl --arch gfx1100").failed(1), &["cannot write k.hsaco", "File too large"]);
        assert_eq!(scratch.read("k.hsaco"), b"old");
        assert_has(run("batch m.json").failed(1), &["File too large"]);
        assert_has(run("build bad.cl --arch gfx1100").failed(1), &["bad.cl", "ulimit -f"]);
    }
}

#[test]
fn a_library_host_builds_under_any_limit() {
    const CACHE: &str = "WAVESMITH_TEST_CACHE";
    if let Some(folder) = std::env::var_os(CACHE) {
        let compiler = Compiler::builder().worker(executable()).cache(true).cache_dir(folder).finish();
        let build = Build::new("gfx1100".parse().unwrap()).input(Input::opencl("k.cl", KERNEL));
        return assert!(compiler.build(&build).unwrap().bytes.starts_with(b"\x7fELF"));
    }
    // The test runs itself again, under the limit.
    let scratch = Scratch::new();
    for blocks in [0, 1, 8] {
        let mut again = scratch.command("bash");
        again.args(["-c", &format!("ulimit -f {blocks}; exec \"$0\" --exact \"$1\"")]);
        again.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
        assert_has(Finished::of(again.env(CACHE, scratch.path("cache"))).succeeded(), &["1 passed"]);
    }
}
