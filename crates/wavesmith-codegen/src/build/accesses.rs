//! Rules for accesses to memory: which space and object they reach, and what a load is known to give.

use super::{
    builder::Builder,
    forwarding::{Clobber, Content, Location},
};
use crate::{
    ir::{Access, Object, Op, Segment, Type, Value},
    source::{Sign, Space, Storage},
};
use smallvec::SmallVec;
use wavesmith_target::CodeObjectVersion;

/// Where the work-group's size is, in the dispatch packet and among the hidden arguments.
const PACKET_GROUP_SIZE: i64 = 4;
const HIDDEN_GROUP_SIZE: i64 = 12;
const PACKET_SIZE: i64 = 64;
/// How many selections of addresses a load is split along.
const DEEPEST_CHOICE: u32 = 3;

impl Builder<'_> {
    /// An access of 1, 2, 4 or 8 bytes.
    pub fn load(&mut self, access: Access, address: Value) -> Value {
        let (ty, zero) = (if access.size == 8 { Type::B64 } else { Type::B32 }, self.dword(0));
        self.make_pinned(Op::Load(access), ty, &[address, zero])
    }

    pub fn store(&mut self, access: Access, address: Value, data: Value) {
        let zero = self.dword(0);
        self.make_pinned(Op::Store(access), Type::None, &[address, zero, data]);
    }

    /// Adds a node just as it is, at the end of the open block.
    pub fn pin(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if op.has_effect() {
            self.memory.clobber(Clobber::Everything);
        }
        self.pin_at(self.depth(), op, ty, operands)
    }

    pub(super) fn make_pinned(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let Some(access) = op.access() else { return self.pin(op, ty, operands) };
        let mut operands: SmallVec<[Value; 4]> = operands.into();
        let (access, address) = self.narrow(access, operands[0]);
        operands[0] = address;
        let (root, offset) = self.root_and_offset(address);
        let location = Location { access, root, offset };
        match op {
            Op::Load(_) if access.how.is_plain() => self.plain_load(location, ty, &operands),
            Op::Load(_) => self.pin(Op::Load(access), ty, &operands),
            Op::Store(_) if access.how.is_plain() => self.plain_store(location, &mut operands),
            Op::Atomic(operation, _) => self.pin(Op::Atomic(operation, access), ty, &operands),
            _ => self.pin(Op::Store(access), ty, &operands),
        }
    }

    fn plain_load(&mut self, at: Location, ty: Type, operands: &[Value]) -> Value {
        if let Some(value) = self.read_only_value(operands[0], 0, at.access) {
            return value;
        }
        if let Some(value) = self.load_from_either(at.access, ty, operands) {
            return value;
        }
        if let Some(known) = self.memory.find(at).filter(|known| self.is_open(known.block)) {
            return self.keep_low(known.value, 8 * u32::from(at.access.size));
        }
        // A loop's body runs at least once, so a load that it always makes can come before it.
        let (depth, function) = (self.depth(), &self.function);
        let block = function.block(self.open[depth].id);
        let is_invariant = block.loop_depth > function.block(block.parent).loop_depth
            && usize::from(function.home(operands[0]).depth) < depth
            && self.memory.is_unchanged_in_loop(at);
        let value = self.pin_at(depth - usize::from(is_invariant), Op::Load(at.access), ty, operands);
        self.memory.record(at, Content { value, block: self.function.node(value).block });
        value
    }

    /// `std::min` gives a reference to one of two variables. With a load for each, they can stay in registers.
    fn load_from_either(&mut self, access: Access, ty: Type, operands: &[Value]) -> Option<Value> {
        let (choice, offset) = self.root_and_offset(operands[0]);
        let (Op::Select, &[condition, one, other]) =
            (self.function.op(choice), self.function.operands(choice))
        else {
            return None;
        };
        if self.function.constant(operands[1]) != Some(0) || !self.may_choose_slot(choice, DEEPEST_CHOICE) {
            return None;
        }
        let load = |b: &mut Self, address: Value| {
            let address = b.offset(address, offset);
            b.load(Access { object: Object::Unknown, ..access }, address)
        };
        Some(self.choose(condition, ty, |b| load(b, one), |b| load(b, other)))
    }

    /// Whether `address` is, or is a choice of, a fixed place in a slot.
    fn may_choose_slot(&self, address: Value, depth: u32) -> bool {
        let (root, _) = self.root_and_offset(address);
        match (self.function.op(root), self.function.operands(root)) {
            (Op::Slot(_), _) => true,
            (Op::ToGeneric(_), &[inner]) => self.may_choose_slot(inner, depth),
            (Op::Select, &[_, one, other]) => {
                depth > 0 && [one, other].iter().any(|&it| self.may_choose_slot(it, depth - 1))
            }
            _ => false,
        }
    }

    fn plain_store(&mut self, at: Location, operands: &mut [Value]) -> Value {
        let data = operands[2];
        if self.function.is_undefined(data) {
            return data;
        }
        if at.access.size < 4 {
            operands[2] = self.only_low_bits(data, (1 << (8 * at.access.size)) - 1);
        }
        let store = self.pin_at(self.depth(), Op::Store(at.access), Type::None, operands);
        self.memory.clobber(Clobber::At(at.access, at.root, at.offset));
        self.memory.record(at, Content { value: data, block: self.function.node(store).block });
        store
    }

    fn narrow(&self, mut access: Access, mut address: Value) -> (Access, Value) {
        if let Op::ToGeneric(space) = self.function.op(address) {
            (access.space, address) = (space, self.function.operand(address, 0));
        }
        let (origin, context) = (self.function.op(self.function.origin(address)), &self.context);
        let small =
            |index: u32, object: fn(u16) -> Object| u16::try_from(index).map_or(Object::Unknown, object);
        let (object, space) = match origin {
            Op::Argument(index) if context.kernel.arguments[usize::from(index)].is_restrict => {
                (Object::Restrict(index), Space::Global)
            }
            Op::Argument(index) => (Object::Argument(index), Space::Global),
            Op::Variable(index) => match &context.module.variables[index as usize] {
                variable if variable.storage == Storage::Dynamic => (Object::Unknown, variable.space),
                variable => (small(index, Object::Variable), variable.space),
            },
            Op::Slot(index) => (small(index, Object::Slot), Space::Private),
            Op::Segment(_) => (Object::Unknown, Space::Constant),
            _ => (access.object, access.space),
        };
        access.object = object;
        if access.space == Space::Generic
            && self.ty(address) == Type::B64
            && !matches!(space, Space::Local | Space::Private)
        {
            access.space = space;
        }
        (access, address)
    }

    /// What is `extra` bytes after `address`, if that is an argument or part of a constant.
    fn read_only_value(&mut self, address: Value, extra: i64, access: Access) -> Option<Value> {
        let (root, offset) = self.root_and_offset(address);
        let (offset, size) = (offset.checked_add(extra)?, usize::from(access.size));
        let function = &self.function;
        match (function.op(root), function.operands(root)) {
            (Op::Segment(segment), _) => self.preloaded(segment, offset, access.size.into()),
            (Op::Variable(index), _) => {
                let contents = self.context.module.variables[index as usize].contents.as_ref()?;
                let mut bytes = [0; 8];
                bytes[..size].copy_from_slice(contents.get(usize::try_from(offset).ok()?..)?.get(..size)?);
                Some(self.constant(if size == 8 { Type::B64 } else { Type::B32 }, u64::from_le_bytes(bytes)))
            }
            (Op::Offset, &[base, distance]) if function.op(distance) == Op::Select => {
                let &[condition, a, b] = function.operands(distance) else { return None };
                let (a, b) = (function.signed_constant(a)?, function.signed_constant(b)?);
                let a = self.read_only_value(base, offset.checked_add(a)?, access)?;
                let b = self.read_only_value(base, offset.checked_add(b)?, access)?;
                Some(self.select(condition, a, b))
            }
            (Op::Select, &[condition, a, b]) if [a, b].iter().all(|&it| function.op(it) != Op::Select) => {
                let (a, b) =
                    (self.read_only_value(a, offset, access)?, self.read_only_value(b, offset, access)?);
                Some(self.select(condition, a, b))
            }
            _ => None,
        }
    }

    /// `size` bytes of a segment. `None` if they are not all in it.
    pub fn preloaded(&mut self, segment: Segment, offset: i64, size: u32) -> Option<Value> {
        let (kernel, version) = (self.context.kernel, self.context.platform.version);
        let (end, group_size) = match segment {
            Segment::Arguments => (kernel.arguments_size().next_multiple_of(4).into(), None),
            Segment::Hidden if version == CodeObjectVersion::V4 => return None,
            Segment::Hidden => (version.hidden_arguments_size().into(), Some(HIDDEN_GROUP_SIZE)),
            Segment::Dispatch => (PACKET_SIZE, Some(PACKET_GROUP_SIZE)),
        };
        if offset < 0 || offset > end - i64::from(size) {
            return None;
        }
        if let (Some(required), Some(start), 2) = (kernel.required_group_size, group_size, size)
            && let Some(axis) = (0..3).find(|&axis| offset == start + 2 * axis)
        {
            return Some(self.dword(required[axis as usize]));
        }
        if size == 8 {
            let (low, high) = (self.preloaded(segment, offset, 4)?, self.preloaded(segment, offset + 4, 4)?);
            return Some(self.pair(low, high));
        }
        let (start, skipped) = (offset as u32 & !3, offset as u32 % 4);
        let dword = self.input(Op::Preloaded(segment, start), Type::B32);
        let mut value = self.shift_right(Sign::Unsigned, dword, 8 * skipped);
        if skipped + size > 4 {
            let next = self.input(Op::Preloaded(segment, start + 4), Type::B32);
            let upper = self.shift_left(next, 32 - 8 * skipped);
            value = self.binary(Op::Or, value, upper);
        }
        Some(self.keep_low(value, 8 * size))
    }
}
