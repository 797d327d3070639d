//! The loop that executes a wave's instructions.

use crate::{
    code::Code,
    instructions,
    op::{Environment, Handler, Stop},
    state::{Machine, Wave},
};
use std::sync::{Arc, OnceLock};
use wavesmith_isa::Op;

/// A stretch may begin at any instruction, so this bounds the memory of those that overlap.
const LONGEST_STRETCH: usize = 64;

/// The code as one kernel runs it. Translation depends on the kernel's wave size and register grant.
pub struct Program {
    machine: Machine,
    /// The bits of `MODE` that some instruction can change.
    changing_modes: u32,
    /// One more than there are instructions, for a wave that runs off the end.
    handlers: Vec<OnceLock<Arc<Handler>>>,
    /// The one that begins at each of those.
    stretches: Vec<OnceLock<Stretch>>,
}

/// Consecutive instructions of which only the last can jump. Those without effect are counted, but left out.
struct Stretch(Box<[Member]>);

struct Member {
    handler: Arc<Handler>,
    /// The instructions of the stretch up to and including this one.
    count: usize,
}

impl Program {
    pub fn new(code: &Code, machine: Machine) -> Self {
        Self {
            machine,
            changing_modes: instructions::changing_modes(code),
            handlers: (0..=code.count()).map(|_| OnceLock::new()).collect(),
            stretches: (0..=code.count()).map(|_| OnceLock::new()).collect(),
        }
    }

    #[inline(always)]
    pub fn handler(&self, code: &Code, index: usize) -> &Arc<Handler> {
        self.handlers[index].get_or_init(|| {
            Arc::new(instructions::translate(code, index, &self.machine, self.changing_modes))
        })
    }

    /// Executes until the wave has done `until` instructions in all, or stops at the one whose index is returned.
    pub fn run(&self, environment: &Environment, wave: &mut Wave, until: u64) -> Option<(usize, Stop)> {
        while until.saturating_sub(wave.executed) >= LONGEST_STRETCH as u64 {
            let (first, executed) = (wave.next, wave.executed);
            let stretch = self.stretches[first].get_or_init(|| self.stretch_from(environment.code, first));
            for Member { handler, count } in &stretch.0 {
                (wave.next, wave.executed) = (first + count, executed + *count as u64);
                if let Err(stop) = handler(environment, wave) {
                    return Some((first + count - 1, stop));
                }
            }
        }
        while wave.executed < until {
            let index = wave.next;
            let handler = self.handler(environment.code, index);
            wave.next = index + 1;
            wave.executed += 1;
            if let Err(stop) = handler(environment, wave) {
                return Some((index, stop));
            }
        }
        None
    }

    #[cold]
    fn stretch_from(&self, code: &Code, first: usize) -> Stretch {
        let mut members = Vec::new();
        for count in 1..=LONGEST_STRETCH {
            let index = first + count - 1;
            let may_jump =
                code.instruction(index).is_none_or(|it| matches!(it.op(), Op::Control(_) | Op::GridBarrier));
            let is_last = may_jump || count == LONGEST_STRETCH;
            if is_last || !instructions::has_no_effect(code, index, &self.machine) {
                members.push(Member { handler: self.handler(code, index).clone(), count });
            }
            if is_last {
                break;
            }
        }
        Stretch(members.into())
    }
}
