//! Our own back end: its speed beside comgr's, its code beside LLVM's, and how its time and memory grow.

use super::{
    client::Client,
    corpus::{Case, Class, GPU, unique},
    kernel_sets::{ALIGNMENTS, COLUMNS, Source, comparison, figures, timed_kernels, tinygrads},
    regression::MATRICES,
};
use crate::measure::{geometric_mean, medians, milliseconds, workers_peak_memory};
use wavesmith::{Backend, Build, Compiler, Input, Stage};
use wavesmith_conformance::FAST_GPUS;
use wavesmith_testkit::{Scratch, executable};

/// Warm compiles, through the same C calls.
pub fn speed() {
    let cache = Scratch::new();
    println!(
        "| Kernel | comgr 3, ms | With LLVM, ms | Ratio | With the fast back end, ms | Ratio |\n|---|--:|--:|--:|--:|--:|"
    );
    let mut classes = Vec::new();
    for class in Class::ALL {
        let ours =
            |backend| Client::of_build(&executable(), &cache.path(""), &[("WAVESMITH_BACKEND", backend)]);
        let mut clients = [Client::amd(), ours("llvm"), ours("fast")];
        let measure = |case: &Case| {
            let times @ [comgr, llvm, fast] = medians(class.rounds(), |round| {
                clients.each_mut().map(|client| client.compile(case, round).milliseconds)
            });
            println!(
                "| {} | {comgr:.1} | {llvm:.1} | {:.1} | {fast:.1} | {:.1} |",
                case.name,
                comgr / llvm,
                comgr / fast
            );
            times
        };
        classes.push((class.title(), class.cases().iter().map(measure).collect::<Vec<_>>()));
    }
    let small = classes[..Class::SMALL.len()].iter().flat_map(|(_, times)| times.clone()).collect();
    classes.push(("**All small kernels**", small));
    println!(
        "\n| Class | comgr 3, ms | With LLVM, ms | Ratio | With the fast back end, ms | Ratio | Lowest |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for (title, times) in classes {
        let [comgr, llvm, fast] = [0, 1, 2].map(|at| geometric_mean(times.iter().map(|times| times[at])));
        let lowest = times.iter().map(|[comgr, _, fast]| comgr / fast).fold(f64::MAX, f64::min);
        println!(
            "| {title} | {comgr:.0} | {llvm:.1} | {:.1} | {fast:.1} | {:.1} | {lowest:.1} |",
            comgr / llvm,
            comgr / fast
        );
    }
}

/// Kernels that fall back are counted, and left out of the other figures.
pub fn code() {
    println!("Each figure is the fast back end's over LLVM's.\n");
    println!("| GPU | Set | Fell back | {COLUMNS} |\n|---|---|--:|{ALIGNMENTS}|");
    type Writer = fn(&Scratch, &str) -> Vec<Source>;
    let sets: [(&str, Writer); 2] = [
        ("The benchmark's", |scratch, _| timed_kernels(scratch)),
        ("tinygrad's", |scratch, gpu| tinygrads(scratch, gpu, &format!("{MATRICES} 96:half"))),
    ];
    let mut reasons = Vec::new();
    for gpu in FAST_GPUS {
        for (title, write) in sets {
            let scratch = Scratch::new();
            let both = |source: Source| {
                let [fast, llvm] = ["--backend=fast", "--backend=llvm"]
                    .map(|backend| figures(&executable(), &scratch, &source, gpu, &[backend]));
                fast.into_iter().zip(llvm)
            };
            let (made, left): (Vec<_>, Vec<_>) = write(&scratch, gpu)
                .into_iter()
                .flat_map(both)
                .partition(|(fast, _)| fast.fallback.is_none());
            println!("| {gpu} | {title} | {} | {} |", left.len(), comparison(&made));
            reasons.extend(
                left.into_iter().map(|(it, _)| format!("{} for {gpu}: {}", it.name, it.fallback.unwrap())),
            );
        }
    }
    reasons.iter().for_each(|reason| println!("\n{reason}"));
}

/// Each step is about ten instructions.
const SHAPES: [(&str, &str); 3] = [
    (
        "Straight code",
        "x = x * 1.5f + in[i + N * 64]; y = fmax(y * x, in[i + N * 96]) - z; z = (z + N) * y; out[i + N * 64] = z * x;",
    ),
    ("Branches", "if (in[i + N * 64] > x) { x = x * y + N; out[i + N * 64] = x; } else y += z;"),
    ("Loops", "for (int k = 0; k < n + N; k++) x = x * y + in[i + k];"),
];

pub fn growth() {
    println!(
        "| Kernel | Instructions | Back end, ms | Worker's growth, kB | Instructions | Back end, ms | Worker's growth, kB | Time | Memory |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (title, step) in SHAPES {
        let [few, many] = [75, 750].map(|steps| cost(step, steps));
        let cells =
            [few, many].map(|[size, time, memory]| format!("{size} | {time:.1} | {memory}")).join(" | ");
        println!("| {title} | {cells} | {:.1} | {:.1} |", many[1] / few[1], many[2] / few[2]);
    }
}

/// The instructions, the time in the back end, and how far a worker's peak memory lies above that for one step.
fn cost(step: &str, steps: usize) -> [f64; 3] {
    let compiler = Compiler::builder().cache(false).finish();
    let build = |steps: usize, round| {
        let body: String = (0..steps).map(|number| step.replace('N', &number.to_string())).collect();
        let source = format!(
            "kernel void k(global const float *restrict in, global float *restrict out, int n) {{
               int i = get_local_id(0); float x = in[i], y = in[i + 1], z = in[i + 2]; {body} out[i] = x + y + z; }}"
        );
        let build = Build::new(GPU.parse().unwrap()).input(Input::opencl("grown.cl", source));
        compiler.build(&build.backend(Backend::FastOnly).options([unique(round)])).unwrap()
    };
    build(1, 0);
    let before = workers_peak_memory(std::process::id());
    let code = build(steps, 0).bytes;
    let memory = workers_peak_memory(std::process::id()) - before;
    let [time] = medians(7, |round| {
        let timings = build(steps, round).timings;
        [milliseconds(
            timings.iter().filter(|(stage, _)| *stage == Stage::FastBackEnd).map(|(_, time)| *time).sum(),
        )]
    });
    let listing = Scratch::new().write("code", code).run("llvm-objdump-22 -d code").succeeded();
    let is_instruction = |line: &&str| line.starts_with('\t') && !line.contains("s_code_end");
    [listing.lines().filter(is_instruction).count() as f64, time, memory as f64]
}
