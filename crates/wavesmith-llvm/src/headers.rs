//! The built-in headers, and the flags that put them on the include path.

use crate::{files::BUILT_IN, pack::Pack};
use wavesmith_job::Language;

static HEADERS: Pack<'static> = Pack::new(include_bytes!(concat!(env!("OUT_DIR"), "/headers.pack")));

/// A header's contents and then a NUL.
pub fn find(name: &str) -> Option<&'static [u8]> {
    HEADERS.get(name)
}

pub fn is_folder(name: &str) -> bool {
    let prefix = format!("{name}/");
    name.is_empty()
        || HEADERS.entries_from(&prefix).next().is_some_and(|(first, _)| first.starts_with(&prefix))
}

/// The header that source has without asking, unless `-nogpuinc` is given.
pub fn forced(language: Language) -> Option<&'static str> {
    (language == Language::Hip).then_some("hip/hip_runtime.h")
}

/// Front-end flags for the folders that are searched after the user's own.
pub fn search_flags(language: Language) -> Vec<String> {
    // Each folder wraps those after it with `#include_next`.
    let folders = ["libcxx/gpu", "libcxx/include", "include", "clang/include"];
    let first = match language {
        Language::Hip | Language::Cpp => 0,
        Language::C => 2,
        _ => 3,
    };
    folders[first..]
        .iter()
        .flat_map(|folder| ["-internal-isystem".into(), format!("{BUILT_IN}/{folder}")])
        .collect()
}
