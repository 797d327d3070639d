//! Loads, stores and atomics.

use super::selector::Selector;
use crate::{
    ir::{Access, Op, Value},
    machine::{Bank, Instruction, Operand, Spaces, Virtual},
    source::{AtomicOperation as Operation, Space},
    unsupported::Result,
};
use wavesmith_isa::Role;

/// What an atomic is called for global memory and for LDS, and the letter of its type there.
fn atomic_names(operation: Operation) -> (&'static str, &'static str, char) {
    match operation {
        Operation::Exchange => ("SWAP", "WRXCHG", 'B'),
        Operation::CompareExchange => ("CMPSWAP", "CMPST", 'B'),
        Operation::Add => ("ADD", "ADD", 'U'),
        Operation::Subtract => ("SUB", "SUB", 'U'),
        Operation::And => ("AND", "AND", 'B'),
        Operation::Or => ("OR", "OR", 'B'),
        Operation::Xor => ("XOR", "XOR", 'B'),
        Operation::SignedMin => ("SMIN", "MIN", 'I'),
        Operation::SignedMax => ("SMAX", "MAX", 'I'),
        Operation::UnsignedMin => ("UMIN", "MIN", 'U'),
        Operation::UnsignedMax => ("UMAX", "MAX", 'U'),
        Operation::Increment => ("INC", "INC", 'U'),
        Operation::Decrement => ("DEC", "DEC", 'U'),
        Operation::FloatAdd => ("ADD", "ADD", 'F'),
        _ => unreachable!("{operation:?} has become a loop"),
    }
}

fn spaces_of(space: Space) -> Spaces {
    match space {
        Space::Generic => Spaces::ALL,
        Space::Global | Space::Constant => Spaces::GLOBAL,
        Space::Local => Spaces::LDS,
        Space::Private => Spaces::PRIVATE,
    }
}

/// One access that is being selected.
struct Request<'a> {
    op: Op,
    access: Access,
    data: &'a [Value],
    has_result: bool,
    is_signed: bool,
}

