//! The relocation types, as data, and the one place that checks and stores their values.

/// One entry of a RELA section. The reader has checked that the symbol and the field exist.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u64,
    pub symbol: usize,
    pub addend: i64,
    pub kind: &'static Kind,
}

/// How a type computes its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// S + A.
    Absolute,
    /// S + A - P.
    Pc,
    /// G + A - P.
    Got,
}

/// How a type stores its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Word64,
    Low32,
    High32,
    Signed32,
    /// Signed or unsigned.
    Word32,
    /// Instruction words from the end of a branch.
    Branch16,
}

pub struct Kind {
    pub number: u32,
    pub name: &'static str,
    pub base: Base,
    pub field: Field,
}

pub const NONE: u32 = 0;
pub const ABS64: u32 = 3;
pub const RELATIVE64: u32 = 13;

const fn kind(number: u32, name: &'static str, base: Base, field: Field) -> Kind {
    Kind { number, name, base, field }
}

const KINDS: &[Kind] = &[
    kind(1, "R_AMDGPU_ABS32_LO", Base::Absolute, Field::Low32),
    kind(2, "R_AMDGPU_ABS32_HI", Base::Absolute, Field::High32),
    kind(ABS64, "R_AMDGPU_ABS64", Base::Absolute, Field::Word64),
    kind(4, "R_AMDGPU_REL32", Base::Pc, Field::Signed32),
    kind(5, "R_AMDGPU_REL64", Base::Pc, Field::Word64),
    kind(6, "R_AMDGPU_ABS32", Base::Absolute, Field::Word32),
    kind(7, "R_AMDGPU_GOTPCREL", Base::Got, Field::Signed32),
    kind(8, "R_AMDGPU_GOTPCREL32_LO", Base::Got, Field::Low32),
    kind(9, "R_AMDGPU_GOTPCREL32_HI", Base::Got, Field::High32),
    kind(10, "R_AMDGPU_REL32_LO", Base::Pc, Field::Low32),
    kind(11, "R_AMDGPU_REL32_HI", Base::Pc, Field::High32),
    kind(14, "R_AMDGPU_REL16", Base::Pc, Field::Branch16),
];

impl Kind {
    /// The type with this number, if an object may hold it.
    pub fn from_number(number: u32) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.number == number)
    }

    pub fn width(&self) -> usize {
        match self.field {
            Field::Word64 => 8,
            Field::Branch16 => 2,
            _ => 4,
        }
    }

    /// Writes `value` at the start of `place`, or says why it does not fit.
    pub fn store(&self, place: &mut [u8], value: u64) -> Result<(), String> {
        let signed = value as i64;
        let (bits, fits) = match self.field {
            Field::Word64 | Field::Low32 => (value, true),
            Field::High32 => (value >> 32, true),
            Field::Signed32 => (value, i32::try_from(signed).is_ok()),
            Field::Word32 => (value, i32::try_from(signed).is_ok() || u32::try_from(value).is_ok()),
            Field::Branch16 => {
                let words = signed.wrapping_sub(4) / 4;
                (words as u64, signed % 4 == 0 && i16::try_from(words).is_ok())
            }
        };
        if !fits {
            return Err(format!("is out of range: {signed} does not fit {}", self.name));
        }
        place[..self.width()].copy_from_slice(&bits.to_le_bytes()[..self.width()]);
        Ok(())
    }
}

/// What debug information says in place of the address of discarded code. In lists, 0 would mean the end.
pub fn tombstone(section: &[u8]) -> u64 {
    match section {
        b".debug_loc" | b".debug_ranges" => 1,
        b".debug_names" => u64::MAX,
        _ => 0,
    }
}
