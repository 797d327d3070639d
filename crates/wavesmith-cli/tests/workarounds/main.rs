//! The faults of LLVM 22 that are worked around. `cases/` has a folder of inputs for each workaround.
#![allow(missing_docs, clippy::panic, clippy::unwrap_used)]

mod case;
mod unions;

use case::Case;
use std::fs;
use wavesmith_testkit::{Scratch, repository};

const GPUS: [&str; 8] = ["gfx803", "gfx90a", "gfx942", "gfx950", "gfx1031", "gfx1100", "gfx1151", "gfx1201"];
const LEVELS: [&str; 3] = ["-O0", "-O1", "-O3"];

#[track_caller]
fn assert_none(complaints: impl IntoIterator<Item = String>) {
    let complaints: Vec<_> = complaints.into_iter().collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

#[test]
fn stock_llvm_still_gets_each_case_wrong() {
    let cases = Case::all().into_iter().filter(|case| case.with_stock_llvm() == case.right);
    assert_none(cases.map(|case| format!("{} is right without its workaround", case.path.display())));
}

#[test]
fn each_case_is_right_directly_and_through_bitcode() {
    assert_none(Case::all().iter().flat_map(|case| {
        let direct = case.complaint("directly", case.with_wavesmith(&case.gpu, &case.level));
        direct.into_iter().chain(case.complaint("through bitcode", case.through_bitcode()))
    }));
}

#[test]
fn each_case_is_right_on_every_gpu() {
    let mut complaints = Vec::new();
    for (number, case) in Case::all().iter().enumerate() {
        for (turn, gpu) in GPUS.iter().filter(|gpu| case.suits(gpu)).enumerate() {
            let level = LEVELS[(number + turn) % LEVELS.len()];
            complaints
                .extend(case.complaint(&format!("on {gpu} at {level}"), case.with_wavesmith(gpu, level)));
        }
    }
    assert_none(complaints);
}

#[test]
fn pairs_that_one_register_would_spoil_read_a_copy_of_it() {
    let scratch = Scratch::new();
    scratch.write("k.hip", include_str!("cases/dual_issue/variance.hip"));
    scratch.run("wavesmith build k.hip --arch gfx1100 -o k.hsaco").succeeded();
    // Halves write registers of different parity, so every other one of the 24 subtractions can join a square.
    assert!(scratch.run("wavesmith disasm k.hsaco").succeeded().matches("v_dual_sub_f32").count() >= 10);
    let values: Vec<_> = (0..24).map(|value| value.to_string()).collect();
    let arguments = format!("--arg f32[1] --arg f32[]={} --arg f32[]=3", values.join(","));
    let sum =
        scratch.run(&format!("wavesmith run k.hsaco --grid 1 --block 1 {arguments} --print 0")).succeeded();
    assert_eq!(sum.trim().parse(), Ok((0..24).map(|value| (value - 3) * (value - 3)).sum::<i32>()));
}

#[test]
fn each_workaround_has_a_case_and_a_row_in_the_manual() {
    let manual = fs::read_to_string(repository().join("docs/llvm-faults.md")).unwrap();
    let cases = Case::all();
    let mut complaints = Vec::new();
    for entry in fs::read_dir(repository().join("crates/wavesmith-llvm/src/workarounds")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if matches!(name, "hooks" | "mod") {
            continue;
        }
        if !cases.iter().any(|case| case.path.parent().unwrap().ends_with(name)) {
            complaints.push(format!("{name} has no case"));
        }
        if !manual.contains(&format!("`{name}`")) {
            complaints.push(format!("{name} is not in the manual"));
        }
    }
    assert_none(complaints);
}
