//! The library below AMD's runtimes, called as AMD's headers declare it.

use crate::support::Program;
use std::sync::LazyLock;
use wavesmith_testkit::{assert_has, executable, rocm7};

static HSA: LazyLock<Program> = LazyLock::new(|| {
    let (headers, library) =
        (rocm7().join("usr/include"), executable().with_file_name("libwavesmith_rocr.so"));
    let program =
        Program::build("hsa.cpp", "g++ -std=c++17 -Wall -Werror FILE -idirafter", &[&headers, &library]);
    let source = "kernel void count(global int *x) { local volatile int one; one = 1; *x += one; }";
    program.scratch.write("count.cl", source);
    program
        .scratch
        .run("wavesmith build count.cl --arch gfx11-generic -mcode-object-version=6 -o count.hsaco")
        .succeeded();
    program.scratch.run("wavesmith build count.cl --arch gfx1201 -o other.hsaco").succeeded();
    program
});

#[test]
fn queues_signals_locks_and_images_work() {
    for case in [
        "the_ring_wraps_around",
        "barriers_wait_for_all_for_any_and_for_a_value",
        "a_barrier_may_name_a_signal_that_is_gone",
        "locks_may_overlap",
        "a_region_of_an_image_is_imported_and_exported",
    ] {
        assert_eq!(HSA.run("gfx1100", "", case).succeeded(), "done\n", "{case}");
    }
}

#[test]
fn a_bad_packet_is_explained_and_fails_the_queue() {
    for (spoiled, report) in [
        ("kernel", "where none is loaded"),
        ("arguments", "the 8 bytes of arguments of 'count'"),
        ("lds", "needs 4 bytes of LDS, and its packet gives it 0"),
        ("size", "at most 1024 work-items"),
        ("type", "is of the type 4, which is not emulated"),
    ] {
        assert_has(HSA.run("gfx1100", "", &format!("bad_packet {spoiled}")).failed(0), &[report]);
    }
}

#[test]
fn what_is_refused_is_said_once() {
    let report = HSA.run("gfx1100", "", "refusals").failed(0);
    assert_has(&report, &["a copy would read 8 bytes", "which has 4 bytes"]);
    assert_eq!(report.matches("hsa_amd_ipc_memory_create").count(), 1, "{report}");
}
