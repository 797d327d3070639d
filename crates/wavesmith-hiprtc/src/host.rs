//! The library's place in the process: the name that it was loaded by, and the compiler.

use std::{path::PathBuf, sync::LazyLock};
use wavesmith::Compiler;
use wavesmith_runtime::host::own_path;

static LOADED_FROM: LazyLock<PathBuf> = LazyLock::new(|| own_path().unwrap_or_default());

/// The path may be relative, and the program may change its directory before the first call.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn note_own_path() {
        LazyLock::force(&LOADED_FROM);
    }
    note_own_path
};

pub fn compiler() -> &'static Compiler {
    static COMPILER: LazyLock<Compiler> =
        LazyLock::new(|| Compiler::builder().worker_of_library(&LOADED_FROM).finish());
    &COMPILER
}

/// Whether the program asked for the library of HIP 5 or 6.
pub fn is_before_hip_7() -> bool {
    LOADED_FROM.ends_with("libhiprtc.so.5") || LOADED_FROM.ends_with("libhiprtc.so.6")
}
