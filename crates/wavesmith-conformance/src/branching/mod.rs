//! Small random kernels that are all control flow, by the thousand.
//!
//! They nest uniform and divergent `if`s, switches and three kinds of loop, and leave them by `break`, `continue`, `goto` and
//! `return`. Between those they work on variables, flags and three kinds of memory. The right results come from
//! interpreting the same tree, one work-item at a time.

mod interpret;
mod source;
mod tree;
mod write;

use crate::{backends, random::Random};
use tree::{BLOCK, CELLS, GROUPS, INPUTS, Kernel};
use wavesmith::{
    Build, Compiler, Input, Target,
    run::{Argument, Check, Launch, Module, RunOptions},
};

/// The kernels that one seed stands for.
pub const KERNELS_IN_SEED: usize = 25;

/// Kernels, with their inputs and their right results.
pub struct Batch {
    seed: u64,
    kernels: Vec<Kernel>,
    inputs: Vec<u32>,
    expected: Vec<Vec<u32>>,
}

impl Batch {
    /// Writes and interprets the kernels that `seed` stands for.
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let inputs: Vec<_> = (0..INPUTS).map(|_| random.bits() as u32).collect();
        let kernels: Vec<_> = (0..KERNELS_IN_SEED).map(|_| write::kernel(&mut random)).collect();
        let expected = kernels.iter().map(|kernel| interpret::run(kernel, &inputs)).collect();
        Self { seed, kernels, inputs, expected }
    }

    /// In OpenCL C 2.0.
    pub fn source(&self) -> String {
        self.kernels.iter().enumerate().map(|(number, kernel)| source::kernel(number, kernel)).collect()
    }

    /// Builds and runs them under every check, and describes each kernel that differs or has a finding.
    pub fn check(&self, compiler: &Compiler, target: Target, options: &[String]) -> Vec<String> {
        let place = format!("seed {}, {target}", self.seed);
        let build = Build::new(target)
            .input(Input::opencl("branching.cl", self.source()))
            .options(["-cl-std=CL2.0", "-w"]);
        let loaded =
            compiler.build(&build.options(options)).map_err(|error| error.to_string()).and_then(|output| {
                backends::record(&output.bytes, &place);
                compiler.load(&output.bytes, RunOptions::new()).map_err(|error| error.to_string())
            });
        let mut module = match loaded {
            Ok(module) => module,
            Err(error) => return vec![format!("{place}: {error}"); KERNELS_IN_SEED],
        };
        let problem = |number| Some(format!("{place}, k{number}: {}", self.run(&mut module, number).err()?));
        (0..KERNELS_IN_SEED).filter_map(problem).collect()
    }

    fn run(&self, module: &mut Module, number: usize) -> Result<(), String> {
        let mut results = vec![0u32; GROUPS * BLOCK * CELLS];
        let launch = Launch::new().kernel(format!("k{number}")).grid([GROUPS as u32]).block([BLOCK as u32]);
        let launch = launch.args([Argument::buffer(&mut results), Argument::read_only(&self.inputs)]);
        let options = RunOptions::new().threads(1).instruction_limit(1 << 24).check(Check::ALL);
        let report = module.run(launch, options).map_err(|error| error.to_string())?;
        if let Some(finding) = report.findings.first() {
            return Err(finding.to_string());
        }
        match results.iter().zip(&self.expected[number]).position(|(actual, expected)| actual != expected) {
            Some(index) => Err(format!("cell {} of work-item {} is wrong", index % CELLS, index / CELLS)),
            None => Ok(()),
        }
    }
}
