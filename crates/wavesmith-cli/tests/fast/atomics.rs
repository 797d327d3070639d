//! An atomic is one instruction only where LLVM trusts that instruction, and a compare-and-swap loop elsewhere.

use crate::support::*;

const OPERATIONS: [(&str, &str); 14] = [
    ("xchg", "i64"),
    ("add", "i32"),
    ("sub", "i32"),
    ("and", "i32"),
    ("nand", "i32"),
    ("or", "i64"),
    ("umax", "i32"),
    ("min", "i64"),
    ("uinc_wrap", "i32"),
    ("fadd", "float"),
    ("fadd", "double"),
    ("fsub", "float"),
    ("fmax", "float"),
    ("fmin", "double"),
];

/// What the source may promise of the memory.
const PROMISES: [&str; 4] = [
    "",
    ", !amdgpu.no.remote.memory !{}",
    ", !amdgpu.no.fine.grained.memory !{}",
    ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}",
];

/// Each is an instruction, and a kernel with it from the parameters on.
fn cases() -> Vec<(String, String)> {
    let mut cases = Vec::new();
    for (operation, ty) in OPERATIONS {
        let mut add = |space, scope, promise| {
            let pointer = format!("ptr addrspace({space})");
            let atomic = format!(
                "atomicrmw {operation} {pointer} %p, {ty} %v syncscope(\"{scope}\") monotonic{promise}"
            );
            // A generic pointer may lead to LDS.
            let other = if space == 0 { "%cast" } else { "%loaded" };
            let body = format!(
                "%i = call i32 @llvm.amdgcn.workitem.id.x()
                 %own = getelementptr i64, ptr addrspace(1) %all, i32 %i
                 %loaded = load {pointer}, ptr addrspace(1) %own
                 %is_odd = trunc i32 %i to i1
                 %cast = addrspacecast ptr addrspace(3) %local to ptr
                 %p = select i1 %is_odd, {pointer} %loaded, {pointer} {other}
                 %x = {atomic}
                 store {ty} %x, ptr addrspace(1) %own"
            );
            cases.push((
                atomic,
                format!("(ptr addrspace(1) %all, ptr addrspace(3) %local, {ty} %v) {{\n{body}\nret void\n}}"),
            ));
        };
        add(3, "workgroup", "");
        for promise in PROMISES {
            [(1, "agent"), (1, ""), (0, "agent")]
                .into_iter()
                .for_each(|(space, scope)| add(space, scope, promise));
        }
    }
    cases
}

fn is_loop(listing: &[String]) -> bool {
    listing.iter().any(|it| it.contains("cmpswap") || it.contains("cmpst"))
}

/// A loop is always right, so these are only slower than they could be.
fn is_always_our_loop(atomic: &str) -> bool {
    ["fmin", "fmax", "fadd ptr addrspace(0)"].iter().any(|part| atomic.contains(part))
}

#[test]
fn the_choice_of_a_loop_is_llvms() {
    let (cases, mut complaints) = (cases(), Vec::new());
    let kernels =
        cases.iter().enumerate().map(|(at, (_, rest))| format!("define amdgpu_kernel void @k{at}{rest}\n"));
    let source: String = kernels.collect();
    for gpu in FAST_GPUS {
        let both = by_both(&build(gpu, "k.ll", &source)).map(listings);
        for (number, (atomic, _)) in cases.iter().enumerate() {
            match both.each_ref().map(|it| is_loop(&it[&format!("k{number}")])) {
                [false, true] => complaints.push(format!("{gpu}: only LLVM makes a loop of {atomic}")),
                [true, false] if !is_always_our_loop(atomic) => {
                    complaints.push(format!("{gpu}: only we make a loop of {atomic}"))
                }
                _ => {}
            }
        }
    }
    assert_none(complaints);
}
