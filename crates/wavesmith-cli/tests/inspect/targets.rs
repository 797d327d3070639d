use crate::{assert_mentions, column, json, scratch};
use std::collections::BTreeSet;

#[test]
fn lists_the_processors_that_clang_has() {
    let scratch = scratch();
    let clang = scratch.run("clang-22 -target amdgcn-amd-amdhsa -nogpulib --print-supported-cpus");
    let listing = clang.stdout + &clang.stderr;
    let expected: BTreeSet<_> = listing.split_whitespace().filter(|name| name.starts_with("gfx")).collect();
    let listed = json(&scratch, "targets");
    assert_eq!(
        column(&listed["targets"], "name").iter().map(|name| name.as_str().unwrap()).collect::<BTreeSet<_>>(),
        expected
    );
}

#[test]
fn finds_a_gpu_by_its_product_name() {
    let scratch = scratch();
    let text = scratch.run("wavesmith targets mi300x").succeeded();
    assert_mentions(
        &text,
        &["gfx942 CDNA 3 sramecc,xnack 64 512 102 64 KiB 8 gfx9-4-generic Instinct MI300A"],
    );
    assert_eq!(column(&json(&scratch, "targets rx6700")["targets"], "name"), ["gfx1031"]);
    assert_mentions(&scratch.run("wavesmith targets RTX").failed(1), &["'RTX'"]);
}
