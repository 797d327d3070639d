//! LLVM's intrinsics for all targets.

use super::{
    casts, floats, integers, maths,
    translator::{Leaves, Translator},
};
use crate::{
    build::Builder,
    ir::{BitCount, FloatOp, Format, Op, Type, Value, formats},
    source::{Flags, Instruction, IntegerOperation, Scalar, Sign},
    unsupported::{Result, Unsupported},
};

pub fn unknown(name: &str) -> Unsupported {
    Unsupported::has(format_args!("a call of llvm.{name}"))
}

impl<'a> Translator<'a> {
    pub fn intrinsic(&mut self, name: &str, instruction: &Instruction) -> Result<Leaves> {
        if let Some(own) = name.strip_prefix("amdgcn.") {
            return self.amdgcn(own, instruction)?.ok_or_else(|| unknown(name));
        }
        let found = match name {
            "expect"
            | "expect.with.probability"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "arithmetic.fence" => Some(self.read(instruction.operands[0])),
            "is.constant" => {
                let values = self.read(instruction.operands[0]);
                let is_constant = values.iter().all(|&it| self.builder.function.constant(it).is_some());
                Some(Leaves::from_elem(self.builder.truth(is_constant), 1))
            }
            "trap" if !self.builder.context.processor().has_simulated_trap() => {
                Some(Leaves::from_elem(self.builder.pin(Op::Control("S_TRAP", 2), Type::None, &[]), 1))
            }
            _ => match instruction.operands.first().map(|&operand| self.scalar(operand)) {
                Some(Scalar::Integer(bits)) => self.on_integers(name, bits.into(), instruction),
                Some(Scalar::Pointer(_)) if name == "ptrmask" => {
                    Some(self.each_element(instruction, |b, it| b.binary(Op::And, it[0], it[1])))
                }
                Some(Scalar::Pointer(_)) | None => None,
                Some(scalar) => self.on_floats(name, scalar, instruction),
            },
        };
        found.ok_or_else(|| unknown(name))
    }

