//! Timing on a noisy machine, and the use of memory.

use std::{
    fs,
    time::{Duration, Instant},
};

/// The median time, in milliseconds, of each candidate. They take turns, so that noise falls on all alike,
/// and each is told the round. A first round warms them up and is not counted.
pub fn interleaved_medians<const N: usize>(
    rounds: usize,
    mut candidates: [&mut dyn FnMut(usize); N],
) -> [f64; N] {
    medians(rounds, |round| candidates.each_mut().map(|candidate| time(|| candidate(round))))
}

/// The median of each figure that `measure` gives for a round. A first round is not counted.
pub fn medians<const N: usize>(rounds: usize, measure: impl FnMut(usize) -> [f64; N]) -> [f64; N] {
    let figures: Vec<_> = (0..=rounds).map(measure).collect();
    std::array::from_fn(|at| median(figures[1..].iter().map(|round| round[at]).collect()))
}

/// The milliseconds that `work` takes.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    work();
    milliseconds(started.elapsed())
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms: Vec<_> = values.into_iter().map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The most that the process has had resident, in kB.
pub fn peak_memory(process: u32) -> u64 {
    status_field(process, "VmHWM:").unwrap_or(0)
}

/// The same for the largest of its children.
pub fn workers_peak_memory(parent: u32) -> u64 {
    let processes =
        fs::read_dir("/proc").unwrap().filter_map(|entry| entry.unwrap().file_name().to_str()?.parse().ok());
    processes
        .filter(|&process| status_field(process, "PPid:") == Some(parent.into()))
        .map(peak_memory)
        .max()
        .unwrap_or(0)
}

fn status_field(process: u32, name: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
