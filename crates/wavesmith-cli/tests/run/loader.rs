//! What AMD's loader does, and what it refuses.

use crate::support::*;
use wavesmith::inspect::{Binary, ReasonKind, Selection};
use wavesmith::run::{Launch, RunError, RunOptions};
use wavesmith::{Emit, Target};
use wavesmith_testkit::{Scratch, assert_has, compiler};

/// Its table of pointers needs dynamic relocations.
const WITH_POINTERS: &str = "__device__ unsigned one = 1, two = 2;
    __device__ unsigned *table[] = {&one, &two};
    extern \"C\" __global__ void k(unsigned *out) { out[threadIdx.x] = *table[threadIdx.x]; }";

#[track_caller]
fn refusal(code: &[u8]) -> String {
    match compiler().load(code, RunOptions::new()) {
        Err(RunError::Load(reason)) => reason,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn pointers_in_data_are_relocated() {
    assert_eq!(results(&hip("gfx1100", WITH_POINTERS), 2, 2), [1, 2]);
}

#[test]
fn inspect_and_run_refuse_the_same_files_in_the_same_words() {
    let scratch = Scratch::new();
    let source = assembly_source("gfx1100", &[], "");
    let linked = |source: String| {
        scratch.write("k.s", source);
        scratch.run("clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx11-generic -c k.s").succeeded();
        scratch.run("ld.lld-22 -shared k.o -o k").succeeded();
        scratch.read("k")
    };
    let stripped = |flag: &str| {
        scratch.run(&format!("llvm-strip-22 {flag} good -o stripped")).succeeded();
        scratch.read("stripped")
    };
    let source = source.replace(".globl k", ".globl k\n.protected k");
    let good = linked(source.clone());
    scratch.write("good", &good);
    let with_byte = |offset: usize, byte: u8| [&good[..offset], &[byte], &good[offset + 1..]].concat();
    let reasons = |file: &[u8]| {
        let verdict =
            Binary::from_bytes("k", file.to_vec()).check("gfx1100".parse::<Target>().unwrap()).unwrap();
        let reasons = verdict.groups[0].entries[0].reasons.clone();
        assert_eq!(verdict.loads, reasons.is_empty());
        reasons
    };
    for file in [good.clone(), stripped("--strip-debug")] {
        assert_eq!(reasons(&file), []);
        compiler().load(&file, RunOptions::new()).unwrap();
    }
    for (file, kind) in [
        (stripped("--strip-all"), ReasonKind::Stripped),
        (linked(source.replace(".protected k", ".hidden k")), ReasonKind::Kernel),
        (linked(source.replace(".offset: 0", ".offset: 4")), ReasonKind::Kernel),
        (linked(source.split(".amdgpu_metadata").next().unwrap().into()), ReasonKind::Metadata),
        (linked(format!("{source}.data\n.quad elsewhere")), ReasonKind::UndefinedSymbol),
        (linked(format!("{source}.data\n.globl untyped\nuntyped: .quad untyped")), ReasonKind::Relocation),
        (with_byte(8, 5), ReasonKind::CodeObjectVersion),
        (with_byte(51, 0), ReasonKind::GenericVersion),
        (with_byte(56, 0), ReasonKind::Segments),
    ] {
        let [reason] = &reasons(&file)[..] else { panic!("not one reason for {kind:?}") };
        assert_eq!(reason.kind, kind);
        assert_eq!(refusal(&file).replace("gfx11-generic", "gfx1100"), format!("it {}", reason.message));
    }
}

#[test]
fn what_is_not_an_executable_is_refused() {
    let object = compile(&build("gfx1100", "k.hip", WITH_POINTERS).emit(Emit::Object));
    assert_eq!(refusal(&object), "it is a relocatable object, which has to be linked first");
    assert_eq!(refusal(b"kernel void k() {}"), "magic number at offset 0x0: this is not an ELF file");
}

#[test]
fn a_name_means_the_same_kernel_to_run_disasm_and_inspect() {
    let source = "namespace a::b { template <class T> __global__ void k(T *out) { *out = sizeof(T); } }
        template __global__ void a::b::k(int *);
        template __global__ void a::b::k(short *);
        namespace a { namespace { __global__ void inner(int *out) { *out = 7; } } }
        void *keep = (void *)a::inner;";
    let code = hip("gfx1100", source);
    let module = compiler().load(&code, RunOptions::new()).unwrap();
    let binary = Binary::from_bytes("k", code);
    for (name, symbol) in [
        ("k<int>", "_ZN1a1b1kIiEEvPT_"),
        ("b::k<short>", "_ZN1a1b1kIsEEvPT_"),
        ("a::b::k<int>(int*)", "_ZN1a1b1kIiEEvPT_"),
        ("a::inner", "_ZN1a12_GLOBAL__N_15innerEPi"),
    ] {
        let selection = Selection::all().kernel(name);
        assert_eq!(module.kernel(Some(name)).unwrap().name, symbol);
        assert_eq!(binary.kernel(&selection).unwrap().name, symbol);
        let listing = compiler().disassemble(&binary, &selection).unwrap().next().unwrap().unwrap();
        assert_eq!(listing.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), [symbol]);
    }
}

#[test]
fn a_processor_that_is_not_emulated_is_named() {
    assert_has(refusal(&opencl("gfx700", "kernel void k() {}")), &["gfx700 is not emulated"]);
}

#[test]
fn constructors_run_in_order_of_priority_and_destructors_after_the_kernel() {
    let source = r#"#include <stdio.h>
    static int value;
    __attribute__((constructor(200))) static void second(void) { value *= 7; }
    __attribute__((constructor(101))) static void first(void) { value = 6; }
    __attribute__((destructor)) static void last(void) { printf("left %d\n", value); }
    __attribute__((amdgpu_kernel, visibility("protected"))) void k(void) { printf("found %d\n", value++); }"#;
    for gpu in ["gfx803 -O0", "gfx1201 -O0", "gfx90a"] {
        let ran = run(&compile(&build(gpu, "k.c", source)), Launch::new());
        ran.completed();
        assert_eq!(ran.stdout, "found 42\nleft 43\n", "{gpu}");
    }
}
