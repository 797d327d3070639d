//! Moves data between a row's registers and global memory or LDS.

use super::{atomic::Atomic, element::Element, rows::Lanes};
use crate::{
    bits::{POISON, join},
    memory::{CheckedLanes, Space, Window},
    op::{BadAccess, Cause, Direction, Environment, Instruction, Problem, Step, Stop},
    simd::{ROW, Row, all_ones_if, lanes_of, mask_where},
    state::{AccessData, RowAccess, Sgpr, Vgpr, Wave},
};
use wavesmith_isa::{Action, Half, Role};

/// What a memory instruction does at each address.
#[derive(Clone, Copy)]
pub enum Transfer {
    /// `half` is the bit position of the 16 bits that are filled, if not the whole register is.
    Load {
        element: Element,
        to: Vgpr,
        half: Option<u8>,
    },
    Store {
        element: Element,
        from: Vgpr,
        shift: u8,
    },
    Atomic {
        atomic: Atomic,
        operands: [Vgpr; 2],
        returns_to: Option<Vgpr>,
    },
}

impl Transfer {
    /// `result` is the operand that receives data. A load into LDS has none, and loads to the staging registers.
    pub(super) fn new(
        instruction: &Instruction,
        action: Action,
        result: Option<Role>,
    ) -> Result<Self, Cause> {
        let result = result.map(|role| instruction.vgpr(role)).transpose()?;
        let fitting = |element: wavesmith_isa::Element, role| {
            let element = Element::from(element);
            let fits = !instruction.has(role) || element.dwords() <= instruction.width(role);
            fits.then_some(element).ok_or(Cause::Unimplemented)
        };
        Ok(match action {
            Action::Load(element) | Action::LoadToLds(element) => Self::Load {
                element: fitting(element, Role::Vdst)?,
                to: result.unwrap_or(Vgpr::STAGING),
                half: element.half.map(Half::shift),
            },
            Action::Store(element) => Self::Store {
                element: fitting(element, Role::Vdata)?,
                from: instruction.vgpr(Role::Vdata)?,
                shift: element.half.map_or(0, Half::shift),
            },
            Action::Atomic(operation) => {
                let atomic = Atomic::new(operation).ok_or(Cause::Unimplemented)?;
                let first = instruction.vgpr(Role::Vdata)?;
                let second = match (operation.function.has_second_operand(), instruction.has(Role::Data1)) {
                    (false, _) => first,
                    (true, true) => instruction.vgpr(Role::Data1)?,
                    (true, false) => first.plus(1 + usize::from(atomic.wide)),
                };
                Self::Atomic { atomic, operands: [first, second], returns_to: result }
            }
            _ => return Err(Cause::Unimplemented),
        })
    }

    /// The bytes at each address.
    #[inline(always)]
    pub fn size(&self) -> u32 {
        match self {
            Self::Load { element, .. } | Self::Store { element, .. } => element.size,
            Self::Atomic { atomic, .. } => 4 << u32::from(atomic.wide),
        }
    }

    /// The first register that is loaded or stored, or an atomic's first operand.
    pub(super) fn register(&self) -> Vgpr {
        match *self {
            Self::Load { to: first, .. } | Self::Store { from: first, .. } => first,
            Self::Atomic { operands: [first, _], .. } => first,
        }
    }

    /// The part that concerns one dword. An atomic cannot be divided.
    pub fn dword(mut self, index: usize) -> Self {
        if let Self::Load { element, to: register, .. } | Self::Store { element, from: register, .. } =
            &mut self
        {
            (element.size, *register) = (element.size.min(4), register.plus(index));
        }
        self
    }

    pub(super) fn direction(&self) -> Direction {
        match self {
            Self::Load { .. } => Direction::Read,
            Self::Store { .. } => Direction::Write,
            Self::Atomic { .. } => Direction::Atomic,
        }
    }

    #[cold]
    pub(super) fn log(&self, wave: &mut Wave, space: Space, lanes: Lanes, address: &[Row; 2]) {
        let data = match *self {
            Self::Load { to, half, .. } => AccessData::Vector { first: to, shift: half.unwrap_or(0) },
            Self::Store { from, shift, .. } => AccessData::Vector { first: from, shift },
            Self::Atomic { operands: [first, _], .. } => AccessData::Vector { first, shift: 0 },
        };
        if lanes.mask != 0 {
            let (direction, size, address) = (self.direction(), self.size(), *address);
            wave.log.push(RowAccess {
                space,
                direction,
                size,
                half: lanes.half,
                lanes: lanes.mask,
                address,
                data,
            });
        }
    }

