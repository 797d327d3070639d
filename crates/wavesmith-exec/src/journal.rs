//! The file in which all of a program's processes leave their findings and profiles.

use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, btree_map},
    fs::{self, OpenOptions},
    io::{self, Write},
    path::PathBuf,
};
use wavesmith::run::Profile;

/// The path of a file with one [`Entry`] on each line.
#[derive(Clone, Serialize, Deserialize)]
pub struct Journal(pub PathBuf);

/// Something that a process has to tell.
#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// One of AMD's runtimes has asked for the GPU.
    Started,
    /// A mistake that makes `exec` fail, even if the program succeeds.
    Finding {
        /// As it was printed.
        text: String,
        /// Where it was printed.
        stream: StreamIdentity,
    },
    /// Some launches of the kernel with this symbol.
    Profile(String, Box<Profile>),
}

/// Tells whether two processes have the same standard error. A test runner gives each test its own, and may hide it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct StreamIdentity(Option<(u64, u64)>);

impl StreamIdentity {
    /// That of this process.
    pub fn of_standard_error() -> Self {
        Self(rustix::fs::fstat(io::stderr()).ok().map(|file| (file.st_dev, file.st_ino)))
    }
}

impl Journal {
    /// Adds an entry in one write, which other processes' cannot break into.
    pub fn append(&self, entry: &Entry) -> io::Result<()> {
        let line = serde_json::to_string(entry)? + "\n";
        OpenOptions::new().append(true).open(&self.0)?.write_all(line.as_bytes())
    }

    /// The entries, less any that a process was killed in the middle of.
    pub fn read(&self) -> io::Result<Vec<Entry>> {
        let bytes = fs::read(&self.0)?;
        Ok(bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
    }
}

/// For each kernel's symbol, the sum of its launches.
#[derive(Default)]
pub struct Profiles(BTreeMap<String, Profile>);

impl Profiles {
    /// Adds one launch, or the sum of some.
    pub fn add(&mut self, symbol: String, profile: Profile) {
        match self.0.entry(symbol) {
            btree_map::Entry::Vacant(entry) => drop(entry.insert(profile)),
            btree_map::Entry::Occupied(mut entry) => entry.get_mut().add(profile),
        }
    }

    /// The costliest kernel first.
    pub fn into_sorted(self) -> Vec<(String, Profile)> {
        let mut all: Vec<_> = self.0.into_iter().collect();
        all.sort_by_key(|(_, profile)| Reverse(profile.total.model_cycles));
        all
    }
}
