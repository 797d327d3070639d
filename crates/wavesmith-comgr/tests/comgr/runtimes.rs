//! The call sequences of clients that need a GPU to run themselves.

use crate::support::{Folder, assert_near, dist, floats};
use std::{fs, path::Path};
use wavesmith_object::CodeObject;
use wavesmith_testkit::{Finished, assert_has, installed, rocm7_library};

const GENERATE_AND_LINK: &str = "-O3 CODEGEN_BC_TO_RELOCATABLE LINK_RELOCATABLE_TO_EXECUTABLE";

/// What AMD's OpenCL runtime does with k.cl. HIP builds its own kernels this way too.
fn opencl_runtime(gpu: &str, language: &str, device_flags: &str) -> String {
    let flags = format!("-O3 -mllvm -amdgpu-prelink -mcode-object-version=5 {device_flags}");
    format!(
        "isa=@{gpu} language={language} SOURCE:CompileSource=k.cl ADD_PRECOMPILED_HEADERS
         {flags} -cl-kernel-arg-info -D__OPENCL_VERSION__=200 -D__IMAGE_SUPPORT__=1
         -Xclang -cl-ext=+cl_khr_fp64,+cl_khr_int64_base_atomics,+cl_amd_media_ops,+cl_amd_assembly_program
         COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC
         code_object_v5 wavefrontsize64 LINK_BC_TO_BC
         language=NONE {flags} -cl-kernel-arg-info -mllvm -amdgpu-internalize-symbols CODEGEN_BC_TO_RELOCATABLE
         LINK_RELOCATABLE_TO_EXECUTABLE"
    )
}

/// With `-amdgpu-prelink` the optimiser makes `sincos` and `pown` of this.
const WAVE: &str = "kernel void wave(global float *x) {
    local float shared[4];
    size_t i = get_local_id(0);
    shared[i] = sin(x[i]) + cos(x[i]) + pow(x[i], (float)(int)i);
    barrier(CLK_LOCAL_MEM_FENCE);
    x[i] = shared[3 - i];
}";

#[track_caller]
fn assert_wave_runs(folder: &Folder) {
    let inputs = [0.5, 1.5, 2.5, 3.5];
    let printed = folder.emulate(&format!("out0 --grid 1 --block 4 {} --print 0", floats(inputs)));
    assert_near(&printed, (0..4).rev().map(|i| inputs[i].sin() + inputs[i].cos() + inputs[i].powi(i as i32)));
}

#[test]
fn the_opencl_runtime() {
    let folder = Folder::with(&[("k.cl", WAVE)]);
    for (major, gpu, flags, lanes) in
        [(2, "gfx1030", "-mcumode -mwavefrontsize64", 64), (3, "gfx1201", "", 32)]
    {
        folder.succeed(major, &opencl_runtime(gpu, "OPENCL_1_2", flags));
        assert_eq!(folder.text("log"), "");
        assert_wave_runs(&folder);
        let code = folder.read("out0");
        let tree = CodeObject::parse(&code).unwrap().metadata_tree().unwrap().unwrap();
        let kernel = &tree.get("amdhsa.kernels").unwrap().as_list().unwrap()[0];
        assert_eq!(kernel.get(".wavefront_size").unwrap().as_u64(), Some(lanes));
        assert_eq!(
            kernel.get(".args").unwrap().as_list().unwrap()[0].get(".name").unwrap().as_str(),
            Some("x")
        );
    }
}

/// Launches HIP's routines that take addresses, null pointers or vectors.
const LAUNCHERS: &str = "
kernel void copy(global uchar *from, global uchar *to) { __amd_rocclr_copyBuffer(from, to, 10, 2, 4, (ulong)(to + 8), 2 GROUP(2)); }
kernel void fill(global uint *to, constant uchar *pattern) { __amd_rocclr_fillBufferAligned(to, pattern, 2, 4, (ulong)(to + 6), 4 GROUP(2)); }
kernel void fill_2d(global uint *to, constant uchar *pattern) { __amd_rocclr_fillBufferAligned2D(0, 0, to, 0, pattern, 1, 1, 2, 2, 4); }
kernel void copy_rect(global uchar *from, global uchar *to) {
    __amd_rocclr_copyBufferRect(from, to, (ulong4)(4, 16, 1, 0), (ulong4)(2, 4, 0, 0), (ulong4)(2, 2, 1, 0));
}
kernel void signal(global ulong *word) {
    __amd_rocclr_streamOpsWrite(0, word, 0x500000006);
    __amd_rocclr_streamOpsWrite((global uint *)word, 0, 7);
    __amd_rocclr_streamOpsWait(0, word, 0x500000007, 1, -1);
}";

#[test]
fn the_start_up_kernels_of_hip_6_3() {
    start_up_kernels_run(&installed("peer/lib/libamdhip64.so"), "#define GROUP(size)");
}

