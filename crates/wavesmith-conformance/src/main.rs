//! The command behind `make conformance`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

use clap::{Args, Parser};
use std::{path::PathBuf, process::ExitCode};
use wavesmith::Target;
use wavesmith_conformance::{GPUS, Random, map_on_all_cores, piglit};

/// Holds Wavesmith's compiler and emulator against answers that come from elsewhere.
#[derive(Parser)]
enum Command {
    /// Build piglit's OpenCL programs and run their cases
    Piglit(Piglit),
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
}

impl Piglit {
    /// Whether every miss has a known cause and, in a whole run, 99% of the cases pass.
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
        for (&target, &level) in
            self.arch.iter().flat_map(|target| self.levels.iter().map(move |level| (target, level)))
        {
            let mut chosen: Vec<_> = programs.iter().collect();
            random.sample(&mut chosen, self.sample.unwrap_or(usize::MAX));
            let compiler = wavesmith_testkit::compiler();
            let runner = piglit::Runner {
                compiler,
                target,
                level,
                build_only: self.build_only,
                keep: self.keep.as_deref(),
            };
            let report: piglit::Report =
                map_on_all_cores(&chosen, |program| runner.run(program)).into_iter().collect();
            println!("{target} -O{level}: {report}");
            report.misses.iter().for_each(|miss| println!("  {miss}"));
            is_good &=
                report.unexplained().count() == 0 && (!is_whole || report.passed * 100 >= report.cases * 99);
        }
        Ok(is_good)
    }
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Piglit(piglit) => piglit.run(),
    };
    match result {
        Ok(is_good) => ExitCode::from(u8::from(!is_good)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
