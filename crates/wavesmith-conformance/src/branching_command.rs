//! `wavesmith-conformance branching`.

use clap::Args;
use rayon::prelude::*;
use wavesmith::{Compiler, Target};
use wavesmith_conformance::{
    FAST_GPUS,
    branching::{Batch, KERNELS_IN_SEED},
};

#[derive(Args)]
pub struct Branching {
    /// The GPUs
    #[arg(long, value_delimiter = ',', default_values = FAST_GPUS)]
    arch: Vec<Target>,
    /// The first seed. A seed stands for 25 kernels, and goes to one GPU
    #[arg(long, default_value = "0")]
    seed: u64,
    /// The number of kernels in all, which is rounded up to whole seeds
    #[arg(long, default_value = "600")]
    count: usize,
    /// Print the first seed's source, and run nothing
    #[arg(long)]
    source: bool,
    /// More options for the compiler
    #[arg(last = true)]
    options: Vec<String>,
}

impl Branching {
    /// Whether every kernel gives the right results, with no finding.
    pub fn run(&self) -> bool {
        if self.source {
            print!("{}", Batch::new(self.seed).source());
            return true;
        }
        let compiler = &Compiler::builder().cache(false).finish();
        let seeds: Vec<_> = (self.seed..).take(self.count.div_ceil(KERNELS_IN_SEED)).collect();
        let count_misses = |&seed: &u64| {
            let misses =
                Batch::new(seed).check(compiler, self.arch[seed as usize % self.arch.len()], &self.options);
            misses.iter().inspect(|miss| println!("{miss}")).count()
        };
        let (misses, count): (usize, _) =
            (seeds.par_iter().map(count_misses).sum(), seeds.len() * KERNELS_IN_SEED);
        println!("{} of {count} kernels give the right results, with no finding", count - misses);
        misses == 0
    }
}
