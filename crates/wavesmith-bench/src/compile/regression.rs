//! The code that this build makes, beside that of an earlier one.

use super::kernel_sets::{
    ALIGNMENTS, COLUMNS, Source, comparison, figures, rocprims, timed_kernels, tinygrads,
};
use crate::baseline;
use wavesmith_testkit::{Scratch, executable};

const GPUS: [&str; 4] = ["gfx942", "gfx1031", "gfx1100", "gfx1201"];
pub const MATRICES: &str = "24:float 64:float 64:half 128:float";

pub fn run() {
    let Some(earlier) = baseline::executable() else { return };
    println!("Each figure is this build's over the baseline's.\n");
    println!("| GPU | Set | {COLUMNS} |\n|---|---|{ALIGNMENTS}|");
    type Writer = fn(&Scratch, &str) -> Vec<Source>;
    let sets: [(&str, Writer); 3] = [
        ("The benchmark's", |scratch, _| timed_kernels(scratch)),
        ("tinygrad's", |scratch, gpu| tinygrads(scratch, gpu, MATRICES)),
        ("rocPRIM's", rocprims),
    ];
    for gpu in GPUS {
        for (title, write) in sets {
            let scratch = Scratch::new();
            let both = |source: Source| {
                let [new, old] =
                    [&executable(), &earlier].map(|build| figures(build, &scratch, &source, gpu, &[]));
                new.into_iter().zip(old)
            };
            let pairs: Vec<_> = write(&scratch, gpu).into_iter().flat_map(both).collect();
            println!("| {gpu} | {title} | {} |", comparison(&pairs));
        }
    }
}
