//! Waits for each load before its result is touched, along every path that the wave can take.

use super::listing::{Line, Listing};
use crate::{context::Context, unsupported::Result};
use wavesmith_check::{Queue, RegisterSet};
use wavesmith_isa::{Counter, Hint, Op, Register, Unit};
use wavesmith_target::{Generation, Processor};

const COUNTERS: [Counter; 5] =
    [Counter::Load, Counter::Store, Counter::Sample, Counter::Lds, Counter::Scalar];
const NO_WAIT: u8 = u8::MAX;

/// By counter, the most that may still be unfinished.
type Wait = [u8; Counter::Export as usize];

#[derive(Clone, Copy, PartialEq)]
struct Pending {
    register: Register,
    counter: Counter,
    /// How many accesses have joined its counter since.
    age: u8,
}

/// What may be unfinished.
#[derive(Clone, Default, PartialEq)]
struct State {
    results: Vec<Pending>,
    /// A bit for each counter that has anything, and for each that has something out of order.
    busy: u8,
    disordered: u8,
    /// A scalar load may not yet have read memory that the kernel writes.
    has_scalar_reader: bool,
}

fn bit(counter: Counter) -> u8 {
    1 << counter as u8
}

impl State {
    /// Returns whether anything is new.
    fn absorb(&mut self, other: &Self) -> bool {
        let mut has_grown = (other.busy & !self.busy) | (other.disordered & !self.disordered) != 0;
        has_grown |= other.has_scalar_reader && !self.has_scalar_reader;
        (self.busy, self.disordered) = (self.busy | other.busy, self.disordered | other.disordered);
        self.has_scalar_reader |= other.has_scalar_reader;
        for pending in &other.results {
            match self
                .results
                .iter_mut()
                .find(|own| (own.register, own.counter) == (pending.register, pending.counter))
            {
                Some(own) if own.age <= pending.age => continue,
                Some(own) => own.age = pending.age,
                None => self.results.push(*pending),
            }
            has_grown = true;
        }
        has_grown
    }

    fn needed(&self, processor: Processor, line: &Line, loaded: &RegisterSet) -> Wait {
        let mut wait = [NO_WAIT; Counter::Export as usize];
        let mut need = |counter: Counter, count: u8| {
            let counter = counter.on(processor);
            let count = if self.disordered & bit(counter) != 0 { 0 } else { count };
            if self.busy & bit(counter) != 0 {
                wait[counter as usize] = wait[counter as usize].min(count);
            }
        };
        for (register, _) in line.registers().filter(|(register, _)| loaded.has_part_of(*register)) {
            self.results
                .iter()
                .filter(|it| it.register.overlaps(register))
                .for_each(|it| need(it.counter, it.age));
        }
        if line.fence[0] {
            need(Counter::Lds, 0);
        }
        if line.fence[1] {
            [Counter::Load, Counter::Store, Counter::Sample].into_iter().for_each(|counter| need(counter, 0));
        }
        if line.writes_global && self.has_scalar_reader {
            need(Counter::Scalar, 0);
        }
        wait
    }

    fn wait(&mut self, processor: Processor, wait: Wait) {
        self.results.retain(|it| it.age < wait[it.counter as usize]);
        let emptied =
            COUNTERS.into_iter().filter(|&counter| wait[counter as usize] == 0).map(bit).sum::<u8>();
        (self.busy, self.disordered) = (self.busy & !emptied, self.disordered & !emptied);
        self.has_scalar_reader &= emptied & bit(Counter::Scalar.on(processor)) == 0;
    }

    fn issue(&mut self, processor: Processor, line: &Line, loaded: &mut RegisterSet) {
        for Queue { counter, is_in_order } in Queue::all_of(line.instruction(), processor) {
            self.busy |= bit(counter);
            self.disordered |= if is_in_order { 0 } else { bit(counter) };
            self.has_scalar_reader |= line.unit() == Unit::ScalarMemory && line.reads_global;
            if !matches!(line.form.opcode.op, Op::Cache(_)) {
                let oldest = longest_wait(processor, counter);
                self.results
                    .iter_mut()
                    .filter(|it| it.counter == counter)
                    .for_each(|it| it.age = oldest.min(it.age + 1));
            }
            for (register, _) in line.registers().filter(|(_, is_written)| *is_written) {
                self.results.push(Pending { register, counter, age: 0 });
                loaded.insert(register);
            }
        }
    }

