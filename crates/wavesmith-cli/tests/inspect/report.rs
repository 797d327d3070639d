use crate::{HIP, OPENCL, assert_mentions, clang_bundle, column, json, scratch};
use serde_json::Value;
use std::collections::BTreeSet;
use wavesmith::inspect::{Binary, InspectError, Selection};
use wavesmith_testkit::{Finished, executable, repository};

#[test]
fn kernels_show_what_clang_reported() {
    let scratch = scratch();
    let flags = "-mcpu=gfx908 -c -cl-kernel-arg-info -Rpass-analysis=kernel-resource-usage";
    let remarks = scratch.run(&format!("{OPENCL} kernels.cl {flags} -o k.o")).stderr;
    let report = json(&scratch, "inspect k.o");
    let kernels = &report["groups"][0]["entries"][0]["kernels"];
    assert_eq!(column(kernels, "name"), ["inlined", "tiled", "stack", "spills"]);
    for kernel in kernels.as_array().unwrap() {
        let own =
            remarks.split_once(&format!("Function Name: {} ", kernel["name"].as_str().unwrap())).unwrap().1;
        for (remark, field) in [
            ("TotalSGPRs", "/sgprs"),
            ("AGPRs", "/agprs"),
            ("[bytes/lane]", "/scratch_bytes"),
            ("[waves/SIMD]", "/occupancy/waves_per_simd"),
            ("VGPRs Spill", "/vgpr_spills"),
            ("SGPRs Spill", "/sgpr_spills"),
            ("[bytes/block]", "/lds_bytes"),
        ] {
            let expected = own.split_once(&format!("{remark}: ")).unwrap().1.split(' ').next().unwrap();
            assert_eq!(kernel.pointer(field).unwrap().to_string(), expected, "{field} of {}", kernel["name"]);
        }
    }
    assert!(kernels[3]["vgpr_spills"].as_u64().unwrap() > 0);

    // 64 KiB of LDS holds four work-groups of two waves, over four SIMDs.
    let text = scratch.run("wavesmith inspect k.o --kernel tiled").succeeded();
    let occupancy = "occupancy 2 of 10 waves per SIMD, limited by LDS\n";
    assert_mentions(
        &text,
        &["gfx908 relocatable 6", "LDS 16384 bytes per work-group, and what the launch adds", occupancy],
    );
    assert_mentions(
        &text,
        &[
            "exactly 64 x 2 x 1",
            "8 4 dynamic_shared_pointer local int* extra\n",
            "32 32 by_value long4 wide\n",
        ],
    );
    assert!(!text.contains("Kernel stack"));
}

