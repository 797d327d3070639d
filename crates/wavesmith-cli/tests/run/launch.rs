//! The grid, the arguments and the hidden arguments.

use crate::support::*;
use wavesmith::CodeObjectVersion::{V4, V5, V6};
use wavesmith::run::{Argument, Launch, RunError, RunOptions, Warning};
use wavesmith_testkit::{assert_has, compiler};

const WHERE_AM_I: &str = "kernel void k(global uint *out) {
    out += 23 * get_global_linear_id();
    *out++ = get_work_dim();
    *out++ = get_local_linear_id();
    for (int axis = 0; axis < 3; axis++) {
        *out++ = get_global_id(axis);
        *out++ = get_global_size(axis);
        *out++ = get_global_offset(axis);
        *out++ = get_group_id(axis);
        *out++ = get_num_groups(axis);
        *out++ = get_local_size(axis);
        *out++ = get_enqueued_local_size(axis);
    }
}";

#[test]
fn every_work_item_knows_its_place_in_partial_groups_with_an_offset() {
    let (global, block, offset) = ([11u32, 7, 5], [4u32, 5, 4], [100u32, 20, 3]);
    let mut expected = Vec::new();
    for index in 0..global.iter().product() {
        let id = [index % global[0], index / global[0] % global[1], index / global[0] / global[1]];
        let size = [0, 1, 2].map(|axis| block[axis].min(global[axis] - id[axis] / block[axis] * block[axis]));
        expected.extend([3, id[0] % block[0] + size[0] * (id[1] % block[1] + size[1] * (id[2] % block[2]))]);
        for axis in 0..3 {
            let (id, global, block, offset) = (id[axis], global[axis], block[axis], offset[axis]);
            expected.extend([
                id + offset,
                global,
                offset,
                id / block,
                global.div_ceil(block),
                size[axis],
                block,
            ]);
        }
    }
    for (position, gpu) in GPUS.iter().enumerate() {
        for (turn, version) in [V4, V5, V6].into_iter().enumerate() {
            let level = (position + turn) % 4;
            let build = build(&format!("{gpu} -cl-std=CL2.0 -O{level}"), "k.cl", WHERE_AM_I);
            let mut out = vec![0u32; expected.len()];
            let launch = Launch::new().global(global).block(block).global_offset(offset.map(u64::from));
            let ran =
                run(&compile(&build.code_object_version(version)), launch.arg(Argument::buffer(&mut out)));
            assert_eq!(ran.completed().warnings, []);
            assert!(out == expected, "{gpu} -O{level}, version {version}");
        }
    }
}

#[test]
fn every_emulated_processor_runs_a_kernel_in_each_of_its_wave_sizes() {
    let source = "kernel void k(global uint *out) {
        local uint shared[96];
        volatile uint own[5] = {1, 2, 3, 4, 5};
        uint me = get_local_id(0);
        shared[me] = me * own[me % 5];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[me] = shared[95 - me];
    }";
    let expected: Vec<u32> = (0..96).rev().map(|other| other * (other % 5 + 1)).collect();
    for processor in wavesmith::Processor::all().filter(|processor| processor.is_emulated()) {
        let has_both_sizes = processor.has_wave_size(wavesmith::WaveSize::Wave32);
        for waves in ["", "-mwavefrontsize64"].into_iter().take(if has_both_sizes { 2 } else { 1 }) {
            let build = build(&format!("{processor} {waves}"), "k.cl", source).code_object_version(V6);
            assert_eq!(results(&compile(&build), 96, 96), expected, "{processor} {waves}");
        }
    }
}

#[test]
fn values_structures_and_local_memory_reach_the_kernel() {
    let source = "typedef struct { char tag; long big; } Pair;
    kernel void k(char small, local int *a, float4 vector, Pair pair, local long *b, global long *out, global int *no) {
        a[0] = small; b[0] = pair.big; a[2] = pair.tag;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[0] = a[0]; out[1] = b[0]; out[2] = a[2]; out[3] = vector.w; out[4] = no == 0;
    }";
    for gpu in GPUS.into_iter().chain(["gfx942 -mllvm -amdgpu-kernarg-preload-count=7"]) {
        let mut out = [0i64; 5];
        let launch = Launch::new().args([
            Argument::value(-3i8),
            Argument::local(12),
            Argument::value([1f32, 2.0, 3.0, 4.0]),
            Argument::value([7i64, 1 << 40]),
            Argument::local(8),
            Argument::buffer(&mut out),
            Argument::pointer(0),
        ]);
        run(&opencl(gpu, source), launch).completed();
        assert_eq!(out, [-3, 1 << 40, 7, 4, 1], "{gpu}");
    }
}

#[test]
fn hip_sees_its_grid_and_its_dynamic_shared_memory() {
    let source = "__global__ void k(unsigned *out) {
        extern __shared__ unsigned extra[];
        __shared__ unsigned fixed[3];
        fixed[threadIdx.y] = gridDim.x * 100 + blockDim.y;
        extra[threadIdx.y] = blockIdx.x;
        __syncthreads();
        out[blockIdx.x] = fixed[2] * 10 + extra[1];
    }";
    for version in [V4, V5] {
        let code = compile(&build("gfx90a", "k.hip", source).code_object_version(version));
        let mut out = [0u32; 2];
        let with_lds = |bytes, out: &mut [u32]| {
            run(&code, Launch::new().grid([2]).block([1, 3]).dynamic_lds(bytes).arg(Argument::buffer(out)))
        };
        with_lds(12, &mut out).completed();
        assert_eq!(out, [2030, 2031]);
        assert_has(with_lds(8, &mut out).fault(), &["LDS", "lane 2"]);
    }
}

