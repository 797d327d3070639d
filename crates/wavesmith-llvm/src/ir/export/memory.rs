//! Accesses to memory, and fences.

use super::{
    exporter::Result,
    function::{FunctionExporter, operand_at},
};
use crate::{
    ffi::Slice,
    ir::{AtomicOperation as Llvm, Opcode, Value},
};
use llvm_sys::{LLVMAtomicOrdering, core::*, prelude::LLVMValueRef};
use wavesmith_codegen::{
    Unsupported,
    source::{AtomicOperation, Fence, Instruction, Kind, MemoryAccess, Ordering, Scope},
};

// The numbers of two kinds of metadata, which LLVM keeps fixed.
const INVARIANT_LOAD: u32 = 6;
const NON_TEMPORAL: u32 = 9;

// In `bridge/export.cpp`.
unsafe extern "C" {
    fn wavesmith_fences_only_lds(fence: LLVMValueRef) -> bool;
    fn wavesmith_scope_name(atomic: LLVMValueRef, out: &mut Slice<'_>);
}

fn ordering_of(ordering: LLVMAtomicOrdering) -> Option<Ordering> {
    Some(match ordering {
        LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic => return None,
        LLVMAtomicOrdering::LLVMAtomicOrderingAcquire => Ordering::Acquire,
        LLVMAtomicOrdering::LLVMAtomicOrderingRelease => Ordering::Release,
        LLVMAtomicOrdering::LLVMAtomicOrderingAcquireRelease => Ordering::AcquireRelease,
        LLVMAtomicOrdering::LLVMAtomicOrderingSequentiallyConsistent => Ordering::Sequential,
        _ => Ordering::Relaxed,
    })
}

/// One that orders a single address space is taken to order all.
fn scope_of(atomic: Value<'_>) -> Result<Scope> {
    let mut name = Slice::new("");
    unsafe { wavesmith_scope_name(atomic.raw, &mut name) };
    Ok(match name.text().trim_end_matches("one-as").trim_end_matches('-') {
        "singlethread" | "wavefront" => Scope::Wave,
        "workgroup" => Scope::Group,
        "agent" => Scope::Agent,
        "" => Scope::System,
        other => return Err(Unsupported::has(format_args!("an atomic with the scope '{other}'"))),
    })
}

fn operation_of(atomic: Value<'_>) -> Result<AtomicOperation> {
    Ok(match atomic.atomic_operation() {
        Llvm::LLVMAtomicRMWBinOpXchg => AtomicOperation::Exchange,
        Llvm::LLVMAtomicRMWBinOpAdd => AtomicOperation::Add,
        Llvm::LLVMAtomicRMWBinOpSub => AtomicOperation::Subtract,
        Llvm::LLVMAtomicRMWBinOpAnd => AtomicOperation::And,
        Llvm::LLVMAtomicRMWBinOpNand => AtomicOperation::Nand,
        Llvm::LLVMAtomicRMWBinOpOr => AtomicOperation::Or,
        Llvm::LLVMAtomicRMWBinOpXor => AtomicOperation::Xor,
        Llvm::LLVMAtomicRMWBinOpMin => AtomicOperation::SignedMin,
        Llvm::LLVMAtomicRMWBinOpMax => AtomicOperation::SignedMax,
        Llvm::LLVMAtomicRMWBinOpUMin => AtomicOperation::UnsignedMin,
        Llvm::LLVMAtomicRMWBinOpUMax => AtomicOperation::UnsignedMax,
        Llvm::LLVMAtomicRMWBinOpUIncWrap => AtomicOperation::Increment,
        Llvm::LLVMAtomicRMWBinOpUDecWrap => AtomicOperation::Decrement,
        Llvm::LLVMAtomicRMWBinOpFAdd => AtomicOperation::FloatAdd,
        Llvm::LLVMAtomicRMWBinOpFSub => AtomicOperation::FloatSubtract,
        Llvm::LLVMAtomicRMWBinOpFMin => AtomicOperation::FloatMin,
        Llvm::LLVMAtomicRMWBinOpFMax => AtomicOperation::FloatMax,
        _ => return Err(Unsupported::has("a rare kind of atomic")),
    })
}

fn aligned(bytes: u64) -> MemoryAccess {
    MemoryAccess { align: bytes.clamp(1, 128) as u8, ..MemoryAccess::default() }
}

fn access_of(instruction: Value<'_>, opcode: Opcode) -> Result<MemoryAccess> {
    let raw = instruction.raw;
    let ordering = if opcode == Opcode::LLVMAtomicCmpXchg {
        let (success, failure) = unsafe {
            (ordering_of(LLVMGetCmpXchgSuccessOrdering(raw)), ordering_of(LLVMGetCmpXchgFailureOrdering(raw)))
        };
        match (success, failure) {
            (Some(Ordering::Release), Some(Ordering::Acquire)) => Some(Ordering::AcquireRelease),
            (Some(Ordering::Relaxed), _) | (_, Some(Ordering::Sequential)) => failure,
            _ => success,
        }
    } else {
        ordering_of(unsafe { LLVMGetOrdering(raw) })
    };
    let has = |name: &str| opcode == Opcode::LLVMAtomicRMW && instruction.metadata(name).is_some();
    Ok(MemoryAccess {
        is_volatile: unsafe { LLVMGetVolatile(raw) } != 0,
        is_non_temporal: !unsafe { LLVMGetMetadata(raw, NON_TEMPORAL) }.is_null(),
        is_invariant: !unsafe { LLVMGetMetadata(raw, INVARIANT_LOAD) }.is_null(),
        atomic: ordering.map(|ordering| Ok((ordering, scope_of(instruction)?))).transpose()?,
        is_coarse_grained: has("amdgpu.no.fine.grained.memory"),
        is_on_device: has("amdgpu.no.remote.memory"),
        may_flush: has("amdgpu.ignore.denormal.mode"),
        ..aligned(unsafe { LLVMGetAlignment(raw) }.into())
    })
}

impl<'m> FunctionExporter<'_, 'm> {
    pub fn access(&mut self, instruction: Value<'m>, opcode: Opcode) -> Result<Option<Instruction>> {
        if opcode == Opcode::LLVMFence {
            let ordering =
                ordering_of(unsafe { LLVMGetOrdering(instruction.raw) }).unwrap_or(Ordering::Sequential);
            let orders_global = !unsafe { wavesmith_fences_only_lds(instruction.raw) };
            return self.with(
                Kind::Fence(Fence { ordering, scope: scope_of(instruction)?, orders_global }),
                instruction,
                [],
            );
        }
        let at = |index| operand_at(instruction, index);
        match (opcode, self.promoted(at(u32::from(opcode == Opcode::LLVMStore)))) {
            (Opcode::LLVMLoad, Some(variable)) => {
                return Ok(Self::copy(self.operand(instruction)?, variable));
            }
            (Opcode::LLVMStore, Some(variable)) => return Ok(Self::copy(variable, self.operand(at(0))?)),
            _ => {}
        }
        let how = access_of(instruction, opcode)?;
        match opcode {
            Opcode::LLVMLoad => self.with(Kind::Load(how), instruction, [at(0)]),
            Opcode::LLVMStore => self.with(Kind::Store(how), instruction, [at(1), at(0)]),
            Opcode::LLVMAtomicRMW => {
                self.with(Kind::Atomic(operation_of(instruction)?, how), instruction, [at(0), at(1)])
            }
            _ => self.with(
                Kind::Atomic(AtomicOperation::CompareExchange, how),
                instruction,
                [at(0), at(2), at(1)],
            ),
        }
    }

    /// For `memcpy` and its like, whose first three arguments are the operands.
    pub fn memory_intrinsic(&self, name: &str, call: Value<'m>) -> Option<Kind> {
        let access = |argument| MemoryAccess {
            is_volatile: operand_at(call, 3).as_integer() != Some(0),
            ..aligned(call.argument_alignment(argument).unwrap_or(1))
        };
        match name {
            "memcpy" | "memcpy.inline" | "memmove" => {
                Some(Kind::CopyMemory { to: access(0), from: access(1), may_overlap: name == "memmove" })
            }
            "memset" | "memset.inline" => Some(Kind::FillMemory(access(0))),
            _ => None,
        }
    }
}
