//! Single instructions.

use super::{
    exporter::Result,
    function::{FunctionExporter, operand_at},
};
use crate::{
    ffi::Slice,
    ir::{Linkage, Opcode, Type, TypeKind, Value, raw::enum_attribute_kind},
};
use llvm_sys::{LLVMIntPredicate as Predicate, core::*, prelude::LLVMValueRef};
use wavesmith_codegen::{
    Unsupported,
    source::{Cast, Flags, FloatOperation, Instruction, IntegerOperation, Kind, Operand, Relation, Sign},
};
use wavesmith_object::demangle;

/// Intrinsics that only tell an optimiser something.
const HINTS: [&str; 9] = [
    "lifetime.start",
    "lifetime.end",
    "assume",
    "experimental.noalias.scope.decl",
    "invariant.start",
    "invariant.end",
    "donothing",
    "sideeffect",
    "prefetch",
];

// In `bridge/export.cpp`.
unsafe extern "C" {
    fn wavesmith_intrinsic_name(function: LLVMValueRef, out: &mut Slice<'static>);
    fn wavesmith_allowed_error(value: LLVMValueRef) -> f32;
}

/// The kinds that the opcode alone decides, and whose operands are LLVM's.
fn plain_kind(opcode: Opcode) -> Option<Kind> {
    Some(match opcode {
        Opcode::LLVMAdd => Kind::Integer(IntegerOperation::Add),
        Opcode::LLVMSub => Kind::Integer(IntegerOperation::Subtract),
        Opcode::LLVMMul => Kind::Integer(IntegerOperation::Multiply),
        Opcode::LLVMSDiv => Kind::Integer(IntegerOperation::SignedDivide),
        Opcode::LLVMUDiv => Kind::Integer(IntegerOperation::UnsignedDivide),
        Opcode::LLVMSRem => Kind::Integer(IntegerOperation::SignedRemainder),
        Opcode::LLVMURem => Kind::Integer(IntegerOperation::UnsignedRemainder),
        Opcode::LLVMAnd => Kind::Integer(IntegerOperation::And),
        Opcode::LLVMOr => Kind::Integer(IntegerOperation::Or),
        Opcode::LLVMXor => Kind::Integer(IntegerOperation::Xor),
        Opcode::LLVMShl => Kind::Integer(IntegerOperation::ShiftLeft),
        Opcode::LLVMLShr => Kind::Integer(IntegerOperation::LogicalShiftRight),
        Opcode::LLVMAShr => Kind::Integer(IntegerOperation::ArithmeticShiftRight),
        Opcode::LLVMFAdd => Kind::Float(FloatOperation::Add),
        Opcode::LLVMFSub => Kind::Float(FloatOperation::Subtract),
        Opcode::LLVMFMul => Kind::Float(FloatOperation::Multiply),
        Opcode::LLVMFDiv => Kind::Float(FloatOperation::Divide),
        Opcode::LLVMFNeg => Kind::Float(FloatOperation::Negate),
        Opcode::LLVMTrunc | Opcode::LLVMZExt | Opcode::LLVMPtrToInt | Opcode::LLVMIntToPtr => {
            Kind::Cast(Cast::Resize)
        }
        Opcode::LLVMSExt => Kind::Cast(Cast::SignExtend),
        Opcode::LLVMFPExt | Opcode::LLVMFPTrunc => Kind::Cast(Cast::ResizeFloat),
        Opcode::LLVMFPToSI => Kind::Cast(Cast::FloatToSigned),
        Opcode::LLVMFPToUI => Kind::Cast(Cast::FloatToUnsigned),
        Opcode::LLVMSIToFP => Kind::Cast(Cast::SignedToFloat),
        Opcode::LLVMUIToFP => Kind::Cast(Cast::UnsignedToFloat),
        Opcode::LLVMBitCast => Kind::Cast(Cast::Bits),
        Opcode::LLVMAddrSpaceCast => Kind::Cast(Cast::AddressSpace),
        Opcode::LLVMSelect => Kind::Select,
        Opcode::LLVMFreeze => Kind::Freeze,
        Opcode::LLVMExtractElement => Kind::ExtractElement,
        Opcode::LLVMInsertElement => Kind::InsertElement,
        _ => return None,
    })
}

fn relation_of(comparison: Value<'_>) -> Relation {
    match unsafe { LLVMGetICmpPredicate(comparison.raw) } {
        Predicate::LLVMIntEQ => Relation::Equal,
        Predicate::LLVMIntNE => Relation::NotEqual,
        Predicate::LLVMIntULT => Relation::Less(Sign::Unsigned),
        Predicate::LLVMIntULE => Relation::LessOrEqual(Sign::Unsigned),
        Predicate::LLVMIntUGT => Relation::Greater(Sign::Unsigned),
        Predicate::LLVMIntUGE => Relation::GreaterOrEqual(Sign::Unsigned),
        Predicate::LLVMIntSLT => Relation::Less(Sign::Signed),
        Predicate::LLVMIntSLE => Relation::LessOrEqual(Sign::Signed),
        Predicate::LLVMIntSGT => Relation::Greater(Sign::Signed),
        Predicate::LLVMIntSGE => Relation::GreaterOrEqual(Sign::Signed),
    }
}

fn flags_of(instruction: Value<'_>, opcode: Opcode) -> Flags {
    let raw = instruction.raw;
    if matches!(opcode, Opcode::LLVMAdd | Opcode::LLVMSub | Opcode::LLVMMul | Opcode::LLVMShl) {
        let (signed, unsigned) = unsafe { (LLVMGetNSW(raw) != 0, LLVMGetNUW(raw) != 0) };
        return Flags::NO_SIGNED_WRAP.when(signed) | Flags::NO_UNSIGNED_WRAP.when(unsigned);
    }
    if unsafe { LLVMCanValueUseFastMathFlags(raw) } == 0 {
        return Flags::NONE;
    }
    let (bits, error) = unsafe { (LLVMGetFastMathFlags(raw), wavesmith_allowed_error(raw)) };
    let pairs = [
        (llvm_sys::LLVMFastMathNoNaNs, Flags::NO_NANS),
        (llvm_sys::LLVMFastMathNoSignedZeros, Flags::NO_SIGNED_ZEROS),
        (llvm_sys::LLVMFastMathAllowReciprocal, Flags::RECIPROCAL),
        (llvm_sys::LLVMFastMathAllowContract, Flags::CONTRACT),
        (llvm_sys::LLVMFastMathApproxFunc, Flags::APPROXIMATE),
    ];
    let accuracy = Flags::ONE_ULP.when(error >= 1.0) | Flags::INEXACT.when(error >= 2.5);
    pairs.into_iter().fold(accuracy, |all, (bit, flag)| all | flag.when(bits & bit != 0))
}

impl<'m> FunctionExporter<'_, 'm> {
    /// `None` if it needs no code.
    pub fn instruction(&mut self, instruction: Value<'m>) -> Result<Option<Instruction>> {
        let opcode = instruction.opcode();
        let first = |count: u32| (0..count).map(|index| operand_at(instruction, index));
        let all = || first(unsafe { LLVMGetNumOperands(instruction.raw) } as u32);
        let kind = match opcode {
            Opcode::LLVMPHI => return Ok(None),
            Opcode::LLVMAlloca | Opcode::LLVMAddrSpaceCast if self.promoted(instruction).is_some() => {
                return Ok(None);
            }
            Opcode::LLVMAlloca => return self.with(self.allocation(instruction)?, instruction, []),
            Opcode::LLVMLoad
            | Opcode::LLVMStore
            | Opcode::LLVMAtomicRMW
            | Opcode::LLVMAtomicCmpXchg
            | Opcode::LLVMFence => {
                return self.access(instruction, opcode);
            }
            Opcode::LLVMGetElementPtr => {
                let (mut operands, mut scales) = (vec![operand_at(instruction, 0)], Vec::new());
                let constant = self.exporter.element_offset(instruction, |index, scale| {
                    operands.push(index);
                    scales.push(scale);
                })?;
                return self.with(Kind::Offset { constant, scales: scales.into() }, instruction, operands);
            }
            Opcode::LLVMCall => {
                let Some(kind) = self.call(instruction)? else { return Ok(None) };
                let count = if matches!(kind, Kind::Call(_) | Kind::Intrinsic(_)) {
                    unsafe { LLVMGetNumArgOperands(instruction.raw) }
                } else {
                    3
                };
                return self.with(kind, instruction, first(count));
            }
            Opcode::LLVMOr
                if unsafe { LLVMGetIsDisjoint(instruction.raw) } != 0
                    && instruction.ty().scalar().integer_bits() > Some(16) =>
            {
                let sum = self.with(Kind::Integer(IntegerOperation::Add), instruction, all())?;
                return Ok(sum.map(|sum| Instruction {
                    flags: Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP,
                    ..sum
                }));
            }
            Opcode::LLVMICmp => Kind::Compare(relation_of(instruction)),
            Opcode::LLVMFCmp => Kind::CompareFloats(unsafe { LLVMGetFCmpPredicate(instruction.raw) } as u8),
            Opcode::LLVMExtractValue => Kind::Extract(self.first_leaf(instruction)?),
            Opcode::LLVMInsertValue => Kind::Insert(self.first_leaf(instruction)?),
            Opcode::LLVMShuffleVector => {
                let indices = 0..unsafe { LLVMGetNumMaskElements(instruction.raw) };
                Kind::Shuffle(
                    indices.map(|index| unsafe { LLVMGetMaskValue(instruction.raw, index) }).collect(),
                )
            }
            Opcode::LLVMFRem => return Err(Unsupported::has("an frem")),
            _ => plain_kind(opcode)
                .ok_or_else(|| Unsupported::has(format_args!("an instruction of the kind {opcode:?}")))?,
        };
        self.with(kind, instruction, all())
    }

    /// One with the result and the flags of `instruction`.
    pub fn with(
        &mut self,
        kind: Kind,
        instruction: Value<'m>,
        operands: impl IntoIterator<Item = Value<'m>>,
    ) -> Result<Option<Instruction>> {
        let operands = operands.into_iter().map(|operand| self.operand(operand)).collect::<Result<_>>()?;
        let has_result = instruction.ty().kind() != TypeKind::LLVMVoidTypeKind;
        let result = has_result.then(|| self.operand(instruction)).transpose()?;
        Ok(Some(Instruction { kind, flags: flags_of(instruction, instruction.opcode()), result, operands }))
    }

    pub fn copy(to: Operand, from: Operand) -> Option<Instruction> {
        Some(Instruction {
            kind: Kind::Copy,
            flags: Flags::NONE,
            result: Some(to),
            operands: [from].into_iter().collect(),
        })
    }

    fn allocation(&self, slot: Value<'m>) -> Result<Kind> {
        let of = Type::new(unsafe { LLVMGetAllocatedType(slot.raw) });
        let is_at_start =
            unsafe { LLVMGetInstructionParent(slot.raw) == LLVMGetFirstBasicBlock(slot.owner().raw) };
        let count =
            operand_at(slot, 0).as_integer().filter(|_| is_at_start && slot.ty().address_space() == Some(5));
        let size =
            count.and_then(|count| u32::try_from(count.checked_mul(self.exporter.module.size_of(of))?).ok());
        let size = size.ok_or_else(|| Unsupported::has("a stack whose size is not fixed"))?;
        Ok(Kind::Allocate { size, align: unsafe { LLVMGetAlignment(slot.raw) } })
    }

    /// Of the member that an `extractvalue` or an `insertvalue` names.
    fn first_leaf(&mut self, instruction: Value<'m>) -> Result<u32> {
        let path = unsafe {
            std::slice::from_raw_parts(
                LLVMGetIndices(instruction.raw),
                LLVMGetNumIndices(instruction.raw) as usize,
            )
        };
        let (mut of, mut first) = (operand_at(instruction, 0).ty(), 0);
        for &index in path {
            for (position, (member, _)) in (0..=index).zip(self.exporter.members(of).into_iter().flatten()) {
                let shape = self.exporter.shape(member)?;
                first += if position < index { self.exporter.length(shape) as u32 } else { 0 };
                of = member;
            }
        }
        Ok(first)
    }

    fn call(&mut self, call: Value<'m>) -> Result<Option<Kind>> {
        let callee = Value::new(unsafe { LLVMGetCalledValue(call.raw) }).aliased();
        if let Some(text) = callee.inline_assembly() {
            // Without instructions or results, it only keeps accesses in order.
            let is_empty = text.trim_ascii().is_empty() && call.ty().kind() == TypeKind::LLVMVoidTypeKind;
            return match is_empty {
                true => Ok(Some(Kind::Intrinsic("amdgcn.wave.barrier"))),
                false => Err(Unsupported::has("inline assembly")),
            };
        }
        if !callee.is_function() || callee.value_type().raw != unsafe { LLVMGetCalledFunctionType(call.raw) }
        {
            return Err(Unsupported::has("a call through a pointer"));
        }
        if callee.is_known_intrinsic() {
            let mut name = Slice::new("");
            unsafe { wavesmith_intrinsic_name(callee.raw, &mut name) };
            let name = str::from_utf8(name.bytes()).unwrap_or_default().trim_start_matches("llvm.");
            return Ok((!HINTS.contains(&name))
                .then(|| self.memory_intrinsic(name, call).unwrap_or(Kind::Intrinsic(name))));
        }
        let by_value = enum_attribute_kind("byval");
        let is_copied =
            |index: u32| !unsafe { LLVMGetCallSiteEnumAttribute(call.raw, index + 1, by_value) }.is_null();
        let can_be_replaced =
            matches!(callee.linkage(), Linkage::LLVMWeakAnyLinkage | Linkage::LLVMLinkOnceAnyLinkage);
        let problem = match () {
            _ if callee.is_declaration() || can_be_replaced => "which another object may define",
            _ if unsafe { LLVMIsFunctionVarArg(callee.value_type().raw) } != 0 => {
                "which takes any number of arguments"
            }
            _ if (0..unsafe { LLVMGetNumArgOperands(call.raw) }).any(is_copied) => {
                "which takes an argument on the stack"
            }
            _ => return Ok(Some(Kind::Call(self.exporter.function_index(callee)))),
        };
        Err(Unsupported::has(format_args!("a call of {}, {problem}", demangle(callee.name()))))
    }
}
