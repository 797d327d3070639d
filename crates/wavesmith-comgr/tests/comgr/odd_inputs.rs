//! What the command's tests show of odd inputs holds through comgr's steps too.

use crate::support::{Folder, GENERATE_AND_LINK};
use wavesmith_testkit::assert_has;

/// The odd lanes of four vote, which gives 10, and each takes 2 from that.
const IR: &str = r#"target triple = "amdgpu11.00-amd-amdhsa5.0.0-unknown"
@shared = internal addrspace(3) global i32 poison
@count = alias void (ptr addrspace(1)), ptr @module.count
define internal amdgpu_kernel void @module.count(ptr addrspace(1) %o) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %mask = call i16 @llvm.amdgcn.ballot.i16(i1 %odd)
  %wide = zext i16 %mask to i32
  store volatile i32 %wide, ptr addrspace(3) @shared
  %old = atomicrmw usub_sat ptr addrspace(3) @shared, i32 2 seq_cst
  call void @llvm.amdgcn.s.barrier()
  %left = load volatile i32, ptr addrspace(3) @shared
  store i32 %left, ptr addrspace(1) %o
  ret void
}"#;

#[test]
fn ir_with_a_newer_triple_an_alias_and_rare_operations_runs() {
    let folder = Folder::with(&[("k.ll", IR)]);
    folder.run("llvm-as-22 k.ll").succeeded();
    for major in [2, 3] {
        for words in [
            format!("BC:k.bc LINK_BC_TO_BC isa=@gfx1100 {}", GENERATE_AND_LINK.replace("-O3", "-O0")),
            format!("isa=@gfx1100 language=LLVM_IR SOURCE:k.ll COMPILE_SOURCE_TO_BC {GENERATE_AND_LINK}"),
            "language=LLVM_IR SOURCE:k.ll COMPILE_SOURCE_TO_EXECUTABLE".into(),
        ] {
            folder.succeed(major, &words);
            assert_eq!(
                folder.emulate("out0 --kernel count --grid 1 --block 4 --arg i32[1] --print 0"),
                "2",
                "{words}"
            );
        }
        let log = folder.fail(major, "BC:k.bc LINK_BC_TO_BC isa=@gfx942 CODEGEN_BC_TO_RELOCATABLE", "ERROR");
        assert_has(&log, &["is for gfx1100, but the build is for gfx942"]);
    }
}

#[test]
fn the_log_has_the_same_explanations() {
    let folder = Folder::with(&[
        ("wide.ll", "define fp128 @f(fp128 %x) {\n %y = fmul fp128 %x, %x\n ret fp128 %y\n}"),
        ("newer.ll", "define void @f() nooutline { ret void }"),
        (
            "k.s",
            ".amdhsa_kernel k\n.amdhsa_reserve_xnack_mask 0\n.amdhsa_next_free_vgpr 1\n.end_amdhsa_kernel\n",
        ),
        ("k.hip", "__attribute__((global)) void k(long *x, __int128 y) { *x = y; }"),
    ]);
    for major in [2, 3] {
        for (words, said) in [
            ("SOURCE:wide.ll COMPILE_SOURCE_TO_BC CODEGEN_BC_TO_RELOCATABLE", "fp128, and this uses fmul"),
            ("SOURCE:newer.ll COMPILE_SOURCE_TO_BC", "from a newer LLVM"),
            ("SOURCE:k.s ASSEMBLE_SOURCE_TO_RELOCATABLE", "use gfx90a:xnack-"),
        ] {
            let log = folder.fail(major, &format!("isa=@gfx90a language=LLVM_IR {words}"), "ERROR");
            assert_has(&log, &[said]);
            assert_has(&log, &["1 error generated"]);
        }
        folder.succeed(
            major,
            &format!("isa=@gfx90a language=HIP SOURCE:k.hip COMPILE_SOURCE_TO_BC {GENERATE_AND_LINK}"),
        );
        assert_has(folder.text("log"), &["128-bit integer at offset 8"]);
    }
}
