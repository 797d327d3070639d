//! The pass itself: what each node becomes.

use super::{
    addresses::Shaper,
    atomics,
    chunks::{Chunk, Chunker},
    float_division,
    forms::{Form, Terms},
    fusing::{arithmetic, fuse, fuse_wide},
    integer_division::{self, Wanted},
    layout::Layout,
    stepping::Stepping,
    survey::{Survey, Surveyed},
    wide,
};
use crate::{
    build::{Builder, Variable},
    context::Context,
    ir::{Access, FloatOp, Function, Loop, Op, Segment, Statement, Type, Value},
    optimize::{Pass, Rewriter, Uniformity, Usage, rewrite},
    source::{Relation, Space},
    unsupported::{Result, Unsupported},
};
use foldhash::HashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// Separate terms pay off when more chunks than this have the same.
const FEW_SHARERS: u32 = 2;

/// Values, each with the position of its first bit and its width.
type Parts = SmallVec<[(Value, u32, u32); 4]>;

struct Lowering<'a> {
    layout: &'a Layout,
    uniformity: &'a Uniformity,
    accesses: &'a [Surveyed],
    chunks: Vec<Chunk>,
    chunk_of: Vec<usize>,
    /// For the terms of each address, how many chunks have them.
    sharers: HashMap<&'a Terms, u32>,
    /// By value, its index in `accesses`.
    access_index: Vec<u32>,
    /// What each chunk has loaded.
    loaded: Vec<Parts>,
    /// For each open loop.
    steppings: Vec<Stepping>,
}

pub fn lower(context: Context<'_>, function: &Function, usage: &Usage) -> Result<(Function, Layout)> {
    let (layout, uniformity) = (Layout::of(&context, function, usage)?, Uniformity::of(function, usage));
    let Survey { accesses, run_ends, .. } = Survey::of(&context, function, (usage, &uniformity, &layout))?;
    let mut chunker =
        Chunker { context, accesses: &accesses, chunks: Vec::new(), chunk_of: vec![0; accesses.len()] };
    let mut start = 0;
    for end in run_ends {
        chunker.add_run(std::mem::replace(&mut start, end)..end);
    }
    let (Chunker { chunks, chunk_of, .. }, mut sharers) = (chunker, HashMap::default());
    for chunk in &chunks {
        *sharers.entry(&accesses[chunk.members[0]].form.terms).or_default() += 1;
    }
    let mut access_index = vec![0; function.nodes.len()];
    (0..).zip(&accesses).for_each(|(index, access)| access_index[access.value.index()] = index);
    let loaded = vec![Parts::new(); chunks.len()];
    let pass = Lowering {
        layout: &layout,
        uniformity: &uniformity,
        accesses: &accesses,
        chunks,
        chunk_of,
        sharers,
        access_index,
        loaded,
        steppings: Vec::new(),
    };
    let (lowered, _) = rewrite(context, function, usage, |rewriter| {
        rewriter.builder.narrows = false;
        Ok(pass)
    })?;
    Ok((lowered, layout))
}

