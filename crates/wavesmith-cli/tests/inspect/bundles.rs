use crate::{assert_mentions, column, json, scratch};
use wavesmith::{Build, Input, Packing};
use wavesmith_testkit::compiler;

const LANES: &str = "kernel void lanes(global uint *out) { *out = __builtin_amdgcn_wavefrontsize(); }";

#[test]
fn the_bundler_finds_each_target_as_if_built_alone() {
    let scratch = scratch();
    scratch.write("k.cl", LANES);
    let targets = ["gfx90a:xnack-", "gfx90a:xnack+", "gfx11-generic"];
    for (flags, magic) in [("", "__CL"), ("--compress", "CCOB"), ("--offload-compress -c", "CCOB")] {
        scratch
            .run(&format!(
                "wavesmith build k.cl --arch {},gfx90a:xnack- {flags} -o bundle",
                targets.join(",")
            ))
            .succeeded();
        assert!(scratch.read("bundle").starts_with(magic.as_bytes()));
        assert_eq!(
            scratch.run("clang-offload-bundler-22 -list -type=o -input=bundle").succeeded().lines().count(),
            4
        );
        for target in targets {
            let emit = if flags.ends_with("-c") { "obj" } else { "exe" };
            scratch.run(&format!("wavesmith build k.cl --arch {target} --emit {emit} -o alone")).succeeded();
            let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
            scratch
                .run(&format!(
                    "clang-offload-bundler-22 -unbundle -type=o -input=bundle -targets={id} -output=entry"
                ))
                .succeeded();
            assert!(scratch.read("entry") == scratch.read("alone"), "{target} with '{flags}'");
        }
    }
    scratch
        .run("wavesmith build k.cl --offload-arch=gfx942 --offload-arch=gfx1201 --emit bitcode -o bundle")
        .succeeded();
    assert_eq!(column(&json(&scratch, "inspect bundle")["groups"][0]["entries"], "kind"), ["bitcode"; 2]);
    assert_mentions(
        &scratch.run("wavesmith build k.cl --arch gfx942,gfx1201 --emit asm").failed(2),
        &["one target"],
    );
}

#[test]
fn an_entry_comes_before_any_that_would_stand_in_for_it() {
    let scratch = scratch();
    scratch
        .write("k.cl", LANES)
        .run("wavesmith build k.cl --arch gfx11-generic,gfx90a,gfx1100,gfx90a:xnack+")
        .succeeded();
    let report = json(&scratch, "inspect k.hipfb --summary");
    assert_eq!(
        column(&report["groups"][0]["entries"], "target"),
        ["gfx1100", "gfx11-generic", "gfx90a:xnack+", "gfx90a"]
    );
}

#[test]
fn diagnostics_come_once_and_say_which_targets_gave_them() {
    let source = "#warning everywhere\n#ifdef __GFX11__\n#error not here\n#endif\nkernel void k() {}";
    let targets = ["gfx90a", "gfx1100", "gfx1101"].map(|name| name.parse().unwrap());
    let build = Build::default().input(Input::opencl("k.cl", source));
    let error = compiler().build_bundle(&build, &targets, Packing::Plain).unwrap_err();
    let [warning, error] = &error.diagnostics[..] else { panic!("{error}") };
    assert_eq!((warning.message.as_str(), warning.notes.len()), ("everywhere", 0));
    assert_eq!(
        (error.message.as_str(), error.notes[0].message.as_str()),
        ("not here", "when building for gfx1100, gfx1101")
    );
}
