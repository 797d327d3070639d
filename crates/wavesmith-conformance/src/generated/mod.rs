//! Random kernels, whose right results are those of the same source compiled for the host.
//!
//! They have divergent loops and switches, private arrays, calls (direct, indirect and recursive) with
//! flat pointers, LDS with barriers, atomics, and arithmetic on every integer and float width.

mod expression;
mod sizes;
mod source;

use crate::{backends, without_run::check_without_run};
use sizes::{BLOCK, GROUPS, STEPS};
use wavesmith::{
    Build, Compiler, Input, Target,
    run::{Argument, Check, Launch, RunOptions},
};
use wavesmith_testkit::Scratch;

const PRELUDE: &str = include_str!("prelude.h");
/// The sizes of the prelude's `Cell` and `Tally`.
const CELL_BYTES: usize = 48;
const TALLY_WORDS: usize = 36;
/// They leave each operation one result.
const SHARED_OPTIONS: &str = "-std=c++17 -w -fwrapv -ffp-contract=off -fno-strict-aliasing";

/// A kernel, and what the host computes with it.
#[derive(Debug)]
pub struct Kernel {
    seed: u64,
    source: String,
    /// The traces, then the tally.
    expected: Vec<u32>,
}

/// The source of the kernel that `seed` stands for, with all that it includes.
pub fn source(seed: u64) -> String {
    source::write(seed).replacen("#include \"prelude.h\"", PRELUDE, 1)
}

impl Kernel {
    /// Writes the kernel that `seed` stands for, and runs it on the host.
    pub fn new(seed: u64) -> Self {
        let (source, scratch) = (source(seed), Scratch::new());
        scratch.write("kernel.hip", &source).write("host.cpp", include_str!("host.cpp"));
        scratch
            .run(&format!("clang-22 host.cpp -o host -lm -fexcess-precision=16 {SHARED_OPTIONS}"))
            .succeeded();
        let printed = scratch.run(&format!("{} {seed}", scratch.path("host").display())).succeeded();
        Self { seed, source, expected: printed.lines().flat_map(str::parse).collect() }
    }

    /// Builds the kernel with these options, runs it in the emulator, and describes the first difference,
    /// or the first finding about waits and hazards.
    pub fn check(&self, compiler: &Compiler, target: Target, options: &[&str]) -> Result<(), String> {
        let build = Build::new(target)
            .input(Input::hip("kernel.hip", self.source.clone()))
            .options(SHARED_OPTIONS.split(' ').chain(["-fno-gpu-flush-denormals-to-zero"]))
            .options(options.iter().copied());
        let outcome = compiler.build(&build).map_err(|error| error.to_string());
        let outcome = outcome.and_then(|output| self.run(compiler, &output.bytes));
        outcome.map_err(|problem| format!("seed {}, {target} {}: {problem}", self.seed, options.join(" ")))
    }

    fn run(&self, compiler: &Compiler, code_object: &[u8]) -> Result<(), String> {
        backends::record(code_object, &format!("seed {}", self.seed));
        let mut results = vec![0u32; GROUPS * BLOCK * STEPS + TALLY_WORDS];
        let (traces, tally) = results.split_at_mut(GROUPS * BLOCK * STEPS);
        let mut cells = vec![0u8; GROUPS * BLOCK * CELL_BYTES];
        let launch = Launch::new().grid([GROUPS as u32]).block([BLOCK as u32]).args([
            Argument::value(self.seed),
            Argument::buffer(traces),
            Argument::buffer(&mut cells),
            Argument::buffer(tally),
        ]);
        let options = RunOptions::new().check([Check::Waits, Check::Hazards]);
        let report = compiler.run(code_object, launch, options).map_err(|error| error.to_string())?;
        if let Some(finding) =
            report.findings.iter().chain(&check_without_run(compiler, code_object, None)?).next()
        {
            return Err(finding.to_string());
        }
        let differs = |&index: &usize| self.expected.get(index) != Some(&results[index]);
        let first = (0..GROUPS * BLOCK * STEPS).filter(differs).min_by_key(|index| index % STEPS);
        match first {
            Some(index) => {
                Err(format!("work-item {} differs from the host after step {}", index / STEPS, index % STEPS))
            }
            None if results != self.expected => Err("the atomics' totals differ from the host's".into()),
            None => Ok(()),
        }
    }
}