#[test]
fn printf_formats_hostcall_and_hidden_arguments() {
    let scratch = scratch();
    scratch.write("p.cl", r#"kernel void p(int n) { printf("n: %d\n", n); }"#);
    scratch.write("h.hip", r#"extern "C" __global__ void loud() { printf("at %d\n", 1); } extern "C" __global__ void quiet() {}"#);
    for (input, formats) in
        [("p.cl", r#"["n: %d\n"]"#), ("h.hip --printf buffered", r#"["at %d\n"]"#), ("h.hip", "[]")]
    {
        scratch.run(&format!("wavesmith build {input} --arch gfx1100 -o k")).succeeded();
        let entry = &json(&scratch, "inspect k")["groups"][0]["entries"][0];
        assert_eq!(entry["printf_formats"].to_string(), formats);
        let (kernel, uses_hostcall) = (&entry["kernels"][0], formats == "[]");
        assert_eq!(
            [&kernel["needs_hostcall"], &kernel["needs_printf_buffer"]],
            [uses_hostcall, !uses_hostcall]
        );
        let text = scratch.run("wavesmith inspect k").succeeded();
        match uses_hostcall {
            true => assert_mentions(
                &text,
                &["hostcall needed", "hostcall not needed", "80 8 hidden_hostcall_buffer"],
            ),
            false => {
                assert_mentions(&text, &[&format!("printf format {}", formats.trim_matches(['[', ']']))])
            }
        }
    }
}

#[test]
fn an_archive_of_host_objects_is_listed_by_member() {
    let scratch = scratch();
    scratch.run(&format!("{HIP} --offload-arch=gfx942,gfx11-generic --offload-compress -o a.o")).succeeded();
    scratch.run(&format!("{HIP} --offload-arch=gfx90a -fgpu-rdc --offload-new-driver -o b.o")).succeeded();
    scratch.run("llvm-ar-22 rc lib.a a.o b.o").succeeded();
    assert_mentions(
        &scratch.run("wavesmith inspect lib.a").succeeded(),
        &[
            "Group 0: offload bundle (compressed with zstd, version 3) in member a.o, section .hip_fatbin, at 0x",
            "gfx11-generic executable 6 (generic version 1)",
            "Group 1: LLVM offload binary in member b.o, section .llvm.offloading",
            "gfx90a bitcode",
            "Kernel void maths::scale<float>(float*, float)\n symbol _ZN5maths5scaleIfEEvPT_S1_\n",
        ],
    );
    for (name, count) in
        [("scale", 2), ("maths::scale", 2), ("scale<int>", 1), ("_ZN5maths5scaleIfEEvPT_S1_", 1)]
    {
        let report = json(&scratch, &format!("inspect lib.a --arch gfx1102 --kernel {name}"));
        assert_eq!(column(&report["groups"][0]["entries"], "target"), ["gfx11-generic"]);
        assert_eq!(column(&report["groups"][0]["entries"][0]["kernels"], "name").len(), count, "{name}");
    }
    assert_mentions(
        &scratch.run("wavesmith inspect lib.a --kernel scal").failed(1),
        &["did you mean 'scale'?"],
    );
}

#[test]
fn the_manual_names_every_json_field() {
    fn collect(value: &Value, keys: &mut BTreeSet<String>) {
        keys.extend(value.as_object().into_iter().flat_map(|object| object.keys().cloned()));
        let children = value.as_object().into_iter().flat_map(|object| object.values());
        children.chain(value.as_array().into_iter().flatten()).for_each(|child| collect(child, keys));
    }
    let scratch = scratch();
    clang_bundle(&scratch, "k", "gfx90a --offload-compress");
    let mut keys = BTreeSet::new();
    for line in ["inspect k", "inspect k --for gfx1100", "targets"] {
        let output = json(&scratch, line);
        assert_eq!(output["format_version"], 1);
        collect(&output, &mut keys);
    }
    let manual = std::fs::read_to_string(repository().join("docs/inspecting.md")).unwrap();
    keys.retain(|key| !manual.contains(&format!("`{key}`")));
    assert_eq!(keys, BTreeSet::new());
}

#[test]
fn bad_files_are_named_with_the_field_and_its_offset() {
    let scratch = scratch();
    clang_bundle(&scratch, "k", "gfx90a");
    let mut bytes = scratch.read("k");
    scratch.write("cut", &bytes[..5000]).write("empty", "");
    bytes[0x1000 + 58] = 1;
    scratch.write("bent", &bytes);
    let entry = "entry hipv4-amdgcn-amd-amdhsa--gfx90a";
    for (file, message) in [
        (
            "cut",
            &*format!(
                "cut: bundle: {entry}: size at offset 0x5e: needs {} bytes from 0x1000, but the data ends at 0x1388",
                bytes.len() - 0x1000
            ),
        ),
        ("bent", &format!("bent: {entry}: e_shentsize at offset 0x103a: is 1, but must be 64")),
        ("empty", "empty: magic number at offset 0x0: the file is empty"),
        ("kernels.cl", "kernels.cl: magic number at offset 0x0: this is not a code object"),
        ("missing", "missing: cannot be read: No such file"),
        (".", ".: cannot be read: Is a directory"),
        ("/bin/sh", "/bin/sh: there is no GPU code in this file"),
    ] {
        for command in ["inspect", "inspect --for gfx90a", "extract -o out"] {
            assert_mentions(&scratch.run(&format!("wavesmith {command} {file}")).failed(1), &[message]);
        }
    }
    assert!(!scratch.path("out").exists());
    let error = Binary::from_bytes("in memory", bytes).report(&Selection::all()).unwrap_err();
    assert!(matches!(error, InspectError::Damaged { field, offset: 0x103a, .. } if field == "e_shentsize"));
}

#[test]
fn pipes_work_at_both_ends() {
    let line = format!("cat librocrand.so | {} inspect - | head -5", executable().display());
    let finished = Finished::of(scratch().command("sh").args(["-c", &line]));
    assert_eq!(finished.stderr, "");
    assert_mentions(&finished.stdout, &["gfx1030 executable 4"]);
}

#[test]
fn listing_leaves_most_of_a_library_unread() {
    let scratch = scratch();
    std::fs::copy(scratch.path("librocrand.so"), scratch.path("private.so")).unwrap();
    let binary = Binary::open(scratch.path("private.so")).unwrap();
    assert_eq!(binary.report(&Selection::all()).unwrap().entries().count(), 7);
    let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
    let resident =
        maps.split_once("private.so").unwrap().1.split_once("Rss:").unwrap().1.split_whitespace().next();
    // The kernel maps whole runs of pages around each one that is touched.
    assert!(
        resident.unwrap().parse::<usize>().unwrap() << 10 < binary.bytes().len() * 3 / 4,
        "{resident:?} KiB"
    );
}
