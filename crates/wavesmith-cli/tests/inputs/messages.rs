use crate::support::{build, compile, only_error, run};
use wavesmith::Emit;
use wavesmith_testkit::{Scratch, assert_has};

/// A kernel in which `body` makes `%r`, of type `result`, from `%a` and `%b` of type `of` and the double `%d`.
fn computing(of: &str, body: &str, result: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
          %a = load volatile {of}, ptr addrspace(1) %p
          %b = load volatile {of}, ptr addrspace(1) %p
          %d = load volatile double, ptr addrspace(1) %p
          {body}
          store {result} %r, ptr addrspace(1) %p
          ret void
        }}"
    )
}

#[test]
fn arithmetic_on_wide_floats_is_refused_by_name() {
    for (of, body, result, said) in [
        (
            "fp128",
            "%s = fmul fp128 %a, %b\n%r = fadd fp128 %s, %b",
            "fp128",
            "fp128, and this uses fmul, fadd",
        ),
        ("fp128", "%r = fpext double %d to fp128", "fp128", "fp128, and this uses fpext"),
        ("fp128", "%r = fptosi fp128 %a to i32", "i32", "fp128, and this uses fptosi"),
        ("fp128", "%r = fcmp olt fp128 %a, %b", "i1", "fp128, and this uses fcmp"),
        ("fp128", "%r = call fp128 @llvm.sqrt(fp128 %a)", "fp128", "fp128, and this uses llvm.sqrt"),
        ("fp128", "%r = call fp128 @llvm.sin(fp128 %a)", "fp128", "fp128, and this uses llvm.sin"),
        ("<2 x fp128>", "%r = fdiv <2 x fp128> %a, %b", "<2 x fp128>", "fp128, and this uses fdiv"),
        ("x86_fp80", "%r = fsub x86_fp80 %a, %b", "x86_fp80", "x86_fp80, and this uses fsub"),
    ] {
        for gpu in ["gfx942", "gfx1100 -O0"] {
            let text = build(gpu, "k.ll", computing(of, body, result));
            assert_has(only_error(&text), &["k.ll: error: in 'k'", said]);
            let bitcode = compile(&text.emit(Emit::Bitcode)).bytes;
            assert_has(only_error(&build(gpu, "k.bc", bitcode)), &[said]);
        }
    }
}

#[test]
fn wide_floats_can_still_be_moved_and_negated() {
    let body = "%size = call fp128 @llvm.fabs(fp128 %a)\n%r = fneg fp128 %size";
    let code = compile(&build("gfx942", "k.ll", computing("fp128", body, "fp128"))).bytes;
    assert_eq!(run(&code, "k", 1, &[0x3fff_u128 << 112 | 5]), [0xbfff << 112 | 5]);
}

#[test]
fn text_from_a_newer_llvm_is_called_that() {
    for (text, word) in [
        ("declare void @f() #0\nattributes #0 = { denormal_fpenv(float: preservesign) }", "denormal_fpenv"),
        ("declare void @f() #0\nattributes #0 = { nounwind nooutline }", "nooutline"),
        ("define void @f() flatten { ret void }", "flatten"),
        ("declare void @f(ptr dead_on_return(4))", "dead_on_return"),
        ("declare void @f(b32)", "b32"),
        ("@x = global float f0x3f800000", "f0x3f800000"),
        ("@x = global float -inf", "inf"),
        ("declare void @f() #0\nattributes #0 = { from_the_future }", "from_the_future"),
        ("!0 = !{!\"clang version 24.0.0\"}\n!1 = !DIFuture()", "DIFuture"),
    ] {
        assert_has(only_error(&build("gfx942", "k.ll", text)), &["from a newer LLVM", word]);
    }
    assert!(!only_error(&build("gfx942", "k.ll", "define void @f() { rte void }")).contains("newer"));
    let call = "declare double @llvm.amdgcn.future(double)\n".to_owned()
        + &computing("i32", "%r = call double @llvm.amdgcn.future(double %d)", "double");
    assert_has(
        only_error(&build("gfx942", "k.ll", call)),
        &["no intrinsic 'llvm.amdgcn.future'", "newer LLVM"],
    );
}

#[test]
fn bitcode_from_a_newer_llvm_is_called_that() {
    let scratch = Scratch::new();
    scratch.write("k.ll", computing("i32", "%r = add i32 %a, %b", "i32")).run("llvm-as-22 k.ll").succeeded();
    let mut bitcode = scratch.read("k.bc");
    bitcode.truncate(200);
    assert!(!only_error(&build("gfx942", "k.bc", &*bitcode)).contains("newer LLVM"));
    // The first block names the producer, six bits to a letter, in which '2' is 54 and '3' is 55.
    let bit = |at: usize| u64::from(bitcode[at / 8] >> (at % 8) & 1);
    let letters = |at: usize| (0..18).map(|index| bit(at + index) << index).sum::<u64>();
    let version = (96..256).find(|at| letters(*at) == 54 | 54 << 6 | 62 << 12).unwrap();
    bitcode[(version + 6) / 8] |= 1 << ((version + 6) % 8);
    assert_has(only_error(&build("gfx942", "k.bc", bitcode)), &["from a newer LLVM, version 23"]);
}

#[test]
fn a_128_bit_argument_keeps_clangs_offset_with_a_warning() {
    let hip = |parameters| {
        format!(
            "struct S {{ __int128 x; }}; struct U {{ __int128 x, y; }}; struct T {{ int a[3]; }};\n__global__ void k({parameters}) {{}}"
        )
    };
    for (name, source, warning) in [
        ("k.hip", hip("long *, __int128"), Some("argument 2 is a 128-bit integer at offset 8")),
        ("k.hip", hip("T, long, unsigned __int128"), Some("argument 3 is a 128-bit integer at offset 24")),
        ("k.hip", hip("long *, S"), Some("argument 2 is a 128-bit integer at offset 8")),
        ("k.cl", "kernel void k(char c, __int128 x) {}".into(), Some("offset 8")),
        ("k.ll", "define amdgpu_kernel void @k(i32, i128) { ret void }".into(), Some("offset 8")),
        ("k.hip", hip("__int128, long *"), None),
        ("k.hip", hip("T, __int128"), None),
        ("k.hip", hip("long *, U, __int128"), None),
    ] {
        let said = |flags| compile(&build(flags, name, &*source)).diagnostics;
        let warnings: String = said("gfx90a").iter().map(ToString::to_string).collect();
        assert_eq!(warnings.is_empty(), warning.is_none(), "{source}: {warnings}");
        assert_has(&warnings, warning.as_slice());
        assert_eq!(said("gfx90a -w"), []);
    }

    let scratch = Scratch::new();
    scratch.write("k.hip", "__attribute__((global)) void k(long *, __int128) {}");
    let clang = "clang-22 --offload-arch=gfx90a --offload-device-only -nogpuinc -nogpulib -O3 -S k.hip -o -";
    let offsets = |command| {
        let text = scratch.run(command).succeeded();
        text.lines()
            .filter_map(|line| line.split_once(".offset:"))
            .map(|(_, at)| at.trim().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(offsets("wavesmith build k.hip --arch gfx90a --emit asm -o -"), offsets(clang));
    assert_eq!(offsets(clang), ["0", "8"]);
}
