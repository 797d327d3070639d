//! Runs the cases of one program, each under a limit on time.

use super::{
    framework::{Ending, Framework},
    known,
    printed::Printed,
    watched::{ANNOUNCE, Next, Watched},
};
use std::{io, iter, path::PathBuf, process::Command, time::Duration};
use wavesmith::Target;

/// Keeps the command line short enough.
const CASES_AT_ONCE: usize = 200;

/// One of a suite's programs.
pub struct Program {
    /// Its file.
    pub path: PathBuf,
    pub(super) framework: Framework,
    /// Starts a program with its own C library.
    pub(super) launcher: PathBuf,
    /// No case runs out of time until its process has had this long.
    pub(super) start_up: Duration,
}

/// How a case ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It passed.
    Passed,
    /// The program left it out itself.
    Skipped,
    /// It did not end within the limit.
    OutOfTime,
    /// It failed, or ended the program.
    Missed {
        /// The start of what it printed.
        output: String,
        /// Why, if that has been worked out.
        cause: Option<&'static str>,
    },
}

/// What came of a case.
pub struct Outcome {
    /// Its name.
    pub case: String,
    /// What its framework says of it, whatever the status of `exec`.
    pub verdict: Verdict,
    /// Whether `exec` reported a write past an allocation that it let pass. A process reports each kernel once.
    pub has_overrun: bool,
}

impl Program {
    /// The file's name.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// One thread each, since programs run side by side.
    fn command(&self, gpu: Target, wrapper: &[&str]) -> Command {
        let mut command = Command::new(wavesmith_testkit::executable());
        command.args(["exec", "--threads", "1", "--arch", &gpu.to_string(), "--"]).args(wrapper);
        command.arg(&self.launcher).arg(&self.path).env("OMP_NUM_THREADS", "1");
        command.current_dir(self.path.parent().unwrap_or(&self.path));
        command
    }

    /// The names of its cases.
    pub fn cases(&self, gpu: Target) -> io::Result<Vec<String>> {
        let listing = self.command(gpu, &[]).arg(self.framework.list_option()).output()?;
        if !listing.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&listing.stderr).into_owned()));
        }
        Ok(self.framework.cases(&String::from_utf8_lossy(&listing.stdout)))
    }

    /// `cases` are in the order of [`Self::cases`]. After one that fails or runs out of time, the program starts afresh.
    pub fn run(&self, gpu: Target, cases: &[String], limit: Duration) -> io::Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        while outcomes.len() < cases.len() {
            let batch = &cases[outcomes.len()..cases.len().min(outcomes.len() + CASES_AT_ONCE)];
            let running = Watched::start(self.command(gpu, &ANNOUNCE).args(self.framework.select(batch)))?;
            for case in batch {
                let mut printed = Printed::default();
                let mut verdict = self.follow(&running, case, limit, batch.len() == 1, &mut printed);
                if matches!(verdict, Verdict::Missed { .. })
                    && self.framework.explains_at_the_end()
                    && batch.len() > 1
                {
                    verdict = self.explain(gpu, case, limit)?.unwrap_or(verdict);
                }
                let can_go_on = matches!(verdict, Verdict::Passed | Verdict::Skipped);
                outcomes.push(Outcome { case: case.clone(), verdict, has_overrun: printed.has_overrun() });
                if !can_go_on {
                    break;
                }
            }
        }
        Ok(outcomes)
    }

    /// Runs a failed case alone. `None` if it does not fail then.
    fn explain(&self, gpu: Target, case: &str, limit: Duration) -> io::Result<Option<Verdict>> {
        let verdict = self.run(gpu, &[case.into()], limit)?.remove(0).verdict;
        Ok(matches!(verdict, Verdict::Missed { .. }).then_some(verdict))
    }

    fn follow(
        &self,
        running: &Watched,
        case: &str,
        limit: Duration,
        is_alone: bool,
        printed: &mut Printed,
    ) -> Verdict {
        let limit = running.processor_time().max(self.start_up) + limit;
        loop {
            let line = match running.next(limit) {
                Next::Line(line) => line,
                // A case that has already gone wrong must not get away as slow.
                Next::OutOfTime if !printed.shows_failure() => {
                    return Verdict::OutOfTime;
                }
                Next::OutOfTime | Next::Ended => break,
                Next::Stuck => {
                    printed.push("the program is stuck".into());
                    break;
                }
            };
            match self.framework.ending(&line, case) {
                Some(Ending::Passed) => return Verdict::Passed,
                Some(Ending::Skipped) => return Verdict::Skipped,
                Some(Ending::Failed) => {
                    if is_alone && self.framework.explains_at_the_end() {
                        let rest = iter::from_fn(|| {
                            if let Next::Line(line) = running.next(limit) { Some(line) } else { None }
                        });
                        printed.push_explanation(rest);
                    }
                    break;
                }
                None if line.contains(case) => printed.start_with(line),
                None => printed.push(line),
            }
        }
        let output = printed.text();
        Verdict::Missed { cause: known::cause(&self.name(), case, &output), output }
    }
}
