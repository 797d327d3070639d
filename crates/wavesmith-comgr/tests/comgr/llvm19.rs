//! The 2.x library's bitcode, in a client that has an LLVM 19 of its own, as numba-hip does.

use crate::{
    hiprtc::hiprtc,
    support::{Folder, GENERATE_AND_LINK, assert_near},
};
use wavesmith_target::Processor;
use wavesmith_testkit::assert_has;

/// What a tool prints, if it has no complaint. LLVM only warns of debug information or features that it cannot use.
#[track_caller]
fn quietly(folder: &Folder, line: &str) -> String {
    let finished = folder.run(line);
    assert_eq!(finished.stderr, "", "{line}");
    finished.succeeded()
}

/// The module as LLVM 19 prints it. Numba parses that text again.
#[track_caller]
fn read_with_19(folder: &Folder, file: &str) -> String {
    quietly(folder, &format!("opt-19 -passes=verify -S {file} -o read.ll"));
    quietly(folder, "llvm-as-19 read.ll -o read.bc");
    folder.text("read.ll")
}

const HIP: &str = r#"
struct Pair { float sine; short tag : 5; double rest; };
enum class Mode : char { Plain, Scaled };
__device__ __attribute__((noinline)) float2 both(float x) { return {sinf(x), (float)exp((double)x)}; }
__device__ __attribute__((noinline)) void fill(Pair *pairs, unsigned count, const float *from) {
  for (unsigned i = 0; i < count; i++) pairs[i] = {both(from[i]).x, 1, both(from[i]).y};
}
extern "C" __global__ void k(float *x, unsigned count, Mode mode) {
  Pair pairs[8];
  fill(pairs, count, x);
again:
  x[threadIdx.x] = pairs[threadIdx.x].sine + __shfl((float)pairs[threadIdx.x].rest, threadIdx.x);
  if (mode == Mode::Scaled && --count) goto again;
}"#;

#[track_caller]
fn assert_hip_runs(folder: &Folder, file: &str) {
    let printed = folder
        .emulate(&format!("{file} --grid 1 --block 3 --arg f32[]=0,1,2 --arg u32=3 --arg u8=0 --print 0"));
    assert_near(&printed, [0.0, 1.0, 2.0].map(|x: f64| x.sin() + x.exp()));
}

#[test]
fn hiprtcs_bitcode_goes_through_llvm_19_and_back() {
    let folder = Folder::with(&[("k.hip", HIP), ("empty.ll", "target triple = \"amdgcn-amd-amdhsa\"")]);
    quietly(&folder, "opt-19 empty.ll -o empty.bc");
    for flags in [&["-O3"][..], &["-O0", "-g"], &["-O3", "-g", "-ffast-math"]] {
        let words = [&["compile", "k.bc", "k.hip", "-fgpu-rdc", "--offload-arch=gfx1100"], flags].concat();
        hiprtc(&folder, &words).succeeded();
        let text = read_with_19(&folder, "k.bc");
        assert!(!text.contains("\"wavesmith-"), "Numba would copy our marks to its own functions");
        quietly(&folder, "opt-22 -passes=verify k.bc -disable-output");
        quietly(&folder, "llvm-link-19 empty.bc k.bc -o linked.bc");
        quietly(&folder, "opt-19 -O2 linked.bc -o optimised.bc");
        hiprtc(&folder, &["link", "k.so", "optimised.bc"]).succeeded();
        assert_hip_runs(&folder, "k.so");
        quietly(&folder, "llc-19 -mcpu=gfx1100 -filetype=obj --relocation-model=pic optimised.bc -o k.o");
        quietly(&folder, "ld.lld-22 -shared --no-undefined k.o -o k.so");
        assert_hip_runs(&folder, "k.so");
    }
}

#[test]
fn debug_information_keeps_its_sizes_offsets_and_places() {
    let folder = Folder::with(&[("k.hip", HIP)]);
    hiprtc(&folder, &["compile", "k.bc", "k.hip", "-fgpu-rdc", "--offload-arch=gfx90a", "-g", "-O1"])
        .succeeded();
    let text = read_with_19(&folder, "k.bc");
    let node = |name: &str| text.lines().find(|line| line.contains(&format!("name: \"{name}\""))).unwrap();
    assert_has(node("Pair"), &["line: 2, size: 128,"]);
    assert_has(node("tag"), &["size: 5, offset: 32, flags: DIFlagBitField"]);
    assert_has(node("rest"), &["size: 64, offset: 64"]);
    assert_has(node("double"), &["size: 64, encoding: DW_ATE_float"]);
    assert_has(node("again"), &["line: 11"]);
    assert_has(&text, &["#dbg_value("]);
    assert_has(&text, &["!DILocation(line: 10, column: 3"]);
}

