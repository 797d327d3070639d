//! Tells the user of mistakes, and tells `exec` of findings and profiles.

use crate::host::{self, lock};
use serde::Serialize;
use std::{
    collections::HashSet,
    fmt::Display,
    process,
    sync::Mutex,
    time::{Duration, Instant},
};
use wavesmith::{
    Diagnostic,
    run::{Finding, Profile, Stream},
};
use wavesmith_exec::{Entry, Journal, Profiles, Settings, StreamIdentity};

/// A process that is killed loses the profiles of at most this long.
const PROFILE_PERIOD: Duration = Duration::from_secs(1);

pub struct Reports {
    json: bool,
    has_checks: bool,
    journal: Journal,
    /// A mistake in a loop is told once.
    told: Mutex<HashSet<String>>,
    unsent: Mutex<Unsent>,
}

struct Unsent {
    profiles: Profiles,
    since: Instant,
    /// After `fork`, they are the parent's to send.
    process: u32,
}

impl Unsent {
    fn new() -> Self {
        Self { profiles: Profiles::default(), since: Instant::now(), process: process::id() }
    }
}

impl Reports {
    pub fn new(settings: &Settings) -> Self {
        Self {
            json: settings.json,
            has_checks: !settings.checks.is_empty(),
            journal: settings.journal.clone(),
            told: Mutex::default(),
            unsent: Mutex::new(Unsent::new()),
        }
    }

    /// Tells `exec` that a process has found the GPU.
    pub fn started(&self) {
        self.append(&Entry::Started);
    }

    /// Something that is not the program's mistake, or that it may mean to do.
    pub fn tell(&self, message: &Diagnostic) {
        self.print_once(message.to_string(), message);
    }

    /// A misuse of memory. With checks on, it counts as a finding.
    pub fn misuse(&self, message: &Diagnostic) {
        let text = self.print_once(message.to_string(), message);
        self.record(text.filter(|_| self.has_checks));
    }

    /// Something that the program cannot find out. So it counts as a finding, with or without checks.
    pub fn failure(&self, message: &Diagnostic) {
        self.record(self.print_once(message.to_string(), message));
    }

    pub fn finding(&self, finding: &Finding) {
        let places: Vec<_> = finding.sites.iter().map(|site| site.code_address).collect();
        let identity = format!("{} {} {} {places:?}", finding.kind, finding.kernel, finding.message);
        self.record(self.print_once(identity, finding));
    }

    fn print_once(&self, identity: String, message: &(impl Display + Serialize)) -> Option<String> {
        if !lock(&self.told).insert(identity) {
            return None;
        }
        let text = if self.json { serde_json::to_string(message).ok()? } else { message.to_string() };
        let text = format!("{}\n", text.trim_end());
        host::print(Stream::Stderr, text.as_bytes());
        Some(text)
    }

    fn record(&self, text: Option<String>) {
        if let Some(text) = text {
            self.append(&Entry::Finding { text, stream: StreamIdentity::of_standard_error() });
        }
    }

    fn append(&self, entry: &Entry) {
        if let Err(error) = self.journal.append(entry) {
            self.tell(&Diagnostic::warning(format!("cannot pass a result on to `wavesmith exec`: {error}")));
        }
    }

    pub fn profile(&self, symbol: &str, profile: Profile) {
        let mut unsent = lock(&self.unsent);
        if unsent.process != process::id() {
            *unsent = Unsent::new();
        }
        unsent.profiles.add(symbol.into(), profile);
        if unsent.since.elapsed() > PROFILE_PERIOD {
            drop(unsent);
            self.send_profiles();
        }
    }

    pub fn send_profiles(&self) {
        let unsent = std::mem::replace(&mut *lock(&self.unsent), Unsent::new());
        if unsent.process == process::id() {
            for (symbol, profile) in unsent.profiles.into_sorted() {
                self.append(&Entry::Profile(symbol, profile.into()));
            }
        }
    }
}
