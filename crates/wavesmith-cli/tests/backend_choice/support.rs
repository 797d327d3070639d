use serde_json::Value;
use wavesmith_testkit::{Finished, Scratch};

/// `plain.cl` suits the fast back end. `mixed.cl` also has a kernel that needs LLVM's assembler.
pub fn sources() -> Scratch {
    let plain = "kernel void plain(global int *x) { x[get_global_id(0)] = 3 * get_global_id(0); }\n";
    let assembly = "kernel void other(global int *x) { __asm__ volatile(\"s_nop 3\"); *x = 1; }\n";
    let scratch = Scratch::new();
    scratch.write("plain.cl", plain).write("mixed.cl", [plain, assembly].concat());
    scratch
}

/// Runs `wavesmith` with `WAVESMITH_BACKEND` set, and with a cache of its own.
pub fn run(scratch: &Scratch, variable: &str, line: &str) -> Finished {
    let mut command = scratch.command("wavesmith");
    command.env_remove("WAVESMITH_CACHE").env("WAVESMITH_CACHE_DIR", scratch.path("cache"));
    Finished::of(command.env("WAVESMITH_BACKEND", variable).args(line.split(' ')))
}

/// The kernels of the file's first entry, as `inspect --json` has them.
pub fn kernels(scratch: &Scratch, file: &str) -> Vec<Value> {
    let json = scratch.run(&format!("wavesmith inspect --json {file}")).succeeded();
    let report: Value = serde_json::from_str(&json).unwrap();
    report["groups"][0]["entries"][0]["kernels"].as_array().unwrap().clone()
}

/// That of the first kernel, or `none`.
pub fn backend(scratch: &Scratch, file: &str) -> String {
    kernels(scratch, file)[0].get("backend").map_or("none", |name| name.as_str().unwrap()).into()
}
