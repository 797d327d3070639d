//! One host process that lives through everything. `COMGR_COMPILES=10000` gives the long run.

use crate::support::{Folder, cases, client_of};
use wavesmith_testkit::Finished;

#[test]
fn a_host_survives_bad_inputs_threads_forks_and_killed_workers() {
    let folder = Folder::with(&[("good.cl", "kernel void k(global int *x) { x[get_global_id(0)]++; }")]);
    folder.run("wavesmith build good.cl --arch gfx1100 --emit bitcode -o good.bc").succeeded();
    folder.run("wavesmith build good.cl --arch gfx1100 --emit obj -o good.o").succeeded();
    let compiles = std::env::var("COMGR_COMPILES").unwrap_or("500".into());
    let mut host = folder.start(&client_of(2, "endurance"));
    let finished = Finished::of(host.arg(cases()).arg(compiles).env("TMPDIR", "/no such folder"));
    assert_eq!(finished.stderr, "");
    println!("{}", finished.succeeded());
    for (variant, expected) in ["0 2 4", "0 3 6", "0 4 8", "0 5 10"].into_iter().enumerate() {
        assert_eq!(
            folder.emulate(&format!("right{variant}.so --grid 1 --block 3 --arg i32[3] --print 0")),
            expected
        );
    }
}
