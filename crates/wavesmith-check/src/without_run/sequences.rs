//! The rules for what follows what: clauses, the end of a kernel, and bytes that are no instruction.

use super::program::{ABORTING_TRAP, Function, Program};
use crate::{Finding, FindingKind, hazards::frees_vgprs};
use wavesmith_isa::{Action, Control, Counter, Family, Hint, Instruction, Memory, Op, Role, Unit, Wait};

struct Sequences<'p, 'a> {
    program: &'p Program<'a>,
    function: &'p Function,
    findings: &'p mut Vec<Finding>,
}

pub fn check(program: &Program, function: &Function, findings: &mut Vec<Finding>) {
    let mut it = Sequences { program, function, findings };
    let mut deallocates = false;
    for index in function.certain() {
        let Some(instruction) = program.code.instruction(index) else {
            let message = "a wave can reach bytes that are no instruction, or that name no register";
            it.report(message, &[("bytes", index)], "branch around the data, or mend the encoding");
            continue;
        };
        if instruction.op() == Op::Hint(Hint::Clause) {
            it.clause(index, instruction);
        }
        if instruction.op() == Op::Control(Control::Trap) {
            it.trap(index, instruction);
        }
        deallocates |= it.is_deallocation(index);
    }
    if deallocates {
        it.scratch_stores_at_deallocation();
    }
    it.branch_targets();
    it.ending();
}

impl Sequences<'_, '_> {
    fn report(&mut self, message: impl Into<String>, sites: &[(&str, usize)], cure: impl Into<String>) {
        let name = &self.function.name;
        self.findings.push(self.program.code.finding(FindingKind::MachineRule, name, message, sites, cure));
    }

    fn clause(&mut self, index: usize, clause: Instruction) {
        let code = self.program.code;
        let length = (clause.field(Role::Simm16) & 0x3f) as usize + 1;
        let longest = code.processor().longest_clause();
        if length > longest {
            let message =
                format!("a clause has {length} instructions, and {} allows {longest}", code.processor());
            return self.report(message, &[("clause", index)], "split the clause");
        }
        let mut first_kind = None;
        for member in index + 1..=index + length {
            let Some(instruction) = code.instruction(member) else { return };
            match instruction.op() {
                Op::Hint(Hint::Nops | Hint::DelayAlu) => continue,
                // LLVM cures a hazard in the middle of a clause so.
                Op::Wait(Wait::Alu) if code.processor().has_first_rdna_hazards() => continue,
                Op::Memory(Memory { family: Family::Image(_), .. })
                | Op::Image
                | Op::RayTracing
                | Op::Graphics
                | Op::GridBarrier => return,
                _ => {}
            }
            let mnemonic = &instruction.opcode.mnemonic;
            let message = match self.clause_kind(instruction) {
                None => format!("a clause holds {mnemonic}, which no clause may"),
                Some(kind) if kind == *first_kind.get_or_insert(kind) => continue,
                Some(kind) => format!("a clause of {} also holds {kind}", first_kind.unwrap_or_default()),
            };
            return self.report(
                message,
                &[("member", member), ("clause", index)],
                "end the clause before it",
            );
        }
    }

