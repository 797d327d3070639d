//! The `AMD_COMGR_*` variables, and Wavesmith's own.

use crate::support::Folder;
use std::fs;
use wavesmith_testkit::{Finished, assert_has, installed};

const COMPILE: &str =
    "isa=@gfx1100 language=HIP INCLUDE:n.h=k.hip SOURCE:../../k.hip=k.hip COMPILE_SOURCE_TO_BC";

fn folder() -> Folder {
    Folder::with(&[("k.hip", "#warning beware\n__attribute__((global)) void k(int *x) { *x = 1; }")])
}

fn compile(folder: &Folder, major: u32, settings: &[(&str, &str)]) -> Finished {
    let settings = settings.iter().map(|(name, value)| (format!("AMD_COMGR_{name}"), value));
    let finished =
        Finished::of(folder.actions(major, COMPILE).envs(settings).env("TMPDIR", folder.path("a tmp")));
    assert_eq!(finished.status, Some(0), "{finished:?}");
    finished
}

#[test]
fn logs_are_copied_where_the_user_asks() {
    let folder = folder();
    assert_has(&compile(&folder, 2, &[("REDIRECT_LOGS", "stdout")]).stdout, &["warning: beware"]);
    assert_eq!(compile(&folder, 3, &[("REDIRECT_LOGS", "stderr")]).stderr, folder.text("log"));
    for _ in 0..2 {
        compile(&folder, 2, &[("REDIRECT_LOGS", "copy")]);
    }
    assert_eq!(folder.text("copy"), folder.text("log").repeat(2));
    compile(&folder, 2, &[("REDIRECT_LOGS", "no/such/folder")]);
    assert_has(folder.text("log"), &["cannot write to no/such/folder"]);
}

#[test]
fn verbose_logs_show_the_action_and_appended_options() {
    let folder = folder();
    for verbose in [("EMIT_VERBOSE_LOGS", "1"), ("LOG_LEVEL", "4")] {
        compile(&folder, 3, &[verbose, ("DRIVER_OPTIONS_APPEND", "-w -O1")]);
        let log = folder.text("log");
        for part in [
            "AMD_COMGR_ACTION_COMPILE_SOURCE_TO_BC",
            "--gfx1100",
            "AMD_COMGR_LANGUAGE_HIP",
            "-w -O1\n",
            "STATUS_SUCCESS",
        ] {
            assert_has(&log, &[part]);
        }
        assert!(!log.contains("beware"));
    }
}

#[test]
fn time_statistics_go_to_a_file() {
    let folder = folder();
    compile(&folder, 3, &[("TIME_STATISTICS", "1"), ("TIME_STATISTICS_GRANULARITY", "us")]);
    let statistics = folder.text("PerfStatsLog.txt");
    assert!(
        statistics.starts_with("AMD_COMGR_ACTION_COMPILE_SOURCE_TO_BC ")
            && statistics.contains(" us; front end ")
    );
}

#[test]
fn files_are_written_only_on_request_and_inside_their_folder() {
    let folder = folder();
    compile(&folder, 2, &[("SAVE_TEMPS", "1")]);
    assert_has(folder.text("log"), &["cannot save the action's files"]);
    fs::create_dir(folder.path("a tmp")).unwrap();
    let saved =
        || fs::read_dir(folder.path("a tmp")).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    compile(&folder, 3, &[("SAVE_TEMPS", "0")]);
    assert!(saved().is_empty());

    compile(&folder, 3, &[("SAVE_LLVM_TEMPS", "1")]);
    let [root] = &saved()[..] else { panic!("{:?}", saved()) };
    assert_has(folder.text("log"), &[root.to_str().unwrap()]);
    for (name, same_as) in [("input/k.hip", "k.hip"), ("include/n.h", "k.hip"), ("output/k.bc", "out0")] {
        assert_eq!(fs::read(root.join(name)).unwrap(), folder.read(same_as));
    }
    assert_has(fs::read_to_string(root.join("output/k.hip.s")).unwrap(), &["s_endpgm"]);
}

#[test]
fn the_cache_is_on_unless_turned_off() {
    let folder = folder();
    let ran_clang = |settings: &[(&str, &str)]| {
        let timed = [("CACHE_DIR", "cache"), ("TIME_STATISTICS", "1"), ("REDIRECT_LOGS", "stderr")];
        let said = compile(&folder, 2, &[&timed, settings].concat()).stderr;
        assert_has(&said, &["warning: beware"]);
        said.contains("front end")
    };
    let too_small = [("CACHE", ""), ("CACHE_POLICY", "prune_interval=1h:cache_size_bytes=1")];
    assert_eq!([ran_clang(&too_small), ran_clang(&too_small)], [true, true]);
    assert_eq!([ran_clang(&[("CACHE", "")]), ran_clang(&[("CACHE", "")])], [true, false]);
    assert!(folder.path("cache").is_dir() && ran_clang(&[("CACHE", "0")]));
}

#[test]
fn an_installed_rocms_headers_are_found() {
    let folder =
        Folder::with(&[("k.hip", "#include <hip/extra.h>"), ("rocm/include/hip/extra.h", "int from_rocm;")]);
    let mut command = folder.actions(2, "language=HIP SOURCE:k.hip SOURCE_TO_PREPROCESSOR");
    Finished::of(command.env("ROCM_PATH", folder.path("rocm"))).succeeded();
    assert_has(folder.text("out0"), &["int from_rocm;"]);
}

#[test]
fn other_device_libraries_can_be_named() {
    let folder =
        Folder::with(&[("k.cl", "kernel void k(global int *x) { atomic_or(x + get_local_id(0), 2); }")]);
    let words = "isa=@gfx1100 language=OPENCL_1_2 SOURCE:k.cl -O3 COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC CODEGEN_BC_TO_ASSEMBLY";
    for major in [2, 3] {
        folder.succeed(major, words);
        assert_has(folder.text("out0"), &["global_atomic_or_b32"]);
        // ROCm 6's make a loop of it.
        Finished::of(folder.actions(major, words).env("WAVESMITH_DEVICE_LIBS", installed("peer")))
            .succeeded();
        assert_has(folder.text("out0"), &["global_atomic_cmpswap_b32"]);
    }
}
