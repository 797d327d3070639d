//! Moves data between a row's registers and scratch, where each lane has bytes of its own.

use super::{
    rows::Lanes,
    transfer::{Transfer, deliver},
};
use crate::{
    memory::Space,
    op::{Problem, Step},
    simd::{ROW, Row, lanes_of, mask_where},
    state::Wave,
};

impl Transfer {
    #[inline(always)]
    pub fn in_scratch(&self, wave: &mut Wave, lanes: Lanes, offsets: &Row) -> Step {
        if wave.log.is_on() {
            self.log(wave, Space::Scratch, lanes, &[*offsets, Row::ZERO]);
        }
        let offset = offsets[lanes.first()];
        let is_uniform = mask_where(|lane| offsets[lane] != offset) & lanes.mask == 0;
        if !(is_uniform && offset.is_multiple_of(4) && wave.scratch.holds(offset, self.size())) {
            return self.in_scratch_by_lane(wave, lanes, offsets);
        }
        match *self {
            Self::Load { element, to, .. } if element.size >= 4 => {
                for dword in 0..element.dwords() {
                    let row = wave.scratch.row(offset + 4 * dword as u32, lanes.half);
                    wave.vectors.row_mut(to.plus(dword), lanes.half).blend(row, lanes.mask);
                }
            }
            Self::Store { element, from, .. } if element.size >= 4 => {
                for dword in 0..element.dwords() {
                    let row = wave.vectors.row(from.plus(dword), lanes.half);
                    wave.scratch.row(offset + 4 * dword as u32, lanes.half).blend(row, lanes.mask);
                }
            }
            _ => return self.in_scratch_by_lane(wave, lanes, offsets),
        }
        Ok(())
    }

    #[inline(never)]
    fn in_scratch_by_lane(&self, wave: &mut Wave, lanes: Lanes, offsets: &Row) -> Step {
        let fault = |lane: usize, problem| {
            self.fault(Space::Scratch, offsets[lane].into(), lanes.within(1 << lane), problem)
        };
        let first_lane = ROW * lanes.half;
        if let Some(lane) = lanes_of(lanes.mask).find(|&lane| !wave.scratch.holds(offsets[lane], self.size()))
        {
            return Err(fault(lane, Problem::Outside));
        }
        for dword in 0..self.size().div_ceil(4) {
            let (size, mut loaded) = (self.size().min(4), Row::ZERO);
            let transfer = self.dword(dword as usize);
            for lane in lanes_of(lanes.mask) {
                let (offset, wave_lane) = (offsets[lane] + 4 * dword, first_lane + lane);
                match transfer {
                    Self::Load { .. } => loaded[lane] = wave.scratch.read(wave_lane, offset, size),
                    Self::Store { from, shift, .. } => {
                        wave.scratch.write(
                            wave_lane,
                            offset,
                            size,
                            wave.vectors.lane(from, wave_lane) >> shift,
                        );
                    }
                    Self::Atomic { atomic, .. } if atomic.wide => {
                        return Err(fault(lane, Problem::WideAtomic));
                    }
                    Self::Atomic { .. } => {
                        self.update_lane(wave, wave_lane, |wave, change| {
                            let old = wave.scratch.read(wave_lane, offset, 4).into();
                            wave.scratch.write(wave_lane, offset, 4, change(old) as u32);
                            offset.is_multiple_of(4).then_some(old)
                        })
                        .ok_or_else(|| fault(lane, Problem::Misaligned))?;
                    }
                }
            }
            if let Self::Load { element, to, half } = transfer {
                deliver(wave, lanes, element, to, half, loaded);
            }
        }
        Ok(())
    }
}
