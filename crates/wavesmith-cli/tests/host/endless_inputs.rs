//! An input that never ends is an error, and one that does may come through a pipe.

use crate::{KERNEL, shell};
use wavesmith_testkit::{Scratch, assert_has};

#[test]
fn every_command_gives_up_on_an_endless_input() {
    let scratch = Scratch::new();
    scratch.write("k.cl", KERNEL).write("m.json", r#"{"targets": "gfx1100", "sources": "zero.cl"}"#);
    for name in ["zero.cl", "zero.npy"] {
        std::os::unix::fs::symlink("/dev/zero", scratch.path(name)).unwrap();
    }
    for line in [
        "\"$0\" build -x cl /dev/zero --arch gfx1100",
        "yes | \"$0\" build -x cl - --arch gfx1100 -o k.hsaco",
        // What follows the limit must not be taken for the whole.
        "head -c 257M /dev/zero | \"$0\" run -x cl - --arch gfx1100 --grid 1 --block 1",
        "\"$0\" run k.cl --arch gfx1100 --grid 1 --block 1 --arg zero.npy",
        "yes | \"$0\" inspect -",
        "\"$0\" batch /dev/zero",
        "\"$0\" batch m.json",
    ] {
        let error = shell(&scratch, &format!("ulimit -v 3000000; {line}")).failed(1);
        assert_has(error, &["limit of 256 MiB for a pipe or a device"]);
    }
}

#[test]
fn a_binary_in_a_pipe_may_be_larger_than_text() {
    let scratch = Scratch::new();
    scratch.write("k.cl", KERNEL).run("wavesmith build k.cl --arch gfx1100 -o k.hsaco").succeeded();
    let script = "head -c 257M /dev/zero | cat k.hsaco - | \"$0\" inspect -";
    assert_has(shell(&scratch, script).succeeded(), &["gfx1100"]);
}
