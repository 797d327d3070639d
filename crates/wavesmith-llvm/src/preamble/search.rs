//! Finds the precompiled header that suits a job, or has it made.

use super::{
    eligibility,
    precompile::{Preamble, Verdict, precompile},
    source_start::SourceStart,
    two_level_cache::TwoLevelCache,
};
use crate::{
    disk_cache::DiskCache,
    ffi::NEEDS_LOST_STATE,
    files::{EMPTY_INPUT, Files, hide_virtual_folders},
    invocation::Invocation,
    prologue::Directive,
};
use std::rc::Rc;
use wavesmith_cache::{Key, Kind};
use wavesmith_job::{Blob, Diagnostic, options::HipHeaders};

/// The precompiled headers that are kept between jobs.
pub struct Preambles {
    /// The paths that Clang looked at last time, keyed by the flags.
    paths: TwoLevelCache<Vec<Vec<u8>>>,
    /// Keyed by the flags and by what is at those paths.
    preambles: TwoLevelCache<Preamble>,
    /// Apart from `preambles`, since they are large, and a search may pass over several of those.
    bytes: TwoLevelCache<Blob>,
    pub last_used: Option<Blob>,
}

/// A way to compile a source with a precompiled header.
pub struct Shortcut {
    pub invocation: Invocation,
    preamble: Rc<Preamble>,
    start: SourceStart,
}

impl Shortcut {
    /// The diagnostics of the source at `path`, given those of a compile with the shortcut. `None` if they may differ
    /// from those of its text, so that it has to be compiled again.
    pub fn diagnostics(&self, of_compile: Vec<Diagnostic>, path: &str) -> Option<Vec<Diagnostic>> {
        let mut all = [self.preamble.diagnostics.clone(), of_compile].concat();
        let is_doubtful = |diagnostic: &Diagnostic| {
            diagnostic.message == NEEDS_LOST_STATE
                // Either part of a source may look like a header with a misspelt guard.
                || (self.start.length > 0 && diagnostic.flag.as_deref() == Some("-Wheader-guard"))
                // Clang's suggestions and its recovery depend on what it has loaded.
                || (self.invocation.headers == HipHeaders::Full && diagnostic.is_error())
        };
        if all.iter().any(is_doubtful) {
            return None;
        }
        for diagnostic in &mut all {
            self.start.restore_places(diagnostic, &hide_virtual_folders(path));
        }
        Some(all)
    }
}

/// What to precompile: the first `forced` directives of the prologue, and then `start`.
struct Candidate<'a> {
    invocation: &'a Invocation,
    forced: usize,
    start: SourceStart,
    source_path: &'a str,
}

impl Preambles {
    pub fn new(disk: DiskCache) -> Self {
        Self {
            paths: TwoLevelCache::new(disk.clone()),
            preambles: TwoLevelCache::new(disk.clone()),
            bytes: TwoLevelCache::new(disk),
            last_used: None,
        }
    }

    /// The shortcut for as many of the headers as can be precompiled. The source has `text`, and is at `path`.
    pub fn find(
        &mut self,
        invocation: &Invocation,
        text: &[u8],
        path: &str,
        files: &Files<'_>,
    ) -> Option<Shortcut> {
        let prologue = &invocation.prologue;
        if !eligibility::flags_allow(invocation)
            || prologue.iter().any(|it| matches!(it, Directive::IncludeMacros(_)))
        {
            return None;
        }
        let candidate = |forced, start| Candidate { invocation, forced, start, source_path: path };
        if eligibility::flags_allow_source_start(invocation) {
            for start in SourceStart::candidates(text, path, invocation, files) {
                match self.try_candidate(candidate(prologue.len(), start), files) {
                    Ok(shortcut) => return Some(shortcut),
                    // The compile is all but sure to fail too.
                    Err(Verdict::HasErrors) => return None,
                    Err(_) => {}
                }
            }
        }
        let is_header = |length: &usize| matches!(prologue[length - 1], Directive::Include(_));
        let mut lengths: Vec<_> = (1..=prologue.len()).filter(is_header).collect();
        if lengths.is_empty() {
            lengths.push(prologue.len());
        }
        let mut candidates =
            lengths.into_iter().rev().map(|length| candidate(length, SourceStart::default()));
        candidates.find_map(|candidate| self.try_candidate(candidate, files).ok())
    }

