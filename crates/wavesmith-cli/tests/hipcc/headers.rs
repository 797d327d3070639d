//! Which headers `wavesmith build` gives HIP source.

use wavesmith::{Build, Input, gather::Gatherer};
use wavesmith_testkit::{Finished, Scratch, compiler, installed};

const RUN: &str = "wavesmith run k.hip --arch gfx90a --grid 1 --block 1 --print 0";
/// A root with nothing in it stands for a machine with no C++ headers.
const BARE_MACHINE: &str = "--sysroot=/nonexistent";

/// It stops the preprocessor as soon as the answer is known.
const PROBE: &str =
    "#ifdef __WAVESMITH_HIP_RUNTIME_H\n#include <got light>\n#else\n#include <got full>\n#endif\n";

fn gets_full_headers(scratch: &Scratch, source: &str, flags: &str) -> bool {
    scratch.write("k.hip", format!("{PROBE}{source}\n"));
    let error = scratch.run(&format!("wavesmith build k.hip --arch gfx942 -E {flags}")).failed(1);
    assert!(
        error.contains("'got light' file not found") != error.contains("'got full' file not found"),
        "{error}"
    );
    error.contains("'got full' file not found")
}

#[test]
fn what_only_the_full_headers_have_chooses_them() {
    let scratch = Scratch::new();
    scratch.write("sub/outer.h", "#include \"inner.h\"").write("sub/inner.h", "#include <mutex>");
    for (source, flags) in [
        ("int main(int, char **words) { return atoi(words[1]); }", ""),
        ("auto now = std::chrono::steady_clock::now();", ""),
        ("void f(const hipStream_t);", ""),
        ("enum { own = hipSuccess };", ""),
        ("void f() { k<<<1, 1>>>(); }", ""),
        ("void f() { return hipDeviceSynchronize(); }", ""),
        ("__global__ void k(hipTextureObject_t t) {}", ""),
        ("int sum = __reduce_add_sync(~0ul, 1);", ""),
        ("void *f() { return fopen(\"a\", \"r\"); }", ""),
        ("#include <iostream>", ""),
        ("#include <unistd.h>", ""),
        ("#include \"hip/hip_fp8.h\"", ""),
        ("#include \"sub/outer.h\"", ""),
        ("#include <outer.h>", "-isystem sub"),
        ("", "-include sub/outer.h"),
        ("#define GO(k) k<<<1, 1>>>()\n#define TWICE(k) GO(k), GO(k)\nvoid f() { TWICE(k); }", ""),
        ("#ifdef TEST\nhipError_t e;\n#endif", "-DTEST"),
        ("#if LEVEL > 1\n#include <iostream>\n#endif", "-DLEVEL=2"),
        ("#if __cplusplus >= 202002L && __gfx942__\n#include <barrier>\n#endif", "-std=c++20"),
        ("STATUS e;", "-DSTATUS=hipError_t"),
        ("#if HIP_VERSION >= 60200000\n#include <hip/hip_fp8.h>\n#endif", ""),
        ("", "--hip-headers=full"),
    ] {
        assert!(gets_full_headers(&scratch, source, flags), "{source} {flags}");
    }
}

#[test]
fn device_code_keeps_the_light_headers() {
    let scratch = Scratch::new();
    scratch.write("own/iostream", "").write("loop.h", "#include \"loop.h\"");
    for (source, flags) in [
        (
            "#include <hip/hip_runtime.h>\n#include <hip/hip_fp16.h>\n#include <vector>\n#include <stdio.h>",
            "",
        ),
        ("// int main() { k<<<1, 1>>>(); }\nauto text = R\"(\n#include <iostream>\n)\" \"hipMalloc\";", ""),
        ("int x = hipThreadIdx_x + hipCrealf(z) + hipOfOurOwn, main_part; hipFloatComplex z;", ""),
        ("template <> S operator<<<int>(S, int);", ""),
        ("int main() {}", ""),
        ("#ifdef TEST\nhipError_t e;\n#endif", "-DTEST -UTEST"),
        ("#ifndef _A_H_\n#define DEBUG 0\n#endif\n#if DEBUG\n#include <iostream>\n#endif", ""),
        ("#if LEVEL > 1\n#include <iostream>\n#endif", "-DLEVEL"),
        ("#if __cplusplus >= 202002L || defined(__gfx950__)\n#include <barrier>\n#endif", ""),
        ("#if __has_include(<iostream>)\n#include <iostream>\n#endif", ""),
        ("enum hipError_t { hipSuccess = 0, hipErrorUnknown }; using hipStream_t = void *;", ""),
        ("int hipConfigureCall(dim3, dim3); void f() { k<<<1, 1>>>(); }", ""),
        ("struct S { S() : time(0) {} float time; };", ""),
        ("#ifndef __HIP_DEVICE_COMPILE__\n#include <iostream>\n#endif", ""),
        ("#if 0\n#include <iostream>\n#elif defined(__AMDGCN__)\n#else\nhipError_t e;\n#endif", ""),
        ("#if UNKNOWN > 1\n#include <cuda_runtime.h>\n#endif", ""),
        ("#define CHECK(call) if (call != hipSuccess) abort()", ""),
        ("typedef int hipError_t; hipError_t e; int __smid() { return 0; } int id = __smid();", ""),
        ("int atoi(char *); int f(S s) { exit: return s.exit() + atoi(0); }", ""),
        ("#include <iostream>", "-I own"),
        ("#include \"loop.h\"", ""),
        ("hipError_t e;", "--hip-headers=light"),
        ("hipError_t e;", "-nostdinc++"),
        ("hipError_t e;", BARE_MACHINE),
    ] {
        assert!(!gets_full_headers(&scratch, source, flags), "{source} {flags}");
    }
}

