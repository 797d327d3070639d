//! Diagnostics are values, under the user's own names.

use crate::support::*;
use serde_json::json;
use wavesmith::Severity;
use wavesmith_testkit::{Scratch, compiler};

#[test]
fn a_diagnostic_has_its_parts() {
    let build =
        build("dir/k.cl", "#include \"parts.h\"\n").header("parts.h", "\n  int f(void) { return missing; }");
    let diagnostics = compiler().build(&build).unwrap_err().diagnostics;
    let [error] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    let at = |diagnostic: &wavesmith::Diagnostic| {
        diagnostic.place.clone().map(|place| (place.file, place.line, place.column))
    };
    assert_eq!(
        (error.severity, &*error.message),
        (Severity::Error, "use of undeclared identifier 'missing'")
    );
    assert_eq!(at(error), Some(("parts.h".into(), Some(2), Some(24))));
    assert_eq!(at(&error.notes[0]), Some(("dir/k.cl".into(), Some(1), Some(10))));
}

#[test]
fn the_first_line_is_as_clang_writes_it() {
    let scratch = Scratch::new();
    scratch.write(
        "k.cl",
        "kernel void k(global int *p) {\n  int unused;\n  *p = missing;\n}\nvoid f(void) { int idle; }\n",
    );
    let headlines = |text: String| {
        text.lines().filter(|line| line.starts_with("k.cl:")).map(String::from).collect::<Vec<_>>()
    };
    let clangs =
        scratch.run("clang-22 --target=amdgcn-amd-amdhsa -nogpulib -fsyntax-only -Wall k.cl").failed(1);
    assert_eq!(
        headlines(scratch.run("wavesmith build k.cl --arch gfx1100 -Wall").failed(1)),
        headlines(clangs)
    );
}

#[test]
fn json_has_one_diagnostic_on_a_line() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "void f(void) { int idle; }\nint g(void) { return missing; }\n");
    let text = scratch.run("wavesmith build k.cl --arch gfx1100 -Wall --message-format json").failed(1);
    let lines: Vec<serde_json::Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let excerpt = json!({"text": "void f(void) { int idle; }", "caret": 19});
    let place = json!({"file": "k.cl", "line": 1, "column": 20, "excerpt": excerpt});
    let warning = json!({"severity": "warning", "place": place, "message": "unused variable 'idle'", "flag": "-Wunused-variable", "notes": []});
    assert_eq!((lines.len(), &lines[0], &lines[1]["severity"]), (2, &warning, &json!("error")));
}

#[test]
fn a_huge_line_gives_a_short_message() {
    let padding = "x += 1; ".repeat(20_000);
    let error = build("k.cl", &format!("void f(int x) {{ {padding} missing; {padding} }}")).error();
    assert!(error.len() < 600 && error.lines().count() <= 3, "{error}");
    assert_mentions(&error, &["missing;"]);
    assert!(
        build("k.cl", &format!("int f(void) {{ return {}; }}", "long_name".repeat(500))).error().len() < 3000
    );
}

#[test]
fn what_two_inputs_both_say_is_said_once() {
    let sources = [("a.cl", "#include \"h.h\""), ("a.cl", "#include \"h.h\"")];
    let output = compiler().build(&build_for("gfx1100", &sources).header("h.h", "#warning once")).unwrap();
    assert_eq!(output.diagnostics.len(), 1);
}

#[test]
fn every_input_has_its_say() {
    assert_mentions(
        &build_for("gfx1100", &[("a.cl", "one"), ("b.hip", "two")]).error(),
        &["a.cl:1:1", "b.hip:1:1"],
    );
}

#[test]
fn warning_flags_reach_the_back_end() {
    let source = "kernel void k(global int *p) {\n#pragma clang loop unroll(full)\n  for (int i = 0; p[i]; i++) p[i] = 0;\n}";
    let warning = compiler().build(&build("k.cl", source)).unwrap().diagnostics.remove(0);
    assert_mentions(&warning.to_string(), &["k.cl:", "warning:", "not unrolled", "-Wpass-failed"]);
    build("k.cl", source).flags("-Wno-pass-failed").bytes();
    assert_mentions(&build("k.cl", source).flags("-Werror").error(), &["not unrolled"]);
}

#[test]
fn remarks_are_given_when_asked_for() {
    let output =
        compiler().build(&build("k.cl", FILL).flags("-Rpass-analysis=kernel-resource-usage")).unwrap();
    let vgprs = format!("VGPRs: {}", kernel(&output.bytes, "fill").vgprs);
    assert!(
        output
            .diagnostics
            .iter()
            .any(|remark| remark.severity == Severity::Remark && remark.message.contains(&vgprs))
    );
}

#[test]
fn an_unknown_flag_gets_clangs_suggestion() {
    assert_mentions(
        &build("k.cl", FILL).flags("-ffast-maths").error(),
        &["-ffast-maths", "did you mean '-ffast-math'"],
    );
}

#[test]
fn a_sanitizer_that_does_nothing_is_not_passed_over() {
    let build = build_for("gfx90a:xnack+", &[("k.hip", "__global__ void k(int *p) { *p = 1; }")]);
    let output = compiler().build(&build.flags("-fsanitize=address")).unwrap();
    assert!(output.diagnostics.iter().any(|warning| warning.message.contains("no AddressSanitizer")));
}

#[test]
fn a_name_of_one_letter_is_near_no_other() {
    assert!(
        !build("k.cl", "int f(void); kernel void k(global int *p) { *p = f(); }")
            .error()
            .contains("did you mean")
    );
}
