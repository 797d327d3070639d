use crate::support::{BUFFERS, ENQUEUE, GPUS, IMAGES, OUTCOMES};
use wavesmith_testkit::assert_has;

#[test]
fn buffers_events_and_pipes_work_on_each_gpu() {
    for gpu in GPUS {
        BUFFERS.passes(gpu, "", "");
    }
    BUFFERS.passes("gfx1100", "", "-O0");
}

#[test]
fn kernels_enqueue_kernels_through_the_librarys_scheduler() {
    for gpu in GPUS {
        ENQUEUE.passes(gpu, "", "-O3");
        ENQUEUE.passes(gpu, "", "-O0");
    }
}

#[test]
fn images_work_where_the_gpu_has_them() {
    for gpu in ["gfx90a", "gfx1100", "gfx1151", "gfx1201"] {
        IMAGES.passes(gpu, "", "");
    }
    const INVALID_OPERATION: &str = "error -59";
    assert_has(&IMAGES.run("gfx942", "", "a_sampler_blends_and_repeats").stdout, &[INVALID_OPERATION]);
}

#[test]
fn the_checks_find_nothing_in_right_programs() {
    ENQUEUE.passes("gfx942", "--check", "");
    IMAGES.passes("gfx1201", "--check", "");
    BUFFERS.passes("gfx1100", "--check", "");
}

#[test]
fn amds_comgr_gives_the_same_results() {
    for program in [&BUFFERS, &ENQUEUE, &IMAGES] {
        program.passes("gfx1100", "--comgr rocm", "");
    }
}

#[test]
fn the_runtime_gets_the_comgr_that_was_asked_for() {
    assert_has(OUTCOMES.run("gfx942", "", "comgr").succeeded(), &["libamd_comgr3.so"]);
    assert_has(OUTCOMES.run("gfx942", "--comgr rocm", "comgr").succeeded(), &["rocm7/usr/lib"]);
}

#[test]
fn a_binary_of_ours_sums_across_lanes() {
    let source = "kernel void sums(global int *x) { x[get_global_id(0)] = sub_group_scan_inclusive_add(x[get_global_id(0)]); }";
    OUTCOMES.scratch.write("sums.cl", source);
    for gpu in GPUS {
        OUTCOMES
            .scratch
            .run(&format!("wavesmith build sums.cl -cl-std=CL2.0 --arch {gpu} -o sums.hsaco"))
            .succeeded();
        let lanes = if gpu.starts_with("gfx9") { 64 } else { 32 };
        let sums: String =
            (0..128).map(|item| format!("{} ", (item / lanes * lanes..=item).sum::<i32>())).collect();
        assert_eq!(OUTCOMES.run(gpu, "", "binary").succeeded(), sums + "done\n", "{gpu}");
    }
}

#[test]
fn the_runtime_prints_for_kernels() {
    assert_eq!(OUTCOMES.run("gfx1151", "", "prints").succeeded(), "0 of 0.50,2.00\n1 of 0.50,2.00\ndone\n");
}

#[test]
fn a_fault_is_reported_and_gives_status_3() {
    for case in ["far_overrun", "child_overruns"] {
        let report = OUTCOMES.run("gfx1100", "", case).failed(3);
        assert_has(
            &report,
            &["out-of-bounds write of 4 bytes", "at byte 4096, past the end", "does no more work"],
        );
    }
}

#[test]
fn a_write_within_the_last_page_is_carried_out_unless_checked() {
    for (options, severity, status) in [("", "error", 3), ("--whole-pages", "warning", 0)] {
        let finished = OUTCOMES.run("gfx950", options, "overrun");
        assert_eq!(finished.stdout, "100\ndone\n");
        let start = format!("{severity}: kernel 'k' made an out-of-bounds write");
        assert_has(finished.failed(status), &[&start, "at byte 400, past the end"]);
    }
    let report = OUTCOMES.run("gfx950", "--check", "overrun").failed(3);
    assert_has(
        &report,
        &["error: kernel 'k' made an out-of-bounds write", "(global int* x), which has 400 bytes", ":2:"],
    );
}

#[test]
fn findings_name_their_lines() {
    assert_has(OUTCOMES.run("gfx1100", "--check", "race").failed(3), &[":2:6: error: race in 'k'"]);
    let report = OUTCOMES.run("gfx942", "--check", "unset").failed(3);
    assert_has(&report, &[":3:9: error: uninitialized in 'k'", "byte 4 of allocation"]);
    assert!(!report.contains(":2:"), "the runtime's fill has set the first element:\n{report}");
}

#[test]
fn a_profile_has_the_programs_kernels_alone() {
    BUFFERS.run("gfx942", "--profile=profile.json", "a_pipe_carries_every_packet_once").succeeded();
    let profiles: Vec<serde_json::Value> =
        serde_json::from_slice(&BUFFERS.scratch.read("profile.json")).unwrap();
    let mut kernels: Vec<_> =
        profiles.iter().map(|it| (it["kernel"].as_str().unwrap(), it["waves"].as_u64().unwrap())).collect();
    kernels.sort_unstable();
    assert_eq!(kernels, [("put", 3), ("take", 4)]);
}
