//! Counts which back end has made the kernels that the suites build.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Mutex, PoisonError},
};
use wavesmith_object::{BackendNote, elf::Elf};

/// Parts of the reasons that stand for a fault of ours, and not for a limit.
const FAULTS: [&str; 2] = ["a fault in the fast back end", "failed a check"];

/// The kernels of the builds that asked for the fast back end.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Those that it has made.
    pub made: usize,
    /// Those that fell back, by reason, with one of their names.
    pub fallbacks: BTreeMap<String, (usize, String)>,
}

static TOTAL: Mutex<Tally> = Mutex::new(Tally { made: 0, fallbacks: BTreeMap::new() });

/// The notes in a code object.
pub fn notes_of(code: &[u8]) -> Vec<BackendNote> {
    let elf = Elf::parse(code).ok();
    elf.as_ref()
        .and_then(|elf| elf.section(BackendNote::SECTION))
        .map_or(Vec::new(), |it| BackendNote::read_all(it.data))
}

/// Adds the kernels of a code object to the process's total. `origin` says where they are from.
pub fn record(code: &[u8], origin: &str) {
    let mut total = TOTAL.lock().unwrap_or_else(PoisonError::into_inner);
    for note in notes_of(code) {
        match note.fallback {
            None => total.made += 1,
            Some(reason) => {
                total.fallbacks.entry(reason).or_insert((0, format!("{} in {origin}", note.kernel))).0 += 1
            }
        }
    }
}

/// All that has been recorded.
pub fn total() -> Tally {
    TOTAL.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

impl Tally {
    /// How many kernels it has.
    pub fn count(&self) -> usize {
        self.made + self.fallbacks.values().map(|(count, _)| count).sum::<usize>()
    }

    /// Whether the back end has panicked, or has made code that failed a check.
    pub fn has_fault(&self) -> bool {
        self.fallbacks.keys().any(|reason| FAULTS.iter().any(|part| reason.contains(part)))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = 100.0 * (self.count() - self.made) as f64 / self.count().max(1) as f64;
        write!(f, "the fast back end made {} of {} kernels; {share:.1}% fell back", self.made, self.count())?;
        self.fallbacks.iter().try_for_each(|(reason, (count, example))| {
            write!(f, "\n  {count} since {reason}, such as {example}")
        })
    }
}