    fn clause_kind(&self, instruction: Instruction) -> Option<&'static str> {
        let kinds = match (instruction.opcode.effects.unit, instruction.op()) {
            (Unit::Scalar | Unit::Export, _) => return None,
            (Unit::ScalarMemory, _) => return Some("scalar loads"),
            (Unit::Lds, _) => return Some("LDS accesses"),
            (Unit::VectorMemory, Op::Memory(Memory { family: Family::Flat, .. })) => {
                ["flat accesses", "flat loads", "flat stores", "flat atomics"]
            }
            (Unit::VectorMemory, _) => ["vector accesses", "vector loads", "vector stores", "vector atomics"],
            (Unit::Vector | Unit::Transcendental | Unit::Matrix, _) => return Some("vector arithmetic"),
        };
        let [any, loads, stores, atomics] = kinds;
        Some(match instruction.op() {
            _ if !self.program.code.processor().has_clauses_by_direction() => any,
            Op::Memory(memory) if memory.action.is_atomic() => atomics,
            Op::Memory(memory) if memory.action.writes() => stores,
            _ => loads,
        })
    }

    fn trap(&mut self, index: usize, trap: Instruction) {
        /// More than LLVM's own sequence has.
        const LONGEST_WAY_TO_HALT: usize = 32;
        let code = self.program.code;
        if trap.field(Role::Simm16) != ABORTING_TRAP || !code.processor().has_ignored_trap_bug() {
            return;
        }
        let next = |&index: &usize| match code.op(index) {
            Op::Control(Control::Branch) => code.index_at(code.at(index).branch_target?),
            Op::Control(Control::End) => None,
            _ => code.index_at(code.at(index).end()),
        };
        let mut following = std::iter::successors(Some(index), next).take(LONGEST_WAY_TO_HALT);
        if !following.any(|index| code.op(index) == Op::Control(Control::SetHalt)) {
            let message =
                format!("`s_trap 2` may do nothing on {}, and no halt follows it", code.processor());
            self.report(
                message,
                &[("trap", index)],
                "use `__builtin_trap()`, which also interrupts and halts",
            );
        }
    }

    fn is_deallocation(&self, index: usize) -> bool {
        let code = self.program.code;
        code.instruction(index).is_some_and(|instruction| frees_vgprs(instruction, code.processor()))
    }

    fn scratch_stores_at_deallocation(&mut self) {
        let program = self.program;
        let has_scratch =
            self.function.descriptor.is_some_and(|descriptor| descriptor.uses_private_segment());
        for store in self.function.certain() {
            let Op::Memory(Memory { family, action: Action::Store(_), .. }) = program.code.op(store) else {
                continue;
            };
            let may_reach_scratch = family == Family::Scratch || (family == Family::Flat && has_scratch);
            let mut message = None;
            for &queue in
                program.queues(store).iter().filter(|it| may_reach_scratch && it.counter == Counter::Store)
            {
                program.follow_unfinished(store, queue, |index, _| {
                    message = message.or(self.is_deallocation(index).then_some(index));
                    message.is_none()
                });
            }
            if let Some(index) = message {
                let cure = format!(
                    "leave the message out, or put `{}` before its s_nop",
                    program.wait_text(Counter::Store, 0)
                );
                let message = "the VGPRs are freed while a store to scratch may be unfinished";
                return self.report(message, &[("message", index), ("store", store)], cure);
            }
        }
    }

    fn branch_targets(&mut self) {
        let program = self.program;
        for &(index, address) in &program.missed_targets {
            // A computed address may be that of code for another size of wave.
            let is_constant = program.code.at(index).branch_target.is_some();
            if is_constant && self.function.body.binary_search(&index).is_ok() {
                let message = format!("a branch goes to {address:#x}, where no instruction starts");
                self.report(message, &[("branch", index)], "mend its offset");
            }
        }
    }

    /// Compilers leave the end open where behaviour is undefined, so one way to stop is enough.
    fn ending(&mut self) {
        let program = self.program;
        let stops = |&index: &usize| {
            let op = program.code.op(index);
            let is_end = matches!(op, Op::Control(Control::End | Control::Trap) | Op::Unknown);
            is_end || program.step(index).exit.is_some()
        };
        let is_open =
            |&&index: &&usize| program.step(index).next.is_none() && program.step(index).jump.is_none();
        if self.function.descriptor.is_some()
            && !self.function.body.iter().any(stops)
            && let Some(&last) = self.function.body.iter().find(is_open)
        {
            let message = "the kernel runs past the end of its code";
            self.report(message, &[("last instruction", last)], "end it with `s_endpgm`");
        }
    }
}
