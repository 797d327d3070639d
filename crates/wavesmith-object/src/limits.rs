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
/// Entries in one bundle, or strings in one offload binary.
pub const BUNDLE_ENTRIES: u64 = 1 << 12;
/// Bytes in a bundle entry's ID, an offload binary's string or an archive member's name.
pub const LABEL_BYTES: u64 = 1 << 12;
/// Bundles, offload binaries, code objects, sections with GPU code and archive members in one file.
pub const FILE_PARTS: u64 = 1 << 20;
/// Levels of archives, host files and offload binaries inside one another.
pub const CONTAINER_DEPTH: u64 = 8;
/// Levels of scopes and inlined calls in debug information.
pub const DEBUG_DEPTH: u64 = 512;

/// The most bytes that this many compressed bytes may grow to: 4,096 times as many, but at least
/// 256 MiB and at most 16 GiB.
pub fn decompressed_bytes(compressed: u64) -> u64 {
    compressed.saturating_mul(4096).clamp(256 << 20, 16 << 30)
}
