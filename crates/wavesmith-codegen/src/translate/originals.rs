//! Clang copies a structure that is passed by value, or an array that has an initialiser, to private memory. This notes
//! where such a slot's bytes come from, so that [`crate::optimize`] can read them there.

use crate::{
    build::Builder,
    ir::{Access, Op, Original, Segment, Value},
    source::{Space, Variable},
};

/// The object that `address` points into, and the constant offset.
fn locate(b: &Builder<'_>, address: Value) -> Option<(Op, u32)> {
    let is_cast = matches!(b.function.op(address), Op::ToGeneric(_));
    let (root, offset) = b.root_and_offset(if is_cast { b.function.operand(address, 0) } else { address });
    Some((b.function.op(root), offset.try_into().ok()?))
}

fn is_constant(variable: &Variable) -> bool {
    variable.contents.is_some() && matches!(variable.space, Space::Global | Space::Constant)
}

/// `None` unless the copy fills a whole slot from read-only memory, and the slot has no other original.
pub fn note_original(
    b: &mut Builder<'_>,
    (store, to): (Access, Value),
    (load, from): (Access, Value),
    length: Value,
) -> Option<()> {
    let ((Op::Slot(index), 0), (root, offset)) = (locate(b, to)?, locate(b, from)?) else { return None };
    let direct = Original { root, offset, align: load.how.align, via: None };
    let original = match root {
        Op::Segment(Segment::Arguments) => direct,
        Op::Variable(variable) if is_constant(&b.context.module.variables[variable as usize]) => direct,
        Op::Slot(via) => {
            let first = b.function.slots[via as usize].original?;
            let align = first.align.min(load.how.at(offset).align);
            Original { offset: first.offset.checked_add(offset)?, align, via: Some(via), ..first }
        }
        _ => return None,
    };
    let length = b.function.constant(length)?;
    let slot = &mut b.function.slots[index as usize];
    let is_whole = length == slot.size.into() && store.how.is_plain() && load.how.is_plain();
    (is_whole && *slot.original.get_or_insert(original) == original).then_some(())
}
