//! One C program, built with AMD's header and linked to AMD's comgr, run on that and on our library. The two are
//! comgr 2.8 and the comgr 3.0 of ROCm 7.2.

use crate::{
    support::{Folder, compile_c, dist, linking_to, linking_to_rocm7},
    tree::exports,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    process::Command,
};
use wavesmith_object::{CodeObject, bundle};
use wavesmith_testkit::{Finished, installed, rocm7, rocm7_library};

/// An observation that differs, with our answer, or `None` where we have none. docs/comgr.md explains each.
type Difference<'a> = (&'a str, Option<&'a str>);

const DIFFERENCES: &[Difference<'_>] = &[
    // What comgr fails at.
    ("empty name", Some("0 BC=.bc LOG=comgr.log")),
    ("names.bc expression &counter", Some("0 counter")),
    // What it lets pass.
    ("set ISA 'amdgcn-amd-amdhsa--gfx90a:xnack+:xnack-'", Some("2")),
    ("get ISA 'amdgcn-amd-amdhsa--gfx90a:xnack+:xnack-'", None),
    ("iterate_symbols(executable, refuse_symbol, NULL)", Some("1")),
    // What a failure leaves.
    ("unknown action", Some("2 LOG=comgr.log")),
    // Sizes. The 48 bytes of .data start with `counter`; .bss has the 64 of `zeros` and one of Clang's marker.
    ("slice at counter", Some("47")),
    ("slice at zeros", Some("57")),
    ("slice past the end", Some("0 4 '6789'")),
];

const DIFFERENCES_IN_2: &[Difference<'_>] = &[
    ("HIP to an executable", Some("0 EXECUTABLE=k.hip.so LOG=comgr.log")),
    ("preprocess HIP", Some("0 SOURCE=k.hip.i LOG=comgr.log")),
    ("no header", Some("0 BC=k.cl.bc LOG=comgr.log")),
    ("list bytes", Some("0 SOURCE=gfx1030.code.s LOG=comgr.log")),
    (
        "unbundle compressed3.hipfb",
        Some("0 EXECUTABLE=compressed3-hipv4-amdgcn-amd-amdhsa--gfx1030.o LOG=comgr.log"),
    ),
    ("entries of compressed3.hipfb", Some("sizes 4")),
    ("assemble with an unknown flag", Some("1 LOG=comgr.log")),
    ("unknown library option", Some("2 LOG=comgr.log")),
];

