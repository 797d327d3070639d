//! The race check: correct ways of sharing memory, and what a finding says. `mistakes` has more wrong ones.

use crate::support::*;
use wavesmith::run::{Argument, Check, Finding, FindingKind, Launch, RunOptions};
use wavesmith_testkit::{Scratch, assert_has};

/// Both kinds of cache for a work-group, and both wave sizes.
const VARIANTS: [&str; 3] = ["gfx1100 -mcumode", "gfx1201 -mcumode", "gfx1031 -mwavefrontsize64"];

/// The findings, and what the kernel leaves in a buffer of zeros.
#[track_caller]
fn checked(code: &[u8], groups: u32) -> (Vec<Finding>, Vec<u32>) {
    let mut buffer = vec![0u32; 2048];
    let launch = Launch::new().grid([groups]).block([128]).arg(Argument::buffer(&mut buffer));
    let findings =
        run_with(code, launch, RunOptions::new().check([Check::Races])).completed().findings.clone();
    (findings, buffer)
}

fn kernel(gpu: &str, body: &str) -> Vec<u8> {
    let prelude = "#define AGENT __HIP_MEMORY_SCOPE_AGENT\n#define GROUP __HIP_MEMORY_SCOPE_WORKGROUP\n";
    hip(gpu, &format!("{prelude}__global__ void k(unsigned *p) {{ unsigned me = threadIdx.x; {body} }}"))
}

#[track_caller]
fn assert_clean(body: &str, groups: u32, first_element: u32) {
    for gpu in GPUS.into_iter().chain(VARIANTS) {
        let (findings, buffer) = checked(&kernel(gpu, body), groups);
        assert!(findings.is_empty(), "{gpu}: {}", findings[0]);
        assert_eq!(buffer[0], first_element, "{gpu}");
    }
}

#[track_caller]
fn assert_finds(body: &str, groups: u32, kind: FindingKind) {
    for gpu in GPUS.into_iter().chain(VARIANTS) {
        let kinds: Vec<_> =
            checked(&kernel(gpu, body), groups).0.iter().map(|finding| finding.kind).collect();
        assert!(kinds.contains(&kind), "{gpu}: {kinds:?}");
    }
}

#[test]
fn lanes_of_one_wave_need_no_barrier() {
    let body = "__shared__ volatile unsigned sums[128];
        sums[me] = me;
        for (unsigned step = 64; step >= 32; step /= 2) {
            __syncthreads();
            if (me < step) sums[me] += sums[me + step];
        }
        for (unsigned step = 16; step > 0; step /= 2) if (me < step) sums[me] += sums[me + step];
        if (me == 0) p[0] = sums[0];";
    assert_clean(body, 1, 127 * 128 / 2);
}

#[test]
fn stores_that_agree_and_neighbouring_bytes_are_no_race() {
    assert_clean("p[0] = 5; p[1 + me % 32] = me % 32;", 4, 5);
    assert_clean("if (me % 64 == 0) ((char *)p)[2 * blockIdx.x + me / 64] = 1 + me / 64;", 2, 0x0201_0201);
}

#[test]
fn a_loop_around_compare_and_swap_may_start_with_a_plain_load() {
    let add = |place: &str| {
        format!(
            "for (unsigned old = {place}, seen; (seen = atomicCAS(&{place}, old, old + 2)) != old;) old = seen;"
        )
    };
    assert_clean(&add("p[0]"), 3, 3 * 128 * 2);
    let in_lds = "__shared__ unsigned sum; sum = 0; __syncthreads();";
    assert_clean(&format!("{in_lds} {} __syncthreads(); p[0] = sum;", add("sum")), 1, 128 * 2);
}

#[test]
fn a_spin_lock_orders_what_it_guards() {
    let body = |unlock: &str| {
        format!(
            "if (me % 64 != 0) return;
            while (atomicCAS(&p[64], 0, 1) != 0) {{}}
            __threadfence();
            p[0] += 1;
            __threadfence();
            {unlock};"
        )
    };
    assert_clean(&body("atomicExch(&p[64], 0)"), 5, 10);
    assert_clean(&body("__hip_atomic_store(&p[64], 0, __ATOMIC_RELAXED, AGENT)"), 5, 10);
    assert_finds(&body("atomicExch(&p[64], 0); p[0] += 1"), 5, FindingKind::Race);
}

#[test]
fn a_ticket_lock_orders_what_it_guards() {
    let body = "if (me % 64 != 0) return;
        unsigned ticket = atomicAdd(&p[64], 1);
        while (__hip_atomic_load(&p[128], __ATOMIC_ACQUIRE, AGENT) != ticket) {}
        p[0] += 1;
        __hip_atomic_store(&p[128], ticket + 1, __ATOMIC_RELEASE, AGENT);";
    assert_clean(body, 5, 10);
}

