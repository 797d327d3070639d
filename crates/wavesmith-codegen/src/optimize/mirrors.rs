//! A slot that only ever holds a copy of read-only memory is a mirror of it. Its loads read the original, and its stores go.

use super::{rewriter::Rewriter, usage::Usage};
use crate::{
    ir::{Access, Function, Op, Original, Type, Value},
    source::{MemoryAccess, Sign, Space},
};

/// For each slot, what it is a mirror of.
pub struct Mirrors(Vec<Option<Original>>);

/// The slot that `address` points into.
fn slot_of(function: &Function, address: Value) -> Option<usize> {
    let Op::Slot(index) = function.op(function.origin(address)) else { return None };
    Some(index as usize)
}

impl Mirrors {
    /// It also makes each slot that is seen to be changed forget its original, since a later round may not see that.
    pub fn find(function: &mut Function, usage: &Usage) -> Self {
        let mut originals: Vec<_> = function.slots.iter().map(|slot| slot.original).collect();
        if originals.iter().all(Option::is_none) {
            return Self(Vec::new());
        }
        // Every use of an address has to be a load, a store of the original, or an offset.
        let (mut uses_left, mut is_used) = (vec![0i64; originals.len()], vec![false; originals.len()]);
        function.body.for_each_node(&mut |value| {
            let op = function.op(value);
            if !usage.is_live(value) {
                return;
            }
            if let Some(slot) = slot_of(function, value) {
                uses_left[slot] += i64::from(usage.count(value)) - i64::from(op == Op::Offset);
                is_used[slot] = true;
            } else if let Op::Load(access) | Op::Store(access) = op
                && let Some(slot) = slot_of(function, function.operand(value, 0))
            {
                uses_left[slot] -= 1;
                if !access.how.is_plain() || (matches!(op, Op::Store(_)) && !access.copies_original) {
                    originals[slot] = None;
                }
            }
        });
        function.slots.iter_mut().zip(&originals).for_each(|(slot, original)| slot.original = *original);
        let mirrored = |slot: usize| {
            let mut chain = std::iter::successors(Some(slot), |&it| Some(originals[it]?.via? as usize));
            originals[slot]
                .filter(|_| is_used[slot] && chain.all(|it| originals[it].is_some() && uses_left[it] == 0))
        };
        Self((0..originals.len()).map(mirrored).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// What an access to a mirror becomes. `None` for any other node.
    pub fn rewrite(&self, rewriter: &mut Rewriter<'_>, value: Value) -> Option<Value> {
        let old = rewriter.old;
        let (Op::Load(access) | Op::Store(access)) = old.op(value) else { return None };
        let original = (*self.0.get(slot_of(old, old.operand(value, 0))?)?)?;
        if matches!(old.op(value), Op::Store(_)) {
            return Some(rewriter.get(old.operand(value, 2)));
        }
        let (mut address, mut distance) = (old.operand(value, 0), rewriter.builder.dword(original.offset));
        while let Some((inner, step)) = old.binary(address, Op::Offset) {
            let step = rewriter.get(step);
            (address, distance) = (inner, rewriter.builder.binary(Op::Add, distance, step));
        }
        let b = &mut rewriter.builder;
        let (root, distance) =
            (b.input(original.root, Type::B64), b.resize(distance, Type::B64, Sign::Unsigned));
        let (address, align) = (b.binary(Op::Offset, root, distance), access.how.align.min(original.align));
        let how = MemoryAccess { align, ..access.how };
        Some(b.load(Access::new(Space::Constant, access.size.into(), how), address))
    }
}
