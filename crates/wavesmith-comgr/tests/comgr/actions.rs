//! What actions do that comgr 2.8 cannot vouch for: 3.x's ways, refusals, flags and logs.

use crate::support::{Folder, client_of};
use wavesmith_object::{CodeObject, bundle};
use wavesmith_testkit::{Finished, assert_has};

const FILL: &str = "kernel void fill(global int *out) { out[get_global_id(0)] = get_global_id(0) * N; }";
const OPENCL: &str = "isa=@gfx1100 language=OPENCL_1_2 SOURCE:k.cl";
const RUN: &str = "--grid 1 --block 3 --arg i32[3] --print 0";

#[test]
fn names_and_default_versions_follow_the_major() {
    let folder = Folder::with(&[("k.cl", FILL)]);
    let words = "isa=@gfx1100 language=OPENCL_1_2 SOURCE:a.b/k.x.cl=k.cl SOURCE:a.b/bare=k.cl -DN=2 COMPILE_SOURCE_TO_BC CODEGEN_BC_TO_RELOCATABLE";
    for (major, names, version) in
        [(2, ["a.b/k.x.cl.bc.o", "a.b/bare.bc.o"], 5), (3, ["a.b/k.x.o", "a.b/bare.o"], 6)]
    {
        assert_has(
            folder.succeed(major, words),
            &[&format!("RELOCATABLE {}\n  RELOCATABLE {}\n", names[0], names[1])],
        );
        assert_eq!(CodeObject::parse(&folder.read("out0")).unwrap().version_number(), version);
        folder.succeed(major, "RELOCATABLE:out0 LINK_RELOCATABLE_TO_EXECUTABLE");
        assert_eq!(folder.emulate(&format!("out0 {RUN}")), "0 2 4");
    }
}

#[test]
fn only_some_actions_put_the_library_into_bitcode() {
    let folder = Folder::with(&[("k.cl", FILL)]);
    let leaves_undefined = |words: &str| {
        folder.succeed(3, &format!("{OPENCL} -DN=1 {words}"));
        folder.run("llvm-nm-22 --undefined-only out0").succeeded().contains("get_global_id")
    };
    assert!(leaves_undefined("COMPILE_SOURCE_TO_BC"));
    assert!(leaves_undefined("-nogpulib COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC"));
    assert!(!leaves_undefined("libraries COMPILE_SOURCE_TO_BC"));
    assert!(!leaves_undefined("COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC"));
}

#[test]
fn flags_of_amds_fork_are_absorbed() {
    let folder = Folder::with(&[("k.cl", &format!("#define N __AMDGCN_WAVEFRONT_SIZE\n{FILL}"))]);
    let flags = "-mno-xnack -msram-ecc -parallel-jobs=4 -famd-opt --amdgpu-target=gfx90a -gheterogeneous-dwarf --rocm-path=/none
        -mllvm -amdgpu-coerce-illegal-types=1 -mllvm -relink-builtin-bitcode-postop -mllvm -amdgpu-spill-cfi-saved-regs -c -o x";
    folder.succeed(
        2,
        &format!("isa=@gfx90a language=OPENCL_2_0 SOURCE:k.cl {flags} COMPILE_SOURCE_TO_EXECUTABLE"),
    );
    assert_eq!(folder.text("log"), "");
    assert_eq!(
        CodeObject::parse(&folder.read("out0")).unwrap().target_id().unwrap(),
        "gfx90a:sramecc+:xnack-"
    );
    assert_eq!(folder.emulate(&format!("out0 {RUN}")), "0 64 128");
}

#[test]
fn options_as_a_string_are_split_and_those_in_a_list_are_not() {
    let folder = Folder::with(&[("k.cl", "#include <n.h>\nA N"), ("a folder/n.h", "#define N 7")]);
    for (options, expected) in [("flat=-P  -DA=1 -DB", "1 7"), ("-DA=1 -DB", "1 -DB 7")] {
        let mut command = folder.actions(2, OPENCL);
        Finished::of(command.args(["cwd=a folder", options, "SOURCE_TO_PREPROCESSOR"])).succeeded();
        assert_eq!(folder.text("out0").trim().lines().last(), Some(expected));
    }
}

