//! The headers for device code alone: our C library, libc++, and our own HIP header.

use crate::{
    files::{BUILT_IN, Files},
    invocation::Invocation,
    prologue,
};
use wavesmith_job::{Job, Language, options::HipHeaders};

/// It is included before every HIP source, unless `-nogpuinc` is given.
pub const HIP_RUNTIME: &str = "hip/hip_runtime.h";
/// It takes that one's place under `--hip-headers=hiprtc`.
const HIPRTC_RUNTIME: &str = "wavesmith/hiprtc_runtime.h";

/// Puts the built-in headers on the include path, and forces the one that the language has unasked.
pub fn add(invocation: &mut Invocation, job: &Job, files: &Files<'_>) {
    for folder in folders(invocation.language, job) {
        invocation.cc1.extend(["-internal-isystem".into(), folder]);
    }
    if !has_forced_header(invocation.language, job) {
        return;
    }
    if is_for_hiprtc(invocation.language, job) {
        return prologue::force(&mut invocation.prologue, HIPRTC_RUNTIME);
    }
    // Any macro may configure a header of the user's that takes the place of ours.
    if is_replaced(invocation, files) {
        prologue::force(&mut invocation.prologue, HIP_RUNTIME);
    } else {
        prologue::force_before_macros(&mut invocation.prologue, HIP_RUNTIME);
    }
}

/// Whether the user's own folders have a `hip_runtime.h`.
pub fn is_replaced(invocation: &Invocation, files: &Files<'_>) -> bool {
    let mut folders = ["."].into_iter().chain(invocation.include_folders());
    folders.any(|folder| files.has(&format!("{folder}/{HIP_RUNTIME}")))
}

/// Whether HIP source can include `name` from them.
pub fn has(name: &str, job: &Job, files: &Files<'_>) -> bool {
    folders(Language::Hip, job).iter().any(|folder| files.has(&format!("{folder}/{name}")))
}

fn is_for_hiprtc(language: Language, job: &Job) -> bool {
    language == Language::Hip && job.flags.hip_headers == Some(HipHeaders::Hiprtc)
}

fn has_forced_header(language: Language, job: &Job) -> bool {
    language == Language::Hip && !job.flags.no_gpu_header
}

/// The folders that are searched after the user's own, less those that the flags rule out.
/// The folders that a forced header needs are always kept.
fn folders(language: Language, job: &Job) -> Vec<String> {
    let given = |words: &[&str]| job.flags.iter().any(|flag| words.contains(&flag.word));
    let has_forced_header = has_forced_header(language, job);
    let is_cpp = matches!(language, Language::Hip | Language::Cpp);
    let no_system = given(&["-nostdinc", "-nostdlibinc"]);
    let cpp_library = is_cpp && !no_system && !given(&["-nostdinc++"]);
    let c_library = has_forced_header || ((is_cpp || language == Language::C) && !no_system);
    let clang_headers =
        has_forced_header || language == Language::OpenCl || !given(&["-nostdinc", "-nobuiltininc"]);
    // Each folder wraps those after it with `#include_next`.
    let folders = [
        ("rocm/include", is_for_hiprtc(language, job)),
        ("libcxx/gpu", cpp_library),
        ("libcxx/include", cpp_library),
        ("include", c_library),
        ("clang/include", clang_headers),
    ];
    let searched = folders.into_iter().filter(|(_, is_searched)| *is_searched);
    searched.map(|(folder, _)| format!("{BUILT_IN}/{folder}")).collect()
}
