//! Bad accesses, jumps and instructions are reported with their place.

use crate::support::*;
use wavesmith::run::{Argument, FaultKind, Launch, RunOptions};
use wavesmith_testkit::assert_has;

#[test]
fn a_write_past_a_buffer_names_the_argument_the_lane_and_the_line() {
    let source = "kernel void fill(global const int *from, global int *to) {\n\
                  size_t i = get_global_id(0);\n\
                  to[i] = from[0];\n}";
    for (gpu, level) in GPUS.into_iter().zip(["-O0", "-O3"].into_iter().cycle()) {
        let mut to = [0i32; 150];
        let launch =
            Launch::new().grid([4]).block([64]).args([Argument::read_only(&[9]), Argument::buffer(&mut to)]);
        let ran = run(&opencl(&format!("{gpu} -g {level}"), source), launch);
        let fault = ran.fault();
        let FaultKind::Access(access) = &fault.kind else { panic!("{fault}") };
        assert_eq!((access.size, access.writes, access.nearest_argument), (4, true, Some(1)));
        assert_eq!((&*fault.kernel, fault.work_group, fault.lane), ("fill", Some([2, 0, 0]), Some(22)));
        let address = format!("write of 4 bytes at address {:#x}", access.address);
        let relation = "at byte 600, past the end of argument 1 (global int*";
        assert_has(fault, &[&address, relation, "has 600 bytes", "global ID (150, 0, 0)", "k.cl:3:"]);
        assert_eq!(to[..128], [9; 128]);
    }
}

#[test]
fn each_kind_of_bad_access_is_explained() {
    let cases: [(&str, &[&str]); 9] = [
        (
            "p[0] = p[(int)get_local_id(0) - 1];",
            &["read of 4 bytes", "4 bytes before the start of argument 0"],
        ),
        ("p[0] = p[8];", &["read of 4 bytes", "at byte 32, past the end of argument 0"]),
        ("vstore4((uint4)1, 0, p + 6);", &["write of 16 bytes", "runs over the end"]),
        ("*(global int *)(ulong)p[0] = 1;", &["(a null pointer)"]),
        ("p[1ul << 33] = 1;", &["write of 4 bytes", "argument 0"]),
        ("atomic_inc((global uint *)((global char *)p + p[0] + 2));", &["misaligned atomic update"]),
        ("volatile local int l[4]; l[p[0] + 4] = 1;", &["LDS address 0x10", "which has 16 bytes"]),
        ("volatile int own[4]; own[p[0] + 400] = 1;", &["scratch address", "the work-item's scratch"]),
        ("global int *volatile unset; *unset = 1;", &["never initialised"]),
    ];
    for gpu in ["gfx803", "gfx90a", "gfx1201"] {
        for (body, parts) in cases {
            let ran =
                run_on(&opencl(gpu, &format!("kernel void k(global uint *p) {{ {body} }}")), 1, &mut [0; 8]);
            assert!(matches!(ran.fault().kind, FaultKind::Access(_)), "{gpu}: {body}");
            assert_has(ran.fault(), parts);
        }
    }
}

#[test]
fn a_read_only_buffer_is_not_written() {
    let (code, data) = (opencl("gfx1100", "kernel void k(global int *p) { p[0] = 2; }"), [1]);
    assert_has(run(&code, Launch::new().arg(Argument::read_only(&data))).fault(), &["given as read-only"]);
    assert_eq!(data, [1]);
}

#[test]
fn the_fault_reported_is_the_first_whatever_the_threads() {
    let code = opencl("gfx1100", "kernel void k(global int *p) { p[get_global_id(0)] = 1; }");
    for threads in [1, 2, 7] {
        let mut buffer = vec![0u32; 400_000];
        let launch = Launch::new().grid([10_000]).block([64]).arg(Argument::buffer(&mut buffer));
        let ran = run_with(&code, launch, RunOptions::new().threads(threads));
        assert_eq!(ran.fault().work_group, Some([400_000 / 64, 0, 0]));
    }
}

#[test]
fn recursion_has_the_stack_that_it_is_given() {
    let source = "__device__ __noinline__ unsigned sum(unsigned n) {
        volatile unsigned own = n;
        return n == 0 ? 0 : sum(n - 1) + own;
    }
    __global__ void k(unsigned *n) { n[threadIdx.x] = sum(n[threadIdx.x]); }";
    for gpu in GPUS {
        let (code, mut counts) = (hip(gpu, source), [3u32, 5000]);
        let ran = run_on(&code, 2, &mut counts);
        assert!(matches!(ran.fault().kind, FaultKind::StackOverflow(_)), "{}", ran.fault());
        let launch = Launch::new().block([2]).arg(Argument::buffer(&mut counts));
        run_with(&code, launch, RunOptions::new().stack_size(250_000)).completed();
        assert_eq!(counts, [6, 5000 * 5001 / 2], "{gpu}");
    }
}

#[test]
fn a_call_through_a_null_pointer_is_a_fault() {
    let code = hip("gfx1031", "__global__ void k(void (**f)()) { (*f)(); }");
    let ran = run_on(&code, 1, &mut [0; 2]);
    assert_eq!(ran.fault().kind, FaultKind::Code);
    assert_has(ran.fault(), &["jumped to 0x0", "null pointer"]);
}

#[test]
fn an_instruction_that_is_not_implemented_stops_the_run_with_its_name_once_it_is_reached() {
    let body = "s_load_dword s2, s[0:1], 0\ns_waitcnt lgkmcnt(0)\ns_cmp_eq_u32 s2, 0\ns_cbranch_scc1 end\n\
                image_load_pck v[0:3], v[4:5], s[0:7] dmask:0xf dim:SQ_RSRC_IMG_2D\nend:";
    let code = assembly("gfx1031", &[], body);
    run_on(&code, 1, &mut [0]).completed();
    let ran = run_on(&code, 1, &mut [1]);
    assert_eq!(
        (&ran.fault().kind, ran.fault().instruction.as_deref()),
        (&FaultKind::Unimplemented, Some("image_load_pck"))
    );
    assert_has(ran.fault(), &["reached image_load_pck"]);
}

#[test]
fn bytes_that_are_no_instruction_are_a_fault() {
    let ran = run_on(&assembly("gfx90a", &[], ".long 0xffffffff"), 1, &mut [0]);
    assert_has(ran.fault(), &["no valid gfx90a instruction", "k+0xc"]);
}
