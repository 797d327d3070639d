//! Loads, stores and atomics on LDS.

use super::{
    atomic::Atomic,
    direct::{self, Addresses, general_row, move_dwords},
    element::Element,
    rows::{Lanes, for_each_row},
    transfer::Transfer,
    transposed,
};
use crate::{
    bits::sign_extend,
    memory::Space,
    op::{BadAccess, Cause, Direction, Environment, Instruction, Problem, Translation, op},
    simd::{ROW, Row, any_of},
    state::{RowAccess, Sgpr, Vgpr, Wave},
};
use wavesmith_isa::{Action, Addressing, Memory, Role};

pub fn translate(instruction: &Instruction, Memory { action, addressing, .. }: Memory) -> Translation {
    if instruction.field(Role::Gds) != 0 {
        return Err(Cause::LeftOut("it uses the global data share"));
    }
    match action {
        Action::AtomicFromLds(atomic) => return with_operand_in_lds(instruction, atomic),
        Action::Append => return count_lanes(instruction, 1),
        Action::LoadTransposed { size, bits } => return transposed::from_lds(instruction, size, bits),
        Action::Consume => return count_lanes(instruction, -1),
        _ => {}
    }
    let first = Transfer::new(instruction, action, instruction.has(Role::Vdst).then_some(Role::Vdst))?;
    let mut parts = vec![(first, instruction.field(Role::Offset))];
    if let Addressing::Two(stride) = addressing {
        let unit = first.size() * u32::from(stride);
        let [offset0, offset1] = [Role::Offset0, Role::Offset1].map(|role| instruction.field(role) * unit);
        parts = vec![(first, offset0), (second_part(instruction, first)?, offset1)];
    }
    let address: Option<Vgpr> =
        (addressing != Addressing::Consecutive).then(|| instruction.vgpr(Role::Vaddr)).transpose()?;
    let has_limit_in_m0 = instruction.processor().has_lds_limit_in_m0();
    let short_parts = parts.clone();
    let general = general_row(
        #[inline(always)]
        move |environment, wave, lanes| {
            let base = match address {
                Some(register) => *wave.vectors.row(register, lanes.half),
                None => Row::from_fn(|lane| {
                    (wave.scalar(Sgpr::M0) & 0xffff) + 4 * (ROW * lanes.half + lane) as u32
                }),
            };
            for (transfer, offset) in &parts {
                let offsets = Row::from_fn(|lane| base[lane].wrapping_add(*offset));
                if has_limit_in_m0 {
                    transfer.check_gfx8_lds(wave, lanes, &offsets)?;
                }
                transfer.in_lds(environment, wave, lanes, &offsets)?;
            }
            Ok(())
        },
    );
    let part = |index: usize| (short_parts[index].0.register(), short_parts[index].1);
    Ok(match (address, short_parts.len()) {
        (None, _) => direct::only_general(general),
        (Some(base), 1) => {
            direct::handler(&first, InLds { base, has_limit_in_m0, parts: [part(0)] }, general)
        }
        (Some(base), _) => {
            direct::handler(&first, InLds { base, has_limit_in_m0, parts: [part(0), part(1)] }, general)
        }
    })
}

/// The one or two addresses of an instruction.
#[derive(Clone, Copy)]
struct InLds<const PARTS: usize> {
    base: Vgpr,
    has_limit_in_m0: bool,
    /// The first data register and the offset of each.
    parts: [(Vgpr, u32); PARTS],
}

