//! A launch as a GPU gets it from a queue.

use crate::{
    Executable, Launch, RunError, RunOptions,
    launch::{self, Dispatch},
    memory::{Heap, Slot},
};
use std::ops::Range;
use wavesmith_object::{ArgumentKind, Hidden, Kernel, demangle};

/// The hidden arguments that point to a runtime's buffers.
const BUFFERS: [(Hidden, Slot); 5] = [
    (Hidden::PrintfBuffer, Slot::Printf),
    (Hidden::HostcallBuffer, Slot::Hostcall),
    (Hidden::HeapV1, Slot::MallocState),
    (Hidden::DefaultQueue, Slot::Queue),
    (Hidden::CompletionAction, Slot::Queue),
];

/// What a kernel dispatch packet says.
#[derive(Clone, Debug)]
pub struct Packet {
    /// From 1 to 3.
    pub dimensions: usize,
    /// The work-items of the grid.
    pub items: [u32; 3],
    /// The work-items of a work-group.
    pub block: [u32; 3],
    /// All of a work-group's LDS.
    pub lds_size: u32,
    /// A work-item's scratch.
    pub scratch_size: u32,
    /// All the arguments, hidden ones included.
    pub kernargs: Vec<u8>,
    /// Whether the work-groups are all in flight at once, and can meet at a barrier.
    pub is_cooperative: bool,
}

impl Packet {
    /// The value that a kernel finds in one of its hidden arguments, if it has that one.
    pub fn hidden(&self, kernel: &Kernel, hidden: Hidden) -> Option<u64> {
        kernel.hidden(hidden).map(|parameter| self.value(parameter.offset, parameter.size))
    }

    fn value(&self, offset: u32, size: u32) -> u64 {
        let bytes = self.kernargs.iter().skip(offset as usize).take(size.min(8) as usize);
        bytes.rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    pub(super) fn check<'m>(
        &self,
        executable: &'m Executable,
        index: usize,
        options: &RunOptions,
    ) -> Result<Dispatch<'m>, RunError> {
        let kernel = &executable.kernels[index];
        let (metadata, descriptor) = (&kernel.metadata, &kernel.descriptor);
        for (memory, given, needed) in [
            ("LDS", self.lds_size, descriptor.group_segment_size),
            ("scratch", self.scratch_size, descriptor.private_segment_size),
        ] {
            if given < needed {
                let name = demangle(&metadata.name);
                return Err(RunError::Launch(format!(
                    "kernel '{name}' needs {needed} bytes of {memory}, and its packet gives it {given}"
                )));
            }
        }
        let offsets = [Hidden::GlobalOffsetX, Hidden::GlobalOffsetY, Hidden::GlobalOffsetZ];
        let offset = offsets.map(|hidden| self.hidden(metadata, hidden).unwrap_or(0));
        // A GPU goes by the sizes, whatever the number of dimensions.
        let used = self.items.iter().rposition(|&size| size > 1).map_or(1, |axis| axis + 1);
        let axes = ..self.dimensions.clamp(used, 3);
        let request = Launch {
            packed: Some(&self.kernargs),
            is_from_queue: true,
            is_cooperative: self.is_cooperative,
            ..Launch::new()
                .global(&self.items[axes])
                .block(&self.block[axes])
                .global_offset(&offset[axes])
                .dynamic_lds(self.lds_size - descriptor.group_segment_size)
        };
        let dispatch = launch::check(executable, kernel, &request, options)?;
        Ok(Dispatch { locals: self.locals(metadata), ..dispatch })
    }

    /// Each `local` argument reaches up to the next.
    fn locals(&self, kernel: &Kernel) -> Vec<(usize, Range<u32>)> {
        let all = kernel.explicit_arguments().enumerate();
        let locals = all.filter(|(_, parameter)| parameter.kind == ArgumentKind::DynamicSharedPointer);
        let starts: Vec<_> = locals.map(|(index, it)| (index, self.value(it.offset, 4) as u32)).collect();
        let end_of = |start: u32| {
            let later = starts.iter().map(|&(_, other)| other).filter(|&other| other > start);
            later.fold(self.lds_size, u32::min).max(start)
        };
        starts.iter().map(|&(index, start)| (index, start..end_of(start))).collect()
    }

    pub(super) fn runtime_buffers(&self, kernel: &Kernel, heap: &Heap) -> Vec<(Slot, Range<u64>)> {
        let locate = |(hidden, slot)| {
            let (start, block) = heap.lasting_block(self.hidden(kernel, hidden)?)?;
            Some((slot, start..start + block.size() as u64))
        };
        BUFFERS.into_iter().filter_map(locate).collect()
    }
}
