//! The tree under test, and the programs that use it.

use std::{
    ffi::OsStr,
    fs,
    ops::Deref,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};
use wavesmith_testkit::{Finished, Scratch, executable, repository, rocm7};

/// A folder that all the tests share, made anew for each run.
static SHARED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("comgr");
    let _ = fs::remove_dir_all(&folder);
    let mut script = Command::new(repository().join("scripts/dist"));
    Finished::of(script.arg(executable().parent().unwrap()).arg(folder.join("made"))).succeeded();
    fs::rename(folder.join("made"), folder.join("moved")).unwrap();
    folder
});

/// A path in the tree, which has been moved since it was laid out.
pub fn dist(path: &str) -> PathBuf {
    SHARED.join("moved").join(path)
}

/// The last two actions of a build, for [`Folder::actions`].
pub const GENERATE_AND_LINK: &str = "-O3 CODEGEN_BC_TO_RELOCATABLE LINK_RELOCATABLE_TO_EXECUTABLE";

pub fn client(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients").join(name)
}

pub fn cases() -> PathBuf {
    repository().join("crates/wavesmith-cli/tests/cases")
}

/// Builds a program of files in `tests/clients`.
pub fn compile_c(name: &str, sources: &[&str], flags: &[impl AsRef<OsStr>]) -> PathBuf {
    let mut compiler = Command::new("cc");
    compiler.args(["-Wall", "-Wextra", "-Werror", "-pthread", "-o"]).arg(SHARED.join(name));
    Finished::of(compiler.args(sources.iter().map(|source| client(source))).args(flags)).succeeded();
    SHARED.join(name)
}

/// The flags that link to a library under `prefix`. `LD_LIBRARY_PATH` can still put another in its place.
pub fn linking_to(prefix: &Path, library: &str) -> Vec<String> {
    let prefix = prefix.display();
    vec![
        format!("-I{prefix}/include"),
        format!("{prefix}/lib/{library}"),
        format!("-Wl,--enable-new-dtags,-rpath,{prefix}/lib"),
    ]
}

/// The flags that link to a library of ROCm 7's. The program runs only under its `run`, which has a newer libc.
pub fn linking_to_rocm7(library: &str) -> Vec<String> {
    let prefix = rocm7().join("usr").display().to_string();
    vec![
        format!("-I{prefix}/include"),
        format!("{prefix}/lib/x86_64-linux-gnu/{library}"),
        "-Wl,--allow-shlib-undefined".into(),
    ]
}

/// Builds a client of our library of this major version, with our header.
pub fn client_of(major: u32, name: &str) -> PathBuf {
    let mut flags = linking_to(&dist(""), &format!("libamd_comgr.so.{major}"));
    flags.push(format!("-DAMD_COMGR_INTERFACE_VERSION_MAJOR={major}"));
    compile_c(&format!("{name}{major}"), &[&format!("{name}.c")], &flags)
}

/// A scratch folder in which programs find a worker only as a user's would.
#[derive(Default)]
pub struct Folder(Scratch);

impl Deref for Folder {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::default();
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn start(&self, program: &Path) -> Command {
        let mut command = self.command(program.to_str().unwrap());
        for name in ["WAVESMITH_WORKER", "WAVESMITH_CACHE", "ROCM_PATH", "HIP_PATH", "LD_LIBRARY_PATH"] {
            command.env_remove(name);
        }
        command.env("AMD_COMGR_CACHE", "0").env("AMD_COMGR_CACHE_DIR", SHARED.join("cache"));
        command
    }

    /// `tests/clients/actions.c`, which says what the words mean. `@` stands for the start of an ISA name.
    pub fn actions(&self, major: u32, words: &str) -> Command {
        static PROGRAMS: [LazyLock<PathBuf>; 2] =
            [LazyLock::new(|| client_of(2, "actions")), LazyLock::new(|| client_of(3, "actions"))];
        let mut command = self.start(&PROGRAMS[major as usize - 2]);
        command.args(words.replace('@', "amdgcn-amd-amdhsa--").split_whitespace());
        command
    }

    /// The statuses and outputs of actions that must succeed, and print nothing.
    #[track_caller]
    pub fn succeed(&self, major: u32, words: &str) -> String {
        let finished = Finished::of(&mut self.actions(major, words));
        assert!(
            finished.status == Some(0) && finished.stderr.is_empty(),
            "{finished:?}\n{}",
            self.text("log")
        );
        finished.stdout
    }

    /// The log of actions whose last must end with `status`, and print nothing.
    #[track_caller]
    pub fn fail(&self, major: u32, words: &str, status: &str) -> String {
        let finished = Finished::of(&mut self.actions(major, words));
        let last = finished.stdout.lines().rfind(|line| !line.starts_with(' ')).unwrap_or_default();
        assert!(last.ends_with(&format!(" {status}")) && finished.stderr.is_empty(), "{finished:?}");
        self.text("log")
    }

    /// A file that must be UTF-8.
    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// What `wavesmith run` prints.
    #[track_caller]
    pub fn emulate(&self, words: &str) -> String {
        self.run(&format!("wavesmith run {words}")).succeeded().trim_end().into()
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }
}

#[track_caller]
pub fn assert_near(printed: &str, expected: impl IntoIterator<Item = f64>) {
    let actual: Vec<f64> = printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let expected: Vec<_> = expected.into_iter().collect();
    let is_near =
        |(actual, expected): (&f64, &f64)| (actual - expected).abs() <= 1e-5 * expected.abs().max(1.0);
    assert!(
        actual.len() == expected.len() && actual.iter().zip(&expected).all(is_near),
        "{actual:?} is not {expected:?}"
    );
}

/// The `--arg` for a buffer of floats.
pub fn floats(values: impl IntoIterator<Item = f64>) -> String {
    format!("--arg f32[]={}", values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(","))
}
