//! A sample of what `make conformance` runs with the fast back end.

use crate::support::*;
use wavesmith_conformance::{Random, backends, branching, idioms, piglit};
use wavesmith_testkit::compiler;

/// The suites share one tally for the process, so one test runs them in turn.
#[test]
fn samples_are_right_and_few_of_their_kernels_fall_back() {
    let options = &["--backend=fast".to_owned()];
    for suite in [branching_sample, idioms_sample, piglit_sample] {
        let before = backends::total();
        (0..).zip(FAST_GPUS).for_each(|(seed, gpu)| suite(seed, gpu, options));
        let after = backends::total();
        let (made, count) = (after.made - before.made, after.count() - before.count());
        assert!(
            !after.has_fault() && made > 0 && made * 4 >= count * 3,
            "{made} of {count}; in all, {after}"
        );
    }
}

fn branching_sample(seed: u64, gpu: &str, options: &[String]) {
    assert_none(branching::Batch::new(seed).check(compiler(), gpu.parse().unwrap(), options));
}

fn idioms_sample(seed: u64, gpu: &str, options: &[String]) {
    const COUNT: usize = 300;
    let (target, level) = (gpu.parse().unwrap(), [3, 0][seed as usize % 2]);
    let configuration = idioms::Configuration { compiler: compiler(), target, level, options, checks: true };
    let mut outcome = idioms::Batch::new(seed, COUNT, &[]).check(configuration);
    if let Some(failure) = outcome.failures.first_mut() {
        failure.shrink();
        panic!("seed {seed}:\n{}", failure.file());
    }
    assert_eq!(outcome.agreed, COUNT);
}

fn piglit_sample(seed: u64, gpu: &str, options: &[String]) {
    let mut programs = piglit::programs().unwrap();
    Random::new(seed).sample(&mut programs, 15);
    let runner = piglit::Runner {
        compiler: compiler(),
        target: gpu.parse().unwrap(),
        level: 3,
        options,
        with_clang: false,
        check: true,
        build_only: false,
        keep: None,
    };
    let report: piglit::Report = programs.iter().map(|program| runner.run(program)).collect();
    assert_none(report.unexplained().map(|miss| format!("{gpu}: {miss}")));
    assert_none(report.unexplained_findings().map(|finding| format!("{gpu}: {finding}")));
    assert!(report.passed > 20, "{gpu}: {report}");
}
