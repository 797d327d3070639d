//! Turns private memory into variables, where every access has a constant offset and the address goes nowhere else.

use super::{rewriter::Rewriter, usage::Usage};
use crate::{
    build::{Builder, Variable},
    ir::{Block, Function, Op, Type, Value},
    source::Sign,
};

/// Larger slots could not stay in registers.
const LARGEST: u32 = 2048;

/// A slot that is being turned into variables, each for the bytes between two cuts.
struct Promoted {
    cuts: Vec<u32>,
    first: Variable,
}

pub struct Slots {
    promoted: Vec<Option<Promoted>>,
}

/// The slot that `address` points into, and the offset.
fn locate(function: &Function, address: Value) -> Option<(usize, i64)> {
    let (root, offset) = function.with_constant(address, Op::Offset).unwrap_or((address, 0));
    let Op::Slot(index) = function.op(root) else { return None };
    Some((index as usize, Type::B32.signed(offset)))
}

impl Slots {
    /// For each slot that can be promoted, where its accesses start and end.
    pub fn cuts(function: &Function, usage: &Usage) -> Vec<Vec<u32>> {
        let count = function.slots.len();
        // Every use of an address has to be an access or a constant offset.
        let (mut cuts, mut uses_left) = (vec![Vec::new(); count], vec![0i64; count]);
        if count > 0 {
            function.body.for_each_node(&mut |value| {
                let op = function.op(value);
                if !usage.is_live(value) {
                    return;
                }
                if let Some((slot, _)) = locate(function, value) {
                    uses_left[slot] += i64::from(usage.count(value)) - i64::from(op == Op::Offset);
                } else if let Op::Load(access) | Op::Store(access) = op
                    && let Some((slot, offset)) = locate(function, function.operand(value, 0))
                    && let (Ok(start), size) = (u32::try_from(offset), function.slots[slot].size)
                    && start + u32::from(access.size) <= size
                    && size <= LARGEST
                    && !access.how.is_volatile
                {
                    uses_left[slot] -= 1;
                    cuts[slot].extend([start, start + u32::from(access.size)]);
                }
            });
        }
        for (cuts, _) in cuts.iter_mut().zip(&uses_left).filter(|(_, left)| **left != 0) {
            cuts.clear();
        }
        cuts
    }

    pub fn new(builder: &mut Builder<'_>, all_cuts: Vec<Vec<u32>>) -> Self {
        let promote = |mut cuts: Vec<u32>| {
            cuts.sort_unstable();
            cuts.dedup();
            let extra: Vec<_> =
                cuts.windows(2).filter(|it| (5..8).contains(&(it[1] - it[0]))).map(|it| it[0] + 4).collect();
            cuts.extend(extra);
            cuts.sort_unstable();
            let first = builder.next_variable();
            for piece in cuts.windows(2) {
                let undefined =
                    builder.undefined(if piece[1] - piece[0] == 8 { Type::B64 } else { Type::B32 });
                builder.variable(undefined);
            }
            (!cuts.is_empty()).then_some(Promoted { cuts, first })
        };
        Self { promoted: all_cuts.into_iter().map(promote).collect() }
    }

    pub fn promotes_any(&self) -> bool {
        self.promoted.iter().any(Option::is_some)
    }

    /// The variables that an access covers, each with its position in the access and its width, in bits.
    fn pieces(
        &self,
        function: &Function,
        value: Value,
    ) -> Option<impl Iterator<Item = (Variable, u32, u32)>> {
        let (Op::Load(access) | Op::Store(access)) = function.op(value) else { return None };
        let (slot, offset) = locate(function, function.operand(value, 0))?;
        let (Promoted { cuts, first }, start) = (self.promoted[slot].as_ref()?, offset as u32);
        let indices =
            cuts.binary_search(&start).ok()?..cuts.binary_search(&(start + u32::from(access.size))).ok()?;
        Some(indices.map(move |at| {
            (Variable(first.0 + at as u32), 8 * (cuts[at] - start), 8 * (cuts[at + 1] - cuts[at]))
        }))
    }

    pub fn assigned_in(&self, function: &Function, block: &Block) -> Vec<Variable> {
        let mut assigned = Vec::new();
        block.for_each_node(&mut |value| {
            if matches!(function.op(value), Op::Store(_)) {
                assigned.extend(self.pieces(function, value).into_iter().flatten().map(|piece| piece.0));
            }
        });
        assigned.sort_unstable();
        assigned.dedup();
        assigned
    }

    /// What an access to a promoted slot becomes. `None` for any other node.
    pub fn rewrite(&self, rewriter: &mut Rewriter<'_>, value: Value) -> Option<Value> {
        let (old, pieces) = (rewriter.old, self.pieces(rewriter.old, value)?);
        if let Op::Load(access) = old.op(value) {
            let b = &mut rewriter.builder;
            let part = |(variable, position, bits)| {
                let held = b.get(variable);
                (if b.function.is_undefined(held) { held } else { b.keep_low(held, bits) }, position, bits)
            };
            let parts: Vec<_> = pieces.map(part).collect();
            return Some(b.gather(&parts, 0, 8 * u32::from(access.size)));
        }
        let (data, b) = (rewriter.get(old.operand(value, 2)), &mut rewriter.builder);
        for (variable, position, _) in pieces {
            let shifted = b.shift_right(Sign::Unsigned, data, position);
            let piece = b.resize(shifted, b.ty(b.get(variable)), Sign::Unsigned);
            b.set(variable, piece);
        }
        Some(data)
    }
}
