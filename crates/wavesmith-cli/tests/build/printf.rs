//! The three kinds of printf, and their metadata.

use crate::support::*;
use wavesmith::{CodeObjectVersion, Emit, PrintfKind, run::Launch};

fn opencl(name: &str) -> String {
    format!(r#"kernel void {name}(void) {{ printf("{name} %d\n", 1); printf("shared %s\n", "text"); }}"#)
}

fn hip(name: &str) -> String {
    format!(
        r#"extern "C" __global__ void {name}() {{ printf("{name} %d\n", 1); printf("shared %s\n", "text"); }}"#
    )
}

#[track_caller]
fn assert_both_print(code: &[u8]) {
    for name in ["one", "two"] {
        assert_eq!(printed(code, Launch::new().kernel(name)), (format!("{name} 1\nshared text\n"), None));
    }
}

/// The entries of `amdhsa.printf`, as llvm-readelf shows them.
fn formats(code: &[u8]) -> Vec<String> {
    let notes = shown_by("llvm-readelf-22 --notes", code);
    let list =
        notes.split_once("amdhsa.printf:").map_or("", |(_, rest)| rest.split("amdhsa.").next().unwrap());
    list.lines().filter_map(|line| line.trim().strip_prefix("- ")).map(String::from).collect()
}

#[test]
fn opencl_formats_are_numbered_once_across_all_inputs() {
    let sources = [("one.cl", &*opencl("one")), ("two.cl", &*opencl("two"))];
    let [one, two] = sources.map(|(name, source)| build(name, source).emitted(Emit::Bitcode));
    for build in [
        build_for("gfx1100", &sources),
        build_for("gfx1100", &sources).flags("-O0"),
        link(&[("one.bc", &one), ("two.bc", &two)]),
    ] {
        let code = build.bytes();
        assert_both_print(&code);
        assert!(kernel(&code, "one").needs_printf_buffer && !kernel(&code, "one").needs_hostcall);
        let ids: std::collections::HashSet<_> =
            formats(&code).iter().map(|format| format.split(':').next().unwrap().to_owned()).collect();
        assert_eq!(ids.len(), formats(&code).len());
    }
}

#[test]
fn objects_whose_opencl_formats_collide_are_refused() {
    let [one, two] = ["one", "two"].map(|name| build("k.cl", &opencl(name)).emitted(Emit::Object));
    assert_mentions(&link(&[("one.o", &one), ("two.o", &two)]).error(), &["one.o", "two.o", "printf"]);
}

#[test]
fn buffered_hip_formats_are_listed_once_each() {
    let buffered = |sources: &[(&str, &str)]| build_for("gfx1100", sources).printf(PrintfKind::Buffered);
    let [one, two] = ["one", "two"].map(|name| buffered(&[("k.hip", &hip(name))]).emitted(Emit::Object));
    for build in [
        buffered(&[("one.hip", &hip("one")), ("two.hip", &hip("two"))]),
        link(&[("one.o", &one), ("two.o", &two)]),
    ] {
        let code = build.bytes();
        assert_both_print(&code);
        assert_eq!(formats(&code).len(), 3, "{:?}", formats(&code));
        assert!(kernel(&code, "two").needs_printf_buffer && !kernel(&code, "two").needs_hostcall);
    }
}

#[test]
fn hostcall_is_hips_default_and_has_no_formats() {
    let code = build("k.hip", &(hip("one") + &hip("two"))).bytes();
    assert_both_print(&code);
    assert!(formats(&code).is_empty() && kernel(&code, "one").needs_hostcall);
}

#[test]
fn version_4_cannot_have_both_the_buffer_and_hostcall() {
    let source = r#"__global__ void k(int *p) { printf("x\n"); assert(*p); }"#;
    let old = |source| {
        build("k.hip", source).printf(PrintfKind::Buffered).code_object_version(CodeObjectVersion::V4)
    };
    assert_mentions(&old(source).error(), &["version 4", "hostcall"]);
    assert_both_print(&old(&(hip("one") + &hip("two"))).bytes());
}

#[test]
fn a_half_is_printed_as_a_double() {
    let source =
        r#"__global__ void k() { _Float16 half = 1.5; printf("%.2f %d %g\n", half, 3, (_Float16)0.25); }"#;
    for kind in [PrintfKind::Hostcall, PrintfKind::Buffered] {
        assert_eq!(
            printed(&build("k.hip", source).flags("-w").printf(kind).bytes(), Launch::new()),
            ("1.50 3 0.25\n".into(), None)
        );
    }
}
