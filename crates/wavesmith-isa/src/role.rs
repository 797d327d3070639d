//! What an operand is for, and what happens to it.

use serde::{Deserialize, Serialize};

/// What an operand is for. Most names are those of the fields in AMD's manuals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names are those of AMD's manuals")]
pub enum Role {
    Vdst,
    /// The second destination of a swap.
    Vdst1,
    Sdst,
    /// Repeats the destination, whose earlier value matters.
    Previous,
    Src0,
    Src1,
    Src2,
    Src0Modifiers,
    Src1Modifiers,
    Src2Modifiers,
    /// The constant of `v_fmaak_f32` and its like.
    Literal,
    Simm16,
    Clamp,
    Omod,
    ByteSel,
    TruthTable,

    // These four only say that the encoding has such bits. The sources' modifiers hold the values.
    OpSel,
    OpSelHigh,
    NegLow,
    NegHigh,

    // The second operation of a dual issue. The first has the ordinary roles.
    VdstY,
    Src0Y,
    Src1Y,
    Src2Y,

    // SDWA
    DstSel,
    DstUnused,
    Src0Sel,
    Src1Sel,

    // DPP
    DppControl,
    Dpp8,
    RowMask,
    BankMask,
    BoundControl,
    FetchInactive,

    // Matrix products
    Cbsz,
    Abid,
    Blgp,
    /// Where the values of a sparse MFMA's first matrix lie. A sparse WMMA has this as `Src2`.
    SparseIndex,
    /// Which part of a sparse WMMA's index register counts.
    IndexKey,
    Src0Scale,
    Src1Scale,

    // Memory
    /// An image instruction may have several.
    Vaddr,
    Saddr,
    Vdata,
    Data1,
    Sdata,
    Sbase,
    Resource,
    Soffset,
    Offset,
    Offset0,
    Offset1,
    Gds,
    CachePolicy,
    Format,
    /// A note of the compiler's that is not encoded.
    Swizzled,

    // Images
    Sampler,
    Dmask,
    Dimension,
    Unnormalized,
    /// On gfx9, this bit is `A16`.
    R128,
    A16,
    D16,
    Tfe,
    Lwe,
    /// `DA`, which `Dimension` replaces from gfx10 on.
    IsArray,

    /// An operand of an instruction for graphics or ray tracing.
    Other,
}

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// The result depends on its value.
    Read,
    /// It receives a result.
    Write,
    /// It is also written, and some of its bits or lanes may stay as they were.
    Keep,
}
