//! Checked access to host memory that several threads of a kernel share.
//!
//! This is the boundary between a kernel and the host. Every address is checked here, before the
//! pointer is used, and no check depends on the bytes in the memory. So a kernel that races with
//! itself reads stale values, as it would on a GPU, and reaches nothing else.
#![allow(unsafe_code)]

use super::whole;
use crate::{
    bits::{POISON, join},
    simd::{ROW, Row, any_of, lanes_of, mask_where},
};
use std::{
    alloc::{self, Layout},
    hint::black_box,
    marker::PhantomData,
    ptr::{self, NonNull},
    sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst},
};

/// The alignment that host memory needs for a kernel's atomics to be the host's.
pub const HOST_ALIGNMENT: usize = 8;

/// A GPU notices a stray access only if it leaves an allocation's pages, which have this size.
pub const PAGE: u64 = 4096;

/// Host memory that belongs to the emulator, or is lent to it.
pub struct Block {
    start: NonNull<u8>,
    size: usize,
    /// The bytes after those, which an access may stray into.
    spare: u16,
    source: Source,
}

enum Source {
    Allocator(Layout),
    Lent { _owner: Box<dyn Send + Sync> },
}

/// Memory that kernels see at the address that it has in the host.
pub struct HostMemory(pub(crate) Block);

impl HostMemory {
    /// The `size` bytes at `start`. The emulator drops `owner` when it has done with them.
    ///
    /// # Safety
    ///
    /// Until then, the bytes must be readable and writable, and Rust must hold no reference to them.
    pub unsafe fn new(start: NonNull<u8>, size: usize, owner: impl Send + Sync + 'static) -> Self {
        Self(Block { start, size, spare: 0, source: Source::Lent { _owner: Box::new(owner) } })
    }

    /// Lets kernels use the rest of its last page too, as a GPU does. The report of the launch says if they do.
    ///
    /// # Safety
    ///
    /// What [`Self::new`] demands must hold for those bytes as well.
    pub unsafe fn with_rest_of_page(mut self) -> Self {
        let end = self.0.host_address() + self.0.size as u64;
        self.0.spare = (end.next_multiple_of(PAGE) - end) as u16;
        self
    }
}

// SAFETY: Rust reaches the memory only through windows.
unsafe impl Send for Block {}
// SAFETY: as for `Window`.
unsafe impl Sync for Block {}

impl Block {
    /// `None` if the host has too little memory. Pages that are never touched cost nothing.
    pub fn zeroed(size: usize) -> Option<Self> {
        let layout = Layout::from_size_align(size.max(1), HOST_ALIGNMENT).ok()?;
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        Some(Self { start, size, spare: 0, source: Source::Allocator(layout) })
    }

    pub fn poisoned(size: usize) -> Option<Self> {
        let mut block = Self::zeroed(size)?;
        block.poison();
        Some(block)
    }

    pub fn holding(bytes: &[u8]) -> Option<Self> {
        let mut block = Self::zeroed(bytes.len())?;
        block.bytes_mut().copy_from_slice(bytes);
        Some(block)
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn host_address(&self) -> u64 {
        self.start.addr().get() as u64
    }

    pub fn poison(&mut self) {
        let (dwords, rest) = self.bytes_mut().as_chunks_mut();
        dwords.fill(POISON.to_le_bytes());
        rest.copy_from_slice(&POISON.to_le_bytes()[..rest.len()]);
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the memory is initialised, and no window can exist beside this borrow.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.size) }
    }

    pub fn window(&self, base: u64) -> Window<'_> {
        Window { spare: self.spare, ..Window::new(self.start.as_ptr(), self.size, base, true) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Source::Allocator(layout) = self.source {
            // SAFETY: the memory was allocated with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), layout) }
        }
    }
}

/// Host memory as a kernel sees it, from the address `base` on.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    start: *mut u8,
    base: u64,
    size: u64,
    spare: u16,
    writable: bool,
    is_frozen: bool,
    is_forgiving: bool,
    memory: PhantomData<&'a [u8]>,
}

// SAFETY: no reference to the bytes exists while a window does; see the module's comment on races.
unsafe impl Send for Window<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Window<'_> {}

impl<'a> Window<'a> {
    fn new(start: *mut u8, size: usize, base: u64, writable: bool) -> Self {
        let size = size as u64;
        Self {
            start,
            base,
            size,
            spare: 0,
            writable,
            is_frozen: false,
            is_forgiving: false,
            memory: PhantomData,
        }
    }

