//! The command behind `make conformance`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod branching_command;
mod configurations;
mod debian_command;
mod deletions_command;
mod idioms_command;
mod mistakes_command;
mod rocm_command;

use clap::{Args, Parser};
use configurations::each_pair;
use rayon::prelude::*;
use std::{path::PathBuf, process::ExitCode};
use wavesmith::Target;
use wavesmith_conformance::{GPUS, Random, backends, generated, piglit};

/// Holds Wavesmith's compiler and emulator against answers that come from elsewhere.
#[derive(Parser)]
enum Command {
    /// Build piglit's OpenCL programs and run their cases
    Piglit(Piglit),
    /// Run random kernels, and compare their results with the host's
    Generated(Generated),
    /// Run random idioms, compare their results with the host's, and shrink those that differ
    Idioms(idioms_command::Idioms),
    /// Run random kernels that are all control flow, under every check, and compare with an interpreter
    Branching(branching_command::Branching),
    /// Check kernels with planted mistakes and their corrected twins, beside Oclgrind
    Mistakes,
    /// Delete each wait and each hazard remedy in turn from the benchmark's kernels, and see what the checks find
    Deletions(deletions_command::Deletions),
    /// Run the test programs of AMD's libraries, as Debian built them
    Debian(debian_command::Debian),
    /// Run OpenCL programs on AMD's own runtime, with the emulator as its GPU
    Rocm(rocm_command::Rocm),
    /// Print the random kernel that a seed stands for
    Source { seed: u64 },
}

#[derive(Args)]
struct Generated {
    /// The GPUs
    #[arg(long, value_delimiter = ',', default_values = GPUS)]
    arch: Vec<Target>,
    /// The optimisation levels
    #[arg(short = 'O', value_delimiter = ',', default_value = "0,3")]
    levels: Vec<u8>,
    /// The first seed
    #[arg(long, default_value = "1")]
    seed: u64,
    /// The number of kernels
    #[arg(long, default_value = "20")]
    count: u64,
    /// More options for the compiler
    #[arg(last = true)]
    options: Vec<String>,
}

impl Generated {
    /// Whether every kernel agrees with the host.
    fn run(&self) -> bool {
        let seeds: Vec<_> = (self.seed..self.seed + self.count).collect();
        let count_misses = |&seed: &u64| {
            let kernel = generated::Kernel::new(seed);
            let check = |(target, level)| {
                let level = format!("-O{level}");
                let options: Vec<_> = [&level].into_iter().chain(&self.options).map(String::as_str).collect();
                kernel.check(wavesmith_testkit::compiler(), target, &options).err()
            };
            each_pair(&self.arch, &self.levels).filter_map(check).inspect(|miss| println!("{miss}")).count()
        };
        let misses: usize = seeds.par_iter().map(count_misses).sum();
        let runs = seeds.len() * self.arch.len() * self.levels.len();
        println!("{} of {runs} runs of {} generated kernels agree with the host", runs - misses, seeds.len());
        misses == 0
    }
}

#[derive(Args)]
struct Piglit {
    /// Only the files whose paths contain one of these
    filters: Vec<String>,
    /// The GPUs
    #[arg(long, value_delimiter = ',', default_values = GPUS)]
    arch: Vec<Target>,
    /// The optimisation levels
    #[arg(short = 'O', value_delimiter = ',', default_value = "3")]
    levels: Vec<u8>,
    /// Build, and run nothing
    #[arg(long)]
    build_only: bool,
    /// Only so many files for each GPU and level, chosen at random
    #[arg(long, value_name = "COUNT")]
    sample: Option<usize>,
    /// What the choice of --sample follows from
    #[arg(long, default_value = "1")]
    seed: u64,
    /// Keep code objects here, and build none that is here already
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Check the code without a run, make every check in each run, and fail on a finding that is no known fault
    #[arg(long)]
    check: bool,
    /// Have clang-22 build the programs
    #[arg(long)]
    clang: bool,
    /// More options for the compiler
    #[arg(last = true)]
    options: Vec<String>,
}

impl Piglit {
    /// Whether every miss and finding has a known cause and, in a whole run, 99% of the cases pass.
    fn run(&self) -> Result<bool, String> {
        let mut programs = piglit::programs()?;
        programs
            .retain(|it| self.filters.is_empty() || self.filters.iter().any(|part| it.path.contains(part)));
        if programs.is_empty() {
            return Err("no file of piglit's has such a path".into());
        }
        let is_whole = self.filters.is_empty() && self.sample.is_none();
        let mut random = Random::new(self.seed);
        let mut is_good = true;
        for (target, level) in each_pair(&self.arch, &self.levels) {
            let mut chosen: Vec<_> = programs.iter().collect();
            random.sample(&mut chosen, self.sample.unwrap_or(usize::MAX));
            let compiler = wavesmith_testkit::compiler();
            let runner = piglit::Runner {
                compiler,
                target,
                level,
                options: &self.options,
                with_clang: self.clang,
                check: self.check,
                build_only: self.build_only,
                keep: self.keep.as_deref(),
            };
            // Programs differ widely in cost, so each is a task of its own.
            let reports: Vec<_> =
                chosen.par_iter().with_max_len(1).map(|program| runner.run(program)).collect();
            let report: piglit::Report = reports.into_iter().collect();
            println!("{target} -O{level}: {report}");
            for miss in &report.misses {
                println!("  {miss}");
            }
            for ((kind, cause), count) in report.findings_by_kind() {
                println!("  {count} findings of {kind}: {}", cause.unwrap_or("no fault is known"));
            }
            for found in report.unexplained_findings() {
                println!("  {found}");
                is_good = false;
            }
            is_good &=
                report.unexplained().count() == 0 && (!is_whole || report.passed * 100 >= report.cases * 99);
        }
        Ok(is_good)
    }
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Piglit(piglit) => piglit.run(),
        Command::Generated(generated) => Ok(generated.run()),
        Command::Idioms(idioms) => idioms.run(),
        Command::Branching(branching) => Ok(branching.run()),
        Command::Mistakes => mistakes_command::run(),
        Command::Deletions(deletions) => deletions.run(),
        Command::Debian(debian) => debian.run(),
        Command::Rocm(rocm) => rocm.run(),
        Command::Source { seed } => {
            print!("{}", generated::source(seed));
            Ok(true)
        }
    };
    let kernels = backends::total();
    if kernels.count() > 0 {
        println!("{kernels}");
    }
    match result {
        Ok(is_good) => ExitCode::from(u8::from(!is_good || kernels.has_fault())),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
