//! The flat, global and scratch instructions.

use super::{
    direct::{self, Addresses, general_row, move_dwords},
    element::Element,
    rows::{Lanes, for_each_row},
    transfer::Transfer,
    transposed,
};
use crate::{
    bits::{join, sign_extend},
    memory::{PRIVATE_APERTURE, SHARED_APERTURE, Slot},
    op::{Cause, Environment, Instruction, Scalar, Step, Translation},
    simd::{ROW, Row, any_of, lanes_of, mask_where},
    state::{Sgpr, Vgpr, Wave},
};
use wavesmith_isa::{Action, Addressing, Family, Memory, Role};
use wavesmith_target::Processor;

/// The part of an address that differs between lanes.
#[derive(Clone, Copy)]
enum PerLane {
    Nothing,
    Offset(Vgpr),
    Pointer(Vgpr),
    /// Four bytes for each lane before this one.
    Consecutive,
}

#[derive(Clone, Copy)]
struct Address {
    per_lane: PerLane,
    base: Scalar,
    offset: i32,
}

impl Address {
    #[inline(always)]
    fn common_part(&self, wave: &Wave) -> u64 {
        self.base.read(wave).wrapping_add(self.offset as u64)
    }

    #[inline(always)]
    fn of_row(&self, wave: &Wave, half: usize) -> [Row; 2] {
        let shared = self.common_part(wave);
        let (low, high) = match self.per_lane {
            PerLane::Nothing => (&Row::ZERO, &Row::ZERO),
            PerLane::Offset(register) => (wave.vectors.row(register, half), &Row::ZERO),
            PerLane::Pointer(register) => {
                (wave.vectors.row(register, half), wave.vectors.row(register.plus(1), half))
            }
            PerLane::Consecutive => (&Row::from_fn(|lane| 4 * (ROW * half + lane) as u32), &Row::ZERO),
        };
        let (shared_low, shared_high) = (shared as u32, (shared >> 32) as u32);
        [
            Row::from_fn(|lane| low[lane].wrapping_add(shared_low)),
            Row::from_fn(|lane| {
                high[lane].wrapping_add(shared_high).wrapping_add(u32::from(low[lane] > !shared_low))
            }),
        ]
    }
}

/// Addresses with a register for each lane, which may all lie in one piece of global memory.
#[derive(Clone, Copy)]
struct InGlobal {
    low: Vgpr,
    high: Option<Vgpr>,
    shared: Address,
    data: Vgpr,
}

impl Addresses for InGlobal {
    #[inline(always)]
    fn serve<const LOADS: bool, const DWORDS: usize>(
        &self,
        environment: &Environment,
        wave: &mut Wave,
        lanes: Lanes,
    ) -> bool {
        let mut origin = self.shared.common_part(wave);
        if let Some(register) = self.high {
            let high = wave.vectors.row(register, lanes.half);
            let first = high[lanes.first()];
            if any_of(lanes.mask, |lane| high[lane] != first) {
                return false;
            }
            origin = origin.wrapping_add(join(0, first));
        }
        let low = wave.vectors.row(self.low, lanes.half);
        let first = origin.wrapping_add(low[lanes.first()].into());
        if matches!((first >> 32) as u32, PRIVATE_APERTURE | SHARED_APERTURE) {
            return false;
        }
        let mut pin = None;
        let Some(window) = environment.global.window(first, &mut pin) else { return false };
        // A copy, since a load may overwrite its own address.
        let offsets = *wave.vectors.row(self.low, lanes.half);
        let Some(checked) = window.check_all_lanes(origin, &offsets, lanes.mask, 4 * DWORDS, !LOADS) else {
            return false;
        };
        move_dwords::<LOADS, DWORDS>(&checked, true, wave, self.data, lanes.half);
        true
    }
}

/// The bytes that the offset `field` of a flat, global or scratch instruction stands for.
fn flat_offset(processor: Processor, family: Family, field: u32) -> i32 {
    let bits = processor.flat_offset_bits();
    if family == Family::Flat && !processor.has_negative_flat_offsets() {
        return (field & ((1 << (bits - 1)) - 1)) as i32;
    }
    sign_extend(field, bits)
}

