//! Precompiles the headers that are forced on a source: `-include`, and the built-in ones. With none of those,
//! Clang's own macros and built-in functions are still worth it.
//!
//! A precompiled header is made with only those of the job's macros that it mentions, and the others are defined
//! after it. Which it mentions can depend on their values, so the set grows until it stands still.

use crate::{
    disk::Disk,
    driver::Invocation,
    ffi::{self, Callback, Slice, SliceList},
    files::{EMPTY_INPUT, Files, WORKING_DIR},
    report::Report,
    worker::progress,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{collections::VecDeque, rc::Rc};
use wavesmith_cache::{Key, Kind};
use wavesmith_job::{Blob, Diagnostic, Found};

/// How many of each kind of entry stay in memory. hiprtc's header takes about 3 MB.
const KEPT_IN_MEMORY: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Preamble {
    /// Empty if the headers cannot be precompiled.
    pub bytes: Blob,
    /// The warnings that the headers gave.
    pub diagnostics: Vec<Diagnostic>,
    /// A module that defines one of these needs the headers as text, to give the errors that they hold.
    pub doubtful_functions: Vec<String>,
    /// The fingerprints of the identifiers in the headers, sorted.
    mentions: Blob,
}

pub struct Preambles {
    /// The paths that the headers last led to, by the flags.
    paths: Memo<Vec<Vec<u8>>>,
    /// By the flags and what is at those paths.
    preambles: Memo<Preamble>,
}

impl Preambles {
    pub fn new(disk: Disk) -> Self {
        Self { paths: Memo::new(disk.clone()), preambles: Memo::new(disk) }
    }

    /// The preamble for `invocation`, and the invocation to use with it.
    pub fn find(&mut self, invocation: &Invocation, files: &Files<'_>) -> Option<(Rc<Preamble>, Invocation)> {
        if ["-include-pch", "-imacros", "-fmodules", "-verify"].iter().any(|flag| invocation.has(flag)) {
            return None;
        }
        let mut inside: Vec<_> =
            invocation.macros.iter().map(|word| is_likely_mentioned(name_of(word), files)).collect();
        let with_macros = |inside: &[bool], wanted: bool| {
            let macros = invocation.macros.iter().zip(inside).filter(|(_, inside)| **inside == wanted);
            Invocation { macros: macros.map(|(word, _)| word.clone()).collect(), ..invocation.clone() }
        };
        loop {
            let mark = files.mark();
            let preamble = self.recall_or_make(&with_macros(&inside, true), files);
            let mut grew = false;
            for (word, inside) in invocation.macros.iter().zip(&mut inside) {
                let joins = !*inside && preamble.mentions(name_of(word));
                (*inside, grew) = (*inside || joins, grew || joins);
            }
            if !grew && !preamble.bytes.is_empty() {
                let mut rest = with_macros(&inside, false);
                let path = files.supply_preamble(&preamble.bytes);
                // Clang makes a precompiled header's paths absolute.
                let prefix_map = format!("-fdebug-prefix-map={WORKING_DIR}/=");
                rest.cc1.extend(["-include-pch".into(), path, "-fno-validate-pch".into(), prefix_map]);
                return Some((preamble, rest));
            }
            files.rewind(mark);
            if !grew {
                return None;
            }
        }
    }

    fn recall_or_make(&mut self, invocation: &Invocation, files: &Files<'_>) -> Rc<Preamble> {
        let extra = ["-fpch-instantiate-templates", "-Wno-empty-translation-unit"].map(String::from);
        let command_line = invocation.for_input(EMPTY_INPUT, &extra);
        let key = self.paths.disk.key(Kind::Header, &command_line);
        let full_key = |paths: &[Vec<u8>]| {
            key.and(&paths.iter().map(|path| (path, files.look_at(path))).collect::<Vec<(_, Found)>>())
        };
        let mark = files.mark();
        if let Some(known) = self.paths.get(key).and_then(|paths| self.preambles.get(full_key(&paths))) {
            return known;
        }
        let (preamble, paths) = precompile(&command_line, files);
        // The job then lists the same paths, in the same order, as one that finds this in the cache.
        files.rewind(mark);
        let preamble = self.preambles.put(full_key(&paths), preamble);
        self.paths.put(key, paths);
        preamble
    }
}

impl Preamble {
    fn mentions(&self, name: &str) -> bool {
        self.mentions.as_chunks().0.binary_search(&fingerprint(name.as_bytes())).is_ok()
    }
}

/// Returns the paths that were looked at too.
fn precompile(command_line: &[String], files: &Files<'_>) -> (Preamble, Vec<Vec<u8>>) {
    progress::begin("precompiling the forced headers", "");
    let report = Report::default();
    let (mut paths, mut mentions, mut doubtful_functions, mut bytes) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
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
                doubtful_function: Callback::new(&mut |name: &mut Slice<'_>| {
                    doubtful_functions.push(name.text().into())
                }),
                out: Callback::new(&mut |header: &mut Slice<'_>| bytes = header.bytes().into()),
            },
        )
    });
    paths.retain(|path| Files::may_change(path));
    paths.sort();
    paths.dedup();
    mentions.sort_unstable();
    let preamble = Preamble {
        bytes: if succeeded { bytes.into() } else { Blob::default() },
        diagnostics: report.into_diagnostics(),
        doubtful_functions,
        mentions: mentions.into_flattened().into(),
    };
    (preamble, paths)
}

/// FNV-1a. A collision only makes a macro count as mentioned.
fn fingerprint(name: &[u8]) -> [u8; 8] {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    name.iter().fold(0xcbf2_9ce4_8422_2325, mix).to_be_bytes()
}

/// The name in `-DNAME(x)=...` or `-UNAME`.
fn name_of(word: &str) -> &str {
    word[2..].split(['=', '(', ' ']).next().unwrap_or_default()
}

/// A first guess, which saves parsing hiprtc's header once without the macros that hiprtc sets for it.
fn is_likely_mentioned(name: &str, files: &Files<'_>) -> bool {
    name.starts_with("__AMDGCN_WAVEFRONT_SIZE")
        || (name.trim_start_matches('_').starts_with("HIP") && files.memory_mentions(name))
}

/// The latest values in memory, in front of the disk.
struct Memo<T> {
    disk: Disk,
    latest: VecDeque<(Key, Rc<T>)>,
}

impl<T: Serialize + DeserializeOwned> Memo<T> {
    fn new(disk: Disk) -> Self {
        Self { disk, latest: VecDeque::new() }
    }

    fn get(&mut self, key: Key) -> Option<Rc<T>> {
        let known = self.latest.iter().find(|(known, _)| *known == key).map(|(_, value)| Rc::clone(value));
        known.or_else(|| self.disk.get(key).map(Rc::new)).map(|value| self.remember(key, value))
    }

    fn put(&mut self, key: Key, value: T) -> Rc<T> {
        self.disk.put(key, &value);
        self.remember(key, Rc::new(value))
    }

    fn remember(&mut self, key: Key, value: Rc<T>) -> Rc<T> {
        self.latest.retain(|(known, _)| *known != key);
        self.latest.push_front((key, Rc::clone(&value)));
        self.latest.truncate(KEPT_IN_MEMORY);
        value
    }
}