/// Some of them have gained the work-group's size as a last argument.
#[test]
fn the_start_up_kernels_of_hip_7() {
    let runtime = rocm7_library("libamdhip64.so.7");
    start_up_kernels_run(&runtime, "#define GROUP(size) , size");
}

fn start_up_kernels_run(runtime: &Path, group_macro: &str) {
    // Their source is in the runtime, as strings.
    let runtime = fs::read(runtime).unwrap();
    let source = |start: &str| {
        let found = runtime.split(|byte| *byte == 0).filter(|text| text.starts_with(start.as_bytes()));
        String::from_utf8(found.max_by_key(|text| text.len()).unwrap().into()).unwrap()
    };
    let starts = [
        "extern void __amd_fillBufferAligned(",
        "__kernel void __amd_rocclr_streamOpsWrite(",
        "extern void __amd_fillImage(",
    ];
    let folder = Folder::with(&[("k.cl", &(starts.map(source).concat() + "\n" + group_macro + LAUNCHERS))]);
    for (major, gpu) in [(2, "gfx90a:sramecc+:xnack-"), (3, "gfx1100")] {
        folder.succeed(major, &opencl_runtime(gpu, "OPENCL_2_0", ""));
        let run =
            |kernel: &str, words: &str| folder.emulate(&format!("out0 --grid 1 --kernel {kernel} {words}"));
        let bytes = "--arg u8[]=1,2,3,4,5,6,7,8,9,10,11";
        assert_eq!(
            run("copy", &format!("--block 2 {bytes} --arg u8[11] --print 1")),
            "1 2 3 4 5 6 7 8 9 10 0"
        );
        assert_eq!(run("copy_rect", &format!("--block 2,2 {bytes} --arg u8[5] --print 1")), "2 3 6 7 0");
        assert_eq!(run("fill", "--block 2 --arg u32[7] --arg u32[]=8,9 --print 0"), "8 9 8 9 8 9 0");
        assert_eq!(run("fill_2d", "--block 2,2 --arg u32[8] --arg u32[]=9 --print 0"), "0 9 9 0 0 9 9 0");
        assert_eq!(run("signal", "--block 1 --arg u32[2] --print 0"), "7 5");
        let aligned = "--block 2 --arg u32[]=1,2,3,4 --arg u32[4] --arg u64=1 --arg u64=2 --arg u64=2 --arg u32=4 --print 1";
        assert_eq!(run("__amd_rocclr_copyBufferAligned", aligned), "0 0 2 3");
    }
}

#[test]
fn the_hip_runtime_binds_to_the_library() {
    let mut loader = Folder::default().start("ldd".as_ref());
    loader.current_dir("/").arg("-r").arg(installed("peer/lib/libamdhip64.so"));
    let bound = Finished::of(loader.env("LD_PRELOAD", dist("lib/libamd_comgr.so.2")));
    assert_eq!(bound.stderr, "");
    let libraries = bound.succeeded();
    assert!(
        !["undefined symbol", "not found", "LLVM"].iter().any(|word| libraries.contains(word)),
        "{libraries}"
    );
}

#[test]
fn miopen() {
    let folder = Folder::with(&[("k.cl", WAVE)]);
    let flags = "-cl-std=CL2.0 -cl-kernel-arg-info -D__IMAGE_SUPPORT__=1 -D__OPENCL_VERSION__=200 -O3
        -mllvm -amdgpu-early-inline-all -mllvm -amdgpu-prelink -mllvm -amdgpu-internalize-symbols";
    for major in [2, 3] {
        let words = format!(
            "isa=@gfx90a:xnack- language=OPENCL_2_0 SOURCE:k.cl {flags} ADD_PRECOMPILED_HEADERS
             {flags} COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC {flags} CODEGEN_BC_TO_RELOCATABLE LINK_RELOCATABLE_TO_EXECUTABLE"
        );
        folder.succeed(major, &words);
        assert_wave_runs(&folder);

        folder.run("wavesmith build k.cl --arch gfx90a:xnack- --emit asm -o body.inc").succeeded();
        folder.write("k.s", ".if ROCM_METADATA_VERSION == 5\n.include \"body.inc\"\n.endif\n");
        folder.rename("body.inc", "hidden");
        let words = "isa=@gfx90a INCLUDE:body.inc=hidden SOURCE:k.s --rocm-path=. -mno-xnack -mcode-object-version=5
            -Wa,-defsym,ROCM_METADATA_VERSION=5 ASSEMBLE_SOURCE_TO_RELOCATABLE LINK_RELOCATABLE_TO_EXECUTABLE";
        folder.succeed(major, words);
        assert_wave_runs(&folder);
    }
}