#[test]
fn a_flag_in_lds_orders_two_waves_whichever_runs_first() {
    for producer in [0, 64] {
        let body = format!(
            "__shared__ unsigned ready, data[32];
            ready = 0;
            __syncthreads();
            if (me / 32 * 32 == {producer}) {{
                data[me % 32] = me % 32 + 1;
                __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, GROUP);
            }} else if (me == 64 - {producer}) {{
                while (!__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, GROUP)) __builtin_amdgcn_s_sleep(1);
                p[0] = data[31];
            }}"
        );
        assert_clean(&body, 1, 32);
    }
}

#[test]
fn the_last_work_group_may_add_up_the_others_results() {
    let body = |release: &str, acquire: &str| {
        format!(
            "__shared__ bool is_last;
            p[128 + 128 * blockIdx.x + me] = 1;
            {release};
            __syncthreads();
            if (me == 0) is_last = atomicAdd(&p[1], 1) == gridDim.x - 1;
            __syncthreads();
            if (!is_last) return;
            {acquire};
            for (unsigned group = 0; group < gridDim.x; group++) atomicAdd(p, p[128 + 128 * group + me]);
            if (me == 0) p[1] = 0;"
        )
    };
    assert_clean(&body("__threadfence()", "__threadfence()"), 6, 6 * 128);
    assert_finds(&body("__threadfence()", ""), 6, FindingKind::MissingFence);
    let (findings, _) = checked(&kernel("gfx942", &body("", "__threadfence()")), 6);
    assert_has(&findings[0], &["missing-fence", "had not been written back"]);
}

#[test]
fn a_barrier_for_the_whole_grid_orders_each_round() {
    let body = |second_barrier: &str| {
        format!(
            "unsigned id = 128 * blockIdx.x + me, count = 128 * gridDim.x, value = id, passed = 0;
            auto barrier = [&] {{
                __syncthreads();
                passed += gridDim.x;
                if (me == 0) {{
                    __hip_atomic_fetch_add(&p[1024], 1, __ATOMIC_RELEASE, AGENT);
                    while (__hip_atomic_load(&p[1024], __ATOMIC_ACQUIRE, AGENT) < passed) {{}}
                }}
                __syncthreads();
            }};
            for (int round = 0; round < 2; round++) {{
                p[id] = value;
                barrier();
                value = p[(id + 130) % count];
                {second_barrier};
            }}"
        )
    };
    for gpu in ["gfx90a", "gfx942", "gfx1100", "gfx1201"] {
        let (findings, buffer) = checked(&kernel(gpu, &body("barrier()")), 2);
        assert!(findings.is_empty(), "{gpu}: {}", findings[0]);
        assert_eq!(buffer[0], 130);
        assert_eq!(checked(&kernel(gpu, &body("")), 2).0[0].kind, FindingKind::Race, "{gpu}");
    }
}

#[test]
fn a_race_is_found_whichever_wave_or_work_group_writes() {
    for writer in [0, 127] {
        let body = format!("__shared__ volatile unsigned x; if (me == {writer}) x = 1; p[me] = x;");
        assert_finds(&body, 1, FindingKind::Race);
    }
    for writer in [0, 3, 7] {
        let body = format!("p[128 + 128 * blockIdx.x + me] = p[me]; if (blockIdx.x == {writer}) p[me] = 1;");
        assert_finds(&body, 8, FindingKind::Race);
    }
}

/// `at` is another of 512 places for each work-item of four work-groups, far from its neighbours'.
const SCATTERED: &str = "unsigned id = 128 * blockIdx.x + me, at = id * 37 % 512;";

#[test]
fn scattered_accesses_race_only_where_they_meet() {
    for element in ["unsigned char", "unsigned", "unsigned long", "uint3", "uint4"] {
        let body = |place: &str| format!("{SCATTERED} auto *q = ({element} *)p; q[{place}] += id + 1;");
        // 37 * 429 is 1, modulo 512.
        let bytes = u32::from_le_bytes([0, 1, 2, 3].map(|at| (at * 429 + 1) as u8));
        assert_clean(&body("at"), 4, if element == "unsigned char" { bytes } else { 1 });
        assert_finds(&body("id == 500 ? 300 * 37 % 512 : at"), 4, FindingKind::Race);
    }
    let stores = |value: &str| format!("{SCATTERED} p[at] = at; p[id * 53 % 512] = {value};");
    assert_clean(&stores("id * 53 % 512"), 4, 0);
    assert_finds(&stores("id * 53 % 512 + (id == 500)"), 4, FindingKind::Race);
    let lanes = format!("{SCATTERED} p[id == 500 ? 490 * 37 % 512 : at] = id;");
    assert_finds(&lanes, 4, FindingKind::Race);
}