const DIFFERENCES_IN_3: &[Difference<'_>] =
    &[("version", Some("3.6")), ("HIP to an executable", Some("0 EXECUTABLE=k.so LOG=comgr.log"))];

/// The GPUs that only one of comgr 2.8 and our library knows.
const ONLY_THEIRS: &[&str] = &["gfx940", "gfx941"];
const ONLY_OURS: &[&str] = &["gfx950", "gfx1153", "gfx1250", "gfx1251", "gfx9-4-generic"];

/// Where comgr 3.0 has an older GPU's figure: the key, the starts of the GPUs' names, and the hardware's figure.
const FIGURES_IN_3: &[(&str, &[&str], u32)] = &[
    ("LocalMemorySize", &["gfx60"], 32 << 10),
    ("LocalMemorySize", &["gfx950"], 160 << 10),
    ("MaxWavesPerCU", &["gfx90a", "gfx942", "gfx950", "gfx9-4"], 4 * 8),
    ("MaxWavesPerCU", &["gfx101", "gfx10-1"], 4 * 20),
    ("MaxWavesPerCU", &["gfx103", "gfx10-3", "gfx11", "gfx12"], 4 * 16),
    ("VGPRAllocGranule", &["gfx103", "gfx10-3"], 16),
];

const SOURCES: &[&str] = &["same_objects.c", "same_queries.c", "same_actions.c"];

const NAMES: &str = r#"#define device __attribute__((device))
device int counter = 7;
device int zeros[16];
static device inline int step(int x) { return x * counter + zeros[x & 15]; }
template <typename T, int N> __attribute__((global)) void twice(T *x) {
  for (int i = 0; i < *x; i++)
    x[i + 1] = step(x[i]) + N;
}
extern "C" {
device const void *__amdgcn_name_expr_1[] = {"twice<int, 3>", (void *)&twice<int, 3>};
device const void *__amdgcn_name_expr_2[] = {"&counter", (void *)&counter};
}
"#;
const MATHS: &str =
    "kernel void k(global float *x) { for (int i = 0; i < x[0]; i++) x[i] = sin(x[i]) / log(x[i + 1]); }";

/// The files that both libraries are asked about. AMD's 2.8 makes the bitcode, so that all can read it.
fn files() -> Folder {
    let prints = "kernel void k(global int *x, float4 v) { printf(\"%d and %s\\n\", *x, \"text\"); }";
    let folder = Folder::with(&[("names.hip", NAMES), ("prints.cl", prints), ("maths.cl", MATHS)]);
    let mut peer =
        folder.actions(2, "isa=@gfx1030 language=HIP SOURCE:names.hip -g -fgpu-rdc COMPILE_SOURCE_TO_BC");
    Finished::of(peer.env("LD_LIBRARY_PATH", installed("peer/lib"))).succeeded();
    folder.rename("out0", "names.bc");
    let clang = "clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -mcode-object-version=5 -nogpulib -O3";
    folder.run(&format!("{clang} -c names.bc -o names.o")).succeeded();
    folder.run("ld.lld-22 -shared names.o -o names.so").succeeded();
    folder.run("wavesmith build prints.cl --arch gfx90a:sramecc-:xnack+ -o prints.so").succeeded();
    for gpu in ["gfx1030", "gfx90a"] {
        folder.run(&format!("wavesmith build maths.cl --arch {gpu} -o maths.so")).succeeded();
        let object = folder.read("maths.so");
        let object = CodeObject::parse(&object).unwrap();
        let kernel = object.symbols().unwrap().into_iter().find(|symbol| symbol.name == "k").unwrap();
        // Then bytes that are no instruction, and half of one.
        folder.write(
            &format!("{gpu}.code"),
            [object.symbol_data(&kernel).unwrap(), &[0xff; 4], &[0, 0]].concat(),
        );
    }

    let id = |kind, gpu| format!("{kind}-amdgcn-amd-amdhsa--{gpu}");
    let ids = [
        bundle::HOST_ID.into(),
        id("hipv4", "gfx1030"),
        id("hipv4", "gfx90a:xnack+"),
        id("hipv4", "gfx90a:xnack-"),
        id("hip", "gfx11-generic"),
        id("openmp", "gfx906"),
        id("hcc", "gfx908"),
        id("hipv4", "gfx9999"),
    ];
    let entries: Vec<_> =
        ids.into_iter().zip(0..).map(|(id, index)| (id, vec![index; 100 * index as usize])).collect();
    folder.write("plain.hipfb", bundle::write(&entries, bundle::HIP_ALIGNMENT));
    folder.write("names.bundle", bundle::write(&[(id("hip", "gfx1030"), folder.read("names.bc"))], 1));
    folder.run("llvm-ar-22 rc names.a names.bundle").succeeded();
    folder.write("entry", "four");
    for version in ["2", "3"] {
        let mut bundler = folder.command("clang-offload-bundler-22");
        bundler.args([
            "--type=bc",
            "--compress",
            "--input=entry",
            &format!("--output=compressed{version}.hipfb"),
        ]);
        bundler
            .arg(format!("--targets={}", id("hipv4", "gfx1030")))
            .env("COMPRESSED_BUNDLE_FORMAT_VERSION", version);
        Finished::of(&mut bundler).succeeded();
    }
    folder
}

/// A label that comes again is numbered.
fn observations(transcript: &str) -> Observations<'_> {
    let mut all = BTreeMap::new();
    for line in transcript.lines() {
        let (label, value) = line.split_once(": ").unwrap_or_else(|| panic!("no label in '{line}'"));
        let label = (1..)
            .map(|count| if count == 1 { label.into() } else { format!("{label} #{count}") })
            .find(|label| !all.contains_key(label));
        all.insert(label.unwrap(), value);
    }
    all
}

type Observations<'a> = BTreeMap<String, &'a str>;

