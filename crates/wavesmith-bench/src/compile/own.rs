//! The Rust API and the command: where their time goes, and how it grows.

use super::{
    clang,
    client::Client,
    corpus::{Case, Class, GPU, unique},
};
use crate::measure::{interleaved_medians, medians, milliseconds, time};
use wavesmith::{Build, Input, Stage};
use wavesmith_testkit::{Scratch, compiler};

const STAGES: [&[Stage]; 7] = [
    &[Stage::Worker, Stage::Options],
    &[Stage::FrontEnd],
    &[Stage::Lower],
    &[Stage::Library],
    &[Stage::Optimize],
    &[Stage::Generate],
    &[Stage::Link],
];

pub fn stages() {
    println!(
        "| Kernel, ms | Pipe and flags | Front end | Lower | Library | Optimise | Generate | Link | Optimiser and back end |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for case in Class::ALL.into_iter().flat_map(Class::cases) {
        let build = case.build(GPU);
        let times = medians(case.class.rounds(), |round| {
            let timings = compiler().build(&build.clone().options([unique(round)])).unwrap().timings;
            let total = |stages: &[Stage]| {
                timings.iter().filter(|(stage, _)| stages.contains(stage)).map(|(_, time)| *time).sum()
            };
            STAGES.map(|stages| milliseconds(total(stages)))
        });
        let share = 100.0 * (times[4] + times[5]) / times.iter().sum::<f64>();
        println!("| {} | {} | {share:.0}% |", case.name, times.map(|time| format!("{time:.2}")).join(" | "));
    }
}

pub fn api_and_command() {
    let (scratch, mut amd) = (Scratch::new(), Client::amd());
    println!(
        "| Kernel | comgr 3, ms | Rust API, ms | Ratio | clang-22, ms | wavesmith build, ms | Ratio |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for case in Class::OpenCl.cases() {
        let (build, clang) = (case.build(GPU), clang::command(&case, GPU, &scratch));
        let command = format!("wavesmith build {} --arch {GPU}", case.file_name());
        let [comgr, api, clang, command] = medians(11, |round| {
            let run = |line: &str| time(|| scratch.run(&format!("{line} {}", unique(round))).succeeded());
            let comgr = amd.compile(&case, round).milliseconds;
            [
                comgr,
                time(|| compiler().build(&build.clone().options([unique(round)])).unwrap()),
                run(&clang),
                run(&command),
            ]
        });
        println!(
            "| {} | {comgr:.1} | {api:.1} | {:.1} | {clang:.0} | {command:.1} | {:.1} |",
            case.name,
            comgr / api,
            clang / command
        );
    }
}

pub fn growth() {
    let build = |input: &Input, flags: &[&str], round| {
        let build = Build::new(GPU.parse().unwrap()).input(input.clone()).options(flags.iter().copied());
        compiler().build(&build.options([unique(round)])).map(drop).unwrap();
    };
    let empty = Input::hip("empty.hip", "__attribute__((global)) void empty() {}");
    let [with, without] = interleaved_medians(
        51,
        [&mut |round| build(&empty, &[], round), &mut |round| build(&empty, &["-nogpuinc"], round)],
    );
    println!(
        "An empty HIP kernel: {with:.2} ms with the built-in header, {without:.2} ms without; ratio {:.2}.",
        with / without
    );

    let kernel = Case::named("opencl/reduce.cl").source;
    let file = |count: usize| {
        Input::opencl(
            "many.cl",
            (0..count).map(|at| kernel.replace("sum(", &format!("sum{at}("))).collect::<String>(),
        )
    };
    let (few, many) = (file(100), file(1000));
    let [few, many] =
        interleaved_medians(3, [&mut |round| build(&few, &[], round), &mut |round| build(&many, &[], round)]);
    println!("A file of 100 kernels: {few:.0} ms. Of 1,000: {many:.0} ms; ratio {:.1}.", many / few);
}
