//! `wavesmith selftest`, with the emulator as its GPU.
#![cfg(test)]

use std::{os::unix::fs::symlink, path::Path, process::Command};
use wavesmith_conformance::rocm::OnRocm;
use wavesmith_testkit::{Finished, Scratch, assert_has, executable, rocm7_library};

const FAULTY: &str =
    "--kernel narrow_integers,wide_integers,division,halves,branches --launches 2 --copies 2";

fn on_ours(scratch: &Scratch, exec_options: &str) -> Command {
    let mut command = scratch.command("wavesmith");
    command.arg("exec").args(exec_options.split(' ')).arg("--");
    command
}

fn on_rocm(scratch: &Scratch, gpu: &str) -> Command {
    let mut command = OnRocm { gpu: gpu.parse().unwrap(), options: Vec::new() }.command(executable());
    command.current_dir(scratch.path(""));
    command
}

/// The report, which must be what was printed.
#[track_caller]
fn selftest(scratch: &Scratch, command: &mut Command, options: &str, status: i32) -> String {
    let finished = Finished::of(command.arg("selftest").args(options.split(' ')));
    assert_eq!(finished.status, Some(status), "{}{}", finished.stdout, finished.stderr);
    let report = String::from_utf8(scratch.read("wavesmith-selftest.txt")).unwrap();
    assert_eq!(finished.stdout, format!("{report}Report: wavesmith-selftest.txt\n"));
    report
}

/// A row from its verdict on, with the lines below it.
#[track_caller]
fn verdict(report: &str, kernel: &str, backend: &str) -> String {
    let mut lines = report.lines().skip_while(|line| !line.split_whitespace().take(2).eq([kernel, backend]));
    let row = lines.next().unwrap_or_else(|| panic!("{kernel} is not in:\n{report}"));
    let words: Vec<_> = row.split_whitespace().skip(5).collect();
    lines
        .take_while(|line| line.starts_with(' '))
        .fold(words.join(" "), |text, line| text + "\n" + line.trim())
}

/// Makes `shim/libamdhip64.so.7`, which passes on to `real` what it does not spoil.
fn plant_faults(scratch: &Scratch, real: &Path, flags: &str) {
    scratch.write("shim/faulty_hip.c", include_str!("faulty_hip.c"));
    // The link is against a stand-in, since the real one has the shim's own name.
    scratch.run("cc -shared -x c /dev/null -o libreal.so").succeeded();
    let link = "-L. -Wl,--no-as-needed -lreal -ldl -o shim/libamdhip64.so.7";
    scratch.run(&format!("cc -Wall -Werror -shared -fPIC {flags} shim/faulty_hip.c {link}")).succeeded();
    symlink(real, scratch.path("shim/libreal.so")).unwrap();
}

fn with_faults_on_ours(scratch: &Scratch, flags: &str) -> Command {
    plant_faults(scratch, &executable().with_file_name("libwavesmith_hip.so"), flags);
    let mut command = on_ours(scratch, "--arch gfx1100");
    command.args(["env", "LD_LIBRARY_PATH=shim"]).arg(executable());
    command
}

#[track_caller]
fn assert_finds_the_faults(report: &str) {
    let fast = |kernel| verdict(report, kernel, "fast");
    assert_has(fast("narrow_integers"), &["DIFFERS", "copy 0, result 0, work-item ", ": 0x00000000, not 0x"]);
    assert_has(fast("wide_integers"), &["FAULT", "this code passes in the emulator"]);
    assert_has(fast("division"), &["FAULT", "SIGABRT"]);
    assert_has(fast("halves"), &["DIFFERS", "copy 1, result 0, work-item "]);
    assert!(fast("branches").starts_with("ok"), "{report}");
    for kernel in ["narrow_integers", "wide_integers", "division", "halves", "branches"] {
        assert_eq!(verdict(report, kernel, "llvm"), "ok");
    }
    assert_has(report, &["5 kernels: 1 passed, 4 failed"]);
}

