//! A sample of what `make conformance` runs.

use wavesmith_conformance::{GPUS, Random, corpus::Case, deletions, generated, idioms, piglit};
use wavesmith_testkit::{Scratch, compiler};

fn piglit_sample(level: u8) {
    let (programs, mut random) = (piglit::programs().unwrap(), Random::new(level.into()));
    for gpu in GPUS {
        let mut chosen: Vec<_> = programs.iter().collect();
        random.sample(&mut chosen, 25);
        let runner = piglit::Runner {
            compiler: compiler(),
            target: gpu.parse().unwrap(),
            level,
            options: &[],
            with_clang: false,
            check: level == 3,
            build_only: false,
            keep: None,
        };
        let report: piglit::Report = chosen.into_iter().map(|program| runner.run(program)).collect();
        let misses: Vec<_> = report.unexplained().map(ToString::to_string).collect();
        assert!(misses.is_empty() && report.passed > 50, "{gpu}: {report}\n{}", misses.join("\n"));
        let findings: Vec<_> = report.unexplained_findings().map(ToString::to_string).collect();
        assert!(findings.is_empty(), "{gpu}: {}", findings.join("\n"));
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
fn each_wait_and_remedy_that_is_deleted_from_a_sample_of_kernels_is_found() {
    for gpu in GPUS {
        let mut outcomes = Vec::new();
        for name in ["opencl/reduce.cl", "hip/gelu.hip", "hip/row_max.hip"] {
            let subject = deletions::Subject::new(Case::named(name), gpu.parse().unwrap()).unwrap();
            let mut positions = subject.candidates();
            Random::new(1).sample(&mut positions, 15);
            outcomes.extend(positions.into_iter().map(|position| subject.delete(position).unwrap()));
        }
        let tally: deletions::Tally = outcomes.iter().collect();
        let wrong: Vec<_> = outcomes.iter().filter(|it| it.is_wrong()).map(ToString::to_string).collect();
        assert!(tally.is_good() && tally.executed >= 15, "{gpu}: {tally}\n{}", wrong.join("\n"));
    }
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

#[test]
fn a_sample_of_idioms_agrees_with_the_host() {
    let pairs = idioms::GPUS.into_iter().flat_map(|gpu| [0, 1, 3].map(|level| (gpu, level)));
    for (seed, (gpu, level)) in (0..).zip(pairs) {
        let configuration = idioms::Configuration {
            compiler: compiler(),
            target: gpu.parse().unwrap(),
            level,
            options: &[],
            checks: false,
        };
        let mut outcome = idioms::Batch::new(seed, 500, &[]).check(configuration);
        if let Some(failure) = outcome.failures.first_mut() {
            failure.shrink();
            panic!("seed {seed}:\n{}", failure.file());
        }
        assert_eq!(outcome.agreed, 500);
    }
}

/// A macro stands in for a compiler that takes a minimum for a maximum.
#[test]
fn a_wrong_idiom_is_found_and_shrunk_to_a_file_that_shows_it() {
    let mistake = "-D__builtin_elementwise_max=__builtin_elementwise_min";
    let options = &[mistake.to_owned()];
    let configuration = idioms::Configuration {
        compiler: compiler(),
        target: "gfx1100".parse().unwrap(),
        level: 3,
        options,
        checks: false,
    };
    let outcome = idioms::Batch::new(1, 40, &["saturation".into()]).check(configuration);
    assert!(!outcome.failures.is_empty() && outcome.agreed + outcome.failures.len() == 40);

    let mut failure = outcome.failures[0].clone();
    failure.shrink();
    let file = failure.file();
    assert_eq!(
        (file.matches("out[").count(), file.matches("__builtin_elementwise_max(").count()),
        (1, 1),
        "{file}"
    );

    let comment = |key| file.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    let command = format!("wavesmith run shrunk.hip --grid 1 --block 1 --print 0 {}", comment("// run: "));
    let scratch = Scratch::new();
    scratch.write("shrunk.hip", &file);
    assert_ne!(scratch.run(&command).succeeded().trim(), comment("// right: "));
    assert_eq!(scratch.run(&command.replace(mistake, "")).succeeded().trim(), comment("// right: "));
}