/// Only the built-in C++ library can sort on the device.
#[test]
fn host_code_that_the_light_headers_can_build_keeps_them() {
    let kernel = "#include <hip/hip_runtime.h>\n#include <algorithm>\n#include <cstdio>\n#include <vector>\n\
                  __global__ void k(int *x) { std::sort(x, x + 3); }\n";
    let launch = "clock_t start; int main() { int *x; if (hipMalloc(&x, 12) == hipSuccess) k<<<1, 1>>>(x); }";
    let hip_7 = installed("hip").canonicalize().unwrap().with_file_name("");
    for (host, flags) in [
        ("int main() { std::vector<int> v(3); printf(\"%d\", v[0]); }", String::new()),
        (launch, format!("-isystem {}", installed("hip-headers").display())),
        (launch, format!("-isystem {}", hip_7.display())),
    ] {
        let scratch = Scratch::new();
        scratch.write("k.hip", format!("{kernel}{host}"));
        assert_eq!(scratch.run(&format!("{RUN} --arg i32[]=3,1,2 {flags}")).succeeded(), "1 2 3\n");
        scratch.write("k.hip", "#include <iostream>");
        scratch.run(&format!("wavesmith build k.hip --arch gfx90a -E -o k.i {flags}")).succeeded();
    }
}

#[test]
fn a_file_with_host_code_and_all_of_hips_types_runs() {
    let source = r#"
        #define HIP_DISABLE_WARP_SYNC_BUILTINS
        #include <hip/hip_runtime.h>
        #include <hip/hip_bfloat16.h>
        #include <hip/hip_cooperative_groups.h>
        #include <hip/hip_fp8.h>
        #include <iostream>
        #include <mutex>
        // This would clash if the header had come before the macro.
        __device__ void __syncwarp() {}
        [[maybe_unused]] __device__ float texel(hipTextureObject_t t) { return tex1Dfetch<float>(t, 0); }
        __global__ void k(float *x) {
          x[0] = hip_bfloat16(x[0]);
          x[1] = __hip_fp8_e4m3_fnuz(x[1]);
          x[2] = cooperative_groups::this_thread_block().size() + (HIP_VERSION >= 70200000);
        }
        int main() {
          float *x;
          if (hipMalloc(&x, 12) != hipSuccess) std::cerr << "no memory\n";
          k<<<1, 1>>>(x);
        }"#;
    // bfloat16 has 8 significant bits, and this fp8 has 4.
    let printed =
        Scratch::new().write("k.hip", source).run(&format!("{RUN} --arg f32[]=257,17,0")).succeeded();
    assert_eq!(printed, "256 16 2\n");
}

#[test]
fn hips_header_is_there_unasked_with_both() {
    let kernel = "__global__ void k(int *x) { *x = blockDim.x + (HIP_VERSION >= 70200000); }\n";
    for (more, flags) in [("", ""), ("", BARE_MACHINE), ("int main() { k<<<1, 1>>>(0); }", "")] {
        let scratch = Scratch::new();
        scratch.write("k.hip", format!("{kernel}{more}"));
        assert_eq!(scratch.run(&format!("{RUN} --arg i32[1] {flags}")).succeeded(), "2\n");
    }
}

