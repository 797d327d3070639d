//! A process that has loaded one comgr, AMD's or ours, and compiles when told to.

use super::{
    calls::{self, ROCM7_LIBRARIES},
    corpus::Case,
};
use crate::{
    comgr::Comgr,
    measure::{milliseconds, peak_memory, workers_peak_memory},
};
use std::{
    env,
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    time::Instant,
};
use wavesmith_testkit::{executable, installed, rocm7};

/// The first argument that makes this program a client.
pub const SUBCOMMAND: &str = "client";

pub struct Client {
    child: Child,
    answers: BufReader<ChildStdout>,
}

pub struct Compiled {
    pub milliseconds: f64,
    pub code: Vec<u8>,
}

/// This program, with the newer libc that ROCm 7's comgr and hiprtc need.
fn on_rocm7() -> Command {
    let mut command = Command::new(rocm7().join("run"));
    command.arg(env::current_exe().unwrap());
    command
}

impl Client {
    /// On AMD's comgr 3, with its cache off.
    pub fn amd() -> Self {
        Self::start(
            &rocm7().join(ROCM7_LIBRARIES).join("libamd_comgr.so.3"),
            on_rocm7().env("AMD_COMGR_CACHE", "0"),
        )
    }

    /// On AMD's comgr 2.8, which has no cache.
    pub fn older_amd() -> Self {
        Self::start(
            &installed("peer").join("lib/libamd_comgr.so.2"),
            &mut Command::new(env::current_exe().unwrap()),
        )
    }

    /// On our library.
    pub fn ours(cache: &Path, keeps_results: bool) -> Self {
        Self::of_build(&executable(), cache, &[("WAVESMITH_CACHE", if keeps_results { "1" } else { "0" })])
    }

    /// On the library beside this `wavesmith`, with the result cache off unless the `settings` say otherwise.
    pub fn of_build(wavesmith: &Path, cache: &Path, settings: &[(&str, &str)]) -> Self {
        let mut command = on_rocm7();
        command
            .env("WAVESMITH_WORKER", wavesmith)
            .env("WAVESMITH_CACHE_DIR", cache)
            .env("WAVESMITH_CACHE", "0");
        Self::start(&wavesmith.with_file_name("libamd_comgr3.so"), command.envs(settings.iter().copied()))
    }

    fn start(library: &Path, command: &mut Command) -> Self {
        let mut child = command
            .arg(SUBCOMMAND)
            .arg(library)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { answers: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn compile(&mut self, case: &Case, round: usize) -> Compiled {
        self.compile_on_threads(case, round, 1, 1)
    }

    /// Each of `threads` compiles the case `repeats` times.
    pub fn compile_on_threads(
        &mut self,
        case: &Case,
        round: usize,
        threads: usize,
        repeats: usize,
    ) -> Compiled {
        let request = format!("{} {round} {threads} {repeats}\n", case.name);
        self.child.stdin.as_ref().unwrap().write_all(request.as_bytes()).unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let (time, size) =
            line.trim().split_once(' ').unwrap_or_else(|| panic!("the client failed on {}", case.name));
        let mut code = vec![0; size.parse().unwrap()];
        self.answers.read_exact(&mut code).unwrap();
        Compiled { milliseconds: time.parse().unwrap(), code }
    }

    /// The peak resident memory, in MB, of the process and of its largest worker.
    pub fn peak_memory(&self) -> (u64, u64) {
        (peak_memory(self.child.id()) / 1024, workers_peak_memory(self.child.id()) / 1024)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

/// The other side of a [`Client`].
pub fn serve(library: &str) {
    let comgr = &Comgr::open(library.as_ref());
    for request in io::stdin().lines().map(Result::unwrap) {
        let words: Vec<_> = request.split(' ').collect();
        let case = &Case::named(words[0]);
        let [round, threads, repeats] = [1, 2, 3].map(|at| words[at].parse::<usize>().unwrap());
        let work = |thread: usize| {
            let first = (round * threads + thread) * repeats;
            let mut code = Vec::new();
            for round in first..first + repeats {
                code = calls::compile(comgr, case, round);
            }
            code
        };
        let started = Instant::now();
        let code = std::thread::scope(|scope| {
            for thread in 1..threads {
                scope.spawn(move || work(thread));
            }
            work(0)
        });
        println!("{} {}", milliseconds(started.elapsed()), code.len());
        io::stdout().write_all(&code).and_then(|()| io::stdout().flush()).unwrap();
    }
}
