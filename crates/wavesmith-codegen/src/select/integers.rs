//! Integer arithmetic, on either unit.

use super::{
    emit::{Needs, Source, is_inline_dword},
    selector::{Part, Selector},
};
use crate::{
    ir::{BitCount, Format, Op, Type, Value},
    machine::{Bank, Instruction, Virtual},
    source::Sign,
    unsupported::Result,
};
use wavesmith_isa::Role;

/// The scalar and the vector instruction for an operation on dwords. The vector shifts take their amount first.
fn names(op: Op) -> [&'static str; 2] {
    match op {
        Op::Add => ["S_ADD_I32", "V_ADD_U32"],
        Op::Subtract => ["S_SUB_I32", "V_SUB_U32"],
        Op::Multiply => ["S_MUL_I32", "V_MUL_LO_U32"],
        Op::MultiplyHigh(Sign::Signed) => ["S_MUL_HI_I32", "V_MUL_HI_I32"],
        Op::MultiplyHigh(Sign::Unsigned) => ["S_MUL_HI_U32", "V_MUL_HI_U32"],
        Op::And => ["S_AND_B32", "V_AND_B32"],
        Op::Or => ["S_OR_B32", "V_OR_B32"],
        Op::Xor => ["S_XOR_B32", "V_XOR_B32"],
        Op::ShiftLeft => ["S_LSHL_B32", "V_LSHLREV_B32"],
        Op::ShiftRight(Sign::Signed) => ["S_ASHR_I32", "V_ASHRREV_I32"],
        Op::ShiftRight(Sign::Unsigned) => ["S_LSHR_B32", "V_LSHRREV_B32"],
        Op::Min(Sign::Signed) => ["S_MIN_I32", "V_MIN_I32"],
        Op::Min(Sign::Unsigned) => ["S_MIN_U32", "V_MIN_U32"],
        Op::Max(Sign::Signed) => ["S_MAX_I32", "V_MAX_I32"],
        Op::Max(Sign::Unsigned) => ["S_MAX_U32", "V_MAX_U32"],
        Op::Count(BitCount::Ones) => ["S_BCNT1_I32_B32", "V_BCNT_U32_B32"],
        Op::Count(BitCount::LeadingZeros) => ["S_FLBIT_I32_B32", "V_FFBH_U32"],
        Op::Count(BitCount::TrailingZeros) => ["S_FF1_I32_B32", "V_FFBL_B32"],
        Op::Reverse => ["S_BREV_B32", "V_BFREV_B32"],
        Op::Funnel => ["", "V_ALIGNBIT_B32"],
        Op::LanesBelow(0) => ["", "V_MBCNT_LO_U32_B32"],
        Op::LanesBelow(_) => ["", "V_MBCNT_HI_U32_B32"],
        _ => unreachable!("{op:?} is left after lowering"),
    }
}

/// Vector instructions for an outer operation on the result of an inner one.
const THREE_OPERANDS: &[(Op, Op, &str)] = &[
    (Op::Add, Op::ShiftLeft, "V_LSHL_ADD_U32"),
    (Op::Add, Op::Add, "V_ADD3_U32"),
    (Op::Add, Op::Xor, "V_XAD_U32"),
    (Op::ShiftLeft, Op::Add, "V_ADD_LSHL_U32"),
    (Op::Or, Op::ShiftLeft, "V_LSHL_OR_B32"),
    (Op::Or, Op::And, "V_AND_OR_B32"),
    (Op::Or, Op::Or, "V_OR3_B32"),
    (Op::Xor, Op::Xor, "V_XOR3_B32"),
    (Op::Min(Sign::Signed), Op::Min(Sign::Signed), "V_MIN3_I32"),
    (Op::Min(Sign::Unsigned), Op::Min(Sign::Unsigned), "V_MIN3_U32"),
    (Op::Max(Sign::Signed), Op::Max(Sign::Signed), "V_MAX3_I32"),
    (Op::Max(Sign::Unsigned), Op::Max(Sign::Unsigned), "V_MAX3_U32"),
];

