//! The command around the program.

use crate::support::MISTAKES;
use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::process::ExitStatusExt,
    process::{Command, Stdio},
};
use wavesmith_testkit::{Finished, Scratch, assert_has};

fn shell(scratch: &Scratch, options: &[&str], script: &str) -> Command {
    let mut command = scratch.command("wavesmith");
    command.args(["exec", "--arch", "gfx90a"]).args(options).args(["--", "sh", "-c", script]);
    command
}

#[test]
fn the_status_the_streams_and_the_signal_are_the_programs() {
    let scratch = Scratch::new();
    scratch.write("input", "in\n");
    let input = fs::File::open(scratch.path("input")).unwrap();
    let run = Finished::of(shell(&scratch, &["--check"], "cat; echo error >&2; exit 7").stdin(input));
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(7), "in\n", "error\n"));
    assert_eq!(shell(&scratch, &[], "kill -TERM $$").status().unwrap().signal(), Some(libc::SIGTERM));
}

#[test]
fn a_signal_is_passed_on_and_nothing_is_left_behind() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("tmp")).unwrap();
    let mut command =
        shell(&scratch, &[], "trap 'exit 9' TERM; sleep 0.1; echo ready; while :; do sleep 0.01; done");
    let mut child = command.env("TMPDIR", scratch.path("tmp")).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    Finished::of(Command::new("sh").args(["-c", &format!("kill {}", child.id())])).succeeded();
    assert_eq!(child.wait().unwrap().code(), Some(9));
    assert_eq!(fs::read_dir(scratch.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_bad_command_line_is_explained() {
    let scratch = Scratch::new();
    assert_has(
        scratch.run("wavesmith exec --arch gfx90a -- ./missing").failed(127),
        &["cannot run ./missing"],
    );
    assert_has(
        scratch.run("wavesmith exec --arch gfx11-generic -- true").failed(2),
        &["name one GPU, such as gfx1100"],
    );
    assert_has(scratch.run("wavesmith exec --arch gfx700 -- true").failed(2), &["not emulated"]);
    scratch.write("program", "");
    let overwriting = scratch.run("wavesmith exec --arch gfx90a --profile=program -- ./program");
    assert_has(overwriting.failed(2), &["would overwrite"]);
}

#[test]
fn a_finding_that_ctest_hides_is_shown() {
    let scratch = Scratch::new();
    let program = MISTAKES.scratch.path("program");
    let tests =
        ["never_waits", "race_of_two_kernels"].map(|case| format!("add_test({case} {program:?} {case})\n"));
    scratch.write("CTestTestfile.cmake", tests.concat());
    assert_has(scratch.run("wavesmith exec --arch gfx90a -- ctest -j2").succeeded(), &["100% tests passed"]);
    let report = scratch.run("wavesmith exec --arch gfx90a --check -- ctest -j2").failed(3);
    assert_eq!(report.matches("error: race in 'load").count(), 1, "{report}");
}

#[test]
fn a_write_past_an_allocation_fails_a_suite_that_passes() {
    let scratch = Scratch::new();
    let program = MISTAKES.scratch.path("program");
    scratch.write("CTestTestfile.cmake", format!("add_test(overrun {program:?} overrun)\n"));
    let run = scratch.run("wavesmith exec --arch gfx90a -- ctest");
    assert_has(&run.stdout, &["100% tests passed"]);
    assert_has(run.failed(3), &["error: kernel 'store(", "at byte 400, past the end"]);
    scratch.run("wavesmith exec --arch gfx90a --whole-pages -- ctest").succeeded();
    // A program's own failure says more.
    Finished::of(&mut shell(&MISTAKES.scratch, &[], "./program overrun; exit 7")).failed(7);
}

#[test]
fn a_profile_adds_up_all_launches_of_all_processes() {
    let script = "./program race_in_a_kernel; ./program race_in_a_kernel; ./program race_of_two_kernels";
    let run = Finished::of(&mut shell(&MISTAKES.scratch, &["--profile=profile.json"], script));
    assert_has(run.failed(0), &["profile of 'count(int*)' on gfx90a: 12 waves", "*total += threadIdx.x;"]);
    let profiles: Vec<serde_json::Value> =
        serde_json::from_slice(&MISTAKES.scratch.read("profile.json")).unwrap();
    assert_eq!(profiles.len(), 3);
    // Two processes of three launches, in which each of 128 lanes writes a word, and each wave reads it.
    assert_eq!(profiles[0]["waves"], 2 * 3 * 2);
    assert!(profiles[0]["total"]["bytes_wanted"].as_u64().unwrap() >= 2 * 3 * 128 * 4);
}
