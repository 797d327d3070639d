//! Programs with no mistake in them.

use crate::support::{GPUS, GRAPHS, KERNELS, MEMORY, Program, STREAMS, TEXTURES};

/// The checks must find nothing in them either.
fn every_case_passes(program: &Program) {
    assert!(program.cases().len() >= 5);
    for case in program.cases() {
        for (gpu, options) in GPUS.into_iter().flat_map(|gpu| [(gpu, ""), (gpu, "--check")]) {
            let run = program.run_on(gpu, options, case);
            assert_eq!(
                (run.status, &*run.stdout, &*run.stderr),
                (Some(0), "done\n", ""),
                "{case} on {gpu} {options}"
            );
        }
    }
}

#[test]
fn memory_copies_symbols_and_pools() {
    every_case_passes(&MEMORY);
}

#[test]
fn streams_events_threads_and_forks() {
    every_case_passes(&STREAMS);
}

#[test]
fn graphs_and_captures() {
    every_case_passes(&GRAPHS);
}

#[test]
fn properties_launches_and_modules() {
    every_case_passes(&KERNELS);
}

#[test]
fn arrays_textures_and_surfaces() {
    every_case_passes(&TEXTURES);
}
