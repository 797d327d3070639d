//! The executable is replaced while it is in use.

use crate::{KERNEL, shell};
use wavesmith::{Build, Compiler, Input};
use wavesmith_testkit::{Scratch, assert_has};

/// Another program makes the copy, since a child forked by another test could hold our descriptor to it open.
const INSTALL: &str = "install \"$0\" wavesmith";
const UPGRADE: &str = "install /bin/false new && mv new wavesmith";

#[test]
fn a_compiler_keeps_to_the_executable_that_it_began_with() {
    let scratch = Scratch::new();
    shell(&scratch, INSTALL).succeeded();
    let builder = Compiler::builder().worker(scratch.path("wavesmith"));
    let compiler = builder.cache(true).cache_dir(scratch.path("cache")).finish();
    let identity = compiler.identity().unwrap();
    for (number, change) in [UPGRADE, "rm wavesmith"].into_iter().enumerate() {
        shell(&scratch, change).succeeded();
        // The option ends each worker after its job.
        let build = Build::new("gfx1100".parse().unwrap()).input(Input::opencl("k.cl", KERNEL));
        compiler.build(&build.options(["-mllvm", &format!("-unroll-count={number}")])).unwrap();
        assert_eq!(compiler.identity().unwrap(), identity);
    }
}

#[test]
fn a_batch_ends_on_the_version_that_began_it() {
    let scratch = Scratch::new();
    scratch.write("k.cl", KERNEL);
    scratch.write("m.json", r#"{"sources": "k.cl", "targets": "gfx1100", "defines": {"N": [1, 2, 3]}, "options": "-mllvm -unroll-count=2"}"#);
    // The batch waits for its manifest, which comes through a pipe once the executable has been replaced.
    let script = format!("{INSTALL}; mkfifo pipe; ({UPGRADE}; cat m.json) >pipe & ./wavesmith batch pipe");
    assert_has(shell(&scratch, &script).succeeded(), &["3 built"]);
    assert_has(scratch.run("wavesmith batch m.json").succeeded(), &["3 up to date"]);
}
