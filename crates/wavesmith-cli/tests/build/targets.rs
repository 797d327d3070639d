//! Processors, their settings, and code object versions.

use crate::support::*;
use wavesmith::{CodeObjectVersion, Emit, Processor, Target};
use wavesmith_testkit::Scratch;

const BARE: &str = "kernel void k(global int *p) { *p = __builtin_amdgcn_wavefrontsize(); }";

fn version_of(code: &[u8]) -> u32 {
    entry(code).code_object_version.unwrap()
}

fn version(number: u32) -> CodeObjectVersion {
    number.to_string().parse().unwrap()
}

/// IR with no kernel in it, and with this module flag if any.
fn helper_with_flag(flag: &str) -> String {
    let flags = if flag.is_empty() {
        String::new()
    } else {
        format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, {flag}}}")
    };
    format!("define i32 @seven() {{\n ret i32 7\n}}\n{flags}")
}

#[test]
fn every_processor_that_llvm_knows_builds() {
    let listed = Scratch::new().run("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=help").stderr;
    let names = listed
        .lines()
        .filter(|line| line.contains("Select the gfx"))
        .filter_map(|line| line.split_whitespace().next());
    let names: Vec<_> = names.collect();
    assert!(names.len() > 50);
    for name in names {
        let processor: Processor = name.parse::<Target>().unwrap().processor();
        let code = build_for(name, &[("k.cl", BARE)]).bytes();
        assert_mentions(&shown_by("llvm-readelf-22 -h", &code), &[&format!(", {name}")]);
        assert_eq!(version_of(&code), if processor.is_generic() { 6 } else { 5 }, "{name}");
    }
}

#[test]
fn xnack_and_sramecc_reach_the_code_object() {
    for target in ["gfx90a", "gfx90a:xnack+", "gfx90a:sramecc-", "gfx90a:sramecc+:xnack-"] {
        for name in ["k.cl", "k.hip"] {
            let source = if name == "k.cl" { BARE } else { "__global__ void k() {}" };
            let notes = shown_by("llvm-readelf-22 --notes", &build_for(target, &[(name, source)]).bytes());
            let line = notes.lines().find(|line| line.contains("amdhsa.target")).unwrap();
            assert!(line.trim_end_matches('\'').ends_with(&format!("amdgcn-amd-amdhsa--{target}")), "{line}");
        }
    }
}

#[test]
fn the_wave_size_reaches_the_source_the_library_and_the_descriptor() {
    let source = "uint __ockl_lane_u32(void), __ockl_wfred_add_u32(uint);
        kernel void k(global uint *p) { p[get_local_id(0)] = __ockl_wfred_add_u32(1) + 1000 * __AMDGCN_WAVEFRONT_SIZE; }";
    for (target, flags, lanes) in
        [("gfx1100", "", 32), ("gfx1100", "-mwavefrontsize64", 64), ("gfx90a", "-mno-wavefrontsize64", 64)]
    {
        let code = build_for(target, &[("k.cl", source)]).flags(flags).bytes();
        assert_eq!(kernel(&code, "k").wave_size, lanes);
        assert_eq!(run(&code, [0; 64]), [1001 * lanes; 64]);
    }
}

#[test]
fn a_mistyped_target_gets_the_nearest_names() {
    for (typed, meant) in [
        ("gfx110", "gfx1100"),
        ("gxf90a", "gfx90a"),
        ("gfx11-genric", "gfx11-generic"),
        ("gfx90a:xnak+", "xnack"),
    ] {
        assert_mentions(&typed.parse::<Target>().unwrap_err().to_string(), &[meant]);
    }
    assert_mentions(&"gfx1100:xnack+".parse::<Target>().unwrap_err().to_string(), &["gfx1100", "xnack"]);
}

#[test]
fn each_version_reads_its_own_hidden_arguments() {
    let source =
        "kernel void k(global ulong *p) { p[get_local_id(0)] = get_global_size(0) * 10 + get_global_id(0); }";
    for number in [4, 5, 6] {
        for build in [
            build("k.cl", source).code_object_version(version(number)),
            build("k.cl", source).flags(&format!("-mcode-object-version={number}")),
        ] {
            let code = build.bytes();
            assert_eq!((version_of(&code), run(&code, [0u64; 3])), (number, [30, 31, 32]));
        }
    }
}

#[test]
fn a_generic_target_needs_version_6() {
    let generic = build_for("gfx11-generic", &[("k.cl", FILL)]);
    assert_eq!(run(&generic.bytes(), [0]), [7]);
    assert_mentions(
        &generic.code_object_version(version(5)).error(),
        &["gfx11-generic", "version 6", "version 5"],
    );
}

#[test]
fn both_spellings_of_the_module_flag_are_read() {
    for spelling in ["amdhsa_code_object_version", "amdgpu_code_object_version"] {
        let helper = helper_with_flag(&format!("!\"{spelling}\", i32 400"));
        assert_eq!(
            version_of(&build_for("gfx1100", &[("k.cl", FILL), ("h.ll", &helper)]).bytes()),
            4,
            "{spelling}"
        );
    }
}

#[test]
fn bitcode_with_no_version_links_into_any() {
    let helper = "size_t items(void) { return get_global_size(0); }";
    let none = "-Xclang -mcode-object-version=none";
    let kernel = b"size_t items(void); kernel void k(global ulong *p) { *p = items(); }";
    for bitcode in [
        build("h.cl", helper).flags(none).emitted(Emit::Bitcode),
        by_clang("h.cl", helper, &format!("{none} -emit-llvm")),
    ] {
        for number in [4, 5, 6] {
            let code =
                link(&[("k.cl", kernel), ("h.bc", &bitcode)]).code_object_version(version(number)).bytes();
            assert_eq!((version_of(&code), run(&code, [0u64; 3])[0]), (number, 3));
        }
    }
}

#[test]
fn two_versions_in_one_link_are_an_error_naming_both() {
    for (emit, ending) in [(Emit::Bitcode, "bc"), (Emit::Object, "o"), (Emit::Assembly, "s")] {
        let [old, new] = [4, 5].map(|number| {
            build("k.cl", &FILL.replace("fill", &format!("fill{number}")))
                .code_object_version(version(number))
                .emitted(emit)
        });
        let [old_name, new_name] = ["old", "new"].map(|stem| format!("{stem}.{ending}"));
        let error = link(&[(&old_name, &old), (&new_name, &new)]).error();
        assert_mentions(&error, &[&old_name, &new_name, "version 4", "version 5"]);
        assert_eq!(version_of(&link(&[(&old_name, &old)]).bytes()), 4);
    }
}