    /// Gives `visit` each line with the wait that has to come before it.
    fn follow(&mut self, processor: Processor, lines: &[Line], mut visit: impl FnMut(usize, Wait)) {
        // A quick first test, which may have more than is pending.
        let mut loaded = RegisterSet::default();
        self.results.iter().for_each(|pending| loaded.insert(pending.register));
        for (index, line) in lines.iter().enumerate() {
            let wait = self.needed(processor, line, &loaded);
            if wait.iter().any(|&count| count != NO_WAIT) {
                self.wait(processor, wait);
                visit(index, wait);
                loaded = RegisterSet::default();
                self.results.iter().for_each(|pending| loaded.insert(pending.register));
            }
            self.issue(processor, line, &mut loaded);
        }
    }
}

/// A field with all its bits set waits for nothing.
fn longest_wait(processor: Processor, counter: Counter) -> u8 {
    match counter {
        Counter::Scalar => 30,
        Counter::Lds if processor.generation() < Generation::Gfx10 => 14,
        _ => 62,
    }
}

pub fn insert(context: &Context<'_>, listing: &mut Listing) -> Result {
    let (processor, runs) = (context.processor(), &mut listing.0);
    let (mut states, mut is_stale) = (vec![State::default(); runs.len()], vec![true; runs.len()]);
    let (mut waits, mut next) = (vec![Vec::new(); runs.len()], 0);
    while next < runs.len() {
        let index = next;
        next += 1;
        if !std::mem::take(&mut is_stale[index]) {
            continue;
        }
        let mut state = states[index].clone();
        waits[index].clear();
        state.follow(processor, &runs[index].lines, |position, wait| waits[index].push((position, wait)));
        for &successor in &runs[index].successors {
            if states[successor as usize].absorb(&state) {
                is_stale[successor as usize] = true;
                next = next.min(successor as usize);
            }
        }
    }
    for (run, waits) in runs.iter_mut().zip(waits) {
        let (mut lines, mut waits) =
            (Vec::with_capacity(run.lines.len() + 2 * waits.len()), waits.into_iter().peekable());
        for (position, line) in run.lines.drain(..).enumerate() {
            if let Some((_, wait)) = waits.next_if(|(at, _)| *at == position) {
                write(context, wait, &mut lines)?;
            }
            lines.extend((line.form.opcode.op != Op::Hint(Hint::Nops)).then_some(line));
        }
        run.lines = lines;
    }
    Ok(())
}

fn write(context: &Context<'_>, wait: Wait, lines: &mut Vec<Line>) -> Result {
    let [load, store, sample, lds, scalar] =
        COUNTERS.map(|counter| Some(u32::from(wait[counter as usize])).filter(|&it| it != NO_WAIT.into()));
    let both = |first: Option<u32>| first.zip(lds).map(|(first, lds)| first << 8 | lds);
    let (vector, other) = (load.unwrap_or(63), lds.unwrap_or(63));
    let combined = |fields: u32| load.or(lds).map(|_| fields);
    let instructions = match context.processor().generation() {
        Generation::Gfx12 => vec![
            ("S_WAIT_LOADCNT_DSCNT", both(load)),
            ("S_WAIT_LOADCNT", load.filter(|_| lds.is_none())),
            ("S_WAIT_DSCNT", lds.filter(|_| load.is_none())),
            ("S_WAIT_STORECNT", store),
            ("S_WAIT_SAMPLECNT", sample),
            ("S_WAIT_KMCNT", scalar),
        ],
        Generation::Gfx11 => {
            vec![("S_WAITCNT", combined(vector << 10 | other << 4 | 7)), ("S_WAITCNT_VSCNT", store)]
        }
        generation => {
            let other = if generation == Generation::Gfx10 { other } else { other & 15 };
            vec![
                ("S_WAITCNT", combined(vector >> 4 << 14 | other << 8 | 7 << 4 | vector & 15)),
                ("S_WAITCNT_VSCNT", store),
            ]
        }
    };
    for (name, fields) in instructions {
        if let Some(fields) = fields {
            lines.push(Line::with_immediate(context, name, fields)?);
        }
    }
    Ok(())
}
