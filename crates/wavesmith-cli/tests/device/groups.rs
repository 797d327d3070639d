//! `--no-device-lib`, and which definition a name reaches.

use crate::support::{build, compile, on_device};
use wavesmith::{Input, LibraryGroup};
use wavesmith_testkit::Scratch;

/// A call into each of our groups, and the name that it needs.
const CALLS: [(&str, &str, &str); 6] = [
    ("libc", "strlen", "strlen((char *)x)"),
    ("libc", "__assert_fail", "(assert(*x), 0)"),
    ("libm-fp32", "sinf", "sinf(*x)"),
    ("libm-fp64", "exp", "exp(*x)"),
    ("complex", "cexp", "creal(cexp(*x))"),
    ("complex", "__divdc3", "(1 / *(double complex *)x)"),
];

fn kernel(call: &str) -> String {
    format!(
        "#include <assert.h>\n#include <complex.h>\n#include <math.h>\n#include <string.h>\n\
         __attribute__((amdgpu_kernel)) void k(double *x) {{ *x = {call}; }}"
    )
}

#[test]
fn a_dropped_group_is_missed_and_named_and_the_others_stay() {
    let scratch = Scratch::new();
    for (group, name, call) in CALLS {
        scratch.write("k.c", kernel(call));
        let without = |groups: &str| {
            scratch.run(&format!("wavesmith build k.c --arch gfx90a --no-device-lib {groups}"))
        };
        for groups in [group, "all"] {
            let error = without(groups).failed(1);
            assert!(
                error.contains(&format!("'{name}'")) && error.contains(&format!("group {group} has it")),
                "{error}"
            );
        }
        let others: Vec<_> = ["libc", "libm-fp32", "libm-fp64", "complex"]
            .into_iter()
            .filter(|other| *other != group)
            .collect();
        without(&others.join(",")).succeeded();
    }
}

#[test]
fn the_profiling_hooks_resolve_with_the_whole_library_dropped() {
    let wrapped = ["wi_start", "wi_finish", "wi_resume", "wg_barrier"];
    let plain = ["wg_local_range", "sync_acquired", "sync_releasing", "atomic_op_start", "atomic_op_finish"];
    let hooks = wrapped.iter().chain(&plain).flat_map(|hook| [hook.to_string(), format!("{hook}_stub")]);
    let hooks: Vec<_> = hooks.chain(wrapped.map(|hook| format!("{hook}_wrapper"))).collect();
    let uses: String = hooks
        .iter()
        .map(|hook| format!("extern void __itt_offload_{hook}(); *out++ = __itt_offload_{hook};"))
        .collect();
    let source = format!(
        "__attribute__((amdgpu_kernel)) void each_item(char *in, void **out) {{ {uses} __itt_offload_wi_start_wrapper(); }}"
    );
    let code = compile(&build("gfx1100", "k.c", &source).without_device_lib(LibraryGroup::ALL));
    let addresses: Vec<u64> = on_device(&code, &[0u8; 64], 1);
    assert!(!addresses[..hooks.len()].contains(&0));
}

#[test]
fn a_programs_own_definition_wins() {
    let source = "#include <math.h>\n#include <string.h>\n#include \"both_sides.h\"\n\
                  EACH_ITEM(double, double) { *out = sin(*in) + strlen((char *)in); }";
    let own = "double sin(double x) { return 40; }\nunsigned long strlen(const char *text) { return 2; }";
    let code = compile(&build("gfx90a", "k.c", source).input(Input::new("own.c", own)));
    assert_eq!(on_device::<f64, f64>(&code, &[1.0; 64], 1), [42.0; 64]);
}

#[test]
fn intels_own_maths_is_left_out() {
    let scratch = Scratch::new();
    scratch.write("k.c", format!("float __imf_rsqrtf(float);\n{}", kernel("__imf_rsqrtf(*x)")));
    let error = scratch.run("wavesmith build k.c --arch gfx90a").failed(1);
    assert!(error.contains("'__imf_rsqrtf'") && !error.contains("group"), "{error}");
}
