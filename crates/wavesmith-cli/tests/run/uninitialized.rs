//! The check for unset values: what it follows, and what it leaves alone. `mistakes` has more wrong kernels.

use crate::support::*;
use wavesmith::run::{Argument, Check, Finding, Launch, Module, RunOptions};
use wavesmith_testkit::{assert_has, compiler};

fn checking() -> RunOptions<'static> {
    RunOptions::new().check([Check::Uninitialized])
}

#[track_caller]
fn findings(code: &[u8]) -> Vec<Finding> {
    let mut buffer: Vec<u32> = (0..1024).collect();
    let launch = Launch::new().block([64]).arg(Argument::buffer(&mut buffer));
    run_with(code, launch, checking()).completed().findings.clone()
}

/// In `body`, `unset` was never set, and only the low half of `partly` was.
fn kernel(gpu: &str, body: &str) -> Vec<u8> {
    let source = format!(
        "__global__ void k(unsigned *p) {{
            __shared__ union {{ unsigned whole; unsigned short halves[2]; }} tile[128];
            unsigned me = threadIdx.x;
            tile[me].halves[0] = p[me];
            __syncthreads();
            unsigned partly = tile[63 - me].whole, unset = tile[64 + me].whole;
            {body}
        }}"
    );
    hip(&format!("{gpu} -g"), &source)
}

#[track_caller]
fn assert_decides(body: &str, what: &str) {
    for gpu in GPUS.into_iter().chain(["gfx1151 -O0"]) {
        let findings = findings(&kernel(gpu, body));
        assert_eq!(findings.len(), 1, "{gpu}: {body}: {findings:#?}");
        assert_eq!(
            findings[0].message,
            format!("a value that was never set decides {what}"),
            "{gpu}: {body}"
        );
        assert_has(findings[0].memory.as_ref().unwrap(), &["of the LDS variable 'tile'"]);
    }
}

#[track_caller]
fn assert_clean(body: &str) {
    for gpu in GPUS.into_iter().chain(["gfx1151 -O0"]) {
        let findings = findings(&kernel(gpu, body));
        assert!(findings.is_empty(), "{gpu}: {body}: {}", findings[0]);
    }
}

#[test]
fn a_value_is_followed_through_arithmetic_to_a_result() {
    for value in [
        "unset",
        "partly >> 15",
        "unset * 7 + me",
        "__float_as_uint(__uint_as_float(unset) * 1e-30f + 1e30f)",
        "(unsigned)((double)partly / (me + 1))",
        "__shfl_xor(me == 9 ? unset : me, 1)",
        "(unset == 12345) + me",
        "__popc(partly)",
    ] {
        assert_decides(&format!("p[me] = {value};"), "a stored result");
    }
    assert_decides("atomicAdd(p + me, unset);", "a stored result");
    assert_decides("p[me] = atomicAdd(&tile[64].whole + me, 1);", "a stored result");
}

#[test]
fn a_value_is_reported_where_it_decides_a_branch_or_an_address() {
    for condition in [
        "unset * 7 + 1 == 3",
        "partly == p[63 - me] + 0x50000",
        "(int)unset < -5",
        "__uint_as_float(unset) > 1e20f",
        "__builtin_amdgcn_readfirstlane(unset) == 77",
    ] {
        assert_decides(&format!("if ({condition}) atomicInc(p + me, 9);"), "a branch");
    }
    assert_decides("p[unset % 1000] = 1;", "an address");
}

#[test]
fn unset_bits_that_do_not_matter_are_no_finding() {
    assert_clean(
        "p[me] = partly & 0xffff;
        p[me + 64] = (partly * 5 + 3) << 16;
        p[me + 128] = p[900] == 0 ? unset : me;
        p[me + 192] = __shfl(me == 9 ? unset : me, 3);
        p[me + 256] = unset * (p[901] - 901);
        p[me + 320] = unset | (p[902] - 903);
        if (partly == (p[63 - me] & 0xffff) + 7777) p[500] = 1;
        __syncthreads();
        tile[me].whole = unset + 1;",
    );
}

#[test]
fn padding_may_be_copied_but_members_may_not() {
    let source = "typedef struct { char flag; double value; float3 place; short count; } Item;
        kernel void k(global Item *out) {
            local Item items[16];
            int me = get_local_id(0);
            if (me < 16) {
                items[me].flag = me; items[me].value = me;
                items[me].place.x = items[me].place.y = items[me].place.z = me;
                if (COUNTS) items[me].count = me;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me < 16) out[me] = items[15 - me];
        }";
    for gpu in GPUS {
        for level in ["-O0", "-O3"] {
            let found = |counts| findings(&opencl(&format!("{gpu} {level} -g -DCOUNTS={counts}"), source));
            assert_eq!(found(1), [], "{gpu} {level}");
            assert_has(&found(0)[0], &["k.cl:11:", "of the LDS variable 'items'"]);
        }
    }
}

#[test]
fn without_types_only_a_store_that_is_partly_set_and_merely_copied_passes() {
    let source = "typedef struct { char flag; int value; } Item;
        kernel void k(global Item *out) {
            local Item items[65];
            int me = get_local_id(0);
            items[me].flag = me; items[me].value = me;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[me] = items[LAST - me];
        }";
    for gpu in GPUS {
        let found = |last| findings(&opencl(&format!("{gpu} -DLAST={last}"), source)).len();
        assert_eq!([63, 64].map(found), [0, 1], "{gpu}");
    }
}

