//! Loads, stores and atomics on LDS.

use super::{Name, flat::for_each_row, transfer::Transfer};
use crate::{
    isa::{Instruction, Translation, no_effect},
    simd::{ROW, Row},
    stop::Cause,
    wave::{Sgpr, Vgpr},
};
use wavesmith_job::decode::Role;

pub fn translate(instruction: &Instruction, name: &str) -> Translation {
    if instruction.field(Role::Gds) != 0 {
        return Err(Cause::Unimplemented);
    }
    if name == "nop" {
        return no_effect();
    }
    let mut name = Name::new(name);
    let has_long_stride = name.take("stride64") || name.0[0].ends_with("st64");
    let is_consecutive = name.take("addtid");
    name.take("2addr");
    name.take("rtn");
    let Some(verb) = name.0.first_mut() else { return Err(Cause::Unimplemented) };
    *verb = verb.trim_end_matches("st64").trim_end_matches('2');
    let first = Transfer::new(instruction, name, instruction.has(Role::Vdst).then_some(Role::Vdst))?;
    let mut parts = vec![(first, instruction.field(Role::Offset))];
    if instruction.has(Role::Offset0) {
        let unit = first.size() * if has_long_stride { 64 } else { 1 };
        let [offset0, offset1] = [Role::Offset0, Role::Offset1].map(|role| instruction.field(role) * unit);
        parts = vec![(first, offset0), (second_part(instruction, first)?, offset1)];
    }
    let address: Option<Vgpr> = (!is_consecutive).then(|| instruction.vgpr(Role::Vaddr)).transpose()?;
    for_each_row(
        #[inline(always)]
        move |world, wave, lanes| {
            let base = match address {
                Some(register) => *wave.vectors.row(register, lanes.half),
                None => Row::from_fn(|lane| {
                    (wave.scalar(Sgpr::M0) & 0xffff) + 4 * (ROW * lanes.half + lane) as u32
                }),
            };
            for (transfer, offset) in &parts {
                let offsets = Row::from_fn(|lane| base[lane].wrapping_add(*offset));
                if wave.machine.generation() == 8 {
                    transfer.check_gfx8_lds(wave, lanes, &offsets)?;
                }
                transfer.in_lds(world, wave, lanes, &offsets)?;
            }
            Ok(())
        },
    )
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