    #[cold]
    pub fn fault(&self, space: Space, address: u64, lanes: Lanes, problem: Problem) -> Stop {
        let direction = self.direction();
        let lane = Some((ROW * lanes.half + lanes.first()) as u32);
        BadAccess { space, address, size: self.size(), direction, problem, lane }.into()
    }

    /// Gives zero to lanes that a buffer's range check has turned away.
    pub fn skip(&self, wave: &mut Wave, lanes: Lanes) {
        match *self {
            Self::Load { element, to, half } => (0..element.dwords())
                .for_each(|dword| deliver(wave, lanes, element, to.plus(dword), half, Row::ZERO)),
            Self::Atomic { returns_to: Some(to), .. } => (0..self.size() as usize / 4).for_each(|dword| {
                wave.vectors.row_mut(to.plus(dword), lanes.half).blend(&Row::ZERO, lanes.mask)
            }),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn in_global(
        &self,
        environment: &Environment,
        wave: &mut Wave,
        mut lanes: Lanes,
        address: &[Row; 2],
    ) -> Step {
        if wave.log.is_on() {
            self.log(wave, Space::Global, lanes, address);
        }
        let mut pin = None;
        while lanes.mask != 0 {
            let first = join(address[0][lanes.first()], address[1][lanes.first()]);
            let Some(window) = environment.global.window(first, &mut pin) else {
                return Err(self.fault(Space::Global, first, lanes, Problem::Outside));
            };
            lanes.mask &= !self.in_window(window, Space::Global, wave, lanes, address)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn in_lds(
        &self,
        environment: &Environment,
        wave: &mut Wave,
        mut lanes: Lanes,
        offsets: &Row,
    ) -> Step {
        let address = [*offsets, Row::ZERO];
        if wave.log.is_on() {
            self.log(wave, Space::Lds, lanes, &address);
        }
        while lanes.mask != 0 {
            lanes.mask &= !self.in_window(environment.lds, Space::Lds, wave, lanes, &address)?;
        }
        Ok(())
    }

    /// The `ds` instructions of gfx8 check addresses against `m0`, and cannot access them unaligned.
    #[inline(always)]
    pub fn check_gfx8_lds(&self, wave: &Wave, lanes: Lanes, offsets: &Row) -> Step {
        let (limit, low_bits) = (wave.scalar(Sgpr::M0), self.size().min(4) - 1);
        let limit = if limit == POISON { 0 } else { limit };
        let bad = lanes.within(mask_where(|lane| (offsets[lane] & low_bits != 0) | (offsets[lane] >= limit)));
        let offset = offsets[bad.first()];
        match bad.mask {
            0 => Ok(()),
            _ if offset & low_bits != 0 => {
                Err(self.fault(Space::Lds, offset.into(), bad, Problem::Misaligned))
            }
            _ if offset >> 16 != 0 => Err(self.fault(Space::Lds, offset.into(), bad, Problem::Outside)),
            _ => Err(self.fault(Space::Lds, offset.into(), bad, Problem::BeyondM0)),
        }
    }

    /// Serves the first lane and as many others as it can, and returns those served.
    #[inline(always)]
    pub(super) fn in_window(
        &self,
        window: Window,
        space: Space,
        wave: &mut Wave,
        lanes: Lanes,
        address: &[Row; 2],
    ) -> Result<u32, Stop> {
        let writes = !matches!(self, Self::Load { .. });
        let Some(checked) = window.check_lanes(address, lanes.mask, self.size() as usize, writes) else {
            let first = lanes.within(1 << lanes.first());
            return self.at_edge(
                window,
                space,
                wave,
                first,
                join(address[0][first.first()], address[1][first.first()]),
            );
        };
        let lanes = lanes.within(checked.lanes());
        match *self {
            // Only global memory is shared with other threads.
            Self::Load { element: Element { size: 8, .. }, to, .. } if space == Space::Global => {
                checked.load_whole::<2>(wave.vectors.run_mut(to, lanes.half))
            }
            Self::Load { element: Element { size: 16, .. }, to, .. } if space == Space::Global => {
                checked.load_whole::<4>(wave.vectors.run_mut(to, lanes.half))
            }
            Self::Store { element: Element { size: 8, .. }, from, .. } if space == Space::Global => {
                checked.store_whole::<2>(wave.vectors.run_mut(from, lanes.half))
            }
            Self::Store { element: Element { size: 16, .. }, from, .. } if space == Space::Global => {
                checked.store_whole::<4>(wave.vectors.run_mut(from, lanes.half))
            }
            Self::Load { element, to, .. } if element.size >= 4 => {
                for dword in 0..element.dwords() {
                    checked.load::<4>(4 * dword, wave.vectors.row_mut(to.plus(dword), lanes.half));
                }
            }
            Self::Store { element, from, .. } if element.size >= 4 => {
                for dword in 0..element.dwords() {
                    checked.store::<4>(4 * dword, wave.vectors.row(from.plus(dword), lanes.half));
                }
            }
            Self::Atomic { .. } => self.atomically(window, space, wave, lanes, address)?,
            _ => self.part_of_a_dword(&checked, wave, lanes),
        }
        Ok(lanes.mask)
    }

    #[inline(never)]
    fn part_of_a_dword(&self, checked: &CheckedLanes, wave: &mut Wave, lanes: Lanes) {
        match *self {
            Self::Load { element, to, half } => {
                let mut loaded = Row::ZERO;
                if element.size == 1 {
                    checked.load::<1>(0, &mut loaded)
                } else {
                    checked.load::<2>(0, &mut loaded)
                }
                deliver(wave, lanes, element, to, half, loaded);
            }
            Self::Store { element, from, shift } => {
                let mut values = *wave.vectors.row(from, lanes.half);
                values.update(|value| value >> shift);
                if element.size == 1 {
                    checked.store::<1>(0, &values)
                } else {
                    checked.store::<2>(0, &values)
                }
            }
            Self::Atomic { .. } => {}
        }
    }

    #[inline(never)]
    fn atomically(
        &self,
        window: Window,
        space: Space,
        wave: &mut Wave,
        lanes: Lanes,
        address: &[Row; 2],
    ) -> Step {
        let wide = self.size() == 8;
        for lane in lanes_of(lanes.mask) {
            let address = join(address[0][lane], address[1][lane]);
            self.update_lane(wave, ROW * lanes.half + lane, |_, change| window.update(address, wide, change))
                .ok_or_else(|| self.fault(space, address, lanes.within(1 << lane), Problem::Misaligned))?;
        }
        Ok(())
    }

    /// Carries out one lane's atomic through `apply`, which changes memory and returns the old value.
    #[inline(always)]
    pub(super) fn update_lane(
        &self,
        wave: &mut Wave,
        lane: usize,
        apply: impl FnOnce(&mut Wave, &dyn Fn(u64) -> u64) -> Option<u64>,
    ) -> Option<()> {
        let Self::Atomic { atomic, operands, returns_to } = *self else { return None };
        let [first, second] = operands.map(|register| {
            let high = if atomic.wide { wave.vectors.lane(register.plus(1), lane) } else { 0 };
            join(wave.vectors.lane(register, lane), high)
        });
        let old = apply(wave, &|old| (atomic.update)(old, first, second))?;
        if let Some(to) = returns_to {
            wave.vectors.set_lane(to, lane, old as u32);
            if atomic.wide {
                wave.vectors.set_lane(to.plus(1), lane, (old >> 32) as u32);
            }
        }
        Some(())
    }

    /// Ends a load into LDS: puts what was loaded to the staging registers at `m0 + offset`, lane after lane.
    #[inline(never)]
    pub fn forward_to_lds(
        &self,
        environment: &Environment,
        wave: &mut Wave,
        lanes: Lanes,
        offset: u32,
    ) -> Step {
        let size = self.size().max(4);
        let start = wave.scalar(Sgpr::M0).wrapping_add(offset);
        let offsets = Row::from_fn(|lane| {
            start.wrapping_add((ROW * lanes.half + lane) as u32 * size.next_power_of_two())
        });
        let store = Self::Store { element: Element { size, signed: false }, from: Vgpr::STAGING, shift: 0 };
        store.in_lds(environment, wave, lanes, &offsets)
    }
}

/// Writes up to a dword that was loaded for each lane.
#[inline(always)]
pub(super) fn deliver(
    wave: &mut Wave,
    lanes: Lanes,
    element: Element,
    to: Vgpr,
    half: Option<u8>,
    mut loaded: Row,
) {
    let kept = all_ones_if(!wave.machine.clears_other_half);
    let register = wave.vectors.row_mut(to, lanes.half);
    loaded.update(|value| element.extend(value));
    if let Some(shift) = half {
        loaded = Row::from_fn(|lane| {
            (loaded[lane] & 0xffff) << shift | register[lane] & kept & !(0xffff << shift)
        });
    }
    register.blend(&loaded, lanes.mask);
}
