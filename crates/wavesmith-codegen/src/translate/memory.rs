//! Loads, stores, atomics and copies. A wide access is split here, and [`crate::lower`] joins what it can again.

use super::{
    casts,
    originals::note_original,
    translator::{Leaves, Translator, type_of},
};
use crate::{
    build::Builder,
    ir::{Access, Op, Type, Value},
    source::{AtomicOperation, Flags, Instruction, Kind, MemoryAccess, Relation, Scalar, Shape, Sign, Space},
    unsupported::{Result, Unsupported},
};
use smallvec::SmallVec;

/// A longer copy is a loop.
const LONGEST_UNROLLED_COPY: u64 = 1024;
/// So many bytes are loaded before they are stored.
const COPY_STRIDE: usize = 64;

/// Offsets and sizes in bytes.
type Pieces = SmallVec<[(u32, u32); 4]>;

fn cut(start: u32, end: u32, pieces: &mut Pieces) {
    let mut offset = start;
    while offset < end {
        let size = [4, 2, 1]
            .into_iter()
            .find(|&size| offset + size <= end && offset.is_multiple_of(size))
            .unwrap_or(1);
        pieces.push((offset, size));
        offset += size;
    }
}

/// Scalars of 32 and 64 bits are pieces of their own. Smaller ones share dwords.
fn pieces_of(shape: &Shape) -> Pieces {
    let (mut pieces, mut run) = (Pieces::new(), (0, 0));
    for &(scalar, position) in &shape.leaves {
        let (start, end) = (position / 8, (position + scalar.bits()).div_ceil(8));
        let is_whole = scalar.bits() % 32 == 0;
        if is_whole || start > run.1 {
            cut(run.0, run.1, &mut pieces);
            run = (start, start);
        }
        run.1 = end;
        if is_whole {
            pieces.push((start, end - start));
            run.0 = end;
        }
    }
    cut(run.0, run.1, &mut pieces);
    pieces
}

fn part(access: Access, (offset, size): (u32, u32)) -> Access {
    Access { size: size as u8, how: access.how.at(offset), ..access }
}

fn load_part(b: &mut Builder<'_>, access: Access, address: Value, piece: (u32, u32)) -> Value {
    let address = b.offset(address, piece.0.into());
    b.load(part(access, piece), address)
}

fn store_part(b: &mut Builder<'_>, access: Access, address: Value, piece: (u32, u32), data: Value) {
    let address = b.offset(address, piece.0.into());
    b.store(part(access, piece), address, data);
}

impl Translator<'_> {
    /// The address that is this operand, and an access through it with no size yet.
    fn pointer(&mut self, instruction: &Instruction, position: usize, how: MemoryAccess) -> (Access, Value) {
        let space = match self.scalar(instruction.operands[position]) {
            Scalar::Pointer(space) => space,
            _ => Space::Generic,
        };
        (Access::new(space, 0, how), self.operand(instruction, position))
    }

    pub fn access(&mut self, instruction: &Instruction) -> Result<Leaves> {
        match (&instruction.kind, instruction.result) {
            (&Kind::Load(how), Some(result)) => {
                let (access, address) = self.pointer(instruction, 0, how);
                check_whole(how, self.shape(result))?;
                return Ok(self.load_shape(access, address, self.shape(result)));
            }
            (&Kind::Store(how), _) => {
                let ((access, address), data) = (self.pointer(instruction, 0, how), instruction.operands[1]);
                check_whole(how, self.shape(data))?;
                let values = self.read(data);
                self.store_shape(access, address, self.shape(data), &values);
            }
            (&Kind::Atomic(operation, how), _) => return self.atomic(instruction, operation, how),
            (&Kind::CopyMemory { to, from, may_overlap }, _) => {
                let (mut to, from) = (self.pointer(instruction, 0, to), self.pointer(instruction, 1, from));
                let length = self.operand(instruction, 2);
                to.0.copies_original = note_original(&mut self.builder, to, from, length).is_some();
                copy(&mut self.builder, to, length, may_overlap, |b, offset, piece| {
                    let address = advanced(b, from.1, offset);
                    load_part(b, aligned_for(from.0, offset, b), address, piece)
                })?;
            }
            (&Kind::FillMemory(how), _) => {
                let (to, byte, length) = (
                    self.pointer(instruction, 0, how),
                    self.operand(instruction, 1),
                    self.operand(instruction, 2),
                );
                let dword = self.builder.with(Op::Multiply, byte, 0x0101_0101);
                copy(&mut self.builder, to, length, false, |_, _, _| dword)?;
            }
            _ => {}
        }
        Ok(Leaves::new())
    }

    pub fn load_shape(&mut self, access: Access, address: Value, shape: &Shape) -> Leaves {
        let b = &mut self.builder;
        let load = |piece: (u32, u32)| (load_part(b, access, address, piece), 8 * piece.0, 8 * piece.1);
        let parts: SmallVec<[_; 4]> = pieces_of(shape).into_iter().map(load).collect();
        let leaf = |&(scalar, position): &(Scalar, u32)| {
            let bits = b.gather(nearby(&parts, position, scalar.bits()), position, scalar.bits());
            b.resize(bits, type_of(scalar), Sign::Unsigned)
        };
        shape.leaves.iter().map(leaf).collect()
    }

    fn store_shape(&mut self, access: Access, address: Value, shape: &Shape, values: &[Value]) {
        let b = &mut self.builder;
        let as_part = |(&(scalar, position), &value): (&(Scalar, u32), &Value)| {
            (casts::as_integer(b, scalar, value), position, scalar.bits())
        };
        let parts: SmallVec<[_; 4]> = shape.leaves.iter().zip(values).map(as_part).collect();
        for piece in pieces_of(shape) {
            let (start, bits) = (8 * piece.0, 8 * piece.1);
            let data = b.gather(nearby(&parts, start, bits), start, bits);
            store_part(b, access, address, piece, data);
        }
    }

    fn atomic(
        &mut self,
        instruction: &Instruction,
        operation: AtomicOperation,
        how: MemoryAccess,
    ) -> Result<Leaves> {
        let ((access, address), data) = (self.pointer(instruction, 0, how), instruction.operands[1]);
        let bits = self.scalar(data).bits();
        if self.length(data) != 1 || !bits.is_multiple_of(32) {
            return Err(Unsupported::has("an atomic on less than 32 bits or on a vector"));
        }
        check_whole(how, self.shape(data))?;
        let mut operands = Leaves::from_slice(&[address, self.builder.dword(0)]);
        operands.extend((1..instruction.operands.len()).map(|position| self.operand(instruction, position)));
        let op = Op::Atomic(operation, part(access, (0, bits / 8)));
        let old = self.builder.make(op, type_of(self.scalar(data)), Flags::NONE, &operands);
        let mut results = Leaves::from_elem(old, 1);
        if operation == AtomicOperation::CompareExchange {
            results.push(self.builder.compare(Relation::Equal, old, operands[3]));
        }
        Ok(results)
    }
}

