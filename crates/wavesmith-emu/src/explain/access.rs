//! Explains a bad memory access by what lies nearest to it.

use super::{FaultContext, NamedMemory};
use crate::{
    Access, FaultKind,
    bits::POISON,
    launch::{UNLISTED_SPACING, describe_argument},
    memory::{HEAP_ADDRESSES, LARGEST_REGION, Label, Slot, Space},
    op::{BadAccess, Direction, Problem},
    words::counted,
};
use wavesmith_object::{ArgumentKind, Symbolizer, demangle};

pub fn explain(
    context: &FaultContext,
    symbolizer: Option<&Symbolizer>,
    access: &BadAccess,
) -> (FaultKind, String) {
    let BadAccess { space, address, size, direction, problem, .. } = *access;
    let dispatch = context.run.dispatch;
    let verb = match direction {
        Direction::Read => "read",
        Direction::Write => "write",
        Direction::Atomic => "atomic update",
    };
    let adjective = match problem {
        Problem::Misaligned => "a misaligned",
        Problem::Outside | Problem::BeyondM0 => "an out-of-bounds",
        Problem::ReadOnly | Problem::WideAtomic => "a forbidden",
    };
    let (place, nearest) = match space {
        Space::Global => ("address", in_global(context, symbolizer, address)),
        Space::Lds => ("LDS address", Some(in_lds(context, address))),
        Space::Scratch => ("scratch address", Some(in_scratch(context))),
    };
    let mut text = format!("made {adjective} {verb} of {} at {place} {address:#x}", counted(size, "byte"));
    let may_overflow = space == Space::Scratch && dispatch.kernel.descriptor.uses_dynamic_stack();
    let reason = match problem {
        Problem::ReadOnly => Some("the buffer was given as read-only"),
        Problem::BeyondM0 => Some("on gfx8, m0 must hold the limit of LDS addresses"),
        Problem::WideAtomic => Some("a GPU drops 64-bit atomics on scratch"),
        Problem::Outside if may_overflow => Some("the stack may have overflowed"),
        _ => None,
    };
    if space == Space::Global || address >> 24 != 0 {
        text += hint_for(address).unwrap_or_default();
    }
    let details = [
        nearest.as_ref().map(|it| it.relate(address, size.into())),
        stray(context, access),
        reason.map(String::from),
    ];
    text.extend(details.into_iter().flatten().map(|line| format!("\n  {line}")));
    let nearest_argument = nearest.and_then(|nearest| nearest.argument);
    let kind = if may_overflow && problem == Problem::Outside {
        FaultKind::StackOverflow
    } else {
        FaultKind::Access
    };
    (kind(Access { address, size, writes: direction != Direction::Read, nearest_argument }), text)
}

/// Names the byte at an address that exists.
pub fn name(context: &FaultContext, symbolizer: Option<&Symbolizer>, space: Space, address: u64) -> String {
    let dispatch = context.run.dispatch;
    let mut images = dispatch.images.iter().filter(|_| space == Space::Global);
    if let Some((index, pixel)) = images.find_map(|image| Some((image.index, image.pixel_at(address)?))) {
        return format!("pixel {pixel} of {}", describe_argument(&dispatch.kernel.metadata, index));
    }
    let variable = || {
        let base = context.executable.base;
        let offset =
            address.checked_sub(base).filter(|&offset| offset < context.executable.image.size() as u64)?;
        let variable = symbolizer?.definition(offset)?;
        let name = format!("the variable '{}'", demangle(&variable.name));
        Some(NamedMemory::new(name, base + variable.address, variable.size))
    };
    let of_kernel = || {
        let extent = context.variables().named_at(space, address)?;
        Some(NamedMemory::new(extent.to_string(), extent.start.into(), extent.size.into()))
    };
    let around = match space {
        Space::Global => variable().or_else(|| in_global(context, symbolizer, address)),
        Space::Lds => of_kernel().or_else(|| Some(in_lds(context, address))),
        Space::Scratch => of_kernel().or_else(|| Some(in_scratch(context))),
    };
    around.map_or_else(|| format!("address {address:#x}"), |around| around.name_byte(address))
}

/// What an address's bits say about where it came from.
pub fn hint_for(address: u64) -> Option<&'static str> {
    let is_poison = |half: u64| (half as u32).abs_diff(POISON) < 1 << 16;
    if address < 1 << 24 {
        Some(" (a null pointer)")
    } else if is_poison(address) || is_poison(address >> 32) {
        Some(" (made from a value that was never initialised)")
    } else {
        None
    }
}

/// Explains the global addresses that once had, or never had, memory behind them.
fn stray(context: &FaultContext, access: &BadAccess) -> Option<String> {
    let address = Some(access.address).filter(|_| access.space == Space::Global)?;
    let is_lost = NamedMemory::in_heap(&context.run.global.heap(), address).is_none();
    if is_lost && has_host_addresses(context) && hint_for(address).is_none() && !Slot::is_runtimes(address) {
        let kernel = &context.run.dispatch.kernel.metadata;
        return match nearest_pointer(context, address) {
            Some((_, value)) if NamedMemory::in_heap(&context.run.global.heap(), value).is_some() => None,
            Some((index, _)) => Some(format!(
                "{} points to no allocation; it may be memory that only the host can use",
                describe_argument(kernel, index)
            )),
            None => Some("no allocation is there; it may be memory that only the host can use".into()),
        };
    }
    if is_lost && HEAP_ADDRESSES.contains(&address) {
        return Some("no allocation is there; it may have been freed".into());
    }
    let distance = address
        .checked_sub(Slot::Unlisted.base())
        .filter(|_| Slot::around(address) == Some(Slot::Unlisted))?;
    let hidden = context.executable.version.hidden_arguments().nth((distance / UNLISTED_SPACING) as usize)?;
    Some(format!("the pointer is {}, which the kernel's metadata does not ask the runtime for", hidden.name))
}

