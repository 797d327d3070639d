use crate::support::{backend, kernels, run, sources};
use wavesmith_testkit::assert_has;

const BUILD: &str = "build plain.cl --arch gfx1100 -o k.hsaco";

#[test]
fn the_option_overrides_the_variable_and_the_cache_tells_them_apart() {
    let scratch = sources();
    let choices = [
        ("", "", "none"),
        ("fast", "", "fast"),
        ("fast", " --backend llvm", "none"),
        ("llvm", " --backend=fast-only", "fast"),
    ];
    for is_cached in [false, true] {
        for (variable, option, expected) in choices {
            let timings = run(&scratch, variable, &format!("{BUILD} --timings{option}")).failed(0);
            assert!(!is_cached || !timings.contains("front end"), "{timings}");
            assert_eq!(timings.contains("BACK END"), expected == "fast", "{timings}");
            assert_eq!(backend(&scratch, "k.hsaco"), expected, "{variable} with{option}");
        }
    }
}

#[test]
fn a_bad_name_is_refused_with_its_source() {
    let scratch = sources();
    scratch.write("m.json", r#"{"sources": ["plain.cl"], "targets": ["gfx1100"]}"#).write("k.hip", "");
    let problem = "unknown back end 'quick'; use llvm, fast or fast-only";
    for line in
        [BUILD, "check plain.cl --arch gfx1100", "batch m.json", "hipcc -c k.hip --offload-arch=gfx1100"]
    {
        assert_has(run(&scratch, "quick", line).failed(1), &["WAVESMITH_BACKEND", problem]);
        assert_has(run(&scratch, "", &format!("{line} --backend quick")).failed(2), &["--backend", problem]);
    }
}

#[test]
fn timings_name_the_back_end_of_each_kernel_in_a_bundle() {
    let line = "build mixed.cl --arch gfx906,gfx1100 --backend fast --compress --timings";
    let timings = run(&sources(), "", line).failed(0);
    let (stages, kernels) = timings.split_once("\n\n").unwrap();
    assert!(stages.lines().last().unwrap().starts_with("total"));
    assert_has(
        kernels,
        &["gfx906   plain   LLVM, since ", "gfx1100  plain   fast\n", "gfx1100  other   LLVM, since "],
    );
}

#[test]
fn inspect_gives_the_reason_for_a_fallback() {
    let scratch = sources();
    for kind in ["exe", "obj"] {
        run(&scratch, "fast", &format!("build mixed.cl --arch gfx1100 --emit {kind} -o k")).succeeded();
        let kernels = kernels(&scratch, "k");
        let [plain, other] =
            ["plain", "other"].map(|name| kernels.iter().find(|it| it["name"] == name).unwrap());
        assert!(plain["backend"] == "fast" && plain.get("fallback_reason").is_none());
        assert_eq!(other["backend"], "llvm");
        let reason = other["fallback_reason"].as_str().unwrap();
        assert_has(reason, &["assembly"]);
        let text = scratch.run("wavesmith inspect k").succeeded();
        assert_has(text, &["back end    fast\n", &format!("back end    LLVM, since {reason}\n")]);
    }
}
