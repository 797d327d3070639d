//! Keeps the paths apart that lead to the same code, as far as the rules can tell them apart.

use super::tracker::HazardTracker;
use std::collections::{BTreeSet, HashMap};

/// How many different recent pasts a run of code is judged after. LLVM's pass sees to any further ones.
const MOST_HISTORIES: usize = 16;

/// The histories with which a wave can come to the start of each run.
#[derive(Default)]
pub struct Histories<'a> {
    histories: HashMap<usize, Vec<HazardTracker<'a>>>,
    /// Those that have yet to be followed, each as a start and a position.
    waiting: BTreeSet<(usize, usize)>,
}

impl<'a> Histories<'a> {
    /// Notes that a wave can come to the run `start` with this past.
    pub fn add(&mut self, start: usize, tracker: &HazardTracker<'a>) {
        let histories = self.histories.entry(start).or_default();
        let alike = histories.iter().position(|known| known.has_same_recent_past(tracker));
        match alike.or((histories.len() == MOST_HISTORIES).then_some(0)) {
            Some(position) => {
                self.waiting.extend(histories[position].absorb(tracker).then_some((start, position)))
            }
            None => {
                self.waiting.insert((start, histories.len()));
                histories.push(tracker.clone());
            }
        }
    }

    /// The runs that may have more pasts than have been followed.
    pub fn crowded(&self) -> impl Iterator<Item = usize> {
        self.histories.iter().filter(|(_, pasts)| pasts.len() == MOST_HISTORIES).map(|(start, _)| *start)
    }

    /// A run that has to be followed, and the past to follow it from.
    pub fn take_next(&mut self) -> Option<(usize, HazardTracker<'a>)> {
        let (start, position) = self.waiting.pop_first()?;
        Some((start, self.histories[&start][position].clone()))
    }
}