impl Pass for Lowering<'_> {
    fn begin_loop(&mut self, rewriter: &mut Rewriter<'_>, it: &Loop) -> Vec<Variable> {
        let (old, mut stepping) = (rewriter.old, Stepping::default());
        let chunk_of = |statement: &Statement| match *statement {
            Statement::Node(value) if old.op(value).access().is_some() && rewriter.usage.is_live(value) => {
                Some(self.chunk_of[self.access_index[value.index()] as usize])
            }
            _ => None,
        };
        let numbers: BTreeSet<_> = it.body.statements.iter().filter_map(chunk_of).collect();
        for number in numbers {
            let (access, form) =
                (self.chunks[number].access, &self.accesses[self.chunks[number].members[0]].form);
            if matches!(access.space, Space::Global | Space::Constant)
                && let Some(step) = Stepping::step_of(old, it, form)
            {
                let first = Shaper { rewriter, uniformity: self.uniformity }.address(form, access);
                stepping.add(&mut rewriter.builder, number, first, step);
            }
        }
        let variables = stepping.variables();
        self.steppings.push(stepping);
        variables
    }

    fn end_round(&mut self, rewriter: &mut Rewriter<'_>) {
        self.steppings.pop().expect("the loop has begun").advance(&mut rewriter.builder);
    }

    fn node(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Result<Value> {
        let node = *rewriter.old.node(value);
        if node.op.access().is_some() {
            return self.access(rewriter, self.access_index[value.index()] as usize);
        }
        if let Op::Float(FloatOp::Add, format) = node.op
            && let Some(fused) = fuse(rewriter, format, value)
        {
            return Ok(fused);
        }
        if (node.op, node.ty) == (Op::Add, Type::B64)
            && let Some(fused) = fuse_wide(rewriter, value)
        {
            return Ok(fused);
        }
        let (operands, is_wide) = (rewriter.operands(value), node.ty == Type::B64);
        let b = &mut rewriter.builder;
        if let Some(address) = self.layout.address(node.op) {
            return Ok(b.dword(address));
        }
        Ok(match (node.op, &operands[..]) {
            (Op::Argument(index), _) => {
                let argument = &b.context.kernel.arguments[usize::from(index)];
                b.preloaded(Segment::Arguments, argument.offset.into(), argument.size)
                    .expect("it is in its segment")
            }
            (Op::Segment(Segment::Hidden), _) => {
                return Err(Unsupported::has("a pointer to the hidden arguments"));
            }
            (Op::ToGeneric(space), &[address]) => {
                let is_never_null = rewriter.old.is_in_variable(rewriter.old.operand(value, 0));
                let is_null = if is_never_null {
                    b.truth(false)
                } else {
                    b.compare_with(Relation::Equal, address, u64::MAX)
                };
                let (aperture, null) = (b.input(Op::Aperture(space), Type::B32), b.constant(Type::B64, 0));
                let generic = b.pair(address, aperture);
                wide::select(b, is_null, null, generic)
            }
            (Op::Offset, &[x, y]) => wide::add(b, x, y),
            (Op::Divide(sign), &[x, y]) => integer_division::divide(b, Wanted::Quotient, sign, x, y),
            (Op::Remainder(sign), &[x, y]) => integer_division::divide(b, Wanted::Remainder, sign, x, y),
            (Op::Float(FloatOp::Divide, format), &[x, y]) => {
                float_division::divide(b, format, node.flags, x, y)
            }
            (Op::Float(op, format), _) => arithmetic(b, op, format, node.flags, &operands),
            (Op::Add, &[x, y]) if is_wide => wide::add(b, x, y),
            (Op::Multiply, &[x, y]) if is_wide => wide::multiply(b, x, y),
            (Op::MultiplyHigh(sign), &[x, y]) => wide::multiply_high(b, sign, x, y),
            (Op::And | Op::Or | Op::Xor, &[x, y]) if is_wide => wide::by_halves(b, node.op, x, y),
            (Op::ShiftLeft | Op::ShiftRight(_), &[x, y]) if is_wide => wide::shift(b, node.op, x, y),
            (Op::Min(sign), &[x, y]) if is_wide => wide::extreme(b, Relation::Less(sign), x, y),
            (Op::Max(sign), &[x, y]) if is_wide => wide::extreme(b, Relation::Greater(sign), x, y),
            (Op::Select, &[condition, x, y]) => wide::select(b, condition, x, y),
            _ => b.make(node.op, node.ty, node.flags, &operands),
        })
    }
}

