//! Multiplies a source by its targets and defines. Jobs are made one at a time, as there may be millions.

use std::{collections::HashSet, sync::Arc};
use wavesmith::{Backend, Build, Target};

/// The most bytes of a file's name that spell out defines.
const LONGEST_VARIANT: usize = 100;

/// A macro and the values that it takes. `None` leaves it undefined.
#[derive(Clone)]
pub struct Axis {
    pub name: String,
    pub values: Vec<Option<String>>,
}

/// Every combination of the axes' values.
pub type Grid = Vec<Axis>;

/// The defines and options of a source, or those that the top level gives to every source.
pub struct Variants {
    pub grids: Vec<Grid>,
    pub options: Vec<String>,
}

impl Variants {
    /// The number of sets of defines.
    pub fn count(&self) -> usize {
        self.grids.iter().map(size).fold(0, usize::saturating_add)
    }
}

/// One item of a manifest's "sources".
pub struct Entry {
    pub name: String,
    pub paths: Vec<String>,
    pub targets: Vec<Target>,
    /// The two are joined only for one job at a time, so memory follows the manifest's length and not its product.
    pub shared: Arc<Variants>,
    pub own: Variants,
    /// Has the inputs, but no target, options or defines.
    pub build: Build,
    /// A hash of the inputs and the options.
    pub digest: blake3::Hash,
}

pub struct Job<'a> {
    pub entry: &'a Entry,
    pub target: Target,
    pub defines: Vec<(&'a str, &'a str)>,
    /// Where the code object goes, below the output folder.
    pub file: String,
}

/// A hash that is short enough to keep one of for every job.
pub type Key = u128;

pub fn key_of(bytes: &[u8]) -> Key {
    let hash = blake3::hash(bytes);
    Key::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
}

impl Entry {
    /// The name up to its first dot. Only entries that share this can have a file's name in common.
    pub fn stem(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// Each job once. A target's jobs come together, which keeps the workers' libraries warm.
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.targets.iter().flat_map(move |&target| {
            let mut seen = HashSet::new();
            self.sets_of_defines()
                .map(move |defines| Job { file: self.file(target, &defines), entry: self, target, defines })
                .filter(move |job| seen.insert(key_of(job.file.as_bytes())))
        })
    }

    /// The source's own macros change faster than the top level's.
    fn sets_of_defines(&self) -> impl Iterator<Item = Vec<(&str, &str)>> {
        let pairs =
            self.shared.grids.iter().flat_map(|shared| self.own.grids.iter().map(move |own| (shared, own)));
        pairs.flat_map(|(shared, own)| {
            let own_size = size(own);
            (0..size(shared).saturating_mul(own_size)).map(move |index| {
                [combination(shared, index / own_size), combination(own, index % own_size)].concat()
            })
        })
    }

    /// `gfx90a/gemm.TILE-16.T-float.hsaco`, with a hash added if the defines cannot be spelled out.
    fn file(&self, target: Target, defines: &[(&str, &str)]) -> String {
        let plain = |text: &str| text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let mut variant: String =
            defines.iter().map(|(name, value)| format!(".{}-{}", plain(name), plain(value))).collect();
        let is_exact = defines.iter().all(|(name, value)| is_plain(name) && is_plain(value));
        if !is_exact || variant.len() > LONGEST_VARIANT {
            variant.truncate(LONGEST_VARIANT);
            let hash = blake3::hash(&serde_json::to_vec(defines).unwrap_or_default());
            variant += &format!(".{}", &hash.to_hex()[..16]);
        }
        format!("{}/{}{variant}.hsaco", folder(target), self.name)
    }
}

impl Job<'_> {
    /// The manifest's options override `backend`.
    pub fn build(&self, backend: Backend) -> Build {
        let flags = self.defines.iter().map(|(name, value)| format!("-D{name}={value}"));
        let Entry { build, shared, own, .. } = self.entry;
        let build = build.clone().target(self.target).backend(backend);
        build.options(&shared.options).options(&own.options).options(flags)
    }

    /// Changes when anything does that the result depends on, other than included files.
    pub fn key(&self, compiler: &str) -> Key {
        key_of(&[compiler.as_bytes(), self.entry.digest.as_bytes(), self.file.as_bytes()].concat())
    }

    /// For people: `gemm.cl for gfx90a with TILE=16 T=float`.
    pub fn describe(&self) -> String {
        let defines: String = self.defines.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        let with = if defines.is_empty() { "" } else { " with" };
        format!("{} for {}{with}{defines}", self.entry.paths.join(" + "), self.target)
    }
}

/// The folder of a target's files. Make cannot name a path with a colon in it.
pub fn folder(target: Target) -> String {
    target.to_string().replace(':', "_")
}

pub fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn size(grid: &Grid) -> usize {
    grid.iter().map(|axis| axis.values.len()).fold(1, usize::saturating_mul)
}

/// The defines of one combination. The last axis changes fastest.
fn combination(grid: &Grid, mut index: usize) -> Vec<(&str, &str)> {
    let mut defines = Vec::with_capacity(grid.len());
    for Axis { name, values } in grid.iter().rev() {
        if let Some(value) = &values[index % values.len()] {
            defines.push((name.as_str(), value.as_str()));
        }
        index /= values.len();
    }
    defines.reverse();
    defines
}