const NUMBA: &str = r#"target triple = "amdgcn--amdhsa"
declare i64 @_Z12get_local_idj(i32)
declare float @_Z3expf(float)
declare float @scaled(float)
define amdgpu_kernel void @grow(float addrspace(1)* %x) {
  %i = call i64 @_Z12get_local_idj(i32 0)
  %p = getelementptr float, float addrspace(1)* %x, i64 %i
  %v = load float, float addrspace(1)* %p
  %e = call float @_Z3expf(float %v)
  %s = call float @scaled(float %e)
  store float %s, float addrspace(1)* %p
  ret void
}"#;
const SCALED: &str = "define LINKAGE float @scaled(float %x) {\n %y = fmul float %x, 3.0\n ret float %y\n}";

#[track_caller]
fn assert_grows(folder: &Folder) {
    let printed = folder.emulate("out0 --grid 1 --block 3 --arg f32[]=0,1,2 --print 0");
    assert_near(&printed, [0.0, 1.0, 2.0].map(|x: f64| 3.0 * x.exp()));
}

#[test]
fn numba() {
    let folder = Folder::with(&[
        ("k.ll", NUMBA),
        ("own.ll", &SCALED.replace("LINKAGE", "linkonce_odr")),
        ("plain.ll", &SCALED.replace("LINKAGE", "")),
    ]);
    folder.run("llvm-as-22 own.ll").succeeded();
    std::os::unix::fs::symlink(installed("device-libs"), folder.path("rocm")).unwrap();
    let libraries =
        ["opencl", "ocml", "ockl", "oclc_finite_only_off", "oclc_unsafe_math_off", "oclc_isa_version_803"];
    let libraries: String = libraries.map(|name| format!("BC:{name}.amdgcn.bc=rocm/{name}.bc ")).concat();
    let route =
        "ASSEMBLE_SOURCE_TO_RELOCATABLE LINK_RELOCATABLE_TO_RELOCATABLE LINK_RELOCATABLE_TO_EXECUTABLE";

    let outputs = folder
        .succeed(2, &format!("isa=@gfx803 SOURCE:numba_generated_ir.ll=k.ll BC:own.bc {libraries} {route}"));
    assert_has(
        &outputs,
        &["RELOCATABLE numba_generated_ir.ll.o\n  RELOCATABLE own.bc.o\n  RELOCATABLE opencl.amdgcn.bc.o\n"],
    );
    assert_grows(&folder);
    // With no libraries, and a call between two objects.
    folder.succeed(3, &format!("isa=@gfx1100 SOURCE:unnamed=k.ll SOURCE:plain.ll {route}"));
    assert_grows(&folder);
}

#[test]
fn clients_that_compile_linked_bitcode_as_source() {
    let folder = Folder::with(&[
        ("k.ll", NUMBA),
        ("f.ll", &SCALED.replace("LINKAGE", "")),
        ("version", "__clang_major__"),
    ]);
    folder.run("llvm-as-22 k.ll").succeeded();
    folder.run("llvm-as-22 f.ll").succeeded();
    for (major, version) in [(2, 5), (3, 6)] {
        let words = "BC:k.bc BC:f.bc LINK_BC_TO_BC isa=@gfx1030 language=LLVM_IR -Xclang -mno-link-builtin-bitcode-postopt
            -Xclang -fdenormal-fp-math=dynamic -O3 -mno-wavefrontsize64 -mcumode -g0 -mllvm -inline-threshold=2250
            -mllvm -inlinehint-threshold=3250 COMPILE_SOURCE_TO_EXECUTABLE";
        folder.succeed(major, words);
        assert_grows(&folder);
        assert_eq!(CodeObject::parse(&folder.read("out0")).unwrap().version_number(), version);
        folder.succeed(major, "language=HIP SOURCE:version -P SOURCE_TO_PREPROCESSOR");
        assert_eq!(folder.text("out0").trim().lines().last(), Some("22"));
    }
}

#[test]
fn clients_that_add_the_device_libraries_themselves() {
    let folder = Folder::with(&[("k.cl", WAVE)]);
    let linked = "isa=@gfx906 language=OPENCL_1_2 SOURCE:k.cl COMPILE_SOURCE_TO_BC flat=finite_only,wavefrontsize64 ADD_DEVICE_LIBRARIES";
    folder.succeed(2, &format!("{linked} LINK_BC_TO_BC"));
    let undefined = folder.run("llvm-nm-22 --undefined-only --just-symbol-name out0").succeeded();
    assert_eq!(undefined, "");
    folder.succeed(2, &format!("isa=@gfx906 BC:out0 {GENERATE_AND_LINK}"));
    assert_wave_runs(&folder);

    // A client may read the libraries, and link them with an LLVM of its own.
    let count = folder.succeed(2, linked).lines().rev().take_while(|line| line.starts_with(' ')).count();
    let files: String = (0..count).map(|index| format!("out{index} ")).collect();
    folder.run(&format!("llvm-link-22 {files} -o linked.bc")).succeeded();
    folder
        .run("clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -O3 linked.bc -o out0")
        .succeeded();
    assert_wave_runs(&folder);
}