    fn try_candidate(&mut self, candidate: Candidate<'_>, files: &Files<'_>) -> Result<Shortcut, Verdict> {
        let Candidate { invocation, forced, start, source_path } = candidate;
        let (forced, rest) = invocation.prologue.split_at(forced);
        let is_likely =
            |name: &str| is_likely_mentioned(name, invocation, files) || start.text.contains(name);
        // For each directive, whether it goes into the precompiled header.
        let mut inside: Vec<_> = forced.iter().map(|it| it.macro_name().is_none_or(is_likely)).collect();
        let select = |inside: &[bool], wanted: bool| -> Vec<Directive> {
            let chosen = forced.iter().zip(inside).filter(|(_, inside)| **inside == wanted);
            chosen.map(|(directive, _)| directive.clone()).collect()
        };
        let input = if start.length == 0 { EMPTY_INPUT.into() } else { start.path(source_path) };
        files.set_source_start(&input, start.text.as_bytes());
        loop {
            let lookups_before = files.lookup_count();
            let mut headers = Invocation { prologue: select(&inside, true), ..invocation.clone() };
            headers.cc1.retain(|word| !eligibility::is_only_for_code(word));
            let command_line = headers.for_input(&input, &["-Wno-empty-translation-unit".into()]);
            let key = self.paths.disk.key(Kind::Header, &(&command_line, &start.text));
            let make = |this: &mut Self| {
                files.truncate_lookups(lookups_before);
                this.precompile(key, &command_line, files)
            };
            let (full_key, preamble) = self.known(key, files).unwrap_or_else(|| make(self));
            let mut grew = false;
            for (directive, inside) in forced.iter().zip(&mut inside) {
                if !*inside && directive.macro_name().is_some_and(|name| preamble.mentions(name)) {
                    *inside = true;
                    grew = true;
                }
            }
            if !grew && preamble.verdict == Verdict::Usable {
                // The cache may have dropped the bytes and kept the rest.
                let bytes = self.bytes.get(bytes_key(full_key)).or_else(|| {
                    let (full_key, _) = make(self);
                    self.bytes.get(bytes_key(full_key))
                });
                if let Some(bytes) = bytes {
                    self.last_used = Some(Blob::clone(&bytes));
                    let prologue = [&select(&inside, false), rest].concat();
                    let precompiled = Some((files.add_preamble(&bytes), start.length));
                    let invocation = Invocation { prologue, precompiled, ..invocation.clone() };
                    return Ok(Shortcut { invocation, preamble, start });
                }
            }
            files.truncate_lookups(lookups_before);
            if !grew {
                return Err(preamble.verdict);
            }
        }
    }

    fn known(&mut self, key: Key, files: &Files<'_>) -> Option<(Key, Rc<Preamble>)> {
        let full_key = with_files(key, &self.paths.get(key)?, files);
        Some((full_key, self.preambles.get(full_key)?))
    }

    fn precompile(&mut self, key: Key, command_line: &[String], files: &Files<'_>) -> (Key, Rc<Preamble>) {
        let lookups_before = files.lookup_count();
        let (preamble, bytes, paths) = precompile(command_line, files);
        // The job then lists the same paths, in the same order, as one that finds this in the cache.
        files.truncate_lookups(lookups_before);
        let full_key = with_files(key, &paths, files);
        if preamble.verdict == Verdict::Usable {
            self.bytes.put(bytes_key(full_key), bytes);
        }
        let preamble = self.preambles.put(full_key, preamble);
        self.paths.put(key, paths);
        (full_key, preamble)
    }
}

fn with_files(key: Key, paths: &[Vec<u8>], files: &Files<'_>) -> Key {
    key.and(&(paths, files.describe(paths)))
}

fn bytes_key(full_key: Key) -> Key {
    full_key.and(&"bytes")
}

/// A first guess. Without it, the headers would be parsed once more, just to learn that they use these macros.
fn is_likely_mentioned(name: &str, invocation: &Invocation, files: &Files<'_>) -> bool {
    let is_hips = name.trim_start_matches('_').starts_with("HIP");
    match invocation.headers {
        HipHeaders::Full => is_hips || name.starts_with('_') || name == "NDEBUG",
        _ => name.starts_with("__AMDGCN_WAVEFRONT_SIZE") || (is_hips && files.memory_mentions(name)),
    }
}
