//! Helpers that tests and benchmarks share. They panic when something is missing, so that no test passes by skipping.
#![allow(clippy::panic, clippy::unwrap_used)]

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};
use wavesmith::Compiler;

/// The `wavesmith` executable of the same profile as the running test or benchmark.
pub fn executable() -> PathBuf {
    let program = env::current_exe().unwrap();
    let found = program
        .ancestors()
        .skip(1)
        .take(2)
        .map(|folder| folder.join("wavesmith"))
        .find(|path| path.is_file());
    found.expect("the wavesmith executable is not built; run `cargo build -p wavesmith-cli`")
}

/// A compiler whose workers all the tests of one program share. It keeps no results.
pub fn compiler() -> &'static Compiler {
    static COMPILER: LazyLock<Compiler> =
        LazyLock::new(|| Compiler::builder().worker(executable()).cache(false).finish());
    &COMPILER
}

/// Something that `scripts/setup` installed, such as `peer` or `device-libs`.
pub fn installed(name: &str) -> PathBuf {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let data = || setting("XDG_DATA_HOME").unwrap_or_else(|| setting("HOME").unwrap().join(".local/share"));
    let path = setting("WAVESMITH_DEPS").unwrap_or_else(|| data().join("wavesmith")).join(name);
    assert!(path.exists(), "{} is missing; run `scripts/setup test`", path.display());
    path
}

/// Where the libraries are in a tree of Debian's packages.
pub const DEBIAN_LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";

/// Debian's ROCm 7, with comgr 3 and hiprtc 7.2 or later.
///
/// Its libraries are in [`DEBIAN_LIBRARIES`], and its headers in `usr/include`. They need a newer libc than the
/// system's, so a program that loads them is started as `run PROGRAM...`, with the `run` in this folder.
pub fn rocm7() -> PathBuf {
    installed("rocm7")
}

/// The library of [`rocm7`] with this file name.
pub fn rocm7_library(name: &str) -> PathBuf {
    rocm7().join(DEBIAN_LIBRARIES).join(name)
}

/// The header that AMD's hiprtc 6.3 puts before every program.
pub fn hiprtc_header() -> Vec<u8> {
    header_in(&installed("peer").join("lib"))
}

/// That of hiprtc 7.
pub fn hiprtc7_header() -> Vec<u8> {
    header_in(&rocm7().join(DEBIAN_LIBRARIES))
}

#[allow(unsafe_code)]
fn header_in(libraries: &Path) -> Vec<u8> {
    // SAFETY: the library holds only data. The two symbols are an array of bytes and its 32-bit size.
    unsafe {
        let library = libloading::Library::new(libraries.join("libhiprtc-builtins.so")).unwrap();
        let size = **library.get::<*const u32>(b"__hipRTC_header_size").unwrap();
        std::slice::from_raw_parts(*library.get::<*const u8>(b"__hipRTC_header").unwrap(), size as usize)
            .to_vec()
    }
}

/// The root of the repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

/// Fails unless `text` contains each of `parts`.
#[track_caller]
pub fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// How a program ended.
#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The standard output of a program that must have succeeded.
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The standard error of a program that must have ended with `status`.
    #[track_caller]
    pub fn failed(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// A temporary folder in which to run programs.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    /// An empty one.
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// The full path of `name`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and any folders above it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Reads a file.
    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    /// A command that runs in this folder, with the result cache off. `wavesmith` is the one under test.
    pub fn command(&self, program: &str) -> Command {
        let mut command =
            if program == "wavesmith" { Command::new(executable()) } else { Command::new(program) };
        command.current_dir(self.0.path()).env("WAVESMITH_CACHE", "0");
        command
    }

    /// Runs a command line, split at white space, in this folder.
    pub fn run(&self, line: &str) -> Finished {
        let mut words = line.split_whitespace();
        Finished::of(self.command(words.next().unwrap()).args(words))
    }
}