/// Those of the sorted `parts` that have any of these bits.
fn nearby(parts: &[(Value, u32, u32)], start: u32, bits: u32) -> &[(Value, u32, u32)] {
    let rest = &parts[parts.partition_point(|&(_, first, width)| first + width <= start)..];
    &rest[..rest.partition_point(|&(_, first, _)| first < start + bits)]
}

/// An atomic has to stay one aligned access.
fn check_whole(how: MemoryAccess, shape: &Shape) -> Result {
    match pieces_of(shape)[..] {
        _ if how.atomic.is_none() => Ok(()),
        [(_, size)] if size <= how.align.into() => Ok(()),
        _ => Err(Unsupported::has("an atomic that is wide or misaligned")),
    }
}

fn advanced(b: &mut Builder<'_>, address: Value, offset: Value) -> Value {
    let offset = b.resize(offset, b.ty(address), Sign::Unsigned);
    b.binary(Op::Offset, address, offset)
}

fn aligned_for(access: Access, offset: Value, b: &Builder<'_>) -> Access {
    Access { how: access.how.at(b.function.facts(offset).possible as u32), ..access }
}

/// Writes `length` bytes. `fetch` gives the piece that lies so far beyond an offset.
fn copy(
    b: &mut Builder<'_>,
    (access, destination): (Access, Value),
    length: Value,
    may_overlap: bool,
    fetch: impl Fn(&mut Builder<'_>, Value, (u32, u32)) -> Value,
) -> Result {
    let zero = b.like(length, 0);
    if let Some(length) = b.function.constant(length).filter(|&length| length <= LONGEST_UNROLLED_COPY) {
        let mut pieces = Pieces::new();
        cut(0, length as u32, &mut pieces);
        for pieces in pieces.chunks(if may_overlap { usize::MAX } else { COPY_STRIDE / 4 }) {
            let values: Vec<_> = pieces.iter().map(|&piece| fetch(b, zero, piece)).collect();
            pieces
                .iter()
                .zip(values)
                .for_each(|(&piece, data)| store_part(b, access, destination, piece, data));
        }
        return Ok(());
    }
    if may_overlap {
        return Err(Unsupported::has("a memmove that is long or of unknown length"));
    }
    let step = 1 << b.function.facts(length).trailing_zeros().min(2);
    let one_step = |b: &mut Builder<'_>, count: Value| {
        let offset = b.with(Op::Multiply, count, step.into());
        let (data, address) = (fetch(b, offset, (0, step)), advanced(b, destination, offset));
        store_part(b, aligned_for(access, offset, b), address, (0, step), data);
        let (next, end) = (b.with(Op::Add, count, 1), b.with(Op::Add, offset, step.into()));
        (next, b.compare(Relation::Less(Sign::Unsigned), end, length))
    };
    let (has_any, ty): (Value, Type) = (b.compare(Relation::NotEqual, length, zero), b.ty(length));
    b.choose(has_any, ty, |b| b.repeat(zero, one_step), |_| zero);
    Ok(())
}
