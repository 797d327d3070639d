//! `wavesmith batch`.

mod jobs;
mod journal;
mod json;
mod manifest;
mod progress;
mod report;
mod runner;

use crate::{build_args, failure::Failure, overwriting::InputFiles, printing::print_with, table::counted};
use journal::Journal;
use json::Document;
use manifest::Manifest;
use progress::Progress;
use runner::Runner;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::{
    env,
    fs::{self, File, TryLockError},
    io,
    num::NonZero,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};
use wavesmith::{Backend, Diagnostic};

#[derive(clap::Args)]
#[command(after_help = r#"A manifest is JSON, and its paths start from its own folder:
  {
    "sources": ["scale.cl", {"path": "gemm.hip", "defines": {"TILE": [16, 32]}}],
    "targets": ["gfx90a", "gfx1100"],
    "defines": {"T": ["float", "half"]},
    "options": ["-Iinclude"],
    "output": "out"
  }

Each source is built for every target and every combination of defines. The output folder gets the
code objects and report.json. Another run builds only what is missing, changed or failed."#)]
pub struct Arguments {
    /// What to build
    #[arg(value_name = "MANIFEST.json")]
    manifest: PathBuf,

    /// The output folder, in place of the manifest's
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// How many compiles run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,

    /// For sources whose options choose none [default: WAVESMITH_BACKEND, or else llvm]
    #[arg(long, value_name = "llvm|fast|fast-only")]
    backend: Option<Backend>,

    /// Build even what is up to date
    #[arg(long)]
    force: bool,

    /// Fail a compile that takes longer than this [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = build_args::parse_seconds)]
    compile_timeout: Option<Duration>,

    /// Refuse a manifest that has more jobs than this
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    job_limit: usize,
}

/// The output folder, which this run has to itself.
struct Output {
    path: PathBuf,
    /// Its path from the directory that the command was started in.
    shown: PathBuf,
    _lock: File,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let started = Instant::now();
    let backend = arguments.backend.unwrap_or(wavesmith::default_backend().map_err(Failure::input)?);
    let threads =
        arguments.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let mut builder = build_args::builder(arguments.compile_timeout).max_workers(threads);
    // A relative path to the cache must be settled before the directory changes.
    if let Some(cache) = builder.clone().finish().cache() {
        builder = builder.cache_dir(cache.folder());
    }
    let compiler = builder.finish();
    let manifest_file = InputFiles::new([&arguments.manifest]);
    let (manifest, output) = arguments.prepare()?;
    let cannot_write = |error| output.cannot_write(&error);

    let (stop, signal) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, signal.clone(), number as usize).map_err(Failure::input)?;
        signal_hook::flag::register(number, stop.clone()).map_err(Failure::input)?;
    }
    let report = output.path.join(report::NAME);
    let sources = manifest.entries.iter().flat_map(|entry| &entry.paths);
    let inputs = manifest_file.and(sources);
    inputs.protect_from(&report, "-o")?;
    runner::remove(&report).map_err(cannot_write)?;
    let journal = Journal::open(&output.path).map_err(cannot_write)?;
    let runner = Runner {
        identity: format!(
            "{} {:?} {backend}",
            compiler.identity()?,
            env::var_os("WAVESMITH_DEVICE_LIBS").unwrap_or_default()
        ),
        compiler: compiler.cancelled_by(stop.clone()),
        backend,
        stop: &stop,
        folder: &output.path,
        inputs: &inputs,
        journal: &journal,
        force: arguments.force,
    };
    let progress = runner.run(&manifest.entries, threads).map_err(cannot_write)?;

    let spans = || progress.spans.iter().flatten().copied();
    report::write(&report, progress.summary, &journal, spans()).map_err(cannot_write)?;
    if progress.summary.left == 0 {
        journal.keep_only(spans()).map_err(cannot_write)?;
    }
    print_summary(&progress, started.elapsed(), &output.shown.join(report::NAME))?;
    if progress.summary.left > 0 {
        let note = Diagnostic::note("interrupted; the same command will do what is left");
        return Err(Failure::with_status(128 + signal.load(Ordering::SeqCst) as u8, vec![note]));
    }
    if progress.summary.failed > 0 { Err(Failure::with_status(1, Vec::new())) } else { Ok(()) }
}

impl Arguments {
    /// Moves to the manifest's folder, so that no result depends on where the command was started.
    fn prepare(&self) -> Result<(Manifest, Output), Failure> {
        let name = self.manifest.display();
        let cannot_read = |error| Failure::input(format!("cannot read {name}: {error}"));
        let mistake = |error: Box<Diagnostic>| Failure::with_status(1, vec![*error]);
        let bytes = wavesmith_job::input::read_path(&self.manifest).map_err(cannot_read)?;
        let document = Document::new(name.to_string(), &bytes).map_err(mistake)?;
        let named = self.output.as_ref().map(std::path::absolute).transpose().map_err(Failure::usage)?;
        let home = self.manifest.parent().filter(|_| self.manifest.is_file()).unwrap_or("".as_ref());
        env::set_current_dir(Path::new(".").join(home)).map_err(cannot_read)?;

        let manifest = Manifest::read(&document, self.job_limit).map_err(mistake)?;
        let shown = self.output.clone().unwrap_or_else(|| home.join(&manifest.output));
        let output = Output::claim(named.unwrap_or_else(|| Path::new(".").join(&manifest.output)), shown)?;
        Ok((manifest, output))
    }
}

impl Output {
    fn claim(path: PathBuf, shown: PathBuf) -> Result<Self, Failure> {
        let lock = fs::create_dir_all(&path).and_then(|()| File::create(path.join(".wavesmith-lock")));
        let lock =
            lock.map_err(|error| Failure::input(format!("cannot write to {}: {error}", shown.display())))?;
        // Some clusters' file systems have no locks, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Failure::input(format!("another batch is writing to {}", shown.display())));
        }
        Ok(Self { path, shown, _lock: lock })
    }

    fn cannot_write(&self, error: &io::Error) -> Failure {
        Failure::input(format!("cannot write to {}: {error}", self.shown.display()))
    }
}

fn print_summary(progress: &Progress, time: Duration, report: &Path) -> Result<(), Failure> {
    let summary = progress.summary;
    let left = if summary.left > 0 { format!(", {} left", summary.left) } else { String::new() };
    print_with(|out| {
        write!(out, "{} in {:.1} s: ", counted(summary.jobs, "job"), time.as_secs_f64())?;
        writeln!(
            out,
            "{} built, {} up to date, {} failed{left}",
            summary.built, summary.up_to_date, summary.failed
        )?;
        write!(out, "Report: {}", report.display())?;
        if progress.unshown > 0 {
            write!(out, ", with the diagnostics of {}", counted(progress.unshown, "more job"))?;
        }
        writeln!(out)
    })
}