#[test]
fn scattered_accesses_are_compared_with_wider_and_narrower_ones() {
    for read in
        ["p[own + me]", "((char *)p)[4 * (own + me * 53 % 128) + 1]", "((long *)p)[own / 2 + me * 5 % 64]"]
    {
        let body = |barrier: &str| {
            format!(
                "unsigned own = 128 * blockIdx.x;
                p[own + me * 37 % 128] = 7;
                {barrier};
                p[1024 + own + me] = {read};"
            )
        };
        assert_clean(&body("__syncthreads()"), 4, 7);
        assert_finds(&body(""), 4, FindingKind::Race);
    }
}

#[test]
fn what_every_work_group_has_read_or_counted_in_still_races() {
    let (read, count) = ("p[1024 + id] = p[me * 37 % 128]", "atomicAdd(&p[me * 37 % 128], 1)");
    let body = |all: &str, group: u32, one: &str| {
        format!("{SCATTERED} {all}; __syncthreads(); if (id == 128 * {group} + 5) {one};")
    };
    assert_clean(&body(read, 7, "p[1024 + id] = p[9]"), 8, 0);
    assert_clean(&body(count, 7, "atomicAdd(p, 1)"), 8, 9);
    for group in [0, 1, 7] {
        assert_finds(&body(read, group, "p[9] = 1"), 8, FindingKind::Race);
        assert_finds(&body(read, group, "atomicAdd(&p[9], 1)"), 8, FindingKind::Race);
        assert_finds(&body(count, group, "p[1024] = p[me]"), 8, FindingKind::Race);
    }
    let narrow = body(count, 7, "__hip_atomic_fetch_add(&p[9], 1, __ATOMIC_RELAXED, GROUP)");
    assert_eq!(checked(&kernel("gfx1201", &narrow), 8).0[0].kind, FindingKind::MissingCacheBit);
}

#[test]
fn a_read_after_the_signal_is_not_hidden_by_those_before_it() {
    let body = |late_reader: i32| {
        format!(
            "if (me >= 32) return;
            p[1024 + 32 * blockIdx.x + me] = p[me * 37 % 128];
            __threadfence();
            unsigned ticket = __shfl(me == 0 ? atomicAdd(&p[512], 1) : 0, 0);
            __threadfence();
            if (blockIdx.x == {late_reader}) p[1536 + me] = p[me * 37 % 128];
            if (ticket == gridDim.x - 1) p[me * 37 % 128] = 3;"
        )
    };
    assert_clean(&body(-1), 4, 3);
    assert_finds(&body(1), 4, FindingKind::Race);
}

#[test]
fn a_formatted_load_into_lds_is_finished_by_the_wait_for_memory() {
    let body = |wait| {
        format!(
            "v_readfirstlane_b32 s2, v0\nv_mov_b32 v1, 0\ns_cmp_lg_u32 s2, 0\ns_cbranch_scc1 meet
            s_mov_b64 s[4:5], s[0:1]\ns_mov_b32 s6, 64\ns_mov_b32 s7, 0x27004\ns_mov_b32 m0, 0\ns_nop 0
            buffer_load_format_x off, s[4:7], 0 lds\ns_waitcnt {wait}
            meet: s_barrier\nds_read_b32 v2, v1"
        )
    };
    let kinds = |wait| -> Vec<_> {
        let code = assembly("gfx900", &["group_segment_fixed_size 256"], &body(wait));
        checked(&code, 1).0.iter().map(|finding| finding.kind).collect()
    };
    assert_eq!(kinds("vmcnt(0)"), []);
    assert_eq!(kinds("lgkmcnt(0)"), [FindingKind::MissingFence]);
}

#[test]
fn printf_and_malloc_have_no_races() {
    let body = r#"unsigned *own = (unsigned *)malloc(8);
        *own = me;
        if (me % 50 == 0) printf("%u\n", *own);
        atomicAdd(p, *own);
        free(own);"#;
    assert_clean(body, 3, 3 * 127 * 128 / 2);
}