    pub fn read_only(bytes: &'a [u8], base: u64) -> Self {
        Self::new(bytes.as_ptr().cast_mut(), bytes.len(), base, false)
    }

    pub fn writable(bytes: &'a mut [u8], base: u64) -> Self {
        Self::new(bytes.as_mut_ptr(), bytes.len(), base, true)
    }

    /// The same memory. If it `is_forgiving`, reads beyond it that a GPU would not notice give zero.
    pub fn forgiving(self, is_forgiving: bool) -> Self {
        Self { is_forgiving, ..self }
    }

    pub fn is_forgiving(&self) -> bool {
        self.is_forgiving
    }

    /// The window that serves an access past an allocation's end, if the access is let pass.
    ///
    /// It must stay in the last page. The spare bytes serve it. Where the rest of the page is not ours to use, a
    /// forgiving window still lets a read pass, and the bytes that it lacks are zero.
    pub fn for_overrun(&self, address: u64, size: u32, writes: bool) -> Option<Self> {
        let end = (self.base + self.size).next_multiple_of(PAGE);
        let is_in_page = address >= self.base && address.saturating_add(size.into()) <= end;
        let is_allowed = self.spare > 0 || (self.is_forgiving && !writes);
        (is_in_page && is_allowed).then_some(Self {
            size: self.size + u64::from(self.spare),
            spare: 0,
            ..*self
        })
    }

    /// The same memory, where a kernel may write only what is there already.
    pub fn frozen(self) -> Self {
        Self { writable: false, is_frozen: self.writable, ..self }
    }

    pub fn is_frozen(&self) -> bool {
        self.is_frozen
    }

    pub fn base(&self) -> u64 {
        self.base
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// How many bytes there are from `address` to the end; none if it is outside.
    #[inline(always)]
    pub fn bytes_from(&self, address: u64) -> u64 {
        self.size.saturating_sub(address.wrapping_sub(self.base))
    }

    #[inline(always)]
    fn pointer(&self, address: u64, size: usize, writes: bool) -> Option<*mut u8> {
        let offset = address.wrapping_sub(self.base);
        let allowed = offset <= self.size && size as u64 <= self.size - offset && (self.writable || !writes);
        allowed.then(|| self.start.wrapping_add(offset as usize))
    }

    #[inline(always)]
    pub fn read(&self, address: u64, into: &mut [u8]) -> Option<()> {
        let from = self.pointer(address, into.len(), false)?;
        // SAFETY: `pointer` checked the range, and `into` is borrowed, so it is in no window.
        unsafe { ptr::copy_nonoverlapping(from, into.as_mut_ptr(), into.len()) };
        Some(())
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Option<()> {
        let to = self.pointer(address, bytes.len(), true)?;
        // SAFETY: `pointer` checked the range, and `bytes` is borrowed, so it is in no writable window.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len()) };
        Some(())
    }

    /// Changes 4 or 8 aligned bytes atomically, and returns what they were.
    pub fn update(&self, address: u64, wide: bool, change: &dyn Fn(u64) -> u64) -> Option<u64> {
        let size = if wide { 8 } else { 4 };
        let at = self.pointer(address, size, true).filter(|at| at.addr() % size == 0)?;
        if wide {
            // SAFETY: the bytes are in range and aligned.
            let atomic = unsafe { AtomicU64::from_ptr(at.cast()) };
            atomic.fetch_update(SeqCst, SeqCst, |old| Some(change(old))).ok()
        } else {
            // SAFETY: the bytes are in range and aligned.
            let atomic = unsafe { AtomicU32::from_ptr(at.cast()) };
            atomic.fetch_update(SeqCst, SeqCst, |old| Some(change(old.into()) as u32)).ok().map(u64::from)
        }
    }

    /// Those of `lanes` that one pass can serve: the first, and all whose `size` bytes lie in this
    /// window and in the same 4 GiB. `None` if the first lane's do not.
    #[inline(always)]
    pub fn check_lanes<'r>(
        &self,
        address: &'r [Row; 2],
        lanes: u32,
        size: usize,
        writes: bool,
    ) -> Option<CheckedLanes<'r>>
    where
        'a: 'r,
    {
        let [low, high] = address;
        let first = lanes.trailing_zeros() as usize % ROW;
        self.pointer(join(low[first], high[first]), size, writes)?;
        let page = join(0, high[first]);
        let lowest = self.base.saturating_sub(page) as u32;
        let highest = (self.base + self.size - size as u64 - page).min(u32::MAX.into()) as u32;
        let inside = mask_where(|lane| {
            (high[lane] == high[first]) & (low[lane].wrapping_sub(lowest) <= highest - lowest)
        });
        let origin = self.start.wrapping_add(page.wrapping_sub(self.base) as usize);
        Some(CheckedLanes {
            origin,
            offsets: low,
            span: highest - lowest,
            lanes: lanes & inside,
            size,
            writes,
        })
    }

    /// All of `lanes`, if the `size` bytes at `address` plus each one's offset lie in this window.
    #[inline(always)]
    pub fn check_all_lanes<'r>(
        &self,
        address: u64,
        offsets: &'r Row,
        lanes: u32,
        size: usize,
        writes: bool,
    ) -> Option<CheckedLanes<'r>>
    where
        'a: 'r,
    {
        // The offset that leads to the window's start, which may be negative.
        let start = self.base.wrapping_sub(address) as i64;
        let end = start.checked_add_unsigned(self.size.checked_sub(size as u64)?)?;
        let (lowest, highest) = (start.max(0), end.min(u32::MAX.into()));
        if lowest > highest || (writes && !self.writable) {
            return None;
        }
        let (lowest, highest) = (lowest as u32, highest as u32);
        if any_of(lanes, |lane| offsets[lane].wrapping_sub(lowest) > highest - lowest) {
            return None;
        }
        let origin = self.start.wrapping_sub(start as usize);
        // Otherwise the compiler puts the check's vectors together from the single lanes that are read later.
        let offsets = black_box(offsets);
        Some(CheckedLanes { origin, offsets, span: highest - lowest, lanes, size, writes })
    }
}