#[test]
fn refusals_say_why() {
    let folder = Folder::with(&[("k.cl", FILL)]);
    for action in ["COMPILE_SPIRV_TO_RELOCATABLE", "TRANSLATE_SPIRV_TO_BC", "COMPILE_SOURCE_TO_SPIRV"] {
        assert_has(
            folder.fail(3, &format!("SPIRV:k.cl {action}"), "ERROR"),
            &[&format!("{action} is not supported")],
        );
    }
    for input in ["RELOCATABLE", "EXECUTABLE", "BYTES"] {
        assert_has(
            folder.fail(3, &format!("DISASSEMBLE_{input}_TO_SOURCE"), "INVALID_ARGUMENT"),
            &["as it is by comgr 3.6"],
        );
    }
    for (major, words, status, reason) in [
        (2, "OPTIMIZE_BC_TO_BC", "INVALID_ARGUMENT", "as it is by comgr 2.8"),
        (2, "language=NONE COMPILE_SOURCE_TO_BC", "INVALID_ARGUMENT", "language is NONE"),
        (2, "flat=code_object_v4,code_object_v5 ADD_DEVICE_LIBRARIES", "INVALID_ARGUMENT", "comes after"),
        (2, "-mcode-object-version=3 COMPILE_SOURCE_TO_BC", "ERROR", "version"),
        (2, "PRECOMPILED_HEADER:own.pch=k.cl COMPILE_SOURCE_TO_BC", "ERROR", "'own.pch'"),
        (2, "-DN=1 isa= COMPILE_SOURCE_TO_EXECUTABLE", "ERROR", "no GPU was named"),
        (3, "isa=spirv64-amd-amdhsa--amdgcnspirv COMPILE_SOURCE_TO_BC", "ERROR", "no SPIR-V translator"),
        (
            3,
            "-DN=1 COMPILE_SOURCE_TO_BC isa=@gfx90a CODEGEN_BC_TO_RELOCATABLE",
            "ERROR",
            "gfx1100, but the build is for gfx90a",
        ),
    ] {
        assert_has(folder.fail(major, &format!("{OPENCL} {words}"), status), &[reason]);
    }
}

#[test]
fn logs_are_text_under_the_callers_names() {
    let folder = Folder::default();
    folder.write("k.cl", b"#warning caf\xe9\nkernel void k() { x; } // \0 \xff\n");
    let log = folder.fail(2, &format!("{OPENCL} COMPILE_SOURCE_TO_BC"), "ERROR");
    assert!(log.starts_with("k.cl:1:2: warning: caf"), "{log}");
    assert!(log.ends_with("1 warning and 1 error generated.\n"), "{log}");
    folder.write("k.cl", FILL);
    folder.succeed(2, &format!("{OPENCL} -DN=1 -mllvm -print-after=instcombine COMPILE_SOURCE_TO_BC"));
    assert_has(folder.text("log"), &["IR Dump After InstCombinePass"]);
}

#[test]
fn inline_assembly_keeps_its_line_through_bitcode() {
    let folder = Folder::with(&[
        ("a.cl", "kernel void a() { __asm(\"s_nop 0\"); }"),
        ("b.cl", "kernel void b() {\n  __asm(\"v_nonsense\");\n}"),
    ]);
    let words = "isa=@gfx1100 language=OPENCL_1_2 SOURCE:a.cl SOURCE:b.cl COMPILE_SOURCE_TO_BC LINK_BC_TO_BC CODEGEN_BC_TO_RELOCATABLE";
    assert_has(folder.fail(2, words, "ERROR"), &["b.cl:2:9: error: invalid instruction"]);
}

#[test]
fn an_instruction_without_its_literal_is_unknown() {
    let folder = Folder::default();
    folder.write("code", [0xbf81_0000u32, 0x8006_ff06].map(u32::to_le_bytes).concat());
    folder.succeed(2, "isa=@gfx90a BYTES:code DISASSEMBLE_BYTES_TO_SOURCE");
    let listing = folder.text("out0");
    let words: Vec<_> = listing.split_whitespace().skip_while(|word| *word != "s_endpgm").collect();
    assert_eq!(words.join(" "), "s_endpgm // 000000000000: BF810000 <unknown> // 000000000004: 8006FF06");
}

