//! Has the instructions encoded, and fills in the distances of branches.

use super::listing::{Line, Listing};
use crate::{
    context::Context,
    unsupported::{Result, Unsupported},
};
use wavesmith_check::is_wide_shift;
use wavesmith_isa::{Control, Op, Operand, Role};

/// A literal that is to hold half of the distance to a variable.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub offset: u32,
    pub variable: u32,
    pub is_high: bool,
    /// How far the literal is beyond the address that the distance is added to.
    pub addend: u32,
}

#[derive(Debug, Default)]
pub struct Code {
    pub bytes: Vec<u8>,
    pub references: Vec<Reference>,
    /// The highest VGPR that holds the amount of a 64-bit shift.
    pub last_shift_amount: Option<u16>,
}

pub fn encode(context: &Context<'_>, listing: &Listing) -> Result<Code> {
    let (mut code, mut starts, mut branches, mut origin) = (Code::default(), Vec::new(), Vec::new(), 0);
    for run in &listing.0 {
        starts.push(code.bytes.len());
        for line in &run.lines {
            let start = code.bytes.len();
            context.table.encode(line.form, &line.operands, &mut code.bytes);
            let end = code.bytes.len();
            branches.extend(line.target.map(|target| (start..end, line, target)));
            if line.form.opcode.op == Op::Control(Control::GetPc) {
                origin = end;
            }
            if is_wide_shift(line.form.opcode.op) {
                let amount = line.instruction().register(Role::Src0).filter(|it| it.is_vector());
                code.last_shift_amount = code.last_shift_amount.max(amount.map(|it| it.index));
            }
            if let Some((variable, is_high)) = line.relocation {
                code.bytes[end - 4..].fill(0);
                code.references.push(Reference {
                    offset: end as u32 - 4,
                    variable,
                    is_high,
                    addend: (end - 4 - origin) as u32,
                });
            }
        }
    }
    let mut bytes = Vec::new();
    for (place, Line { form, .. }, target) in branches {
        let words = i16::try_from((starts[target as usize] as i64 - place.end as i64) / 4);
        let words = words.map_err(|_| Unsupported::has("a branch that is too long"))?;
        bytes.clear();
        context.table.encode(form, &[Operand::Immediate(words.into())], &mut bytes);
        code.bytes[place].copy_from_slice(&bytes);
    }
    Ok(code)
}
