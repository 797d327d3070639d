//! Both back ends' code must give the same bits and print the same text, with no finding.
//!
//! Each file in `kernels/` is built for each GPU, with its `// flags:` lines in turn, and every kernel in it is run.
//! `harness.h` says what a kernel is given.

use crate::support::*;
use std::{fs, path::PathBuf};
use wavesmith::{
    Backend, Build, Emit, Input,
    run::{Argument, Launch, Module},
};
use wavesmith_conformance::{Random, backends::notes_of};
use wavesmith_object::BackendNote;
use wavesmith_testkit::repository;

// As in `harness.h`.
const GROUPS: u32 = 2;
const BLOCK: u32 = 128;
const CELLS: usize = 64;
const INPUTS: usize = 4096;

fn folder() -> PathBuf {
    repository().join("crates/wavesmith-cli/tests/fast/kernels")
}

/// Every work-item's cells, and the lines that are printed.
type Outcome = (Vec<u32>, Vec<String>);

fn outcome(module: &mut Module, kernel: &str) -> Result<Outcome, String> {
    let mut random = Random::new(1);
    let inputs: Vec<_> = (0..INPUTS).map(|_| random.bits() as u32).collect();
    let mut cells = vec![0; (GROUPS * BLOCK) as usize * CELLS];
    let launch = Launch::new().kernel(kernel).grid([GROUPS]).block([BLOCK]);
    let printed =
        run_checked(module, launch.args([Argument::buffer(&mut cells), Argument::read_only(&inputs)]))?;
    let mut lines: Vec<_> = printed.lines().map(String::from).collect();
    lines.sort();
    Ok((cells, lines))
}

fn compare((cells, lines): Outcome, (right, right_lines): &Outcome) -> Result<(), String> {
    match cells.iter().zip(right).position(|(ours, right)| ours != right) {
        Some(at) => {
            let (cell, item) = (at % CELLS, at / CELLS);
            Err(format!(
                "cell {cell} of work-item {item} is {:#x}, and LLVM's is {:#x}",
                cells[at], right[at]
            ))
        }
        None if lines != *right_lines => {
            Err(format!("it prints {lines:?}, and LLVM's prints {right_lines:?}"))
        }
        None if lines.is_empty() && right.iter().all(|&cell| cell == 0) => Err("it does nothing".into()),
        None => Ok(()),
    }
}

/// With `is_optimized_first`, our back end gets the IR that LLVM's optimiser has left, which has other forms than Clang's.
fn differences(place: &str, name: &str, source: &str, is_optimized_first: bool) -> Vec<String> {
    let mut build = build(place, name, source).header("harness.h", include_str!("kernels/harness.h"));
    let mut theirs = load(&compile(&build, Backend::Llvm));
    if is_optimized_first {
        let bitcode = compile(&build.emit(Emit::Bitcode), Backend::Llvm);
        build = Build::new(theirs.target()).input(Input::new("k.bc", bitcode));
    }
    let code = compile(&build, Backend::Fast);
    let (mut ours, notes) = (load(&code), notes_of(&code));
    assert!(!notes.is_empty() && notes.len() == theirs.kernels().count());
    let mut check = |note: &BackendNote| {
        if note.fallback.is_some() {
            return Err(note.to_string());
        }
        let right = outcome(&mut theirs, &note.kernel).map_err(|error| format!("with LLVM: {error}"))?;
        compare(outcome(&mut ours, &note.kernel)?, &right)
    };
    let how = if is_optimized_first { ", optimised first" } else { "" };
    notes
        .iter()
        .filter_map(|note| Some(format!("{place}{how}, {}: {}", note.kernel, check(note).err()?)))
        .collect()
}

fn check(name: &str) {
    let source = fs::read_to_string(folder().join(name)).unwrap();
    let variants: Vec<_> = source.lines().filter_map(|line| line.strip_prefix("// flags:")).collect();
    assert!(!variants.is_empty());
    let places: Vec<_> =
        FAST_GPUS.iter().zip(variants.iter().cycle()).map(|(gpu, flags)| format!("{gpu}{flags}")).collect();
    let mut complaints: Vec<_> =
        places.iter().flat_map(|place| differences(place, name, &source, false)).collect();
    complaints.extend(differences(places.last().unwrap(), name, &source, true));
    assert_none(complaints);
}

macro_rules! files {
    ($($test:ident: $file:literal,)*) => {
        $(#[test] fn $test() { check($file) })*

        #[test]
        fn each_file_has_a_test() {
            let names = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
            assert_none(names.filter(|name| !["harness.h", $($file),*].contains(&name.as_str())));
        }
    };
}

files! {
    lds_and_barriers: "lds.cl",
    atomics: "atomics.cl",
    operations_across_lanes: "lanes.hip",
    half_bfloat16_and_double: "floats.hip",
    the_maths_library: "maths.cl",
    matrix_products: "matrices.cl",
    private_arrays: "private.cl",
    private_variables_in_registers: "registers.hip",
    moves_of_bytes: "bytes.cl",
    accesses_that_may_overlap: "overlaps.cl",
    printf: "printf.cl",
}
