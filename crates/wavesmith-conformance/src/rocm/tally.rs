//! Counts the cases of programs.

/// What has come of some jobs.
#[derive(Debug, Default)]
pub struct Tally {
    /// The cases that passed.
    pub passed: usize,
    /// Those that the program left out.
    pub skipped: usize,
    /// The others.
    pub misses: Vec<Miss>,
}

/// A case that did not pass.
#[derive(Debug)]
pub struct Miss {
    /// The program, and the case.
    pub name: String,
    /// Why, if that has been worked out.
    pub cause: Option<&'static str>,
    /// What the program printed for it.
    pub output: String,
}

impl FromIterator<Self> for Tally {
    fn from_iter<T: IntoIterator<Item = Self>>(tallies: T) -> Self {
        let mut all = Self::default();
        for Self { passed, skipped, misses } in tallies {
            all.passed += passed;
            all.skipped += skipped;
            all.misses.extend(misses);
        }
        all
    }
}
