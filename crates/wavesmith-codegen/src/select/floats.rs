//! Floating-point arithmetic, conversions, and the instructions that the IR names.

use super::{
    emit::{Needs, Source},
    selector::{Part, Selector},
};
use crate::{
    ir::{
        FloatOp, Format, NativeKind, Number, Op, Type, Value, float_bits, formats,
        modifier::{HIGH_FROM_HIGH, NEGATE},
    },
    machine::{Bank, Instruction, Operand, VCC, Virtual},
    source::Sign,
    unsupported::Result,
};
use smallvec::SmallVec;
use wavesmith_isa::Role;

/// By the outcomes for which they hold, from 1.
const COMPARISONS: [[&str; 3]; 14] = [
    formats!("V_CMP_EQ"),
    formats!("V_CMP_GT"),
    formats!("V_CMP_GE"),
    formats!("V_CMP_LT"),
    formats!("V_CMP_LE"),
    formats!("V_CMP_LG"),
    formats!("V_CMP_O"),
    formats!("V_CMP_U"),
    formats!("V_CMP_NLG"),
    formats!("V_CMP_NLE"),
    formats!("V_CMP_NLT"),
    formats!("V_CMP_NGE"),
    formats!("V_CMP_NGT"),
    formats!("V_CMP_NEQ"),
];

/// The denormal modes of single precision, as a field of the `MODE` register.
const SINGLE_DENORMALS: i64 = 1 | 4 << 6 | 1 << 11;

fn suffix(number: Number) -> &'static str {
    match number {
        Number::Integer(Sign::Signed) => "_I32",
        Number::Integer(Sign::Unsigned) => "_U32",
        Number::Float(format) => format.choose(formats!("")),
    }
}

pub type Sources = SmallVec<[Source; 3]>;

