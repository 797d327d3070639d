//! The flat, global and scratch instructions.

use super::{
    Name,
    transfer::{Lanes, Transfer},
};
use crate::{
    isa::{
        Instruction, Translation, World,
        operands::{Scalar, sign_extend},
        vector_op,
    },
    memory::{PRIVATE_APERTURE, SHARED_APERTURE, Slot},
    simd::{ROW, Row, mask_where},
    stop::{Cause, Step},
    wave::{Sgpr, Vgpr, Wave, halves_of},
};
use wavesmith_job::decode::Role;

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
    fn of_row(&self, wave: &Wave, half: usize) -> [Row; 2] {
        let shared = self.base.read(wave).wrapping_add(self.offset as u64);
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

pub fn translate(instruction: &Instruction, family: &str, mut name: Name) -> Translation {
    let per_lane = match instruction.width(Role::Vaddr) {
        0 if name.take("addtid") => PerLane::Consecutive,
        0 => PerLane::Nothing,
        1 => PerLane::Offset(instruction.vgpr(Role::Vaddr)?),
        _ => PerLane::Pointer(instruction.vgpr(Role::Vaddr)?),
    };
    let offset = instruction.field(Role::Offset);
    let offset = match (instruction.generation(), family) {
        (12.., _) => sign_extend(offset, 24),
        (10, "flat") => offset as i32 & 0x7ff,
        (_, "flat") => offset as i32 & 0xfff,
        (10, _) => sign_extend(offset, 12),
        _ => sign_extend(offset, 13),
    };
    let address = Address { per_lane, base: instruction.scalar_or_zero(Role::Saddr)?, offset };
    let result = instruction.has(Role::Vdst).then_some(Role::Vdst);
    let to_lds = name.take("lds") || (name.0.first() == Some(&"load") && result.is_none());
    let transfer = Transfer::new(instruction, name, result)?;
    let finish = move |world: &World, wave: &mut Wave, lanes| {
        if to_lds { transfer.forward_to_lds(world, wave, lanes, offset as u32) } else { Ok(()) }
    };
    match family {
        "global" => for_each_row(
            #[inline(always)]
            move |world, wave, lanes| {
                transfer.in_global(world, wave, lanes, &address.of_row(wave, lanes.half))?;
                finish(world, wave, lanes)
            },
        ),
        "scratch" => for_each_row(
            #[inline(always)]
            move |world, wave, lanes| {
                check_flat_scratch(wave)?;
                transfer.in_scratch(wave, lanes, &address.of_row(wave, lanes.half)[0])?;
                finish(world, wave, lanes)
            },
        ),
        _ => for_each_row(
            #[inline(always)]
            move |world, wave, lanes| {
                in_any_space(&transfer, world, wave, lanes, &address.of_row(wave, lanes.half))
            },
        ),
    }
}

/// An instruction that does `body` for each row with an active lane.
pub fn for_each_row(body: impl Fn(&World, &mut Wave, Lanes) -> Step + Send + Sync + 'static) -> Translation {
    vector_op(
        #[inline(always)]
        move |world, wave| {
            for (half, mask) in halves_of(wave.exec()) {
                body(world, wave, Lanes { half, mask })?;
            }
            Ok(())
        },
    )
}

#[inline(always)]
fn in_any_space(
    transfer: &Transfer,
    world: &World,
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
        transfer.in_lds(world, wave, shared, low)?;
    }
    transfer.in_global(world, wave, lanes.within(!(private.mask | shared.mask)), address)
}

/// Where the hardware does not set `flat_scratch`, the kernel's prologue must have.
#[inline(always)]
fn check_flat_scratch(wave: &Wave) -> Result<(), Cause> {
    let registers = wave.scalar_pair(Sgpr::FLAT_SCRATCH);
    let base = match wave.machine.generation() {
        8 => Slot::Scratch.base() + (registers >> 32 << 8),
        _ => registers,
    };
    if base == wave.scratch.base() || wave.machine.has_architected_scratch() {
        return Ok(());
    }
    Err(Cause::ScratchSetup("flat_scratch does not point to the wave's scratch"))
}
