//! One lane's access that does not lie wholly in its window.

use super::{
    element::Element,
    rows::Lanes,
    transfer::{Transfer, deliver},
};
use crate::{
    bits::POISON,
    memory::{Space, Window},
    op::{Direction, Problem, Stop},
    simd::{ROW, Row},
    state::Wave,
};

impl Transfer {
    /// One lane that does not lie wholly in the window: a fault, with some exceptions.
    ///
    /// Compilers widen a small load to the aligned dword around it, which may hang over a buffer's end.
    /// A frozen window takes a write that changes nothing, and a forgiving one any access beyond LDS. And an overrun
    /// [may pass](Window::for_overrun).
    #[cold]
    pub(super) fn at_edge(
        &self,
        window: Window,
        space: Space,
        wave: &mut Wave,
        lane: Lanes,
        address: u64,
    ) -> Result<u32, Stop> {
        let present = window.bytes_from(address);
        if let Self::Load { element: element @ Element { size: 4, .. }, to, half } = *self
            && address.is_multiple_of(4)
            && (1..4).contains(&present)
        {
            let mut bytes = POISON.to_le_bytes();
            window.read(address, &mut bytes[..present as usize]);
            deliver(wave, lane, element, to, half, Row::splat(u32::from_le_bytes(bytes)));
            return Ok(lane.mask);
        }
        if window.is_frozen() && self.write_without_change(window, wave, lane, address).is_some() {
            return Ok(lane.mask);
        }
        let problem = if present >= self.size().into() { Problem::ReadOnly } else { Problem::Outside };
        if space == Space::Global
            && problem == Problem::Outside
            && let Some(wider) = window.for_overrun(address, self.size(), self.direction() != Direction::Read)
        {
            let number = (ROW * lane.half + lane.first()) as u32;
            wave.note_overrun(address, self.size(), self.direction(), Some(number));
            return self.as_far_as_it_fits(wider, space, wave, lane, address);
        }
        if space == Space::Lds && problem == Problem::Outside && window.is_forgiving() {
            return self.as_far_as_it_fits(window, space, wave, lane, address);
        }
        Err(self.fault(space, address, lane, problem))
    }

    /// Transfers those of one lane's dwords that lie in the window.
    fn as_far_as_it_fits(
        &self,
        window: Window,
        space: Space,
        wave: &mut Wave,
        lane: Lanes,
        address: u64,
    ) -> Result<u32, Stop> {
        let in_every_lane = |address: u64| [0, 32].map(|shift| Row::splat((address >> shift) as u32));
        if window.bytes_from(address) >= self.size().into() {
            return self.in_window(window, space, wave, lane, &in_every_lane(address));
        }
        if self.size() <= 4 || matches!(self, Self::Atomic { .. }) {
            self.skip(wave, lane);
            return Ok(lane.mask);
        }
        for dword in 0..self.size() / 4 {
            let part = in_every_lane(address + u64::from(4 * dword));
            self.dword(dword as usize).in_window(window, space, wave, lane, &part)?;
        }
        Ok(lane.mask)
    }

    /// Carries out one lane's store or atomic, if that leaves memory as it is.
    fn write_without_change(&self, window: Window, wave: &mut Wave, lane: Lanes, address: u64) -> Option<()> {
        let (lane, size) = (ROW * lane.half + lane.first(), self.size() as usize);
        let mut bytes = [0; 16];
        window.read(address, bytes.get_mut(..size)?)?;
        if let Self::Store { from, shift, .. } = *self {
            let is_same = bytes[..size].chunks(4).enumerate().all(|(dword, old)| {
                (wave.vectors.lane(from.plus(dword), lane) >> shift).to_le_bytes().starts_with(old)
            });
            return is_same.then_some(());
        }
        let old = u128::from_le_bytes(bytes) as u64;
        self.update_lane(wave, lane, |_, change| {
            let is_same = change(old).to_le_bytes().starts_with(&bytes[..size]);
            (is_same && address.is_multiple_of(size as u64)).then_some(old)
        })
    }
}