pub fn translate(instruction: &Instruction, Memory { family, action, addressing }: Memory) -> Translation {
    let per_lane = match instruction.width(Role::Vaddr) {
        0 if addressing == Addressing::Consecutive => PerLane::Consecutive,
        0 => PerLane::Nothing,
        1 => PerLane::Offset(instruction.vgpr(Role::Vaddr)?),
        _ => PerLane::Pointer(instruction.vgpr(Role::Vaddr)?),
    };
    let offset = flat_offset(instruction.processor(), family, instruction.field(Role::Offset));
    let address = Address { per_lane, base: instruction.scalar_or_zero(Role::Saddr)?, offset };
    if let Action::LoadTransposed { size, bits } = action {
        return transposed::from_global(instruction, size, bits, move |wave| address.of_row(wave, 0));
    }
    if matches!(action, Action::LoadBlock | Action::StoreBlock) {
        return block(instruction, family, action == Action::LoadBlock, address);
    }
    let result = instruction.has(Role::Vdst).then_some(Role::Vdst);
    let to_lds = matches!(action, Action::LoadToLds(_));
    let transfer = Transfer::new(instruction, action, result)?;
    let finish = move |environment: &Environment, wave: &mut Wave, lanes| {
        if to_lds { transfer.forward_to_lds(environment, wave, lanes, offset as u32) } else { Ok(()) }
    };
    let general = match family {
        Family::Scratch => {
            return for_each_row(
                #[inline(always)]
                move |environment, wave, lanes| {
                    check_flat_scratch(wave)?;
                    transfer.in_scratch(wave, lanes, &address.of_row(wave, lanes.half)[0])?;
                    finish(environment, wave, lanes)
                },
            );
        }
        Family::Global => general_row(
            #[inline(always)]
            move |environment, wave, lanes| {
                transfer.in_global(environment, wave, lanes, &address.of_row(wave, lanes.half))?;
                finish(environment, wave, lanes)
            },
        ),
        _ => general_row(
            #[inline(always)]
            move |environment, wave, lanes| {
                in_any_space(&transfer, environment, wave, lanes, &address.of_row(wave, lanes.half))
            },
        ),
    };
    let (low, high) = match per_lane {
        PerLane::Offset(register) if !to_lds => (register, None),
        PerLane::Pointer(register) if !to_lds => (register, Some(register.plus(1))),
        _ => return Ok(direct::only_general(general)),
    };
    Ok(direct::handler(
        &transfer,
        InGlobal { low, high, shared: address, data: transfer.register() },
        general,
    ))
}

/// Moves those of 32 registers that the bits of `m0` choose. The others leave gaps in memory.
fn block(instruction: &Instruction, family: Family, loads: bool, address: Address) -> Translation {
    let first =
        instruction.register(if loads { Role::Vdst } else { Role::Vdata }).ok_or(Cause::Undecodable)?;
    let (element, granted) = (Element { size: 4, signed: false }, instruction.machine.vgprs);
    for_each_row(move |environment, wave, lanes| {
        let [low, high] = address.of_row(wave, lanes.half);
        for chosen in lanes_of(wave.scalar(Sgpr::M0)) {
            let number = usize::from(first.index) + chosen;
            if number >= granted.into() {
                return Err(Cause::Register('v', number as u32, granted).into());
            }
            let register = Vgpr::V0.plus(number);
            let transfer = if loads {
                Transfer::Load { element, to: register, half: None }
            } else {
                Transfer::Store { element, from: register, shift: 0 }
            };
            let further = |lane: usize| join(low[lane], high[lane]).wrapping_add(4 * chosen as u64);
            let address = [0, 32].map(|shift| Row::from_fn(|lane| (further(lane) >> shift) as u32));
            if family == Family::Scratch {
                transfer.in_scratch(wave, lanes, &address[0])?;
            } else {
                transfer.in_global(environment, wave, lanes, &address)?;
            }
        }
        Ok(())
    })
}

#[inline(always)]
fn in_any_space(
    transfer: &Transfer,
    environment: &Environment,
    wave: &mut Wave,
    lanes: Lanes,
    address: &[Row; 2],
) -> Step {
    let [low, high] = address;
    let private = lanes.within(mask_where(|lane| high[lane] == PRIVATE_APERTURE));
    let shared = lanes.within(mask_where(|lane| high[lane] == SHARED_APERTURE));
    if private.mask != 0 {
        check_flat_scratch(wave)?;
        transfer.in_scratch(wave, private, low)?;
    }
    if shared.mask != 0 {
        transfer.in_lds(environment, wave, shared, low)?;
    }
    transfer.in_global(environment, wave, lanes.within(!(private.mask | shared.mask)), address)
}

/// Where the hardware does not set `flat_scratch`, the kernel's prologue must have.
#[inline(always)]
fn check_flat_scratch(wave: &Wave) -> Result<(), Cause> {
    let registers = wave.scalar_pair(Sgpr::FLAT_SCRATCH);
    let processor = wave.machine.processor;
    let base = if processor.has_flat_scratch_address() {
        registers
    } else {
        Slot::Scratch.base() + (registers >> 32 << 8)
    };
    if base == wave.scratch.base() || processor.has_architected_scratch() {
        return Ok(());
    }
    Err(Cause::ScratchSetup("flat_scratch does not point to the wave's scratch"))
}
