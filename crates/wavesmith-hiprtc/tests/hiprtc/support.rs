//! Builds the clients, and runs them on either library.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};
use wavesmith_testkit::{Finished, Scratch, executable, installed, repository, rocm7, rocm7_library};

#[derive(Clone, Copy, Debug)]
pub enum Library {
    Amds,
    Ours,
    /// AMD's 6.3.
    Amds6,
    /// Ours, by the name that HIP 6 gives it.
    Ours6,
}

pub fn ours() -> PathBuf {
    executable().with_file_name("libwavesmith_hiprtc.so")
}

pub fn amds() -> PathBuf {
    rocm7_library("libhiprtc.so.7")
}

/// The clients, which are linked to AMD's libraries, and the folders that put others before those.
static SHARED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hiprtc");
    let _ = fs::remove_dir_all(&folder);
    for name in ["ours", "runtime", "include"] {
        fs::create_dir_all(folder.join(name)).unwrap();
    }
    for name in ["ours/libhiprtc.so.6", "ours/libhiprtc.so.7"] {
        symlink(ours(), folder.join(name)).unwrap();
    }
    symlink(installed("hip"), folder.join("include/hip")).unwrap();
    let compile = |output: &str, source: &str, last: &Path| {
        let mut compiler = Command::new("cc");
        compiler.current_dir(&folder).args(["-Wall", "-Werror", "-Iinclude", "-Wl,--allow-shlib-undefined"]);
        Finished::of(
            compiler.args(["-fPIC", "-o", output]).arg(repository().join("crates").join(source)).arg(last),
        )
        .succeeded();
    };
    compile("statuses", "wavesmith-hiprtc/tests/clients/statuses.c", &amds());
    compile("hiprtc", "wavesmith-comgr/tests/clients/hiprtc.c", &amds());
    compile("hiprtc6", "wavesmith-comgr/tests/clients/hiprtc.c", &installed("peer").join("lib/libhiprtc.so"));
    compile("runtime/libamdhip64.so", "wavesmith-comgr/tests/clients/one_gpu.c", "-shared".as_ref());
    folder
});

impl Library {
    /// `client` is `statuses` or `hiprtc`. Unless that is told otherwise, the GPU is a gfx1100.
    pub fn command(self, folder: &Scratch, client: &str) -> Command {
        let path = SHARED.join(if matches!(self, Self::Amds6 | Self::Ours6) { "hiprtc6" } else { client });
        let (program, argument, libraries) = match self {
            Self::Amds => (rocm7().join("run"), Some(path), SHARED.join("runtime")),
            Self::Amds6 => (path, None, installed("peer").join("lib")),
            Self::Ours | Self::Ours6 => (path, None, SHARED.join("ours")),
        };
        let mut command = folder.command(program.to_str().unwrap());
        command.args(argument).env("LD_LIBRARY_PATH", libraries).env_remove("WAVESMITH_WORKER");
        command.env("AMD_COMGR_CACHE", "0").envs([("GPU", "gfx1100"), ("WAVESMITH_HIP_ARCH", "gfx1100")]);
        command
    }

    /// The client `hiprtc`, which says what the words mean.
    pub fn run(self, folder: &Scratch, words: &[&str]) -> Finished {
        Finished::of(self.command(folder, "hiprtc").args(words))
    }
}

#[track_caller]
pub fn emulate(folder: &Scratch, words: &str) -> String {
    folder.run(&format!("wavesmith run {words}")).succeeded().trim_end().into()
}
