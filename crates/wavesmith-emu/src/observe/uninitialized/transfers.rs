//! Takes unset bits through loads and stores.

use super::{
    cell::Cell,
    origin::{Consequence, Origin, Place},
    plan::{Operand, Operands},
    results::{Results, UnsetStore},
    shadow::Shadow,
};
use crate::{
    bits::join,
    instructions::{Element, Lanes, Transfer},
    memory::{Space, Window, Written},
    observe::{notes::Notes, observer::Step},
    op::Environment,
    simd::{ROW, Row, lanes_of, mask_where, with_vectors},
    state::{AccessData, Direction, RowAccess, Vgpr, Wave},
};
use std::collections::HashMap;
use wavesmith_isa::{Action, Family, Memory, Role};

const STAGING_REGISTERS: usize = 4;

/// Which bits of a work-group's LDS are unset, and why some of those and of its scratch are.
#[derive(Default)]
pub struct GroupMemory {
    lds: Vec<u8>,
    /// All of LDS below this address is set, so most accesses need no look at it.
    set_below: usize,
    /// For the dwords that unset bits were stored to: by wave in scratch, and with none in LDS.
    pub origins: HashMap<(Option<usize>, u32), Origin>,
}

impl GroupMemory {
    pub fn begin(&mut self, lds_size: u32) {
        self.lds.clear();
        self.lds.resize(lds_size as usize, u8::MAX);
        self.set_below = 0;
        self.origins.clear();
    }

    #[inline(always)]
    fn is_set(&mut self, access: &RowAccess) -> bool {
        if access.space != Space::Lds {
            return false;
        }
        while self.lds[self.set_below..].first_chunk() == Some(&[0; 4]) {
            self.set_below += 4;
        }
        let Some(last) = (self.set_below as u32).checked_sub(access.size) else { return false };
        self.set_below == self.lds.len()
            || mask_where(|lane| access.address[0][lane] > last) & access.lanes == 0
    }
}

/// A memory instruction that has just been executed.
pub struct Transfers<'a> {
    pub step: &'a Step<'a>,
    pub wave: &'a Wave,
    pub access: Memory,
    pub operands: &'a Operands,
    pub shadow: &'a mut Shadow,
    pub memory: &'a mut GroupMemory,
    pub results: &'a Results<'a>,
    pub notes: &'a mut Notes,
}

/// Lanes whose results are wholly unset.
pub type Spoilt = Option<(u64, Origin)>;