#[test]
fn a_named_rocm_wins_and_is_not_mixed_with_ours() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("rocm")).unwrap();
    std::os::unix::fs::symlink(installed("hip-headers"), scratch.path("rocm/include")).unwrap();
    scratch.write("k.hip", "#include <hip/hip_runtime.h>\nmajor HIP_VERSION_MAJOR\n#if __has_include(<hip/hip_fp4.h>)\nfp4\n#endif");
    let ending = |flags: &str| {
        let text = scratch.run(&format!("wavesmith build k.hip --arch gfx90a -E -P {flags}")).succeeded();
        text.rsplit_once("major").unwrap().1.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let header = String::from_utf8(scratch.read("rocm/include/hip/hip_version.h")).unwrap();
    let theirs = header.lines().find_map(|line| line.strip_prefix("#define HIP_VERSION_MAJOR ")).unwrap();
    for flags in ["--rocm-path=rocm", "--hip-path=rocm", "-isystem rocm/include"] {
        assert_eq!(ending(flags), theirs, "{flags}");
    }
    assert_ne!(ending("--rocm-path=absent"), theirs);
    assert!(ending("--hip-headers=full").ends_with("fp4"));
}

#[test]
fn a_failure_says_what_is_missing() {
    let scratch = Scratch::new();
    scratch
        .write("k.hip", "#include <iostream>")
        .write("rare.hip", "__global__ void k() { __named_sync(); }")
        .write("host.hip", "#include <cstdlib>\nint main() { return mblen(0, 0); }");
    for (line, expected) in [
        (format!("wavesmith build k.hip --arch gfx90a {BARE_MACHINE}"), "without the host's C++ headers"),
        (format!("wavesmith hipcc -c k.hip {BARE_MACHINE}"), "need the host's C++ headers"),
        ("wavesmith build rare.hip --arch gfx90a".into(), "--hip-headers=full"),
        ("wavesmith build host.hip --arch gfx90a".into(), "--hip-headers=full"),
        ("wavesmith build k.hip --arch gfx90a --hip-headers=all".into(), "use light, full"),
    ] {
        let error = scratch.run(&line).stderr;
        assert!(error.contains(expected), "{line}: {error}");
    }
}

/// A machine in a folder, whose C and C++ headers are the host's but for `<local.h>`.
fn machine() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("root/usr/local/include/local.h", "#define VALUE 1");
    std::os::unix::fs::symlink("/usr/include", scratch.path("root/usr/include")).unwrap();
    scratch
}

const USES_LOCAL: &str = "#include <local.h>\nextern \"C\" __global__ void k(int *x) { *x = VALUE; }";

#[test]
fn the_cache_and_the_depfile_follow_the_hosts_headers() {
    let scratch = machine();
    scratch.write("k.hip", USES_LOCAL);
    let build = || {
        let mut command = scratch.command("wavesmith");
        command.env("WAVESMITH_CACHE", "1").env("WAVESMITH_CACHE_DIR", scratch.path("cache"));
        let built =
            Finished::of(command.args("build k.hip --arch gfx942 --sysroot=root -MD --timings".split(' ')));
        let value =
            scratch.run("wavesmith run k.hsaco --grid 1 --block 1 --print 0 --arg i32[1]").succeeded();
        (value, built.stderr.contains("front end"))
    };
    assert_eq!([build(), build()], [("1\n".into(), true), ("1\n".into(), false)]);
    scratch.write("root/usr/local/include/local.h", "#define VALUE 2");
    assert_eq!(build(), ("2\n".into(), true));
    let rule = String::from_utf8(scratch.read("k.d")).unwrap();
    assert!(
        rule.contains("root/usr/local/include/local.h") && rule.contains("/cmath") && !rule.contains("hip_")
    );
}

#[test]
fn a_gathered_build_takes_the_hosts_headers_along() {
    let scratch = machine();
    let build = |source: &str| {
        let build = Build::new("gfx942".parse().unwrap()).input(Input::hip("k.hip", source));
        build.options(["--sysroot=root"]).working_dir(scratch.path(""))
    };
    // These two name the same files, so only the first is looked into.
    let (light, full) =
        (build("__global__ void k() {}"), build("__global__ void k() {} int main() { k<<<1, 1>>>(); }"));
    let mut gatherer = Gatherer::new();
    gatherer.gather(compiler(), &light);
    let (gathered, mut absent) = (gatherer.gather(compiler(), &full), Vec::new());
    let _ = compiler().build_noting_absent(&gathered.seal(full.clone()), &mut absent);
    assert!(gathered.lacks_any(absent));
    gathered.build_again(compiler(), &full).unwrap();

    let local = build(USES_LOCAL);
    let (expected, gathered) = (compiler().build(&local).unwrap().bytes, gatherer.gather(compiler(), &local));
    drop(scratch);
    assert!(compiler().build(&gathered.seal(local)).unwrap().bytes == expected);
}