impl<const PARTS: usize> Addresses for InLds<PARTS> {
    #[inline(always)]
    fn serve<const LOADS: bool, const DWORDS: usize>(
        &self,
        environment: &Environment,
        wave: &mut Wave,
        lanes: Lanes,
    ) -> bool {
        // A copy, since a load may overwrite its own address.
        let offsets = *wave.vectors.row(self.base, lanes.half);
        let (lds, offsets, size) = (&environment.lds, &offsets, 4 * DWORDS);
        let (data, offset) = self.parts[0];
        // Compilers set no limit, and a second address is aligned if the first is.
        let is_misaligned = |lane: usize| !offsets[lane].wrapping_add(offset).is_multiple_of(4);
        if self.has_limit_in_m0 && (wave.scalar(Sgpr::M0) != u32::MAX || any_of(lanes.mask, is_misaligned)) {
            return false;
        }
        let Some(checked) = lds.check_all_lanes(offset.into(), offsets, lanes.mask, size, !LOADS) else {
            return false;
        };
        if let Some(&(second_data, offset)) = self.parts.get(1) {
            // Both are checked before either moves, since the general way starts from the beginning.
            let Some(second) = lds.check_all_lanes(offset.into(), offsets, lanes.mask, size, !LOADS) else {
                return false;
            };
            move_dwords::<LOADS, DWORDS>(&checked, false, wave, data, lanes.half);
            move_dwords::<LOADS, DWORDS>(&second, false, wave, second_data, lanes.half);
        } else {
            move_dwords::<LOADS, DWORDS>(&checked, false, wave, data, lanes.half);
        }
        true
    }
}

/// What an instruction with two addresses does at the second.
fn second_part(instruction: &Instruction, first: Transfer) -> Result<Transfer, Cause> {
    let next = |register: Vgpr| register.plus(first.size() as usize / 4);
    Ok(match first {
        Transfer::Load { element, to, half } => Transfer::Load { element, to: next(to), half },
        Transfer::Store { element, shift, .. } => {
            Transfer::Store { element, from: instruction.vgpr(Role::Data1)?, shift }
        }
        Transfer::Atomic { atomic, returns_to, .. } => Transfer::Atomic {
            atomic,
            operands: [instruction.vgpr(Role::Data1)?; 2],
            returns_to: returns_to.map(next),
        },
    })
}

/// An atomic whose operand lies some dwords away in LDS. The offset says how many, or that the address's top bits do.
fn with_operand_in_lds(instruction: &Instruction, operation: wavesmith_isa::Atomic) -> Translation {
    const DISTANCE_IN_ADDRESS: u32 = 1 << 15;
    let atomic = Atomic::new(operation).ok_or(Cause::Unimplemented)?;
    let update = Transfer::Atomic { atomic, operands: [Vgpr::STAGING; 2], returns_to: None };
    let element = Element { size: update.size(), signed: false };
    let load = Transfer::Load { element, to: Vgpr::STAGING, half: None };
    let (register, offset) = (instruction.vgpr(Role::Vaddr)?, instruction.field(Role::Offset));
    let place_and_distance = move |address: u32| match offset & DISTANCE_IN_ADDRESS {
        0 => (address, sign_extend(offset, 15)),
        _ => (address & 0x1_ffff, address as i32 >> 17),
    };
    let has_limit_in_m0 = instruction.processor().has_lds_limit_in_m0();
    for_each_row(move |environment, wave, lanes| {
        let addresses = *wave.vectors.row(register, lanes.half);
        for (transfer, step) in [(load, 4), (update, 0)] {
            let offsets = Row::from_fn(|lane| {
                let (place, distance) = place_and_distance(addresses[lane]);
                place.wrapping_add_signed(step * distance)
            });
            if has_limit_in_m0 {
                transfer.check_gfx8_lds(wave, lanes, &offsets)?;
            }
            transfer.in_lds(environment, wave, lanes, &offsets)?;
        }
        Ok(())
    })
}

/// Adds the number of active lanes to a counter, or takes it away, and gives them all the old count.
fn count_lanes(instruction: &Instruction, sign: i64) -> Translation {
    let (to, offset) = (instruction.vgpr(Role::Vdst)?, instruction.field(Role::Offset));
    op(move |environment, wave| {
        let address = u64::from((wave.scalar(Sgpr::M0) & 0xffff) + offset);
        let change = sign * i64::from(wave.exec().count_ones());
        let problem = if address.is_multiple_of(4) { Problem::Outside } else { Problem::Misaligned };
        let fault = BadAccess {
            space: Space::Lds,
            address,
            size: 4,
            direction: Direction::Atomic,
            problem,
            lane: None,
        };
        let old =
            environment.lds.update(address, false, &|old| old.wrapping_add_signed(change)).ok_or(fault)?;
        if wave.log.is_on() {
            wave.log.push(RowAccess::scalar(Space::Lds, Direction::Atomic, address, 4));
        }
        wave.write_active(to, |_| Some(old as u32));
        Ok(())
    })
}
