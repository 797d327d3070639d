//! What a runtime reads of a kernel is what LLVM would have written, apart from the counts of registers.

use crate::support::*;
use std::collections::BTreeMap;
use wavesmith_object::{CodeObject, Value};

const OPENCL: &str = "
typedef struct { char c; double d; short s[3]; } Mixed;
kernel void nothing() {}
kernel void values(char a, long b, short c, float3 d, uchar2 e, Mixed f, char g, global long *out) {
    *out = a + b + c + d.z + e.y + f.s[2] + g;
}
kernel void pointers(global const float *restrict a, constant int *b, local float4 *c, volatile global int *d) {
    c[get_local_id(0)] = *a;
    barrier(CLK_LOCAL_MEM_FENCE);
    *d = c[*b].x;
}
kernel void images(read_only image2d_t a, write_only image3d_t b, read_write image1d_t c, sampler_t d) {}
kernel void grid(global size_t *out) {
    out[get_global_id(0)] = get_num_groups(1) + get_local_size(2) + get_work_dim() + get_global_id(2);
}
__attribute__((reqd_work_group_size(8, 4, 2), work_group_size_hint(8, 4, 2), vec_type_hint(uint4)))
kernel void tiles(global int *out) {
    local char small[48];
    local int4 large[64];
    local short unused[100];
    small[out[0]] = large[out[1]].x = get_local_id(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2] = small[out[3]] + large[out[4]].x;
}";

/// It is apart, since LLVM then lists the buffer among the hidden arguments of the other kernels too.
const PRINTF: &str = r#"kernel void prints(int x) { printf("%d and %s\n", x, "text"); }"#;

const HIP: &str = "#include <hip/hip_runtime.h>
struct alignas(32) Wide { int a[9]; };
struct Empty {};
__global__ void values(bool a, Wide b, Empty c, short d, int *out) { *out = a + b.a[8] + d; }
__global__ void __launch_bounds__(192) bounded(int *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = gridDim.y; }
__global__ void dynamic(int *out) {
    __shared__ char fixed[3];
    extern __shared__ double rest[];
    rest[threadIdx.x] = fixed[threadIdx.y] = out[0];
    __syncthreads();
    out[1] = rest[out[2]] + fixed[out[3]];
}
template <class T> __global__ void generic(T *out) { *out = 1; }
template __global__ void generic(float *);";

/// Each back end counts its own registers. LLVM's optimiser also infers how a buffer is accessed, which is only a hint.
const OWN_KEYS: [&str; 4] = [".sgpr_count", ".vgpr_count", ".agpr_count", ".actual_access"];

/// The bits of `COMPUTE_PGM_RSRC1` that count registers.
const REGISTER_BITS: u32 = 0x3ff;

fn flatten(path: String, value: &Value<'_>, facts: &mut BTreeMap<String, String>) {
    match value {
        Value::Map(entries) => {
            for (key, value) in entries.iter().filter(|(key, _)| !OWN_KEYS.contains(&&**key)) {
                flatten(format!("{path}{key}"), value, facts);
            }
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(format!("{path}[{}]", label(item).unwrap_or(index.to_string())), item, facts);
            }
        }
        Value::Text(text) => _ = facts.insert(path, String::from_utf8_lossy(text).into()),
        other => _ = facts.insert(path, format!("{other:?}")),
    }
}

/// A kernel's symbol, or an argument's offset.
fn label(item: &Value<'_>) -> Option<String> {
    let Value::Map(entries) = item else { return None };
    entries.iter().find_map(|(key, value)| match (&**key, value) {
        (".symbol", Value::Text(symbol)) => Some(String::from_utf8_lossy(symbol).into()),
        (".offset", Value::Unsigned(offset)) => Some(format!("at {offset}")),
        _ => None,
    })
}

fn facts(code: &[u8]) -> BTreeMap<String, String> {
    let (object, mut facts) = (CodeObject::parse(code).unwrap(), BTreeMap::new());
    flatten(String::new(), &object.metadata_tree().unwrap().unwrap(), &mut facts);
    facts.insert("header".into(), format!("{} {:?}", object.version_number(), object.target_id().unwrap()));
    let metadata = object.metadata().unwrap();
    for (kernel, (_, it)) in metadata.kernels.iter().zip(object.descriptors(&metadata).unwrap()) {
        let fields = [
            ("LDS", it.group_segment_size),
            ("scratch", it.private_segment_size),
            ("arguments", it.kernarg_size),
            ("modes", it.rsrc1 & !REGISTER_BITS),
            ("lanes", it.wave_size().lanes()),
            ("dynamic stack", it.uses_dynamic_stack().into()),
        ];
        facts.extend(
            fields.map(|(field, value)| (format!("{}'s {field}", kernel.name), format!("{value:#x}"))),
        );
    }
    facts
}

fn differences(place: &str, name: &str, source: &str) -> Vec<String> {
    let [ours, theirs] = by_both(&build(place, name, source)).map(|code| facts(&code));
    let keys = ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key)));
    let different = keys.filter(|key| ours.get(*key) != theirs.get(*key));
    different
        .map(|key| format!("{place}: {key} is {:?}, and LLVM's is {:?}", ours.get(key), theirs.get(key)))
        .collect()
}

#[test]
fn opencl_kernels_are_described_as_by_llvm() {
    let flags = [
        "",
        "-cl-denorms-are-zero",
        "-cl-kernel-arg-info",
        "-mcumode",
        "-cl-uniform-work-group-size -cl-fast-relaxed-math",
        "-mcode-object-version=6",
    ];
    let places = FAST_GPUS.iter().zip(flags).map(|(gpu, flags)| format!("{gpu} -cl-std=CL2.0 {flags}"));
    assert_none(
        places.flat_map(|place| [OPENCL, PRINTF].map(|source| differences(&place, "k.cl", source))).flatten(),
    );
}

#[test]
fn hip_kernels_are_described_as_by_llvm() {
    let others = [
        "gfx90a:xnack+ -mcode-object-version=4",
        "gfx942:sramecc+:xnack-",
        "gfx1151 -fgpu-flush-denormals-to-zero",
        "gfx11-generic -mcode-object-version=6",
        "gfx1200 -mcumode",
    ];
    assert_none(FAST_GPUS.into_iter().chain(others).flat_map(|place| differences(place, "k.hip", HIP)));
}
