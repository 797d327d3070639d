//! Puts in the remedies that `wavesmith-check`'s rules for hazards ask for.

use super::listing::{Line, Listing};
use crate::{context::Context, ir::modifier::HIGH_FROM_HIGH, unsupported::Result};
use std::collections::BTreeMap;
use wavesmith_check::{AluCounter, HazardTracker, Histories, Remedy};
use wavesmith_isa::{Operand, Register, Role};
use wavesmith_target::Generation;

/// The most wait states of one `s_nop` on every GPU.
const LONGEST_NOP: u8 = 8;

#[derive(Default)]
struct Remedies {
    wait_states: u8,
    /// The fields of `s_waitcnt_depctr` that have to be zero.
    drained: u16,
    has_vector_nop: bool,
}

pub fn remedy(context: &Context<'_>, listing: &mut Listing) -> Result {
    // Its one rule is about instructions that are never neighbours here.
    if context.processor().generation() == Generation::Gfx10 {
        return Ok(());
    }
    for ((block, position), remedies) in find(context, listing).into_iter().rev() {
        let mut lines = Vec::new();
        if remedies.drained != 0 {
            lines.push(Line::with_immediate(context, "S_WAITCNT_DEPCTR", (!remedies.drained).into())?);
        }
        if remedies.has_vector_nop {
            lines.push(Line::with_immediate(context, "V_NOP", 0)?);
        }
        for done in (0..remedies.wait_states).step_by(LONGEST_NOP.into()) {
            lines.push(Line::with_immediate(
                context,
                "S_NOP",
                u32::from((remedies.wait_states - done).min(LONGEST_NOP)) - 1,
            )?);
        }
        listing.0[block].lines.splice(position..position, lines);
    }
    Ok(())
}

/// By block and position.
fn find(context: &Context<'_>, listing: &Listing) -> BTreeMap<(usize, usize), Remedies> {
    let (mut all, mut histories, mut found) =
        (BTreeMap::<_, Remedies>::new(), Histories::default(), Vec::new());
    let starts: Vec<_> = listing
        .0
        .iter()
        .scan(0, |next, run| Some(std::mem::replace(next, *next + run.lines.len())))
        .collect();
    histories.add(0, &HazardTracker::new(context.platform.target, context.platform.wave_size));
    while let Some((block, mut tracker)) = histories.take_next() {
        let run = &listing.0[block];
        for (position, line) in run.lines.iter().enumerate() {
            tracker.step(starts[block] + position, line.instruction(), &mut found);
            if context.processor().has_vector_forwarding_hazards()
                && is_used_too_soon(line, run.lines.get(position + 1))
            {
                let remedies = all.entry((block, position + 1)).or_default();
                remedies.wait_states = remedies.wait_states.max(1);
            }
            for hazard in found.drain(..) {
                let remedies = all.entry((block, position)).or_default();
                match hazard.remedy {
                    Remedy::WaitStates(count) => remedies.wait_states = remedies.wait_states.max(count),
                    Remedy::Drain(fields) => remedies.drained |= fields,
                    Remedy::VectorNop => remedies.has_vector_nop = true,
                    // The final check refuses the code.
                    Remedy::Other => {}
                }
            }
        }
        run.successors.iter().for_each(|&successor| histories.add(successor as usize, &tracker));
    }
    for block in histories.crowded().filter(|_| context.processor().has_transcendental_use_hazard()) {
        all.entry((block, 0)).or_default().drained |= AluCounter::VgprWrites.bits() as u16;
    }
    all
}

/// LLVM takes one of a packed instruction's modifiers for that which writes half a register, and so adds a wait state.
fn is_used_too_soon(line: &Line, next: Option<&Line>) -> bool {
    let mut operands = line.form.opcode.slots.iter().zip(&line.operands);
    let has_modifier = operands.any(|(slot, operand)| {
        slot.role == Role::Src0Modifiers
            && matches!(operand, Operand::Immediate(bits) if *bits as u8 & HIGH_FROM_HIGH != 0)
    });
    let is_result =
        |used: Register| line.registers().any(|(own, is_written)| is_written && own.overlaps(used));
    has_modifier
        && next.is_none_or(|next| {
            next.unit().is_vector_alu() && next.registers().any(|(used, _)| is_result(used))
        })
}
