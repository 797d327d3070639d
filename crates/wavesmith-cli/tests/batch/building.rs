use crate::{STORE, column, counts, report};
use serde_json::{Value, json};
use wavesmith_testkit::{Finished, Scratch};

#[test]
fn sources_are_multiplied_by_targets_and_defines() {
    let scratch = Scratch::new();
    let manifest = json!({
        "sources": ["store.cl", {"path": "store.cl", "name": "late", "targets": "gfx1100"}],
        "targets": ["gfx90a:xnack+", "gfx1030"],
        "defines": [{"A": [1, 2], "B": [true, 30]}, {"A": 7, "B": false, "C": null}],
    });
    scratch.write("store.cl", STORE).write("m.json", manifest.to_string());
    let printed = scratch.run("wavesmith batch m.json").succeeded();
    assert!(printed.starts_with("15 jobs in "), "{printed}");
    assert!(printed.ends_with("15 built, 0 up to date, 0 failed\nReport: out/report.json\n"), "{printed}");

    let mut files = Vec::new();
    for start in ["gfx90a_xnack+/store", "gfx1030/store", "gfx1100/late"] {
        for (a, b) in [(1, 1), (1, 30), (2, 1), (2, 30), (7, 0)] {
            let file = format!("{start}.A-{a}.B-{b}.hsaco");
            let run = format!("wavesmith run out/{file} --grid 1 --block 1 --arg i32[2] --print 0");
            assert_eq!(scratch.run(&run).succeeded(), format!("{a} {b}\n"));
            files.push(file);
        }
    }
    assert_eq!(column(&report(&scratch, "out"), "file"), files);
    scratch.run("wavesmith build store.cl --arch gfx90a:xnack+ -DA=2 -DB=30").succeeded();
    assert_eq!(scratch.read("store.hsaco"), scratch.read("out/gfx90a_xnack+/store.A-2.B-30.hsaco"));
}

#[test]
fn the_report_has_each_kernels_resources() {
    let scratch = Scratch::new();
    let source = "kernel void turn(global int *x) {
        local int kept[N]; kept[get_local_id(0)] = x[0]; barrier(CLK_LOCAL_MEM_FENCE); x[1] = kept[x[2]]; }";
    let manifest = r#"{"sources": "turn.cl", "targets": "gfx942", "defines": {"N": [64, 1000]}}"#;
    scratch.write("turn.cl", source).write("m.json", manifest).run("wavesmith batch m.json").succeeded();
    let report = report(&scratch, "out");
    assert_eq!(column(&report, "defines"), [json!({"N": "64"}), json!({"N": "1000"})]);
    for (job, lds) in report["jobs"].as_array().unwrap().iter().zip([256, 4000]) {
        assert_eq!((&job["target"], &job["kernels"][0]["lds_bytes"]), (&json!("gfx942"), &json!(lds)));
        let file = format!("out/{}", job["file"].as_str().unwrap());
        assert_eq!(job["size"], scratch.read(&file).len());
        let inspected: Value =
            serde_json::from_str(&scratch.run(&format!("wavesmith inspect {file} --json")).succeeded())
                .unwrap();
        for (key, value) in job["kernels"][0].as_object().unwrap() {
            assert_eq!(&inspected["groups"][0]["entries"][0]["kernels"][0][key], value, "{key}");
        }
    }
}

#[test]
fn it_goes_on_past_failures_and_crashes_and_shows_each_once() {
    let scratch = Scratch::new();
    let source =
        format!("#if A == 2\n#error not two\n#elif A == 3\n#pragma clang __debug crash\n#endif\n{STORE}");
    let manifest =
        r#"{"sources": "k.cl", "targets": "gfx1030", "defines": {"A": [1, 2, 3, 4], "B": [5, 6]}}"#;
    let finished = scratch.write("k.cl", source).write("m.json", manifest).run("wavesmith batch m.json -j 1");
    assert!(finished.stdout.contains("4 built, 0 up to date, 4 failed"), "{finished:?}");
    let errors = finished.failed(1);
    assert_eq!(errors.matches("k.cl:2:2: error: not two").count(), 1, "{errors}");
    assert!(errors.contains("note: when building k.cl for gfx1030 with A=2 B=5"), "{errors}");

    let report = report(&scratch, "out");
    assert_eq!(column(&report, "status"), ["ok", "ok", "failed", "failed", "failed", "failed", "ok", "ok"]);
    assert_eq!(report["jobs"][3]["diagnostics"][0]["place"]["line"], 2);
    assert_eq!(report["jobs"][3]["file"], Value::Null);
}

