//! What can go wrong, as values. Symbol names are raw: the caller demangles them.

use std::fmt;
use wavesmith_target::{CodeObjectVersion, Target, WaveSize};

/// Why a link, or a survey, failed.
///
/// An `input` is the name of an [`Input`](crate::Input), or `archive(member)` for a member of one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LinkError {
    #[error("there is no object to link")]
    NoObjects,
    #[error("{input} cannot be linked: {reason}")]
    Unsupported { input: String, reason: String },
    #[error("{input} is damaged at byte {offset:#x}: {problem}")]
    Damaged { input: String, offset: u64, problem: String },
    #[error("{first} is for {first_target}, but {second} is for {second_target}")]
    TargetMismatch { first: String, first_target: Target, second: String, second_target: Target },
    #[error("{first} has code object version {first_version}, but {second} has version {second_version}")]
    VersionMismatch {
        first: String,
        first_version: CodeObjectVersion,
        second: String,
        second_version: CodeObjectVersion,
    },
    /// Every undefined symbol, and the global names that are defined, to suggest from.
    #[error("{}", lines(symbols))]
    Undefined { symbols: Vec<UndefinedSymbol>, defined: Vec<String> },
    #[error("'{name}' is defined twice: in {first} and in {second}")]
    Duplicate { name: String, first: String, second: String },
    #[error("the reference to '{symbol}' from {from} {problem}")]
    Relocation { symbol: String, from: Box<Reference>, problem: String },
    #[error(
        "printf format {id} means one thing in {first} and another in {second}; \
         build them together from source or IR, so that the formats are numbered once"
    )]
    PrintfCollision { id: String, first: String, second: String },
    #[error("{caller} is {caller_size} code, but calls {callee}, which is {callee_size} code")]
    WaveSizeMismatch { caller: Box<Named>, caller_size: WaveSize, callee: Box<Named>, callee_size: WaveSize },
    #[error(
        "kernel {kernel} may call {callee}, whose object does not say how many registers and how much stack \
         it needs; build that object with Wavesmith, or give its source, IR or compiler-written assembly"
    )]
    UnknownNeeds { kernel: Named, callee: Named },
    #[error("kernel {kernel} cannot be given what its callees in other objects need: {problem}")]
    CalleesDoNotFit { kernel: Named, problem: String },
    #[error("the output would be unreasonably large: {0}")]
    TooLarge(String),
}

/// Something that did not stop the link.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Warning {
    #[error("the wave size of {callee} is not recorded; it must be that of its caller {caller}")]
    UnknownWaveSize { caller: Named, callee: Named },
    #[error("kernel {kernel} may call through pointers, and must not reach {function}, of another wave size")]
    PointerToOtherWaveSize { kernel: Named, function: Named },
    #[error(
        "kernel {kernel} needs {vgprs} vector registers with its callees, \
         so its largest work-group falls from {from} to {to} work-items"
    )]
    SmallerWorkGroups { kernel: Named, vgprs: u64, from: u64, to: u64 },
}

/// A symbol and the input that defines it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Named {
    /// The raw name.
    pub name: String,
    /// The input.
    pub input: String,
}

/// A symbol that is used and that nothing defines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UndefinedSymbol {
    /// The raw name.
    pub name: String,
    /// The first use in each of the first few functions or variables that use it. Never empty.
    pub references: Vec<Reference>,
}

/// A place in an input that refers to a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// The input.
    pub input: String,
    /// The raw name of the function, or the variable, that holds the place.
    pub function: Option<String>,
    /// The name of the section.
    pub section: String,
    /// The offset in that section of the input.
    pub offset: u64,
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{}' in {}", self.name, self.input)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.function {
            Some(function) => write!(f, "'{function}' in {}", self.input),
            None => write!(f, "{}+{:#x} in {}", self.section, self.offset, self.input),
        }
    }
}

impl fmt::Display for UndefinedSymbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let users: Vec<_> = self.references.iter().map(Reference::to_string).collect();
        write!(f, "undefined symbol '{}', used by {}", self.name, users.join(" and "))
    }
}

fn lines(symbols: &[UndefinedSymbol]) -> String {
    symbols.iter().map(UndefinedSymbol::to_string).collect::<Vec<_>>().join("\n")
}

/// A name from an input, for a message. It is cut short so that repeating it stays cheap.
pub(crate) fn text(name: &[u8]) -> String {
    const LONGEST: usize = 4096;
    String::from_utf8_lossy(&name[..name.len().min(LONGEST)]).into_owned()
}