impl Transfers<'_> {
    /// `spare` is a wave whose registers may be overwritten.
    pub fn follow(&mut self, spare: &mut Wave) {
        let (action, exec) = (self.access.action, self.wave.exec());
        if !matches!(action, Action::Load(_) | Action::Store(_) | Action::Atomic(_)) {
            self.prepare_staging();
        }
        // An atomic's result may replace its operand.
        if !action.is_atomic() {
            self.define_results();
        }
        let mut spoilt: Spoilt = None;
        for access in self.wave.log.accesses() {
            let more = match (access.data, access.direction) {
                (AccessData::Scalar, _) => self.scalar(access),
                (AccessData::Vector { first, shift }, Direction::Read) => self.load(access, first, shift),
                (AccessData::Vector { first, shift }, Direction::Write) => self.store(access, first, shift),
                (AccessData::Vector { first, .. }, Direction::Atomic) => self.atomic(access, first),
            };
            if let Some((lanes, origin)) = more {
                spoilt.get_or_insert((0, origin)).0 |= lanes;
            }
        }
        if action.is_atomic() {
            self.define_results();
        }
        match (spoilt, action) {
            (Some((_, origin)), Action::LoadTransposed { .. }) if self.is_in_lds() => {
                self.transpose(spare, origin);
            }
            (Some((lanes, origin)), _) => {
                for &cell in &self.operands.written_cells {
                    self.shadow.spoil(cell, lanes & exec, origin);
                }
            }
            (None, _) => {}
        }
    }

    fn is_in_lds(&self) -> bool {
        self.access.family == Family::Lds
    }

    #[inline(always)]
    fn define_results(&mut self) {
        for operand in &self.operands.writes {
            self.shadow.define(operand, self.wave.exec());
        }
    }

    /// A formatted store converts its data into the staging registers. For the others they start empty.
    fn prepare_staging(&mut self) {
        let unset = self.unset_in_data();
        for cell in cells(Vgpr::STAGING, 4 * STAGING_REGISTERS as u32) {
            self.shadow.define_cell(cell, u32::MAX, self.wave.exec());
            if let Some((lanes, origin)) = unset {
                self.shadow.spoil(cell, lanes, origin);
            }
        }
    }

    /// A component for which a pixel has no channel does not count.
    fn unset_in_data(&self) -> Spoilt {
        let data = self.operands.read(Role::Vdata).filter(|_| self.access.action.writes())?;
        let unset_in = |operand: &Operand| {
            let lanes = self.shadow.lanes_of(operand) & self.wave.exec();
            (lanes != 0).then(|| (lanes, self.shadow.origin(operand, lanes, self.step)))
        };
        let in_all = unset_in(data)?;
        if !matches!(self.access.action, Action::StoreFormatted(_) | Action::StoreImage) {
            return Some(in_all);
        }
        let used = data.cells.iter().zip(self.wave.log.converted_bits);
        used.filter_map(|(&cell, bits)| unset_in(&Operand { cells: vec![cell], bits, ..*data }))
            .reduce(|(lanes, origin), (more, _)| (lanes | more, origin))
    }

    fn load(&mut self, access: &RowAccess, to: Vgpr, shift: u8) -> Spoilt {
        let (signed, half) = match self.access.action {
            Action::Load(element) | Action::LoadToLds(element) => {
                (element.signed, element.half.map(|_| shift))
            }
            _ => (false, None),
        };
        let element = Element { size: access.size, signed };
        if self.memory.is_set(access) {
            return None;
        } else if access.space != Space::Global {
            self.move_shadow(Transfer::Load { element, to, half }, access);
        } else if !self.load_from_heap(access, element, to, half) {
            return None;
        }
        let (lanes, mut spoilt) = (u64::from(access.lanes) << (ROW * access.half), None);
        for (dword, cell) in cells(to, access.size).enumerate() {
            let all_unset = self.shadow.recount(cell) & self.wave.exec();
            let unset = all_unset & lanes;
            if unset != 0 {
                let lane = unset.trailing_zeros() as usize;
                let skipped = self.shadow.unset.vectors.lane(to.plus(dword), lane) >> shift;
                // The unset bits are in the half that stayed.
                if half.is_some() && skipped as u16 == 0 {
                    continue;
                }
                let byte = 4 * dword as u64 + u64::from(skipped.trailing_zeros() / 8);
                let origin = self.origin_at(access, lane, byte);
                // A finding names the first lane, so the origin is the first lane's too.
                if half.is_some() || all_unset.trailing_zeros() as usize == lane {
                    self.shadow.set_origin(cell, origin);
                }
                spoilt.get_or_insert((0, origin)).0 |= unset;
            }
        }
        // What goes through the staging registers is converted or shuffled on its way.
        spoilt.filter(|_| to == Vgpr::STAGING)
    }

    fn move_shadow(&mut self, transfer: Transfer, access: &RowAccess) {
        let lanes = Lanes { half: access.half, mask: access.lanes };
        let environment =
            Environment { lds: Window::writable(&mut self.memory.lds, 0), ..*self.step.environment };
        // It cannot fail where the real access did not.
        let _ = with_vectors(
            access,
            &mut self.shadow.unset,
            #[inline(always)]
            |access, unset| match access.space {
                Space::Lds => transfer.in_lds(&environment, unset, lanes, &access.address[0]),
                _ => transfer.in_scratch(unset, lanes, &access.address[0]),
            },
        );
    }

    /// Returns whether it has read anything unset.
    fn load_from_heap(&mut self, access: &RowAccess, element: Element, to: Vgpr, half: Option<u8>) -> bool {
        let unset_bytes = self.unset_in_heap(access);
        for &(lane, bytes) in &unset_bytes {
            for dword in 0..element.dwords() {
                let mask = element.extend(bits_of_bytes(bytes >> (4 * dword)));
                let register = &mut self.shadow.unset.vectors.row_mut(to.plus(dword), lane / ROW)[lane % ROW];
                *register |= half.map_or(mask, |shift| (mask & 0xffff) << shift);
            }
        }
        !unset_bytes.is_empty()
    }

    /// The lanes that reach bytes of an allocation that nothing has written, each with a bit for each of those.
    /// An access that writes takes them off the list.
    #[inline(always)]
    pub fn unset_in_heap(&self, access: &RowAccess) -> Vec<(usize, u64)> {
        let first_page = (self.step.environment.global.lowest_allocation() >> 32) as u32;
        if mask_where(|lane| access.address[1][lane] >= first_page) & access.lanes == 0 {
            return Vec::new();
        }
        let (heap, mut unset) = (self.step.environment.global.heap(), Vec::new());
        let mut allocation = None;
        for (lane, address) in access.by_lane() {
            allocation = allocation.filter(|it: &Written| it.covers(address));
            allocation = allocation.or_else(|| heap.written(address));
            let Some(written) = &allocation else { continue };
            let bytes = written.missing(address, access.size);
            if bytes != 0 {
                unset.push((lane, bytes));
                if access.direction != Direction::Read {
                    written.add(address, access.size.into());
                }
            }
        }
        unset
    }

    pub fn key(&self, space: Space, address: u64) -> (Option<usize>, u32) {
        ((space == Space::Scratch).then_some(self.step.wave), address as u32 / 4)
    }

    /// Of the unset byte that lies so far into what `lane` has read.
    pub fn origin_at(&self, access: &RowAccess, lane: usize, byte: u64) -> Origin {
        let address = join(access.address[0][lane % ROW], access.address[1][lane % ROW]) + byte;
        let stored = self.memory.origins.get(&self.key(access.space, address));
        let stored = stored.filter(|_| access.space != Space::Global).copied();
        stored.unwrap_or_else(|| Origin::new(Place::Memory(access.space, address), self.step, lane))
    }

    /// Of what is unset in these lanes of one register of a store's data.
    pub fn origin_of_data(&self, cell: Cell, lanes: u64) -> Option<Origin> {
        let named = |operand: &&Operand| operand.cells.contains(&cell);
        let untouched =
            || Some(self.shadow.origin(self.operands.reads.iter().find(named)?, lanes, self.step));
        self.shadow.known_origin(cell).or_else(untouched)
    }

    fn store(&mut self, access: &RowAccess, from: Vgpr, shift: u8) -> Spoilt {
        let lanes = u64::from(access.lanes) << (ROW * access.half);
        let is_set = cells(from, access.size).all(|cell| self.shadow.lanes_in(&[cell]) & lanes == 0);
        if access.space == Space::Global {
            self.unset_in_heap(access);
        } else if !(is_set && self.memory.is_set(access)) {
            let element = Element { size: access.size, signed: false };
            self.move_shadow(Transfer::Store { element, from, shift }, access);
        }
        if !is_set {
            self.store_unset(access, from, shift);
        }
        None
    }

    #[inline(never)]
    fn store_unset(&mut self, access: &RowAccess, from: Vgpr, shift: u8) {
        let mut last_key = None;
        for (lane, address) in access.by_lane() {
            if access.space == Space::Lds {
                self.memory.set_below = self.memory.set_below.min(address as usize);
            }
            let (mut unset_bytes, mut first_origin) = (0, None);
            for (dword, cell) in cells(from, access.size).enumerate() {
                let mask = self.shadow.unset.vectors.lane(from.plus(dword), lane) >> shift;
                let bytes = bytes_of_bits(mask) & ((1 << access.size.min(4)) - 1);
                let key = self.key(access.space, address + 4 * dword as u64);
                if bytes == 0 || (access.space != Space::Global && last_key.replace(key) == Some(key)) {
                    continue;
                }
                let Some(origin) = self.origin_of_data(cell, 1 << lane) else { continue };
                if access.space != Space::Global {
                    self.memory.origins.insert(key, origin);
                }
                unset_bytes |= bytes << (4 * dword);
                first_origin = first_origin.filter(|it: &Origin| it.is_computed).or(Some(origin));
            }
            if let Some(origin) = first_origin.filter(|_| access.space == Space::Global) {
                let store = UnsetStore { address, size: access.size, unset_bytes, origin };
                if self.results.is_mistake(&store, self.step.environment.global) {
                    return origin.report(Consequence::Result, self.step, lane, self.notes);
                }
            }
        }
    }

    /// The unset bits of a dword in LDS or scratch, which `new` replaces.
    pub fn exchange(&mut self, space: Space, lane: usize, address: u32, new: Option<u32>) -> u32 {
        if space == Space::Scratch {
            let scratch = &mut self.shadow.unset.scratch;
            let old = scratch.read(lane, address, 4);
            scratch.write(lane, address, 4, new.unwrap_or(old));
            return old;
        }
        let bytes = self.memory.lds.get_mut(address as usize..).and_then(<[u8]>::first_chunk_mut);
        let Some(bytes) = bytes else { return 0 };
        let old = u32::from_le_bytes(*bytes);
        *bytes = new.unwrap_or(old).to_le_bytes();
        if *bytes != [0; 4] {
            self.memory.set_below = self.memory.set_below.min(address as usize);
        }
        old
    }

    /// Only loads from allocations are followed, and counters in LDS. Compilers make no scalar stores.
    fn scalar(&mut self, access: &RowAccess) -> Spoilt {
        if access.space == Space::Lds {
            let is_unset = self.exchange(Space::Lds, 0, access.address[0][0], None) != 0;
            return is_unset.then(|| (u64::MAX, self.origin_at(access, 0, 0)));
        }
        let &(_, bytes) = self.unset_in_heap(access).first()?;
        let Action::Load(element) = self.access.action else { return None };
        // A load from a buffer is made a dword at a time.
        let first = &self.wave.log.accesses()[0];
        let skipped = access.address[0][0].wrapping_sub(first.address[0][0]) as usize / 4;
        let cells = self.operands.written_cells.iter().skip(skipped);
        for (dword, &cell) in cells.take(access.size.div_ceil(4) as usize).enumerate() {
            let mask = Element::from(element).extend(bits_of_bytes(bytes >> (4 * dword)));
            self.shadow.set_scalar(cell, mask);
            let byte = 4 * dword as u64 + u64::from(mask.trailing_zeros() / 8 % 4);
            self.shadow.set_origin(cell, self.origin_at(access, 0, byte));
        }
        None
    }

    /// Repeats a transposing load on the shadow of LDS.
    #[cold]
    fn transpose(&mut self, spare: &mut Wave, origin: Origin) {
        let instruction = self.step.environment.code.instruction(self.step.index);
        let offset = instruction.map_or(0, |it| it.field(Role::Offset));
        let address = self.operands.read(Role::Vaddr).and_then(|it| it.cells.first()?.as_vector());
        let Some(address) = address else { return };
        spare.copy_scalar_state(self.wave);
        for access in self.wave.log.accesses() {
            *spare.vectors.row_mut(address, access.half) =
                Row::from_fn(|lane| access.address[0][lane].wrapping_sub(offset));
        }
        let environment =
            Environment { lds: Window::writable(&mut self.memory.lds, 0), ..*self.step.environment };
        if (self.step.handler)(&environment, spare).is_err() {
            return;
        }
        for &cell in &self.operands.written_cells {
            let Some(register) = cell.as_vector() else { continue };
            for lane in lanes_of(self.wave.exec()) {
                self.shadow.unset.vectors.set_lane(register, lane, spare.vectors.lane(register, lane));
            }
            self.shadow.recount(cell);
            self.shadow.set_origin(cell, origin);
        }
    }
}

/// The registers that hold `size` bytes, from `first` on.
pub fn cells(first: Vgpr, size: u32) -> impl Iterator<Item = Cell> {
    (0..size.div_ceil(4) as usize).map(move |dword| Cell::vector(first.plus(dword)))
}

/// Eight ones for each of the four lowest bits.
fn bits_of_bytes(bytes: u64) -> u32 {
    u32::from_le_bytes([0, 1, 2, 3].map(|byte| if bytes >> byte & 1 != 0 { u8::MAX } else { 0 }))
}

/// A bit for each byte that is not zero.
fn bytes_of_bits(bits: u32) -> u32 {
    bits.to_le_bytes().iter().enumerate().map(|(byte, &bits)| u32::from(bits != 0) << byte).sum()
}