#[test]
fn debug_information_tells_atomic_loads_and_stores_from_plain_ones() {
    let body = "__shared__ unsigned winner;
        STORE(&winner, me, GROUP);
        p[64 + 128 * blockIdx.x + me] = LOAD(&winner, GROUP);
        STORE(p + 1, me + blockIdx.x, AGENT);
        if (me == 0 && blockIdx.x == 0) p[0] = 1 + LOAD(p + 1, AGENT) / 1000;";
    let atomic = "\n#define STORE(at, value, scope) __hip_atomic_store(at, value, __ATOMIC_RELAXED, scope)
        #define LOAD(at, scope) __hip_atomic_load(at, __ATOMIC_RELAXED, scope)\n";
    let plain = "\n#define STORE(at, value, scope) *(at) = value\n#define LOAD(at, scope) *(at)\n";
    for gpu in GPUS.into_iter().chain(["gfx1151 -O0"]) {
        let findings = |macros| checked(&kernel(&format!("{gpu} -g"), &format!("{macros}{body}")), 2).0;
        assert_eq!(findings(atomic), [], "{gpu}");
        assert_eq!(findings(plain)[0].kind, FindingKind::Race, "{gpu}");
    }
}

#[test]
fn a_waiting_loop_is_known_without_optimisation_too() {
    let body = "__shared__ unsigned ready, value;
        if (me == 0) ready = 0;
        __syncthreads();
        if (me == 64) { value = 7; __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, GROUP); }
        if (me == 0) { while (!__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, GROUP)) {} p[0] = value; }";
    for gpu in ["gfx90a", "gfx1201"] {
        let (findings, buffer) = checked(&kernel(&format!("{gpu} -g -O0"), body), 1);
        assert_eq!((findings, buffer[0]), (vec![], 7), "{gpu}");
    }
}

#[test]
fn a_read_that_is_unfinished_at_a_barrier_is_not_hidden_by_a_later_one() {
    let body = |wait| {
        format!(
            "v_readfirstlane_b32 s2, v0\nv_mov_b32 v1, 0\ns_cmp_lg_u32 s2, 0\ns_cbranch_scc1 meet
            ds_load_b32 v2, v1\n{wait}
            meet: s_barrier\ns_cmp_eq_u32 s2, 32\ns_cbranch_scc0 end
            ds_load_b32 v3, v1\ns_waitcnt lgkmcnt(0)\nds_store_b32 v1, v1
            end:"
        )
    };
    let kinds = |wait| -> Vec<_> {
        let code = assembly("gfx1100", &["group_segment_fixed_size 4"], &body(wait));
        checked(&code, 1).0.iter().map(|finding| finding.kind).collect()
    };
    assert_eq!(kinds("s_waitcnt lgkmcnt(0)"), []);
    assert_eq!(kinds(""), [FindingKind::MissingFence]);
}

#[test]
fn the_command_names_both_accesses_and_counts_repeats() {
    let scratch = Scratch::new();
    let source = "kernel void k(global int *out) {\n  out[get_local_id(0) + 2] = get_group_id(0);\n}\n";
    scratch.write("k.cl", source);
    let line = "wavesmith run k.cl --arch gfx1100 --grid 4 --block 1 --arg i32[4] --threads 1 --print 0";
    assert_eq!(scratch.run(line).succeeded(), "0 0 3 0\n");
    assert_eq!(scratch.run(&format!("{line} --check=waits,bounds")).succeeded(), "0 0 3 0\n");

    let finished = scratch.run(&format!("{line} --check --message-format json"));
    assert_eq!(finished.stdout, "0 0 3 0\n");
    let finding: serde_json::Value = serde_json::from_str(&finished.failed(3)).unwrap();
    assert_eq!((&finding["kind"], &finding["count"]), (&"race".into(), &3.into()));
    assert_eq!(finding["memory"], "byte 8 of argument 0 (global int*)");
    for (site, group) in finding["sites"].as_array().unwrap().iter().zip([1, 0]) {
        assert_eq!(site["instruction"], "global_store_b32");
        assert_eq!(site["source"][0]["line"], 2);
        assert_eq!(site["work_item"]["global_id"], serde_json::json!([group, 0, 0]));
    }
    assert_has(
        scratch.run(&format!("{line} --check=race")).failed(2),
        &["there is no check 'race'", "races"],
    );
}

#[test]
fn tickets_with_no_fence_order_a_read_before_the_store_of_whoever_comes_last() {
    // Each lane's counter is in a line of its own, and the last work-group to come knows that all have read.
    let body = |ticket: &str| {
        format!(
            "if (me >= 32) return;
            unsigned *counter = p + 64 + 33 * me, one = 1 + (p[me] >> 31);
            if (atomicAdd(counter, one) == {ticket}) p[me] = 9;"
        )
    };
    assert_clean(&body("gridDim.x - 1"), 1000, 9);
    assert_finds(&body("0"), 1000, FindingKind::Race);
}
