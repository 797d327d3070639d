//! What a program's mistakes are told as.

use crate::support::{GPUS, MISTAKES};
use wavesmith_testkit::{Finished, assert_has};

fn at(mark: &str) -> String {
    format!("mistakes.hip:{}:", MISTAKES.line_of(mark))
}

/// What is told of a case that expects its errors, and so succeeds.
#[track_caller]
fn report_of(options: &str, case: &str, status: i32) -> String {
    let run = MISTAKES.run(options, case);
    assert_eq!(run.stdout, "done\n", "{}", run.stderr);
    run.failed(status)
}

#[test]
fn a_bad_access_names_its_line_and_the_allocation_that_it_missed() {
    let past_the_end = "past the end of allocation 1 (hipMalloc) behind argument 0, which has 400 bytes";
    assert_has(
        report_of("", "far_overrun", 0),
        &["out-of-bounds write", "at byte 4096,", past_the_end, &at("store")],
    );
    assert_has(report_of("", "wild_index", 0), &["at byte 4294967296,", past_the_end]);
    report_of("--check", "far_overrun", 3);
}

#[test]
fn a_write_within_the_last_page_is_an_error_that_the_program_does_not_notice() {
    for (options, severity, answer, status) in [
        ("", "error", "hipSuccess", 3),
        ("--whole-pages", "warning", "hipSuccess", 0),
        ("--check", "error", "hipErrorIllegalAddress", 3),
        ("--check --whole-pages", "warning", "hipSuccess", 0),
    ] {
        let run = MISTAKES.run(options, "overrun");
        assert_eq!(run.stdout, format!("{answer}\ndone\n"), "{options}");
        let report = run.failed(status);
        assert_eq!(report.matches("out-of-bounds write").count(), 1, "{report}");
        let start = format!("{severity}: kernel 'store(");
        assert_has(&report, &[&start, "at byte 400, past the end of allocation 1", &at("store")]);
    }
    assert!(!report_of("--whole-pages", "far_overrun", 0).contains("--whole-pages"));
}

#[test]
fn a_stray_read_does_not_hide_a_stray_write() {
    let report = report_of("", "overrun_after_an_overread", 3);
    let (warning, error) = report.split_once("error: ").unwrap();
    assert_has(warning, &["warning: ", "at byte 2000,", &at("read first")]);
    assert_has(error, &["at byte 4092,", &at("then add")]);
}

#[test]
fn the_rest_of_a_page_of_the_hosts_is_never_written() {
    for options in ["", "--whole-pages"] {
        assert_has(report_of(options, "overrun_of_registered_memory", 0), &["error: ", "at byte 400,"]);
    }
}

#[test]
fn a_read_within_the_last_page_is_a_warning_unless_it_is_checked() {
    let (report, start) = (report_of("", "overread", 0), "kernel 'copy(");
    assert_eq!(report.matches(&format!("warning: {start}")).count(), 1, "{report}");
    assert_has(
        &report,
        &["at byte 400 and runs over the end of allocation 1", &at("copy"), "at byte 4096, past the end"],
    );
    assert_has(report_of("--check", "overread", 3), &[&format!("error: {start}"), "at byte 400 and"]);
}

#[test]
fn a_kernel_cannot_reach_the_hosts_own_memory() {
    assert_has(report_of("", "host_pointer", 0), &["argument 0 points to no allocation", &at("store")]);
}

#[test]
fn freed_memory_is_known_as_such() {
    let freed = "which had 400 bytes and was freed by hipFree";
    assert_has(report_of("", "use_after_free", 0), &["at byte 8 of allocation 1", freed, &at("store")]);
    assert_has(report_of("", "double_free", 0), &["hipFree was given", "at byte 0 of allocation 1", freed]);
    report_of("--check", "double_free", 3);
}

#[test]
fn a_copy_past_the_end_is_refused() {
    let parts = [
        "hipMemcpy would write 404 bytes",
        "runs over the end of allocation 1 (hipMalloc), which has 400 bytes",
        "a copy of 20 bytes at byte 0 runs over the end of the variable 'table', which has 16",
        "hipMemcpy would read 4 bytes",
    ];
    assert_has(report_of("", "long_copies", 0), &parts);
}

#[test]
fn a_launch_or_an_image_that_is_refused_is_explained() {
    assert_has(report_of("", "bad_launches", 0), &["not 2048", "needs 1048576 bytes of LDS"]);
    assert_has(report_of("", "bad_images", 0), &["cannot read the GPU code"]);
    let run = MISTAKES.run_on("gfx942", "", "far_overrun");
    assert_has(&run.stdout, &["hipErrorNoBinaryForGpu"]);
    assert_has(&run.stderr, &["there is no code for gfx942:sramecc+:xnack-, only for", "gfx90a"]);
}

#[test]
fn an_assertion_prints_and_fails_the_next_wait() {
    for gpu in GPUS {
        let run = MISTAKES.run_on(gpu, "--check", "failed_assertion");
        assert_eq!((run.status, &*run.stdout), (Some(0), "before\nx is -1\ndone\n"), "{}", run.stderr);
        assert_has(&run.stderr, &["x > 0' failed", "kernel 'positive(int)' trapped"]);
    }
}