#[test]
fn a_wrong_launch_is_refused_with_the_signature_before_anything_runs() {
    let code =
        opencl("gfx1100", "kernel void scale(global float *x, double by) { printf(\"ran\"); x[0] *= by; }");
    let signature = "signature: scale(global float*";
    let refusal = |launch: Launch| {
        let ran = run(&code, launch);
        assert!(matches!(ran.outcome, Err(RunError::Launch(_))) && ran.stdout.is_empty());
        ran.error()
    };
    let right = || [Argument::read_only(&[0f32]), Argument::value(1f64)];
    assert_has(refusal(Launch::new()), &["takes 2 arguments, not 0", signature]);
    let narrow = [Argument::read_only(&[0f32]), Argument::value(1f32)];
    assert_has(
        refusal(Launch::new().args(narrow)),
        &["8 bytes as argument 1", "not a value of 4 bytes", signature],
    );
    assert_has(
        refusal(Launch::new().args([1f64; 2].map(Argument::value))),
        &["takes a buffer as argument 0"],
    );
    assert_has(refusal(Launch::new().args(right()).block([16, 17])), &["at most 256", "not 272"]);
    assert_has(refusal(Launch::new().args(right()).grid([0])), &["a size of 0"]);
    assert_has(refusal(Launch::new().args(right()).grid([1 << 30]).block([4])), &["2^32"]);
    assert_has(refusal(Launch::new().args(right()).dynamic_lds(65537)), &["65537 bytes of LDS"]);
    assert_has(refusal(Launch::new().kernel("scael")), &["did you mean 'scale'?"]);
}

#[test]
fn a_required_work_group_size_is_the_default_and_the_only_one() {
    let source =
        "__attribute__((reqd_work_group_size(2, 3, 1))) kernel void k(global uint *n) { atomic_inc(n); }";
    let (code, mut count) = (opencl("gfx1031", source), [0u32]);
    run(&code, Launch::new().arg(Argument::buffer(&mut count))).completed();
    assert_eq!(count, [6]);
    assert_has(run_on(&code, 6, &mut count).error(), &["requires work-groups of 2,3,1, not 6,1,1"]);
}

#[test]
fn partial_groups_for_a_kernel_that_assumes_none_are_warned_of() {
    let ran = run(&opencl("gfx1031", "kernel void k() {}"), Launch::new().global([5]).block([4]));
    assert_eq!(ran.completed().warnings, [Warning::NonUniformLaunch]);
}

#[test]
fn a_module_keeps_its_variables_and_allocations_between_launches() {
    let source = "__device__ int calls = 40;
    template <class T> __global__ void add(T **indirect, T by) { **indirect += by; calls++; }
    template __global__ void add(int **, int);
    template __global__ void add(float **, float);";
    let mut module = compiler().load(&hip("gfx942", source), RunOptions::new()).unwrap();
    let cell = module.allocate(4).unwrap();
    module.write(cell, &5i32.to_le_bytes()).unwrap();
    let table = [cell];
    let launch = |name| Launch::new().kernel(name).args([Argument::read_only(&table), Argument::value(3)]);
    for _ in 0..2 {
        module.run(launch("add<int>"), RunOptions::new()).unwrap();
    }
    let [sum, calls] = [cell, module.variable("calls").unwrap().address].map(|address| {
        let mut bytes = [0; 4];
        module.read(address, &mut bytes).unwrap();
        i32::from_le_bytes(bytes)
    });
    assert_eq!((sum, calls), (11, 42));
    assert_has(module.run(launch("add"), RunOptions::new()).unwrap_err(), &["could be any of", "add<float>"]);
    module.free(cell).unwrap();
    assert_has(module.run(launch("add<int>"), RunOptions::new()).unwrap_err(), &["may have been freed"]);
}

#[test]
fn atomics_work_on_a_buffer_that_the_host_has_not_aligned() {
    let code = opencl("gfx1100", "kernel void k(global uint *n) { atomic_add(n, 2); }");
    let mut storage = [0u64; 1];
    let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(&mut storage)[1..5];
    run(&code, Launch::new().block([50]).arg(Argument::buffer(bytes))).completed();
    assert_eq!(storage, [100 << 8]);
}

#[test]
fn built_ins_take_generic_pointers() {
    let source = "kernel void k(global uint *p) {
        float whole;
        uint expected = 0;
        vstore2((uint2)(4 * fract(2.75f, &whole), 9), 0, p + 1);
        atomic_compare_exchange_strong_explicit((atomic_uint *)p, &expected, whole, memory_order_relaxed, memory_order_relaxed);
    }";
    assert_eq!(results(&opencl("gfx1100 -cl-std=CL2.0", source), 1, 3), [2, 3, 9]);
}
