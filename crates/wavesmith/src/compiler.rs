//! A handle on a pool of workers, and its settings. Each feature adds its methods in its own file.

use crate::{
    BuildError, Cache,
    pool::{Answer, Pool, PoolSettings},
};
use std::{
    env, fmt,
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};
use wavesmith_job::{Diagnostic, Request, Response};

static SHARED_POOL: Pool = Pool::new(PoolSettings::DEFAULT);

/// Builds kernels, in worker processes that it starts when needed and keeps warm.
///
/// Share one between threads, or clone it; builds run side by side, one for each core. It goes on working in
/// the child of a `fork`.
#[derive(Clone, Default)]
pub struct Compiler {
    /// `None` stands for the pool that the whole process shares.
    pool: Option<Arc<Pool>>,
    cancel: Option<Arc<AtomicBool>>,
}

/// Settings for a [`Compiler`] with workers of its own.
#[derive(Clone, Debug)]
#[must_use]
pub struct CompilerBuilder {
    pool: PoolSettings,
}

impl Compiler {
    /// A compiler with the default settings. All that are made this way share their workers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts choosing other settings.
    pub fn builder() -> CompilerBuilder {
        CompilerBuilder { pool: PoolSettings::DEFAULT }
    }

    /// A compiler with the same workers, whose work ends in an error soon after `flag` is set.
    #[must_use]
    pub fn cancelled_by(&self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel: Some(flag), ..self.clone() }
    }

    /// The executable that workers are started from, or an error that says where it was looked for.
    ///
    /// A compiler keeps to the one that it found first. Once that has been replaced or removed, this is a path in `/proc`.
    pub fn worker_path(&self) -> Result<PathBuf, BuildError> {
        self.pool().executable().map_err(|error| BuildError::from(*error))
    }

    /// A text that tells this build of the worker, with its LLVM and its libraries, from any other.
    pub fn identity(&self) -> Result<String, BuildError> {
        let path = self.worker_path()?;
        let unknown = || Diagnostic::error(format!("{} is not a program with a build id", path.display()));
        Ok(wavesmith_cache::Identity::of(&path).ok_or_else(unknown)?.to_string())
    }

    /// The cache that this compiler uses. `None` if no folder was named and the user has no home of their own.
    pub fn cache(&self) -> Option<Cache> {
        self.pool().settings.cache.open()
    }

    /// Has a worker answer `request`. The error says why none did.
    pub(crate) fn ask(&self, request: &Request) -> Result<Answer, Box<Diagnostic>> {
        self.pool().ask(request, self.cancel.as_deref())
    }

    /// The same, for a request that may be short and one of many.
    pub(crate) fn ask_briefly(&self, request: &Request) -> Result<Response, Box<Diagnostic>> {
        match self.pool().ask_by_mailbox(request) {
            Some(response) => Ok(response),
            None => Ok(self.ask(request)?.response),
        }
    }

    fn pool(&self) -> &Pool {
        self.pool.as_deref().unwrap_or(&SHARED_POOL)
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiler").field("settings", &self.pool().settings).finish_non_exhaustive()
    }
}

impl CompilerBuilder {
    /// Names the `wavesmith` executable to run as the worker. Of several, the first that exists is used.
    ///
    /// With none, it is `$WAVESMITH_WORKER`, or else `wavesmith` beside this program, in the folder above, or on `PATH`.
    pub fn worker(mut self, path: impl Into<PathBuf>) -> Self {
        self.pool.executables.push(path.into());
        self
    }

    /// For a shared library of ours, which was loaded from `loaded`. The worker is `$WAVESMITH_WORKER`, or else in
    /// the tree that holds the library's real file, or the link to that.
    #[doc(hidden)]
    pub fn worker_of_library(mut self, loaded: &Path) -> Self {
        if let Some(named) = env::var_os("WAVESMITH_WORKER").filter(|path| !path.is_empty()) {
            return self.worker(named);
        }
        for library in loaded.canonicalize().into_iter().chain([loaded.into()]) {
            for (height, rest) in [(1, "wavesmith"), (2, "bin/wavesmith"), (3, "bin/wavesmith")] {
                let place = library.ancestors().nth(height).map(|folder| folder.join(rest));
                self.pool.executables.extend(place.filter(|place| !self.pool.executables.contains(place)));
            }
        }
        self
    }

    /// Limits the number of workers. The default is one for each core.
    pub fn max_workers(mut self, count: usize) -> Self {
        self.pool.max_workers = Some(count.max(1));
        self
    }

    /// Limits the time that a worker may spend on one job. The default is ten minutes.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.pool.timeout = limit;
        self
    }

    /// Limits the memory that a worker may use; 0 for no limit. The default is `$WAVESMITH_WORKER_MEMORY`, or else 4 GiB.
    pub fn worker_memory(mut self, bytes: u64) -> Self {
        self.pool.worker_memory = Some(bytes);
        self
    }

    /// Sets how long an idle worker waits for a job before it ends. The default is a minute.
    pub fn idle_timeout(mut self, limit: Duration) -> Self {
        self.pool.idle_timeout = limit;
        self
    }

    /// Whether results are kept on disk and used again. The default is yes, unless `$WAVESMITH_CACHE` is 0.
    pub fn cache(mut self, keep_results: bool) -> Self {
        self.pool.cache.keeps_results = Some(keep_results);
        self
    }

    /// Names the cache's folder. The default is `$WAVESMITH_CACHE_DIR`, or else `~/.cache/wavesmith`.
    pub fn cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.pool.cache.folder = Some(folder.into());
        self
    }

    /// Limits the cache's size; with 0 nothing is written. The default is `$WAVESMITH_CACHE_SIZE`, or else 1 GiB.
    pub fn cache_limit(mut self, bytes: u64) -> Self {
        self.pool.cache.limit = Some(bytes);
        self
    }

    /// Makes the compiler. No worker starts before the first build.
    pub fn finish(self) -> Compiler {
        let pool = Pool::new(self.pool);
        // From here on, an upgrade changes nothing. If there is no executable, the first build says so.
        let _ = pool.executable();
        Compiler { pool: Some(Arc::new(pool)), cancel: None }
    }
}
