//! `fast-only` fails on debug information, so it shows whether a command has added any.

use crate::support::{run, sources};
use wavesmith_testkit::assert_has;

const RUN: &str = "run plain.cl --arch gfx1100 --grid 1 --block 4 --arg i32[4] --print 0";

#[test]
fn checks_and_profiles_are_of_the_fast_back_ends_code() {
    let scratch = sources();
    for (variable, option) in [("fast-only", ""), ("", " --backend fast-only")] {
        for watching in ["--check", "--check=waits", "--profile"] {
            assert_eq!(
                run(&scratch, variable, &format!("{RUN} {watching}{option}")).succeeded(),
                "0 3 6 9\n"
            );
        }
        run(&scratch, variable, &format!("check plain.cl --arch gfx1100{option}")).succeeded();
    }
}

#[test]
fn the_users_own_debug_flag_still_counts() {
    assert_has(run(&sources(), "fast-only", &format!("{RUN} --check -g")).failed(1), &["debug information"]);
}

#[test]
fn llvms_code_keeps_its_source_lines() {
    let profiled = run(&sources(), "fast", &format!("{RUN} --profile --backend llvm"));
    assert_has(profiled.failed(0), &["plain.cl:1"]);
}
