//! Adds the instructions that only make code faster: clauses of loads, and notes on what the ALU has to wait for.

use super::listing::{Line, Listing};
use crate::{context::Context, unsupported::Result};
use wavesmith_isa::{Action, Family, Memory, Op, Operand, Register, Unit};

// What an instruction waits for, as `s_delay_alu` numbers it. The first two count back from there.
const VECTOR_RESULT: u32 = 1;
const TRANSCENDENTAL_RESULT: u32 = 5;
const SCALAR_RESULT: u32 = 9;
/// The farthest that the second delay of one `s_delay_alu` can be from the first.
const LONGEST_SKIP: usize = 5;

pub fn add(context: &Context<'_>, listing: &mut Listing) -> Result {
    for run in &mut listing.0 {
        if context.table.has("S_DELAY_ALU") {
            run.lines = with_delays(context, std::mem::take(&mut run.lines))?;
        }
        if context.table.has("S_CLAUSE") {
            run.lines = with_clauses(context, std::mem::take(&mut run.lines))?;
        }
    }
    Ok(())
}

fn load_family(line: &Line) -> Option<Family> {
    match line.form.opcode.op {
        Op::Memory(Memory { family, action: Action::Load { .. }, .. }) if line.unit() != Unit::Lds => {
            Some(family)
        }
        _ => None,
    }
}

fn with_clauses(context: &Context<'_>, lines: Vec<Line>) -> Result<Vec<Line>> {
    let runs =
        lines.chunk_by(|one, other| load_family(one).is_some() && load_family(one) == load_family(other));
    let lengths: Vec<_> =
        runs.flat_map(|run| run.chunks(context.processor().longest_clause())).map(<[Line]>::len).collect();
    if lengths.len() == lines.len() {
        return Ok(lines);
    }
    let (mut result, mut lines) = (Vec::with_capacity(2 * lines.len() - lengths.len()), lines.into_iter());
    for length in lengths {
        if length > 1 {
            result.push(Line::with_immediate(context, "S_CLAUSE", length as u32 - 1)?);
        }
        result.extend(lines.by_ref().take(length));
    }
    Ok(result)
}

/// The latest results that may still be on their way, the latest first.
#[derive(Default)]
struct InFlight {
    vector: Vec<[Option<Register>; 2]>,
    transcendental: Vec<[Option<Register>; 2]>,
    scalar: Vec<[Option<Register>; 2]>,
}

impl InFlight {
    /// What `line` has to wait for. That, and what came before it, is then there.
    fn delays(&mut self, line: &Line) -> impl Iterator<Item = u32> {
        let is_read = |results: &[Option<Register>; 2]| {
            let reads = |result: &Register| {
                line.registers().any(|(register, is_written)| !is_written && register.overlaps(*result))
            };
            results.iter().flatten().any(reads)
        };
        let queues = [
            (&mut self.transcendental, TRANSCENDENTAL_RESULT),
            (&mut self.vector, VECTOR_RESULT),
            (&mut self.scalar, SCALAR_RESULT),
        ];
        let delays = queues.map(|(queue, first)| {
            let distance = queue.iter().position(is_read)?;
            queue.truncate(distance);
            Some(first + distance as u32)
        });
        delays.into_iter().flatten()
    }

    fn issue(&mut self, line: &Line) {
        let mut written =
            line.registers().filter(|(_, is_written)| *is_written).map(|(register, _)| register);
        let results = [written.next(), written.next()];
        self.scalar.clear();
        let (queue, depth) = match line.unit() {
            Unit::Transcendental => (&mut self.transcendental, 3),
            Unit::Vector | Unit::Matrix => (&mut self.vector, 4),
            Unit::Scalar if !matches!(line.form.opcode.op, Op::Wait(_)) => (&mut self.scalar, 1),
            // These wait for the vector ALU by themselves, or for longer than it takes.
            _ => return *self = Self::default(),
        };
        queue.truncate(depth - 1);
        queue.insert(0, results);
    }
}

fn with_delays(context: &Context<'_>, lines: Vec<Line>) -> Result<Vec<Line>> {
    let (mut result, mut in_flight) = (Vec::<Line>::with_capacity(lines.len() * 5 / 4), InFlight::default());
    // The last `s_delay_alu`, if it has room for a second delay.
    let mut half_full: Option<usize> = None;
    for line in lines {
        for delay in
            line.unit().is_vector_alu().then(|| in_flight.delays(&line).take(2)).into_iter().flatten()
        {
            match half_full.take().map(|at| (result.len() - at - 1, &mut result[at].operands[0])) {
                Some((skip @ ..=LONGEST_SKIP, Operand::Immediate(fields))) => {
                    *fields |= i64::from(delay << 7 | (skip as u32) << 4)
                }
                _ => {
                    half_full = Some(result.len());
                    result.push(Line::with_immediate(context, "S_DELAY_ALU", delay)?);
                }
            }
        }
        // A clause or a wait would upset the count of instructions to skip.
        half_full = half_full.filter(|_| {
            line.unit().is_vector_alu() || line.form.opcode.has_result() && line.unit() == Unit::Scalar
        });
        in_flight.issue(&line);
        result.push(line);
    }
    Ok(result)
}
