//! Matrix products and image instructions, whose operands are long rows of registers.

use super::{
    emit::{MODIFIERS, SOURCES},
    selector::Selector,
};
use crate::{
    ir::{Image, Matrix, Value, modifier::HIGH_FROM_HIGH},
    machine::{Bank, Instruction, Operand, Spaces, Virtual},
    unsupported::{Result, Unsupported},
};
use wavesmith_isa::Role;
use wavesmith_target::Generation;

/// The dimensions from this one on are cubes and arrays.
const FIRST_LAYERED: u8 = 3;

impl Selector<'_> {
    /// The sums are changed in place, so the result cannot overlap the factors.
    pub fn matrix_product(&mut self, matrix: Matrix, operands: &[Value]) -> Result<Virtual> {
        let (factors, sums) = operands.split_at(2 * usize::from(matrix.input_size));
        let (a, b) = factors.split_at(matrix.input_size.into());
        let is_mfma = matrix.name.starts_with("V_MFMA");
        let factors = [self.in_vgprs(a), self.in_vgprs(b)];
        // The form for a large product takes no constant.
        let starts_at_zero = is_mfma
            && !matrix.name.contains("_mac_")
            && sums.iter().all(|&sum| self.function.constant(sum) == Some(0));
        let result = match starts_at_zero {
            true => self.program.new_register(Bank::Vector, sums.len() as u8),
            false => self.in_place(sums),
        };
        let addend = if starts_at_zero { Operand::Immediate(0) } else { result.into() };
        let rows = [factors[0].into(), factors[1].into(), addend];
        let mut instruction =
            self.machine(matrix.name)?.result(Role::Vdst, result).field(Role::Clamp, matrix.clamps);
        for (index, field) in matrix.fields.into_iter().enumerate() {
            instruction = instruction.with(SOURCES[index], rows[index]);
            instruction = match is_mfma {
                true => instruction.field([Role::Cbsz, Role::Abid, Role::Blgp][index], field),
                false => instruction.field(MODIFIERS[index], field | HIGH_FROM_HIGH),
            };
        }
        self.push(Instruction { clobbers_early: starts_at_zero, ..instruction });
        Ok(result)
    }

    pub fn image(&mut self, value: Value, image: Image) -> Result {
        let (descriptors, rest) =
            self.function.operands(value).split_at(if image.has_sampler { 12 } else { 8 });
        let (coordinates, data) = rest.split_at(image.coordinates.into());
        if descriptors.iter().any(|&dword| self.uniformity.is_divergent(dword)) {
            return Err(Unsupported::has("an image or a sampler that may differ between lanes"));
        }
        let generation = self.context.processor().generation();
        let suffix = match generation {
            Generation::Gfx9 => "gfx90a",
            Generation::Gfx10 => "gfx10",
            Generation::Gfx11 => "gfx11",
            _ => "gfx12",
        };
        let channels = image.channels.count_ones() as u8;
        let mut instruction = self
            .machine(&format!("{}_V{channels}_V{}_{suffix}", image.name, coordinates.len()))?
            .with(Role::Resource, self.in_sgprs(&descriptors[..8]))
            .field(Role::Dmask, image.channels)
            .field(Role::Dimension, image.dimension)
            .field(Role::Unnormalized, image.is_unnormalized)
            .field(Role::IsArray, image.dimension >= FIRST_LAYERED);
        if image.has_sampler {
            instruction = instruction.with(Role::Sampler, self.in_sgprs(&descriptors[8..]));
        }
        for row in coordinates.chunks(if generation == Generation::Gfx12 { 1 } else { usize::MAX }) {
            instruction = instruction.with(Role::Vaddr, self.in_vgprs(row));
        }
        let instruction = match image.stores {
            true => {
                Instruction { writes: Spaces::GLOBAL, ..instruction.with(Role::Vdata, self.in_vgprs(data)) }
            }
            false => Instruction {
                reads: Spaces::GLOBAL,
                ..instruction.result(Role::Vdata, self.define(value, Bank::Vector))
            },
        };
        self.push(instruction);
        Ok(())
    }
}
