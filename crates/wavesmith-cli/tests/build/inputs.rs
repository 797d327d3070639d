//! Every language, alone and mixed, and every kind of output.

use crate::support::*;
use wavesmith::{Emit, run::Launch};
use wavesmith_testkit::{Scratch, compiler};

const TRIPLE_IN_ASSEMBLY: &str = "
    .text
    .globl triple
    .p2align 2
    .type triple,@function
triple:
    v_mul_lo_u32 v0, v0, 3
    s_setpc_b64 s[30:31]
    .size triple, .-triple
    .set triple.num_vgpr, 1
    .set wavesmith.wave_size, 32";

#[test]
fn each_version_of_opencl_has_its_own_features() {
    let source = "kernel void k(global int *p) { *p = __OPENCL_C_VERSION__; }";
    for (flags, version) in
        [("", 120), ("-cl-std=CL1.1", 110), ("-cl-std=CL2.0", 200), ("-cl-std=CL3.0", 300)]
    {
        assert_eq!(run(&build("k.cl", source).flags(flags).bytes(), [0]), [version]);
    }
    let collective = "global int base = 100;
        int load(int *generic_pointer) { return *generic_pointer; }
        kernel void k(global int *p) {
            int own = load(p + get_local_linear_id());
            p[get_local_id(0)] = base + work_group_reduce_add(own) + sub_group_broadcast(own, 1);
        }";
    let source = format!("#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n{collective}");
    assert_eq!(run(&build("k.cl", &source).flags("-cl-std=CL2.0").bytes(), [1, 2, 3]), [108; 3]);
    assert_mentions(&build("k.cl", collective).error(), &["constant address space"]);
}

#[test]
fn all_kinds_of_input_link_together() {
    let kernel = "int in_hip(int), in_ir(int), in_bitcode(int), in_c(int), triple(int), in_object(int);
        kernel void k(global int *p) { *p = in_object(triple(in_c(in_bitcode(in_ir(in_hip(*p)))))); }";
    let sources = [
        ("k.cl", kernel),
        ("a.hip", "extern \"C\" __device__ int in_hip(int x) { return x + 1; }"),
        ("b.ll", "define i32 @in_ir(i32 %x) {\n %y = mul i32 %x, 10\n ret i32 %y\n}"),
        ("c.c", "int in_c(int x) { return x * x; }"),
        ("d.s", TRIPLE_IN_ASSEMBLY),
    ];
    let bitcode = by_clang("e.cl", "int in_bitcode(int x) { return x - 5; }", "-emit-llvm");
    let object = build("f.cl", "int in_object(int x) { return -x; }").emitted(Emit::Object);
    for level in ["-O0", "-O3"] {
        let all = build_for("gfx1100", &sources)
            .input(wavesmith::Input::new("e.bc", &*bitcode))
            .input(wavesmith::Input::new("f.o", &*object));
        assert_eq!(run(&all.flags(level).bytes(), [2]), [-(25 * 25 * 3)]);
    }
}

#[test]
fn what_is_emitted_builds_again() {
    let source = "kernel void k(global float *p) { *p = SCALE * cos(*p); }";
    let kinds = [
        (Emit::Preprocessed, "k.cl"),
        (Emit::LlvmIr, "k.ll"),
        (Emit::Bitcode, "k.bc"),
        (Emit::Assembly, "k.s"),
        (Emit::Object, "k.o"),
    ];
    for (emit, name) in kinds {
        let emitted = build("k.cl", source).flags("-DSCALE=4").emitted(emit);
        // Preprocessed OpenCL holds the default header already.
        let flags = if emit == Emit::Preprocessed { "-w" } else { "" };
        let value = run(&link(&[(name, &emitted)]).flags(flags).bytes(), [1f32])[0];
        assert!((value - 4.0 * 1f32.cos()).abs() < 1e-6, "{name}: {value}");
    }
}