    /// For a result that is a structure of two scalars or vectors.
    fn each_pair(
        &mut self,
        instruction: &Instruction,
        make: impl Fn(&mut Builder<'a>, &[Value]) -> [Value; 2],
    ) -> Leaves {
        let mut seconds = Leaves::new();
        let mut firsts = self.each_element(instruction, |b, operands| {
            let [first, second] = make(b, operands);
            seconds.push(second);
            first
        });
        firsts.extend(seconds);
        firsts
    }

    fn on_integers(&mut self, name: &str, bits: u32, instruction: &Instruction) -> Option<Leaves> {
        if let Some(operation) = name.strip_prefix("vector.reduce.") {
            return self.reduce(operation, bits, instruction);
        }
        let sign = if name.starts_with('s') { Sign::Signed } else { Sign::Unsigned };
        let result_bits = self.scalar(instruction.result?).bits();
        let op = match name.get(1..4) {
            Some("add") => Op::Add,
            Some("sub") => Op::Subtract,
            _ => Op::Multiply,
        };
        let mut each =
            |make: &dyn Fn(&mut Builder<'a>, &[Value]) -> Value| Some(self.each_element(instruction, make));
        match name {
            "smin" | "umin" => each(&|b, it| integers::extreme(b, Op::Min, sign, bits, it[0], it[1])),
            "smax" | "umax" => each(&|b, it| integers::extreme(b, Op::Max, sign, bits, it[0], it[1])),
            "scmp" | "ucmp" => each(&|b, it| integers::three_way(b, sign, bits, result_bits, it[0], it[1])),
            "abs" => each(&|b, it| integers::absolute(b, bits, it[0])),
            "ctpop" => each(&|b, it| integers::count(b, BitCount::Ones, bits, it[0])),
            "ctlz" => each(&|b, it| integers::count(b, BitCount::LeadingZeros, bits, it[0])),
            "cttz" => each(&|b, it| integers::count(b, BitCount::TrailingZeros, bits, it[0])),
            "bswap" | "bitreverse" => each(&|b, it| integers::reverse(b, name == "bitreverse", bits, it[0])),
            "fshl" | "fshr" => {
                each(&|b, it| integers::funnel(b, name == "fshl", bits, [it[0], it[1], it[2]]))
            }
            "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
                each(&|b, it| integers::saturating(b, op, sign, bits, it[0], it[1]))
            }
            _ if name.ends_with(".with.overflow") => Some(
                self.each_pair(instruction, |b, it| integers::with_overflow(b, op, sign, bits, it[0], it[1])),
            ),
            _ => None,
        }
    }

    fn reduce(&mut self, operation: &str, bits: u32, instruction: &Instruction) -> Option<Leaves> {
        let elements = self.read(instruction.operands[0]);
        let (b, mut total) = (&mut self.builder, elements[0]);
        for &element in &elements[1..] {
            let sign = if operation.starts_with('s') { Sign::Signed } else { Sign::Unsigned };
            let mut apply = |operation| integers::binary(b, operation, bits, Flags::NONE, total, element);
            total = match operation {
                "add" => apply(IntegerOperation::Add),
                "mul" => apply(IntegerOperation::Multiply),
                "and" => apply(IntegerOperation::And),
                "or" => apply(IntegerOperation::Or),
                "xor" => apply(IntegerOperation::Xor),
                "smin" | "umin" => integers::extreme(b, Op::Min, sign, bits, total, element),
                "smax" | "umax" => integers::extreme(b, Op::Max, sign, bits, total, element),
                _ => return None,
            };
        }
        Some(Leaves::from_elem(total, 1))
    }

    fn on_floats(&mut self, name: &str, scalar: Scalar, instruction: &Instruction) -> Option<Leaves> {
        let (flags, format) = (instruction.flags, floats::format_of(scalar));
        let result_bits = self.scalar(instruction.result?).bits();
        let extreme = if name.starts_with("min") { FloatOp::Min } else { FloatOp::Max };
        let mut each = |make: &dyn Fn(&mut Builder<'_>, Format, &[Value]) -> Value| {
            Some(self.each_element(instruction, |b, operands| floats::computed(b, scalar, operands, make)))
        };
        match name {
            "fma" | "fmuladd" => each(&|b, format, it| b.float(FloatOp::Fma, format, it)),
            "canonicalize" => each(&|b, format, it| b.float(FloatOp::Canonicalize, format, it)),
            "minnum" | "maxnum" | "minimumnum" | "maximumnum" => {
                each(&|b, format, it| floats::extreme_number(b, extreme, format, flags, it))
            }
            "minimum" | "maximum" => each(&|b, format, it| floats::extreme(b, extreme, format, it)),
            "floor" => each(&|b, format, it| b.native_float(formats!("V_FLOOR"), format, it)),
            "ceil" => each(&|b, format, it| b.native_float(formats!("V_CEIL"), format, it)),
            "trunc" => each(&|b, format, it| b.native_float(formats!("V_TRUNC"), format, it)),
            "rint" | "nearbyint" | "roundeven" => {
                each(&|b, format, it| b.native_float(formats!("V_RNDNE"), format, it))
            }
            "round" => each(&|b, format, it| floats::round(b, format, it[0])),
            "sqrt" => each(&|b, format, it| maths::square_root(b, format, flags, it[0])),
            "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "sin" | "cos"
                if format != Format::Double =>
            {
                each(&|b, format, it| maths::transcendental(b, name, format, flags, it[0]))
            }
            "fabs" => Some(self.each_element(instruction, |b, it| floats::absolute(b, scalar, it[0]))),
            "copysign" => {
                let format = if scalar == Scalar::BFloat { Format::Half } else { format };
                Some(self.each_element(instruction, |b, it| floats::copy_sign(b, format, it[0], it[1])))
            }
            "is.fpclass" => {
                Some(self.each_element(instruction, |b, it| floats::is_in_class(b, scalar, it[0], it[1])))
            }
            "ldexp" if self.scalar(instruction.operands[1]).bits() <= 32 => {
                let bits = self.scalar(instruction.operands[1]).bits();
                Some(self.each_element(instruction, |b, it| {
                    let exponent = integers::extend(b, it[1], bits, Type::B32, Sign::Signed);
                    floats::computed(b, scalar, &it[..1], |b, format, it| b.scale(format, it[0], exponent))
                }))
            }
            "frexp" if self.shape(instruction.result?).leaves.last()?.0 == Scalar::Integer(32) => {
                Some(self.each_pair(instruction, |b, it| {
                    let value = floats::unpack(b, scalar, it[0]);
                    let [fraction, exponent] = b.fraction_and_exponent(format, value);
                    [floats::pack(b, scalar, fraction), exponent]
                }))
            }
            "fptosi.sat" | "fptoui.sat" if result_bits <= 32 => {
                let sign = if name == "fptosi.sat" { Sign::Signed } else { Sign::Unsigned };
                Some(self.each_element(instruction, |b, it| saturated(b, scalar, result_bits, sign, it[0])))
            }
            _ => None,
        }
    }
}

fn saturated(b: &mut Builder<'_>, from: Scalar, bits: u32, sign: Sign, value: Value) -> Value {
    let most = (1u64 << (bits - u32::from(sign == Sign::Signed))) - 1;
    let dword = casts::float_to_dword(b, from, sign, value);
    let below = b.with(Op::Min(sign), dword, most);
    let within = if sign == Sign::Signed { b.with(Op::Max(sign), below, !most) } else { below };
    integers::truncate(b, within, bits)
}
