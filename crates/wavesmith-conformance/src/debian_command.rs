//! `wavesmith-conformance debian`.

use rayon::prelude::*;
use std::{io, time::Duration};
use wavesmith::Target;
use wavesmith_conformance::{
    Random,
    debian::{Outcome, Program, Suite, Verdict},
};

#[derive(clap::Args)]
pub struct Debian {
    /// Only these of rocrand, rocprim, rocthrust, rocblas and rocwmma
    suites: Vec<String>,
    /// Only the programs whose names contain one of these
    #[arg(long, value_delimiter = ',')]
    programs: Vec<String>,
    /// The GPUs
    #[arg(long, value_delimiter = ',', default_values = ["gfx90a", "gfx1100"])]
    arch: Vec<Target>,
    /// The time on one core after which a case is left out
    #[arg(long, value_name = "SECONDS", default_value_t = 1.0)]
    limit: f64,
    /// Only so many cases of each program, chosen at random
    #[arg(long, value_name = "COUNT")]
    sample: Option<usize>,
    /// What the choice of cases follows from
    #[arg(long, default_value = "1")]
    seed: u64,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    missed: usize,
    unexplained: usize,
    skipped: usize,
    out_of_time: usize,
    overruns: usize,
}

impl Tally {
    fn of<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Self {
        let mut tally = Self::default();
        for outcome in outcomes {
            tally.overruns += usize::from(outcome.has_overrun);
            match &outcome.verdict {
                Verdict::Passed => tally.passed += 1,
                Verdict::Skipped => tally.skipped += 1,
                Verdict::OutOfTime => tally.out_of_time += 1,
                Verdict::Missed { cause, .. } => {
                    tally.missed += 1;
                    tally.unexplained += usize::from(cause.is_none());
                }
            }
        }
        tally
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { passed, missed, skipped, out_of_time, overruns, .. } = self;
        write!(
            f,
            "{passed} passed, {missed} missed, {skipped} skipped by the program, {out_of_time} left out for time; \
             a write past an allocation in {overruns} cases"
        )
    }
}

impl Debian {
    /// Whether every miss has a known cause and, for each GPU, 99% of the cases that end pass.
    pub fn run(&self) -> Result<bool, String> {
        if let Some(unknown) =
            self.suites.iter().find(|name| Suite::ALL.iter().all(|suite| suite.name != *name))
        {
            return Err(format!("there is no suite '{unknown}'"));
        }
        let mut is_good = true;
        for &gpu in &self.arch {
            let mut all = Vec::new();
            for suite in
                Suite::ALL.iter().filter(|it| self.suites.is_empty() || self.suites.contains(&it.name.into()))
            {
                let programs =
                    self.run_suite(suite, gpu).map_err(|error| format!("{}: {error}", suite.name))?;
                let tally = Tally::of(programs.iter().flatten());
                let overrunning =
                    programs.iter().filter(|cases| cases.iter().any(|it| it.has_overrun)).count();
                println!("{} on {gpu}: {tally} of {overrunning} programs", suite.name);
                all.extend(programs.into_iter().flatten());
            }
            let tally = Tally::of(all.iter());
            is_good &= tally.unexplained == 0 && tally.passed > 0 && tally.missed * 99 <= tally.passed;
        }
        Ok(is_good)
    }

    /// The outcomes of each program.
    fn run_suite(&self, suite: &Suite, gpu: Target) -> io::Result<Vec<Vec<Outcome>>> {
        let mut programs = suite.programs()?;
        programs.retain(|it| {
            self.programs.is_empty() || self.programs.iter().any(|part| it.name().contains(part))
        });
        let run = |program| self.run_program(program, gpu, self.sample.or(suite.sample));
        programs.par_iter().with_max_len(1).map(run).collect()
    }

    fn run_program(&self, program: &Program, gpu: Target, sample: Option<usize>) -> io::Result<Vec<Outcome>> {
        let mut chosen: Vec<_> = program.cases(gpu)?.into_iter().enumerate().collect();
        Random::new(self.seed).sample(&mut chosen, sample.unwrap_or(usize::MAX));
        chosen.sort();
        let cases: Vec<_> = chosen.into_iter().map(|(_, case)| case).collect();
        let outcomes =
            program.run(gpu, &cases, Duration::try_from_secs_f64(self.limit).map_err(io::Error::other)?)?;
        let mut text = format!("  {} on {gpu}: {}", program.name(), Tally::of(outcomes.iter()));
        for Outcome { case, verdict, .. } in &outcomes {
            match verdict {
                Verdict::Missed { cause: Some(cause), .. } => text += &format!("\n    {case}: {cause}"),
                Verdict::Missed { output, .. } => {
                    text += &format!(
                        "\n    {case}: no cause is known\n      {}",
                        output.replace('\n', "\n      ")
                    );
                }
                _ => {}
            }
        }
        println!("{text}");
        Ok(outcomes)
    }
}
