//! Private memory that needs no scratch: copies of arguments and constants that stay as they are, and plain variables.

use crate::support::*;
use wavesmith::{
    Backend,
    inspect::{Binary, Selection},
    run::{Argument, Launch},
};

/// Each kernel gives `table.words[*p]`, or the same element of the constant, plus what its name says.
const SOURCE: &str = r#"
    struct Table { unsigned words[SIZE]; };
    #define KERNEL(name) extern "C" __global__ void name(unsigned *all, char pad, Table table)
    #define p (all + threadIdx.x)
    __device__ unsigned by_reference(const Table &table, unsigned at) { return table.words[at]; }
    __device__ unsigned by_value(Table table, unsigned at) { return table.words[at]; }
    __device__ unsigned changing(Table table, unsigned at) { table.words[at] += 1; return table.words[at ^ 8]; }
    KERNEL(unchanged) { *p = table.words[*p]; }
    KERNEL(referred_to) { *p = by_reference(table, *p); }
    KERNEL(copied_twice) { *p = by_value(table, *p); }
    KERNEL(constant) { const unsigned own[] = {100, 101, 102, 103, 104, 105, 106, 107}; *p = own[*p]; }
    KERNEL(changed_3) { table.words[3] += 1; *p = table.words[*p]; }
    KERNEL(changed_3_then_copied) { table.words[3] += 1; *p = by_value(table, *p); }
    KERNEL(changed_3_through_pointer) { for (unsigned *at = table.words + 3; at < table.words + all[4]; at++) *at += 1; *p = table.words[*p]; }
    KERNEL(changed_3_of_constant) { unsigned own[] = {100, 101, 102, 103, 104, 105, 106, 107}; own[all[3]] += 1; *p = own[*p]; }
    KERNEL(changed_in_copy) { unsigned other = changing(table, *p); *p = table.words[*p] + other - table.words[*p ^ 8]; }
"#;

fn scratch_sizes(code: &[u8]) -> Vec<(String, u32)> {
    let report = Binary::from_bytes("code", code.to_vec()).report(&Selection::all()).unwrap();
    report.entries().flat_map(|entry| &entry.kernels).map(|it| (it.name.clone(), it.scratch_bytes)).collect()
}

fn check<const SIZE: usize>(gpu: &str) {
    let code = compile(&build(&format!("{gpu} -DSIZE={SIZE}"), "k.hip", SOURCE), Backend::Fast);
    let mut module = load(&code);
    let table: Vec<u8> = (100..).take(SIZE).flat_map(u32::to_le_bytes).collect();
    let notes = wavesmith_conformance::backends::notes_of(&code);
    for (name, scratch) in &scratch_sizes(&code) {
        let mut data: [u32; 8] = std::array::from_fn(|at| at as u32);
        let arguments = [Argument::buffer(&mut data), Argument::value(0u8), Argument::bytes(table.clone())];
        run_checked(&mut module, Launch::new().kernel(name).block([8]).args(arguments)).unwrap();
        let fourth = if name.starts_with("changed_3") { 104 } else { 103 };
        assert_eq!(data, [100, 101, 102, fourth, 104, 105, 106, 107], "{name} for {gpu}");
        if !name.starts_with("changed") {
            assert!(
                notes.iter().any(|note| note.kernel == *name && note.fallback.is_none()),
                "{name} for {gpu}"
            );
            assert_eq!(*scratch, 0, "{name} for {gpu}");
        }
    }
}

#[test]
fn only_a_copy_that_is_changed_is_made() {
    for gpu in FAST_GPUS {
        check::<20>(gpu);
        // This one is copied by a loop.
        check::<600>(gpu);
    }
}

#[test]
fn references_and_loops_with_breaks_need_no_scratch() {
    let source = build("gfx90a", "k.hip", include_str!("kernels/registers.hip"));
    let code = compile(&source.header("harness.h", include_str!("kernels/harness.h")), Backend::FastOnly);
    assert_eq!(scratch_sizes(&code)[..2], [("references".into(), 0), ("breaks".into(), 0)]);
}
