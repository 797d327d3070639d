//! What depends on the machine: `--arch native` and `doctor`. A folder stands in for the kernel driver's.
#![allow(clippy::unwrap_used)]

mod doctor;
mod native;

use wavesmith_testkit::{Finished, Scratch};

/// A machine with a CPU at node 0, and then GPUs with these values of `gfx_target_version`.
fn machine(versions: &[u32]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "kfd/nodes/0/properties",
        "cpu_cores_count 16\nsimd_count 0\ngfx_target_version 0\nvendor_id 0\n",
    );
    for (node, version) in (1..).zip(versions) {
        let properties = format!(
            "simd_count 192\ngfx_target_version {version}\nvendor_id 4098\ndrm_render_minor {}\n",
            900 + node
        );
        scratch.write(&format!("kfd/nodes/{node}/properties"), properties);
    }
    scratch.write("k.cl", "kernel void k(global int *x) { *x = 5; }");
    scratch
}

fn run(scratch: &Scratch, line: &str, settings: &[(&str, &str)]) -> Finished {
    let mut command = scratch.command("wavesmith");
    for name in ["HSA_OVERRIDE_GFX_VERSION", "LD_LIBRARY_PATH", "WAVESMITH_WORKER", "WAVESMITH_CACHE"] {
        command.env_remove(name);
    }
    command.env("WAVESMITH_KFD_TOPOLOGY", "kfd").env("ROCM_PATH", "rocm").env("WAVESMITH_CACHE_DIR", "cache");
    Finished::of(command.args(line.split(' ')).envs(settings.iter().copied()))
}
