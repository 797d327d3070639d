//! A function's blocks and locals.

use super::exporter::{Exporter, Result};
use crate::ir::{Opcode, Type, TypeKind, Value, raw::walk};
use foldhash::HashMap;
use llvm_sys::{core::*, prelude::*};
use wavesmith_codegen::{
    Unsupported,
    source::{
        Block, Edge, Flags, Function, Instruction, Kind, Local, LoopHints, Operand, Place, ShapeId,
        Terminator, Unroll,
    },
};

/// An `alloca` of more scalars than this is left for the optimiser to split.
const LARGEST_PROMOTED: usize = 32;

#[repr(C)]
#[derive(Default)]
struct RawLoopHints {
    must_progress: bool,
    disables_unrolling: bool,
    asks_for_unrolling: bool,
    count: u32,
}

// In `bridge/export.cpp`.
unsafe extern "C" {
    fn wavesmith_loop_hints(branch: LLVMValueRef, out: &mut RawLoopHints) -> bool;
}

#[derive(Clone, Copy)]
struct Known {
    operand: Operand,
    /// The only block that has needed it so far.
    block: Option<LLVMBasicBlockRef>,
    /// It is the address of a variable, and `operand` is the variable.
    is_promoted: bool,
}

pub struct FunctionExporter<'e, 'm> {
    pub exporter: &'e mut Exporter<'m>,
    function: Function,
    values: HashMap<Value<'m>, Known>,
    blocks: HashMap<LLVMBasicBlockRef, u32>,
    block: LLVMBasicBlockRef,
}

pub fn operand_at(value: Value<'_>, index: u32) -> Value<'_> {
    Value::new(unsafe { LLVMGetOperand(value.raw, index) })
}

fn instructions_of<'m>(block: LLVMBasicBlockRef) -> impl Iterator<Item = Value<'m>> {
    walk(unsafe { LLVMGetFirstInstruction(block) }, LLVMGetNextInstruction).map(Value::new)
}

pub fn is_lifetime_mark(instruction: Value<'_>) -> bool {
    instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime."))
}

/// Whether `address` is only loaded from and stored to as a whole. `addresses` gets it and its casts.
fn is_plain_variable<'m>(address: Value<'m>, of: Type<'m>, addresses: &mut Vec<Value<'m>>) -> bool {
    addresses.push(address);
    let is_plain = |access: Value<'m>| unsafe { LLVMGetVolatile(access.raw) == 0 };
    address.users().all(|user| match user.opcode() {
        Opcode::LLVMLoad => user.ty() == of && is_plain(user),
        Opcode::LLVMStore => {
            operand_at(user, 0) != address && operand_at(user, 0).ty() == of && is_plain(user)
        }
        Opcode::LLVMAddrSpaceCast => is_plain_variable(user, of, addresses),
        _ => is_lifetime_mark(user),
    })
}

impl<'m> Exporter<'m> {
    pub(super) fn function(&mut self, function: Value<'m>) -> Result<Function> {
        let blocks: Vec<_> =
            walk(unsafe { LLVMGetFirstBasicBlock(function.raw) }, LLVMGetNextBasicBlock).collect();
        let mut it = FunctionExporter {
            exporter: self,
            function: Function { name: function.name().into(), ..Function::default() },
            values: HashMap::default(),
            blocks: blocks.iter().copied().zip(0..).collect(),
            block: blocks[0],
        };
        for parameter in walk(unsafe { LLVMGetFirstParam(function.raw) }, LLVMGetNextParam) {
            let operand = it.operand(Value::new(parameter))?;
            it.function.parameters.push(operand);
        }
        let result = function.value_type().result();
        if result.kind() != TypeKind::LLVMVoidTypeKind {
            let shape = it.exporter.shape(result)?;
            it.function.result = Some(it.new_local(shape, true, true));
        }
        it.promote_variables();
        for block in blocks {
            it.block = block;
            let exported = it.block()?;
            it.function.blocks.push(exported);
        }
        Ok(it.function)
    }
}

