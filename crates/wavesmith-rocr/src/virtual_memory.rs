//! Addresses and memory that are allocated apart, and then joined. HIP's pools are built on them.

use crate::{
    abi::{Address, Handle},
    memory::{Memory, Origin},
    pools::Pool,
    status::{Error, Result, require, valid},
    table::new_handle,
};
use rustix::fs::{FallocateFlags, MemfdFlags, fallocate, ftruncate, memfd_create};
use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    os::fd::{AsFd, OwnedFd},
    sync::Arc,
};
use wavesmith_emu::PAGE;
use wavesmith_runtime::arena::Mapping;

#[derive(Default)]
pub struct VirtualMemory {
    /// Holds all pieces one after the other, and has holes where they were.
    file: Option<OwnedFd>,
    file_size: u64,
    pieces: HashMap<Handle, Piece>,
    /// By their starts.
    reservations: BTreeMap<Address, Reservation>,
}

/// Memory with no address.
struct Piece {
    offset: u64,
    size: u64,
    /// The program's handles to it, and its views.
    users: usize,
}

struct Reservation {
    mapping: Arc<Mapping>,
    addresses: Range<Address>,
    /// By their starts.
    views: BTreeMap<Address, View>,
}

struct View {
    end: Address,
    piece: Handle,
    /// An `hsa_access_permission_t`, of which 0 is none.
    permission: u32,
}

fn pages(start: Address, size: u64) -> Result<Range<Address>> {
    valid(size > 0 && (start | size).is_multiple_of(PAGE))?;
    Ok(start..start.checked_add(size).ok_or(Error::INVALID_ARGUMENT)?)
}

impl Reservation {
    /// What kernels may use. Views that touch are one, since an access may span them.
    fn usable(&self) -> Vec<Range<Address>> {
        let mut runs: Vec<Range<Address>> = Vec::new();
        for (&start, view) in self.views.iter().filter(|(_, view)| view.permission != 0) {
            match runs.last_mut() {
                Some(last) if last.end == start => last.end = view.end,
                _ => runs.push(start..view.end),
            }
        }
        runs
    }

    fn change(&mut self, memory: &Memory, change: impl FnOnce(&mut BTreeMap<Address, View>)) -> Result {
        let before = self.usable();
        change(&mut self.views);
        let after = self.usable();
        // In this order, a kernel that is running never misses memory that stays.
        for run in after.iter().rev().filter(|run| !before.contains(run)) {
            let lent = self.mapping.lend_part(run.clone()).ok_or(Error::INVALID_ARGUMENT)?;
            memory
                .device
                .map(lent, "mapped device memory".into(), false)
                .map_err(|_| Error::OUT_OF_RESOURCES)?;
            memory.list(run.clone(), Origin::Mapped, Some(self.mapping.clone()));
        }
        let gone = before.iter().filter(|old| after.iter().all(|run| run.start != old.start));
        gone.for_each(|run| memory.remove(run.start));
        Ok(())
    }
}

impl VirtualMemory {
    pub fn reserve(&mut self, size: u64, alignment: u64) -> Result<Address> {
        let alignment = alignment.max(PAGE);
        valid(alignment.is_power_of_two() && size > 0)?;
        let mapping = size.checked_add(alignment).and_then(|whole| Mapping::new(whole as usize));
        let mapping = mapping.ok_or(Error::OUT_OF_RESOURCES)?;
        let start = mapping.address().next_multiple_of(alignment);
        self.reservations
            .insert(start, Reservation { mapping, addresses: start..start + size, views: BTreeMap::new() });
        Ok(start)
    }

    pub fn free(&mut self, start: Address) -> Result {
        valid(self.reservations.get(&start).ok_or(Error::INVALID_ALLOCATION)?.views.is_empty())?;
        self.reservations.remove(&start);
        Ok(())
    }

    fn reservation(&mut self, addresses: &Range<Address>) -> Result<&mut Reservation> {
        let last = self.reservations.range_mut(..=addresses.start).next_back().map(|(_, it)| it);
        last.filter(|it| addresses.end <= it.addresses.end).ok_or(Error::INVALID_ALLOCATION)
    }

