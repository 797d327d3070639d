//! Does arithmetic on both halves of a dword at once. The operation on the other half then finds the same node.

use crate::{
    build::Builder,
    ir::{
        FloatOp, Format, NativeKind, Op, Type, Value,
        modifier::{HIGH_FROM_HIGH, LOW_FROM_HIGH, NEGATE, NEGATE_HIGH},
    },
    source::{Flags, Sign},
};
use smallvec::SmallVec;

/// Where an operand is.
struct Half {
    dword: Value,
    is_high: bool,
    is_negated: bool,
    /// Whether the dword's other half is a number too.
    has_twin: bool,
}

fn locate(b: &mut Builder<'_>, operand: Value) -> Half {
    let negated = b.function.unary(operand, Op::Float(FloatOp::Negate, Format::Half));
    let value = b.only_bits(negated.unwrap_or(operand), 0xffff);
    let upper = b.function.upper_half_of(value);
    let dword = upper.unwrap_or(value);
    let is_pair = match b.function.op(dword) {
        Op::Load(access) => access.size == 4,
        op => matches!(op, Op::Extract(_) | Op::Native(_, NativeKind::Packed(_))),
    };
    Half {
        dword,
        is_high: upper.is_some(),
        is_negated: negated.is_some(),
        has_twin: is_pair || upper.is_some(),
    }
}

/// `op` of halves, if one of them is part of a pair.
pub fn packed(b: &mut Builder<'_>, op: FloatOp, operands: &[Value]) -> Option<Value> {
    let name = match op {
        FloatOp::Add => "V_PK_ADD_F16",
        FloatOp::Multiply => "V_PK_MUL_F16",
        FloatOp::Fma => "V_PK_FMA_F16",
        _ => return None,
    };
    let mut halves: SmallVec<[Half; 3]> = operands.iter().map(|&operand| locate(b, operand)).collect();
    halves[..2].sort_by_key(|half| half.dword);
    let is_high = halves.iter().rfind(|half| half.has_twin)?.is_high;
    let mut modifiers = [0; 3];
    for (modifiers, half) in modifiers.iter_mut().zip(&halves) {
        *modifiers = match half.is_high {
            _ if half.has_twin && half.is_high == is_high => HIGH_FROM_HIGH,
            true => LOW_FROM_HIGH | HIGH_FROM_HIGH,
            false => 0,
        };
        *modifiers |= if half.is_negated { NEGATE | NEGATE_HIGH } else { 0 };
    }
    let dwords: SmallVec<[Value; 3]> = halves.iter().map(|half| half.dword).collect();
    let both = b.make(Op::Native(name, NativeKind::Packed(modifiers)), Type::B32, Flags::NONE, &dwords);
    Some(if is_high { b.shift_right(Sign::Unsigned, both, 16) } else { both })
}
