//! A sample of what `make conformance` runs.

use wavesmith_conformance::{GPUS, Random, generated, piglit};
use wavesmith_testkit::compiler;

fn piglit_sample(level: u8) {
    let (programs, mut random) = (piglit::programs().unwrap(), Random::new(level.into()));
    for gpu in GPUS {
        let mut chosen: Vec<_> = programs.iter().collect();
        random.sample(&mut chosen, 25);
        let runner = piglit::Runner {
            compiler: compiler(),
            target: gpu.parse().unwrap(),
            level,
            build_only: false,
            keep: None,
        };
        let report: piglit::Report = chosen.into_iter().map(|program| runner.run(program)).collect();
        let misses: Vec<_> = report.unexplained().map(ToString::to_string).collect();
        assert!(misses.is_empty() && report.passed > 50, "{gpu}: {report}\n{}", misses.join("\n"));
    }
}

#[test]
fn a_sample_of_piglit_passes_at_o0() {
    piglit_sample(0);
}

#[test]
fn a_sample_of_piglit_passes_at_o3() {
    piglit_sample(3);
}

#[test]
fn generated_kernels_agree_with_the_host() {
    let others = ["gfx900", "gfx908", "gfx950", "gfx1010", "gfx1151", "gfx1200"];
    for (seed, gpu) in (1..).zip(GPUS.into_iter().chain(others)) {
        let kernel = generated::Kernel::new(seed);
        let waves = if others[3..].contains(&gpu) { "-mwavefrontsize64" } else { "-w" };
        for level in
            if others.contains(&gpu) { &["-O1", "-O2"][seed as usize % 2..][..1] } else { &["-O0", "-O3"] }
        {
            kernel.check(compiler(), gpu.parse().unwrap(), &[level, waves]).unwrap();
        }
    }
}

/// With 16-bit registers, stock LLVM 22 loses a half-precision value in each of these.
#[test]
fn generated_kernels_that_llvm_miscompiles_for_gfx11_agree_with_the_host() {
    for (seed, gpu) in [(18, "gfx1100"), (102, "gfx1151")] {
        generated::Kernel::new(seed).check(compiler(), gpu.parse().unwrap(), &["-O3"]).unwrap();
    }
}
