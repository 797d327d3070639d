//! Launches one back end's code for one kernel, until it fails or has run enough.

use super::{
    compare::Differences,
    gpu::{Gpu, Mishap},
    protocol::{Launched, Loaded, Request},
};
use std::time::{Duration, Instant};

/// A launch that takes this long keeps the GPU busy, and is not mostly overhead.
const LONG_ENOUGH_MS: f32 = 1.0;
const MOST_CHOSEN_COPIES: u32 = 256;
const USUAL_DURATION: Duration = Duration::from_millis(200);

/// How much to run. What is `None` follows from the GPU's speed.
#[derive(Clone, Copy)]
pub struct Amount {
    pub copies: Option<u32>,
    pub launches: Option<u32>,
}

pub enum Verdict {
    Passed,
    Differs(Differences),
    Stopped(Mishap),
    /// It could not be built, or the emulator could not run it.
    NotRun(String),
}

pub struct Trial {
    pub verdict: Verdict,
    /// In the last launch.
    pub copies: u32,
    pub launches: u32,
    /// The shortest of the launches that had so many copies.
    pub milliseconds: Option<f32>,
    pub exchanges: u64,
}

impl Trial {
    pub fn new(verdict: Verdict) -> Self {
        Self { verdict, copies: 0, launches: 0, milliseconds: None, exchanges: 0 }
    }

    pub fn run(gpu: &mut Gpu, loaded: Loaded, amount: Amount) -> Self {
        let mut trial = Self::new(Verdict::Passed);
        if let Err(verdict) = trial.repeat(gpu, loaded, amount) {
            trial.verdict = verdict;
        }
        trial
    }

    pub fn has_passed(&self) -> bool {
        matches!(self.verdict, Verdict::Passed)
    }

    fn repeat(&mut self, gpu: &mut Gpu, loaded: Loaded, amount: Amount) -> Result<(), Verdict> {
        gpu.ask::<()>(&Request::Load(loaded)).map_err(Verdict::Stopped)?;
        self.copies = amount.copies.unwrap_or(1);
        let started = Instant::now();
        loop {
            let time = self.launch(gpu)?;
            // The first launch may be slow for being the first.
            let has_had_time = self.launches > 1 && started.elapsed() > USUAL_DURATION;
            let grows = amount.copies.is_none() && time < LONG_ENOUGH_MS && self.copies < MOST_CHOSEN_COPIES;
            if amount.launches.map_or(has_had_time && !grows, |wanted| self.launches >= wanted) {
                return Ok(());
            }
            if grows {
                (self.copies, self.milliseconds) = (self.copies * 4, None);
            }
        }
    }

    /// Gives the shortest time so far.
    fn launch(&mut self, gpu: &mut Gpu) -> Result<f32, Verdict> {
        self.launches += 1;
        let Launched { milliseconds, exchanges, differences } =
            gpu.ask(&Request::Launch { copies: self.copies }).map_err(Verdict::Stopped)?;
        let shortest = self.milliseconds.map_or(milliseconds, |before| before.min(milliseconds));
        self.milliseconds = Some(shortest);
        self.exchanges += exchanges;
        if differences.count == 0 { Ok(shortest) } else { Err(Verdict::Differs(differences)) }
    }
}