#[test]
fn amds_switch_makes_a_trap_end_the_process() {
    let mut command = MISTAKES.scratch.command("wavesmith");
    command.args(["exec", "--arch", "gfx90a", "./program", "failed_assertion"]);
    let run = Finished::of(command.env("HIP_SKIP_ABORT_ON_GPU_ERROR", "0"));
    assert_eq!((run.status, &*run.stdout), (None, "before\nx is -1\n"));
}

#[test]
fn a_kernel_that_nobody_waits_for_still_prints() {
    assert_has(MISTAKES.run("", "never_waits").succeeded(), &["x is 1\n"]);
}

#[test]
fn an_unsupported_function_is_named_once() {
    assert_eq!(report_of("", "unsupported", 0).matches("hipIpcGetMemHandle").count(), 1);
}

#[test]
fn a_read_past_lds_gives_zero_unless_it_is_checked() {
    assert_eq!(report_of("", "read_past_lds", 0), "");
    assert_has(report_of("--check", "read_past_lds", 3), &["out-of-bounds read", "LDS", &at("past_lds")]);
}

#[test]
fn a_finding_in_every_launch_is_told_once() {
    assert_eq!(report_of("", "race_in_a_kernel", 0), "");
    let report = report_of("--check=races", "race_in_a_kernel", 3);
    assert_has(
        &report,
        &["error: race in 'count(int*)'", "byte 0 of allocation 1 (hipMalloc)", &at("count")],
    );
    let mut headings: Vec<_> = report.lines().filter(|line| line.contains("error: ")).collect();
    let all = headings.len();
    headings.sort_unstable();
    headings.dedup();
    assert_eq!(headings.len(), all, "{report}");
}

#[test]
fn what_a_fill_left_out_is_unset() {
    assert_has(
        report_of("--check", "unset_allocation", 3),
        &["uninitialized", "byte 12 of allocation 1", &at("load")],
    );
}

#[test]
fn streams_with_nothing_between_them_race() {
    let kernels =
        ["a read in stream 2", "a write by 'store(int*, long)' in stream 1", "byte 12 of allocation 1"];
    let report = report_of("--check", "race_of_two_kernels", 3);
    assert_has(&report, &kernels);
    assert_has(&report, &[&at("load"), &at("store")]);
    assert_has(
        report_of("--check", "race_of_a_fill_and_a_kernel", 3),
        &["by 'hipMemset' in the null stream"],
    );
    assert_has(report_of("--check", "race_behind_an_idle_stream", 3), &["in the null stream"]);
    assert_has(report_of("--check", "race_in_a_graph", 3), &["a branch of a graph"]);
    assert_eq!(report_of("--check=bounds", "race_of_two_kernels", 0), "");
}

#[test]
fn findings_can_be_json() {
    let report = report_of("--check --message-format json", "race_of_two_kernels", 3);
    let finding: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(finding["kind"], "race");
    assert_eq!(finding["sites"][1]["source"][0]["line"], MISTAKES.line_of("store"));
}

#[test]
fn a_limit_ends_an_endless_kernel() {
    assert_has(report_of("--instruction-limit 10000", "endless", 0), &["did not end", "--instruction-limit"]);
}

#[test]
fn a_texture_or_an_array_that_is_gone_is_known_as_such() {
    let object = "allocation 2 (hipCreateTextureObject)";
    assert_has(
        report_of("", "destroyed_texture", 0),
        &["hipDestroyTextureObject was given", object, "freed by hipDestroyTextureObject", &at("sample")],
    );
    let array = "allocation 1 (hipMalloc3DArray)";
    assert_has(
        report_of("", "freed_array", 0),
        &[
            &format!("hipMemcpyAtoH was given {array}, which was freed by hipFreeArray"),
            "hipFreeArray was given",
            &format!("at byte 4 of {array}"),
            &at("sample"),
        ],
    );
}

#[test]
fn a_texture_or_a_copy_that_does_not_fit_is_explained() {
    let parts = [
        "runs over the edge of allocation 1 (hipMalloc3DArray), which has [16, 4, 1]",
        "splits an element of 4 bytes",
        "hipCreateTextureObject would read 404 bytes",
        "must be a multiple of 256",
        "not 16385",
        "ignores the colour of a border",
    ];
    assert_has(report_of("", "bad_textures", 0), &parts);
    let run = MISTAKES.run_on("gfx942", "", "no_images");
    assert_eq!(run.stdout, "done\n");
    assert_has(&run.stderr, &["gfx942 has no image instructions"]);
}

#[test]
fn the_checks_see_through_textures() {
    let array = "byte 4 of allocation 1 (hipMalloc3DArray)";
    assert_has(report_of("--check", "unset_array", 3), &["uninitialized", array, &at("sample")]);
    assert_has(
        report_of("--check", "race_on_an_array", 3),
        &["a write by 'hipMemcpy2DToArrayAsync'", array, &at("sample")],
    );
}
