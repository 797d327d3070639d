//! Memory that outlives a launch: what the caller allocates, and what device `malloc` asks for.

use super::{Block, Window, Written, host_has_room};
use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
    sync::Arc,
};

/// The heap's addresses. None is used twice, so a use after free is caught.
pub const HEAP_ADDRESSES: Range<u64> = 1 << 46..1 << 47;
/// The least distance between two allocations.
const GAP: u64 = 256 << 10;
/// Each time that device `malloc` has taken this much more, it makes sure that the host has some left.
const CHECK_PERIOD: usize = 8 << 20;

/// So many of the latest allocations of a program are remembered after they were freed.
const REMEMBERED: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Host,
    Device,
}

#[derive(Default)]
pub struct Heap {
    blocks: BTreeMap<u64, Allocation>,
    used_addresses: u64,
    device_bytes: usize,
    /// The allocations below this address count as wholly written.
    written_below: u64,
    freed: VecDeque<Freed>,
    has_host_addresses: bool,
}

/// A named allocation that is gone.
pub struct Freed {
    pub addresses: Range<u64>,
    pub name: String,
    /// The function that freed it.
    pub by: &'static str,
}

struct Allocation {
    block: Arc<Block>,
    owner: Owner,
    name: Option<String>,
    /// What [`Written`] reads, until one write has covered all of the block.
    record: Option<Block>,
}

impl Heap {
    /// The address of `size` new bytes of poison.
    pub fn allocate(&mut self, size: usize, alignment: u64, owner: Owner) -> Option<u64> {
        let device_bytes = self.device_bytes.checked_add(if owner == Owner::Device { size } else { 0 })?;
        let address = HEAP_ADDRESSES.start + (self.used_addresses + GAP).next_multiple_of(alignment.max(GAP));
        let end = address.checked_add(size as u64).filter(|end| HEAP_ADDRESSES.contains(end))?;
        if device_bytes / CHECK_PERIOD > self.device_bytes / CHECK_PERIOD && !host_has_room(size as u64) {
            return None;
        }
        let (block, record) = (Block::poisoned(size)?, Block::zeroed(Written::record_size(size))?);
        self.blocks
            .insert(address, Allocation { block: block.into(), owner, name: None, record: Some(record) });
        (self.used_addresses, self.device_bytes) = (end - HEAP_ADDRESSES.start, device_bytes);
        Some(address)
    }

    /// Shows `block` to kernels at an address of the host's. Its bytes count as written unless there is a `record`.
    pub fn map(&mut self, address: u64, block: Arc<Block>, name: String, record: Option<Block>) {
        self.blocks.insert(address, Allocation { block, owner: Owner::Host, name: Some(name), record });
        self.has_host_addresses = true;
    }

    /// Undoes [`Self::map`].
    pub fn unmap(&mut self, address: u64, by: &'static str) {
        let Some(Allocation { block, name: Some(name), .. }) = self.blocks.remove(&address) else { return };
        self.freed.truncate(REMEMBERED - 1);
        self.freed.push_front(Freed { addresses: address..address + block.size() as u64, name, by });
    }

    pub fn freed_at(&self, address: u64) -> Option<&Freed> {
        self.freed.iter().find(|freed| freed.addresses.contains(&address))
    }

    /// Of the allocation that starts at `address`.
    pub fn name(&self, address: u64) -> Option<&str> {
        self.blocks.get(&address)?.name.as_deref()
    }

    /// No allocation lies below this.
    pub fn lowest_address(&self) -> u64 {
        if self.has_host_addresses { 0 } else { HEAP_ADDRESSES.start }
    }

    /// What device `malloc` holds.
    pub fn device_bytes(&self) -> usize {
        self.device_bytes
    }

    /// Whether `address` was the start of one of `owner`'s allocations.
    pub fn free(&mut self, address: u64, owner: Owner) -> bool {
        let Some(Allocation { block, .. }) = self.blocks.get(&address).filter(|it| it.owner == owner) else {
            return false;
        };
        self.device_bytes -= if owner == Owner::Device { block.size() } else { 0 };
        self.blocks.remove(&address).is_some()
    }

    /// The allocation that `address` lies in or, failing that, close to.
    pub fn near(&self, address: u64) -> Option<(Window<'_>, Owner)> {
        self.within(GAP / 2, address)
    }

    /// The allocation that is nearest to `address`, if it is less than `reach` away.
    pub fn within(&self, reach: u64, address: u64) -> Option<(Window<'_>, Owner)> {
        let before = self.blocks.range(..=address).next_back();
        let before =
            before.map(|entry| ((address - entry.0).saturating_sub(entry.1.block.size() as u64), entry));
        let after = || self.blocks.range(address..).next().map(|entry| (entry.0 - address, entry));
        let (distance, (&base, allocation)) = match before {
            Some((0, _)) => before,
            _ => before.into_iter().chain(after()).min_by_key(|(distance, _)| *distance),
        }?;
        (distance < reach).then(|| (allocation.block.window(base), allocation.owner))
    }

    /// The allocation that `address` lies in, with its start, unless a kernel can free it.
    pub fn lasting_block(&self, address: u64) -> Option<(u64, Arc<Block>)> {
        let (&base, Allocation { block, owner, .. }) = self.blocks.range(..=address).next_back()?;
        (*owner == Owner::Host && address - base < block.size() as u64).then(|| (base, block.clone()))
    }

    /// For the allocation that `address` lies in.
    pub fn written(&self, address: u64) -> Option<Written<'_>> {
        let (&base, Allocation { block, record, .. }) = self.blocks.range(..=address).next_back()?;
        let bits = record.as_ref().filter(|_| base >= self.written_below).map(|record| record.window(0));
        Some(Written::new(base..base + block.size() as u64, bits)).filter(|it| it.covers(address))
    }

    pub fn note_write_by_host(&mut self, address: u64, size: usize) {
        if let Some(allocation) = self.blocks.get_mut(&address).filter(|it| it.block.size() == size) {
            allocation.record = None;
        } else if let Some(written) = self.written(address) {
            written.add(address, size as u64);
        }
    }

    /// For after a launch whose writes were not recorded.
    pub fn count_all_as_written(&mut self) {
        self.written_below = HEAP_ADDRESSES.start + self.used_addresses;
    }
}
