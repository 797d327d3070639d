//! Loads, samples and stores of images, with 32-bit coordinates and channels.

use super::translator::{Leaves, Translator};
use crate::{
    ir::{Image, Op, Type},
    source::Instruction,
};

/// In the order of their numbers.
const DIMENSIONS: [&str; 6] = ["1d", "2d", "3d", "cube", "1darray", "2darray"];

impl Translator<'_> {
    /// `operation` is such as `sample.lz.2d`.
    pub fn image(&mut self, operation: &str, instruction: &Instruction) -> Option<Leaves> {
        let (action, dimension) = operation.rsplit_once('.')?;
        let name = match action {
            "load" => "IMAGE_LOAD",
            "load.mip" => "IMAGE_LOAD_MIP",
            "store" => "IMAGE_STORE",
            "store.mip" => "IMAGE_STORE_MIP",
            "sample" => "IMAGE_SAMPLE",
            "sample.lz" => "IMAGE_SAMPLE_LZ",
            "sample.l" => "IMAGE_SAMPLE_L",
            _ => return None,
        };
        let (stores, has_sampler) = (action.starts_with("store"), action.starts_with("sample"));
        let count = instruction.operands.len();
        let (mask_at, resource_at) = (usize::from(stores), count - if has_sampler { 5 } else { 3 });
        let data = if stores { instruction.operands[0] } else { instruction.result? };
        let coordinates = &instruction.operands[mask_at + 1..resource_at];
        let channels = self.immediate(instruction, mask_at) as u8 & 15;
        let has_options =
            self.immediate(instruction, count - 1) | self.immediate(instruction, count - 2) != 0;
        let has_halves = coordinates.iter().chain([&data]).any(|&operand| self.scalar(operand).bits() != 32);
        if has_options || has_halves || channels.count_ones() as usize != self.length(data) {
            return None;
        }
        let image = Image {
            name,
            dimension: DIMENSIONS.iter().position(|known| *known == dimension)? as u8,
            coordinates: coordinates.len() as u8,
            channels,
            has_sampler,
            is_unnormalized: !has_sampler || self.immediate(instruction, resource_at + 2) != 0,
            stores,
        };
        let positions =
            (resource_at..=resource_at + usize::from(has_sampler)).chain(mask_at + 1..resource_at);
        let operands: Leaves =
            positions.chain(stores.then_some(0)).flat_map(|it| self.dwords(instruction, it)).collect();
        let (b, length) = (&mut self.builder, if stores { 0 } else { channels.count_ones() as u8 });
        let tuple = b.pin(Op::Image(image), if stores { Type::None } else { Type::Tuple(length) }, &operands);
        Some((0..length).map(|index| b.unary(Op::Extract(index), Type::B32, tuple)).collect())
    }
}
