//! The whole message and the status for each common mistake at the command line.

use insta::assert_snapshot;
use wavesmith_testkit::Scratch;

const SCALE: &str = "kernel void scale(global float *x, float by) {\n    x[get_global_id(0)] *= by;\n}\n";
const RUN: &str = "run k.cl --arch gfx1100 -cl-kernel-arg-info --grid 1";

/// What the command says when `source` is in k.cl.
fn messages(source: &str, words: &str) -> String {
    let finished = Scratch::new().write("k.cl", source).run(&format!("wavesmith {words}"));
    // Addresses in the code change with the compiler.
    let addresses = regex_lite::Regex::new(r"\(0x\w+, (\w+)\+0x\w+\)").unwrap();
    format!(
        "{}[status {}]",
        addresses.replace_all(&finished.stderr, "(ADDRESS, $1+OFFSET)"),
        finished.status.unwrap()
    )
}

#[test]
fn an_unknown_gpu() {
    assert_snapshot!(messages(SCALE, "build k.cl --arch gfx90A"), @r"
    error: invalid value 'gfx90A' for '--arch <TARGET>': unknown GPU 'gfx90A'; did you mean gfx90a?

    For more information, try '--help'.
    [status 2]
    ");
}

#[test]
fn no_gpu() {
    assert_snapshot!(messages(SCALE, "build k.cl"), @r"
    error: say which GPU to build for, as in --arch gfx1100; `wavesmith targets` lists them
    [status 2]
    ");
}

#[test]
fn a_missing_file() {
    assert_snapshot!(messages(SCALE, "build gone.cl --arch gfx1100"), @r"
    error: cannot read gone.cl: No such file or directory (os error 2)
    [status 1]
    ");
}

#[test]
fn a_syntax_error() {
    assert_snapshot!(messages(&SCALE.replace("by;", "by"), "build k.cl --arch gfx1100"), @r"
    k.cl:2:30: error: expected ';' after expression
        2 |     x[get_global_id(0)] *= by
          |                              ^
    [status 1]
    ");
}

#[test]
fn a_missing_header() {
    assert_snapshot!(messages("#include \"gone.h\"\n", "build k.cl --arch gfx1100"), @r#"
    k.cl:1:10: error: 'gone.h' file not found
        1 | #include "gone.h"
          |          ^
    [status 1]
    "#);
}

#[test]
fn an_undefined_symbol() {
    let source = "float helper(float);\nkernel void k(global float *x) {\n    *x = helper(*x);\n}\n";
    assert_snapshot!(messages(source, "build k.cl --arch gfx1100"), @r"
    k.cl:3:10: error: undefined symbol 'helper', used by 'k'
        3 |     *x = helper(*x);
          |          ^
    [status 1]
    ");
}

#[test]
fn an_unknown_kernel() {
    assert_snapshot!(messages(SCALE, &format!("{RUN} --block 1 --kernel scael")), @r"
    error: there is no kernel 'scael'; did you mean 'scale'?
    the kernels are:
      scale(global float* x, float by)
    [status 1]
    ");
}

#[test]
fn too_few_arguments() {
    assert_snapshot!(messages(SCALE, &format!("{RUN} --block 1 --arg f32[1]")), @r"
    error: kernel 'scale' takes 2 arguments, not 1
      signature: scale(global float* x, float by)
    [status 1]
    ");
}

#[test]
fn a_value_for_a_buffer() {
    assert_snapshot!(messages(SCALE, &format!("{RUN} --block 1 --arg f32=1 --arg f32=2")), @r"
    error: kernel 'scale' takes a buffer as argument 0 (global float* x), not a value of 4 bytes
      signature: scale(global float* x, float by)
    [status 1]
    ");
}

#[test]
fn an_argument_of_the_wrong_type() {
    assert_snapshot!(messages(SCALE, &format!("{RUN} --block 1 --arg f64[1] --arg f32=2")), @r"
    warning: argument 0 (x) of kernel 'scale': it is float*, so it takes float32, not float64
    note: the bytes are passed as they are
    [status 0]
    ");
}

#[test]
fn an_argument_with_no_type() {
    assert_snapshot!(messages(SCALE, &format!("{RUN} --block 1 --arg f32[1] --arg 2")), @r"
    error: invalid value '2' for '--arg <SPEC>': write it like f32=2.5, f32[]=1,2,3, u32[64], x.npy, local=256, sampler=linear or null

    For more information, try '--help'.
    [status 2]
    ");
}

#[test]
fn an_access_out_of_bounds() {
    assert_snapshot!(messages(SCALE, &format!("{RUN} -g -fdebug-compilation-dir=. --block 4 --arg f32[3] --arg f32=2")), @r"
    error: kernel 'scale' made an out-of-bounds read of 4 bytes at address 0xb80000000c
      that is at byte 12, past the end of argument 0 (global float* x), which has 12 bytes
      in work-group (0, 0, 0), wave 0, lane 3: local ID (3, 0, 0), global ID (3, 0, 0)
      at global_load_b32 (ADDRESS, scale+OFFSET)
      at ./k.cl:2:25, in scale
    [status 3]
    ");
}

#[test]
fn a_null_pointer() {
    assert_snapshot!(messages(SCALE, &format!("{RUN} --block 1 --arg null --arg f32=2")), @r"
    error: kernel 'scale' made an out-of-bounds read of 4 bytes at address 0x0 (a null pointer)
      in work-group (0, 0, 0), wave 0, lane 0: local ID (0, 0, 0), global ID (0, 0, 0)
      at global_load_b32 (ADDRESS, scale+OFFSET)
    [status 3]
    ");
}

#[test]
fn a_trap() {
    assert_snapshot!(messages("kernel void k() { __builtin_trap(); }", &format!("{RUN} --block 1")), @r"
    error: kernel 'k' trapped: it aborted, or an assertion failed
      in work-group (0, 0, 0), wave 0, lane 0: local ID (0, 0, 0), global ID (0, 0, 0)
      at s_trap (ADDRESS, k+OFFSET)
    [status 3]
    ");
}
