//! Precompiles the headers that are forced on a source: those of `-include`, and the built-in ones. A source with no
//! such header still gains, since Clang's own macros and built-in functions are precompiled too. With the full
//! headers, so are the includes that the source starts with.
//!
//! Only the macros that the headers mention go into a precompiled header. The job's other macros are defined after
//! it. A macro's value can make the headers mention further macros, so this repeats until none is added.
//!
//! Templates are not instantiated ahead, since the source may yet add overloads and specialisations.

mod eligibility;
mod precompile;
mod search;
mod source_start;
mod two_level_cache;

pub use search::Preambles;
