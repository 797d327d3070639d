//! `wavesmith-conformance idioms`.

use crate::configurations::each_pair;
use clap::{Args, builder::PossibleValuesParser};
use rayon::prelude::*;
use std::{
    collections::HashMap,
    fs,
    path::PathBuf,
    sync::{Mutex, PoisonError},
    time::Duration,
};
use wavesmith::{Compiler, Target};
use wavesmith_conformance::idioms::{self, Batch, Configuration, Failure};

const IDIOMS_IN_SEED: usize = 1000;
/// A build that takes this long counts as one that never ends.
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Args)]
pub struct Idioms {
    /// The GPUs
    #[arg(long, value_delimiter = ',', default_values = idioms::GPUS)]
    arch: Vec<Target>,
    /// The optimisation levels
    #[arg(short = 'O', value_delimiter = ',', default_value = "0,1,3")]
    levels: Vec<u8>,
    /// The first seed. A seed stands for 1,000 idioms, and goes to one GPU at one level
    #[arg(long, default_value = "0")]
    seed: u32,
    /// The number of idioms in all, which is rounded up to whole seeds
    #[arg(long, default_value = "24000")]
    count: usize,
    /// Only these kinds of idiom
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(idioms::families()))]
    family: Vec<String>,
    /// How many failures of each family to shrink and save
    #[arg(long, value_name = "COUNT", default_value = "3")]
    shrink: usize,
    /// Where to save them
    #[arg(long, value_name = "FOLDER", default_value = "target/idioms")]
    save: PathBuf,
    /// Make every check in each run, and fail on a finding
    #[arg(long)]
    check: bool,
    /// Print the first seed's source, and run nothing
    #[arg(long)]
    source: bool,
    /// More options for the compiler
    #[arg(last = true)]
    options: Vec<String>,
}

impl Idioms {
    /// Whether every idiom agrees with the host.
    pub fn run(&self) -> Result<bool, String> {
        let compiler = &Compiler::builder().cache(false).timeout(TIMEOUT).finish();
        compiler.identity().map_err(|error| error.to_string())?;
        let configure = |(target, level)| Configuration {
            compiler,
            target,
            level,
            options: &self.options,
            checks: self.check,
        };
        let configurations: Vec<_> = each_pair(&self.arch, &self.levels).map(configure).collect();
        let place_of = |seed: u64| seed as usize % configurations.len();
        let batch_of = |seed| Batch::new(seed, IDIOMS_IN_SEED, &self.family);
        let first = u64::from(self.seed);
        if self.source {
            print!("{}", batch_of(first).source(configurations[place_of(first)]));
            return Ok(true);
        }

        let seeds: Vec<_> = (first..).take(self.count.div_ceil(IDIOMS_IN_SEED)).collect();
        let failures_by_family = Mutex::new(HashMap::new());
        let count_agreed = |&seed: &u64| {
            let outcome = batch_of(seed).check(configurations[place_of(seed)]);
            for (index, failure) in outcome.failures.into_iter().enumerate() {
                println!("seed {seed}: {failure}");
                let mut counts = failures_by_family.lock().unwrap_or_else(PoisonError::into_inner);
                let count = *counts.entry(failure.family()).and_modify(|count| *count += 1).or_insert(1);
                drop(counts);
                if count <= self.shrink {
                    self.shrink_and_save(failure, &format!("{seed}-{index}.hip"))?;
                }
            }
            if (seed + 1).is_multiple_of(50) {
                eprintln!("seed {seed} is done");
            }
            Ok(outcome.agreed)
        };
        let agreed_by_seed = seeds.par_iter().map(count_agreed).collect::<Result<Vec<_>, String>>()?;

        for (place, Configuration { target, level, .. }) in configurations.iter().enumerate() {
            let own = seeds.iter().zip(&agreed_by_seed).filter(|(seed, _)| place_of(**seed) == place);
            let (count, agreed) = (own.clone().count() * IDIOMS_IN_SEED, own.map(|it| it.1).sum::<usize>());
            println!("{target} -O{level}: {agreed} of {count}");
        }
        let (count, agreed) = (seeds.len() * IDIOMS_IN_SEED, agreed_by_seed.iter().sum::<usize>());
        println!(
            "{agreed} of {count} idioms agree with the host; the next seed is {}",
            first + seeds.len() as u64
        );
        Ok(agreed == count)
    }

    fn shrink_and_save(&self, mut failure: Failure, name: &str) -> Result<(), String> {
        failure.shrink();
        let path = self.save.join(name);
        fs::create_dir_all(&self.save)
            .and_then(|()| fs::write(&path, failure.file()))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        println!("  shrunk to {}", path.display());
        Ok(())
    }
}
