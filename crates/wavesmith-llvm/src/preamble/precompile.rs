//! Has Clang precompile headers.

use super::eligibility::{self, Pragmas};
use crate::{
    ffi::{self, Callback, Slice, SliceList},
    files::Files,
    progress,
    report::Report,
};
use serde::{Deserialize, Serialize};
use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
};
use wavesmith_job::{Blob, Diagnostic};

/// What is known of some headers.
#[derive(Serialize, Deserialize)]
pub struct Preamble {
    pub verdict: Verdict,
    /// The warnings that the headers gave.
    pub diagnostics: Vec<Diagnostic>,
    /// The fingerprints of the identifiers in the headers, sorted.
    mentions: Blob,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Usable,
    /// Precompiled, they might mean something else.
    Ineligible,
    HasErrors,
}

impl Preamble {
    pub fn mentions(&self, name: &str) -> bool {
        self.mentions.as_chunks().0.binary_search(&fingerprint(name.as_bytes())).is_ok()
    }
}

/// Also returns the precompiled header if it is usable, and the paths that Clang looked at, in order.
pub fn precompile(command_line: &[String], files: &Files<'_>) -> (Preamble, Blob, Vec<Vec<u8>>) {
    progress::begin("precompiling headers", "");
    let report = Report::default();
    let (mut paths, mut mentions, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
    let (pragmas, definitions) = (RefCell::new(Pragmas::default()), RefCell::new(Vec::new()));
    let is_eligible = Cell::new(false);
    let mut answer = files.answerer();
    let succeeded = SliceList::with(command_line, |cc1| {
        ffi::wavesmith_precompile(
            cc1,
            Callback::new(&mut |query: &mut ffi::FileQuery<'_>| {
                paths.push(query.path.bytes().to_vec());
                answer(query);
            }),
            Callback::new(&mut report.forwarder()),
            &mut ffi::PrecompileSinks {
                identifier: Callback::new(&mut |name: &mut Slice<'_>| {
                    mentions.push(fingerprint(name.bytes()))
                }),
                definition: Callback::new(&mut |name: &mut Slice<'_>| {
                    definitions.borrow_mut().push(name.text().into())
                }),
                pragma: Callback::new(&mut |pragma: &mut ffi::Pragma<'_>| {
                    pragmas.borrow_mut().record(&pragma.file.text(), &pragma.text.text())
                }),
                judge: Callback::new(&mut |findings: &mut ffi::Findings| {
                    findings.is_eligible = eligibility::means_the_same_as_text(
                        &pragmas.borrow(),
                        findings,
                        &definitions.borrow(),
                    );
                    is_eligible.set(findings.is_eligible);
                }),
                out: Callback::new(&mut |header: &mut Slice<'_>| bytes = header.bytes().into()),
            },
        )
    });
    let mut seen = HashSet::new();
    paths.retain(|path| Files::may_change(path) && seen.insert(path.clone()));
    mentions.sort_unstable_by_key(|mention| u64::from_be_bytes(*mention));
    let verdict = match (succeeded, is_eligible.get()) {
        (false, _) => Verdict::HasErrors,
        (true, false) => Verdict::Ineligible,
        (true, true) => Verdict::Usable,
    };
    let mentions = mentions.into_flattened().into();
    (Preamble { verdict, diagnostics: report.into_diagnostics(), mentions }, bytes.into(), paths)
}

/// FNV-1a. A collision only makes a macro count as mentioned.
fn fingerprint(name: &[u8]) -> [u8; 8] {
    let mut hash = 0xcbf2_9ce4_8422_2325u64;
    for byte in name {
        hash = (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    }
    hash.to_be_bytes()
}
