//! Pairs of instructions that need just one of a certain kind between them.

use super::{
    hazard::{Hazard, Remedy},
    issued::{EXEC, Issued, frees_vgprs},
};
use std::rc::Rc;
use wavesmith_isa::{
    Action, Condition, Control, Hint, LaneOp, MatrixKind, Op, RegisterFile, Role, State, Unit, Wait,
};
use wavesmith_target::Processor;

/// The wait states that keep a change of mode away from an atomic.
const ATOMIC_REACH: u8 = 3;

/// Each field is an instruction that the next may be too close to.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Neighbours<'a> {
    half_vcc_write: Option<usize>,
    /// With the wait states since.
    float_atomic: Option<(usize, u8)>,
    exec_comparison: Option<usize>,
    product: Option<Rc<Issued<'a>>>,
    follows_nop: bool,
}

impl<'a> Neighbours<'a> {
    pub fn step(&mut self, processor: Processor, now: &Rc<Issued<'a>>, found: &mut Vec<Hazard>) {
        if processor.has_wait_state_hazards() {
            found.extend(self.branch_on_vcc(now));
        }
        if processor.has_atomic_denormal_hazard() {
            found.extend(self.denormal_mode(now));
        }
        if processor.has_permute_hazard() && now.is_vector_alu() {
            found.extend(self.permute(now));
        }
        if now.is_vector_alu() {
            found.extend(self.chained_product(now));
        }
        if frees_vgprs(now.instruction, processor) && !self.follows_nop {
            let message = "the VGPRs are freed with no s_nop just before".into();
            found.push(Hazard::too_close(now.index, now.index, message, 1));
        }
        self.follows_nop = now.op == Op::Hint(Hint::Nops);
    }

    fn branch_on_vcc(&mut self, now: &Issued) -> Option<Hazard> {
        if let Some(written) = now.writes().find(|register| register.file == RegisterFile::Vcc) {
            self.half_vcc_write = (written.count == 1).then_some(now.index);
        }
        let is_branch = matches!(now.op, Op::Control(Control::BranchIf(Condition::VccIsZero, _)));
        let earlier = self.half_vcc_write.take_if(|_| is_branch)?;
        let message = "a branch tests vccz, which a write to half of vcc has not brought up to date".into();
        Some(Hazard::new(now.index, earlier, message, "s_mov_b64 vcc, vcc"))
    }

    fn denormal_mode(&mut self, now: &Issued) -> Option<Hazard> {
        let atomic = self.float_atomic.take();
        match (now.op, now.action()) {
            (Op::State(State::SetDenormals), _) => {
                let (earlier, age) = atomic?;
                let message = "the denormal mode changes just after a floating-point atomic".into();
                return Some(Hazard::too_close(now.index, earlier, message, ATOMIC_REACH - age));
            }
            (_, Some(Action::Atomic(atomic))) if atomic.of.is_float() && now.unit == Unit::VectorMemory => {
                self.float_atomic = Some((now.index, 0));
            }
            (Op::Wait(wait), _) if wait != Wait::Alu => {}
            _ if now.is_vector_alu() => {}
            _ => {
                let older = atomic.map(|(index, age)| (index, age + now.wait_states()));
                self.float_atomic = older.filter(|&(_, age)| age < ATOMIC_REACH);
            }
        }
        None
    }

    fn permute(&mut self, now: &Issued) -> Option<Hazard> {
        // Hardware drops a `v_nop` before it could keep the two apart.
        if now.op == Op::Hint(Hint::Nop) {
            return None;
        }
        let is_comparison = now.writes_part_of(EXEC) && !matches!(now.op, Op::Lanes(_));
        let earlier = std::mem::replace(&mut self.exec_comparison, is_comparison.then_some(now.index))?;
        let Op::Lanes(LaneOp::PermuteRows { .. } | LaneOp::ExchangeHalves) = now.op else { return None };
        let source = now.register(Role::Src0)?;
        let message = "a comparison writes exec, and the vector ALU's next instruction permutes lanes".into();
        Some(Hazard::new(now.index, earlier, message, &format!("v_mov_b32 {source}, {source}")))
    }

    fn chained_product(&mut self, now: &Rc<Issued<'a>>) -> Option<Hazard> {
        let earlier = self.product.take();
        let inputs: &[Role] = match now.matrix()?.kind {
            MatrixKind::Wmma => &[Role::Src0, Role::Src1],
            MatrixKind::SparseWmma => &[Role::Src0, Role::Src1, Role::Src2],
            _ => return None,
        };
        self.product = Some(now.clone());
        let earlier = earlier?;
        let is_input = |role: Option<Role>| role.is_some_and(|role| inputs.contains(&role));
        let used =
            now.uses.iter().find(|used| is_input(used.role) && earlier.writes_part_of(used.register))?;
        let message = format!("{} is written by a matrix product, and multiplied by the next", used.register);
        Some(Hazard { remedy: Remedy::VectorNop, ..Hazard::new(now.index, earlier.index, message, "v_nop") })
    }
}
