//! Rows of 32 lanes, and the choice of the host's vector instructions.
//!
//! Lane code is written as plain loops over a [`Row`]. [`with_vectors`] compiles such a loop twice,
//! for the baseline and for AVX2, and picks one at run time. The most common instructions are compiled for
//! [`Avx2`] and for [`Avx512`] instead.

use std::{
    hint::black_box,
    ops::{Deref, DerefMut},
    sync::LazyLock,
};

/// The lanes in a row. A wave64 register is two rows.
pub const ROW: usize = 32;

/// One 32-bit value for each of 32 lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct Row(pub [u32; ROW]);

/// Bit `i` in lane `i`.
const LANE_BITS: Row = {
    let mut row = [0; ROW];
    let mut lane = 0;
    while lane < ROW {
        row[lane] = 1 << lane;
        lane += 1;
    }
    Row(row)
};

impl Row {
    pub const ZERO: Self = Self::splat(0);

    #[inline(always)]
    pub const fn splat(value: u32) -> Self {
        Self([value; ROW])
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> u32) -> Self {
        let mut row = Self::ZERO;
        for lane in 0..ROW {
            row[lane] = value(lane);
        }
        row
    }

    /// All ones in the lanes of `mask`, and zero in the others.
    #[inline(always)]
    pub fn from_mask(mask: u32) -> Self {
        // If the compiler sees the bits, it makes special cases of the first and the last lane.
        let bits = black_box(&LANE_BITS);
        Self::from_fn(|lane| all_ones_if(mask & bits[lane] != 0))
    }

    #[inline(always)]
    pub fn update(&mut self, change: impl Fn(u32) -> u32) {
        for value in &mut self.0 {
            *value = change(*value);
        }
    }

    /// Copies the lanes of `mask` from `new`.
    #[inline(always)]
    pub fn blend(&mut self, new: &Self, mask: u32) {
        if mask == u32::MAX {
            *self = *new;
        } else {
            let chosen = Self::from_mask(mask);
            *self = Self::from_fn(|lane| new[lane] & chosen[lane] | self[lane] & !chosen[lane]);
        }
    }
}

impl Deref for Row {
    type Target = [u32; ROW];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Row {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

#[inline(always)]
pub fn all_ones_if(condition: bool) -> u32 {
    u32::from(condition).wrapping_neg()
}

/// The mask of the lanes for which `test` holds.
#[inline(always)]
pub fn mask_where(test: impl Fn(usize) -> bool) -> u32 {
    let mut bytes = [0; ROW];
    for (lane, byte) in bytes.iter_mut().enumerate() {
        *byte = all_ones_if(test(lane)) as u8;
    }
    top_bits(bytes)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
#[allow(unsafe_code)]
fn top_bits(bytes: [u8; ROW]) -> u32 {
    use std::arch::x86_64::{__m128i, _mm_movemask_epi8};
    let [low, high]: [__m128i; 2] = bytemuck::cast(bytes);
    // SAFETY: every x86-64 has SSE2.
    unsafe { (_mm_movemask_epi8(low) | _mm_movemask_epi8(high) << 16) as u32 }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn top_bits(bytes: [u8; ROW]) -> u32 {
    (0..ROW).fold(0, |mask, lane| mask | u32::from(bytes[lane] >> 7) << lane)
}

/// Whether `test` holds for any of `lanes`.
#[inline(always)]
pub fn any_of(lanes: u32, test: impl Fn(usize) -> bool) -> bool {
    if lanes != u32::MAX {
        return mask_where(test) & lanes != 0;
    }
    let mut found = 0;
    for lane in 0..ROW {
        found |= all_ones_if(test(lane));
    }
    found != 0
}

/// The lanes of a mask, lowest first.
#[inline(always)]
pub fn lanes_of(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut left: u64 = mask.into();
    std::iter::from_fn(move || {
        let lane = (left != 0).then(|| left.trailing_zeros() as usize);
        left &= left.wrapping_sub(1);
        lane
    })
}

/// The rows in which `lanes` has a lane, each with its part of the mask.
#[inline(always)]
pub fn halves_of(lanes: u64) -> impl Iterator<Item = (usize, u32)> {
    let mut left = lanes;
    std::iter::from_fn(move || {
        let half = usize::from(left as u32 == 0);
        let part = (left >> (32 * half)) as u32;
        left &= !(u64::from(u32::MAX) << (32 * half));
        (part != 0).then_some((half, part))
    })
}

/// Calls `body`, which must be `#[inline(always)]`, compiled for the best vectors that the host has.
///
/// The two references are parameters, not captures, so that the compiler knows they do not overlap.
#[inline(always)]
pub fn with_vectors<A, B, R>(input: &A, output: &mut B, body: impl Fn(&A, &mut B) -> R) -> R {
    with_vectors_by_ref(input, output, &body)
}

/// For a body that is kept. As a closure of its own, a reference would not be compiled twice.
#[inline(always)]
pub fn with_vectors_by_ref<A, B, R>(input: &A, output: &mut B, body: &impl Fn(&A, &mut B) -> R) -> R {
    match Avx2::of_host() {
        Some(vectors) => vectors.call(body, input, output),
        None => with_baseline(input, output, body),
    }
}

#[inline(never)]
fn with_baseline<A, B, R>(input: &A, output: &mut B, body: &impl Fn(&A, &mut B) -> R) -> R {
    body(input, output)
}

macro_rules! vector_set {
    ($name:ident: $($feature:tt),*) => {
        /// Proof that the host has these vector instructions.
        #[derive(Clone, Copy)]
        pub struct $name(());

        impl $name {
            #[inline(always)]
            pub fn of_host() -> Option<Self> {
                #[cfg(target_arch = "x86_64")]
                static IS_THERE: LazyLock<bool> =
                    LazyLock::new(|| $(std::arch::is_x86_feature_detected!($feature))&&*);
                // Other hosts have one set of vectors, which is their baseline.
                #[cfg(not(target_arch = "x86_64"))]
                static IS_THERE: LazyLock<bool> = LazyLock::new(|| true);
                IS_THERE.then_some(Self(()))
            }

            /// Calls `body`, which must be `#[inline(always)]`, compiled for them.
            #[inline(always)]
            #[allow(unsafe_code)]
            pub fn call<A, B, R>(self, body: &impl Fn(&A, &mut B) -> R, input: &A, output: &mut B) -> R {
                $(#[cfg_attr(target_arch = "x86_64", target_feature(enable = $feature))])*
                unsafe fn compiled<A, B, R>(body: &impl Fn(&A, &mut B) -> R, input: &A, output: &mut B) -> R {
                    body(input, output)
                }
                // SAFETY: only `of_host` makes a `self`, and it has found every feature.
                unsafe { compiled(body, input, output) }
            }
        }
    };
}

vector_set!(Avx2: "avx2", "fma", "bmi1", "bmi2", "lzcnt");
// The last feature leaves out the first processors with AVX-512, which lower their clocks for it.
vector_set!(Avx512: "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "lzcnt", "avx512vpopcntdq");
