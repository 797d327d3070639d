//! Scalar loads.

use super::{Resource, element::Element, scalar_update};
use crate::{
    bits::POISON,
    memory::Space,
    op::{BadAccess, Cause, Direction, Environment, Instruction, Problem, Step, Translation, op},
    state::{RowAccess, Sgpr, Wave},
};
use wavesmith_isa::{Action, Family, Memory, Role};

pub fn translate(instruction: &Instruction, access: Memory) -> Translation {
    match (access.family, access.action) {
        (Family::Scalar, Action::Load(element)) => load(instruction, element.into(), false),
        (Family::ScalarBuffer, Action::Load(element)) => load(instruction, element.into(), true),
        _ => scalar_update::translate(instruction, access),
    }
}

fn load(instruction: &Instruction, element: Element, from_buffer: bool) -> Translation {
    let (to, base) = (instruction.sgpr(Role::Sdst)?, instruction.sgpr(Role::Sbase)?);
    let register_offset = instruction.scalar_or_zero(Role::Soffset)?;
    let constant_offset = instruction.field(Role::Offset) as i32 as u64;
    if instruction.width(Role::Sdst) != element.dwords() && to != Sgpr::DISCARD {
        return Err(Cause::Undecodable);
    }
    let offset = move |wave: &Wave| constant_offset.wrapping_add(register_offset.read_dword(wave).into());
    if !from_buffer {
        return op(move |environment, wave| {
            read(environment, wave, wave.scalar_pair(base).wrapping_add(offset(wave)), element, to)
        });
    }
    op(move |environment, wave| {
        let (resource, offset) = (Resource::read(wave, base), offset(wave));
        let part = Element { size: element.size.min(4), ..element };
        for dword in 0..element.dwords() {
            let offset = offset.wrapping_add(4 * dword as u64);
            if offset < resource.size_for_scalars() {
                read(environment, wave, resource.base + offset, part, to.plus(dword))?;
            } else {
                wave.set_scalar(to.plus(dword), 0);
            }
        }
        Ok(())
    })
}

#[inline(always)]
fn read(environment: &Environment, wave: &mut Wave, address: u64, element: Element, to: Sgpr) -> Step {
    let size = element.size as usize;
    // The hardware ignores the address bits that would make the load unaligned.
    let address = address & !(size.min(4) as u64 - 1);
    let mut dwords = [POISON.to_le_bytes(); 16];
    let mut pin = None;
    let mut window = environment.global.window(address, &mut pin);
    // Compilers round a scalar load up to a size that exists, knowing that pages are whole. So the
    // smaller part of one may hang over the end of a buffer, and reads poison there.
    let mut present = window.map_or(0, |window| window.bytes_from(address)).min(size as u64) as usize;
    let enough = if size == 4 { present > 0 } else { 2 * present > size };
    if !enough {
        let wider =
            window.and_then(|window| window.for_overrun(address, element.size, false)).ok_or(BadAccess {
                space: Space::Global,
                address,
                size: element.size,
                direction: Direction::Read,
                problem: Problem::Outside,
                lane: None,
            })?;
        wave.note_overrun(address, element.size, Direction::Read, None);
        (window, present) = (Some(wider), wider.bytes_from(address).min(size as u64) as usize);
        dwords.fill([0; 4]);
    }
    window.and_then(|window| window.read(address, &mut dwords.as_flattened_mut()[..present]));
    if wave.log.is_on() {
        wave.log.push(RowAccess::scalar(Space::Global, Direction::Read, address, present as u32));
    }
    for (index, dword) in dwords.iter().take(element.dwords()).enumerate() {
        wave.set_scalar(to.plus(index), element.extend(u32::from_le_bytes(*dword)));
    }
    Ok(())
}
