//! Moves between lanes.

use super::{
    emit::Source,
    selector::{Part, Selector, move_to},
};
use crate::{
    ir::{Lanes, Value},
    machine::{Bank, Operand, Virtual},
    unsupported::Result,
};
use wavesmith_isa::Role;

/// The modifier of `v_permlane16`'s first two sources that holds its two options.
const OPTION: u8 = 4;

impl Selector<'_> {
    /// An SGPR with what the first active lane has.
    pub fn first_lane(&mut self, part: Part) -> Virtual {
        let result = self.program.new_register(Bank::Scalar, 1);
        self.push(move_to(result, part));
        result
    }

    /// An SGPR or a small constant, for an operand that the program promises to be uniform.
    fn lane_number(&mut self, value: Value) -> Operand {
        match self.part(value, 0) {
            Part::Constant(number @ ..=64) => Operand::Immediate(number.into()),
            _ => self.in_sgprs(&[value]).into(),
        }
    }

    /// VGPRs that start as `values`, for an instruction that changes them in place.
    pub fn in_place(&mut self, values: &[Value]) -> Virtual {
        let parts = self.parts_of(values);
        let row = self.program.new_register(Bank::Vector, parts.len() as u8);
        self.fill(row, &parts);
        row
    }

    pub fn across_lanes(&mut self, lanes: Lanes, operands: &[Value]) -> Result<Virtual> {
        let (instruction, result) = match lanes {
            Lanes::Ballot => {
                let Source { operand, .. } = self.active_lanes(operands[0])?;
                return Ok(operand.as_virtual().expect("an instruction has made it"));
            }
            Lanes::ReadFirst => return Ok(self.first_lane(self.part(operands[0], 0))),
            Lanes::Read => {
                let read = self.machine("V_READLANE_B32")?.with(Role::Src0, self.in_vgprs(&operands[..1]));
                (
                    read.with(Role::Src1, self.lane_number(operands[1])),
                    self.program.new_register(Bank::Scalar, 1),
                )
            }
            Lanes::Permute(pulls) => {
                let permute = self.machine(if pulls { "DS_BPERMUTE_B32" } else { "DS_PERMUTE_B32" })?;
                let permute = permute.with(Role::Vaddr, self.in_vgprs(&operands[..1]));
                (
                    permute.with(Role::Vdata, self.in_vgprs(&operands[1..])),
                    self.program.new_register(Bank::Vector, 1),
                )
            }
            Lanes::Swizzle(pattern) => {
                let swizzle = self.machine("DS_SWIZZLE_B32")?.with(Role::Vaddr, self.in_vgprs(operands));
                (swizzle.field(Role::Offset, pattern), self.program.new_register(Bank::Vector, 1))
            }
            Lanes::Dpp { control, row_mask, bank_mask, bound_control } => {
                let moved = self.machine("V_MOV_B32_dpp")?.with(Role::Src0, self.in_vgprs(&operands[1..]));
                let moved = moved
                    .field(Role::DppControl, control)
                    .field(Role::RowMask, row_mask)
                    .field(Role::BankMask, bank_mask);
                let result = self.in_place(&operands[..1]);
                (moved.field(Role::BoundControl, bound_control).with(Role::Previous, result), result)
            }
            Lanes::PermuteRows { crosses, fetches_inactive, bound_control } => {
                let permute = self.machine(if crosses { "V_PERMLANEX16_B32" } else { "V_PERMLANE16_B32" })?;
                let permute = permute.with(Role::Src0, self.in_vgprs(&operands[1..2]));
                let permute = permute
                    .with(Role::Src1, self.lane_number(operands[2]))
                    .with(Role::Src2, self.lane_number(operands[3]));
                let permute = permute.field(Role::Src0Modifiers, OPTION * u8::from(fetches_inactive));
                let result = self.in_place(&operands[..1]);
                (
                    permute
                        .field(Role::Src1Modifiers, OPTION * u8::from(bound_control))
                        .with(Role::Previous, result),
                    result,
                )
            }
        };
        self.push(instruction.result(Role::Vdst, result));
        Ok(result)
    }
}
