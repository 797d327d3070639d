//! The choice of a back end.

use crate::support::{Library, emulate};
use wavesmith_testkit::{Finished, Scratch, assert_has};

fn source() -> Scratch {
    let folder = Scratch::new();
    folder.write("k.hip", "__global__ void k(int *x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }");
    folder
}

#[track_caller]
fn assert_fast_and_right(folder: &Scratch) {
    assert_has(folder.run("wavesmith inspect k.so").succeeded(), &["back end    fast\n"]);
    assert_eq!(emulate(folder, "k.so --grid 1 --block 4 --arg i32[4] --print 0"), "0 1 4 9");
    std::fs::remove_file(folder.path("k.so")).unwrap();
}

#[test]
fn a_compile_takes_the_option() {
    let folder = source();
    Library::Ours.run(&folder, &["compile", "k.so", "k.hip", "--backend", "fast"]).succeeded();
    assert_fast_and_right(&folder);
}

#[test]
fn a_link_takes_the_variable_or_the_option() {
    let folder = source();
    Library::Ours.run(&folder, &["compile", "k.bc", "k.hip", "-fgpu-rdc", "--backend=fast"]).succeeded();
    for (name, value) in [("WAVESMITH_BACKEND", "fast"), ("HIPRTC_LINK_OPTIONS_APPEND", "--backend=fast")] {
        let mut client = Library::Ours.command(&folder, "hiprtc");
        Finished::of(client.args(["link", "k.so", "k.bc"]).env(name, value)).succeeded();
        assert_fast_and_right(&folder);
    }
}

#[test]
fn exec_adds_debug_information_only_for_llvm() {
    let folder = source();
    let client = Library::Ours.command(&folder, "hiprtc");
    let compile = |variable, option| {
        let mut exec = folder.command("wavesmith");
        exec.args(["exec", "--arch", "gfx1100", "--check", "--"]).arg(client.get_program());
        exec.args(["compile", "k.so", "k.hip", option]).env("WAVESMITH_BACKEND", variable);
        Finished::of(&mut exec).succeeded();
    };
    for (variable, option) in [("fast", "-O3"), ("", "--backend=fast")] {
        compile(variable, option);
        assert_fast_and_right(&folder);
    }
    compile("fast", "--backend=llvm");
    assert_has(folder.run("wavesmith disasm k.so").succeeded(), &["k.hip:1"]);
}
