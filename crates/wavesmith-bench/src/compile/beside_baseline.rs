//! Our comgr library beside that of an earlier build, through the same C calls.

use super::{
    client::Client,
    corpus::{Case, Class},
};
use crate::{
    baseline,
    measure::{geometric_mean, medians},
};
use std::{fs, path::Path};
use wavesmith_testkit::{Scratch, executable};

/// A client that says how long LLVM's optimiser and back end have taken.
struct Timed {
    client: Client,
    scratch: Scratch,
}

impl Timed {
    fn new(wavesmith: &Path) -> Self {
        let scratch = Scratch::new();
        let log = scratch.path("log");
        let settings =
            [("AMD_COMGR_TIME_STATISTICS", "1"), ("AMD_COMGR_REDIRECT_LOGS", log.to_str().unwrap())];
        Self { client: Client::of_build(wavesmith, &scratch.path("cache"), &settings), scratch }
    }

    /// The milliseconds of the whole, and of all but those two stages.
    fn compile(&mut self, case: &Case, round: usize) -> [f64; 2] {
        self.scratch.write("log", "");
        let whole = self.client.compile(case, round).milliseconds;
        let log = fs::read_to_string(self.scratch.path("log")).unwrap();
        let in_llvm =
            log.split([';', '\n']).filter_map(|part| match part.split_whitespace().collect::<Vec<_>>()[..] {
                ["optimise" | "generate", time, "ms"] => time.parse::<f64>().ok(),
                _ => None,
            });
        [whole, whole - in_llvm.sum::<f64>()]
    }
}

pub fn run() {
    let Some(earlier) = baseline::executable() else { return };
    println!(
        "| Kernel | Baseline, ms | Now, ms | Ratio | Without optimiser and back end: baseline, ms | Now, ms | Ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut classes = Vec::new();
    for class in Class::ALL {
        let (mut old, mut new) = (Timed::new(&earlier), Timed::new(&executable()));
        let measure = |case: &Case| {
            let [old, old_rest, new, new_rest] = medians(class.rounds(), |round| {
                let ([old, old_rest], [new, new_rest]) = (old.compile(case, round), new.compile(case, round));
                [old, old_rest, new, new_rest]
            });
            let [whole, rest] = [old / new, old_rest / new_rest];
            println!(
                "| {} | {old:.1} | {new:.1} | {whole:.2} | {old_rest:.1} | {new_rest:.1} | {rest:.2} |",
                case.name
            );
            [whole, rest]
        };
        classes.push((class.title(), class.cases().iter().map(measure).collect::<Vec<_>>()));
    }
    let (small, large) = classes.split_at(Class::SMALL.len());
    let all =
        |classes: &[(&str, Vec<[f64; 2]>)]| classes.iter().flat_map(|(_, ratios)| ratios.clone()).collect();
    let totals =
        [("**All small kernels**", all(small)), ("**Application files and huge kernels**", all(large))];
    println!("\n| Class | Ratio | Lowest | Without optimiser and back end |\n|---|--:|--:|--:|");
    for (title, ratios) in classes.iter().chain(&totals) {
        let [whole, rest] = [0, 1].map(|at| geometric_mean(ratios.iter().map(|ratios| ratios[at])));
        let lowest = ratios.iter().map(|[whole, _]| *whole).fold(f64::MAX, f64::min);
        println!("| {title} | {whole:.2} | {lowest:.2} | {rest:.2} |");
    }
}