#[test]
fn llvms_tools_read_what_is_emitted() {
    let emitted = |emit| build("k.cl", FILL).emitted(emit);
    assert_mentions(&shown_by("llvm-dis-22 -o -", &emitted(Emit::Bitcode)), &["amdgpu_kernel void @fill"]);
    assert_mentions(
        &shown_by("opt-22 -passes=verify -S -o -", &emitted(Emit::LlvmIr)),
        &["amdgpu_kernel void @fill"],
    );
    assert_mentions(
        &shown_by("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1100", &emitted(Emit::Assembly)),
        &["s_endpgm"],
    );
    assert_mentions(&shown_by("llvm-readelf-22 -h", &emitted(Emit::Object)), &["REL (Relocatable file)"]);
    assert_mentions(
        &shown_by("llvm-readelf-22 -h", &emitted(Emit::Executable)),
        &["DYN (Shared object file)"],
    );
}

#[test]
fn objects_from_clang_get_the_library() {
    let object = by_clang(
        "k.cl",
        "kernel void k(global float *p) { p[get_global_id(0)] = cbrt(p[get_global_id(0)]); }",
        "",
    );
    assert_eq!(run(&link(&[("k.o", &object)]).bytes(), [8f32, 27.0]), [2.0, 3.0]);
}

#[test]
fn an_archive_gives_only_the_members_that_are_needed() {
    let scratch = Scratch::new();
    scratch.write("used.o", build("used.cl", "int seven(void) { return 7; }").emitted(Emit::Object));
    scratch
        .write("unused.o", build("unused.cl", FILL).emitted(Emit::Object))
        .run("llvm-ar-22 rcs lib.a used.o unused.o")
        .succeeded();
    let code = link(&[
        ("k.cl", b"int seven(void); kernel void k(global int *p) { *p = seven(); }"),
        ("lib.a", &scratch.read("lib.a")),
    ])
    .bytes();
    assert_eq!((entry(&code).kernels.len(), run(&code, [0])), (1, [7]));
}

#[test]
fn a_kernel_gets_the_registers_and_stack_of_a_callee_in_another_object() {
    let callee = r#"int heavy(int x) {
        volatile int stack[64];
        stack[x & 63] = x;
        __asm__ volatile("v_mov_b32 v119, 0" ::: "v119");
        return stack[x & 63] + 1;
    }"#;
    let caller = "int heavy(int); kernel void k(global int *p) { *p = heavy(*p); }";
    let ours = |name, source| build(name, source).emitted(Emit::Object);
    for (caller, callee) in
        [(ours("k.cl", caller), ours("f.cl", callee)), (by_clang("k.cl", caller, ""), ours("f.cl", callee))]
    {
        let code = link(&[("k.o", &caller), ("f.o", &callee)]).bytes();
        let kernel = kernel(&code, "k");
        assert!(
            kernel.vgprs >= 120
                && kernel.descriptor.unwrap().granted_vgprs >= Some(120)
                && kernel.scratch_bytes >= 256
        );
        assert_eq!(run(&code, [41]), [42]);
    }
    let wide = build("f.cl", callee).flags("-mwavefrontsize64").emitted(Emit::Object);
    assert_mentions(&link(&[("k.o", &ours("k.cl", caller)), ("f.o", &wide)]).error(), &["wave32", "wave64"]);
}

#[test]
fn only_a_closed_program_is_internalised() {
    let source = r#"extern "C" { __device__ int counter = 5; __device__ int helper(int x) { return x + counter; }
        __global__ void k(int *p) { *p = helper(*p); } }"#;
    let symbols = |emit| {
        shown_by("llvm-nm-22 --defined-only --just-symbol-name", &build("k.hip", source).emitted(emit))
    };
    let closed = symbols(Emit::Executable);
    assert_mentions(&closed, &["counter\n", "k\n", "k.kd\n"]);
    assert!(!closed.contains("helper\n"));
    for open in [
        symbols(Emit::Object),
        symbols(Emit::Bitcode),
        shown_by("llvm-nm-22", &build("k.hip", source).flags("-fgpu-rdc").bytes()),
    ] {
        assert_mentions(&open, &["counter\n", "helper\n"]);
    }
}

#[test]
fn a_symbol_defined_twice_names_both_inputs() {
    let error = build_for("gfx1100", &[("a.cl", FILL), ("b.cl", FILL)]).error();
    assert_mentions(&error, &["'fill'", "a.cl", "b.cl"]);
}

