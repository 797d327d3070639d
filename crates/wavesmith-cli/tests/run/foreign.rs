//! Executables from Clang and lld, with no part of Wavesmith's compiler or linker in them.

use crate::support::*;
use wavesmith::run::{Argument, Launch};
use wavesmith_testkit::{Scratch, installed};

fn from_clang(name: &str, source: &str, flags: &str) -> Vec<u8> {
    let (scratch, libraries) = (Scratch::new(), installed("device-libs"));
    scratch.write(name, source);
    scratch
        .run(&format!("clang-22 -c {name} -o k.o --rocm-device-lib-path={} {flags}", libraries.display()))
        .succeeded();
    scratch.run("ld.lld-22 -shared --no-undefined k.o -o k.hsaco").succeeded();
    scratch.read("k.hsaco")
}

#[test]
fn opencl_with_amds_libraries_runs_on_every_generation() {
    let source = "constant float weights[] = {1, 2, 4};
    __attribute__((noinline)) float weighted(private float *values, int i) { return values[i] * weights[i]; }
    kernel void k(global float *x) {
        local float shared[64];
        float own[] = {3, 5, 7};
        int me = get_local_id(0);
        shared[me] = exp2(x[get_global_id(0)]) + weighted(own, me % 3);
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = shared[get_local_size(0) - 1 - me];
    }";
    let expected: Vec<_> =
        (0..128).map(|item| 63 - item % 64).map(|other| 8.0 + [3.0, 10.0, 28.0][other % 3]).collect();
    for (turn, gpu) in GPUS.iter().enumerate() {
        let (level, version) = (turn % 4, 4 + turn % 3);
        let flags =
            format!("--target=amdgcn-amd-amdhsa -mcpu={gpu} -O{level} -mcode-object-version={version}");
        let mut x = [3f32; 128];
        let launch = Launch::new().grid([2]).block([64]).arg(Argument::buffer(&mut x));
        run(&from_clang("k.cl", source, &flags), launch).completed();
        assert_eq!(x[..], expected, "{flags}");
    }
}

#[test]
fn hip_with_virtual_calls_prints_through_both_transports() {
    let source = r#"#define DEVICE __attribute__((device))
    extern "C" DEVICE int printf(const char *, ...);
    struct Shape { DEVICE virtual int sides() { return 0; } };
    struct Square : Shape { DEVICE int sides() override { return 4; } };
    __attribute__((global)) void k() {
        Shape round;
        Square square;
        Shape *volatile shape = __builtin_amdgcn_workitem_id_x() ? &square : &round;
        printf("%s %d\n", "sides", shape->sides());
    }"#;
    for flags in ["gfx942 -O0 -mprintf-kind=hostcall", "gfx1100 -O2 -mprintf-kind=buffered"] {
        let (scratch, libraries) = (Scratch::new(), installed("device-libs"));
        let device_only = "--offload-device-only --no-gpu-bundle-output -nogpuinc";
        let flags =
            format!("{device_only} --rocm-device-lib-path={} --offload-arch={flags}", libraries.display());
        scratch.write("k.hip", source).run(&format!("clang-22 k.hip -o k.hsaco {flags}")).succeeded();
        let ran = run(&scratch.read("k.hsaco"), Launch::new().block([2]));
        ran.completed();
        assert_eq!(ran.stdout, "sides 0\nsides 4\n", "{flags}");
    }
}

/// Philox4x32-10 with a key of zero, as Salmon, Moraes, Dror and Shaw define it.
fn philox(counter: u32) -> [u32; 4] {
    (0..10u32).fold([counter, 0, 0, 0], |[a, b, c, d], round| {
        let key = [0x9e37_79b9u32, 0xbb67_ae85].map(|step| step.wrapping_mul(round));
        let (first, second) = (u64::from(a) * 0xd251_1f53, u64::from(c) * 0xcd9e_8d57);
        [(second >> 32) as u32 ^ b ^ key[0], second as u32, (first >> 32) as u32 ^ d ^ key[1], first as u32]
    })
}

#[test]
fn a_kernel_inside_debians_rocrand_library_gives_philoxs_numbers() {
    let kernel = "_ZN12rocrand_host6detailL15generate_kernelIj20uniform_distributionIjEEEvNS0_27philox4x32_10_device_engineEPT_mT0_";
    let library = installed("librocrand").join("librocrand.so.1");
    let expected: Vec<_> = (0..1000).flat_map(philox).map(|number| number.to_string()).collect();
    for gpu in ["gfx803", "gfx906:xnack-", "gfx90a:xnack+", "gfx1030"] {
        let line = format!(
            "wavesmith run {} --arch {gpu} --kernel {kernel} --grid 2 --block 256 \
             --arg u64=0,0,0,0,0,0 --arg u32[4000] --arg u64=4000 --arg u8=0 --print 1",
            library.display()
        );
        assert!(Scratch::new().run(&line).succeeded().trim_end() == expected.join(" "), "{gpu}");
    }
}
