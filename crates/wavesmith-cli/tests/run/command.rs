//! The command line.

use std::fs::File;
use wavesmith_testkit::{Finished, Scratch, assert_has};

const AXPY: &str = include_str!("../../../../examples/axpy.cl");
const NOTHING: &str = "kernel void k(global char *p) {}";

fn with(name: &str, source: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(name, source);
    scratch
}

/// A file as NumPy's format description has it.
fn npy(description: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{description}', 'fortran_order': {fortran}, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn a_kernel_is_built_run_and_its_buffers_printed() {
    let line = "wavesmith run axpy.cl --arch gfx1031 -O1 --grid 2 --block 2 \
                --arg f32=2.5 --arg f32[]=1,2,3,4 --arg f32[4]=0.5 --print 2 --print 1";
    let finished = with("axpy.cl", AXPY).run(line);
    assert_eq!(finished.stderr, "");
    assert_eq!(finished.succeeded(), "3 5.5 8 10.5\n1 2 3 4\n");
}

#[test]
fn printed_values_read_back_exactly() {
    let scratch = with("k.cl", NOTHING);
    scratch.run("wavesmith build k.cl --arch gfx90a -o k.hsaco").succeeded();
    for (kind, values) in [
        ("i8", "-128 127"),
        ("u16", "0 65535"),
        ("i64", "-9223372036854775808 1"),
        ("u64", "18446744073709551615"),
        ("f16", "0.333251953125 65504 -inf"),
        ("f32", "0.1 -0 1e-45 3.4028235e38 16777216 inf nan"),
        ("f64", "0.30000000000000004 5e-324 1.7976931348623157e308"),
    ] {
        let line = format!(
            "wavesmith run k.hsaco --grid 1 --block 1 --print 0 --arg {kind}[]={}",
            values.replace(' ', ",")
        );
        assert_eq!(scratch.run(&line).succeeded().trim_end(), values);
    }
}

#[test]
fn vectors_structures_local_memory_and_null_can_be_given() {
    let source = "typedef struct { uint n; float x; } Pair;
    kernel void k(global float *out, int2 v, Pair p, local float *l, global int *no) {
        l[3] = p.x;
        out[get_global_id(0) - 7] = v.y + p.n + l[3] + (no == 0);
    }";
    let line = "wavesmith run k.cl --arch gfx1201 -cl-std=CL2.0 --global 3 --block 2 --global-offset 7 \
                --arg f32[4] --arg i32=1,-20 --arg u32=0x100:f32=0.5 --arg local=16 --arg null --print 0";
    assert_eq!(with("k.cl", source).run(line).succeeded(), "237.5 237.5 237.5 0\n");
}

#[test]
fn a_last_local_size_is_hips_dynamic_shared_memory() {
    let scratch = with(
        "k.hip",
        "__global__ void k(int *p) { extern __shared__ volatile int s[]; s[1] = 4; *p = s[1]; }",
    );
    let line = "wavesmith run k.hip --arch gfx942 --grid 1 --block 1 --arg i32[1] --print 0";
    assert_eq!(scratch.run(&format!("{line} --arg local=8")).succeeded(), "4\n");
    assert_has(scratch.run(line).failed(3), &["LDS"]);
}

#[test]
fn npy_files_keep_their_type_and_shape() {
    let floats = |values: [f32; 6]| values.map(f32::to_le_bytes).concat();
    let scratch = with("axpy.cl", AXPY);
    // Big-endian and in Fortran's order, this is [[1, 2, 3], [4, 5, 6]].
    scratch.write(
        "x.npy",
        npy(">f4", "True", "2, 3", &[1f32, 4.0, 2.0, 5.0, 3.0, 6.0].map(f32::to_be_bytes).concat()),
    );
    scratch.write("y.npy", npy("<f4", "False", "2, 3", &floats([10.0; 6])));
    let line = "wavesmith run axpy.cl --arch gfx803 --grid 1 --block 6 --arg f32=2 --arg x.npy --arg y.npy --save 2=z.npy";
    assert_eq!(scratch.run(line).succeeded(), "");
    assert_eq!(
        scratch.read("z.npy"),
        npy("<f4", "False", "2, 3", &floats([12.0, 14.0, 16.0, 18.0, 20.0, 22.0]))
    );
}

#[test]
fn a_damaged_npy_file_is_named() {
    let scratch = with("k.cl", NOTHING);
    for (file, reason) in [
        (b"1 2 3".to_vec(), "not a .npy file"),
        (npy("<f4", "False", "3,", &[0; 8]), "8 bytes of data"),
        (npy("<U4", "False", "1,", &[0; 16]), "not a number"),
        (npy("<f4", "False", "1,", &[0; 4])[..40].to_vec(), "cut short"),
    ] {
        let finished = scratch
            .write("x.npy", file)
            .run("wavesmith run k.cl --arch gfx90a --grid 1 --block 1 --arg x.npy");
        assert_has(finished.failed(1), &["x.npy", reason]);
    }
}

