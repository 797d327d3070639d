//! `wavesmith batch`.
#![allow(clippy::unwrap_used)]

mod building;
mod manifests;
mod resuming;

use serde_json::Value;
use wavesmith_testkit::Scratch;

/// Writes its macros' values where a run can see them.
const STORE: &str = "kernel void store(global int *x) { x[0] = A; x[1] = B; }\n";

fn report(scratch: &Scratch, folder: &str) -> Value {
    serde_json::from_slice(&scratch.read(&format!("{folder}/report.json"))).unwrap()
}

/// The numbers of jobs built, up to date and failed.
fn counts(scratch: &Scratch) -> [u64; 3] {
    let summary = &report(scratch, "out")["summary"];
    ["built", "up_to_date", "failed"].map(|key| summary[key].as_u64().unwrap())
}

fn column(report: &Value, key: &str) -> Vec<Value> {
    report["jobs"].as_array().unwrap().iter().map(|job| job[key].clone()).collect()
}
