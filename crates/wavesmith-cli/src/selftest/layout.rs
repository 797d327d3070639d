//! The grid and the memory that every kernel has. `sources/common.h` is the kernels' side of this.

pub const GROUP_SIZE: u32 = 256;
pub const GROUPS: u32 = 8;
pub const ITEMS: usize = (GROUPS * GROUP_SIZE) as usize;
/// Words for each work-item.
const INPUTS: usize = 8;
const RESULTS: usize = 16;
const WORK_WORDS: usize = 5 * ITEMS;

/// Each copy of the grid has its results, and then words that are not compared. The first of those counts exchanges.
pub const RESULT_WORDS: usize = RESULTS * ITEMS;
pub const COPY_WORDS: usize = RESULT_WORDS + WORK_WORDS;

/// The limits of integers, and zeros, denormals, ones and infinities of floats and halves.
const EDGES: [u32; 12] = [
    0,
    1,
    !0,
    0x80,
    0xffff,
    0x7fff_ffff,
    0x8000_0000,
    0x7f_ffff,
    0x80_0000,
    0x3f80_0000,
    0x7f80_0000,
    0x7c00_3c00,
];

pub fn macros() -> Vec<String> {
    let values = [
        ("GROUP_SIZE", GROUP_SIZE as usize),
        ("ITEMS", ITEMS),
        ("INPUTS", INPUTS),
        ("RESULTS", RESULTS),
        ("WORK_WORDS", WORK_WORDS),
    ];
    values.iter().map(|(name, value)| format!("-D{name}={value}")).collect()
}

/// Random words, the same each time. One in eight is an edge case.
pub fn input() -> Vec<u32> {
    let mut bytes = vec![[0; 5]; INPUTS * ITEMS];
    blake3::Hasher::new().finalize_xof().fill(bytes.as_flattened_mut());
    let word = |[choice, rest @ ..]: [u8; 5]| match u32::from_le_bytes(rest) {
        random if choice % 8 == 0 => EDGES[random as usize % EDGES.len()],
        random => random,
    };
    bytes.into_iter().map(word).collect()
}
