//! `wavesmith-conformance rocm`.

use clap::ValueEnum;
use rayon::prelude::*;
use std::collections::BTreeMap;
use wavesmith::Target;
use wavesmith_conformance::{
    Random,
    rocm::{OnRocm, Suite, Tally},
};

/// Of a miss that has no known cause.
const LINES_SHOWN: usize = 8;

#[derive(clap::Args)]
pub struct Rocm {
    /// Only these
    suites: Vec<Suite>,
    /// Only the programs whose names contain one of these
    #[arg(long, value_delimiter = ',')]
    programs: Vec<String>,
    /// The GPUs
    #[arg(long, value_delimiter = ',', default_values = ["gfx942", "gfx950", "gfx1100", "gfx1151", "gfx1201"])]
    arch: Vec<Target>,
    /// Only so many programs of each suite for each GPU, chosen at random
    #[arg(long, value_name = "COUNT")]
    sample: Option<usize>,
    /// What the choice of --sample follows from
    #[arg(long, default_value = "1")]
    seed: u64,
    /// More options for `wavesmith exec`, such as --comgr=rocm
    #[arg(last = true)]
    options: Vec<String>,
}

impl Rocm {
    /// Whether every miss has a known cause.
    pub fn run(&self) -> Result<bool, String> {
        let suites = if self.suites.is_empty() { Suite::value_variants() } else { &self.suites };
        let (mut is_good, mut random) = (true, Random::new(self.seed));
        for &gpu in &self.arch {
            let on = OnRocm { gpu, options: self.options.clone() };
            for suite in suites {
                let mut jobs = suite.jobs()?;
                jobs.retain(|job| {
                    self.programs.is_empty() || self.programs.iter().any(|it| job.name.contains(it))
                });
                random.sample(&mut jobs, self.sample.unwrap_or(usize::MAX));
                let tallies: Vec<_> = jobs.par_iter().with_max_len(1).map(|job| job.run(&on)).collect();
                let tally: Tally = tallies.into_iter().collect();
                println!(
                    "{suite:?} on {gpu}: {} passed, {} missed, {} skipped",
                    tally.passed,
                    tally.misses.len(),
                    tally.skipped
                );
                is_good &= show_misses(&tally);
            }
        }
        Ok(is_good)
    }
}

/// Whether they all have causes.
fn show_misses(tally: &Tally) -> bool {
    let mut counts = BTreeMap::<_, usize>::new();
    for miss in &tally.misses {
        *counts.entry(miss.cause).or_default() += 1;
        if miss.cause.is_none() {
            let lines: Vec<_> = miss.output.lines().collect();
            println!(
                "  {}\n    {}",
                miss.name,
                lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n    ")
            );
        }
    }
    counts.iter().for_each(|(cause, count)| println!("  {count}: {}", cause.unwrap_or("no cause is known")));
    !counts.contains_key(&None)
}