impl<'m> FunctionExporter<'_, 'm> {
    fn new_local(&mut self, shape: ShapeId, is_shared: bool, is_mutable: bool) -> Operand {
        let first = self.function.locals.len() as u32;
        let leaves = &self.exporter.exported.shape(shape).leaves;
        self.function.locals.extend(leaves.iter().map(|&(scalar, _)| Local {
            scalar,
            is_shared,
            is_mutable,
        }));
        Operand { shape, place: Place::Local(first) }
    }

    fn share(&mut self, operand: Operand) {
        if let Place::Local(first) = operand.place {
            let locals = &mut self.function.locals[first as usize..][..self.exporter.length(operand.shape)];
            locals.iter_mut().for_each(|local| local.is_shared = true);
        }
    }

    fn promote_variables(&mut self) {
        let mut addresses = Vec::new();
        for slot in instructions_of(self.block).filter(|it| it.opcode() == Opcode::LLVMAlloca) {
            let of = Type::new(unsafe { LLVMGetAllocatedType(slot.raw) });
            addresses.clear();
            if operand_at(slot, 0).as_integer() == Some(1)
                && is_plain_variable(slot, of, &mut addresses)
                && let Ok(shape) = self.exporter.shape(of)
                && self.exporter.length(shape) <= LARGEST_PROMOTED
            {
                let known =
                    Known { operand: self.new_local(shape, true, true), block: None, is_promoted: true };
                self.values.extend(addresses.iter().map(|&address| (address, known)));
            }
        }
    }

    /// The variable that `address` stands for, if it has become one.
    pub fn promoted(&self, address: Value<'m>) -> Option<Operand> {
        self.values.get(&address).filter(|known| known.is_promoted).map(|known| known.operand)
    }

    /// For a value that is read or assigned in the present block.
    pub fn operand(&mut self, value: Value<'m>) -> Result<Operand> {
        if let Some(known) = self.values.get_mut(&value) {
            let operand = known.operand;
            if known.block.take_if(|block| *block != self.block).is_some() {
                self.share(operand);
            }
            return Ok(operand);
        }
        let shape = self.exporter.shape(value.ty())?;
        let operand = if unsafe { LLVMIsConstant(value.raw) } != 0 {
            let first = self.function.constants.len() as u32;
            self.exporter.add_constant(value, &mut self.function.constants)?;
            Operand { shape, place: Place::Constant(first) }
        } else {
            let is_phi = !unsafe { LLVMIsAPHINode(value.raw) }.is_null();
            self.new_local(shape, is_phi, is_phi)
        };
        self.values.insert(value, Known { operand, block: Some(self.block), is_promoted: false });
        Ok(operand)
    }

    fn block(&mut self) -> Result<Block> {
        let (mut block, last) =
            (Block::default(), Value::new(unsafe { LLVMGetBasicBlockTerminator(self.block) }));
        for instruction in instructions_of(self.block).take_while(|&it| it != last) {
            match self.instruction(instruction) {
                Ok(exported) => block.instructions.extend(exported),
                Err(reason) => {
                    let kind = Kind::Unsupported(reason);
                    block.instructions.push(Instruction {
                        kind,
                        flags: Flags::NONE,
                        result: None,
                        operands: Default::default(),
                    });
                }
            }
        }
        let successor = |index: u32| unsafe { LLVMGetSuccessor(last.raw, index) };
        block.terminator = match last.opcode() {
            Opcode::LLVMBr if unsafe { LLVMIsConditional(last.raw) } == 0 => {
                Terminator::Jump(self.edge(successor(0))?)
            }
            Opcode::LLVMBr => Terminator::Branch(
                self.operand(operand_at(last, 0))?,
                self.edge(successor(0))?,
                self.edge(successor(1))?,
            ),
            Opcode::LLVMSwitch => {
                let (value, mut cases) = (self.operand(operand_at(last, 0))?, Vec::new());
                for index in 1..unsafe { LLVMGetNumSuccessors(last.raw) } {
                    let case = Value::new(unsafe { LLVMGetSwitchCaseValue(last.raw, index) });
                    cases.push((case.as_integer().unwrap_or_default(), self.edge(successor(index))?));
                }
                // Each case becomes a block of its own, which may end up outside a loop that this one is in.
                let default = self.edge(successor(0))?;
                let edges = cases.iter().map(|(_, edge)| edge).chain([&default]);
                edges.flat_map(|edge| &edge.moves).for_each(|&(_, source)| self.share(source));
                self.share(value);
                Terminator::Switch(value, cases, default)
            }
            Opcode::LLVMRet => {
                if let result @ Some(_) = self.function.result {
                    let operands = [self.operand(operand_at(last, 0))?].into_iter().collect();
                    block.instructions.push(Instruction {
                        kind: Kind::Copy,
                        flags: Flags::NONE,
                        result,
                        operands,
                    });
                }
                Terminator::Return
            }
            Opcode::LLVMUnreachable => Terminator::Unreachable,
            _ => return Err(Unsupported::has("exceptions or a computed jump")),
        };
        block.hints = hints_of(last);
        Ok(block)
    }

    fn edge(&mut self, target: LLVMBasicBlockRef) -> Result<Edge> {
        let mut moves = Vec::new();
        for phi in instructions_of(target).take_while(|it| it.opcode() == Opcode::LLVMPHI) {
            let count = unsafe { LLVMCountIncoming(phi.raw) };
            let index =
                (0..count).find(|&index| unsafe { LLVMGetIncomingBlock(phi.raw, index) } == self.block);
            let value =
                Value::new(unsafe { LLVMGetIncomingValue(phi.raw, index.expect("a phi covers every edge")) });
            moves.push((self.operand(phi)?, self.operand(value)?));
        }
        Ok(Edge { target: self.blocks[&target], moves })
    }
}

fn hints_of(branch: Value<'_>) -> Option<LoopHints> {
    let mut raw = RawLoopHints::default();
    unsafe { wavesmith_loop_hints(branch.raw, &mut raw) }.then(|| {
        let unroll = match raw.count {
            _ if raw.disables_unrolling => Unroll::Never,
            0 if raw.asks_for_unrolling => Unroll::Fully,
            0 => Unroll::IfSmall,
            count => Unroll::Times(count),
        };
        LoopHints { unroll, must_progress: raw.must_progress }
    })
}
