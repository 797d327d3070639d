//! The check for overruns from one LDS or private variable into another.

use crate::support::*;
use wavesmith::run::{Argument, Check, Launch, RunOptions};
use wavesmith_testkit::assert_has;

/// What is said of each finding when the kernel's buffer starts with `index`.
#[track_caller]
fn messages(code: &[u8], index: i32, complete: impl Fn(Launch) -> Launch) -> Vec<String> {
    let mut buffer = [index; 64];
    let launch = complete(Launch::new().block([8]).arg(Argument::buffer(&mut buffer)));
    let ran = run_with(code, launch, RunOptions::new().check([Check::Bounds]));
    ran.completed().findings.iter().map(|finding| finding.message.clone()).collect()
}

/// The middle array has a neighbour on each side, so a stray index stays within LDS or scratch.
const THREE_ARRAYS: &str = "kernel void k(global int *p) {
    SPACE volatile int first[32], second[32], third[32];
    for (int i = 0; i < 32; i++) first[i] = second[i] = third[i] = i;
    p[1] = READ(second, p[0]) + first[p[2] & 31] + third[p[2] & 31];
}";

#[test]
fn an_index_is_held_to_its_own_array_at_every_level() {
    for gpu in GPUS {
        for (level, space) in [("-O0", "local"), ("-O3", "local"), ("-O0", "private"), ("-O3", "private")] {
            let name = if space == "local" { "LDS" } else { space };
            let code = opencl(&format!("{gpu} {level} -g -DSPACE={space} -DREAD(a,i)=a[i]"), THREE_ARRAYS);
            let variable = format!("the {name} variable 'second', which has 128 bytes");
            let found = |index| messages(&code, index, |launch| launch);
            assert_eq!([found(0), found(31)], [[""; 0]; 2], "{gpu} {level}");
            assert_eq!(found(32), [format!("a read reaches byte 128 of {variable}")], "{gpu} {level}");
            assert_eq!(found(-2), [format!("a read starts 8 bytes before {variable}")], "{gpu} {level}");
        }
    }
}

#[test]
fn a_pointer_is_followed_into_calls() {
    let functions = "__attribute__((noinline)) int inner(SPACE volatile int *a, int i) { return a[i]; }
        __attribute__((noinline)) int READ(SPACE volatile int *a, int i) { return inner(a + 1, i - 1); }";
    for gpu in GPUS {
        for options in ["-O0 -DSPACE=private", "-O3 -DSPACE=private", "-O3 -DSPACE=local"] {
            let code = opencl(&format!("{gpu} -g {options}"), &format!("{functions}\n{THREE_ARRAYS}"));
            assert_eq!(messages(&code, 31, |launch| launch), [""; 0], "{gpu} {options}");
            assert_has(messages(&code, 32, |launch| launch).concat(), &["byte 128 of", "'second'"]);
        }
    }
}

#[test]
fn a_called_functions_own_array_lies_in_its_frame() {
    let source = THREE_ARRAYS.replace("kernel void k", "__attribute__((noinline)) void work")
        + "kernel void k(global int *p) { volatile int own[9]; own[p[3] & 7] = 1; work(p); }";
    for gpu in GPUS {
        let code = opencl(&format!("{gpu} -g -DSPACE=private -DREAD(a,i)=a[i]"), &source);
        assert_eq!(messages(&code, 31, |launch| launch), [""; 0], "{gpu}");
        assert_has(messages(&code, 32, |launch| launch).concat(), &["byte 128 of", "'second'"]);
    }
}

#[test]
fn lds_that_is_sized_at_the_launch_has_bounds_too() {
    let source = "kernel void k(global int *p, local int *one, local int *other) {
        one[p[0]] = 1; other[0] = 2; barrier(CLK_LOCAL_MEM_FENCE); p[1] = one[p[2] & 3] + other[p[2] & 3];
    }";
    let code = opencl("gfx1100 -g", source);
    let found = |index| messages(&code, index, |launch| launch.args([16, 16].map(Argument::local)));
    assert_eq!(found(3), [""; 0]);
    assert_eq!(found(4), ["a write reaches byte 16 of the LDS of argument 1, which has 16 bytes"]);

    let source = "__global__ void k(int *p) {
        __shared__ volatile int fixed[4]; extern __shared__ volatile int rest[];
        fixed[p[0]] = 1; rest[p[1] - 1] = 2;
    }";
    let code = hip("gfx942 -g", source);
    let found = |index| messages(&code, index, |launch| launch.dynamic_lds(64));
    assert_eq!(found(1), [""; 0]);
    assert_eq!(found(4), ["a write reaches byte 16 of the LDS variable 'fixed', which has 16 bytes"]);
    assert_eq!(found(0), ["a write starts 4 bytes before the dynamic LDS 'rest', which has 64 bytes"]);
}

#[test]
fn an_access_that_llvm_has_merged_may_cover_two_variables() {
    let source = "kernel void k(global int *p) {
        local int one[8], other[8];
        local uchar odd[3];
        int me = get_local_id(0);
        one[me] = other[me] = odd[me % 3] = me;
        barrier(CLK_LOCAL_MEM_FENCE);
        p[me] = one[7 - me] + other[7 - me] + one[7] + other[0] + odd[0] + odd[1] + odd[2];
        p[me + 8] = (p[20] ? one : other)[me];
    }";
    for gpu in GPUS {
        assert_eq!(messages(&opencl(&format!("{gpu} -g"), source), 0, |launch| launch), [""; 0], "{gpu}");
    }
}
