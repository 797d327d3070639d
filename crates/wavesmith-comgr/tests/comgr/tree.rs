//! The libraries as files, and what finds them.

use crate::support::{Folder, dist};
use std::{collections::BTreeSet, fs, path::Path, process::Command};
use wavesmith_testkit::{Finished, assert_has, installed};

fn tool(name: &str, options: &[&str], file: &Path) -> String {
    Finished::of(Command::new(name).args(options).arg(file)).succeeded()
}

/// Each name with its version node.
pub fn exports(library: &Path) -> BTreeSet<String> {
    let lines = tool("llvm-nm-22", &["--dynamic", "--defined-only"], library);
    // GNU ld also writes an absolute symbol for each node.
    lines
        .lines()
        .filter(|line| !line.contains(" A "))
        .map(|line| line.rsplit(' ').next().unwrap().into())
        .collect()
}

#[test]
fn the_libraries_export_comgrs_functions_and_nothing_else() {
    let mut expected = exports(&installed("peer/lib/libamd_comgr.so.2"));
    assert_eq!(expected.len(), 64);
    assert_eq!(exports(&dist("lib/libamd_comgr.so.2")), expected);

    expected.retain(|name| !name.contains("et_options@"));
    let added = [
        "action_info_set_device_lib_linking@@amd_comgr_2.9",
        "action_info_set_vfs@@amd_comgr_3.1",
        "action_info_set_vfs@amd_comgr3.1",
        "hotswap_rewrite@@amd_comgr_3.2",
        "action_info_set_block_sizes@@amd_comgr_3.3",
        "action_info_get_block_sizes_count@@amd_comgr_3.3",
        "action_info_get_block_sizes@@amd_comgr_3.3",
        "hotswap_rewrite_with_options@@amd_comgr_3.4",
        "action_info_set_package_entry_ids@@amd_comgr_3.5",
        "action_info_get_package_entry_id_count@@amd_comgr_3.5",
        "action_info_get_package_entry_id@@amd_comgr_3.5",
        "get_cache_identifier@@amd_comgr_3.6",
    ];
    expected.extend(added.map(|name| format!("amd_comgr_{name}")));
    assert_eq!(exports(&dist("lib/libamd_comgr.so.3")), expected);
}

#[test]
fn the_libraries_are_small_and_need_only_the_c_library() {
    let folder = Folder::default();
    for name in ["libamd_comgr.so.2", "libamd_comgr.so.3"] {
        let (library, stripped) = (dist("lib").join(name), folder.path(name));
        let dynamic = tool("llvm-readelf-22", &["--dynamic"], &library);
        assert_has(&dynamic, &[&format!("Library soname: [{name}]")]);
        for needed in dynamic.lines().filter_map(|line| line.split_once("Shared library: [")) {
            assert!(
                ["libc.", "libm.", "libgcc_s.", "ld-linux"].iter().any(|known| needed.1.starts_with(known)),
                "{dynamic}"
            );
        }
        tool("llvm-strip-22", &["-o", stripped.to_str().unwrap()], &library);
        assert!(fs::metadata(stripped).unwrap().len() < 5_000_000);
    }
}

#[test]
fn a_library_without_its_worker_says_where_it_looked() {
    let folder = Folder::with(&[("k.cl", "kernel void k() {}"), ("alone/lib/.keep", "")]);
    fs::copy(dist("lib/libamd_comgr.so.3"), folder.path("alone/lib/libamd_comgr.so.3")).unwrap();
    let mut command =
        folder.actions(3, "isa=@gfx1100 language=OPENCL_1_2 SOURCE:k.cl COMPILE_SOURCE_TO_EXECUTABLE");
    Finished::of(command.env("LD_LIBRARY_PATH", "alone/lib")).failed(1);
    assert_has(folder.text("log"), &["cannot find the `wavesmith` executable"]);
    assert_has(folder.text("log"), &["/alone/bin/wavesmith"]);
    Finished::of(command.env("WAVESMITH_WORKER", dist("bin/wavesmith"))).succeeded();
}