impl Lowering<'_> {
    fn access(&mut self, rewriter: &mut Rewriter<'_>, index: usize) -> Result<Value> {
        let (&Surveyed { value, op, access, .. }, number) = (&self.accesses[index], self.chunk_of[index]);
        let chunk = &self.chunks[number];
        match op {
            Op::Load(_) => {
                if chunk.members.iter().all(|&member| member >= index) {
                    let (access, address) = self.address(rewriter, number);
                    self.loaded[number] = load(&mut rewriter.builder, access, address);
                }
                let start = self.position(&self.chunks[number], index);
                Ok(rewriter.builder.gather(&self.loaded[number], start, 8 * u32::from(access.size)))
            }
            Op::Atomic(operation, _) => {
                let ((access, address), mut operands) =
                    (self.address(rewriter, number), rewriter.operands(value));
                operands[..2].copy_from_slice(&address);
                Ok(atomics::atomic(&mut rewriter.builder, operation, access, &operands))
            }
            _ => {
                if chunk.members.iter().all(|&member| member <= index) {
                    let data_of = |&member: &usize| {
                        let Surveyed { value, access, .. } = self.accesses[member];
                        (
                            rewriter.get(rewriter.old.operand(value, 2)),
                            self.position(chunk, member),
                            8 * u32::from(access.size),
                        )
                    };
                    let data: Parts = chunk.members.iter().map(data_of).collect();
                    let (access, address) = self.address(rewriter, number);
                    store(&mut rewriter.builder, access, address, data);
                }
                Ok(rewriter.builder.dword(0))
            }
        }
    }

    /// Of a member's first bit in the chunk's data.
    fn position(&self, chunk: &Chunk, member: usize) -> u32 {
        let before = chunk.members.iter().take_while(|&&other| other != member);
        before.map(|&other| 8 * u32::from(self.accesses[other].access.size)).sum()
    }

    fn address(&self, rewriter: &mut Rewriter<'_>, number: usize) -> (Access, [Value; 2]) {
        let (chunk, old) = (&self.chunks[number], rewriter.old);
        let stepped = self.steppings.last().and_then(|it| it.address(&rewriter.builder, number));
        let (first, mut shaper) =
            (&self.accesses[chunk.members[0]], Shaper { rewriter, uniformity: self.uniformity });
        let has_few_sharers = self.sharers[&first.form.terms] <= FEW_SHARERS;
        let address = if let Some(stepped) = stepped {
            stepped
        } else if has_few_sharers && !shaper.gains_from_terms(&first.form) {
            shaper.address(&Form::of(old, self.layout, old.operand(first.value, 0), false), chunk.access)
        } else {
            shaper.address(&first.form, chunk.access)
        };
        (Access { offset: address.constant, ..chunk.access }, [address.base, address.lane_offset])
    }
}

/// The accesses that make up one, each with its first bit. Scratch is interleaved by dwords unless the GPU addresses it.
fn steps(b: &Builder<'_>, access: Access) -> impl Iterator<Item = (Access, u32)> + use<> {
    let step = match access.space {
        Space::Private if access.how.align < access.size.min(4) => access.how.align,
        Space::Private if !b.context.processor().has_architected_scratch() => access.size.min(4),
        _ => access.size,
    };
    let part = move |at: u8| {
        (Access { size: step, offset: access.offset + i32::from(at), ..access }, 8 * u32::from(at))
    };
    (0..access.size).step_by(step.into()).map(part)
}

fn load(b: &mut Builder<'_>, access: Access, address: [Value; 2]) -> Parts {
    let mut parts = Parts::new();
    for (access, start) in steps(b, access) {
        if access.size <= 4 {
            parts.push((b.pin(Op::Load(access), Type::B32, &address), start, 8 * u32::from(access.size)));
            continue;
        }
        let tuple = b.pin(Op::Load(access), Type::Tuple(access.size / 4), &address);
        let dword =
            |index| (b.unary(Op::Extract(index), Type::B32, tuple), start + 32 * u32::from(index), 32);
        parts.extend((0..access.size / 4).map(dword));
    }
    parts
}

fn store(b: &mut Builder<'_>, access: Access, address: [Value; 2], mut data: Parts) {
    for (value, _, bits) in &mut data {
        *value = b.keep_low(*value, *bits);
    }
    for (access, start) in steps(b, access) {
        let (mut operands, bits) = (SmallVec::<[Value; 6]>::from_slice(&address), 8 * u32::from(access.size));
        for first in (start..start + bits).step_by(32) {
            let dword = b.gather(&data, first, bits.min(32));
            operands.push(b.only_bits(dword, u64::MAX >> (64 - bits.min(32))));
        }
        b.pin(Op::Store(access), Type::None, &operands);
    }
}
