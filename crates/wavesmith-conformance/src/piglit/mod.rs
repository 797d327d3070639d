//! Runs the OpenCL program tests of the distribution's `piglit` package.

mod argument;
mod errata;
mod faults;
mod image;
mod known;
mod launch;
mod number;
mod program;
mod report;

use crate::{backends, without_run::check_without_run};
pub use program::Program;
pub use report::{Found, Miss, Report};
use std::{
    env, fs,
    path::{Path, PathBuf},
};
use wavesmith::{Build, Compiler, Input, Severity, Target};
use wavesmith_testkit::{Finished, Scratch, installed};

/// The folders of programs with cases, then the one of programs that are only built.
const FOLDERS: [&str; 3] = ["tests/cl/program/execute", "generated_tests/cl", "tests/cl/program/build"];

/// piglit's folder: `$PIGLIT_DIR`, or where Debian puts it.
pub fn root() -> PathBuf {
    env::var_os("PIGLIT_DIR")
        .map_or_else(|| format!("/usr/lib/{}-linux-gnu/piglit", env::consts::ARCH).into(), PathBuf::from)
}

/// Every program, sorted by its path within each of piglit's folders.
pub fn programs() -> Result<Vec<Program>, String> {
    let root = root();
    let mut paths = Vec::new();
    for folder in FOLDERS {
        find(&root, folder, &mut paths).map_err(|error| {
            format!("cannot read {}: {error}; run `scripts/setup test`", root.join(folder).display())
        })?;
    }
    paths.iter().map(|path| Program::read(&root, path)).collect()
}

fn find(root: &Path, folder: &str, paths: &mut Vec<String>) -> std::io::Result<()> {
    let mut entries = fs::read_dir(root.join(folder))?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            find(root, &path, paths)?;
        } else if path.ends_with(".cl") || path.ends_with(".program_test") {
            paths.push(path);
        }
    }
    Ok(())
}

/// How programs are built and run.
#[derive(Clone, Debug)]
pub struct Runner<'a> {
    /// What builds and loads them.
    pub compiler: &'a Compiler,
    /// The GPU.
    pub target: Target,
    /// The digit after `-O`.
    pub level: u8,
    /// More options for the compiler.
    pub options: &'a [String],
    /// Whether `clang-22` builds them, and not Wavesmith.
    pub with_clang: bool,
    /// Whether to check the code without a run, and to make every check in each run.
    pub check: bool,
    /// Whether to leave the cases unrun.
    pub build_only: bool,
    /// A folder in which code objects are kept. One that is there already is not built again.
    pub keep: Option<&'a Path>,
}

impl Runner<'_> {
    /// Builds `program` once, and runs its cases.
    pub fn run(&self, program: &Program) -> Report {
        let mut report = Report::default();
        let built = self.build(program);
        report.add_build(
            self.miss(program, None),
            match (&built, program.expects_build_failure) {
                (Ok(_), true) => Err("it builds, and must not".into()),
                (Err(error), false) => Err(error.clone()),
                _ => Ok(()),
            },
        );
        if let Some(code) = built.as_ref().ok().filter(|_| self.check) {
            match check_without_run(self.compiler, code, None) {
                Ok(findings) => report.add_findings(&program.path, None, findings),
                Err(error) => report.misses.push(self.miss(program, None)(error)),
            }
        }
        if self.build_only || program.cases.is_empty() {
            return report;
        } else if program.needs_images && !self.target.processor().has_emulated_images() {
            report.images = program.cases.len();
            return report;
        }
        let mut module = built.and_then(|bytes| launch::load(self.compiler, &bytes));
        for case in &program.cases {
            let correction = errata::correction(&program.path, &case.name);
            let module = module.as_mut().map_err(|error| error.clone());
            let mut findings = Vec::new();
            let result = module.and_then(|module| {
                launch::run(module, case, correction, self.check.then_some(&mut findings))
            });
            report.add_findings(&program.path, Some(&case.name), findings);
            report.corrected += usize::from(result.is_ok() && correction.is_some());
            report.add_case(self.miss(program, Some(&case.name)), result);
        }
        report
    }

    fn miss(&self, program: &Program, case: Option<&str>) -> impl FnOnce(String) -> Miss {
        move |symptom| Miss {
            cause: known::cause(&program.path, case.unwrap_or_default(), &symptom),
            path: program.path.clone(),
            case: case.map(String::from),
            symptom,
        }
    }

    fn build(&self, program: &Program) -> Result<Vec<u8>, String> {
        if let Some(unmet) = &program.unmet {
            return Err(format!("no AMD GPU meets '{unmet}'"));
        }
        // Findings name source lines, but debug information would make the fast back end fall back.
        let wants_lines = self.check && !self.options.iter().any(|it| it.starts_with("--backend=fast"));
        let mut options = vec![format!("-O{}", self.level)];
        options.extend(wants_lines.then(|| "-g".into()).into_iter().chain(self.options.iter().cloned()));
        let builder = if self.with_clang { "clang-" } else { "" };
        let place = format!("{builder}{}{}/{}.hsaco", self.target, options.concat(), program.path);
        let kept = self.keep.map(|folder| folder.join(place));
        if let Some(bytes) = kept.as_ref().and_then(|path| fs::read(path).ok()) {
            return Ok(bytes);
        }
        options.extend_from_slice(&program.options);
        let name = program.path.rsplit('/').next().unwrap_or_default();
        let built = match self.with_clang {
            true => self.build_with_clang(name, &program.source, &options),
            false => self.build_with_wavesmith(name, &program.source, &options),
        };
        let bytes = built.map_err(|error| format!("it does not build: {error}"))?;
        backends::record(&bytes, &program.path);
        if let Some(path) = kept {
            keep(&path, &bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        }
        Ok(bytes)
    }

    fn build_with_wavesmith(&self, name: &str, source: &[u8], options: &[String]) -> Result<Vec<u8>, String> {
        let build = Build::new(self.target).input(Input::opencl(name, source)).working_dir(root());
        self.compiler.build(&build.options(options)).map(|output| output.bytes).map_err(|failure| {
            let first = failure.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            first.map_or(String::new(), |error| error.message.clone())
        })
    }

    fn build_with_clang(&self, name: &str, source: &[u8], options: &[String]) -> Result<Vec<u8>, String> {
        let scratch = Scratch::new();
        let mut command = scratch.write(name, source).command("clang-22");
        command.current_dir(root()).args(["--target=amdgcn-amd-amdhsa", "-mcode-object-version=5"]);
        command.arg(format!("-mcpu={}", self.target)).arg("-Wno-error=incompatible-pointer-types");
        command.arg(format!("--rocm-device-lib-path={}", installed("device-libs").display()));
        command.args(options).args(["-x", "cl"]).arg(scratch.path(name)).arg("-o").arg(scratch.path("code"));
        match Finished::of(&mut command) {
            Finished { status: Some(0), .. } => Ok(scratch.read("code")),
            Finished { stderr, .. } => {
                Err(stderr.lines().find(|it| it.contains("error")).unwrap_or_default().into())
            }
        }
    }
}

/// Writes and then renames, so that an interrupted run leaves no half of a file to be taken for the whole.
fn keep(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let partial = path.with_extension(format!("{}.partial", std::process::id()));
    fs::write(&partial, bytes)?;
    fs::rename(partial, path)
}
