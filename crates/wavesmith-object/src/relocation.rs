//! The `R_AMDGPU_*` relocation types, as data, and the one place that checks and stores their values.

/// One type of relocation.
#[derive(Debug, PartialEq, Eq)]
pub struct Kind {
    /// The number in `r_info`.
    pub number: u32,
    /// The name, such as `R_AMDGPU_ABS64`.
    pub name: &'static str,
    /// What follows the symbol in assembly, such as `@rel32@lo`. It may be empty.
    pub specifier: &'static str,
    /// How the value is computed.
    pub base: Base,
    /// How the value is stored.
    pub field: Field,
}

/// How a type computes its value, from the symbol S, the addend A and the field's own address P.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// S + A.
    Absolute,
    /// S + A - P.
    Pc,
    /// G + A - P, where G is the address of the symbol's slot in the GOT.
    Got,
}

/// How a type stores its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// All 64 bits.
    Word64,
    /// The lower half.
    Low32,
    /// The upper half.
    High32,
    /// 32 bits, signed.
    Signed32,
    /// 32 bits, signed or unsigned.
    Word32,
    /// The number of instruction words from the end of a branch, signed.
    Branch16,
}

/// The number of `R_AMDGPU_NONE`, which a linker passes over.
pub const NONE: u32 = 0;
/// A symbol's address in 32 bits.
pub const ABS32: Kind = kind(6, "R_AMDGPU_ABS32", "", Base::Absolute, Field::Word32);
/// A symbol's address in 64 bits.
pub const ABS64: Kind = kind(3, "R_AMDGPU_ABS64", "@abs64", Base::Absolute, Field::Word64);
/// The distance to a symbol in 64 bits.
pub const REL64: Kind = kind(5, "R_AMDGPU_REL64", "@rel64", Base::Pc, Field::Word64);
/// The low half of that.
pub const REL32_LO: Kind = kind(10, "R_AMDGPU_REL32_LO", "@rel32@lo", Base::Pc, Field::Low32);
/// The high half.
pub const REL32_HI: Kind = kind(11, "R_AMDGPU_REL32_HI", "@rel32@hi", Base::Pc, Field::High32);
/// The address that the file is loaded at, plus the addend. Only an executable may hold it.
pub const RELATIVE64: Kind = kind(13, "R_AMDGPU_RELATIVE64", "", Base::Absolute, Field::Word64);

static KINDS: [Kind; 13] = [
    kind(1, "R_AMDGPU_ABS32_LO", "@abs32@lo", Base::Absolute, Field::Low32),
    kind(2, "R_AMDGPU_ABS32_HI", "@abs32@hi", Base::Absolute, Field::High32),
    ABS64,
    kind(4, "R_AMDGPU_REL32", "", Base::Pc, Field::Signed32),
    REL64,
    ABS32,
    kind(7, "R_AMDGPU_GOTPCREL", "@gotpcrel", Base::Got, Field::Signed32),
    kind(8, "R_AMDGPU_GOTPCREL32_LO", "@gotpcrel32@lo", Base::Got, Field::Low32),
    kind(9, "R_AMDGPU_GOTPCREL32_HI", "@gotpcrel32@hi", Base::Got, Field::High32),
    REL32_LO,
    REL32_HI,
    RELATIVE64,
    kind(14, "R_AMDGPU_REL16", "", Base::Pc, Field::Branch16),
];

const fn kind(number: u32, name: &'static str, specifier: &'static str, base: Base, field: Field) -> Kind {
    Kind { number, name, specifier, base, field }
}

impl Kind {
    /// The type with this number.
    #[inline]
    pub fn from_number(number: u32) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.number == number)
    }

    /// Whether a relocatable may hold it.
    #[inline]
    pub fn is_for_linker(&self) -> bool {
        self.number != RELATIVE64.number
    }

    /// Whether AMD's loader applies it.
    pub fn is_for_loader(&self) -> bool {
        self.base == Base::Absolute
    }

    /// The size of the field in bytes.
    #[inline]
    pub fn width(&self) -> usize {
        match self.field {
            Field::Word64 => 8,
            Field::Branch16 => 2,
            Field::Low32 | Field::High32 | Field::Signed32 | Field::Word32 => 4,
        }
    }

    /// Whether the field can hold `value`.
    #[inline]
    pub fn fits(&self, value: u64) -> bool {
        let signed = value as i64;
        match self.field {
            Field::Word64 | Field::Low32 | Field::High32 => true,
            Field::Signed32 => i32::try_from(signed).is_ok(),
            Field::Word32 => i32::try_from(signed).is_ok() || u32::try_from(value).is_ok(),
            Field::Branch16 => signed % 4 == 0 && i16::try_from(branch_words(value)).is_ok(),
        }
    }

    /// Writes as much of `value` as fits to the start of `place`, which has at least [`width`](Self::width) bytes.
    #[inline]
    pub fn store(&self, place: &mut [u8], value: u64) {
        let bits = match self.field {
            Field::High32 => value >> 32,
            Field::Branch16 => branch_words(value) as u64,
            Field::Word64 | Field::Low32 | Field::Signed32 | Field::Word32 => value,
        };
        place[..self.width()].copy_from_slice(&bits.to_le_bytes()[..self.width()]);
    }
}

fn branch_words(distance: u64) -> i64 {
    (distance as i64).wrapping_sub(4) / 4
}
