//! Symbols and statuses.

use crate::support::{Library, amds, ours};
use std::{path::Path, process::Command};
use wavesmith_testkit::{Finished, Scratch, assert_has};

fn output_of(program: &str, flags: &[&str], library: &Path) -> String {
    Finished::of(Command::new(program).args(flags).arg(library)).succeeded()
}

#[test]
fn it_exports_what_amds_does_and_needs_no_llvm() {
    let exports = |library: &Path| output_of("nm", &["-D", "--defined-only", "--just-symbols"], library);
    assert_eq!(exports(&ours()), exports(&amds()));
    let dynamic = output_of("readelf", &["--dynamic"], &ours());
    assert_has(&dynamic, &["[libhiprtc.so.7]"]);
    assert!(!dynamic.contains("LLVM") && !dynamic.contains("stdc++"), "{dynamic}");
}

#[test]
fn right_and_wrong_calls_get_amds_answers() {
    let folder = Scratch::new();
    let [amds, ours] =
        [Library::Amds, Library::Ours].map(|it| Finished::of(&mut it.command(&folder, "statuses")));
    assert_eq!(ours.stderr, "");
    assert_eq!(ours.succeeded(), amds.succeeded());
}

#[test]
fn what_amds_library_cannot_take_gets_an_answer() {
    let printed = Finished::of(Library::Ours.command(&Scratch::new(), "statuses").arg("ours")).succeeded();
    let answers: Vec<_> = printed.lines().map(|line| line.rsplit("HIPRTC_").next().unwrap()).collect();
    let expected = [
        &["12: Invalid HIPRTC error code"][..],
        &["ERROR_INVALID_INPUT"; 5],
        &["ERROR_COMPILATION", "SUCCESS", "SUCCESS", "_Z1kIiEvPT_"],
        &["ERROR_INVALID_PROGRAM"; 3],
        &["ERROR_INVALID_INPUT", "ERROR_LINKING", "error: the build|..."],
    ];
    assert_eq!(answers, expected.concat());
}
