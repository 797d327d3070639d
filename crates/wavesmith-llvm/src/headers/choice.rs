//! The rule: HIP source gets the full headers if it names something that the light ones lack, and the machine has C++
//! headers. So whatever can be built with the light ones is.

use super::{
    full::{self, FullHeaders},
    light,
    needs::Needs,
};
use crate::{
    files::{Files, hip_headers_declare},
    invocation::Invocation,
    report::{Report, Step},
};
use std::cell::LazyCell;
use wavesmith_job::{Cause, Diagnostic, Job, Language, Side, options::HipHeaders};

const HOW_TO_GET_THEM: &str =
    "install them, as with Debian's g++, or name them with --gcc-toolchain= or --sysroot=";

/// Gives `invocation` its system folders and its forced headers.
pub fn add(invocation: &mut Invocation, job: &Job, files: &Files<'_>, report: &Report) -> Step {
    let is_hip = invocation.language == Language::Hip;
    if job.side == Side::Host || (is_hip && job.flags.hip_headers == Some(HipHeaders::Full)) {
        let full = FullHeaders::find(invocation, job, files);
        let brings_own = job.flags.iter().any(|flag| flag.word.starts_with("-nostd"));
        if is_hip && !full.has_cpp_library && !brings_own {
            let error =
                Diagnostic::error("HIP's full headers need the host's C++ headers, which were not found");
            return Err(report.fail(error.with_note(HOW_TO_GET_THEM)));
        }
        full.add(invocation, job, false);
    } else if let Some((full, needs)) =
        by_the_rule(invocation, job, files).filter(|(full, _)| full.has_cpp_library)
    {
        full.add(invocation, job, !needs.includes_runtime);
    } else {
        light::add(invocation, job, files);
    }
    Ok(())
}

/// The full headers, if the sources need them. A small kernel costs no look at the host's folders.
fn by_the_rule(invocation: &Invocation, job: &Job, files: &Files<'_>) -> Option<(FullHeaders, Needs)> {
    if !follows_the_rule(job, invocation) {
        return None;
    }
    let full = LazyCell::new(|| FullHeaders::find(invocation, job, files));
    let is_in_full = |name: &str| full.folders.iter().any(|folder| files.has(&format!("{folder}/{name}")));
    let needs = Needs::of(job, invocation, files, &|name| !light::has(name, job, files) && is_in_full(name));
    (needs.full_headers || full::named_rocm(job, files).is_some())
        .then(|| (FullHeaders::find(invocation, job, files), needs))
}

/// With `-nogpuinc`, as under hiprtc, a source brings its own HIP header.
fn follows_the_rule(job: &Job, invocation: &Invocation) -> bool {
    invocation.language == Language::Hip && job.flags.hip_headers.is_none() && !job.flags.no_gpu_header
}

/// After a source has failed, says so if it may be for want of the full headers.
pub fn explain_failure(job: &Job, invocation: &Invocation, files: &Files<'_>, report: &Report) {
    if invocation.headers == HipHeaders::Full || !follows_the_rule(job, invocation) {
        return;
    }
    let is_in_rocm = |error: &Diagnostic| match &error.cause {
        Some(Cause::UndeclaredIdentifier(name)) => hip_headers_declare(name),
        _ => false,
    };
    // With no C++ headers to look in, whatever the light ones lack is taken to be the host's.
    let needs = Needs::of(job, invocation, files, &|name| !light::has(name, job, files));
    if !FullHeaders::find(invocation, job, files).has_cpp_library {
        if needs.full_headers {
            let note =
                "without the host's C++ headers, there are only the light HIP headers, for device code";
            report.add(Diagnostic::note(note));
            report.add(Diagnostic::note(HOW_TO_GET_THEM));
        }
    } else if needs.has_main || report.has_error(is_in_rocm) {
        report.add(Diagnostic::note(
            "this source got the light HIP headers; --hip-headers=full gives it AMD's and the host's",
        ));
    }
}
