use crate::{Blob, Diagnostic, Language, options::ClangFlags};
use serde::{Deserialize, Serialize};
use std::{ffi::OsString, fmt, str::FromStr, time::Duration};
use wavesmith_target::{CodeObjectVersion, Target};

/// What a worker compiles: source and IR that become one module, or one assembly file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The inputs, in link order.
    pub sources: Vec<Source>,
    /// Files that `#include` and `.include` find without touching the disk.
    pub headers: Vec<Header>,
    /// May be left out only when the product is not machine code.
    pub target: Option<Target>,
    /// The version and who asks for it. When left out, that of the inputs, or else the default.
    pub version: Option<(CodeObjectVersion, String)>,
    /// Clang's flags.
    pub flags: ClangFlags,
    /// How HIP's printf reaches the host.
    pub printf: Option<PrintfKind>,
    /// Whose code to make.
    pub side: Side,
    /// What to make.
    pub product: Product,
    /// Whether anything will be linked later.
    pub linkage: Linkage,
    /// Parts of the device library to do without.
    pub dropped_groups: Vec<LibraryGroup>,
    /// A folder of ROCm's bitcode to use in place of the built-in copy.
    pub device_libs: Option<OsString>,
    /// What relative paths are relative to.
    pub working_dir: OsString,
    /// If given, the only files that are at any path: the real disk is not searched for includes.
    pub sealed_disk: Option<Vec<Header>>,
}

impl Job {
    /// The name of the input, if there is just one, which is then where any fault lies.
    pub fn only_input(&self) -> Option<&str> {
        let [source] = &self.sources[..] else { return None };
        Some(&source.name)
    }
}

/// One input of a [`Job`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// What diagnostics call it.
    pub name: String,
    /// What it is written in.
    pub language: Language,
    /// Its contents, in any encoding.
    pub bytes: Blob,
    /// Whether `name` is a path, beside which its quoted includes are looked for.
    pub on_disk: bool,
}

/// A file to include, held in memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// The name that an include gives.
    pub name: String,
    /// Its contents.
    pub bytes: Blob,
}

/// How HIP's printf reaches the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PrintfKind {
    /// The host serves each call while the kernel runs.
    Hostcall,
    /// Calls fill a buffer, which the host reads afterwards.
    Buffered,
}

impl FromStr for PrintfKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "hostcall" => Ok(Self::Hostcall),
            "buffered" => Ok(Self::Buffered),
            _ => Err(format!("unknown kind of printf '{name}'; use hostcall or buffered")),
        }
    }
}

/// A part of the device library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LibraryGroup {
    /// OpenCL's built-in functions, from ROCm.
    OpenCl,
    /// ROCm's maths.
    Ocml,
    /// ROCm's work-item functions, hostcall and heap.
    Ockl,
    /// Memory, strings, printf, assert and the like.
    Libc,
    /// C's maths on `float`.
    LibmFp32,
    /// C's maths on `double`.
    LibmFp64,
    /// C's complex maths.
    Complex,
}

impl LibraryGroup {
    /// Every group.
    pub const ALL: &[Self] =
        &[Self::OpenCl, Self::Ocml, Self::Ockl, Self::Libc, Self::LibmFp32, Self::LibmFp64, Self::Complex];

    /// The name that `--no-device-lib` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "opencl",
            Self::Ocml => "ocml",
            Self::Ockl => "ockl",
            Self::Libc => "libc",
            Self::LibmFp32 => "libm-fp32",
            Self::LibmFp64 => "libm-fp64",
            Self::Complex => "complex",
        }
    }
}

impl fmt::Display for LibraryGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for LibraryGroup {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|group| group.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|group| group.name()).collect();
            format!("unknown device library group '{name}'; the groups are {}", names.join(", "))
        })
    }
}

/// Which processor a [`Job`] compiles for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// The GPU.
    #[default]
    Device,
    /// x86-64 Linux. The job has one source, in HIP, C or C++, and Clang alone takes it to the product.
    Host,
}

/// What a [`Job`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Product {
    Preprocessed,
    IrText,
    Bitcode,
    Assembly,
    Object,
}

/// Whether a [`Job`] sees the whole program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    /// More may be linked later, so exports stay and undefined symbols are no error.
    Open,
    /// The result goes into an executable, along with objects that are already machine code.
    Closed {
        /// What those objects use and do not define.
        wanted: Vec<String>,
        /// What they define.
        provided: Vec<String>,
        /// Whether undefined symbols are left to the loader.
        allow_undefined: bool,
    },
}

/// What came of a [`Job`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// The product: empty after an error, and several objects, to be linked, when code was generated in pieces.
    pub parts: Vec<Blob>,
    /// Everything there was to say.
    #[serde(with = "crate::diagnostic::with_causes")]
    pub diagnostics: Vec<Diagnostic>,
    /// Every path that was looked for on disk.
    pub lookups: Vec<Lookup>,
    /// Those of `lookups` that led to the same file or folder as an earlier one, with its path.
    pub aliases: Vec<(OsString, OsString)>,
    /// Whether anything other than the job and `lookups`, such as the date, shaped the result.
    pub volatile: bool,
    /// Where the time went.
    pub timings: Vec<(Stage, Duration)>,
}

/// A path that a job looked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lookup {
    /// Absolute, or relative to the job's working directory.
    pub path: OsString,
    /// What was there.
    pub found: Found,
}

/// What was at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Found {
    /// Nothing that could be read.
    Nothing,
    /// A folder.
    Folder,
    /// A file with this BLAKE3 hash.
    File([u8; 32]),
}

/// A step of a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stage {
    /// Looking in the result cache, and filling it.
    Cache,
    /// Starting a worker and talking to it.
    Worker,
    /// Reading the flags.
    Options,
    /// Clang's front end, the IR reader or the assembler.
    FrontEnd,
    /// Linking the user's modules and lowering what the library has to supply.
    Lower,
    /// Linking the device library.
    Library,
    /// LLVM's optimiser.
    Optimize,
    /// LLVM's back end, or writing IR.
    Generate,
    /// The linker.
    Link,
    /// Wavesmith's own optimiser and back end, with the checks of their code.
    FastBackEnd,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cache => "cache",
            Self::Worker => "worker",
            Self::Options => "options",
            Self::FrontEnd => "front end",
            Self::Lower => "lower",
            Self::Library => "library",
            Self::Optimize => "optimise",
            Self::Generate => "generate",
            Self::Link => "link",
            Self::FastBackEnd => "fast",
        })
    }
}
