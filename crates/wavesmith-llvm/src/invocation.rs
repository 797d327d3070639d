//! The front end's flags for one language.

use crate::prologue::{self, Directive};
use wavesmith_job::{
    Language,
    options::{HipHeaders, flags},
};

/// All but the input.
#[derive(Clone)]
pub struct Invocation {
    pub language: Language,
    /// All but those that `prologue` stands for.
    pub cc1: Vec<String>,
    pub prologue: Vec<Directive>,
    /// Only HIP and host code can have the full ones.
    pub headers: HipHeaders,
    /// The path of a precompiled header, which comes before `prologue`, and how many bytes of the source it covers.
    pub precompiled: Option<(String, usize)>,
}

impl Invocation {
    pub fn has(&self, word: &str) -> bool {
        self.cc1.iter().any(|found| found == word)
    }

    /// The words that follow each `flag`.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.cc1.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }

    /// The rest of the last flag that starts with `prefix`.
    pub fn last_joined(&self, prefix: &str) -> Option<&str> {
        flags(&self.cc1).filter_map(|flag| flag.word.strip_prefix(prefix)).last()
    }

    /// The user's folders that are searched before the built-in ones.
    pub fn include_folders(&self) -> impl Iterator<Item = &str> {
        let names = ["-I", "-iquote", "-isystem", "-cxx-isystem"];
        names.into_iter().flat_map(|name| flags(&self.cc1).filter_map(move |flag| flag.value_of(name)))
    }

    /// What the bridge takes for the input at `path`: the directives that no flags stand for, and then the flags.
    pub fn for_input(&self, path: &str, extra: &[String]) -> Vec<String> {
        let (first, text) = match &self.precompiled {
            // Clang has a second way to turn -D into text for this case, which mistakes some macros.
            Some((header, covered)) => (
                vec![
                    "-include-pch".into(),
                    header.clone(),
                    "-fno-validate-pch".into(),
                    format!("-preamble-bytes={covered},1"),
                ],
                prologue::as_text(&self.prologue),
            ),
            None => prologue::as_flags_and_text(&self.prologue),
        };
        let file_name = path.rsplit('/').next().unwrap_or(path);
        let input = ["-main-file-name", file_name, "-x", self.language.clang_name(), path].map(String::from);
        [&[text], &self.cc1[..], &first, extra, &input].concat()
    }
}
