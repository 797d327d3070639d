//! Tells a result that is stored unset from padding that is copied.

use super::origin::{Origin, Place};
use crate::{
    memory::{AddressSpace, Slot},
    observe::observer::Subject,
};
use std::sync::OnceLock;
use wavesmith_object::{ArgumentKind, CodeObject, data_behind_parameters};

pub struct Results<'a> {
    subject: Subject<'a>,
    buffers: OnceLock<Vec<TypedBuffer>>,
}

/// A pointer argument whose type is known.
struct TypedBuffer {
    address: u64,
    /// For each byte of an element.
    is_data: Vec<bool>,
}

/// One lane's store to global memory.
pub struct UnsetStore {
    pub address: u64,
    pub size: u32,
    /// A bit for each byte that is not wholly set.
    pub unset_bytes: u32,
    pub origin: Origin,
}

impl<'a> Results<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        Self { subject, buffers: OnceLock::new() }
    }

    pub fn is_mistake(&self, store: &UnsetStore, global: &AddressSpace) -> bool {
        if matches!(self.subject.slot_around(store.address), Some(Slot::Printf | Slot::Hostcall)) {
            // The device library fills a call's unused words from any registers. A vector of three has a fourth.
            return !matches!(store.origin.place, Place::Register(_)) && store.unset_bytes & 0xfff != 0;
        }
        let Some(buffer) = self.buffer_at(store.address, global) else {
            return store.origin.is_computed || store.unset_bytes.count_ones() == store.size;
        };
        let start = (store.address - buffer.address) as usize;
        let is_data = |byte: usize| buffer.is_data[(start + byte) % buffer.is_data.len()];
        (0..store.size as usize).any(|byte| store.unset_bytes >> byte & 1 != 0 && is_data(byte))
    }

    fn buffer_at(&self, address: u64, global: &AddressSpace) -> Option<&TypedBuffer> {
        let start = global.window(address, &mut None)?.base();
        let buffers = self.buffers.get_or_init(|| self.typed_buffers().unwrap_or_default());
        buffers.iter().filter(|it| (start..=address).contains(&it.address)).max_by_key(|it| it.address)
    }

    fn typed_buffers(&self) -> Option<Vec<TypedBuffer>> {
        let Subject { executable, kernel, kernargs, .. } = self.subject;
        let object = CodeObject::parse(&executable.file).ok()?;
        let types = data_behind_parameters(&object, kernel.entry);
        if types.len() != kernel.metadata.explicit_arguments().count() {
            return None;
        }
        let buffers = kernel.metadata.explicit_arguments().zip(types).filter_map(|(parameter, is_data)| {
            let pointer = kernargs.get(parameter.offset as usize..)?.first_chunk()?;
            // A pointer to bytes may stand for anything.
            let is_data =
                is_data.filter(|it| it.len() > 1 && parameter.kind == ArgumentKind::GlobalBuffer)?;
            Some(TypedBuffer { address: u64::from_le_bytes(*pointer), is_data })
        });
        Some(buffers.collect())
    }
}
