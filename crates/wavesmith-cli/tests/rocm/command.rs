//! Finding ROCm, and saying why it cannot be used.

use std::{collections::BTreeSet, fs, os::unix::fs::symlink, path::Path};
use wavesmith_testkit::{DEBIAN_LIBRARIES, Finished, Scratch, assert_has, executable, rocm7, rocm7_library};

fn functions(library: &Path) -> BTreeSet<String> {
    let listing =
        Finished::of(Scratch::new().command("nm").args(["-D", "--defined-only"]).arg(library)).succeeded();
    listing.split_whitespace().filter(|word| word.starts_with("hsa_")).map(String::from).collect()
}

#[test]
fn every_function_of_amds_library_resolves() {
    let amds = functions(&rocm7_library("libhsa-runtime64.so.1"));
    assert!(amds.len() > 200);
    assert_eq!(functions(&executable().with_file_name("libwavesmith_rocr.so")), amds);
}

#[test]
fn an_unsupported_gpu_or_option_is_refused_before_the_run() {
    let refusal = |options: &str| Scratch::new().run(&format!("wavesmith exec {options} -- true")).failed(2);
    assert_has(refusal("--runtime rocm --arch gfx803"), &["ROCm 7 does not support gfx803"]);
    assert_has(refusal("--comgr rocm --arch gfx942"), &["--comgr needs --runtime rocm"]);
}

#[test]
fn a_program_that_finds_no_rocm_is_told_why() {
    let report = Scratch::new().run("wavesmith exec --runtime rocm --arch gfx942 -- true").failed(0);
    assert_has(&report, &["did not start AMD's HIP or OpenCL", "wavesmith doctor"]);
}

#[test]
fn an_older_hip_is_refused_by_name() {
    let scratch = Scratch::new();
    let source = "#include <dlfcn.h>\nint hsa_init(void);\n\
                  int main(int n, char **a) { return !dlopen(a[1], RTLD_LAZY) ? 9 : !!hsa_init(); }";
    scratch.write("old.c", source).write("empty.c", "");
    scratch.run("gcc -shared empty.c -o libamdhip64.so.6.4.1").succeeded();
    let ours = executable().with_file_name("libwavesmith_rocr.so");
    Finished::of(scratch.command("gcc").args(["old.c", "-o", "old"]).arg(ours)).succeeded();
    let report =
        scratch.run("wavesmith exec --runtime rocm --arch gfx942 -- ./old ./libamdhip64.so.6.4.1").failed(1);
    assert_has(&report, &["libamdhip64.so.6.4.1 is not from ROCm 7"]);
}

#[test]
fn the_libraries_are_preloaded_where_an_rpath_would_find_amds() {
    let scratch = Scratch::new();
    scratch.write("library.c", "int hsa_init(void) { return 7; }");
    scratch.write("program.c", "int hsa_init(void);\nint main(void) { return hsa_init(); }");
    scratch
        .run("gcc -shared library.c -Wl,-soname,libhsa-runtime64.so.1 -o libhsa-runtime64.so.1")
        .succeeded();
    scratch
        .run("gcc program.c libhsa-runtime64.so.1 -Wl,--disable-new-dtags,-rpath,$ORIGIN -o program")
        .succeeded();
    scratch.run("./program").failed(7);
    scratch.run("wavesmith exec --runtime rocm --arch gfx942 -- ./program").succeeded();
}

#[test]
fn doctor_says_whether_it_can_work() {
    let scratch = Scratch::new();
    let doctor = || {
        let mut command = scratch.command("wavesmith");
        command.arg("doctor").env("ROCM_PATH", scratch.path("rocm")).env("OCL_ICD_VENDORS", "libamdocl64.so");
        Finished::of(&mut command).stdout
    };
    assert_has(doctor(), &["cannot run HIP programs", "cannot run OpenCL programs"]);
    scratch.write("rocm/lib/libamdhip64.so.6", "").write("rocm/lib/libamdocl64.so", "libamd_comgr.so.2");
    assert_has(doctor(), &["libamdhip64.so.6 is not from ROCm 7", "libamdocl64.so is not from ROCm 7"]);
    fs::remove_dir_all(scratch.path("rocm/lib")).unwrap();
    symlink(rocm7().join(DEBIAN_LIBRARIES), scratch.path("rocm/lib")).unwrap();
    assert_has(doctor(), &["can run HIP programs", "can run OpenCL programs"]);
}
