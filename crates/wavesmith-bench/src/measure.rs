//! Timing on a noisy machine.

use std::time::{Duration, Instant};

/// The median time, in milliseconds, of each contestant. They take turns, so that noise falls on all alike,
/// and each is told the round. A first round warms them up and is not counted.
pub fn turn_about<const N: usize>(rounds: usize, mut contestants: [&mut dyn FnMut(usize); N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for (contestant, times) in contestants.iter_mut().zip(&mut times) {
            let started = Instant::now();
            contestant(round);
            times.extend((round > 0).then(|| milliseconds(started.elapsed())));
        }
    }
    times.map(median)
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