impl Selector<'_> {
    pub fn sources_of(&mut self, value: Value) -> Sources {
        let (op, operands) = (self.function.op(value), self.function.operands(value));
        let source = |(index, &operand): (usize, &Value)| match op.operand_format(index) {
            Some(format) => self.float_source(operand, format),
            None => self.source(operand),
        };
        operands.iter().take(3).enumerate().map(source).collect()
    }

    pub fn float(&mut self, value: Value) -> Result {
        let register = match self.function.op(value) {
            _ if self.is_mixed(value) => self.mixed(value)?,
            Op::Float(op @ (FloatOp::Negate | FloatOp::Absolute), format) => {
                return self.change_sign(value, op, format);
            }
            Op::Float(op, format) => self.arithmetic(value, op, format)?,
            Op::CompareFloats(outcomes, format) => {
                let sources = self.sources_of(value);
                self.push_comparison(format.choose(COMPARISONS[usize::from(outcomes) - 1]), &sources)?
            }
            Op::Convert(from, to) => self.conversion(value, from, to)?,
            Op::Native(name, kind) => self.native(value, name, kind)?,
            _ => self.refine_quotient(value)?,
        };
        self.bind(value, register);
        Ok(())
    }

    fn conversion(&mut self, value: Value, from: Number, to: Number) -> Result<Virtual> {
        if matches!((from, to), (Number::Integer(_), Number::Float(Format::Single)))
            && let Some((dword, byte)) = self.byte_for(value)
        {
            return self.push_vector(&format!("V_CVT_F32_UBYTE{byte}"), 1, &[self.half(dword, 0)]);
        }
        let (name, sources) = (["V_CVT", suffix(to), suffix(from)].concat(), self.sources_of(value));
        let converted = self.push_vector(&name, self.size_of(value), &sources)?;
        Ok(if self.is_scalar(value) { self.first_lane(Part::Register(converted.first)) } else { converted })
    }

    /// The dword and the number of its byte, if that is what `conversion` reads.
    fn byte_for(&self, conversion: Value) -> Option<(Value, u64)> {
        let (function, operand) = (self.function, self.function.operand(conversion, 0));
        let masked = function.with_constant(operand, Op::And).filter(|&(_, mask)| mask == 0xff);
        let field = masked.map_or(operand, |(inner, _)| inner);
        let shifted =
            function.with_constant(field, Op::ShiftRight(Sign::Unsigned)).filter(|it| it.1 % 8 == 0);
        let (dword, start) = shifted.unwrap_or((field, 0));
        (masked.is_some() || start == 24).then_some((dword, start / 8))
    }

    fn change_sign(&mut self, value: Value, op: FloatOp, format: Format) -> Result {
        let (operand, last) = (self.function.operand(value, 0), usize::from(format == Format::Double));
        let sign = (format.sign_bit() >> (32 * last)) as u32;
        let (op, mask) = if op == FloatOp::Negate { (Op::Xor, sign) } else { (Op::And, sign - 1) };
        let mask = Source::dword(Part::Constant(mask).operand());
        let changed = self.on_dwords(self.is_scalar(value), op, self.half(operand, last), mask)?;
        self.parts[value.index()][0] = self.part(operand, 0);
        self.parts[value.index()][last] = Part::Register(changed.first);
        Ok(())
    }

    fn arithmetic(&mut self, value: Value, op: FloatOp, format: Format) -> Result<Virtual> {
        if let Some((name, operands)) = self.extreme_of_three(value, op, format) {
            let sources = operands.map(|operand| self.float_source(operand, format));
            return self.push_vector(name, 1, &sources);
        }
        let mut sources = self.sources_of(value);
        let mut name = format.choose(match op {
            FloatOp::Add => formats!("V_ADD"),
            FloatOp::Multiply => formats!("V_MUL"),
            FloatOp::Fma => formats!("V_FMA"),
            FloatOp::Min => formats!("V_MIN"),
            _ => formats!("V_MAX"),
        });
        if op == FloatOp::Canonicalize {
            sources.push(sources[0]);
        }
        if op == FloatOp::Add
            && format != Format::Double
            && (sources[0].modifiers ^ sources[1].modifiers) & NEGATE != 0
        {
            if sources[0].modifiers & NEGATE != 0 {
                sources.swap(0, 1);
            }
            sources[1].modifiers ^= NEGATE;
            name = format.choose(formats!("V_SUB"));
        }
        if !self.context.table.has(name) {
            name = if op == FloatOp::Min { "V_MIN_NUM_F64" } else { "V_MAX_NUM_F64" };
        }
        self.push_vector(name, self.size_of(value), &sources)
    }

    fn extreme_of_three(
        &self,
        value: Value,
        op: FloatOp,
        format: Format,
    ) -> Option<(&'static str, [Value; 3])> {
        let name = match (op, format) {
            (FloatOp::Min, Format::Single) => "V_MIN3_F32",
            (FloatOp::Max, Format::Single) => "V_MAX3_F32",
            _ => return None,
        };
        let (a, b) = self.function.binary(value, Op::Float(op, format))?;
        [(a, b), (b, a)].into_iter().find_map(|(inner, other)| {
            let (x, y) = self.function.binary(inner, Op::Float(op, format))?;
            (self.can_absorb(value, inner) && self.fit_together([x, y, other]))
                .then_some((name, [x, y, other]))
        })
    }

    fn native(&mut self, value: Value, name: &'static str, kind: NativeKind) -> Result<Virtual> {
        let (operands, size) = (self.function.operands(value), self.size_of(value));
        if name.starts_with("V_DIV_SCALE") {
            // Its first source has to be the very operand that one of the others is.
            let one = float_bits(if size == 1 { Format::Single } else { Format::Double }, 1.0);
            let source = |&it: &Value| match self.function.constant(it) {
                Some(bits) if bits == one => self.source(it),
                _ => Source { size, ..Source::dword(self.in_vgprs(&[it])) },
            };
            let sources: Sources = operands.iter().map(source).collect();
            let first =
                operands[1..].iter().position(|&it| it == operands[0]).map_or(0, |position| position + 1);
            let (instruction, mask) = (
                self.vector(name, &[sources[first], sources[1], sources[2]])?,
                self.program.new_register(Bank::Scalar, self.context.mask_size()),
            );
            let scaled = self.program.new_register(Bank::Vector, size);
            self.push(instruction.result(Role::Vdst, scaled).result(Role::Sdst, mask));
            self.scale_masks.insert(value, mask);
            return Ok(scaled);
        }
        let mut sources = self.sources_of(value);
        if self.function.ty(value) == Type::Bool {
            return self.push_comparison(name, &sources);
        }
        if let NativeKind::Packed(modifiers) = kind {
            for (source, modifiers) in sources.iter_mut().zip(modifiers) {
                (source.modifiers, source.needs) = (modifiers, Needs::Register);
            }
        }
        let mut clamps = false;
        if let NativeKind::Dot { signs, clamps: asks_to_clamp } = kind {
            clamps = asks_to_clamp;
            for (index, source) in sources.iter_mut().enumerate() {
                source.modifiers = HIGH_FROM_HIGH | (signs >> index & NEGATE);
                source.needs = Needs::Register;
            }
        }
        let (instruction, result) =
            (self.vector(name, &sources)?, self.program.new_register(Bank::Vector, size));
        if let Some(scaled) = operands.get(3) {
            self.push_feeding(Instruction::copy(
                Operand::fixed(VCC, self.context.mask_size()),
                self.scale_masks[scaled],
            ));
        }
        self.push(instruction.result(Role::Vdst, result).field(Role::Clamp, clamps));
        Ok(result)
    }

    fn set_denormals(&mut self, are_kept: bool) -> Result<Instruction> {
        let mode = if are_kept { 3 } else { 0 };
        if self.context.table.has("S_DENORM_MODE") {
            return Ok(self.machine("S_DENORM_MODE")?.field(Role::Simm16, 3 << 2 | mode));
        }
        Ok(self
            .machine("S_SETREG_IMM32_B32")?
            .field(Role::Literal, mode)
            .field(Role::Simm16, SINGLE_DENORMALS))
    }

    fn refine_quotient(&mut self, value: Value) -> Result<Virtual> {
        let [divisor, dividend, estimate] =
            [0, 1, 2].map(|index| Source::dword(self.in_vgprs(&[self.function.operand(value, index)])));
        let (negated, one) = (Source { modifiers: NEGATE, ..divisor }, Source::number(1f32.to_bits().into()));
        let mut steps = vec![self.set_denormals(true)?];
        let mut step = |name: &str, sources: &[Source]| {
            let result = self.program.new_register(Bank::Vector, 1);
            steps.push(self.vector(name, sources)?.result(Role::Vdst, result));
            Ok(Source::dword(result))
        };
        let error = step("V_FMA_F32", &[negated, estimate, one])?;
        let inverse = step("V_FMA_F32", &[error, estimate, estimate])?;
        let guess = step("V_MUL_F32", &[dividend, inverse])?;
        let rest = step("V_FMA_F32", &[negated, guess, dividend])?;
        let quotient = step("V_FMA_F32", &[rest, inverse, guess])?;
        let rest = step("V_FMA_F32", &[negated, quotient, dividend])?;
        steps.push(self.set_denormals(false)?);
        steps.into_iter().for_each(|step| self.push_feeding(step));
        // They are only numbered in a row, and may lie apart.
        let results =
            [rest, inverse, quotient].map(|source| (self.program.new_register(Bank::Vector, 1), source));
        for (result, source) in results {
            self.push_feeding(Instruction::copy(result, source.operand));
        }
        let last = self.joined.pop().expect("the copies are there");
        self.push(Instruction { feeds_next: false, ..last });
        Ok(results[0].0)
    }
}
