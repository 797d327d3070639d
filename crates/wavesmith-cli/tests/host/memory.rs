//! The memory of a worker, and of a manifest.

use crate::{KERNEL, shell};
use serde_json::json;
use wavesmith::{Build, Compiler, Input};
use wavesmith_testkit::{Scratch, assert_has, executable};

/// Arguments are expanded before they are put in, so this holds 2^40 tokens at once.
fn macro_bomb() -> String {
    format!("#define TWICE(x) x x\nconstant int x = {}+1{};", "TWICE(".repeat(40), ")".repeat(40))
}

#[test]
fn a_job_that_takes_too_much_memory_fails_alone() {
    let compiler = Compiler::builder().worker(executable()).cache(false).worker_memory(200 << 20).finish();
    let build = |name: &str, text: &str| {
        compiler.build(&Build::new("gfx1100".parse().unwrap()).input(Input::new(name, text)))
    };
    let printing = format!(".rept 100000\n.rept 100000\n.print \"{}\"\n.endr\n.endr", "x".repeat(100));
    for (name, text) in
        [("bomb.cl", &*macro_bomb()), ("fill.s", ".data\n.fill 0x100000000, 4, 1"), ("print.s", &printing)]
    {
        let error = build(name, text).unwrap_err();
        assert_has(&error.diagnostics[0].message, &["limit of 200 MiB", "WAVESMITH_WORKER_MEMORY"]);
        build("k.cl", KERNEL).unwrap();
    }
}

#[test]
fn the_variable_sets_a_workers_limit() {
    let scratch = Scratch::new();
    scratch.write("bomb.cl", macro_bomb()).write("k.cl", KERNEL);
    scratch.write("endless.cl", r#"kernel void k() { __asm__(".incbin \"/dev/zero\""); }"#);
    let build = |limit, file| {
        shell(
            &scratch,
            &format!("ulimit -v 3000000; WAVESMITH_WORKER_MEMORY={limit} \"$0\" build {file} --arch gfx1100"),
        )
    };
    assert_has(build("100M", "bomb.cl").failed(1), &["bomb.cl", "limit of 100 MiB"]);
    assert_has(build("100M", "endless.cl").failed(1), &["endless.cl"]);
    assert_has(build("lots", "k.cl").failed(1), &["WAVESMITH_WORKER_MEMORY is \"lots\""]);
    build("0", "k.cl").succeeded();
}

#[test]
fn a_worker_that_is_refused_memory_says_so() {
    let scratch = Scratch::new();
    scratch.write("bomb.cl", macro_bomb());
    assert_has(
        shell(&scratch, "ulimit -v 700000; \"$0\" build bomb.cl --arch gfx1100").failed(1),
        &["out of memory"],
    );
}

#[test]
fn a_source_that_is_too_large_for_the_host_is_an_error() {
    let scratch = Scratch::new();
    for size in ["400M", "2G"] {
        let script =
            format!("truncate -s {size} large.cl; ulimit -v 1000000; \"$0\" build large.cl --arch gfx1100");
        assert_has(shell(&scratch, &script).failed(1), &["out of memory"]);
    }
}

#[test]
fn a_manifest_is_counted_before_it_is_multiplied() {
    let scratch = Scratch::new();
    scratch.write("k.cl", KERNEL);
    let sets = |name: &str| (0..4000).map(|value| json!({name: value})).collect::<Vec<_>>();
    let manifests = [
        json!({"targets": "gfx1100", "defines": sets("A"), "sources": {"path": "k.cl", "defines": sets("B")}}),
        json!({"targets": "gfx1100", "defines": sets("A"), "options": vec!["-w"; 9000], "sources": vec!["k.cl"; 9000]}),
    ];
    for manifest in manifests {
        scratch.write("m.json", serde_json::to_string_pretty(&manifest).unwrap());
        let error = shell(&scratch, "ulimit -v 1000000; \"$0\" batch m.json").failed(1);
        assert_has(error, &["more than 10000000 jobs", "--job-limit sets the limit"]);
    }
    scratch.write("m.json", r#"{"targets": "gfx1100", "defines": {"A": [1, 2]}, "sources": "k.cl"}"#);
    assert_has(scratch.run("wavesmith batch m.json --job-limit 1").failed(1), &["more than 1 jobs"]);
    assert_has(scratch.run("wavesmith batch m.json --job-limit 2").succeeded(), &["2 built"]);
}
