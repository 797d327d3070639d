use crate::{machine, run};

#[test]
fn native_is_what_the_driver_lists() {
    let cases: [(&[u32], _); 5] = [
        (&[90010], "gfx90a"),
        (&[90012], "gfx90c"),
        (&[110501], "gfx1151"),
        (&[90402; 11], "gfx942"),
        (&[110000, 100306, 110000], "gfx1100,gfx1036"),
    ];
    for (versions, names) in cases {
        let scratch = machine(versions);
        run(&scratch, &format!("build k.cl --arch {names} -o named"), &[]).succeeded();
        for flag in ["--arch native", "--offload-arch=native"] {
            run(&scratch, &format!("build k.cl {flag} -o native"), &[]).succeeded();
            assert!(scratch.read("native") == scratch.read("named"), "{names}");
        }
    }
}

#[test]
fn every_command_takes_native() {
    let scratch = machine(&[100301]);
    scratch.write("m.json", r#"{"sources": "k.cl", "targets": ["native", "gfx1031"]}"#);
    assert!(run(&scratch, "batch m.json", &[]).succeeded().starts_with("1 job in"));
    run(&scratch, "build k.cl --arch gfx900,gfx1031", &[]).succeeded();
    run(&scratch, "inspect k.hipfb --for native", &[]).succeeded();
    run(&scratch, "extract k.hipfb --arch native -o mine", &[]).succeeded();
    assert_eq!(scratch.read("mine"), scratch.read("out/gfx1031/k.hsaco"));
    let line = "run k.cl --arch native --grid 1 --block 1 --arg i32[1] --print 0";
    assert_eq!(run(&scratch, line, &[]).succeeded(), "5\n");
}

#[test]
fn native_follows_the_runtimes_override() {
    let scratch = machine(&[100301]);
    run(&scratch, "build k.cl --arch native", &[("HSA_OVERRIDE_GFX_VERSION", "10.3.0")]).succeeded();
    run(&scratch, "inspect k.hsaco --for gfx1030", &[]).succeeded();
    let errors = run(&scratch, "build k.cl --arch native", &[("HSA_OVERRIDE_GFX_VERSION", "1030")]).failed(2);
    assert!(errors.contains("HSA_OVERRIDE_GFX_VERSION is '1030'"), "{errors}");
}

#[test]
fn other_makers_nodes_and_hidden_ones_are_passed_over() {
    let scratch = machine(&[90008]);
    scratch.write("kfd/nodes/2/properties", "simd_count 8\nvendor_id 4318\n").write("kfd/nodes/3/name", "");
    run(&scratch, "build k.cl --arch native", &[]).succeeded();
    run(&scratch, "inspect k.hsaco --for gfx908", &[]).succeeded();
}

#[test]
fn a_machine_that_names_no_one_target_is_explained() {
    let cases: [(&[u32], _); 4] = [
        (&[], "the kernel driver lists no AMD GPU"),
        (&[0], "too old to name the GPU at node 1"),
        (&[990101], "GPU is gfx9911, which this version of Wavesmith does not know"),
        (&[110000, 100306], "several kinds of GPU (gfx1100, gfx1036)"),
    ];
    for (versions, message) in cases {
        let errors = run(&machine(versions), "inspect k.hsaco --for native", &[]).failed(2);
        assert!(errors.contains(message), "{errors}");
    }
    let errors =
        run(&machine(&[]), "build k.cl --arch native", &[("WAVESMITH_KFD_TOPOLOGY", "none")]).failed(2);
    assert!(errors.contains("the kernel driver lists no AMD GPU"), "{errors}");
}