/// The checks show that the kernels have no races, which a GPU would give as differences.
#[test]
fn every_kernel_passes_on_our_runtime_with_no_finding() {
    let scratch = Scratch::new();
    let mut command = on_ours(&scratch, "--arch gfx1100 --check");
    let report = selftest(&scratch, command.arg(executable()), "--launches 1", 0);
    let wavesmith = concat!("Wavesmith  ", env!("CARGO_PKG_VERSION"));
    assert_has(&report, &[wavesmith, "(gfx1100)", "libwavesmith_hip.so", "25 kernels: 25 passed, 0 failed"]);
    // Each of 1024 pairs takes 8 turns.
    assert_eq!(verdict(&report, "messages_waves", "llvm"), "ok\n8192 exchanges");
}

#[test]
fn every_kernel_passes_on_amds_runtime() {
    let scratch = Scratch::new();
    let report = selftest(&scratch, &mut on_rocm(&scratch, "gfx942"), "--launches 1", 0);
    assert_has(report, &["(gfx942:sramecc+:xnack-)", "HIP 7.", "libamdhip64.so.7", "25 passed, 0 failed"]);
}

#[test]
fn what_a_gpu_lacks_is_no_failure() {
    let scratch = Scratch::new();
    let mut command = on_ours(&scratch, "--arch gfx906");
    let report = selftest(&scratch, command.arg(executable()), "--kernel bits,matrix", 0);
    assert_has(verdict(&report, "bits", "fast"), &["ok\nfell back to LLVM, since "]);
    assert_has(report, &["skipped", "1 kernel: 1 passed, 0 failed; 1 fell back"]);
}

#[test]
fn planted_faults_are_found_on_our_runtime() {
    let scratch = Scratch::new();
    assert_finds_the_faults(&selftest(&scratch, &mut with_faults_on_ours(&scratch, ""), FAULTY, 1));
}

#[test]
fn planted_faults_are_found_on_amds_runtime() {
    let scratch = Scratch::new();
    plant_faults(&scratch, &rocm7_library("libamdhip64.so.7"), "");
    let mut command = on_rocm(&scratch, "gfx1100");
    assert_finds_the_faults(&selftest(&scratch, command.env("LD_LIBRARY_PATH", "shim"), FAULTY, 1));
}

#[test]
fn the_test_goes_on_after_a_hang() {
    let scratch = Scratch::new();
    let options = "--kernel bits,branches --launches 1 --timeout 3";
    let report = selftest(&scratch, &mut with_faults_on_ours(&scratch, ""), options, 1);
    assert_has(verdict(&report, "bits", "fast"), &["TIMEOUT\nthere was no answer within 3 s"]);
    assert_has(report, &["2 kernels: 1 passed, 1 failed"]);
}

#[test]
fn a_quick_gpu_gets_copies_enough_for_a_millisecond() {
    let scratch = Scratch::new();
    let report = selftest(&scratch, &mut with_faults_on_ours(&scratch, "-DQUICK_GPU"), "--kernel lds", 0);
    // They grow fourfold, and each takes 125 microseconds.
    let has_grown = |row: &&str| row.contains(" 16 ") && row.ends_with(" 2000.0  ok");
    assert_eq!(report.lines().filter(has_grown).count(), 2, "{report}");
}

#[test]
fn no_gpu_is_an_error_and_leaves_no_report() {
    let scratch = Scratch::new();
    let error = Finished::of(with_faults_on_ours(&scratch, "-DNO_GPU").arg("selftest")).failed(1);
    assert_has(error, &["there is no GPU to test: hipInit gave hipErrorNoDevice", "wavesmith exec"]);
    assert!(!scratch.path("wavesmith-selftest.txt").exists());
}

#[test]
fn a_runtime_that_cannot_be_loaded_is_named() {
    let scratch = Scratch::new();
    for ending in ["", ".5", ".6", ".7"] {
        scratch.write(&format!("lib/libamdhip64.so{ending}"), "");
    }
    let mut command = scratch.command("wavesmith");
    command.arg("selftest").env("LD_LIBRARY_PATH", "lib").env("ROCM_PATH", scratch.path(""));
    assert_has(
        Finished::of(&mut command).failed(1),
        &["there is no GPU to test: cannot load libamdhip64.so.7"],
    );
}
