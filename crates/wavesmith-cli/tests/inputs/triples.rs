use crate::support::{build, compile, on_each_route, only_error, run};
use wavesmith::Emit;
use wavesmith_object::CodeObject;
use wavesmith_testkit::{Scratch, assert_has};

const KERNEL: &str = "define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  store i32 7, ptr addrspace(1) %p
  ret void
}";

fn ir(triple: &str) -> String {
    format!("target triple = \"{triple}\"\n{KERNEL}")
}

fn target_of(code: &[u8]) -> String {
    CodeObject::parse(code).unwrap().target().unwrap().to_string()
}

#[test]
fn each_spelling_builds_as_text_and_as_bitcode() {
    for (triple, gpu) in [
        ("amdgcn-amd-amdhsa5.0.0-unknown", "gfx942"),
        ("amdgcn-amd-amdhsa-llvm", "gfx1100"),
        ("amdgpu-amd-amdhsa", "gfx803"),
        ("amdgpu9.42-amd-amdhsa", "gfx942:xnack-"),
        ("amdgpu9.0a-amd-amdhsa5.0.0-unknown", "gfx90a"),
        ("amdgpu11-amd-amdhsa", "gfx1151"),
        ("amdgpu8-amd-amdhsa", "gfx803"),
    ] {
        let scratch = Scratch::new();
        scratch.write("k.ll", ir(triple)).run("llvm-as-22 k.ll").succeeded();
        let from_bitcode = compile(&build(gpu, "k.bc", scratch.read("k.bc"))).bytes;
        for code in on_each_route(gpu, "k.ll", &ir(triple)).into_iter().chain([from_bitcode]) {
            assert_eq!((run(&code, "k", 1, &[0]), target_of(&code)), (vec![7], gpu.into()), "{triple}");
        }
    }
}

#[test]
fn the_gpu_in_a_triple_is_enough_and_outlives_a_link() {
    let source = ir("amdgpu10.31-amd-amdhsa");
    assert_eq!(target_of(&compile(&build("any", "k.ll", &*source)).bytes), "gfx1031");
    let linked =
        compile(&build("any -Xclang -disable-llvm-passes -nogpulib", "k.ll", source).emit(Emit::Bitcode));
    assert_eq!(target_of(&compile(&build("any", "k.bc", &*linked.bytes)).bytes), "gfx1031");
    assert_has(only_error(&build("gfx942", "k.bc", linked.bytes)), &["gfx1031", "gfx942"]);
    assert_eq!(
        target_of(&compile(&build("any --target=amdgpu9.50-amd-amdhsa", "k.ll", KERNEL)).bytes),
        "gfx950"
    );
}

#[test]
fn a_triple_for_something_else_is_refused() {
    for (triple, said) in [
        ("amdgpu9.42-amd-amdhsa", "'k.ll' is for gfx942, but the build is for gfx1100"),
        ("amdgpu9.4-amd-amdhsa", "'k.ll' is for gfx9-4-generic, but the build is for gfx1100"),
        ("amdgpu12.5-amd-amdhsa", "'k.ll' is for another family of GPUs"),
        ("amdgpu13.10-amd-amdhsa", "unknown GPU 'gfx1310'"),
        ("amdgpu11.00-amd-amdpal", "this IR is for another machine"),
    ] {
        assert_has(only_error(&build("gfx1100", "k.ll", ir(triple))), &[said]);
    }
}

#[test]
fn assembly_may_name_its_target_as_llvm_23_does() {
    let ours = compile(&build("gfx942:xnack-", "k.ll", KERNEL).emit(Emit::Assembly)).bytes;
    let ours = String::from_utf8(ours).unwrap();
    assert_eq!(ours.matches("amdgcn-amd-amdhsa--gfx942").count(), 2);
    let theirs = ours.replace("amdgcn-amd-amdhsa--", "amdgpu9.42-amd-amdhsa-unknown-");
    assert_eq!(compile(&build("any", "k.s", theirs)).bytes, compile(&build("any", "k.s", ours)).bytes);
}