#[test]
fn later_steps_give_the_code_that_they_give_without_the_older_form() {
    let opencl = "kernel void k(global float *x, uint n) {
        float own[16];
        for (uint i = 0; i < n; i++) own[i & 15] = pow(x[i], 1.5f);
        x[get_global_id(0)] = own[n & 15];
    }";
    let folder = Folder::with(&[("k.cl", opencl)]);
    for flags in ["-O3", "-O2 -g"] {
        let words = format!(
            "isa=@gfx942 language=OPENCL_2_0 SOURCE:k.cl {flags} -mcode-object-version=5
            COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC LINK_BC_TO_BC {GENERATE_AND_LINK}"
        );
        let [two, three] = [2, 3].map(|major| {
            folder.succeed(major, &words);
            folder.read("out0")
        });
        assert!(two == three, "{flags}");
    }
}

#[test]
fn a_client_that_changes_the_bytes_is_obeyed() {
    let folder = Folder::with(&[("k.cl", "kernel void before(global int *x) { *x = 7; }")]);
    folder.succeed(2, "isa=@gfx906 language=OPENCL_1_2 SOURCE:k.cl COMPILE_SOURCE_TO_BC");
    let mut bitcode = folder.read("out0");
    let name = bitcode.windows(6).position(|word| word == b"before").unwrap();
    bitcode[name..name + 6].copy_from_slice(b"behind");
    folder.write("k.bc", bitcode);
    folder.succeed(2, &format!("isa=@gfx906 BC:k.bc {GENERATE_AND_LINK}"));
    assert_eq!(folder.emulate("out0 --kernel behind --grid 1 --block 1 --arg i32[1] --print 0"), "7");
}

#[test]
fn the_device_libraries_are_readable_alone_and_linked() {
    let folder = Folder::with(&[("k.cl", "kernel void k(global float *x) { *x = exp(*x); }")]);
    let added = "isa=@gfx906 language=OPENCL_1_2 SOURCE:k.cl COMPILE_SOURCE_TO_BC flat=wavefrontsize64 ADD_DEVICE_LIBRARIES";
    let count = folder.succeed(2, added).lines().rev().take_while(|line| line.starts_with(' ')).count();
    let files: String = (0..count).map(|index| format!("out{index} ")).collect();
    // The linker verifies all of each file.
    quietly(&folder, &format!("llvm-link-19 {files} -o linked.bc"));
    quietly(
        &folder,
        "opt-19 -passes=internalize,default<O2> -internalize-public-api-list=k linked.bc -o k.bc",
    );
    folder.succeed(2, &format!("isa=@gfx906 BC:k.bc {GENERATE_AND_LINK}"));
    assert_near(&folder.emulate("out0 --grid 1 --block 1 --arg f32[]=2 --print 0"), [2f64.exp()]);

    folder.succeed(2, &format!("{added} LINK_BC_TO_BC"));
    assert_has(read_with_19(&folder, "out0"), &["@_Z3expf("]);
}

#[test]
fn llvm_19_knows_each_feature_of_each_gpu_that_it_knows() {
    let folder = Folder::with(&[("k.cl", "kernel void k(global float *x) { *x = sin(*x); }")]);
    let known = folder.run("llc-19 -mtriple=amdgcn -mcpu=help /dev/null -o /dev/null").stderr;
    let mut families: Vec<_> = Processor::all().filter(|gpu| known.contains(&format!("  {gpu} "))).collect();
    families.dedup_by_key(|gpu| (gpu.version().major, gpu.version().minor, gpu.has_unified_vgprs()));
    assert!(families.len() > 10);
    for gpu in families.into_iter().filter(|gpu| !gpu.is_generic()) {
        folder.succeed(
            2,
            &format!("isa=@{gpu} language=OPENCL_1_2 SOURCE:k.cl COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC"),
        );
        quietly(&folder, "opt-19 -passes=instcombine<no-verify-fixpoint> out0 -disable-output");
    }
}

