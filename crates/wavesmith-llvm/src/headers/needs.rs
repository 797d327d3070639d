//! Reads HIP sources, and the headers of their own that they include, for what only the full headers have.

use super::{
    conditions::Conditions,
    light::{self, HIP_RUNTIME},
    names::Names,
    tokens::{Token, Tokens},
};
use crate::{
    encoding,
    files::{Files, MEMORY},
    invocation::Invocation,
    prologue::{self, Directive},
};
use std::collections::{HashMap, HashSet};
use wavesmith_job::{Job, Language};

/// Clang's own limit on nested includes.
const DEEPEST: usize = 200;

#[derive(Default)]
pub struct Needs {
    /// There is a `<<<`, a name or a header that the light ones lack, so the source cannot be built with them.
    pub full_headers: bool,
    /// Whether each source includes `hip_runtime.h` for itself.
    pub includes_runtime: bool,
    pub has_main: bool,
}

struct Reader<'a> {
    files: &'a Files<'a>,
    /// The user's own.
    folders: &'a [&'a str],
    is_only_in_full: &'a dyn Fn(&str) -> bool,
    conditions: Conditions<'a>,
    /// The numbers of the files that have been read.
    seen: HashSet<u64>,
    /// The bodies of the macros that have not been used yet. What is in one counts only when it is.
    unused_macros: HashMap<Vec<u8>, Vec<u8>>,
    names: Names,
    needs: Needs,
}

impl Needs {
    /// `is_only_in_full` is asked about each header that is not the user's own.
    pub fn of(
        job: &Job,
        invocation: &Invocation,
        files: &Files<'_>,
        is_only_in_full: &dyn Fn(&str) -> bool,
    ) -> Self {
        let folders: Vec<_> = invocation.include_folders().collect();
        let has_header = |name: &str| {
            folders.iter().any(|folder| files.has(&format!("{folder}/{name}")))
                || light::has(name, job, files)
        };
        // AMD's headers on the include path give the light ones all of HIP's names.
        let has_hips_names = light::is_replaced(invocation, files);
        let mut all = Self { includes_runtime: true, ..Self::default() };
        for source in job.sources.iter().filter(|source| source.language == Language::Hip) {
            let mut reader = Reader {
                files,
                folders: &folders,
                is_only_in_full,
                conditions: Conditions::new(&has_header),
                seen: HashSet::new(),
                unused_macros: HashMap::new(),
                names: Names::default(),
                needs: Self::default(),
            };
            reader.read_flags(invocation);
            let path = if source.on_disk { source.name.clone() } else { format!("{MEMORY}/{}", source.name) };
            reader.read(&encoding::clean_source(&source.bytes), &path, 0);
            let Reader { names, needs, .. } = reader;
            all.full_headers |=
                needs.full_headers || names.needs_host() || (names.needs_hip() && !has_hips_names);
            all.includes_runtime &= needs.includes_runtime;
            all.has_main |= needs.has_main;
        }
        all
    }
}

/// The value of `__cplusplus`.
fn version_of_cpp(invocation: &Invocation) -> Option<u32> {
    Some(match invocation.last_joined("-std=").map_or("17", |name| name.rsplit('+').next().unwrap_or(name)) {
        "11" | "0x" => 201103,
        "14" | "1y" => 201402,
        "17" | "1z" => 201703,
        "20" | "2a" => 202002,
        "23" | "2b" => 202302,
        _ => return None,
    })
}

impl Reader<'_> {
    fn read_flags(&mut self, invocation: &Invocation) {
        if let Some(version) = version_of_cpp(invocation) {
            self.conditions.follow(b"define", format!("__cplusplus {version}").as_bytes());
        }
        for processor in invocation.values("-target-cpu") {
            self.conditions.follow(b"define", format!("__{}__ 1", processor.replace('-', "_")).as_bytes());
        }
        for directive in &invocation.prologue {
            match directive {
                Directive::Include(name) | Directive::IncludeMacros(name) => self.include(name, Some("."), 0),
                _ => self.read(prologue::as_text(std::slice::from_ref(directive)).as_bytes(), ".", 0),
            }
        }
    }

    fn read(&mut self, text: &[u8], path: &str, depth: usize) {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        let mut previous = Token::Punctuation(b';');
        let mut tokens = Tokens::new(text).peekable();
        while let Some(token) = tokens.next() {
            match token {
                _ if self.needs.full_headers && self.needs.includes_runtime => return,
                Token::Directive(name, rest) => self.directive(name, rest, folder, depth),
                _ if self.needs.full_headers || !self.conditions.may_be_on() => {}
                _ => {
                    self.needs.has_main |= (previous, token) == (Token::Word(b"int"), Token::Word(b"main"));
                    self.names.see(previous, token, tokens.peek().copied());
                    if let Token::Word(name) = token
                        && depth < DEEPEST
                        && let Some(body) = self.unused_macros.remove(name)
                    {
                        self.read(&body, path, depth + 1);
                    }
                }
            }
            previous = token;
        }
    }

    fn directive(&mut self, name: &[u8], rest: &[u8], folder: &str, depth: usize) {
        self.conditions.follow(name, rest);
        match (name, rest) {
            _ if !self.conditions.may_be_on() => {}
            (b"include" | b"import", [b'"', rest @ ..]) => {
                self.include(&before(rest, b'"'), Some(folder), depth)
            }
            (b"include" | b"import", [b'<', rest @ ..]) => self.include(&before(rest, b'>'), None, depth),
            (b"define", _) => {
                if let Some(Token::Word(name)) = Tokens::new(rest).next() {
                    self.names.declare(name);
                    let body = [rest.strip_prefix(name).unwrap_or(rest), b"\n"].concat();
                    self.unused_macros.entry(name.into()).or_default().extend(body);
                }
            }
            _ => {}
        }
    }

    fn include(&mut self, name: &str, beside: Option<&str>, depth: usize) {
        self.needs.includes_runtime |= name == HIP_RUNTIME;
        let paths: Vec<_> = if name.starts_with('/') {
            vec![name.to_owned()]
        } else {
            beside.iter().chain(self.folders).map(|folder| format!("{folder}/{name}")).collect()
        };
        match paths.iter().find_map(|path| Some((self.files.text(path)?, path))) {
            Some(((text, number), path)) if depth < DEEPEST && self.seen.insert(number) => {
                self.read(&text, path, depth + 1)
            }
            Some(_) => {}
            None => self.needs.full_headers = self.needs.full_headers || (self.is_only_in_full)(name),
        }
    }
}

fn before(text: &[u8], end: u8) -> String {
    String::from_utf8_lossy(text.split(|byte| *byte == end).next().unwrap_or_default()).into()
}
