//! The most that the readers accept. Each limit is far above what real files need.

/// Sections, segments, symbols or relocations in one ELF table.
pub const TABLE_ENTRIES: u64 = 1 << 24;
/// Bytes of names that one ELF table refers to, counting a shared name each time.
pub const NAME_BYTES: u64 = 1 << 30;
/// Values in one metadata note.
pub const METADATA_VALUES: u64 = 1 << 25;
/// Levels of lists and maps in metadata.
pub const METADATA_DEPTH: u64 = 32;
/// Top-level keys in metadata that is merged from several notes.
pub const MERGED_KEYS: u64 = 256;