/// One of each thing that LLVM 22 has and LLVM 19 lacks. The kernel leaves 5, 1, 30, 40 in a buffer that has
/// 9, 0, 30, 0.
const NEWER_IR: &str = r#"target triple = "amdgcn-amd-amdhsa"
@text = addrspace(1) global i32 0
@address = addrspace(1) global i64 ptrtoaddr (ptr addrspace(1) @text to i64)
declare void @sets_errno(ptr captures(none), ptr captures(address) dead_on_return) memory(errnomem: write)
declare void @leaves_errno() nocreateundeforpoison memory(readwrite, errnomem: none)
declare range(i128 0, 1267650600228229401496703205376) i128 @ranges(i8 range(i8 0, 0), ptr initializes((0, 4), (8, 12)) captures(none))
define internal nofpclass(nan) { float, float } @pair(float %x) noinline {
  %first = insertvalue { float, float } zeroinitializer, float %x, 0
  ret { float, float } %first
}
define amdgpu_kernel void @k(ptr addrspace(1) captures(none) %p) {
  %slot = alloca i32, addrspace(5)
  call void @llvm.lifetime.start(ptr addrspace(5) %slot)
  %old = atomicrmw usub_sat ptr addrspace(1) %p, i32 4 monotonic
  store volatile i32 %old, ptr addrspace(5) %slot
  call void @llvm.lifetime.end(ptr addrspace(5) %slot)
  %float = uitofp i32 %old to float
  %pair = call fast { float, float } @pair(float %float)
  %either = select fast i1 true, { float, float } %pair, { float, float } zeroinitializer
  %part = extractvalue { float, float } %either, 0
  %wide = fpext fast float %part to double
  %whole = fptoui double %wide to i32
  %less = icmp samesign ult i32 %whole, 10
  %address = ptrtoaddr ptr addrspace(1) %p to i64
  %there = icmp ne i64 %address, 0
  %both = and i1 %less, %there
  %one = zext i1 %both to i32
  %second = getelementptr i32, ptr addrspace(1) %p, i32 1
  store i32 %one, ptr addrspace(1) %second
  %third = getelementptr i32, ptr addrspace(1) %p, i32 2
  %loaded = call <2 x i32> @llvm.masked.load(ptr addrspace(1) align 4 %third, <2 x i1> <i1 1, i1 0>, <2 x i32> splat (i32 40))
  call void @llvm.masked.store(<2 x i32> %loaded, ptr addrspace(1) align 4 %third, <2 x i1> splat (i1 1))
  ret void
}
define float @others(ptr addrspace(1) %p, i64 %size, float %x) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 %size, i32 0)
  %loaded = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  %moved = call float @llvm.amdgcn.mov.dpp8.f32(float %loaded, i32 1)
  %most = atomicrmw fmaximum ptr addrspace(1) %p, float %moved monotonic
  %least = call float @llvm.minimumnum.f32(float %most, float %x)
  ret float %least
}"#;

#[test]
fn what_llvm_19_lacks_is_put_in_its_terms() {
    let folder = Folder::with(&[("k.ll", NEWER_IR)]);
    folder.succeed(2, "BC:k.ll LINK_BC_TO_BC");
    let text = read_with_19(&folder, "out0");
    for part in [
        "@sets_errno(ptr nocapture, ptr)",
        "{ memory(write, argmem: none, inaccessiblemem: none) }",
        "{ memory(readwrite) }",
        "range(i128 0, 1267650600228229401496703205376) i128 @ranges(i8, ptr nocapture initializes((0, 4), (8, 12)))",
        "@llvm.lifetime.start.p5(i64 -1, ptr addrspace(5) %slot)",
        "@llvm.masked.load.v2i32.p1(ptr addrspace(1) %third, i32 4, <2 x i1>",
        "@llvm.amdgcn.make.buffer.rsrc.p1(",
    ] {
        assert_has(&text, &[part]);
    }
    // That file is LLVM 19's own work, and has nothing of the original.
    folder.succeed(2, "isa=@gfx1100 BC:read.bc CODEGEN_BC_TO_ASSEMBLY");
    for instruction in ["buffer_load_b32", "dpp8:[1,0,0,0,0,0,0,0]"] {
        assert_has(folder.text("out0"), &[instruction]);
    }
    quietly(&folder, "llvm-extract-19 --func=k --func=pair read.bc -o k.bc");
    folder.succeed(2, &format!("isa=@gfx1100 BC:k.bc {GENERATE_AND_LINK}"));
    assert_eq!(folder.emulate("out0 --grid 1 --block 1 --arg i32[]=9,0,30,0 --print 0"), "5 1 30 40");
}
