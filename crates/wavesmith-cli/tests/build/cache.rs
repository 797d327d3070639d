//! The result cache.

use crate::support::*;
use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};
use wavesmith::{
    Build, CodeObjectVersion, Compiler, Emit, Input, Language, LibraryGroup, Output, PrintfKind, Stage,
};
use wavesmith_testkit::{Finished, Scratch, executable, installed};

fn caching_in(scratch: &Scratch) -> Compiler {
    own_compiler().cache(true).cache_dir(scratch.path("cache")).finish()
}

fn is_hit(output: &Output) -> bool {
    output.timings.iter().all(|(stage, _)| matches!(stage, Stage::Cache | Stage::Link))
}

/// Whether two builds in a row are hits.
fn hits(compiler: &Compiler, build: &Build) -> [bool; 2] {
    let [first, second] = [(); 2].map(|()| compiler.build(build).unwrap());
    assert!(
        first.bytes == second.bytes
            && first.diagnostics == second.diagnostics
            && first.dependencies == second.dependencies
    );
    [&first, &second].map(is_hit)
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn numbered(number: usize) -> Build {
    build(
        "k.ll",
        &format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %p) {{\n store i32 {number}, ptr addrspace(1) %p\n ret void\n}}"
        ),
    )
}

fn command(scratch: &Scratch, line: &str) -> std::process::Command {
    let mut command = scratch.command("wavesmith");
    command
        .args(line.split(' '))
        .env_remove("WAVESMITH_CACHE")
        .env("WAVESMITH_CACHE_DIR", scratch.path("cache"));
    command
}

#[test]
fn each_part_of_the_key_makes_a_miss() {
    let scratch = Scratch::new();
    let compiler = caching_in(&scratch);
    let source = "#warning replayed\n#include \"h.h\"\n";
    let with = |input| link(&[]).input(input).header("h.h", "int x(void);");
    let base = || with(Input::opencl("k", source));
    let changed = [
        base(),
        with(Input::opencl("k", format!("{source} "))),
        with(Input::opencl("other", source)),
        with(Input::new("k", source).language(Language::C)),
        base().input(Input::opencl("more", "")),
        base().header("h.h", "int y(void);"),
        base().header("other.h", ""),
        base().flags("-DX"),
        base().flags("-O2"),
        base().target("gfx1101".parse().unwrap()),
        base().target("gfx90a".parse().unwrap()),
        base().target("gfx90a:xnack+".parse().unwrap()),
        base().code_object_version(CodeObjectVersion::V6),
        base().printf(PrintfKind::Buffered),
        base().emit(Emit::Object),
        base().emit(Emit::Assembly),
        base().without_device_lib(&[LibraryGroup::Libc]),
        base().device_libs(installed("device-libs")),
    ];
    for build in changed {
        assert_eq!(hits(&compiler, &build), [false, true], "{build:?}");
    }
    assert_mentions(&compiler.build(&base()).unwrap().diagnostics[0].to_string(), &["k:1:2", "replayed"]);
}

#[test]
fn every_header_read_or_looked_for_is_part_of_the_key() {
    let scratch = Scratch::new();
    let compiler = caching_in(&scratch);
    let source = "#include <value.h>\n#if __has_include(<extra.h>)\n#undef VALUE\n#define VALUE 9\n#endif\nkernel void k(global int *p) { *p = VALUE; }";
    let build = build("k.cl", source).flags("-Ifirst -Isecond").working_dir(scratch.path("one"));
    let steps = [
        ("second/value.h", 1, false),
        ("second/value.h", 2, false),
        ("second/value.h", 1, true),
        ("first/value.h", 3, false),
        ("second/extra.h", 9, false),
    ];
    for (name, value, was_seen) in steps {
        scratch.write(&format!("one/{name}"), format!("#define VALUE {value}"));
        assert_eq!(hits(&compiler, &build), [was_seen, true], "{name}");
        assert_eq!(run(&compiler.build(&build).unwrap().bytes, [0]), [value]);
    }
    // A copy of the project has the same content.
    scratch.run("cp -r one two").succeeded();
    assert_eq!(hits(&compiler, &build.working_dir(scratch.path("two"))), [true, true]);
}

#[test]
fn another_build_of_the_compiler_misses() {
    let scratch = Scratch::new();
    assert_eq!(hits(&caching_in(&scratch), &numbered(1)), [false, true]);
    let notes = Finished::of(scratch.command("llvm-readelf-22").arg("--notes").arg(executable())).succeeded();
    let digits = notes.split("Build ID: ").nth(1).unwrap().lines().next().unwrap();
    let id: Vec<u8> =
        (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect();
    let mut program = fs::read(executable()).unwrap();
    let at = program.windows(id.len()).position(|window| window == id).unwrap();
    program[at] ^= 1;
    // Another program installs it, since a child forked by another test could hold our descriptor to it open.
    scratch.write("changed", program).run("install changed other").succeeded();
    let other = Compiler::builder()
        .worker(scratch.path("other"))
        .cache(true)
        .cache_dir(scratch.path("cache"))
        .finish();
    assert_eq!(hits(&other, &numbered(1)), [false, true]);
}

#[test]
fn what_depends_on_more_than_the_key_is_never_kept() {
    let scratch = Scratch::new();
    let compiler = caching_in(&scratch);
    let dated = [
        build("k.cl", "constant char made[] = __DATE__;"),
        build("k.cl", "").header("h.h", "constant char made[] = __TIME__;").flags("-include h.h"),
        build("k.cl", FILL).flags("-mllvm -opt-bisect-limit=1"),
    ];
    for build in dated {
        assert!((0..2).all(|_| !is_hit(&compiler.build(&build).unwrap())), "{build:?}");
    }
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let scratch = Scratch::new();
    let job = build("k.cl", FILL);
    let expected = caching_in(&scratch).build(&job).unwrap().bytes;
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().rev().step_by(97).for_each(|byte| *byte ^= 1),
        |bytes| bytes.fill(0),
    ];
    for damage in damages {
        // Precompiled headers and library functions too, which a new worker has to read.
        for path in files_below(&scratch.path("cache")) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        let compiler = caching_in(&scratch);
        assert_eq!(hits(&compiler, &job), [false, true]);
        assert!(compiler.build(&job).unwrap().bytes == expected);
    }
}

