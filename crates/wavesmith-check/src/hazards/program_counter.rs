//! On gfx12, `s_getpc_b64` gives 48 bits. An address in the upper half of memory needs their sign extended.

use super::{
    hazard::{Hazard, Remedy},
    issued::Issued,
};
use crate::FindingKind;
use wavesmith_isa::{Control, Function, Op, Register, Role};

/// The registers that hold the upper word of such an address, each with the instruction that it came from.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct UnsignedAddresses(Vec<(Register, usize)>);

impl UnsignedAddresses {
    pub fn step(&mut self, now: &Issued) -> Option<Hazard> {
        let origin_in = |roles: &[Role]| {
            let mut operands = roles.iter().filter_map(|&role| now.register(role)).map(upper_word);
            operands.find_map(|operand| Some(self.0.iter().find(|(held, _)| *held == operand)?.1))
        };
        let is_pointer = |&role: &Role| now.register(role).is_some_and(|register| register.count == 2);
        let pointers: Vec<_> =
            [Role::Sbase, Role::Saddr, Role::Vaddr].into_iter().filter(is_pointer).collect();
        let misused = origin_in(&pointers).filter(|_| now.action().is_some());
        let origin = match now.function() {
            _ if now.op == Op::Control(Control::GetPc) => Some(now.index),
            Some(Function::Move | Function::Add | Function::AddGivingFlag | Function::AddWithCarry) => {
                origin_in(&[Role::Src0, Role::Src1])
            }
            _ => None,
        };
        self.0.retain(|&(held, _)| !now.writes_part_of(held));
        let result = now.register(Role::Vdst).or(now.register(Role::Sdst));
        self.0.extend(result.map(upper_word).zip(origin));
        Some(Hazard {
            kind: FindingKind::MachineRule,
            later: now.index,
            earlier: misused?,
            message: "an address comes from s_getpc_b64, which does not extend its sign".into(),
            cure: "follow s_getpc_b64 with `s_sext_i32_i16` of its second register".into(),
            remedy: Remedy::Other,
        })
    }
}

fn upper_word(register: Register) -> Register {
    Register::new(register.file, register.indices().end.saturating_sub(1), 1)
}
