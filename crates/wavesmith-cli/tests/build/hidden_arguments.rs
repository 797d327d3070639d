//! Kernels ask only for the hidden arguments that they use.

use crate::support::*;
use wavesmith::{Emit, run::Launch};

const SERVICES: [&str; 5] = [
    "hidden_hostcall_buffer",
    "hidden_heap_v1",
    "hidden_multigrid_sync_arg",
    "hidden_default_queue",
    "hidden_completion_action",
];
const LEVELS: [&str; 3] = ["-O0", "-O1", "-O3"];

fn services(code: &[u8], name: &str) -> Vec<&'static str> {
    let hidden = kernel(code, name).hidden_arguments;
    SERVICES.into_iter().filter(|service| hidden.iter().any(|argument| argument.kind == *service)).collect()
}

#[test]
fn a_kernel_that_uses_no_service_asks_for_none() {
    let sources = [
        ("k.cl", "kernel void k(void) {}"),
        ("k.cl", "kernel void k(global int *p) { p[get_global_id(0)] = get_num_groups(0); }"),
        ("k.hip", "extern \"C\" __global__ void k() {}"),
        ("k.hip", "extern \"C\" __global__ void k(int *p) { p[threadIdx.x] = gridDim.x; }"),
        ("k.ll", "define amdgpu_kernel void @k() {\n ret void\n}"),
        ("k.ll", "define amdgpu_kernel void @k() noinline optnone {\n ret void\n}"),
    ];
    for (name, source) in sources {
        for level in LEVELS {
            assert_eq!(
                services(&build(name, source).flags(level).bytes(), "k"),
                [""; 0],
                "{source} at {level}"
            );
        }
    }
}

#[test]
fn each_kernel_asks_for_its_own() {
    let source = r#"extern "C" {
        __global__ void quiet(int *p) { *p = 1; }
        __global__ void prints() { printf("x"); }
        __global__ void allocates(void **p) { *p = malloc(8); } }"#;
    for level in ["-O0", "-O3"] {
        let code = build("k.hip", source).flags(level).bytes();
        assert_eq!(services(&code, "quiet"), [""; 0]);
        assert_eq!(services(&code, "prints"), ["hidden_hostcall_buffer"]);
        assert_eq!(services(&code, "allocates"), ["hidden_hostcall_buffer", "hidden_heap_v1"]);
    }
}

#[test]
fn a_hip_kernel_never_lists_the_enqueue_arguments() {
    let source = r#"extern "C" { __device__ void unknown(); __global__ void k(void (*pointer)()) { unknown(); pointer(); } }"#;
    for level in LEVELS {
        let direct = build("k.hip", source).flags(level).emitted(Emit::Object);
        let bitcode = build("k.hip", source).flags(level).emitted(Emit::Bitcode);
        for object in [direct, link(&[("k.bc", &bitcode)]).flags(level).emitted(Emit::Object)] {
            assert_eq!(services(&object, "k"), SERVICES[..3], "{level}");
        }
    }
}

#[test]
fn an_opencl_kernel_that_enqueues_keeps_its_arguments_and_handle() {
    let source = "kernel void k(global int *p) {
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *p = 1; });
    }";
    for level in LEVELS {
        let code = build("k.cl", source).flags("-cl-std=CL2.0").flags(level).bytes();
        assert!(services(&code, "k").ends_with(&SERVICES[3..]), "{level}");
        let notes = shown_by("llvm-readelf-22 --notes", &code);
        let handle = notes
            .lines()
            .find_map(|line| line.trim().strip_prefix(".device_enqueue_symbol:"))
            .unwrap()
            .trim();
        assert_mentions(&shown_by("llvm-nm-22 --dynamic --defined-only", &code), &[handle]);
    }
}

#[test]
fn what_was_inferred_before_a_later_link_is_inferred_again() {
    let caller =
        r#"extern "C" { __device__ __attribute__((weak)) void hook() {} __global__ void k() { hook(); } }"#;
    let stale = r#"declare void @hook()
        define amdgpu_kernel void @k() "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-workitem-id-x" {
          call void @hook()
          ret void
        }"#;
    let hook = br#"extern "C" __device__ void hook() { printf("lane %d\n", (int)threadIdx.x); }"#;
    for (name, first) in [("k.bc", build("k.hip", caller).emitted(Emit::Bitcode)), ("k.ll", stale.into())] {
        for level in ["-O0", "-O3"] {
            let code = link(&[(name, &first), ("hook.hip", hook)]).flags(level).bytes();
            assert_eq!(printed(&code, Launch::new().block([2])), ("lane 0\nlane 1\n".into(), None));
        }
    }
}