impl Selector<'_> {
    /// `may_change` if the kernel may write the memory later.
    pub fn scalar_load(
        &mut self,
        base: Virtual,
        offset: i32,
        dwords: u8,
        may_change: bool,
    ) -> Result<Virtual> {
        let name = [
            "S_LOAD_DWORD_IMM",
            "S_LOAD_DWORDX2_IMM",
            "S_LOAD_DWORDX4_IMM",
            "S_LOAD_DWORDX8_IMM",
            "S_LOAD_DWORDX16_IMM",
        ];
        let result = self.program.new_register(Bank::Scalar, dwords);
        let load =
            self.machine(name[dwords.ilog2() as usize])?.result(Role::Sdst, result).with(Role::Sbase, base);
        let (reads, clobbers_early) =
            (if may_change { Spaces::GLOBAL } else { Spaces::NONE }, self.context.may_replay());
        self.push(Instruction { reads, clobbers_early, ..load.field(Role::Offset, offset) });
        Ok(result)
    }

    pub fn access(&mut self, value: Value) -> Result {
        let (op, operands) = (self.function.op(value), self.function.operands(value));
        let access = op.access().expect("it is an access");
        if access.is_scalar {
            let base = self.in_sgprs(&operands[..1]);
            let loaded = self.scalar_load(base, access.offset, access.size / 4, !access.how.is_invariant)?;
            self.bind(value, loaded);
            return Ok(());
        }
        let has_result = match op {
            Op::Atomic(Operation::Exchange, _) if access.space == Space::Local => true,
            Op::Atomic(..) => self.usage.count(value) > 1,
            _ => matches!(op, Op::Load(_)),
        };
        let request = Request {
            op,
            access,
            data: &operands[2..],
            has_result,
            is_signed: self.signed_loads.contains(&value),
        };
        self.order_before(op, access)?;
        let mut instruction = match access.space {
            Space::Local => self.lds_access(&request, operands[0])?,
            _ => self.vector_access(&request, operands[0], operands[1])?,
        };
        if has_result {
            let has_vdst = instruction.mnemonic().is_some_and(|mnemonic| mnemonic.long.has(Role::Vdst));
            instruction = instruction
                .result(if has_vdst { Role::Vdst } else { Role::Vdata }, self.define(value, Bank::Vector));
        }
        match op {
            _ if !access.how.is_plain() => instruction.writes = Spaces::ALL,
            Op::Load(_) if access.how.is_invariant => {}
            Op::Load(_) => instruction.reads = spaces_of(access.space),
            _ => instruction.writes = spaces_of(access.space),
        }
        self.push(instruction);
        self.order_after(op, access)
    }

    fn vector_access(
        &mut self,
        request: &Request<'_>,
        base: Value,
        lane_offset: Value,
    ) -> Result<Instruction> {
        let Request { op, access, data, has_result, is_signed } = *request;
        let has_scalar_base =
            matches!(access.space, Space::Global | Space::Constant) && !self.uniformity.is_divergent(base);
        let (family, form) = match access.space {
            Space::Generic => ("FLAT", ""),
            Space::Private if self.scratch.is_some() => ("BUFFER", "_OFFEN"),
            Space::Private => ("SCRATCH", ""),
            _ => ("GLOBAL", if has_scalar_base { "_SADDR" } else { "" }),
        };
        let width = match access.size {
            1 => "BYTE",
            2 => "SHORT",
            size => ["DWORD", "DWORDX2", "DWORDX3", "DWORDX4"][usize::from(size / 4 - 1)],
        };
        let name = match op {
            Op::Atomic(operation, _) => {
                let (stem, _, letter) = atomic_names(operation);
                let width = [["", "_X2"], ["_F32", "_F64"]][usize::from(letter == 'F')]
                    [usize::from(access.size == 8)];
                [family, "_ATOMIC_", stem, width, form, if has_result { "_RTN" } else { "" }].concat()
            }
            Op::Load(_) if access.size < 4 => {
                [family, if is_signed { "_LOAD_S" } else { "_LOAD_U" }, width, form].concat()
            }
            _ => [family, if has_result { "_LOAD_" } else { "_STORE_" }, width, form].concat(),
        };
        let policy = self.cache_policy(op, access, has_result);
        let mut instruction =
            self.machine(&name)?.field(Role::Offset, access.offset).field(Role::CachePolicy, policy);
        if has_scalar_base {
            instruction = instruction
                .with(Role::Saddr, self.in_sgprs(&[base]))
                .with(Role::Vaddr, self.in_vgprs(&[lane_offset]));
        } else {
            assert_eq!(
                self.function.constant(lane_offset),
                Some(0),
                "a divergent base has no offset of its own"
            );
            instruction = instruction.with(Role::Vaddr, self.in_vgprs(&[base]));
        }
        if let Some(descriptor) = self.scratch.filter(|_| access.space == Space::Private) {
            instruction =
                instruction.with(Role::Resource, descriptor).with(Role::Soffset, Operand::Immediate(0));
        }
        Ok(if data.is_empty() { instruction } else { instruction.with(Role::Vdata, self.in_vgprs(data)) })
    }

    fn lds_access(&mut self, request: &Request<'_>, address: Value) -> Result<Instruction> {
        let Request { op, mut access, data, has_result, is_signed } = *request;
        let (verb, bits) = (if has_result { "READ" } else { "WRITE" }, 8 * u32::from(access.size));
        if access.size == 8 && access.stride == 0 && access.how.align == 4 && access.how.atomic.is_none() {
            access.stride = 4;
        }
        let (instruction, first, second) = match op {
            Op::Atomic(operation, _) => {
                let (_, stem, letter) = atomic_names(operation);
                // gfx11 renamed the instruction, and exchanged its operands.
                let takes_new_first =
                    operation == Operation::CompareExchange && self.context.table.has("DS_CMPSTORE_B32");
                let (stem, returns) =
                    (if takes_new_first { "CMPSTORE" } else { stem }, if has_result { "_RTN" } else { "" });
                let instruction = self
                    .machine(&format!("DS_{stem}{returns}_{letter}{bits}"))?
                    .field(Role::Offset, access.offset);
                let (new, expected) = data.split_at(1);
                if expected.is_empty() || takes_new_first {
                    (instruction, new, expected)
                } else {
                    (instruction, expected, new)
                }
            }
            _ if access.stride != 0 => {
                let (element, offsets) =
                    (i32::from(access.size / 2), [access.offset, access.offset + i32::from(access.stride)]);
                let (form, unit) =
                    if offsets[1] < 256 * element { ("2", element) } else { ("2ST64", 64 * element) };
                let instruction = self.machine(&format!("DS_{verb}{form}_B{}", bits / 2))?;
                let (first, second) = data.split_at(data.len() / 2);
                (
                    instruction
                        .field(Role::Offset0, offsets[0] / unit)
                        .field(Role::Offset1, offsets[1] / unit),
                    first,
                    second,
                )
            }
            _ => {
                let letter = if has_result && bits < 32 { if is_signed { 'I' } else { 'U' } } else { 'B' };
                (
                    self.machine(&format!("DS_{verb}_{letter}{bits}"))?.field(Role::Offset, access.offset),
                    data,
                    &data[..0],
                )
            }
        };
        let operands = [(Role::Vaddr, &[address][..]), (Role::Vdata, first), (Role::Data1, second)];
        Ok(operands
            .into_iter()
            .filter(|(_, values)| !values.is_empty())
            .fold(instruction, |it, (role, values)| it.with(role, self.in_vgprs(values))))
    }
}