#[test]
fn a_limit_on_file_sizes_costs_only_the_entries() {
    let scratch = Scratch::new();
    scratch.write(
        "k.cl",
        "constant int table[9000] = {[8999] = 7}; kernel void k(global int *p) { *p = table[*p]; }",
    );
    let mut shell = scratch.command("bash");
    shell
        .args(["-c", "(ulimit -f 16; \"$0\" build k.cl --arch gfx1100 -o -) | cat >k.hsaco"])
        .arg(executable());
    Finished::of(shell.env("WAVESMITH_CACHE", "1").env("WAVESMITH_CACHE_DIR", "cache")).succeeded();
    assert_eq!(run(&scratch.read("k.hsaco"), [8999]), [7]);
}

#[test]
fn what_a_killed_writer_leaves_is_never_read_and_is_swept() {
    let scratch = Scratch::new();
    let compiler = own_compiler().cache(true).cache_dir(scratch.path("cache")).cache_limit(64 << 10).finish();
    compiler.build(&numbered(0)).unwrap();
    // As if the writer had died just before its rename, two hours ago.
    let entry = files_below(&scratch.path("cache/results")).remove(0);
    let partial = entry.with_file_name(".partial-killed");
    fs::rename(&entry, &partial).unwrap();
    fs::File::open(&partial).unwrap().set_modified(SystemTime::now() - Duration::from_secs(7200)).unwrap();
    assert_eq!(hits(&compiler, &numbered(0)), [false, true]);
    (1..20).for_each(|number| drop(compiler.build(&numbered(number)).unwrap()));
    assert!(!partial.exists());
}

#[test]
fn a_folder_that_cannot_be_used_fails_no_build() {
    let scratch = Scratch::new();
    scratch.write("cache", "a file");
    assert_eq!(hits(&caching_in(&scratch), &build("k.cl", FILL)), [false, false]);
}

#[test]
fn processes_share_a_small_cache_safely() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "kernel void k(global int *p) { *p = VALUE; }");
    let start = |at: i32| {
        let line = format!("build k.cl --arch gfx1100 -DVALUE={} -o {at}.hsaco", at % 6);
        command(&scratch, &line).env("WAVESMITH_CACHE_SIZE", "16K").spawn().unwrap()
    };
    for (at, mut child) in (0..).zip((0..18).map(start).collect::<Vec<_>>()) {
        assert!(child.wait().unwrap().success());
        assert_eq!(run(&scratch.read(&format!("{at}.hsaco")), [-1]), [at % 6]);
    }
}

#[test]
fn the_oldest_entries_make_room() {
    let scratch = Scratch::new();
    let compiler = own_compiler().cache(true).cache_dir(scratch.path("cache")).cache_limit(64 << 10).finish();
    for number in 0..40 {
        compiler.build(&numbered(number)).unwrap();
        assert!(
            compiler.cache().unwrap().usage().unwrap().iter().map(|usage| usage.bytes).sum::<u64>()
                <= 64 << 10
        );
    }
    assert_eq!([39, 0].map(|number| hits(&compiler, &numbered(number))[0]), [true, false]);
}

#[test]
fn the_cache_is_private_unless_its_folder_is_shared() {
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    for (shared, folder_mode, file_mode) in [(false, 0o700, 0o600), (true, 0o770, 0o660)] {
        let scratch = Scratch::new();
        if shared {
            scratch.run("mkdir -m 770 cache").succeeded();
        }
        caching_in(&scratch).build(&build("k.cl", FILL)).unwrap();
        for file in files_below(&scratch.path("cache")) {
            assert_eq!((mode(file.parent().unwrap()), mode(&file)), (folder_mode, file_mode), "{file:?}");
        }
    }
}

#[test]
fn the_command_shows_and_clears_it() {
    let scratch = Scratch::new();
    scratch.write("k.cl", FILL).write("cache/results/notes.txt", "not ours");
    let results = || {
        let shown = Finished::of(&mut command(&scratch, "cache")).succeeded();
        shown
            .lines()
            .find_map(|line| line.trim().strip_prefix("results"))
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap()
            .to_owned()
    };
    let mut build = command(&scratch, "build k.cl --arch gfx1100");
    Finished::of(build.env("WAVESMITH_CACHE", "0")).succeeded();
    assert_eq!(results(), "0");
    Finished::of(build.env_remove("WAVESMITH_CACHE")).succeeded();
    assert_ne!(results(), "0");
    Finished::of(&mut command(&scratch, "cache clear")).succeeded();
    assert_eq!(files_below(&scratch.path("cache")), [scratch.path("cache/results/notes.txt")]);
}
