//! The programs, and how each says what has passed.

use super::{
    command::OnRocm,
    known,
    tally::{Miss, Tally},
};
use crate::piglit;
use std::{fs, path::Path};
use wavesmith_testkit::{Finished, Scratch, compiler};

/// Routines of each level of BLAS, and of CLBlast's own.
const CLBLAST: [&str; 12] =
    ["amax", "axpy", "dot", "nrm2", "gemv", "ger", "symv", "trsv", "gemm", "syrk", "im2col", "omatcopy"];
/// Those of PyOpenCL's examples that check their results, and need no more than NumPy.
const PYOPENCL: [&str; 4] = ["demo", "demo_array", "demo_array_svm", "demo-struct-reduce"];
const PYOPENCL_FOLDER: &str = "/usr/share/doc/python-pyopencl-doc/examples";

/// A kind of program, from one of Debian's packages.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Suite {
    /// piglit's files of kernels, in its own runner
    Piglit,
    /// piglit's tests of OpenCL's interface
    PiglitApi,
    /// CLBlast's tests, against the host's BLAS
    Clblast,
    /// PyOpenCL's examples
    Pyopencl,
}

/// One run of a program.
pub struct Job {
    /// What reports call it.
    pub name: String,
    suite: Suite,
    file: Option<piglit::Program>,
}

impl Suite {
    /// All of its runs.
    pub fn jobs(self) -> Result<Vec<Job>, String> {
        let named = |name: &str| Job { name: name.into(), suite: self, file: None };
        Ok(match self {
            Self::Piglit => {
                let files = piglit::programs()?.into_iter();
                files.map(|file| Job { name: file.path.clone(), suite: self, file: Some(file) }).collect()
            }
            Self::PiglitApi => {
                let files = fs::read_dir(piglit::root().join("bin")).map_err(|error| error.to_string())?;
                let mut names: Vec<_> =
                    files.flatten().filter_map(|it| it.file_name().into_string().ok()).collect();
                names.retain(|name| {
                    name.starts_with("cl-") && !name.contains("egl") && name != "cl-program-tester"
                });
                names.sort();
                names.iter().map(|name| named(name)).collect()
            }
            Self::Clblast => CLBLAST.map(named).into(),
            Self::Pyopencl => PYOPENCL.map(named).into(),
        })
    }
}

impl Job {
    /// Runs it to its end.
    pub fn run(&self, on: &OnRocm) -> Tally {
        let (name, scratch) = (&self.name, Scratch::new());
        let mut command = on.with_whole_pages().command(match self.suite {
            Suite::Piglit => piglit::root().join("bin/cl-program-tester"),
            Suite::PiglitApi => piglit::root().join("bin").join(name),
            Suite::Clblast => format!("/usr/bin/clblast_test_x{name}").into(),
            Suite::Pyopencl => "/usr/bin/python3".into(),
        });
        match self.suite {
            Suite::Piglit => command.arg(piglit::root().join(name)),
            Suite::Pyopencl => command.arg(Path::new(PYOPENCL_FOLDER).join(format!("{name}.py"))),
            Suite::PiglitApi | Suite::Clblast => &mut command,
        };
        command.current_dir(scratch.path("")).env("PYOPENCL_CTX", "0").env("PYOPENCL_NO_CACHE", "1");
        let finished = Finished::of(&mut command);
        let mut tally = match self.suite {
            Suite::Piglit | Suite::PiglitApi => self.read_piglit(&finished),
            Suite::Clblast => self.read_clblast(&finished),
            Suite::Pyopencl => Tally { passed: usize::from(finished.status == Some(0)), ..Tally::default() },
        };
        if tally.misses.is_empty() && (finished.status != Some(0) || tally.passed + tally.skipped == 0) {
            tally.misses.push(self.miss("", &finished.stdout, &finished));
        }
        self.explain_by_own_run(on, &mut tally.misses);
        tally
    }

    fn miss(&self, case: &str, printed: &str, finished: &Finished) -> Miss {
        let (name, output) = (format!("{}: {case}", self.name), format!("{printed}{}", finished.stderr));
        Miss { cause: known::cause(&name, &output), name, output }
    }

    /// It has a line of JSON for each case, and one for the whole. That counts if it has no cases.
    fn read_piglit(&self, finished: &Finished) -> Tally {
        let (mut tally, mut printed, mut has_cases) = (Tally::default(), String::new(), false);
        for line in finished.stdout.lines() {
            let (case, result) = match line.strip_prefix("PIGLIT: {\"subtest\": {\"") {
                Some(rest) => rest.rsplit_once("\" : ").unwrap_or_default(),
                None if !has_cases && line.starts_with("PIGLIT: {\"result\"") => ("", line),
                None => {
                    printed += &format!("{line}\n");
                    continue;
                }
            };
            has_cases = true;
            match result {
                _ if result.contains("\"pass\"") => tally.passed += 1,
                _ if result.contains("\"skip\"") => tally.skipped += 1,
                _ => tally.misses.push(self.miss(case, &printed, finished)),
            }
            printed.clear();
        }
        tally
    }

    /// It has a section for each precision, which ends with lines such as `36 test(s) passed`.
    fn read_clblast(&self, finished: &Finished) -> Tally {
        let read_section = |section: &str| {
            let count = |word: &str| -> usize {
                let lines = section.lines().filter_map(|line| line.split_once(&format!(" test(s) {word}")));
                lines.filter_map(|(start, _)| start.rsplit(['m', ' ']).next()?.parse::<usize>().ok()).sum()
            };
            let routine = section.split('\'').nth(1).unwrap_or_default();
            let misses = (0..count("failed")).map(|_| self.miss(routine, section, finished)).collect();
            Tally { passed: count("passed"), skipped: count("skipped"), misses }
        };
        finished.stdout.split("Starting tests for").map(read_section).collect()
    }

    /// A case that fails without AMD's runtime too has the cause that is known for it there.
    fn explain_by_own_run(&self, on: &OnRocm, misses: &mut [Miss]) {
        let Some(file) = self.file.as_ref().filter(|_| misses.iter().any(|miss| miss.cause.is_none())) else {
            return;
        };
        let runner = piglit::Runner {
            compiler: compiler(),
            target: on.gpu,
            level: 3,
            options: &[],
            with_clang: false,
            check: false,
            build_only: false,
            keep: None,
        };
        for own in runner.run(file).misses {
            let name = format!("{}: {}", self.name, own.case.unwrap_or_default());
            misses
                .iter_mut()
                .filter(|miss| miss.name == name)
                .for_each(|miss| miss.cause = miss.cause.or(own.cause));
        }
    }
}