fn assert_calls_every_function(folder: &Folder, program: &Path, library: &Path) {
    let imports = Finished::of(folder.command("llvm-nm-22").arg("--dynamic").arg(program)).succeeded();
    for function in exports(library) {
        assert!(imports.contains(&function.replace("@@", "@")), "the program does not call {function}");
    }
}

/// What the program prints on AMD's library and on ours.
fn transcripts(mut command: Command) -> (String, String) {
    let theirs = Finished::of(&mut command).succeeded();
    // We export no marker for a host object.
    let theirs = theirs.split_inclusive('\n').filter(|line| !line.starts_with("HIP exports __hip_cuid_"));
    let ours = Finished::of(command.env("LD_LIBRARY_PATH", dist("lib")));
    assert_eq!(ours.stderr, "");
    (theirs.collect(), ours.succeeded())
}

#[track_caller]
fn assert_alike(theirs: &Observations<'_>, ours: &Observations<'_>, differences: &[Difference<'_>]) {
    let mut wrong = String::new();
    let labels: BTreeSet<&str> = theirs.keys().chain(ours.keys()).map(|label| &**label).collect();
    for label in labels.into_iter().chain(differences.iter().map(|(label, _)| *label)) {
        let (their_answer, our_answer) = (theirs.get(label).copied(), ours.get(label).copied());
        let is_right = match differences.iter().find(|(listed, _)| *listed == label) {
            Some((_, listed)) => our_answer == *listed && their_answer != *listed,
            None => our_answer == their_answer,
        };
        if !is_right {
            wrong += &format!("{label}\n  comgr: {their_answer:?}\n  ours:  {our_answer:?}\n");
        }
    }
    assert!(
        wrong.is_empty() && ours.len() > 2000,
        "of {} observations, these are wrong:\n{wrong}",
        ours.len()
    );
}

#[test]
fn every_function_answers_as_comgr_2_does_but_for_the_listed_differences() {
    let mut flags = linking_to(&installed("peer"), "libamd_comgr.so.2");
    flags.push("-Wno-deprecated-declarations".into());
    let (program, folder) = (compile_c("same2", SOURCES, &flags), files());
    assert_calls_every_function(&folder, &program, &installed("peer/lib/libamd_comgr.so.2"));

    let (theirs, ours) = transcripts(folder.start(&program));
    // One more difference: we give no column where there is no line.
    let theirs = theirs.replace(".hip:0:3", ".hip:0:0");
    let (mut theirs, mut ours) = (observations(&theirs), observations(&ours));
    for (all, gpus) in [(&mut theirs, ONLY_THEIRS), (&mut ours, ONLY_OURS)] {
        for gpu in gpus {
            assert!(all.remove(&format!("ISA {gpu}")).is_some());
            all.retain(|label, _| !label.starts_with(&format!("ISA {gpu}/")));
        }
    }
    assert_alike(&theirs, &ours, &[DIFFERENCES, DIFFERENCES_IN_2].concat());
}

#[test]
fn every_function_answers_as_comgr_3_does_but_for_the_listed_differences() {
    let (program, folder) = (compile_c("same3", SOURCES, &linking_to_rocm7("libamd_comgr.so.3")), files());
    assert_calls_every_function(&folder, &program, &rocm7_library("libamd_comgr.so.3"));

    let mut command = folder.start(&rocm7().join("run"));
    command.arg(&program);
    let (theirs, ours) = transcripts(command);
    let (theirs, ours) = (observations(&theirs), observations(&ours));
    let mut figures = Vec::new();
    for label in theirs.keys() {
        let Some((gpu, key)) = label.strip_prefix("ISA ").and_then(|path| path.split_once('/')) else {
            continue;
        };
        for (_, starts, figure) in FIGURES_IN_3.iter().filter(|(listed, ..)| *listed == key) {
            if starts.iter().any(|start| gpu.starts_with(start)) {
                figures.push((label.as_str(), format!("0 {} '{figure}'", figure.to_string().len() + 1)));
            }
        }
    }
    let figures: Vec<_> = figures.iter().map(|(label, answer)| (*label, Some(answer.as_str()))).collect();
    assert_alike(&theirs, &ours, &[DIFFERENCES, DIFFERENCES_IN_3, &figures].concat());
}
