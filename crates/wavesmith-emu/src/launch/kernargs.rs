//! Lays out a launch's arguments, the hidden ones included.

use super::{Argument, Dispatch, Given, Launch};
use crate::{
    bits::POISON,
    memory::{PRIVATE_APERTURE, SHARED_APERTURE, Slot},
};
use wavesmith_object::{ArgumentKind, Hidden};
use wavesmith_target::CodeObjectVersion;

/// Scalar loads are rounded up in size, and runtimes give whole cache lines.
const PADDING: usize = 64;
/// The distance between the addresses that stand for the hidden pointers that are not listed.
pub const UNLISTED_SPACING: u64 = 1 << 30;

pub fn lay_out(dispatch: &Dispatch, version: CodeObjectVersion, launch: &Launch) -> Vec<u8> {
    let kernel = &dispatch.kernel.metadata;
    let size = (kernel.kernarg_size as usize).next_multiple_of(PADDING);
    let mut segment = POISON.to_le_bytes().repeat(size / 4);
    let mut put = |offset: u64, size: u32, bytes: &[u8]| {
        let place = segment.iter_mut().skip(offset as usize).take(size as usize);
        place.zip(bytes.iter().chain(std::iter::repeat(&0))).for_each(|(place, byte)| *place = *byte);
    };
    // A runtime fills only what the metadata lists. The other pointers get addresses that give them away.
    let explicit_size = kernel.explicit_arguments().map(|it| it.offset + it.size).max().unwrap_or(0);
    for (index, hidden) in version.hidden_arguments().enumerate().filter(|(_, hidden)| hidden.size == 8) {
        let address = Slot::Unlisted.base() + index as u64 * UNLISTED_SPACING;
        put(
            version.hidden_arguments_start(explicit_size) + u64::from(hidden.offset),
            8,
            &address.to_le_bytes(),
        );
    }
    if let Some(packed) = launch.packed {
        put(0, packed.len() as u32, packed);
    }
    if launch.is_from_queue {
        return segment;
    }
    for parameter in &kernel.arguments {
        if let ArgumentKind::Hidden(hidden) = parameter.kind {
            put(parameter.offset.into(), parameter.size, &hidden_value(dispatch, hidden).to_le_bytes());
        }
    }
    for (index, (parameter, Argument(given))) in
        kernel.explicit_arguments().zip(&launch.arguments).enumerate()
    {
        let address = match given {
            Given::Value(_)
            | Given::Buffer(_)
            | Given::ReadOnly(_)
            | Given::Image(..)
            | Given::Sampler(_) => Slot::Argument(index).base(),
            Given::Pointer(address) => *address,
            Given::Local(_) => {
                dispatch.locals.iter().find(|(at, _)| *at == index).map_or(0, |(_, lds)| lds.start.into())
            }
        };
        let address = address.to_le_bytes();
        put(
            parameter.offset.into(),
            parameter.size,
            if let Given::Value(bytes) = given { bytes } else { &address },
        );
    }
    segment
}

fn hidden_value(dispatch: &Dispatch, hidden: Hidden) -> u64 {
    let shape = &dispatch.shape;
    let full_groups = |axis: usize| (shape.items[axis] / shape.block[axis]).into();
    match hidden {
        Hidden::BlockCountX => full_groups(0),
        Hidden::BlockCountY => full_groups(1),
        Hidden::BlockCountZ => full_groups(2),
        Hidden::GroupSizeX => shape.block[0].into(),
        Hidden::GroupSizeY => shape.block[1].into(),
        Hidden::GroupSizeZ => shape.block[2].into(),
        Hidden::RemainderX => shape.remainders()[0].into(),
        Hidden::RemainderY => shape.remainders()[1].into(),
        Hidden::RemainderZ => shape.remainders()[2].into(),
        Hidden::GlobalOffsetX => shape.offset[0],
        Hidden::GlobalOffsetY => shape.offset[1],
        Hidden::GlobalOffsetZ => shape.offset[2],
        Hidden::GridDims => shape.dimensions.into(),
        Hidden::PrintfBuffer => Slot::Printf.base(),
        Hidden::HostcallBuffer => Slot::Hostcall.base(),
        Hidden::HeapV1 => Slot::MallocState.base(),
        Hidden::DynamicLdsSize => (dispatch.lds_size - dispatch.kernel.descriptor.group_segment_size).into(),
        Hidden::PrivateBase => PRIVATE_APERTURE.into(),
        Hidden::SharedBase => SHARED_APERTURE.into(),
        Hidden::QueuePtr => Slot::Queue.base(),
        Hidden::MultigridSyncArg if dispatch.is_cooperative => Slot::GridSync.base(),
        Hidden::None | Hidden::MultigridSyncArg | Hidden::DefaultQueue | Hidden::CompletionAction => 0,
    }
}