#[test]
fn hip_has_its_header_unless_told_not_to() {
    let source = "__global__ void k(float *p) { __syncthreads(); p[threadIdx.x] = sqrtf(blockDim.x * p[threadIdx.x]); }";
    assert_eq!(run(&build("k.hip", source).bytes(), [2f32, 8.0]), [2.0, 4.0]);
    assert_mentions(&build("k.hip", source).flags("-nogpuinc").error(), &["__global__"]);
    let included = format!("#include <hip/hip_runtime.h>\n{source}");
    assert_eq!(run(&build("k.hip", &included).flags("-nogpuinc").bytes(), [2f32, 8.0]), [2.0, 4.0]);
}

#[test]
fn assembly_takes_the_preprocessor_symbols_and_includes() {
    let text = build("k.cl", FILL).text(Emit::Assembly);
    let with = |value: &str| text.replacen(", 7\n", &format!(", {value}\n"), 1);
    assert_eq!(run(&build("k.S", &with("VALUE")).flags("-DVALUE=9").bytes(), [0]), [9]);
    assert_eq!(run(&build("k.s", &with("value")).flags("-Wa,-defsym,value=11").bytes(), [0]), [11]);
    let including = build("k.s", &format!(".include \"value.inc\"\n{}", with("value")))
        .header("value.inc", ".set value, 13\n");
    assert_eq!(run(&including.bytes(), [0]), [13]);
}

#[test]
fn ir_as_older_jits_write_it_is_brought_up_to_date() {
    let source = r#"target triple = "amdgcn--amdhsa"
        target datalayout = "e-p:32:32-p1:64:64-i64:64-n32:64"
        declare spir_func i64 @_Z13get_global_idj(i32)
        define spir_kernel void @k(i64 addrspace(1)* %out) {
          %slot = alloca i64
          %i = call spir_func i64 @_Z13get_global_idj(i32 0)
          store volatile i64 %i, i64* %slot
          %v = load volatile i64, i64* %slot
          %p = getelementptr i64, i64 addrspace(1)* %out, i64 %i
          store i64 %v, i64 addrspace(1)* %p
          ret void
        }"#;
    assert_eq!(run(&build("k.ll", source).bytes(), [9u64; 3]), [0, 1, 2]);
}

#[test]
fn a_trap_does_not_spoil_the_code_after_it() {
    // On gfx11, LLVM 22 by itself leaves the division's pseudo-instructions unexpanded.
    let source = r#"extern "C" __global__ void k(unsigned long *p) {
        if (p[0] == 0) abort();
        if (p[1] == 1) abort();
        p[0] = p[0] / p[1] + p[p[1] & 1];
    }"#;
    for level in ["-O0", "-O3"] {
        let code = build("k.hip", source).flags(level).bytes();
        let mut data = [100u64, 7];
        compiler()
            .run(&code, Launch::new().arg(wavesmith::run::Argument::buffer(&mut data)), Default::default())
            .unwrap();
        assert_eq!(data[0], 100 / 7 + 7);
    }
}

#[test]
fn unusable_inputs_are_explained() {
    assert_mentions(&link(&[]).error(), &["no inputs"]);
    assert_mentions(&build("notes.txt", FILL).error(), &["notes.txt", "language"]);
    assert_mentions(
        &link(&[("photo.cl", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10")]).error(),
        &["photo.cl", "binary"],
    );
    assert_mentions(&link(&[("k.hsaco", &build("k.cl", FILL).bytes())]).error(), &["k.hsaco"]);
    assert_eq!(entry(&build("empty.cl", "").bytes()).kernels.len(), 0);
}

#[test]
fn the_sources_own_names_hide_opencls_built_ins() {
    let source = "int before(int x) { return min(x, 1) + (int)min(2.5f, 9.0f); }
        int local_name(int x) { int min = 10; return min + x; }
        int after(int x) { return min(x, 100); }
        int __attribute__((overloadable)) min(int x, int y) { return 1000; }
        kernel void k(global int *p) { *p = local_name(*p) + max(*p, 0) + max(1, 2) + min(*p, 0); }";
    assert_eq!(run(&build("k.cl", source).bytes(), [5]), [15 + 5 + 2 + 1000]);
}
