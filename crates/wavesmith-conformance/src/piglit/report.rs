//! What passed, and what did not.

use std::fmt;

/// A program that did not build as it should, or a case that did not pass.
#[derive(Clone, Debug)]
pub struct Miss {
    /// The file, below piglit's folder.
    pub path: String,
    /// The name of the case. A build has none.
    pub case: Option<String>,
    /// What was seen.
    pub symptom: String,
    /// Why, if that has been worked out.
    pub cause: Option<&'static str>,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let case = self.case.as_ref().map(|name| format!(", case '{name}'")).unwrap_or_default();
        let symptom = self.symptom.replace('\n', "\n    ");
        write!(f, "{}{case}\n    {symptom}\n    cause: {}", self.path, self.cause.unwrap_or("not known"))
    }
}

/// The results of one or more programs.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The programs that were tried.
    pub programs: usize,
    /// Those that built, or failed to where that is the test.
    pub built: usize,
    /// The cases that were tried.
    pub cases: usize,
    /// Those that passed.
    pub passed: usize,
    /// Those of them that had a mistake corrected first.
    pub corrected: usize,
    /// The cases that were left out because they use images.
    pub images: usize,
    /// Each program and case that is missing from `built` and `passed`.
    pub misses: Vec<Miss>,
}

impl Report {
    pub(super) fn add_build(&mut self, miss: impl FnOnce(String) -> Miss, result: Result<(), String>) {
        self.programs += 1;
        self.built += usize::from(result.is_ok());
        self.misses.extend(result.err().map(miss));
    }

    pub(super) fn add_case(&mut self, miss: impl FnOnce(String) -> Miss, result: Result<(), String>) {
        self.cases += 1;
        self.passed += usize::from(result.is_ok());
        self.misses.extend(result.err().map(miss));
    }

    /// The misses whose cause is not known.
    pub fn unexplained(&self) -> impl Iterator<Item = &Miss> {
        self.misses.iter().filter(|miss| miss.cause.is_none())
    }
}

impl FromIterator<Self> for Report {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.programs += part.programs;
            all.built += part.built;
            all.cases += part.cases;
            all.passed += part.passed;
            all.corrected += part.corrected;
            all.images += part.images;
            all.misses.extend(part.misses);
        }
        all
    }
}

/// The counts, on one line.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} programs build as they should", self.built, self.programs)?;
        if self.cases > 0 {
            let share = 100.0 * self.passed as f64 / self.cases as f64;
            write!(f, "; {} of {} cases pass ({share:.2}%)", self.passed, self.cases)?;
            write!(f, ", {} of them corrected; {} with images left out", self.corrected, self.images)?;
        }
        Ok(())
    }
}
