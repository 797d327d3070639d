use crate::{HIP, OPENCL, assert_mentions, clang_bundle, column, json, scratch};
use wavesmith_testkit::Scratch;

/// Checks the exit status, and each entry's outcome: `chosen`, or the kinds of its reasons.
#[track_caller]
fn expect(scratch: &Scratch, line: &str, status: i32, outcomes: &[&str]) -> String {
    let verdict = json(scratch, &format!("inspect {line}"));
    let groups = column(&verdict["groups"], "entries");
    let outcome = |entry: &serde_json::Value| {
        let kinds = column(&entry["reasons"], "kind").into_iter().map(|kind| kind.as_str().unwrap());
        kinds.chain((entry["chosen"] == true).then_some("chosen")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        groups.iter().flat_map(|entries| entries.as_array().unwrap()).map(outcome).collect::<Vec<_>>(),
        outcomes
    );
    assert_eq!(verdict["loads"], status == 0);
    let finished = scratch.run(&format!("wavesmith inspect {line}"));
    assert_eq!(finished.status, Some(status));
    finished.stdout
}

#[test]
fn an_exact_match_wins_and_a_family_stands_in() {
    let scratch = scratch();
    clang_bundle(&scratch, "k", "gfx11-generic,gfx1101");
    let text = expect(&scratch, "k --for gfx1101", 0, &["passed_over", "chosen"]);
    assert_eq!(text, "k will load on gfx1101\n  gfx1101  is chosen: hipv4-amdgcn-amd-amdhsa--gfx1101\n");
    expect(&scratch, "k --for gfx1151", 0, &["chosen", "processor"]);
    expect(&scratch, "k --for gfx11-generic", 0, &["chosen", "processor"]);
    let text = expect(&scratch, "k --for gfx1031", 1, &["processor", "processor"]);
    assert_mentions(
        &text,
        &["k will not load on gfx1031", "gfx1101, not gfx1031", "--arch gfx1031", "--offload-arch=gfx1031"],
    );
    assert_mentions(&scratch.run("wavesmith inspect k --for gfx1301").failed(2), &["did you mean"]);
}

#[test]
fn features_must_agree() {
    let scratch = scratch();
    clang_bundle(&scratch, "k", "gfx90a:sramecc+:xnack-");
    expect(&scratch, "k --for gfx90a:sramecc+:xnack-", 0, &["chosen"]);
    expect(&scratch, "k --for gfx90a:sramecc-:xnack-", 1, &["sramecc"]);
    let text = expect(&scratch, "k --for gfx90a:sramecc-:xnack+", 1, &["sramecc xnack"]);
    assert_mentions(
        &text,
        &["will not load", "needs xnack off, but the GPU has it on", "--offload-arch=gfx90a:sramecc-:xnack+"],
    );
    let text = expect(&scratch, "k --for gfx90a", 1, &["sramecc xnack"]);
    assert_mentions(&text, &["may not load", "it loads on gfx90a:sramecc+:xnack-"]);
}

#[test]
fn librocrand_covers_both_xnack_settings_of_gfx90a() {
    let scratch = scratch();
    let others = ["processor"; 5];
    expect(&scratch, "librocrand.so --for gfx90a", 0, &[&others[..], &["chosen", "chosen"]].concat());
    expect(
        &scratch,
        "librocrand.so --for gfx90a:sramecc+:xnack-",
        0,
        &[&others[..], &["xnack", "chosen"]].concat(),
    );
    assert_mentions(
        &scratch.run("wavesmith inspect librocrand.so --for gfx906").stdout,
        &["it loads on gfx906:xnack-;"],
    );
    expect(&scratch, "librocrand.so --for gfx1031", 1, &["processor"; 7]);
}

#[test]
fn versions_and_labels() {
    let scratch = scratch();
    clang_bundle(&scratch, "k", "gfx11-generic");
    let text = expect(&scratch, "k --for gfx1100 --max-code-object-version 5", 1, &["code_object_version"]);
    assert_mentions(&text, &["has code object version 6", "--arch gfx1100 --code-object-version 5"]);
    let (abi_version, machine, generic_version) = (0x1000 + 8, 0x1000 + 48, 0x1000 + 51);
    for (offset, byte, outcome, words) in [
        (generic_version, 0, "generic_version", "has generic version 0, but gfx1100 needs 1 or later"),
        (generic_version, 2, "chosen", "is chosen"),
        (abi_version, 5, "code_object_version", "has code object version 7"),
        (abi_version, 1, "code_object_version generic_version", "has code object version 3"),
        (machine, 0x36, "wrong_label", "is filed under gfx11-generic, but the code is for gfx1030"),
    ] {
        let mut bytes = scratch.read("k");
        bytes[offset] = byte;
        scratch.write("changed", bytes);
        assert_mentions(
            &expect(&scratch, "changed --for gfx1100", (outcome != "chosen").into(), &[outcome]),
            &[words],
        );
    }
}

#[test]
fn code_that_is_not_fully_linked() {
    let scratch = scratch();
    scratch.write("k.cl", "__attribute__((overloadable, visibility(\"default\"))) int lost(float); kernel void k(global int *p) { *p = lost(1.f); }");
    scratch.run(&format!("{OPENCL} k.cl -mcpu=gfx1100 -c -o k.o")).succeeded();
    scratch.run("ld.lld-22 -shared k.o -o k").succeeded();
    assert_mentions(
        &expect(&scratch, "k --for gfx1100", 1, &["undefined_symbol"]),
        &["an undefined symbol: 'lost(float)'"],
    );
    expect(&scratch, "k.o --for gfx1100", 1, &["not_executable"]);
    scratch.run(&format!("{HIP} --offload-arch=gfx1100 -fgpu-rdc -o host.o")).succeeded();
    assert_mentions(&expect(&scratch, "host.o --for gfx1100", 1, &["not_executable"]), &["(bitcode)"]);
}

#[test]
fn every_source_file_of_a_library_needs_an_entry() {
    let scratch = scratch();
    scratch.run(&format!("{HIP} --offload-arch=gfx1030,gfx1100 -o a.o")).succeeded();
    scratch.run(&format!("{HIP} --offload-arch=gfx1030 -o b.o")).succeeded();
    scratch.run("ld.lld-22 -shared a.o b.o -o lib.so").succeeded();
    let text = expect(&scratch, "lib.so --for gfx1100", 1, &["processor", "chosen", "processor"]);
    assert_mentions(&text, &["because of 1 of its 2 groups", "Group 1 in section .hip_fatbin"]);
    expect(&scratch, "lib.so --for gfx1030", 0, &["chosen", "processor", "chosen"]);
}
