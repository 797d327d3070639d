//! Carries out a batch's jobs on several threads.

use super::{
    jobs::{self, Entry, Job, Key, key_of},
    journal::{Journal, Line, Span},
    progress::{Ending, Progress},
    report::Record,
};
use crate::{
    files::{self, Folder},
    overwriting::InputFiles,
};
use rayon::ThreadPoolBuilder;
use serde_json::value::to_raw_value;
use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};
use wavesmith::{Backend, Compiler, Diagnostic, Output};

pub struct Runner<'a> {
    pub compiler: Compiler,
    /// Tells this compiler, with its default back end and device libraries, from any other.
    pub identity: String,
    pub backend: Backend,
    /// Set by a signal, or when the output cannot be written.
    pub stop: &'a AtomicBool,
    pub folder: &'a Path,
    /// The manifest and every source.
    pub inputs: &'a InputFiles,
    pub journal: &'a Journal,
    pub force: bool,
}

impl Runner<'_> {
    /// A job that fails is counted. Only a file that cannot be written is an error.
    pub fn run(&self, entries: &[Entry], threads: usize) -> io::Result<Progress> {
        for target in entries.iter().flat_map(|entry| &entry.targets) {
            fs::create_dir_all(self.folder.join(jobs::folder(*target)))?;
        }
        let jobs = || entries.iter().flat_map(Entry::jobs);
        let count = jobs().count();
        let (waiting, progress) = (Mutex::new(jobs().enumerate()), Mutex::new(Progress::new(count)));
        let next = || waiting.lock().ok().filter(|_| !self.is_stopped())?.next();
        let work = || -> io::Result<()> {
            while let Some((index, job)) = next() {
                let ended = self.carry_out(&job).inspect_err(|_| self.stop.store(true, Ordering::SeqCst))?;
                if let Some((span, ending)) = ended {
                    progress.lock().unwrap_or_else(PoisonError::into_inner).count(index, &job, span, ending);
                }
            }
            Ok(())
        };
        // Where no thread can be started, this one does all the jobs.
        let outcomes = match ThreadPoolBuilder::new().num_threads(threads.min(count)).build() {
            Ok(pool) => pool.broadcast(|_| work()),
            Err(_) => vec![work()],
        };
        let progress = progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        progress.finish();
        for outcome in outcomes {
            outcome?;
        }
        Ok(progress)
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::SeqCst)
    }

    /// `None` if it was interrupted.
    fn carry_out(&self, job: &Job<'_>) -> io::Result<Option<(Span, Ending)>> {
        let (key, path) = (job.key(&self.identity), self.folder.join(&job.file));
        if let Some(conflict) = self.inputs.conflict(&path) {
            return self.note_failure(job, key, vec![Diagnostic::error(conflict)]).map(Some);
        }
        if !self.force
            && let Some(span) = self.journal.up_to_date(key, &path)
        {
            return Ok(Some((span, Ending::UpToDate)));
        }
        let output = match self.compiler.build(&job.build(self.backend)) {
            Ok(output) => output,
            Err(_) if self.is_stopped() => return Ok(None),
            Err(error) => return self.fail(job, key, error.diagnostics).map(Some),
        };
        let Output { bytes, diagnostics, dependencies, .. } = output;
        if path.exists()
            && let Some(conflict) = InputFiles::new(&dependencies).conflict(&path)
        {
            return self.note_failure(job, key, vec![Diagnostic::error(conflict)]).map(Some);
        }
        let record = match Record::built(job, &bytes, &diagnostics) {
            Ok(record) => to_raw_value(&record)?,
            Err(error) => return self.fail(job, key, vec![Diagnostic::error(error.to_string())]).map(Some),
        };
        files::replace(&path, Folder::Locked, |out| out.write_all(&bytes))?;
        // A name that JSON cannot hold is stored changed. It then has no hash, so its job is never taken as done.
        let paths = dependencies.iter().map(|path| PathBuf::from(&*path.to_string_lossy()));
        let inputs = paths.map(|path| (path.clone(), self.journal.hash(&path))).collect();
        let span = self.journal.add(&Line { key, output: Some(key_of(&bytes)), inputs, record })?;
        Ok(Some((span, Ending::Built(diagnostics))))
    }

    fn fail(&self, job: &Job<'_>, key: Key, diagnostics: Vec<Diagnostic>) -> io::Result<(Span, Ending)> {
        // What an earlier run built must not be taken for this job's result.
        remove(&self.folder.join(&job.file))?;
        self.note_failure(job, key, diagnostics)
    }

    fn note_failure(
        &self,
        job: &Job<'_>,
        key: Key,
        diagnostics: Vec<Diagnostic>,
    ) -> io::Result<(Span, Ending)> {
        let record = to_raw_value(&Record::failed(job, &diagnostics))?;
        let span = self.journal.add(&Line { key, output: None, inputs: Vec::new(), record })?;
        Ok((span, Ending::Failed(diagnostics)))
    }
}

/// Removes a file if it is there.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
