//! Instructions of the LDS unit that work across the lanes of a wave.

use crate::{
    isa::{
        Instruction, Translation, op, register_op,
        vector::{snapshot, write_active},
    },
    memory::Space,
    simd::lanes_of,
    stop::{BadAccess, Cause, Direction, Problem},
    wave::Sgpr,
};
use wavesmith_job::decode::Role;

/// `None` if `name` is of another family.
pub fn translate(instruction: &Instruction, name: &str) -> Option<Translation> {
    Some(match name {
        "swizzle_b32" => swizzle(instruction),
        "permute_b32" | "bpermute_b32" | "bpermute_fi_b32" => permute(instruction, name),
        "append" => count_lanes(instruction, 1),
        "consume" => count_lanes(instruction, -1),
        _ => return None,
    })
}

fn swizzle(instruction: &Instruction) -> Translation {
    let (to, from) = (instruction.vgpr(Role::Vdst)?, instruction.vgpr(Role::Vaddr)?);
    let pattern = instruction.field(Role::Offset) as usize;
    let origins: [usize; 64] = std::array::from_fn(|lane| swizzled(pattern, lane, instruction.generation()));
    register_op(move |wave| {
        let (values, exec) = (snapshot(wave, from), wave.exec());
        write_active(wave, to, |lane| {
            Some(if exec >> origins[lane] & 1 != 0 { values[origins[lane]] } else { 0 })
        });
    })
}

/// The lane from which `lane` reads. No pattern reaches beyond 32 lanes.
fn swizzled(pattern: usize, lane: usize, generation: u8) -> usize {
    let (low, middle, high) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    let origin = match pattern {
        // The order of an FFT's butterflies.
        0xe000.. if generation >= 9 => {
            usize::from((lane as u8).reverse_bits() >> 3) >> low.count_ones() | lane & low
        }
        // A rotation, to the left or the right, of the lane bits outside the mask.
        0xc000.. if generation >= 9 => {
            lane & low | (lane + if high & 1 == 0 { middle } else { 32 - middle }) & !low
        }
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => (lane & low | middle) ^ high,
    };
    lane & 32 | origin & 31
}

fn permute(instruction: &Instruction, name: &str) -> Translation {
    let (to, from) = (instruction.vgpr(Role::Vdst)?, instruction.vgpr(Role::Vdata)?);
    let (address, offset) = (instruction.vgpr(Role::Vaddr)?, instruction.field(Role::Offset));
    let (pushes, fetches_inactive) = (name == "permute_b32", name == "bpermute_fi_b32");
    // On gfx10 and gfx11, each half of a wave64 is permuted on its own.
    let reach =
        if matches!(instruction.generation(), 10 | 11) { 31 } else { instruction.machine.lanes() - 1 };
    register_op(move |wave| {
        let (values, addresses, exec) = (snapshot(wave, from), snapshot(wave, address), wave.exec());
        let partner =
            |lane: usize| lane & !reach | (addresses[lane].wrapping_add(offset) / 4) as usize & reach;
        let mut received = [0; 64];
        for lane in lanes_of(exec) {
            if pushes {
                received[partner(lane)] = values[lane];
            } else if fetches_inactive || exec >> partner(lane) & 1 != 0 {
                received[lane] = values[partner(lane)];
            }
        }
        write_active(wave, to, |lane| Some(received[lane]));
    })
}

/// Adds the number of active lanes to a counter, or takes it away, and gives them all the old count.
fn count_lanes(instruction: &Instruction, sign: i64) -> Translation {
    if instruction.field(Role::Gds) != 0 {
        return Err(Cause::Unimplemented);
    }
    let (to, offset) = (instruction.vgpr(Role::Vdst)?, instruction.field(Role::Offset));
    op(move |world, wave| {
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
        let old = world.lds.update(address, false, &|old| old.wrapping_add_signed(change)).ok_or(fault)?;
        write_active(wave, to, |_| Some(old as u32));
        Ok(())
    })
}
