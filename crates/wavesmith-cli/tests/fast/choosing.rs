//! How the back end is chosen, and what the choice changes.

use crate::support::*;
use wavesmith::{Backend, Compiler, Emit, Input, Stage};
use wavesmith_conformance::{backends::notes_of, corpus::Case};
use wavesmith_testkit::{Finished, Scratch, assert_has, executable};

const FILL: &str = "kernel void fill(global int *p) { p[get_global_id(0)] = 7; }";
const WITH_ASSEMBLY: &str = r#"kernel void idle() { __asm volatile("s_nop 0"); }"#;

fn is_ours(code: &[u8]) -> bool {
    let notes = notes_of(code);
    !notes.is_empty() && notes.iter().all(|note| note.fallback.is_none())
}

#[test]
fn the_flag_wins_over_the_variable_and_the_default_is_llvm() {
    let scratch = Scratch::new();
    scratch.write("k.cl", FILL);
    for (variable, flag, expected) in [
        ("", "", false),
        ("", "--backend fast", true),
        ("", "--backend=fast-only", true),
        ("fast", "", true),
        ("fast", "--backend llvm", false),
        ("llvm", "--backend fast", true),
    ] {
        let (mut command, line) =
            (scratch.command("wavesmith"), format!("build k.cl --arch gfx1100 -o k {flag}"));
        Finished::of(command.env("WAVESMITH_BACKEND", variable).args(line.split_whitespace())).succeeded();
        assert_eq!(is_ours(&scratch.read("k")), expected, "{variable:?}, {flag:?}");
    }
}

#[test]
fn an_unknown_back_end_is_an_error_that_lists_the_known() {
    let scratch = Scratch::new();
    let message = ["unknown back end 'quick'; use llvm, fast or fast-only"];
    let line = "build k.cl --arch gfx1100 -o k";
    assert_has(
        scratch.write("k.cl", FILL).run(&format!("wavesmith {line} --backend quick")).failed(2),
        &message,
    );
    let mut command = scratch.command("wavesmith");
    let finished = Finished::of(command.env("WAVESMITH_BACKEND", "quick").args(line.split(' ')));
    assert_ne!(finished.status, Some(0));
    assert_has(finished.stderr, &message);
}

#[test]
fn fast_only_names_just_the_kernels_that_need_llvm_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("k.cl", format!("{FILL}\n{WITH_ASSEMBLY}"));
    let error = scratch.run("wavesmith build k.cl --arch gfx1100 -o k --backend fast-only").failed(1);
    assert_has(&error, &["k.cl: error: 'idle' needs LLVM's back end, since it has inline assembly"]);
    assert!(!error.contains("fill") && !scratch.path("k").exists(), "{error}");
}

#[test]
fn the_back_end_is_part_of_the_caches_key() {
    let scratch = Scratch::new();
    let compiler =
        Compiler::builder().worker(executable()).cache(true).cache_dir(scratch.path("cache")).finish();
    for is_second_round in [false, true] {
        for backend in [Backend::Llvm, Backend::Fast] {
            let output = compiler.build(&build("gfx1100", "k.cl", FILL).backend(backend)).unwrap();
            let is_hit = output.timings.iter().all(|(stage, _)| matches!(stage, Stage::Cache | Stage::Link));
            assert_eq!((is_hit, is_ours(&output.bytes)), (is_second_round, backend == Backend::Fast));
        }
    }
    let needs_llvm = |backend| compiler.build(&build("gfx1100", "k.cl", WITH_ASSEMBLY).backend(backend));
    assert!(needs_llvm(Backend::Fast).is_ok() && needs_llvm(Backend::FastOnly).is_err());
}

/// Each process seeds its hash tables anew.
#[test]
fn the_bytes_depend_neither_on_the_process_nor_on_earlier_jobs() {
    let jobs = [
        ("application/algorithms.cl", "gfx1100"),
        ("opencl/maths.cl", "gfx942"),
        ("hip/matmul.hip", "gfx1201"),
        ("application/particles.cl", "gfx1031"),
    ];
    let builds = jobs.map(|(name, gpu)| Case::named(name).build(gpu).backend(Backend::Fast));
    let first = builds.each_ref().map(|build| compile(build, Backend::Fast));
    let other = Compiler::builder().worker(executable()).cache(false).max_workers(1).finish();
    for ((build, first), job) in builds.into_iter().zip(first).zip(jobs).rev() {
        assert!(notes_of(&first).iter().any(|note| note.fallback.is_none()), "{job:?}");
        assert!(other.build(&build).unwrap().bytes == first, "{job:?}");
        assert!(other.build(&build.options(["--no-reuse"])).unwrap().bytes == first, "{job:?}");
    }
}

#[test]
fn bitcode_from_either_back_end_suits_the_other() {
    let source = "kernel void k(global uint *p) { uint i = get_local_id(0); p[i] = rotate(p[i], 4u) + i; }";
    for (first, second) in
        [(Backend::Fast, Backend::Llvm), (Backend::Llvm, Backend::Fast), (Backend::Fast, Backend::Fast)]
    {
        let bitcode = compile(&build("gfx1100", "k.cl", source).emit(Emit::Bitcode), first);
        let code = compile(
            &wavesmith::Build::new("gfx1100".parse().unwrap()).input(Input::new("k.bc", bitcode)),
            second,
        );
        assert_eq!(is_ours(&code), second == Backend::Fast);
        assert_eq!(run_on(&mut load(&code), "k", [0x1234_5678, 0xf000_0000]), [0x2345_6781, 0x10]);
    }
}
