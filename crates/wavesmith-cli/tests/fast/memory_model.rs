//! Atomics and fences get LLVM's cache bits, waits, write-backs and invalidations.
//!
//! Each kernel has one such operation among plain accesses to global memory and LDS, so that every wait has work to wait for.

use crate::support::*;
use std::collections::BTreeSet;

const SCOPES: [&str; 7] =
    ["singlethread", "wavefront", "workgroup", "agent", "", "workgroup-one-as", "agent-one-as"];

/// The words of an instruction that say how it uses the caches.
const CACHE_BITS: [&str; 8] = ["glc", "slc", "dlc", "sc0", "sc1", "nt", "scope:", "th:"];

/// Each may use the pointer `%p` and the number `%i`, and may define `%x`.
fn operations() -> Vec<(u32, String)> {
    let mut all = Vec::new();
    for scope in SCOPES.map(|scope| format!("syncscope(\"{scope}\")")) {
        for order in ["acquire", "release", "acq_rel", "seq_cst"] {
            all.push((1, format!("fence {scope} {order}")));
        }
        // For LDS alone, LLVM's sequence is empty. Ours orders global memory too.
        for space in [0, 1, 3].into_iter().filter(|&space| space != 3 || !scope.contains("one-as")) {
            let p = format!("ptr addrspace({space}) %p");
            let mut add = |text: String| all.push((space, text));
            for order in ["monotonic", "acquire", "seq_cst"] {
                add(format!("%x = load atomic i32, {p} {scope} {order}, align 4"));
            }
            for order in ["monotonic", "release"] {
                add(format!("store atomic i32 %i, {p} {scope} {order}, align 4"));
            }
            for order in ["monotonic", "acquire", "release", "seq_cst"] {
                add(format!("%x = atomicrmw add {p}, i32 %i {scope} {order}"));
            }
            add(format!("%unused = atomicrmw add {p}, i32 %i {scope} acq_rel"));
            add(format!(
                "%r = cmpxchg {p}, i32 1, i32 %i {scope} release acquire\n%x = extractvalue {{i32, i1}} %r, 0"
            ));
        }
    }
    for space in [0, 1, 3] {
        let p = format!("ptr addrspace({space}) %p");
        for (word, tail) in [("volatile", ""), ("", ", !nontemporal !{i32 1}")] {
            all.push((space, format!("%x = load {word} i32, {p}{tail}")));
            all.push((space, format!("store {word} i32 %i, {p}{tail}")));
        }
    }
    all
}

/// Nothing is known of the pointer, and a generic one may lead to LDS.
fn kernel(number: usize, space: u32, operation: &str) -> String {
    let result = if operation.contains("%x") { "%x" } else { "%i" };
    let other = if space == 0 { "%cast" } else { "%made" };
    format!(
        "define amdgpu_kernel void @k{number}(ptr addrspace(1) %global, ptr addrspace(3) %local, i64 %base) {{
           %i = call i32 @llvm.amdgcn.workitem.id.x()
           %wide = zext i32 %i to i64
           %address = xor i64 %base, %wide
           %g = getelementptr i16, ptr addrspace(1) %global, i32 %i
           %l = getelementptr i16, ptr addrspace(3) %local, i32 %i
           %made = inttoptr i64 %address to ptr addrspace({space})
           %is_odd = trunc i32 %i to i1
           %cast = addrspacecast ptr addrspace(3) %l to ptr
           %p = select i1 %is_odd, ptr addrspace({space}) %made, ptr addrspace({space}) {other}
           store i16 1, ptr addrspace(1) %g
           store i16 2, ptr addrspace(3) %l
           call void @llvm.amdgcn.s.sleep(i32 1)
           {operation}
           call void @llvm.amdgcn.s.sleep(i32 2)
           store i32 {result}, ptr addrspace(1) %global
           ret void
         }}\n"
    )
}

/// The counters that an instruction waits for, if it is such a wait.
fn counters(instruction: &str) -> Option<Vec<&'static str>> {
    let names = [
        ("vmcnt(0)", "load"),
        ("loadcnt", "load"),
        ("vscnt", "store"),
        ("storecnt", "store"),
        ("lgkmcnt(0)", "lds"),
        ("dscnt", "lds"),
    ];
    let found = names.into_iter().filter(|(word, _)| instruction.contains(word));
    instruction.starts_with("s_wait").then(|| found.map(|(_, counter)| counter).collect())
}

/// The counters that may be above zero at an access or an operation on a cache, and that instruction without its registers.
type Step = (BTreeSet<&'static str>, String);

/// What happens between the two `s_sleep`.
fn steps(listing: &[String], counts_stores_apart: bool) -> Vec<Step> {
    let store = if counts_stores_apart { "store" } else { "load" };
    let (mut steps, mut outstanding) = (Vec::new(), BTreeSet::from([store, "lds"]));
    for instruction in listing.iter().skip_while(|it| *it != "s_sleep 1").take_while(|it| *it != "s_sleep 2")
    {
        let mut words = instruction.split_whitespace();
        let name = words.next().unwrap();
        if let Some(counters) = counters(instruction) {
            outstanding.retain(|counter| !counters.contains(counter));
        } else if ["global_", "flat_", "ds_", "buffer_"].iter().any(|start| name.starts_with(start)) {
            let bits: Vec<_> =
                words.filter(|word| CACHE_BITS.iter().any(|bit| word.starts_with(bit))).collect();
            steps.push((outstanding.clone(), format!("{name} {}", bits.join(" "))));
            let returns = bits.iter().any(|bit| ["glc", "sc0"].contains(bit) || bit.contains("RETURN"));
            outstanding.extend((name.starts_with("ds_") || name.starts_with("flat_")).then_some("lds"));
            outstanding.extend(match name {
                _ if name.starts_with("ds_") || name.contains("inv") => None,
                _ if name.contains("load") || (name.contains("atomic") && returns) => Some("load"),
                _ => Some(store),
            });
        }
    }
    steps.push((outstanding, "end".into()));
    steps
}

/// Whether `ours` has the same instructions, and has waited for at least as much before each.
fn is_as_strong(ours: &[Step], theirs: &[Step]) -> bool {
    ours.len() == theirs.len()
        && ours.iter().zip(theirs).all(|(ours, theirs)| ours.1 == theirs.1 && ours.0.is_subset(&theirs.0))
}

#[test]
fn each_scope_and_ordering_has_llvms_sequence() {
    let operations = operations();
    let source: String =
        operations.iter().enumerate().map(|(at, (space, it))| kernel(at, *space, it)).collect();
    let mut complaints = Vec::new();
    for place in FAST_GPUS.into_iter().chain(["gfx1100 -mcumode", "gfx1201 -mcumode"]) {
        let both = by_both(&build(place, "k.ll", &source)).map(listings);
        for (number, (_, operation)) in operations.iter().enumerate() {
            let [ours, theirs] =
                both.each_ref().map(|it| steps(&it[&format!("k{number}")], place.starts_with("gfx1")));
            if !is_as_strong(&ours, &theirs) {
                complaints.push(format!("{place}: {operation}\n  ours: {ours:?}\n  LLVM: {theirs:?}"));
            }
        }
    }
    assert_none(complaints);
}
