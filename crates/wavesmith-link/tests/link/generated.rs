//! Generated programs, linked by both linkers, at once and in steps.

use crate::generate::{Program, program};
use crate::oracle::{Descriptors, assert_same, link_like_lld, with_note_of, without_merging};
use crate::tools::{Bytes, cases, executable, lld, relocatable, try_run};
use crate::view::View;
use wavesmith_target::Target;

fn assert_kernels_cover_callees(program: &Program, linked: &[u8]) {
    let view = View::new(linked);
    let target: Target = program.target.split(' ').next().unwrap().parse().unwrap();
    let processor = target.processor();
    for kernel in program.functions.iter().filter(|function| function.is_kernel()) {
        let (descriptor, figure) = (view.descriptor(&kernel.name), |key| view.figure(&kernel.name, key));
        let granted = descriptor.granted_vgprs(processor);
        assert!((kernel.vgprs..=granted.into()).contains(&figure(".vgpr_count")), "{}", kernel.name);
        assert!(u64::from(descriptor.accum_offset(processor).unwrap_or(granted)) >= kernel.vgprs);
        assert!((kernel.sgprs..=descriptor.granted_sgprs(processor).into()).contains(&figure(".sgpr_count")));
        assert!(u64::from(descriptor.private_segment_size) >= kernel.stack, "{}", kernel.name);
        assert_eq!(figure(".private_segment_fixed_size"), descriptor.private_segment_size.into());
        assert!(descriptor.uses_private_segment() || kernel.stack == 0);
    }
}

fn check(seed: u64) {
    println!("seed {seed}");
    let program = program(seed);
    assert_eq!(executable(&program.objects), executable(&program.objects), "the output must not vary");
    let objects: Vec<Bytes> = program.objects.iter().map(|object| without_merging(object)).collect();
    let descriptors = if objects.len() == 1 { Descriptors::Same } else { Descriptors::Raised };
    assert_kernels_cover_callees(&program, &link_like_lld(&objects, descriptors));

    // What lld makes of our relocatable must be what it makes of its own.
    let (first, rest) = objects.split_at(objects.len().div_ceil(2));
    let [ours, theirs] = [relocatable(first), lld("-r", first)].map(|part| [&[part], rest].concat());
    let in_steps = link_like_lld(&ours, Descriptors::Raised);
    assert_kernels_cover_callees(&program, &in_steps);
    let theirs = with_note_of(&in_steps, &theirs);
    // lld rejects what its own relocatables say of discarded code in debug information.
    let theirs = try_run("ld.lld-22 -o out -shared", &theirs).unwrap_or_else(|_| lld("-shared -S", &theirs));
    assert_same(&in_steps, &theirs, Descriptors::Raised);
    assert_kernels_cover_callees(&program, &executable(&[relocatable(&ours)]));
}

#[test]
fn even_seeds_agree_with_lld() {
    cases(30).for_each(|case| check(2 * case));
}

#[test]
fn odd_seeds_agree_with_lld() {
    cases(30).for_each(|case| check(2 * case + 1));
}
