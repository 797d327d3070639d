//! Makes ALU instructions whose operands the encoding and the constant bus can take.

use super::selector::Selector;
use crate::{
    ir::{
        FloatOp, Format, Op, Value, float_bits,
        modifier::{ABSOLUTE, NEGATE},
    },
    machine::{Bank, Instruction, Operand, VCC, Virtual, What},
    table::Mnemonic,
    unsupported::Result,
};
use smallvec::SmallVec;
use wavesmith_isa::{RegisterFile, Role};

pub const SOURCES: [Role; 3] = [Role::Src0, Role::Src1, Role::Src2];
pub const MODIFIERS: [Role; 3] = [Role::Src0Modifiers, Role::Src1Modifiers, Role::Src2Modifiers];

/// The numbers that need no literal, besides small integers.
const INLINE_FLOATS: [f64; 8] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Anything,
    /// A lane mask, or the number of a lane.
    Sgpr,
    Vgpr,
    /// The meaning of a constant would differ from that of its bits.
    Register,
}

#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub operand: Operand,
    pub size: u8,
    pub format: Option<Format>,
    pub modifiers: u8,
    pub needs: Needs,
}

impl Source {
    pub fn dword(operand: impl Into<Operand>) -> Self {
        Self { operand: operand.into(), size: 1, format: None, modifiers: 0, needs: Needs::Anything }
    }

    pub fn number(number: i64) -> Self {
        Self::dword(Operand::Immediate(number))
    }

    pub fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    fn is_inline(self, bits: i64) -> bool {
        let format = self.format.unwrap_or(if self.size == 1 { Format::Single } else { Format::Double });
        let is_float = |&number: &f64| float_bits(format, number) == bits as u64 & format.ty().mask();
        let least = if format == Format::Half { 0 } else { -16 };
        (least..=64).contains(&bits) || (bits.trailing_zeros() >= 10 && INLINE_FLOATS.iter().any(is_float))
    }

    fn can_be_literal(self, bits: i64) -> bool {
        self.size == 1 || (self.format == Some(Format::Double) && bits as u32 == 0)
    }
}

/// Whether a dword needs no literal.
pub fn is_inline_dword(bits: i64) -> bool {
    Source::number(bits).is_inline(bits)
}