impl Selector<'_> {
    pub fn integer(&mut self, value: Value) -> Result {
        let (op, operands) = (self.function.op(value), self.function.operands(value));
        let (is_scalar, ty) = (self.is_scalar(value), self.function.ty(value));
        let register = match (op, operands) {
            (Op::Select | Op::And | Op::Or | Op::Xor | Op::Widen, _)
                if ty == Type::B64 || op == Op::Select =>
            {
                for index in 0..ty.dwords().into() {
                    self.parts[value.index()][index] = self.one_dword(value, index)?;
                }
                return Ok(());
            }
            (Op::Add | Op::Subtract, &[a, b]) if ty == Type::B64 => self.wide_sum(value, a, b)?,
            (Op::MultiplyWide(sign), &[a, b]) if is_scalar => {
                let (product, sources) =
                    (self.program.new_register(Bank::Scalar, 2), [self.source(a), self.source(b)]);
                for (index, op) in [(0, Op::Multiply), (1, Op::MultiplyHigh(sign))] {
                    let instruction =
                        self.scalar(names(op)[0], Some(product.dword(index).into()), &sources)?;
                    self.push(instruction);
                }
                product
            }
            (Op::MultiplyWide(_), _) => {
                self.wide_multiply_add(value, Source { size: 2, ..Source::number(0) })?
            }
            (Op::ShiftLeft | Op::ShiftRight(_), &[a, b]) if ty == Type::B64 => {
                let (name, a, b) =
                    (names(op)[usize::from(!is_scalar)].replace("32", "64"), self.source(a), self.source(b));
                if is_scalar {
                    self.push_scalar(&name, 2, &[a, b])?
                } else {
                    self.push_vector(&name, 2, &[b, a])?
                }
            }
            _ => match self.bit_field(value) {
                Some(field) => self.extract(is_scalar, field)?,
                None if is_scalar => self.scalar_dword(value)?,
                None => self.vector_dword(value)?,
            },
        };
        self.bind(value, register);
        Ok(())
    }

    pub fn on_dwords(&mut self, is_scalar: bool, op: Op, a: Source, b: Source) -> Result<Virtual> {
        match op {
            _ if is_scalar => self.push_scalar(names(op)[0], 1, &[a, b]),
            Op::ShiftLeft | Op::ShiftRight(_) => self.push_vector(names(op)[1], 1, &[b, a]),
            _ => self.push_vector(names(op)[1], 1, &[a, b]),
        }
    }

    /// One half of an operation that treats both alike.
    fn one_dword(&mut self, value: Value, index: usize) -> Result<Part> {
        let (op, is_scalar) = (self.function.op(value), self.is_scalar(value));
        let register = match *self.function.operands(value) {
            [a] if index == 0 => return Ok(self.part(a, 0)),
            [a] => {
                self.on_dwords(is_scalar, Op::ShiftRight(Sign::Signed), self.half(a, 0), Source::number(31))?
            }
            [a, b] => self.on_dwords(is_scalar, op, self.half(a, index), self.half(b, index))?,
            [condition, a, b] if is_scalar => {
                let result = self.program.new_register(Bank::Scalar, 1);
                let choice = self.scalar(
                    "S_CSELECT_B32",
                    Some(result.into()),
                    &[self.half(a, index), self.half(b, index)],
                )?;
                let test = self.test(condition)?;
                self.push_feeding(test);
                self.push(choice);
                result
            }
            [condition, a, b] => {
                let is_dword = self.function.ty(value) == Type::B32;
                let [a, b] = [a, b].map(|it| {
                    if is_dword { self.float_source(it, Format::Single) } else { self.half(it, index) }
                });
                let mask = self.mask_source(condition);
                self.push_vector("V_CNDMASK_B32", 1, &[b, a, mask])?
            }
            _ => unreachable!("it has one to three operands"),
        };
        Ok(Part::Register(register.first))
    }

    /// What `value` extracts: from which value, from which bit, how many, and whether with their sign.
    fn bit_field(&self, value: Value) -> Option<(Value, u64, u64, Sign)> {
        let function = self.function;
        let (inner, width, sign) = match (function.op(value), function.with_constant(value, Op::And)) {
            (Op::SignExtend(bits), _) => (function.operand(value, 0), bits.into(), Sign::Signed),
            (_, Some((inner, mask))) if (mask + 1).is_power_of_two() => {
                (inner, mask.count_ones().into(), Sign::Unsigned)
            }
            _ => return None,
        };
        match function.with_constant(inner, Op::ShiftRight(Sign::Unsigned)) {
            Some((whole, start)) if start + width < 32 && self.can_absorb(value, inner) => {
                Some((whole, start, width, sign))
            }
            _ => (sign == Sign::Signed).then_some((inner, 0, width, sign)),
        }
    }

    fn extract(
        &mut self,
        is_scalar: bool,
        (whole, start, width, sign): (Value, u64, u64, Sign),
    ) -> Result<Virtual> {
        let (whole, start, width, is_signed) =
            (self.source(whole), start as i64, width as i64, sign == Sign::Signed);
        if is_scalar {
            return self.push_scalar(
                if is_signed { "S_BFE_I32" } else { "S_BFE_U32" },
                1,
                &[whole, Source::number(width << 16 | start)],
            );
        }
        self.push_vector(
            if is_signed { "V_BFE_I32" } else { "V_BFE_U32" },
            1,
            &[whole, Source::number(start), Source::number(width)],
        )
    }

    fn scalar_dword(&mut self, value: Value) -> Result<Virtual> {
        let op = self.function.op(value);
        match *self.function.operands(value) {
            [a] => self.push_scalar(names(op)[0], 1, &[self.half(a, 0)]),
            [a, b] => self.on_dwords(true, op, self.half(a, 0), self.half(b, 0)),
            [high, low, count] => {
                let mut amount = self.half(count, 0);
                if !self.function.facts(count).fits(5, Sign::Unsigned) {
                    amount = Source::dword(self.on_dwords(true, Op::And, amount, Source::number(31))?);
                }
                let both = Source { size: 2, ..Source::dword(self.in_sgprs(&[low, high])) };
                Ok(self.push_scalar("S_LSHR_B64", 2, &[both, amount])?.dword(0))
            }
            _ => unreachable!("it has one to three operands"),
        }
    }

    /// Whether, and with which sign, both factors have no more than 24 bits.
    fn is_short_product(&self, value: Value) -> Option<Sign> {
        let (a, b) = self.function.binary(value, Op::Multiply)?;
        [Sign::Unsigned, Sign::Signed]
            .into_iter()
            .find(|&sign| [a, b].iter().all(|&it| self.function.facts(it).fits(24, sign)))
    }

    fn vector_dword(&mut self, value: Value) -> Result<Virtual> {
        let (function, op) = (self.function, self.function.op(value));
        if let Some(permuted) = self.permutation(value)? {
            return Ok(permuted);
        }
        if let Some((name, operands)) = self.three_operands(value) {
            return self.push_vector(name, 1, &operands.map(|operand| self.half(operand, 0)));
        }
        if let Some((product, addend)) = self.sum_with_product(value) {
            let addend = self.in_a_row(&[self.part(addend, 0), Part::Undefined], Bank::Vector);
            return Ok(self
                .wide_multiply_add(product, Source { size: 2, ..Source::dword(addend) })?
                .dword(0));
        }
        let sources = |selector: &Self| -> Vec<_> {
            function.operands(value).iter().map(|&it| selector.half(it, 0)).collect()
        };
        match (op, self.is_short_product(value), function.operands(value)) {
            (_, Some(Sign::Unsigned), _) => self.push_vector("V_MUL_U32_U24", 1, &sources(self)),
            (_, Some(Sign::Signed), _) => self.push_vector("V_MUL_I32_I24", 1, &sources(self)),
            (Op::Count(BitCount::Ones), _, &[a]) => {
                self.push_vector(names(op)[1], 1, &[self.half(a, 0), Source::number(0)])
            }
            (_, _, &[a, b]) => self.on_dwords(false, op, self.half(a, 0), self.half(b, 0)),
            _ => self.push_vector(names(op)[1], 1, &sources(self)),
        }
    }

    /// The product and the other operand, if `value` adds them and that is in a VGPR.
    fn sum_with_product(&self, value: Value) -> Option<(Value, Value)> {
        let (a, b) = self.function.binary(value, Op::Add)?;
        [(a, b), (b, a)].into_iter().find(|&(product, addend)| {
            self.function.op(product) == Op::Multiply
                && self.can_absorb(value, product)
                && !self.is_scalar(addend)
        })
    }

    /// One instruction for `value` and one of its operands.
    fn three_operands(&self, value: Value) -> Option<(&'static str, [Value; 3])> {
        let (function, op) = (self.function, self.function.op(value));
        let &[a, b] = function.operands(value) else { return None };
        let orders = [(a, b), (b, a)].into_iter().take(if op.is_commutative() { 2 } else { 1 });
        orders.filter(|&(inner, _)| self.usage.is_only_user(value, inner)).find_map(|(inner, other)| {
            let &[x, y] = function.operands(inner) else { return None };
            let bounds = function.signed_constant(y).zip(function.signed_constant(other));
            let name = match (op, function.op(inner), self.is_short_product(inner), bounds) {
                (Op::Add, _, Some(Sign::Unsigned), _) => "V_MAD_U32_U24",
                (Op::Add, _, Some(Sign::Signed), _) => "V_MAD_I32_I24",
                (Op::Min(Sign::Signed), Op::Max(Sign::Signed), _, Some((low, high)))
                | (Op::Max(Sign::Signed), Op::Min(Sign::Signed), _, Some((high, low)))
                    if low <= high =>
                {
                    "V_MED3_I32"
                }
                (_, inner, ..) => THREE_OPERANDS.iter().find(|it| it.0 == op && it.1 == inner)?.2,
            };
            (self.context.table.has(name) && self.fit_together([x, y, other]))
                .then_some((name, [x, y, other]))
        })
    }

    /// Whether one instruction can read all these without a copy.
    pub fn fit_together(&self, operands: [Value; 3]) -> bool {
        let processor = self.context.processor();
        let is_literal =
            |&&value: &&Value| self.function.signed_constant(value).is_some_and(|it| !is_inline_dword(it));
        let is_sgpr = |&&value: &&Value| self.bank_of(self.part(value, 0).operand()) == Some(Bank::Scalar);
        let (literals, sgprs) =
            (operands.iter().filter(is_literal).count(), operands.iter().filter(is_sgpr).count());
        literals <= usize::from(processor.has_literals_in_long_encodings())
            && literals + sgprs <= processor.constant_bus_width()
    }

    fn wide_multiply_add(&mut self, product: Value, addend: Source) -> Result<Virtual> {
        let name = if self.function.op(product) == Op::MultiplyWide(Sign::Signed) {
            "V_MAD_I64_I32"
        } else {
            "V_MAD_U64_U32"
        };
        let [a, b] = [0, 1].map(|index| self.half(self.function.operand(product, index), 0));
        let (instruction, result) =
            (self.vector(name, &[a, b, addend])?, self.program.new_register(Bank::Vector, 2));
        let instruction = instruction.result(Role::Vdst, result).result(Role::Sdst, self.unwanted_mask());
        self.push(Instruction {
            clobbers_early: self.context.processor().has_wide_product_overlap_bug(),
            ..instruction
        });
        Ok(result)
    }

    fn wide_sum(&mut self, value: Value, a: Value, b: Value) -> Result<Virtual> {
        let (function, adds) = (self.function, self.function.op(value) == Op::Add);
        let halves = [0, 1].map(|index| [self.half(a, index), self.half(b, index)]);
        if self.is_scalar(value) {
            let sum = self.program.new_register(Bank::Scalar, 2);
            let low = self.scalar(
                if adds { "S_ADD_U32" } else { "S_SUB_U32" },
                Some(sum.dword(0).into()),
                &halves[0],
            )?;
            let high = self.scalar(
                if adds { "S_ADDC_U32" } else { "S_SUBB_U32" },
                Some(sum.dword(1).into()),
                &halves[1],
            )?;
            self.push_feeding(low);
            self.push(high);
            return Ok(sum);
        }
        for (inner, other) in [(a, b), (b, a)].into_iter().filter(|_| adds) {
            if matches!(function.op(inner), Op::MultiplyWide(_)) && self.can_absorb(value, inner) {
                let addend = self.source(other);
                return self.wide_multiply_add(inner, addend);
            }
        }
        if adds && self.context.table.has("V_LSHL_ADD_U64") {
            let scaled = |(inner, other)| match function.with_constant(inner, Op::ShiftLeft) {
                Some((x, amount)) if amount <= 4 && self.can_absorb(value, inner) => Some((x, amount, other)),
                _ => None,
            };
            let (x, amount, y) = [(a, b), (b, a)].into_iter().find_map(scaled).unwrap_or((a, 0, b));
            let sources = [self.source(x), Source::number(amount as i64), self.source(y)];
            return self.push_vector("V_LSHL_ADD_U64", 2, &sources);
        }
        let (sum, carry) = (
            self.program.new_register(Bank::Vector, 2),
            self.program.new_register(Bank::Scalar, self.context.mask_size()),
        );
        let low = self.vector(if adds { "V_ADD_CO_U32" } else { "V_SUB_CO_U32" }, &halves[0])?;
        self.push(low.result(Role::Vdst, sum.dword(0)).result(Role::Sdst, carry));
        let sources = [halves[1][0], halves[1][1], self.mask(carry).needing(Needs::Sgpr)];
        let (high, unwanted) =
            (self.vector(if adds { "V_ADDC_U32" } else { "V_SUBB_U32" }, &sources)?, self.unwanted_mask());
        self.push(high.result(Role::Vdst, sum.dword(1)).result(Role::Sdst, unwanted));
        Ok(sum)
    }
}
