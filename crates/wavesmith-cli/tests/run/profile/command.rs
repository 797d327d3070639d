//! The table, the JSON file, and mistakes in naming that.

use serde_json::Value;
use std::fs::File;
use wavesmith_testkit::{Finished, Scratch, assert_has};

const TRANSPOSE: &str = include_str!("../../../../../examples/transpose.cl");
const LAUNCH: &str = "--arch gfx1100 --grid 1 --block 32,32 --arg f32[1024] --arg f32[1024] --arg i32=32";
const READ_OF_A_COLUMN: &str = "out[(left + y) * n + top + x] = tile[x][y];";

fn with_transpose() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("t.cl", TRANSPOSE);
    scratch
}

fn json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

#[test]
fn padding_a_tile_takes_its_conflicts_away() {
    let scratch = with_transpose();
    let [plain, padded] = [0, 1].map(|pad| {
        let finished = scratch.run(&format!("wavesmith run t.cl -DPAD={pad} {LAUNCH} --profile=p.json"));
        let table = finished.stderr.clone();
        assert_eq!(finished.succeeded(), "");
        (table, json(&scratch.read("p.json")))
    });
    // Each of 32 waves reads 32 dwords from one bank.
    let first_row = plain.0.lines().nth(3).unwrap();
    assert_has(first_row, &["992 (32-way)", "t.cl:9", READ_OF_A_COLUMN]);
    assert_has(&plain.0, &["the model gives", "bound by LDS", "MODEL CYCLES"]);
    assert_eq!(plain.1["lines"][0]["line"], 9);
    assert_eq!(plain.1["lines"][0]["costs"]["lds_conflict_cycles"], 32 * 31);
    assert_eq!(plain.1["model_bottleneck"], "lds");
    assert_eq!(padded.1["total"]["lds_conflict_cycles"], 0);
    assert!(padded.1["total"]["model_cycles"].as_u64() < plain.1["total"]["model_cycles"].as_u64());
}

#[test]
fn code_without_debug_information_is_shown_by_instruction() {
    let scratch = with_transpose();
    scratch.run("wavesmith build t.cl -DPAD=0 --arch gfx1100 -o t.hsaco").succeeded();
    let finished = scratch.run(&format!("wavesmith run t.hsaco {LAUNCH} --profile=-"));
    assert_has(finished.stderr.lines().nth(3).unwrap(), &["992 (32-way)", "ds_load_b32 (transpose+0x"]);
    assert_has(&finished.stderr, &["more instructions"]);
    assert_eq!(json(finished.succeeded().as_bytes())["lines"], Value::Array(Vec::new()));
}

#[test]
fn a_flag_of_clangs_may_follow_an_option_whose_value_is_left_out() {
    let finished =
        with_transpose().run(&format!("wavesmith run t.cl {LAUNCH} --profile -DPAD=0 --check -O2"));
    assert_has(finished.stderr, &[READ_OF_A_COLUMN]);
}

#[test]
fn source_from_standard_input_is_quoted_too() {
    let scratch = with_transpose();
    let line = format!("run - -x cl -DPAD=0 {LAUNCH} --profile");
    let mut command = scratch.command("wavesmith");
    command.args(line.split(' ')).stdin(File::open(scratch.path("t.cl")).unwrap());
    assert_has(Finished::of(&mut command).stderr, &[READ_OF_A_COLUMN]);
}

#[test]
fn a_profile_comes_with_a_fault_and_with_findings() {
    let scratch = with_transpose();
    let short = LAUNCH.replace("f32[1024] --arg i32", "f32[8] --arg i32");
    let stderr = scratch.run(&format!("wavesmith run t.cl -DPAD=0 {short} --profile=fault.json")).failed(3);
    assert_has(stderr, &["profile of 'transpose'", "past the end of argument 1"]);
    assert_eq!(json(&scratch.read("fault.json"))["waves"], 32);

    scratch.write("race.cl", TRANSPOSE.replace("barrier(CLK_LOCAL_MEM_FENCE);", ""));
    let line =
        format!("wavesmith run race.cl -DPAD=0 {LAUNCH} --check=races --profile --message-format json");
    let messages: Vec<_> = scratch.run(&line).failed(3).lines().map(|line| json(line.as_bytes())).collect();
    assert_eq!(messages[0]["profile"]["total"]["lds_conflict_cycles"], 32 * 31);
    assert_eq!(messages[1]["kind"], "race");
}

#[test]
fn a_bad_file_is_refused_before_the_kernel_runs() {
    let scratch = Scratch::new();
    let source = "#include \"k.h\"\nkernel void k(global int *p) { printf(\"ran\"); }";
    scratch.write("k.cl", source).write("k.h", "// kept").write("folder/file", "");
    let run = "wavesmith run k.cl --arch gfx1100 --grid 1 --block 1";
    scratch.run(&format!("{run} --arg i32[1] --save 0=x.npy")).succeeded();
    let cases = [
        ("k.cl", 2, "would overwrite the input k.cl"),
        ("./k.h", 2, "would overwrite the input"),
        ("x.npy", 2, "would overwrite the input x.npy"),
        ("y.npy --save 0=./y.npy", 2, "--save and --profile both name"),
        ("nowhere/p.json", 1, "no such folder"),
        ("nowhere/", 1, "no such folder"),
        ("folder", 1, "it is a folder"),
        (&"long".repeat(100), 1, "cannot write"),
        ("", 2, "--profile"),
    ];
    for (rest, status, message) in cases {
        let finished = scratch.run(&format!("{run} --arg x.npy --profile={rest}"));
        assert_eq!(finished.stdout, "", "{rest}");
        assert_has(finished.failed(status), &[message]);
    }
    scratch.run("wavesmith build k.cl -g --arch gfx1100 -o k.hsaco").succeeded();
    let built = scratch.run("wavesmith run k.hsaco --grid 1 --block 1 --arg x.npy --profile=k.cl");
    assert_has(built.failed(2), &["would overwrite the input"]);
    assert_eq!((scratch.read("k.cl"), scratch.read("k.h")), (source.into(), b"// kept".into()));
}