/// The instruction that gives the same with its first two sources exchanged.
pub fn commuted(name: &'static str) -> Option<std::borrow::Cow<'static, str>> {
    const PAIRS: [(&str, &str); 5] = [
        ("V_SUB_", "V_SUBREV_"),
        ("V_CMP_LT_", "V_CMP_GT_"),
        ("V_CMP_LE_", "V_CMP_GE_"),
        ("V_CMP_NLT_", "V_CMP_NGT_"),
        ("V_CMP_NLE_", "V_CMP_NGE_"),
    ];
    const SYMMETRIC: [&str; 15] = [
        "V_ADD",
        "V_MUL_",
        "V_FMAC_",
        "V_AND_B",
        "V_OR_B",
        "V_XOR_B",
        "V_MIN_",
        "V_MAX_",
        "V_CMP_EQ_",
        "V_CMP_NE_",
        "V_CMP_LG_",
        "V_CMP_NEQ_",
        "V_CMP_NLG_",
        "V_CMP_O_",
        "V_CMP_U_",
    ];
    if SYMMETRIC.iter().any(|start| name.starts_with(start)) {
        return Some(name.into());
    }
    let mut both_ways = PAIRS.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    both_ways.find_map(|(from, to)| Some(format!("{to}{}", name.strip_prefix(from)?).into()))
}

impl Selector<'_> {
    pub fn source(&mut self, value: Value) -> Source {
        Source { size: self.size_of(value), ..Source::dword(self.operand(value)) }
    }

    /// One dword of a value.
    pub fn half(&self, value: Value, index: usize) -> Source {
        Source::dword(self.part(value, index).operand())
    }

    pub fn mask_source(&mut self, value: Value) -> Source {
        Source { size: self.context.mask_size(), ..Source::dword(self.in_sgprs(&[value])) }
            .needing(Needs::Sgpr)
    }

    /// The value beneath any changes of sign, and the modifiers that make those.
    pub fn without_sign_changes(&self, value: Value, format: Format) -> (Value, u8) {
        let negated = self.function.unary(value, Op::Float(FloatOp::Negate, format));
        let value = negated.unwrap_or(value);
        let absolute = self.function.unary(value, Op::Float(FloatOp::Absolute, format));
        (absolute.unwrap_or(value), negated.map_or(0, |_| NEGATE) | absolute.map_or(0, |_| ABSOLUTE))
    }

    pub fn float_source(&mut self, value: Value, format: Format) -> Source {
        let (value, modifiers) = self.without_sign_changes(value, format);
        Source { format: Some(format), modifiers, ..self.source(value) }
    }

    /// An instruction of the scalar ALU, which has at most one literal.
    pub fn scalar(&mut self, name: &str, result: Option<Operand>, sources: &[Source]) -> Result<Instruction> {
        let (mut instruction, mut literal) = (self.machine(name)?, None);
        if let Some(result) = result {
            instruction = instruction.result(Role::Sdst, result);
        }
        for (&role, source) in SOURCES.iter().zip(sources) {
            let operand = match source.operand {
                Operand::Immediate(bits)
                    if !source.is_inline(bits)
                        && (source.size > 1 || *literal.get_or_insert(bits) != bits) =>
                {
                    self.copy_in(Bank::Scalar, source.operand, source.size).into()
                }
                operand => operand,
            };
            instruction = instruction.with(role, operand);
        }
        Ok(instruction)
    }

    /// Adds one, with new SGPRs for its result.
    pub fn push_scalar(&mut self, name: &str, size: u8, sources: &[Source]) -> Result<Virtual> {
        let result = self.program.new_register(Bank::Scalar, size);
        let instruction = self.scalar(name, Some(result.into()), sources)?;
        self.push(instruction);
        Ok(result)
    }

    /// An instruction of the vector ALU, with no results yet.
    pub fn vector(&mut self, name: &str, sources: &[Source]) -> Result<Instruction> {
        let (mnemonic, processor) = (self.context.table.get(name)?, self.context.processor());
        let reads_vcc = mnemonic.long.opcode.effects.reads.iter().any(|register| register.file == VCC);
        let width = if name.ends_with("REV_B64") || name.ends_with("REV_I64") {
            1
        } else {
            processor.constant_bus_width()
        };
        let width = width - usize::from(reads_vcc);
        let mut bus: SmallVec<[Operand; 3]> =
            sources.iter().filter(|it| it.needs == Needs::Sgpr).map(|it| it.operand).collect();
        let mut instruction = Instruction::new(What::Machine(mnemonic));
        for (index, &source) in sources.iter().enumerate() {
            let mut operand = source.operand;
            let has_room =
                |operand| source.needs != Needs::Vgpr && (bus.contains(&operand) || bus.len() < width);
            let stays = match operand {
                _ if source.needs == Needs::Sgpr || self.bank_of(operand) == Some(Bank::Vector) => true,
                Operand::Immediate(bits) if source.needs == Needs::Anything && source.is_inline(bits) => true,
                _ if !has_room(operand) => false,
                Operand::Immediate(bits) => {
                    let is_only_literal =
                        bus.iter().all(|&other| other == operand || self.bank_of(other).is_some());
                    let has_field = processor.has_literals_in_long_encodings()
                        || self.can_be_short(mnemonic, sources, index);
                    if !(source.needs == Needs::Anything
                        && source.can_be_literal(bits)
                        && is_only_literal
                        && has_field)
                    {
                        operand = self.copy_in(Bank::Scalar, operand, source.size).into();
                    }
                    bus.push(operand);
                    true
                }
                _ => {
                    bus.push(operand);
                    true
                }
            };
            bus.dedup();
            if !stays {
                operand = self.copy_in(Bank::Vector, operand, source.size).into();
            }
            instruction = instruction.with(SOURCES[index], operand).field(MODIFIERS[index], source.modifiers);
        }
        Ok(instruction)
    }

    /// Whether the short encoding is sure to fit, with the source at `index` as its literal.
    fn can_be_short(&self, mnemonic: &Mnemonic, sources: &[Source], index: usize) -> bool {
        let is_vgpr = |source: &Source| self.bank_of(source.operand) == Some(Bank::Vector);
        if mnemonic.name == "V_FMA_F32" {
            let is_plain = |(at, it): (usize, &Source)| it.modifiers == 0 && (at == index || is_vgpr(it));
            return index > 0
                && sources.iter().enumerate().all(is_plain)
                && self.context.table.has("V_FMAMK_F32");
        }
        let has_order = match sources {
            [_] => true,
            [first, second] => {
                is_vgpr(second) || (index == 1 && is_vgpr(first) && commuted(mnemonic.name).is_some())
            }
            _ => false,
        };
        mnemonic.short.is_some()
            && !mnemonic.long.has(Role::Sdst)
            && has_order
            && sources.iter().all(|it| it.modifiers == 0)
    }

    /// Where a carry goes that nothing wants.
    pub fn unwanted_mask(&mut self) -> Operand {
        if self.context.processor().has_null_register() {
            Operand::fixed(RegisterFile::Null, 1)
        } else {
            self.program.new_register(Bank::Scalar, self.context.mask_size()).into()
        }
    }

    /// Adds one, with new VGPRs for its result.
    pub fn push_vector(&mut self, name: &str, size: u8, sources: &[Source]) -> Result<Virtual> {
        let (instruction, result) =
            (self.vector(name, sources)?, self.program.new_register(Bank::Vector, size));
        self.push(instruction.result(Role::Vdst, result));
        Ok(result)
    }

    /// Adds a comparison of the vector ALU.
    pub fn push_comparison(&mut self, name: &str, sources: &[Source]) -> Result<Virtual> {
        let (instruction, mask) =
            (self.vector(name, sources)?, self.program.new_register(Bank::Scalar, self.context.mask_size()));
        self.push(instruction.result(Role::Sdst, mask));
        Ok(mask)
    }
}