/// Prints the library's version, if the header agrees with it.
const VERSION: &str = r#"#include <amd_comgr/amd_comgr.h>
#include <stdio.h>
int main(void) {
  size_t major, minor;
  amd_comgr_get_version(&major, &minor);
  printf("%zu.%zu", major, minor);
  return major != AMD_COMGR_INTERFACE_VERSION_MAJOR || minor != AMD_COMGR_INTERFACE_VERSION_MINOR;
}
"#;

#[test]
fn cmake_finds_each_major() {
    let project = |wanted: &str| {
        format!(
            "find_package(amd_comgr {wanted} REQUIRED CONFIG)\nadd_executable(is{wanted} ../version.c)\ntarget_link_libraries(is{wanted} amd_comgr)\n"
        )
    };
    let top = "cmake_minimum_required(VERSION 3.16)\nproject(client C)\nadd_subdirectory(old)\nadd_subdirectory(new)
        find_package(amd_comgr 4.0 QUIET CONFIG)\nif(amd_comgr_FOUND)\nmessage(FATAL_ERROR \"there is no 4.0\")\nendif()\n";
    let folder = Folder::with(&[
        ("version.c", VERSION),
        ("CMakeLists.txt", top),
        ("old/CMakeLists.txt", &project("2.4")),
        ("new/CMakeLists.txt", &project("")),
    ]);
    Finished::of(folder.command("cmake").args(["-S.", "-Bbuild"]).env("CMAKE_PREFIX_PATH", dist("")))
        .succeeded();
    folder.run("cmake --build build").succeeded();
    assert_eq!(Finished::of(&mut folder.start(&folder.path("build/old/is2.4"))).succeeded(), "2.8");
    assert_eq!(Finished::of(&mut folder.start(&folder.path("build/new/is"))).succeeded(), "3.6");
}

#[test]
fn pkg_config_finds_each_major_for_c_and_cpp() {
    let folder = Folder::with(&[("version.c", VERSION)]);
    for (package, compiler, version) in
        [("amd_comgr2", "cc -std=c99", "2.8"), ("amd_comgr", "c++ -xc++", "3.6")]
    {
        let mut query = folder.command("pkg-config");
        let flags = Finished::of(
            query.args(["--cflags", "--libs", package]).env("PKG_CONFIG_PATH", dist("lib/pkgconfig")),
        );
        folder
            .run(&format!("{compiler} -Wall -Wextra -pedantic -Werror version.c {}", flags.succeeded()))
            .succeeded();
        assert_eq!(
            Finished::of(folder.start(&folder.path("a.out")).env("LD_LIBRARY_PATH", dist("lib"))).succeeded(),
            version
        );
    }
}

#[test]
fn the_header_has_the_constants_of_amds() {
    let theirs = fs::read_to_string(installed("peer/include/amd_comgr/amd_comgr.h")).unwrap();
    let groups = ["STATUS", "LANGUAGE", "DATA_KIND", "ACTION", "METADATA_KIND", "SYMBOL_TYPE", "SYMBOL_INFO"];
    let is_constant =
        |word: &&str| groups.iter().any(|group| word.starts_with(&format!("AMD_COMGR_{group}_")));
    let names: BTreeSet<_> =
        theirs.lines().filter_map(|line| line.split_whitespace().next()).filter(is_constant).collect();
    assert!(names.len() > 60);
    let prints: String = names.iter().map(|name| format!("printf(\"{name} %d\\n\", {name});\n")).collect();
    let folder = Folder::with(&[(
        "all.c",
        &format!("#include <amd_comgr/amd_comgr.h>\n#include <stdio.h>\nint main() {{ {prints} }}"),
    )]);
    let values = |prefix: &Path| {
        let mut compiler = folder.command("cc");
        Finished::of(
            compiler.args(["-w", "-DAMD_COMGR_INTERFACE_VERSION_MAJOR=2", "all.c", "-I"]).arg(prefix),
        )
        .succeeded();
        Finished::of(&mut folder.start(&folder.path("a.out"))).succeeded()
    };
    assert_eq!(values(&dist("include")), values(&installed("peer/include")));
}
