//! `wavesmith build`.

use crate::support::*;
use std::fs::File;
use wavesmith_testkit::{Finished, Scratch, executable, repository};

fn with_kernel() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.cl", FILL);
    scratch
}

#[test]
fn the_output_is_named_after_the_input_and_the_kind() {
    let scratch = with_kernel();
    let kinds: [(&str, &str, &[u8]); 6] = [
        ("", "k.hsaco", b"\x7fELF"),
        ("--emit obj", "k.o", b"\x7fELF"),
        ("-S", "k.s", b"\t."),
        ("--emit llvm-ir", "k.ll", b"; ModuleID"),
        ("-c -emit-llvm", "k.bc", b"BC"),
        ("--emit preprocessed -o k.i", "k.i", b"# 1"),
    ];
    for (flags, name, start) in kinds {
        assert_eq!(scratch.run(&format!("wavesmith build k.cl --arch gfx1100 {flags}")).succeeded(), "");
        assert!(scratch.read(name).starts_with(start), "{name}");
    }
    assert_eq!(scratch.read("k.hsaco"), build("k.cl", FILL).bytes());
}

#[test]
fn clangs_flags_may_stand_anywhere() {
    let scratch = Scratch::new();
    scratch.write(
        "kernel.txt",
        "#include <value.h>\nkernel void k(global int *p) { *p = A + B + VALUE + FORCED; }",
    );
    scratch.write("include/value.h", "#define VALUE 100").write("forced.h", "#define FORCED 1000");
    scratch.run("wavesmith build -DA=1 -x cl kernel.txt -D B=10 -I include -O1 -include forced.h -mcpu=gfx90a -o out -g").succeeded();
    assert_eq!((run(&scratch.read("out"), [0]), &*entry(&scratch.read("out")).target), ([1111], "gfx90a"));
    assert_mentions(&shown_by("llvm-dwarfdump-22", &scratch.read("out")), &["\"kernel.txt\""]);
}

#[test]
fn flags_give_the_instructions_that_they_give_in_clang() {
    let source = "kernel void k(global float *p, int n) { for (int i = 0; i < n; i++) p[i] = p[i] * p[n] + p[i] / 3; }";
    let instructions = |text: &str| {
        let body = text.split("\nk:").nth(1).unwrap().split(".Lfunc_end").next().unwrap();
        // The order, and so the waits, may differ, since a kernel's body is put back into it sooner.
        let names = body.lines().filter_map(|line| line.strip_prefix('\t')?.split_whitespace().next());
        let is_work = |name: &&str| {
            !["s_waitcnt", "s_delay_alu", "s_nop", ".", ";"].iter().any(|start| name.starts_with(start))
        };
        let mut names: Vec<_> = names.filter(is_work).map(String::from).collect();
        names.sort();
        names
    };
    for flags in [
        "-O3",
        "-O1",
        "-Os",
        "-ffp-contract=off",
        "-cl-fast-relaxed-math",
        "-cl-fp32-correctly-rounded-divide-sqrt",
        "-mcumode -mwavefrontsize64",
    ] {
        let clangs = String::from_utf8(by_clang("k.cl", source, &format!("-S {flags}"))).unwrap();
        assert_eq!(
            instructions(&build("k.cl", source).flags(flags).text(wavesmith::Emit::Assembly)),
            instructions(&clangs),
            "{flags}"
        );
    }
}

#[test]
fn standard_input_and_output_can_be_used() {
    let scratch = with_kernel();
    let mut command = scratch.command("wavesmith");
    command
        .args("build -x cl - --arch gfx1100 --emit asm -o -".split(' '))
        .stdin(File::open(scratch.path("k.cl")).unwrap());
    assert_mentions(&Finished::of(&mut command).succeeded(), &["fill:", "s_endpgm"]);
}

