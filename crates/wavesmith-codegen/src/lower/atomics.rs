//! Atomics that the hardware lacks, or that it may get wrong on the host's memory, become loops.

use super::wide;
use crate::{
    build::Builder,
    context::Context,
    ir::{Access, FloatOp, Format, Op, Type, Value},
    source::{AtomicOperation as Operation, MemoryAccess, Ordering, Relation, Scope, Sign, Space},
};

fn is_native(context: &Context<'_>, operation: Operation, access: Access) -> bool {
    let (processor, how) = (context.processor(), access.how);
    let is_system = how.atomic.is_some_and(|(_, scope)| scope == Scope::System);
    let works_anywhere = processor.has_agent_atomics_on_any_memory() && (!is_system || how.is_on_device);
    let has = |single, double| context.table.has(if access.size == 4 { single } else { double });
    match (operation, access.space) {
        (Operation::Exchange | Operation::CompareExchange | Operation::Add, _) => true,
        (Operation::Nand | Operation::FloatSubtract | Operation::FloatMin | Operation::FloatMax, _) => false,
        (Operation::FloatAdd, Space::Local) => has("DS_ADD_RTN_F32", "DS_ADD_RTN_F64"),
        (Operation::FloatAdd, Space::Global) => {
            let may_flush = how.may_flush || context.kernel.flushes_denormals;
            (works_anywhere || how.is_coarse_grained)
                && (access.size == 8 || may_flush || processor.has_denormal_float_atomics())
                && has("GLOBAL_ATOMIC_ADD_F32_RTN", "GLOBAL_ATOMIC_ADD_F64_RTN")
        }
        (Operation::FloatAdd, _) => false,
        (_, Space::Local) => true,
        _ => works_anywhere || how.is_coarse_grained || how.is_on_device,
    }
}

/// `operands` are those of the instruction. Returns the old value.
pub fn atomic(b: &mut Builder<'_>, operation: Operation, access: Access, operands: &[Value]) -> Value {
    let (address, ty) = (&operands[..2], b.ty(operands[2]));
    if access.space == Space::Private {
        let access = Access { how: MemoryAccess { atomic: None, ..access.how }, ..access };
        let old = b.pin(Op::Load(access), ty, address);
        let new = apply(b, operation, old, &operands[2..]);
        b.pin(Op::Store(access), Type::None, &[address[0], address[1], new]);
        return old;
    }
    if is_native(&b.context, operation, access) {
        return b.pin(Op::Atomic(operation, access), ty, operands);
    }
    let relaxed = access.how.atomic.map(|(_, scope)| (Ordering::Relaxed, scope));
    let guess = b.pin(
        Op::Load(Access { how: MemoryAccess { atomic: relaxed, ..access.how }, ..access }),
        ty,
        address,
    );
    b.repeat(guess, |b, expected| {
        let new = apply(b, operation, expected, &operands[2..]);
        let found = b.pin(
            Op::Atomic(Operation::CompareExchange, access),
            ty,
            &[address[0], address[1], new, expected],
        );
        (found, b.compare(Relation::NotEqual, found, expected))
    })
}

/// What the operation leaves in memory.
fn apply(b: &mut Builder<'_>, operation: Operation, old: Value, operands: &[Value]) -> Value {
    let (data, format) = (operands[0], if b.ty(old) == Type::B64 { Format::Double } else { Format::Single });
    match operation {
        Operation::Exchange => data,
        Operation::CompareExchange => {
            let is_expected = b.compare(Relation::Equal, old, operands[1]);
            wide::select(b, is_expected, data, old)
        }
        Operation::Add => b.add(old, data),
        Operation::Subtract => b.subtract(old, data),
        Operation::And => b.binary(Op::And, old, data),
        Operation::Nand => {
            let both = b.binary(Op::And, old, data);
            b.not(both)
        }
        Operation::Or => b.binary(Op::Or, old, data),
        Operation::Xor => b.binary(Op::Xor, old, data),
        Operation::SignedMin => wide::extreme(b, Relation::Less(Sign::Signed), old, data),
        Operation::SignedMax => wide::extreme(b, Relation::Greater(Sign::Signed), old, data),
        Operation::UnsignedMin => wide::extreme(b, Relation::Less(Sign::Unsigned), old, data),
        Operation::UnsignedMax => wide::extreme(b, Relation::Greater(Sign::Unsigned), old, data),
        Operation::Increment => {
            let wraps = b.compare(Relation::GreaterOrEqual(Sign::Unsigned), old, data);
            let (zero, raised) = (b.like(old, 0), b.with(Op::Add, old, 1));
            wide::select(b, wraps, zero, raised)
        }
        Operation::Decrement => {
            let lowered = b.with(Op::Subtract, old, 1);
            wide::extreme(b, Relation::Less(Sign::Unsigned), lowered, data)
        }
        Operation::FloatAdd => b.float(FloatOp::Add, format, &[old, data]),
        Operation::FloatSubtract => b.float_subtract(format, old, data),
        Operation::FloatMin | Operation::FloatMax => {
            let quiet = [old, data].map(|it| b.float(FloatOp::Canonicalize, format, &[it]));
            b.float(
                if operation == Operation::FloatMin { FloatOp::Min } else { FloatOp::Max },
                format,
                &quiet,
            )
        }
    }
}
