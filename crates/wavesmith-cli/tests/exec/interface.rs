//! The library's symbols and names, against AMD's.

use std::{collections::BTreeSet, path::Path, process::Command};
use wavesmith_testkit::{
    DEBIAN_LIBRARIES, Finished, Scratch, assert_has, executable, installed, rocm7, rocm7_library,
};

/// Each function with its version.
fn exports(library: &Path) -> BTreeSet<String> {
    let listing =
        Finished::of(Command::new("llvm-nm-22").args(["-D", "--defined-only"]).arg(library)).succeeded();
    listing.lines().filter_map(|line| Some(line.split_once(" T ")?.1.replace("@@", "@"))).collect()
}

#[test]
fn every_function_of_hip_5_and_7_is_there_under_its_version() {
    let ours = exports(&executable().with_file_name("libwavesmith_hip.so"));
    let five = installed("debian-tests/trixie").join(DEBIAN_LIBRARIES).join("libamdhip64.so.5");
    for library in [five, rocm7_library("libamdhip64.so.7")] {
        let theirs = exports(&library);
        assert!(theirs.len() > 400);
        assert_eq!(theirs.difference(&ours).collect::<Vec<_>>(), Vec::<&String>::new());
    }
}

const CLIENT: &str = r#"
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **arguments) {
  void *library = dlopen(arguments[1], RTLD_NOW);
  const char *(*name)(int) = dlsym(library, "hipGetErrorName");
  int (*version)(int *) = dlsym(library, "hipRuntimeGetVersion"), (*set)(int) = dlsym(library, "hipSetDevice");
  int (*last)(void) = dlsym(library, "hipGetLastError"), number = 0;
  if (count == 2) {
    for (int status = 0; status < 1100; status++) puts(name(status));
    return 0;
  }
  int status = version(&number);
  set(1), set(0);
  printf("%s %d %s\n", name(status), number / 10000000, name(last()));
}"#;

fn client() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("client.c", CLIENT).run("clang-22 client.c -o client").succeeded();
    scratch
}

#[test]
fn errors_have_amds_names() {
    let scratch = client();
    let theirs =
        scratch.run(&format!("{} ./client libamdhip64.so.7", rocm7().join("run").display())).succeeded();
    let ours = scratch.run("wavesmith exec --arch gfx90a -- ./client libamdhip64.so.7").succeeded();
    let differences: Vec<_> =
        theirs.lines().zip(ours.lines()).filter(|(theirs, ours)| theirs != ours).collect();
    assert_eq!((differences, ours.lines().count()), (vec![], 1100));
}

/// HIP 7 changed `hipGetLastError` to keep an error past later calls that succeed.
#[test]
fn the_name_that_it_is_loaded_by_chooses_the_version() {
    let scratch = client();
    for (major, last) in [(5, "hipSuccess"), (6, "hipSuccess"), (7, "hipErrorInvalidDevice")] {
        let run =
            scratch.run(&format!("wavesmith exec --arch gfx90a -- ./client libamdhip64.so.{major} version"));
        assert_eq!(run.succeeded(), format!("hipSuccess {major} {last}\n"));
    }
}

#[test]
fn without_exec_it_has_no_gpu_and_says_why() {
    let library = executable().with_file_name("libwavesmith_hip.so");
    let scratch = client();
    let run = Finished::of(scratch.command("./client").arg(library).arg("version"));
    assert_has(&run.stdout, &["hipErrorNoDevice"]);
    assert_has(&run.stderr, &["only under `wavesmith exec`"]);
}

#[test]
fn a_program_whose_rpath_has_another_runtime_gets_this_one() {
    let scratch = Scratch::new();
    scratch.write("other.c", "int hipGetDeviceCount(int *count) { *count = 9; return 0; }").write(
        "main.c",
        "int hipGetDeviceCount(int *); int main() { int count; hipGetDeviceCount(&count); return count; }",
    );
    for name in ["libamdhip64.so.6", "libamdhip64.so.7"] {
        scratch.run(&format!("clang-22 -shared -fPIC other.c -Wl,-soname,{name} -o {name}")).succeeded();
        scratch
            .run(&format!("clang-22 main.c {name} -Wl,--disable-new-dtags,-rpath,$ORIGIN -o main"))
            .succeeded();
        scratch.run("./main").failed(9);
        scratch.run("wavesmith exec --arch gfx90a -- ./main").failed(1);
    }
}

/// The nodes' parameters are spelled out, since HIP 7's headers no longer have the older structure.
#[test]
fn the_drivers_fill_node_has_another_structure_before_hip_7() {
    let source = r#"
        #include <dlfcn.h>
        #define CALL(name, ...) if (((int (*)())dlsym(library, #name))(__VA_ARGS__)) return 100
        int main(int count, char **arguments) {
          void *library = dlopen(arguments[1], RTLD_NOW), *graph, *node, *executable;
          short *memory;
          CALL(hipMallocManaged, &memory, 8ul, 1);
          struct { void *to; long pitch; int value, size; long width, height; } old = {memory, 0, 7, 2, 3, 1};
          struct { void *to; int size; long height, pitch; int value; long width; } new = {memory, 2, 1, 0, 7, 3};
          CALL(hipGraphCreate, &graph, 0);
          CALL(hipDrvGraphAddMemsetNode, &node, graph, 0ul, 0ul, count > 2 ? (void *)&old : &new, 0ul);
          CALL(hipGraphInstantiateWithFlags, &executable, graph, 0ul);
          CALL(hipGraphLaunch, executable, 0ul);
          CALL(hipDeviceSynchronize);
          return memory[0] + memory[1] + memory[2] + memory[3];
        }"#;
    let scratch = Scratch::new();
    scratch.write("client.c", source).run("clang-22 -w client.c -o client").succeeded();
    for arguments in ["libamdhip64.so.6 old", "libamdhip64.so.7"] {
        scratch.run(&format!("wavesmith exec --arch gfx90a -- ./client {arguments}")).failed(21);
    }
}