#[test]
fn objects_linked_together_keep_their_kernels_and_refuse_two_versions() {
    let source =
        |name: &str| format!("extern \"C\" __global__ void {name}() {{ printf(\"{name} %d\\n\", 1); }}");
    let folder = Folder::with(&[("a.hip", &source("a")), ("b.hip", &source("b"))]);
    let compile = "isa=@gfx1100 language=HIP -mprintf-kind=buffered";
    folder.succeed(
        3,
        &format!(
            "SOURCE:a.hip SOURCE:b.hip {compile} COMPILE_SOURCE_TO_RELOCATABLE LINK_RELOCATABLE_TO_EXECUTABLE"
        ),
    );
    for kernel in ["a", "b"] {
        assert_eq!(
            folder.emulate(&format!("out0 --kernel {kernel} --grid 1 --block 1")),
            format!("{kernel} 1")
        );
    }
    folder.run("wavesmith build b.hip --arch gfx1100 --emit obj --code-object-version 4 -o b.o").succeeded();
    let words = format!(
        "SOURCE:a.hip {compile} COMPILE_SOURCE_TO_RELOCATABLE RELOCATABLE:b.o LINK_RELOCATABLE_TO_EXECUTABLE"
    );
    assert_has(
        folder.fail(3, &words, "ERROR"),
        &["'b.o' is for code object version 4, but 'a.o' is for code object version 6"],
    );
}

#[test]
fn fat_binaries_are_made_and_taken_apart() {
    let folder =
        Folder::with(&[("k.hip", "extern \"C\" __global__ void k(int *x) { x[threadIdx.x] = warpSize; }")]);
    assert_has(
        folder.succeed(
            2,
            "isa=@gfx1100 language=HIP SOURCE:k.hip --offload-arch=gfx90a COMPILE_SOURCE_TO_FATBIN",
        ),
        &["FATBIN k.hip.fatbin"],
    );
    folder.write("packed", bundle::compress(&folder.read("out0")).unwrap());
    let outputs = folder.succeed(3, "OBJ_BUNDLE:hipfatbin=packed entry=hipv4-@gfx90a:xnack+ entry=hipv4-@gfx1030 entry=hipv4-@gfx1100 UNBUNDLE");
    assert_has(&outputs, &["EXECUTABLE hipfatbin-hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+.o\n"]);
    assert_eq!(folder.emulate(&format!("out0 {RUN}")), "64 64 64");
    assert_eq!(folder.read("out1"), b"");
    assert_eq!(folder.emulate(&format!("out2 {RUN}")), "32 32 32");

    folder.write("cut", &folder.read("packed")[..100]);
    assert_has(folder.fail(3, "OBJ_BUNDLE:cut entry=hipv4-@gfx1100 UNBUNDLE", "ERROR"), &["cut: error: "]);
}

#[test]
fn archives_and_packages_are_taken_apart() {
    let folder = Folder::with(&[("k.cl", FILL)]);
    folder.run("wavesmith build k.cl -DN=3 --arch gfx1100,gfx90a --emit bitcode -o k.bundle").succeeded();
    folder.run("llvm-ar-22 rc k.a k.bundle").succeeded();
    assert_has(
        folder.succeed(3, "AR_BUNDLE:k.a entry=hip-@gfx90a UNBUNDLE"),
        &["AR k-hip-amdgcn-amd-amdhsa--gfx90a.a"],
    );
    folder.run("llvm-ar-22 x out0").succeeded();
    assert_eq!(folder.emulate(&format!("0.bc --arch gfx90a {RUN}")), "0 3 6");

    folder.run("wavesmith build k.cl -DN=4 --arch gfx1100 -o k.o").succeeded();
    let image = |file, gpu| format!("--image=file={file},triple=amdgcn-amd-amdhsa,arch={gpu},kind=hip");
    folder
        .run(&format!(
            "llvm-offload-binary-22 -o k.pkg {} {}",
            image("0.bc", "gfx90a"),
            image("k.o", "gfx1100")
        ))
        .succeeded();
    let ids =
        ["gfx1100", "gfx1030", "gfx90a"].map(|gpu| format!("package=amdgcn-amd-amdhsa,{gpu} ")).concat();
    let outputs = folder.succeed(3, &format!("PACKAGE:k.pkg {ids} UNPACKAGE"));
    assert_has(&outputs, &["BC k-amdgcn-amd-amdhsa-gfx90a.bc\n  EXECUTABLE k-amdgcn-amd-amdhsa-gfx1100.o\n"]);
    assert_eq!([folder.read("out0"), folder.read("out1")], [folder.read("0.bc"), folder.read("k.o")]);
    assert_has(folder.text("log"), &["no image for amdgcn-amd-amdhsa and gfx1030"]);
}

#[test]
fn misuse_gives_a_status() {
    let folder = Folder::with(&[("k.cl", FILL)]);
    folder.run("wavesmith build k.cl -DN=1 --arch gfx1030 -o k.so").succeeded();
    for major in [2, 3] {
        Finished::of(&mut folder.start(&client_of(major, "misuse"))).succeeded();
    }
}