    pub fn create(&mut self, memory: &Memory, pool: Pool, size: u64) -> Result<Handle> {
        let held: u64 = self.pieces.values().map(|piece| piece.size).sum();
        pages(0, size)?;
        require(pool != Pool::Lds, Error::INVALID_ALLOCATION)?;
        require(size <= memory.free_device_bytes().saturating_sub(held), Error::OUT_OF_RESOURCES)?;
        let file = match self.file.take() {
            Some(file) => file,
            None => {
                memfd_create("device memory", MemfdFlags::CLOEXEC).map_err(|_| Error::OUT_OF_RESOURCES)?
            }
        };
        ftruncate(self.file.insert(file), self.file_size + size).map_err(|_| Error::OUT_OF_RESOURCES)?;
        let handle = new_handle();
        self.pieces.insert(handle, Piece { offset: self.file_size, size, users: 1 });
        self.file_size += size;
        Ok(handle)
    }

    pub fn release(&mut self, handle: Handle) -> Result {
        let piece = self.pieces.get_mut(&handle).ok_or(Error::INVALID_ALLOCATION)?;
        piece.users -= 1;
        if piece.users == 0
            && let (Some(Piece { offset, size, .. }), Some(file)) = (self.pieces.remove(&handle), &self.file)
        {
            let _ = fallocate(file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, offset, size);
        }
        Ok(())
    }

    fn view_at(&mut self, address: Address) -> Result<&View> {
        let last = self.reservation(&(address..address))?.views.range(..=address).next_back();
        last.map(|(_, view)| view).filter(|view| address < view.end).ok_or(Error::INVALID_ALLOCATION)
    }

    /// Another handle to the piece that is mapped there.
    pub fn retain(&mut self, address: Address) -> Result<Handle> {
        let handle = self.view_at(address)?.piece;
        self.pieces.get_mut(&handle).ok_or(Error::INVALID_ALLOCATION)?.users += 1;
        Ok(handle)
    }

    pub fn map(&mut self, start: Address, size: u64, handle: Handle, skipped: u64) -> Result {
        let (addresses, part) = (pages(start, size)?, pages(skipped, size)?);
        let piece = self.pieces.get(&handle).filter(|piece| part.end <= piece.size);
        let offset = piece.ok_or(Error::INVALID_ARGUMENT)?.offset + skipped;
        let reservation = self.reservation(&addresses)?;
        valid(
            reservation.views.range(..addresses.end).next_back().is_none_or(|(_, view)| view.end <= start),
        )?;
        reservation.views.insert(start, View { end: addresses.end, piece: handle, permission: 0 });
        let mapping = reservation.mapping.clone();
        self.pieces.entry(handle).and_modify(|piece| piece.users += 1);
        let file = self.file.as_ref().map(|file| (file.as_fd(), offset));
        mapping.replace(addresses, file).ok_or(Error::OUT_OF_RESOURCES)
    }

    pub fn unmap(&mut self, memory: &Memory, start: Address, size: u64) -> Result {
        let addresses = pages(start, size)?;
        let reservation = self.reservation(&addresses)?;
        let views: Vec<_> =
            reservation.views.range(addresses.clone()).map(|(&at, it)| (at, it.end, it.piece)).collect();
        let is_whole =
            views.first().is_some_and(|it| it.0 == start) && views.iter().all(|it| it.1 <= addresses.end);
        require(is_whole, Error::INVALID_ALLOCATION)?;
        reservation.change(memory, |views| views.retain(|start, _| !addresses.contains(start)))?;
        reservation.mapping.replace(addresses, None).ok_or(Error::OUT_OF_RESOURCES)?;
        views.into_iter().try_for_each(|(.., piece)| self.release(piece))
    }

    /// Any permission lets kernels both read and write.
    pub fn set_permission(&mut self, memory: &Memory, start: Address, size: u64, permission: u32) -> Result {
        let addresses = pages(start, size)?;
        self.view_at(start)?;
        self.reservation(&addresses)?.change(memory, |views| {
            let touched = views.range_mut(..addresses.end).filter(|(_, view)| view.end > start);
            touched.for_each(|(_, view)| view.permission = permission);
        })
    }

    pub fn permission(&mut self, address: Address) -> Result<u32> {
        self.view_at(address).map(|view| view.permission)
    }
}