fn in_global(context: &FaultContext, symbolizer: Option<&Symbolizer>, address: u64) -> Option<NamedMemory> {
    let (global, kernel) = (context.run.global, &context.run.dispatch.kernel.metadata);
    let is_in_slot = Slot::is_runtimes(address) || hint_for(address).is_some();
    let meant = || nearest_pointer(context, address).filter(|_| has_host_addresses(context));
    let in_heap = NamedMemory::in_heap(&global.heap(), address);
    let in_heap = in_heap.or_else(|| NamedMemory::in_heap(&global.heap(), meant()?.1));
    if let Some(allocation) = in_heap.filter(|it| !is_in_slot || address.wrapping_sub(it.start) < it.size) {
        return Some(as_the_caller_knows_it(context, symbolizer, allocation));
    }
    let in_slot = |slot: Slot| {
        let size = global.window(slot.base(), &mut None)?.size();
        let (name, argument) = match slot {
            Slot::Argument(index) => (describe_argument(kernel, index), Some(index)),
            Slot::CodeObject => return Some(in_code_object(symbolizer, slot.base(), size)),
            Slot::Kernargs => ("the kernel's arguments".into(), None),
            Slot::Packet => ("the dispatch packet".into(), None),
            Slot::Queue => ("the queue".into(), None),
            Slot::Printf => ("the printf buffer".into(), None),
            Slot::Hostcall => ("the hostcall buffer".into(), None),
            Slot::MallocState => ("malloc's state".into(), None),
            Slot::GridSync => ("the grid's barrier".into(), None),
            Slot::Scratch | Slot::Unlisted => return None,
        };
        Some(NamedMemory { argument, ..NamedMemory::new(name, slot.base(), size) })
    };
    let slot = Slot::around(address);
    let is_explained_otherwise =
        hint_for(address).is_some() || slot == Some(Slot::Unlisted) || HEAP_ADDRESSES.contains(&address);
    slot.and_then(in_slot).or_else(|| {
        let arguments =
            (0..kernel.explicit_arguments().count()).filter_map(|index| in_slot(Slot::Argument(index)));
        arguments.min_by_key(|argument| argument.start.abs_diff(address)).filter(|_| !is_explained_otherwise)
    })
}

fn has_host_addresses(context: &FaultContext) -> bool {
    context.executable.base != Slot::CodeObject.base()
}

/// The number and the value of each argument that is a pointer.
fn pointers<'a>(context: &'a FaultContext) -> impl Iterator<Item = (usize, u64)> + 'a {
    let dispatch = context.run.dispatch;
    let parameters = dispatch.kernel.metadata.explicit_arguments().enumerate();
    parameters.filter(|(_, parameter)| parameter.kind == ArgumentKind::GlobalBuffer).filter_map(
        |(index, parameter)| {
            Some((
                index,
                u64::from_le_bytes(*dispatch.kernargs.get(parameter.offset as usize..)?.first_chunk()?),
            ))
        },
    )
}

/// The argument that a 32-bit index most likely led from to `address`.
fn nearest_pointer(context: &FaultContext, address: u64) -> Option<(usize, u64)> {
    let within_reach = pointers(context).filter(|(_, value)| value.abs_diff(address) < LARGEST_REGION);
    within_reach.min_by_key(|(_, value)| value.abs_diff(address))
}

/// An allocation by its label or, in a whole program, with the argument that points into it.
fn as_the_caller_knows_it(
    context: &FaultContext,
    symbolizer: Option<&Symbolizer>,
    allocation: NamedMemory,
) -> NamedMemory {
    let (dispatch, addresses) = (context.run.dispatch, allocation.start..allocation.start + allocation.size);
    if allocation.start == context.executable.base {
        return in_code_object(symbolizer, allocation.start, allocation.size);
    }
    if let Some(Label { name, addresses, .. }) = context.labels.first_in(addresses.clone()) {
        return NamedMemory::new(name, addresses.start, addresses.end - addresses.start);
    }
    let kernel = &dispatch.kernel.metadata;
    match pointers(context)
        .find(|(_, value)| addresses.contains(value))
        .filter(|_| has_host_addresses(context))
    {
        Some((index, _)) => {
            let name = format!("{} behind {}", allocation.name, describe_argument(kernel, index));
            NamedMemory { name, argument: Some(index), ..allocation }
        }
        None => allocation,
    }
}

fn in_code_object(symbolizer: Option<&Symbolizer>, start: u64, size: u64) -> NamedMemory {
    let last = symbolizer.and_then(|symbolizer| symbolizer.definition(size.checked_sub(1)?));
    let ending = last.map(|last| format!(" (it ends with '{}')", demangle(&last.name))).unwrap_or_default();
    NamedMemory::new(format!("the code object's memory{ending}"), start, size)
}

fn in_lds(context: &FaultContext, address: u64) -> NamedMemory {
    let dispatch = context.run.dispatch;
    match dispatch.locals.iter().rfind(|(_, range)| u64::from(range.start) <= address) {
        Some((index, range)) => {
            let name = describe_argument(&dispatch.kernel.metadata, *index);
            NamedMemory {
                argument: Some(*index),
                ..NamedMemory::new(name, range.start.into(), range.len() as u64)
            }
        }
        None => NamedMemory::new("the work-group's LDS", 0, dispatch.lds_size.into()),
    }
}

fn in_scratch(context: &FaultContext) -> NamedMemory {
    NamedMemory::new("the work-item's scratch", 0, context.run.dispatch.scratch_size.into())
}