#[test]
fn values_that_no_file_name_can_spell_stay_apart() {
    let scratch = Scratch::new();
    let long = |last: u32| format!("{}{last}", "0+".repeat(200));
    let values = json!(["8/2", "8*2", "8-2", "8-2", -3, long(1), long(2), "sizeof(\"../é\")"]);
    let manifest = json!({"sources": "k.cl", "targets": "gfx1030", "defines": {"A": values, "B": "F(1)", "F(x)": "x+1"}});
    scratch
        .write("k.cl", STORE)
        .write("m.json", manifest.to_string())
        .run("wavesmith batch m.json")
        .succeeded();
    let run = |file: &Value| {
        let file = file.as_str().unwrap();
        scratch
            .run(&format!("wavesmith run out/{file} --grid 1 --block 1 --arg i32[2] --print 0"))
            .succeeded()
    };
    let printed: String = column(&report(&scratch, "out"), "file").iter().map(run).collect();
    assert_eq!(printed, "4 2\n16 2\n6 2\n-3 2\n1 2\n2 2\n6 2\n");
}

#[test]
fn a_number_keeps_its_spelling() {
    let scratch = Scratch::new();
    let manifest = r#"{"sources": "k.cl", "targets": "gfx1030", "defines": {"A": 1.0, "B": 1e3}}"#;
    scratch.write("k.cl", STORE).write("m.json", manifest).run("wavesmith batch m.json").succeeded();
    assert_eq!(column(&report(&scratch, "out"), "defines"), [json!({"A": "1.0", "B": "1e3"})]);
}

#[test]
fn a_source_adds_its_own_files_language_options_and_defines() {
    let scratch = Scratch::new();
    let source = json!({"path": ["main.txt", "more.txt"], "language": "opencl", "options": "-I 'my inc'", "defines": {"B": 20}});
    let manifest =
        json!({"sources": [source], "targets": "gfx1030", "options": ["-DC=300"], "defines": {"A": 1}});
    scratch
        .write("p/main.txt", "int more(void); kernel void k(global int *x) { *x = A + more(); }")
        .write("p/more.txt", "#include <d.h>\nint more(void) { return B + C + D; }")
        .write("p/my inc/d.h", "#define D 4000")
        .write("p/m.json", manifest.to_string());
    assert!(scratch.run("wavesmith batch p/m.json").succeeded().ends_with("Report: p/out/report.json\n"));
    scratch.run("wavesmith batch p/m.json -o here").succeeded();
    for folder in ["p/out", "here"] {
        let run = format!(
            "wavesmith run {folder}/gfx1030/main.A-1.B-20.hsaco --grid 1 --block 1 --arg i32[1] --print 0"
        );
        assert_eq!(scratch.run(&run).succeeded(), "4321\n");
    }
}

#[test]
fn only_a_terminal_gets_a_progress_bar() {
    let scratch = Scratch::new();
    let manifest = r#"{"sources": "k.cl", "targets": "gfx1030", "defines": {"A": [1, 2, 3], "B": 0}}"#;
    assert_eq!(
        scratch.write("k.cl", STORE).write("m.json", manifest).run("wavesmith batch m.json").stderr,
        ""
    );
    let mut on_terminal = scratch.command("script");
    on_terminal.args(["-qec", "\"$WAVESMITH\" batch m.json --force", "typescript"]).env("TERM", "xterm");
    let screen = Finished::of(on_terminal.env("WAVESMITH", wavesmith_testkit::executable())).succeeded();
    assert!(screen.contains('█') && screen.contains("/3, "), "{screen:?}");
    assert_eq!(counts(&scratch), [3, 0, 0]);
}

#[test]
fn an_output_that_cannot_be_written_stops_the_batch() {
    let scratch = Scratch::new();
    let manifest = r#"{"sources": "k.cl", "targets": "gfx1030", "defines": {"A": 1, "B": 0}}"#;
    scratch
        .write("k.cl", STORE)
        .write("m.json", manifest)
        .write("out/gfx1030/k.A-1.B-0.hsaco/in-the-way", "");
    assert!(scratch.run("wavesmith batch m.json").failed(1).starts_with("error: cannot write to out: "));
}
