//! A sample of what `make conformance` runs: programs that others wrote.

use crate::support::on;
use wavesmith_conformance::rocm::Suite;
use wavesmith_testkit::{Finished, assert_has};

#[test]
fn clinfo_describes_the_gpu() {
    let listing = Finished::of(on("gfx1201", "").command("/usr/bin/clinfo").arg("--raw")).succeeded();
    let words = listing.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(
        &words,
        &[
            "NAME gfx1201",
            "BOARD_NAME_AMD AMD Radeon RX 9070 XT",
            "WAVEFRONT_WIDTH_AMD 32",
            "IMAGE_SUPPORT CL_TRUE",
        ],
    );
}

#[test]
fn piglit_clblast_and_pyopencl_pass() {
    for (suite, part, gpu) in [
        (Suite::Piglit, "/image-", "gfx1151"),
        (Suite::Piglit, "/sampler.cl", "gfx1201"),
        (Suite::Piglit, "/bswap.cl", "gfx950"),
        (Suite::Piglit, "/atomic_add-", "gfx942"),
        (Suite::PiglitApi, "cl-api-enqueue-copy", "gfx1100"),
        (Suite::Clblast, "dot", "gfx942"),
        (Suite::Pyopencl, "demo_array_svm", "gfx1100"),
    ] {
        let jobs: Vec<_> = suite.jobs().unwrap().into_iter().filter(|job| job.name.contains(part)).collect();
        assert!(!jobs.is_empty(), "{part}");
        for job in jobs {
            let tally = job.run(&on(gpu, ""));
            assert!(tally.passed > 0 && tally.misses.is_empty(), "{} on {gpu}: {tally:#?}", job.name);
        }
    }
}