#[test]
fn a_build_for_checks_keeps_what_the_optimiser_would_hide() {
    let source = "typedef struct { char flag; double value; float3 place; } Item;
        kernel void k(global char *bytes) {
            global int *p = (global int *)bytes;
            int me = get_local_id(0), total, parts[3];
            Item item;
            item.flag = me; item.place.x = item.place.y = item.place.z = me;
            item.value = me;
            if (MISTAKE != 1 || me != 40) total = 0;
            for (int i = MISTAKE == 2; i < 3; i++) parts[i] = p[i];
            p[me + 8] = total + parts[0];
            if (me == 0) *(global Item *)(p + 512 + 16 * p[0]) = item;
        }";
    for gpu in GPUS.into_iter().chain(["gfx1151 -O0"]) {
        let named = |mistake| -> Vec<_> {
            let code = opencl(&format!("{gpu} --for-checks -DMISTAKE={mistake}"), source);
            findings(&code).into_iter().filter_map(|finding| finding.memory).collect()
        };
        assert_eq!(named(0), [""; 0], "{gpu}");
        assert_eq!(named(1), ["the variable 'total'"], "{gpu}");
        assert_eq!(named(2), ["the variable 'parts'"], "{gpu}");
    }
}

#[test]
fn a_build_for_checks_breaks_none_of_the_hardwares_rules() {
    let source = "kernel void k(global int *p) {
        int me = get_local_id(0), one, other;
        for (int i = 0; i < p[3]; i++) if (p[i] == me % 3) { one = i; other = p[me]; }
        p[me + 64] = one + other;
    }";
    for gpu in ["gfx942", "gfx1010", "gfx1100 -mwavefrontsize64", "gfx1201"] {
        for level in ["-O0", "-O3"] {
            let code = opencl(&format!("{gpu} {level} --for-checks"), source);
            let mut buffer: Vec<u32> = (0..128).collect();
            let launch = Launch::new().block([64]).arg(Argument::buffer(&mut buffer));
            let ran = run_with(&code, launch, RunOptions::new().check(Check::ALL));
            assert_eq!(ran.completed().findings, [], "{gpu} {level}");
        }
    }
}

#[test]
fn a_register_is_named_and_followed_through_relative_moves() {
    let body = |index| {
        format!(
            "v_mov_b32 v4, 1\nv_mov_b32 v6, 1\ns_mov_b32 m0, {index}\nv_movrels_b32 v1, v4
            v_lshlrev_b32 v0, 2, v0\nglobal_store_b32 v0, v1, s[0:1]"
        )
    };
    assert_eq!(findings(&assembly("gfx1100", &[], &body(2))), []);
    let found = findings(&assembly("gfx1100", &[], &body(1)));
    assert_eq!(found[0].message, "a value from v5, which was never set, decides a stored result");
}

#[test]
fn printf_and_malloc_are_clean_until_what_they_are_given_is_unset() {
    let body = "unsigned *mine = (unsigned *)malloc(16 + me);
        mine[1] = me;
        __threadfence();
        printf(\"%d %s\\n\", ((volatile unsigned *)mine)[INDEX], \"text\");
        free(mine);";
    for gpu in ["gfx90a", "gfx1201"] {
        assert_eq!(findings(&kernel(&format!("{gpu} -DINDEX=1"), body)), [], "{gpu}");
        assert_has(&findings(&kernel(&format!("{gpu} -DINDEX=2"), body))[0], &["from the kernel's malloc"]);
    }
}

#[test]
fn an_allocation_is_set_by_the_host_or_by_an_earlier_launch() {
    let source = "kernel void fill(global uchar *p) { p[get_global_id(0)] = 0xef; }
        kernel void use(global uchar *p, global int *out) { out[get_local_id(0)] = p[get_local_id(0)]; }
        kernel void use_one(constant int *p, global int *out) { out[0] = p[15] + 1; }";
    let mut module = compiler().load(&opencl("gfx942 -g", source), RunOptions::new()).unwrap();
    let fill = |module: &mut Module, address, count, options| {
        let launch = Launch::new().kernel("fill").block([count]).arg(Argument::pointer(address));
        assert_eq!(module.run(launch, options).unwrap().findings, []);
    };
    let unset = |module: &mut Module, kernel: &str, address| {
        let mut out = [0i32; 64];
        let launch = Launch::new().kernel(kernel).block([64]);
        let launch = launch.args([Argument::pointer(address), Argument::buffer(&mut out)]);
        module.run(launch, checking()).unwrap().findings.pop().and_then(|finding| finding.memory)
    };
    let address = module.allocate(64).unwrap();
    assert_eq!(unset(&mut module, "use", address).unwrap(), "byte 0 of an allocation");
    fill(&mut module, address, 41, checking());
    assert_eq!(unset(&mut module, "use", address).unwrap(), "byte 41 of an allocation");
    module.write(address + 41, &[0; 22]).unwrap();
    assert_eq!(unset(&mut module, "use_one", address).unwrap(), "byte 63 of an allocation");
    // Nothing records what an unchecked launch writes.
    fill(&mut module, address, 64, RunOptions::new());
    assert_eq!(unset(&mut module, "use", address), None);
}