#[test]
fn the_depfile_makes_make_rebuild() {
    let scratch = Scratch::new();
    scratch
        .write("src/k.cl", "#include \"my header.h\"")
        .write("src/my header.h", "#include <inner.h>")
        .write("lib/inner.h", FILL);
    let rule = format!(
        "k.hsaco: src/k.cl\n\t'{}' build $< --arch gfx1100 -Ilib -MD -MP -o $@\n-include k.d\n",
        executable().display()
    );
    scratch.write("Makefile", rule).run("make").succeeded();
    scratch.run("make -q").succeeded();
    for header in ["src/my header.h", "lib/inner.h"] {
        assert_eq!(
            Finished::of(scratch.command("make").args(["-q", "-W", header])).status,
            Some(1),
            "{header}"
        );
    }
    assert!(!String::from_utf8(scratch.read("k.d")).unwrap().contains('<'));
}

#[test]
fn a_failed_build_leaves_the_output_as_it_was() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "not a kernel").write("k.hsaco", "before");
    scratch.run("wavesmith build k.cl --arch gfx1100 -MD").failed(1);
    assert_eq!(scratch.read("k.hsaco"), b"before");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn the_status_tells_usage_from_input() {
    let scratch = with_kernel();
    let mistakes = [
        ("k.cl", 2, "--arch"),
        ("k.cl --arch gfx110", 2, "gfx1100"),
        ("k.cl --arch gfx1100 --emit elf", 2, "llvm-ir"),
        ("k.cl --arch gfx1100 --code-object-version 3", 2, "5"),
        ("k.cl --arch gfx1100 -o k.cl", 2, "overwrite"),
        ("k.cl --arch gfx1100 -I", 2, "-I needs a value"),
        ("missing.cl --arch gfx1100", 1, "missing.cl"),
        ("k.cl --arch gfx1100 -o missing/k.hsaco", 1, "missing/k.hsaco"),
    ];
    for (line, status, word) in mistakes {
        assert_mentions(&scratch.run(&format!("wavesmith build {line}")).failed(status), &[word]);
    }
}

#[test]
fn a_build_needs_no_temporary_folder_home_or_path() {
    let scratch = Scratch::new();
    scratch.write("a folder/é k.cl", FILL);
    let mut command = scratch.command("wavesmith");
    command.env_clear().env("TMPDIR", "/proc/none").args([
        "build",
        "a folder/é k.cl",
        "--arch",
        "gfx1100",
        "-save-temps",
    ]);
    Finished::of(&mut command).succeeded();
    assert_eq!(run(&scratch.read("é k.hsaco"), [0]), [7]);
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn timings_name_the_stages() {
    let finished = with_kernel().run("wavesmith build k.cl --arch gfx1100 --timings");
    assert_mentions(&finished.stderr, &["front end", "library", "optimise", "generate", "link", "total"]);
    assert_eq!(finished.succeeded(), "");
}

#[test]
fn the_executable_needs_no_llvm_at_run_time() {
    let needed =
        Finished::of(std::process::Command::new("llvm-readelf-22").arg("--needed-libs").arg(executable()))
            .succeeded();
    assert!(needed.contains("libc.so") && !needed.contains("LLVM") && !needed.contains("clang"), "{needed}");
}

#[test]
fn only_the_executable_depends_on_llvm() {
    let lock = std::fs::read_to_string(repository().join("Cargo.lock")).unwrap();
    let users = lock.split("[[package]]").filter(|package| package.contains(" \"wavesmith-llvm\","));
    assert_eq!(
        users.map(|package| package.split('"').nth(1).unwrap()).collect::<Vec<_>>(),
        ["wavesmith-cli"]
    );
}

#[test]
fn a_syntax_check_reports_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch
        .write("good.cl", "int elsewhere(void); kernel void k(global int *p) { *p = elsewhere(); }")
        .write("bad.cl", "oops");
    let good = scratch.run("wavesmith build good.cl --arch gfx1100 -fsyntax-only");
    assert_eq!((good.status, &*good.stderr), (Some(0), ""));
    assert_mentions(
        &scratch.run("wavesmith build bad.cl --arch gfx1100 -fsyntax-only").failed(1),
        &["bad.cl:1:1"],
    );
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 2);
}
