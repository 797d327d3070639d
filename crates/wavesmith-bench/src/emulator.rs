//! The emulator on one thread, beside that of an earlier build.

use crate::{
    baseline,
    measure::{medians, time},
};
use std::path::Path;
use wavesmith_testkit::{Finished, Scratch, executable, installed};

/// One for each size of wave.
const GPUS: [&str; 2] = ["gfx90a", "gfx1100"];
const MATRIX_SIZE: usize = 512;
const KEYS_PER_GROUP: usize = 2048;
const SORTING_GROUPS: usize = 2048;

struct Work {
    name: String,
    source: &'static str,
    /// The arguments of `wavesmith run`, which save the result as `out.npy`.
    launch: String,
    result: Vec<u32>,
}

fn product() -> Work {
    let (size, elements) = (MATRIX_SIZE, MATRIX_SIZE * MATRIX_SIZE);
    Work {
        name: format!("{size} by {size} matrix product"),
        source: "matmul.cl",
        launch: format!(
            "--global {size},{size} --block 16,16 --arg f32[{elements}]=2 --arg f32[{elements}]=3 \
             --arg f32[{elements}] --arg i32={size} --save 2=out.npy"
        ),
        result: vec![(6.0 * size as f32).to_bits(); elements],
    }
}

fn sort(kernel: &str) -> Work {
    // As in `sort.hip`.
    let key = |index: usize| {
        let product = (index as u32).wrapping_mul(2_654_435_761);
        (product ^ product >> 15).wrapping_mul(2_654_435_761)
    };
    let count = SORTING_GROUPS * KEYS_PER_GROUP;
    let mut result: Vec<_> = (0..count).map(key).collect();
    result.chunks_mut(KEYS_PER_GROUP).for_each(<[u32]>::sort_unstable);
    Work {
        name: format!("rocPRIM's {kernel} sort"),
        source: "sort.hip",
        launch: format!(
            "--kernel {kernel} --grid {SORTING_GROUPS} --block 256 --arg u32[{count}] --save 0=out.npy"
        ),
        result,
    }
}

impl Work {
    /// The milliseconds of a whole `run` of the code object.
    fn time(&self, scratch: &Scratch, wavesmith: &Path) -> f64 {
        let line = format!("{} run code.co --threads 1 {}", wavesmith.display(), self.launch);
        let milliseconds = time(|| scratch.run(&line).succeeded());
        let result: Vec<u8> = self.result.iter().flat_map(|value| value.to_le_bytes()).collect();
        assert!(scratch.read("out.npy").ends_with(&result), "wrong result from {line}");
        milliseconds
    }
}

pub fn run() {
    let baseline = baseline::file("wavesmith");
    let scratch = Scratch::new();
    scratch.write("matmul.cl", include_str!("../../../examples/matmul.cl"));
    scratch.write("sort.hip", include_str!("sort.hip"));
    println!("| Work | GPU | Wavesmith, ms | Baseline, ms | Ratio |\n|---|---|---|---|---|");
    for work in [product(), sort("radix"), sort("merge")] {
        for gpu in GPUS {
            let mut build = scratch.command("wavesmith");
            build.args(["build", work.source, "--arch", gpu, "-o", "code.co", "-I"]);
            Finished::of(build.arg(installed("rocprim-headers"))).succeeded();
            let [ours, theirs] = medians(5, |_| {
                let ours = work.time(&scratch, &executable());
                [ours, baseline.as_ref().map_or(0.0, |baseline| work.time(&scratch, baseline))]
            });
            let beside =
                if baseline.is_some() { format!("{theirs:.0} | {:.2}", theirs / ours) } else { "|".into() };
            println!("| {} | {gpu} | {ours:.0} | {beside} |", work.name);
        }
    }
}
