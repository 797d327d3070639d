//! A sample of rocRAND's own tests, which others compiled for HIP 5. `make conformance` runs them all.

use crate::support::GPUS;
use std::time::Duration;
use wavesmith_conformance::debian::{Outcome, Suite, Verdict};

const PROGRAMS: [&str; 3] =
    ["test_rocrand_kernel_sobol32", "test_rocrand_mtgp32_prng", "test_rocrand_linkage"];

#[test]
fn a_sample_of_rocrands_tests_passes() {
    let mut programs = Suite::ALL[0].programs().unwrap();
    programs.retain(|program| PROGRAMS.contains(&&*program.name()));
    assert_eq!(programs.len(), PROGRAMS.len());
    for gpu in GPUS.map(|gpu| gpu.parse().unwrap()) {
        for program in &programs {
            let cases = program.cases(gpu).unwrap();
            assert!(!cases.is_empty());
            for Outcome { case, verdict, has_overrun } in
                program.run(gpu, &cases, Duration::from_secs(120)).unwrap()
            {
                assert_eq!((verdict, has_overrun), (Verdict::Passed, false), "{case} on {gpu}");
            }
        }
    }
}
