//! More kernels than are timed, and the figures by which two compilers' code for them is compared.

use super::corpus::{self, Class};
use crate::measure::geometric_mean;
use std::{os::unix::fs::symlink, path::Path};
use wavesmith::{
    inspect::{Binary, Selection},
    run::RunOptions,
};
use wavesmith_conformance::backends;
use wavesmith_testkit::{Finished, Scratch, compiler, executable, installed, repository};

/// The titles of what [`comparison`] gives.
pub const COLUMNS: &str =
    "Kernels | Instructions executed | At worst | Modelled cycles | At worst | With fewer waves";
pub const ALIGNMENTS: &str = "--:|--:|---|--:|---|--:";

/// Of each kernel's grid, only so many are run.
const GROUPS: u32 = 4;

/// A file in the scratch folder.
pub struct Source {
    name: String,
    options: Vec<String>,
    grid: [u32; 3],
    block: [u32; 3],
}

/// Of one kernel.
pub struct Figures {
    pub name: String,
    instructions: u64,
    cycles: u64,
    waves: u32,
    /// Why the fast back end left it to LLVM.
    pub fallback: Option<String>,
}

pub fn timed_kernels(scratch: &Scratch) -> Vec<Source> {
    // hiprtc 6's header builds only for the GPUs that it knows.
    let cases = Class::ALL.into_iter().filter(|class| *class != Class::Hiprtc).flat_map(Class::cases);
    let write = |case: corpus::Case| {
        scratch.write(&case.name, &case.source);
        Source { options: case.front_end_options(), name: case.name, grid: [GROUPS, 1, 1], block: [64, 1, 1] }
    };
    cases.map(write).collect()
}

/// `matrices` are words such as `64:half`.
pub fn tinygrads(scratch: &Scratch, gpu: &str, matrices: &str) -> Vec<Source> {
    scratch.write("rocm/lib/.keep", "");
    symlink(executable().with_file_name("libamd_comgr3.so"), scratch.path("rocm/lib/libamd_comgr.so"))
        .unwrap();
    let mut python = scratch.command(installed("python/bin/python").to_str().unwrap());
    python
        .arg(repository().join("crates/wavesmith-bench/tinygrad_kernels.py"))
        .arg(gpu)
        .args(matrices.split(' '));
    python.env("DEV", "NULL").env("CACHELEVEL", "0").env("ROCM_PATH", scratch.path("rocm"));
    // tinygrad takes these GPUs to have the matrix instructions of gfx11.
    python.env("TC", if gpu.starts_with("gfx10") || gpu == "gfx90a" { "0" } else { "1" });
    let read = |line: &str| {
        let (name, sizes) = line.split_once(' ').unwrap();
        let sizes: Vec<u32> = sizes.split(' ').map(|size| size.parse().unwrap()).collect();
        let (grid, block) = ([sizes[0].min(GROUPS), 1, 1], sizes[3..].try_into().unwrap());
        Source { name: name.into(), options: corpus::words("-O3 -nogpuinc -mcumode"), grid, block }
    };
    Finished::of(python.env("WAVESMITH_WORKER", executable())).succeeded().lines().map(read).collect()
}

/// They are preprocessed, since an earlier build may lack the headers that they need.
pub fn rocprims(scratch: &Scratch, gpu: &str) -> Vec<Source> {
    let preprocess = |(name, text): (&str, &str)| {
        let mut command = scratch.write("original.hip", text).command("wavesmith");
        command.args(["build", "original.hip", "--arch", gpu, "--emit", "preprocessed", "-o", name, "-I"]);
        Finished::of(command.arg(installed("rocprim-headers"))).succeeded();
        Source {
            name: name.into(),
            options: corpus::words("-O3 -nogpuinc -w"),
            grid: [GROUPS, 1, 1],
            block: [256, 1, 1],
        }
    };
    [("sort.hip", include_str!("../sort.hip")), ("primitives.hip", include_str!("primitives.hip"))]
        .map(preprocess)
        .into()
}

/// `options` come after the source's own.
pub fn figures(
    wavesmith: &Path,
    scratch: &Scratch,
    source: &Source,
    gpu: &str,
    options: &[&str],
) -> Vec<Figures> {
    let mut command = scratch.command(wavesmith.to_str().unwrap());
    Finished::of(
        command
            .args(["build", &source.name, "--arch", gpu, "-o", "code"])
            .args(&source.options)
            .args(options),
    )
    .succeeded();
    let code = scratch.read("code");
    let notes = backends::notes_of(&code);
    let mut module = compiler().load(&code, RunOptions::new()).unwrap();
    let report = Binary::from_bytes(&source.name, code).report(&Selection::all()).unwrap();
    let mut all = Vec::new();
    for kernel in report.entries().flat_map(|entry| &entry.kernels) {
        let name = format!("{} in {}", kernel.name, source.name);
        let run = corpus::launch_grid(
            &mut module,
            &kernel.name,
            source.grid,
            source.block,
            RunOptions::new().profile(true),
        );
        let run = run.unwrap_or_else(|error| panic!("{name}: {error}"));
        let (cycles, waves) =
            (run.profile.unwrap().total.model_cycles, kernel.occupancy.as_ref().unwrap().waves_per_simd);
        let fallback =
            notes.iter().find(|note| note.kernel == kernel.name).and_then(|note| note.fallback.clone());
        all.push(Figures { name, instructions: run.instructions, cycles, waves, fallback });
    }
    all.sort_by(|one, other| one.name.cmp(&other.name));
    all
}

/// Cells of a table, with the first of each pair over the second.
pub fn comparison(pairs: &[(Figures, Figures)]) -> String {
    let summary = |read: fn(&Figures) -> u64| {
        let ratios = || pairs.iter().map(|(new, old)| (read(new) as f64 / read(old) as f64, &new.name));
        let (worst, name) = ratios().max_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
        let culprit = if worst > 1.0 { format!(" ({name})") } else { String::new() };
        format!("{:.3} | {worst:.3}{culprit}", geometric_mean(ratios().map(|(ratio, _)| ratio)))
    };
    let losses = pairs.iter().filter(|(new, old)| new.waves < old.waves).count();
    format!("{} | {} | {} | {losses}", pairs.len(), summary(|it| it.instructions), summary(|it| it.cycles))
}