#[test]
fn wrong_usage_is_status_2_and_a_wrong_input_status_1() {
    let scratch = with("k.cl", NOTHING);
    scratch.write("bad.cl", "kernel void k() { oops; }");
    for (words, status, part) in [
        ("k.cl --block 1 --arg u8[1]", 2, "--grid"),
        ("k.cl --grid 1 --global 1 --block 1", 2, "cannot be used with"),
        ("k.cl --grid 0 --block 1", 2, "cannot be 0"),
        ("k.cl --grid 1,1,1,1 --block 1", 2, "one to three"),
        ("k.cl --grid 1 --block 1 --arg u8=256", 2, "'256' is not a value of u8"),
        ("k.cl --grid 1 --block 1 --arg f32=1e39", 2, "not a value of f32"),
        ("k.cl --grid 1 --block 1 --arg float=1", 2, "unknown type 'float'"),
        ("k.cl --grid 1 --block 1 --arg u8[3]=1,2", 2, "2 values for 3 elements"),
        ("k.cl --grid 1 --block 1 --arg u8[1] --print 1", 2, "counted from 0"),
        ("k.cl --grid 1 --block 1 --arg u8=1 --print 0", 2, "not a buffer"),
        ("k.cl --grid 1 --block 1 --arg u8[1] --arch gfx1100", 2, "one target"),
        ("k.cl --grid 1 --block 1", 1, "signature: k(global char*"),
        ("k.cl --grid 1 --block 1 --arg u8[1] --kernel j", 1, "no kernel 'j'"),
        ("k.cl --grid 1 --block 1 --arg u8[1] --save 0=nowhere/x.npy", 1, "no such folder"),
        ("k.cl --grid 1 --block 1 --arg u64[4000000000000000000]", 1, "not enough memory"),
        ("bad.cl --grid 1 --block 1", 1, "undeclared identifier 'oops'"),
        ("missing.cl --grid 1 --block 1", 1, "cannot read missing.cl"),
    ] {
        let finished = scratch.run(&format!("wavesmith run --arch gfx90a {words}"));
        assert_eq!(finished.stdout, "");
        assert_has(finished.failed(status), &[part]);
    }
}

#[test]
fn a_fault_is_status_3_after_the_output_and_saves_nothing() {
    let scratch = with("k.cl", "kernel void k(global int *p) { printf(\"so far\"); p[1] = 1; }");
    let finished = scratch
        .run("wavesmith run k.cl --arch gfx1100 -g --grid 1 --block 1 --arg i32[1] --print 0 --save 0=p.npy");
    assert_eq!(finished.stdout, "so far");
    assert_has(finished.failed(3), &["error: kernel 'k' made an out-of-bounds write", "k.cl:1:"]);
    assert!(!scratch.path("p.npy").exists());
}

#[test]
fn a_limit_that_was_reached_names_its_option() {
    let scratch =
        with("k.cl", "kernel void k(global int *p) { for (int i = 0; i < 50; i++) printf(\"%d\", i); }");
    let line = "wavesmith run k.cl --arch gfx1100 --grid 1 --block 1 --arg i32[1]";
    assert_has(
        scratch.run(&format!("{line} --instruction-limit 100")).failed(3),
        &["100 instructions", "--instruction-limit"],
    );
    let finished = scratch.run(&format!("{line} --printf-buffer-size 64 --print 0"));
    assert_has(&finished.stderr, &["warning:", "--printf-buffer-size"]);
    assert!(finished.succeeded().ends_with("\n0\n"));
}

#[test]
fn a_bundle_gives_the_code_for_the_chosen_gpu() {
    let scratch = with("k.cl", "kernel void k(global int *p) { *p = __builtin_amdgcn_wavefrontsize(); }");
    let run = |words: &str| {
        scratch.run(&format!("wavesmith run --grid 1 --block 1 --arg i32[1] --print 0 {words}"))
    };
    for packing in ["", "--offload-compress"] {
        scratch.run(&format!("wavesmith build k.cl --arch gfx90a,gfx1100 -o k.hipfb {packing}")).succeeded();
        assert_eq!(run("k.hipfb --arch gfx90a:xnack-").succeeded(), "64\n");
        assert_eq!(run("k.hipfb --arch gfx1100").succeeded(), "32\n");
        assert_has(run("k.hipfb").failed(1), &["gfx90a, gfx1100", "--arch"]);
        assert_has(run("k.hipfb --arch gfx1201").failed(1), &["no code for gfx1201"]);
    }
}

#[test]
fn an_executable_runs_only_on_a_gpu_that_would_load_it() {
    let scratch = with("k.cl", NOTHING);
    scratch.run("wavesmith build k.cl --arch gfx90a:xnack+ -o k.hsaco").succeeded();
    let run = |gpu: &str| {
        scratch.run(&format!("wavesmith run k.hsaco --grid 1 --block 1 --arg u8[1] --arch {gpu}"))
    };
    run("gfx90a:sramecc-:xnack+").succeeded();
    for gpu in ["gfx90a:xnack-", "gfx942"] {
        assert_has(run(gpu).failed(1), &[gpu, "only for gfx90a:xnack+"]);
    }
}

#[test]
fn objects_are_linked_first() {
    let scratch = with("axpy.cl", AXPY);
    scratch.run("wavesmith build axpy.cl --arch gfx1100 --emit obj -o axpy.o").succeeded();
    let line = "wavesmith run axpy.o --grid 1 --block 1 --arg f32=2 --arg f32[]=3 --arg f32[]=1 --print 2";
    assert_eq!(scratch.run(line).succeeded(), "7\n");
}

#[test]
fn standard_input_may_be_source_or_an_executable() {
    let scratch = with("k.cl", "kernel void k() { printf(\"ran\"); }");
    scratch.run("wavesmith build k.cl --arch gfx1100 -o k.hsaco").succeeded();
    for (file, words) in [("k.cl", &["-x", "cl", "--arch", "gfx1100"][..]), ("k.hsaco", &[])] {
        let mut command = scratch.command("wavesmith");
        command.args(["run", "-", "--grid", "1", "--block", "1"]).args(words);
        assert_eq!(Finished::of(command.stdin(File::open(scratch.path(file)).unwrap())).succeeded(), "ran");
    }
}
