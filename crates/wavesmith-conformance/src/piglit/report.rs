//! What passed, and what did not.

use super::faults;
use std::{collections::BTreeMap, fmt};
use wavesmith::run::{Finding, FindingKind};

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

/// What a check has found in a program.
#[derive(Clone, Debug)]
pub struct Found {
    /// The file, below piglit's folder.
    pub path: String,
    /// The first case in which it was seen. One that was found without a run has none.
    pub case: Option<String>,
    /// The finding.
    pub finding: Finding,
    /// What is wrong with the program, if the finding is known to be a real fault.
    pub cause: Option<&'static str>,
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let case = self.case.as_ref().map_or("without a run".into(), |name| format!("case '{name}'"));
        write!(f, "{}, {case}\n    {}", self.path, self.finding.to_string().replace('\n', "\n    "))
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
    /// The cases that were left out because they use images, which the GPU does not have.
    pub images: usize,
    /// Each program and case that is missing from `built` and `passed`.
    pub misses: Vec<Miss>,
    /// What the checks have found, if they were made.
    pub findings: Vec<Found>,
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

    /// Leaves out those that another case of the program has had.
    pub(super) fn add_findings(&mut self, path: &str, case: Option<&str>, findings: Vec<Finding>) {
        let place = |it: &Finding| (it.kind, it.sites.first().map(|site| site.code_address));
        for finding in findings {
            if !self.findings.iter().any(|known| place(&known.finding) == place(&finding)) {
                let cause = faults::cause(path, &finding);
                self.findings.push(Found { path: path.into(), case: case.map(String::from), finding, cause });
            }
        }
    }

    /// How many findings there are of each kind and cause.
    pub fn findings_by_kind(&self) -> BTreeMap<(FindingKind, Option<&'static str>), usize> {
        let mut counts = BTreeMap::new();
        for found in &self.findings {
            *counts.entry((found.finding.kind, found.cause)).or_default() += 1;
        }
        counts
    }

    /// The findings that are not known to be real faults.
    pub fn unexplained_findings(&self) -> impl Iterator<Item = &Found> {
        self.findings.iter().filter(|found| found.cause.is_none())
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
            all.findings.extend(part.findings);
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
