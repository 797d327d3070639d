//! Matrix products. An intrinsic's name gives that of its instruction.

use super::translator::{Leaves, Translator};
use crate::{
    ir::{Matrix, Op, Type},
    source::Instruction,
};

/// The modifier that makes a source of an integer product signed.
const SIGNED: u8 = 1;
/// The one that makes a 16-bit result use the upper halves.
const UPPER_HALVES: u8 = 4;

impl Translator<'_> {
    /// `name` is such as `mfma.f32.16x16x16f16`.
    pub fn matrix_product(&mut self, name: &str, instruction: &Instruction) -> Option<Leaves> {
        let (context, count) = (self.builder.context, instruction.operands.len());
        let stem = format!("V_{}", name.replace('.', "_").to_uppercase());
        let mut immediate = |position| self.immediate(instruction, position) as u8;
        let (names, positions, fields, clamps) = if name.starts_with("mfma.") {
            let names = ["_mac_vgprcd", "_vgprcd"].map(|form| format!("{stem}{form}"));
            (names, [0, 1, 2], (count == 6).then(|| [immediate(3), immediate(4), immediate(5)])?, false)
        } else {
            let names = ["_twoaddr_w32", "_w32_twoaddr"].map(|form| format!("{stem}{form}"));
            match count {
                _ if context.mask_size() != 1 => return None,
                3 => (names, [0, 1, 2], [0; 3], false),
                4 => (names, [0, 1, 2], [0, 0, immediate(3) * UPPER_HALVES], false),
                6 => (names, [1, 3, 4], [immediate(0) * SIGNED, immediate(2) * SIGNED, 0], immediate(5) != 0),
                _ => return None,
            }
        };
        let name = names.iter().find_map(|name| context.table.find(name))?.name;
        let [mut operands, second, sums] = positions.map(|position| self.dwords(instruction, position));
        let matrix = Matrix { name, input_size: second.len() as u8, fields, clamps };
        operands.extend(second.into_iter().chain(sums.iter().copied()));
        let b = &mut self.builder;
        let tuple = b.pin(Op::Matrix(matrix), Type::Tuple(sums.len() as u8), &operands);
        let dwords: Leaves =
            (0..sums.len() as u8).map(|index| b.unary(Op::Extract(index), Type::B32, tuple)).collect();
        self.result_from(instruction, &dwords)
    }
}