/// Lanes whose addresses have been checked.
pub struct CheckedLanes<'r> {
    origin: *mut u8,
    offsets: &'r Row,
    /// No two lanes' offsets are further apart than this.
    span: u32,
    lanes: u32,
    size: usize,
    writes: bool,
}

/// The lanes in one of the host's vectors.
const GROUP: usize = 8;

const fn steps_in_groups(step: u32) -> Row {
    let (mut row, mut lane) = ([0; ROW], 0);
    while lane < ROW {
        row[lane] = (lane % GROUP) as u32 * step;
        lane += 1;
    }
    Row(row)
}

impl CheckedLanes<'_> {
    #[inline(always)]
    pub fn lanes(&self) -> u32 {
        self.lanes
    }

    #[inline(always)]
    fn pointer<T>(&self, lane: usize, skip: usize) -> *mut T {
        self.origin.wrapping_add(self.offsets[lane % ROW] as usize + skip).cast()
    }

    /// Whether the addresses in every group of lanes rise by `STEP`.
    #[inline(always)]
    fn has_step<const STEP: u32>(&self) -> bool {
        // Across nearly 4 GiB, offsets that wrap around would seem to rise.
        let may_wrap = self.span > u32::MAX - STEP * GROUP as u32;
        if may_wrap || self.offsets[1] != self.offsets[0].wrapping_add(STEP) {
            return false;
        }
        // If the compiler sees what these are, it makes special cases of some lanes, and poor vector code.
        let (offsets, firsts, steps) =
            black_box((self.offsets, self.offsets, const { &steps_in_groups(STEP) }));
        let mut differences = 0;
        for lane in 0..ROW {
            differences |= offsets[lane] ^ firsts[lane / GROUP * GROUP].wrapping_add(steps[lane]);
        }
        differences == 0
    }

    /// Reads the `N` bytes (1, 2 or 4) that lie `skip` bytes after each lane's address.
    #[inline(always)]
    pub fn load<const N: usize>(&self, skip: usize, into: &mut Row) {
        assert!(skip + N <= self.size);
        let read = |lane| {
            let mut dword = [0; 4];
            // SAFETY: the lane is one of `self.lanes`, whose `self.size` bytes were checked.
            dword[..N].copy_from_slice(&unsafe { self.pointer::<[u8; N]>(lane, skip).read() });
            u32::from_le_bytes(dword)
        };
        if self.lanes != u32::MAX {
            lanes_of(self.lanes).for_each(|lane| into[lane % ROW] = read(lane));
        } else if N == 4 && self.has_step::<4>() {
            for (group, into) in into.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
                // SAFETY: these are the checked bytes of the group's lanes, one after the other.
                *into = unsafe { self.pointer::<[u32; GROUP]>(group * GROUP, skip).read_unaligned() };
            }
        } else if self.has_step::<0>() {
            for (group, into) in into.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
                *into = [read(group * GROUP); GROUP];
            }
        } else {
            // If the compiler sees that these are all lanes, it uses the host's gather, which is slower.
            for first in (0..black_box(ROW)).step_by(GROUP) {
                (0..GROUP).for_each(|lane| into[(first + lane) % ROW] = read(first + lane));
            }
        }
    }

    /// Reads each lane's dwords at once.
    #[inline(always)]
    pub fn load_whole<const DWORDS: usize>(&self, into: &mut [Row; DWORDS]) {
        assert!(4 * DWORDS <= self.size);
        for lane in lanes_of(self.lanes) {
            // SAFETY: the lane's `self.size` bytes were checked.
            let dwords = unsafe { whole::read::<DWORDS>(self.pointer(lane, 0)) };
            (0..DWORDS).for_each(|dword| into[dword][lane % ROW] = dwords[dword]);
        }
    }

    /// Writes each lane's dwords at once.
    #[inline(always)]
    pub fn store_whole<const DWORDS: usize>(&self, from: &[Row; DWORDS]) {
        assert!(self.writes && 4 * DWORDS <= self.size);
        for lane in lanes_of(self.lanes) {
            let dwords = std::array::from_fn(|dword| from[dword][lane % ROW]);
            // SAFETY: the lane's `self.size` bytes were checked.
            unsafe { whole::write::<DWORDS>(self.pointer(lane, 0), dwords) };
        }
    }

    /// Writes the low `N` bytes (1, 2 or 4) of each lane, `skip` bytes after its address.
    #[inline(always)]
    pub fn store<const N: usize>(&self, skip: usize, from: &Row) {
        assert!(self.writes && skip + N <= self.size);
        if N == 4 && self.lanes == u32::MAX && self.has_step::<4>() {
            for (group, from) in from.as_chunks::<GROUP>().0.iter().enumerate() {
                // SAFETY: these are the checked bytes of the group's lanes, one after the other.
                unsafe { self.pointer::<[u32; GROUP]>(group * GROUP, skip).write_unaligned(*from) };
            }
            return;
        }
        for lane in lanes_of(self.lanes) {
            let bytes = from[lane % ROW].to_le_bytes();
            // SAFETY: the lane's `self.size` bytes were checked.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.pointer(lane, skip), N) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(address: impl Fn(u64) -> u64) -> [Row; 2] {
        [0, 32].map(|shift| Row::from_fn(|lane| (address(lane as u64) >> shift) as u32))
    }

    #[test]
    fn only_lanes_wholly_inside_are_reached() {
        let bytes = [0; 18];
        let window = Window::read_only(&bytes, 0x7_0000_0010);
        let rising = addresses(|lane| 0x7_0000_0008 + 4 * lane);
        assert!(window.check_lanes(&rising, u32::MAX, 4, false).is_none());
        assert_eq!(window.check_lanes(&rising, u32::MAX << 2, 4, false).unwrap().lanes(), 0b11_1100);
        assert!(window.check_lanes(&rising, u32::MAX << 2, 4, true).is_none());
    }

    #[test]
    fn all_lanes_pass_together_only_if_each_would_alone() {
        let bytes = [0; 18];
        for base in [0, 0xffff_fff8, 0x7_0000_0010] {
            let window = Window::read_only(&bytes, base);
            for (anchor, first, second) in [0u32, 20, u32::MAX - 20]
                .into_iter()
                .flat_map(|anchor| (-3..20).flat_map(move |a| (-3..20).map(move |b| (anchor, a, b))))
            {
                let mut offsets = Row::splat(1 << 31);
                (offsets[3], offsets[30]) =
                    (anchor.wrapping_add_signed(first), anchor.wrapping_add_signed(second));
                let (address, lanes) = (base.wrapping_sub(anchor.into()), 1 << 3 | 1 << 30);
                let fit = (0..=14).contains(&first) && (0..=14).contains(&second);
                assert_eq!(window.check_all_lanes(address, &offsets, lanes, 4, false).is_some(), fit);
                assert!(window.check_all_lanes(address, &offsets, lanes, 4, true).is_none());
            }
        }
    }

    #[test]
    fn a_window_across_4_gib_takes_two_passes() {
        let bytes: Vec<u8> = (0..32).collect();
        let window = Window::read_only(&bytes, 0xffff_fff0);
        let (rising, mut row) = (addresses(|lane| 0xffff_fff0 + lane), Row::ZERO);
        for lanes in [0xffff, 0xffff_0000] {
            let checked =
                window.check_lanes(&rising, u32::MAX << u32::trailing_zeros(lanes), 1, false).unwrap();
            assert_eq!(checked.lanes(), lanes);
            checked.load::<1>(0, &mut row);
        }
        assert_eq!(row.0, Row::from_fn(|lane| lane as u32).0);
    }
}
