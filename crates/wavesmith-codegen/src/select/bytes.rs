//! Shifts and masks that only move whole bytes of two dwords, which one instruction can do.

use super::{emit::Source, selector::Selector};
use crate::{
    ir::{Op, Value},
    machine::Virtual,
    source::Sign,
    unsupported::Result,
};
use smallvec::SmallVec;

/// What `v_perm_b32` takes for a byte of zeros.
const ZERO: u8 = 0x0c;

/// For each byte of a dword, the value and the byte that it comes from. `None` is zero.
type Bytes = [Option<(Value, u8)>; 4];

impl Selector<'_> {
    /// `value` as a permutation of bytes, if that takes the place of three operations or more.
    pub fn permutation(&mut self, value: Value) -> Result<Option<Virtual>> {
        let mut operations = 0;
        let is_or = self.function.op(value) == Op::Or;
        let Some(bytes) = is_or.then(|| self.moved_bytes(value, &mut operations)).flatten() else {
            return Ok(None);
        };
        let (mut sources, mut choice) = (SmallVec::<[Value; 4]>::new(), [ZERO; 4]);
        for (choice, byte) in choice.iter_mut().zip(bytes) {
            let Some((source, position)) = byte else { continue };
            if !sources.contains(&source) {
                sources.push(source);
            }
            *choice = position + if source == sources[0] { 0 } else { 4 };
        }
        let (&[low, high] | &[low @ high], 3..) = (&sources[..], operations) else { return Ok(None) };
        let choice = Source::number(i32::from_le_bytes(choice).into());
        self.push_vector("V_PERM_B32", 1, &[self.half(high, 0), self.half(low, 0), choice]).map(Some)
    }

    /// `None` unless the operation of `value` only moves bytes. `operations` counts those that this stands for.
    fn moved_bytes(&self, value: Value, operations: &mut u32) -> Option<Bytes> {
        let &[a, b] = self.function.operands(value) else { return None };
        let mut count = 1;
        let bytes = match (self.function.op(value), self.function.constant(b)) {
            (Op::Or, None) => {
                let (mut bytes, others) =
                    (self.bytes_of(value, a, &mut count), self.bytes_of(value, b, &mut count));
                for (byte, other) in bytes.iter_mut().zip(others) {
                    if byte.is_some() && other.is_some() {
                        return None;
                    }
                    *byte = byte.or(other);
                }
                bytes
            }
            (Op::And, Some(mask)) if mask.to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xff)) => {
                let bytes = self.bytes_of(value, a, &mut count);
                std::array::from_fn(|at| bytes[at].filter(|_| mask.to_le_bytes()[at] != 0))
            }
            (Op::ShiftLeft, Some(bits @ (8 | 16 | 24))) => {
                let bytes = self.bytes_of(value, a, &mut count);
                std::array::from_fn(|at| bytes[at.checked_sub(bits as usize / 8)?])
            }
            (Op::ShiftRight(Sign::Unsigned), Some(bits @ (8 | 16 | 24))) => {
                let bytes = self.bytes_of(value, a, &mut count);
                std::array::from_fn(|at| *bytes.get(at + bits as usize / 8)?)
            }
            _ => return None,
        };
        *operations += count;
        Some(bytes)
    }

    /// It looks through no `or`, so that a chain of them is not walked again for each link.
    fn bytes_of(&self, user: Value, operand: Value, operations: &mut u32) -> Bytes {
        let possible = self.function.facts(operand).possible.to_le_bytes();
        let own = std::array::from_fn(|at| (possible[at] != 0).then_some((operand, at as u8)));
        let is_absorbed = self.can_absorb(user, operand) && self.function.op(operand) != Op::Or;
        is_absorbed.then(|| self.moved_bytes(operand, operations)).flatten().unwrap_or(own)
    }
}
