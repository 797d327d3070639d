use crate::{machine, run};
use serde_json::Value;
use wavesmith_testkit::{Scratch, assert_has, installed};

/// The findings on one topic, as lines of "status: message; fix".
fn findings(scratch: &Scratch, topic: &str, settings: &[(&str, &str)]) -> String {
    let finished = run(scratch, "doctor --json", settings);
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    let all = report["findings"].as_array().unwrap();
    assert!(all.iter().all(|finding| (finding["status"] == "ok") == finding["fix"].is_null()), "{report}");
    assert_eq!(finished.status, Some(all.iter().any(|finding| finding["status"] == "problem").into()));
    let line = |finding: &Value| {
        let [status, message, fix] =
            ["status", "message", "fix"].map(|key| finding[key].as_str().unwrap_or(""));
        format!("{status}: {message}; {fix}\n")
    };
    all.iter().filter(|finding| finding["topic"] == topic).map(line).collect()
}

#[test]
fn a_healthy_machine_has_no_problems() {
    let scratch = machine(&[90010, 110000]);
    let llvm = format!("with LLVM {}", scratch.run("llvm-config-22 --version").succeeded());
    assert_has(
        run(&scratch, "doctor", &[]).succeeded(),
        &[
            concat!("Wavesmith ", env!("CARGO_PKG_VERSION")),
            &llvm,
            "built a kernel, and it ran",
            "device libraries  built in",
            "/cache, 0 of 1024 MiB",
            "node 1: gfx90a",
            "node 2: gfx1100",
            "--arch native is gfx90a,gfx1100\n",
            "/dev/dri/renderD901 is missing",
            "\nNo problems.\n",
        ],
    );
}

#[test]
fn gpus_that_cannot_be_built_for_are_problems() {
    assert_has(findings(&machine(&[]), "GPU", &[]), &["note: the kernel driver lists none"]);
    let text = findings(&machine(&[990000, 0]), "GPU", &[]);
    assert_has(&text, &["problem: node 1: gfx9900", "newer Wavesmith", "problem: node 2", "newer kernel"]);
    let overridden = |version| findings(&machine(&[100301]), "GPU", &[("HSA_OVERRIDE_GFX_VERSION", version)]);
    assert_has(overridden("10.3.0"), &["ok: --arch native is gfx1030, as HSA_OVERRIDE_GFX_VERSION says"]);
    assert_has(overridden("ten"), &["problem: HSA_OVERRIDE_GFX_VERSION is 'ten'"]);
}

#[test]
fn a_wrong_worker_or_cache_is_found() {
    let scratch = machine(&[]);
    for worker in ["gone", "k.cl", "/bin/true"] {
        let text = findings(&scratch, "worker", &[("WAVESMITH_WORKER", worker)]);
        assert_has(&text, &["problem: libraries use WAVESMITH_WORKER", "unset WAVESMITH_WORKER"]);
    }
    assert_has(findings(&scratch, "worker", &[("PATH", "old")]), &["no wavesmith on PATH", "export PATH="]);
    scratch.write("old/wavesmith", "");
    assert_has(findings(&scratch, "worker", &[("PATH", "old")]), &["another build, old/wavesmith"]);
    let text = findings(&scratch, "cache", &[("WAVESMITH_CACHE_DIR", "k.cl/cache")]);
    assert_has(&text, &["problem: ", "cannot be written", "set WAVESMITH_CACHE_DIR"]);
    assert_has(findings(&scratch, "cache", &[("WAVESMITH_CACHE", "0")]), &["note: ", "keeps no results"]);
}

#[test]
fn the_comgr_that_the_loader_picks_is_named() {
    let scratch = machine(&[]);
    let folder = installed("peer").join("lib").display().to_string();
    let amds =
        format!("note: libamd_comgr.so.2 is not Wavesmith's, {folder}/libamd_comgr.so.2; to use Wavesmith's");
    assert_has(findings(&scratch, "comgr", &[("LD_LIBRARY_PATH", &folder)]), &[&amds]);

    scratch.write("empty.c", "").write("rocm/README", "");
    scratch.run("clang-22 -shared empty.c -o libgone.so").succeeded();
    scratch
        .run("clang-22 -shared empty.c -o rocm/libamd_comgr.so.2 -Wl,--no-as-needed -L. -lgone")
        .succeeded();
    let text = findings(&scratch, "comgr", &[("LD_LIBRARY_PATH", "rocm")]);
    assert_has(
        &text,
        &["problem: libamd_comgr.so.2 is rocm/libamd_comgr.so.2, which needs the missing libgone.so"],
    );
}

#[test]
fn old_or_missing_device_libraries_are_named() {
    let scratch = machine(&[120500]);
    let with = |folder: &str, topic| findings(&scratch, topic, &[("WAVESMITH_DEVICE_LIBS", folder)]);
    let [current, old] = ["device-libs", "peer"].map(|name| installed(name).display().to_string());
    assert_has(with("", "device libraries"), &["ok: built in"]);
    assert_has(with(&current, "device libraries"), &["ok: from WAVESMITH_DEVICE_LIBS"]);
    assert_has(
        with(&old, "device libraries"),
        &["note: ", "older than ROCm 7.2", "compare-and-swap", "gfx12"],
    );
    assert_has(with(&old, "GPU"), &["problem: node 1: gfx1250, which is newer than the device libraries"]);
    assert!(!with("gone", "worker").contains("problem"));
    assert_has(with("gone", "device libraries"), &["problem: ", "ocml.bc", "unset WAVESMITH_DEVICE_LIBS"]);
}
