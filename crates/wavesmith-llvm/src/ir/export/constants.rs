//! Constants, and the variables whose addresses they take.

use super::exporter::{Exporter, Result, space_of};
use crate::{
    ffi::{Callback, Slice},
    ir::{Linkage, Opcode, Value, Visibility},
};
use llvm_sys::{core::*, prelude::*};
use wavesmith_codegen::{
    Unsupported,
    source::{Leaf, Space, Storage, Variable},
};

/// A larger constant is not copied, but left for LLVM to write.
const LARGEST_COPIED: u64 = 1 << 20;

#[repr(C)]
struct RawIndex {
    value: LLVMValueRef,
    scale: i64,
}

// In `bridge/export.cpp`.
unsafe extern "C" {
    fn wavesmith_constant_data(constant: LLVMValueRef, out: &mut Slice<'_>);
    fn wavesmith_constant_bits(constant: LLVMValueRef, out: &mut u64) -> bool;
    fn wavesmith_element_offset(
        module: LLVMModuleRef,
        value: LLVMValueRef,
        constant: &mut i64,
        receive: Callback<'_, RawIndex>,
    ) -> bool;
}

fn bits_of(constant: Value<'_>) -> Option<u64> {
    let mut bits = 0;
    unsafe { wavesmith_constant_bits(constant.raw, &mut bits) }.then_some(bits)
}

fn member_of(constant: Value<'_>, index: u32) -> Result<Value<'_>> {
    Value::non_null(unsafe { LLVMGetAggregateElement(constant.raw, index) }).ok_or_else(intricate)
}

fn intricate() -> Unsupported {
    Unsupported::has("a constant that is computed from an address")
}

impl<'m> Exporter<'m> {
    /// The constant part of a `getelementptr`. `index` gets each other part, with its scale.
    pub(super) fn element_offset(
        &self,
        element: Value<'m>,
        mut index: impl FnMut(Value<'m>, i64),
    ) -> Result<i64> {
        let (mut constant, mut receive) = (0, |raw: &mut RawIndex| index(Value::new(raw.value), raw.scale));
        let is_plain = unsafe {
            wavesmith_element_offset(self.module.raw, element.raw, &mut constant, Callback::new(&mut receive))
        };
        is_plain.then_some(constant).ok_or_else(|| Unsupported::has("a vector of addresses"))
    }

    pub(super) fn add_constant(&mut self, constant: Value<'m>, leaves: &mut Vec<Leaf>) -> Result<()> {
        if let Some(members) = self.members(constant.ty()) {
            return (0..)
                .zip(members)
                .try_for_each(|(index, _)| self.add_constant(member_of(constant, index)?, leaves));
        }
        leaves.push(self.leaf(constant)?);
        Ok(())
    }

    fn leaf(&mut self, constant: Value<'m>) -> Result<Leaf> {
        if let Some(bits) = bits_of(constant) {
            return Ok(Leaf::Bits(bits));
        }
        if unsafe { LLVMIsUndef(constant.raw) } != 0 {
            return Ok(Leaf::Undefined);
        }
        if constant.is_variable() {
            return Ok(Leaf::Address(self.variable_index(constant)?, 0));
        }
        if unsafe { LLVMIsAConstantExpr(constant.raw) }.is_null() {
            return Err(Unsupported::has("the address of a function or an alias"));
        }
        let operand = Value::new(unsafe { LLVMGetOperand(constant.raw, 0) });
        let (inner, size) = (self.leaf(operand)?, self.module.size_of(constant.ty()));
        let is_as_wide = size == self.module.size_of(operand.ty());
        match (unsafe { LLVMGetConstOpcode(constant.raw) }, inner) {
            (Opcode::LLVMGetElementPtr, Leaf::Address(variable, offset)) => {
                let mut is_constant = true;
                let distance = self.element_offset(constant, |_, _| is_constant = false)?;
                is_constant
                    .then_some(Leaf::Address(variable, offset.wrapping_add(distance)))
                    .ok_or_else(intricate)
            }
            (Opcode::LLVMAddrSpaceCast, Leaf::Bits(0)) if size == 4 && !is_as_wide => {
                Ok(Leaf::Bits(u32::MAX.into()))
            }
            (Opcode::LLVMAddrSpaceCast, Leaf::Address(..)) if size == 8 => Ok(inner),
            (Opcode::LLVMAddrSpaceCast | Opcode::LLVMPtrToInt, _) if is_as_wide => Ok(inner),
            (Opcode::LLVMIntToPtr, Leaf::Bits(_)) => Ok(inner),
            _ => Err(intricate()),
        }
    }

    fn variable_index(&mut self, variable: Value<'m>) -> Result<u32> {
        if let Some(&index) = self.indices.get(&variable) {
            return Ok(index);
        }
        let (of, space) =
            (variable.value_type(), space_of(variable.ty().address_space().unwrap_or_default())?);
        let size = if unsafe { LLVMTypeIsSized(of.raw) } != 0 { self.module.size_of(of) } else { 0 };
        let can_be_replaced =
            matches!(variable.linkage(), Linkage::LLVMWeakAnyLinkage | Linkage::LLVMLinkOnceAnyLinkage);
        let is_fixed =
            variable.is_constant_variable() && !variable.is_externally_initialized() && !can_be_replaced;
        let contents =
            variable.initializer().filter(|_| is_fixed && size <= LARGEST_COPIED).and_then(|initializer| {
                let mut bytes = vec![0; size as usize];
                self.write_bytes(initializer, &mut bytes).map(|()| bytes)
            });
        let has_contents = variable.initializer().is_some_and(|it| unsafe { LLVMIsUndef(it.raw) } == 0);
        let storage = match space {
            Space::Local if variable.is_declaration() && size == 0 => Storage::Dynamic,
            Space::Local if !variable.is_declaration() && !has_contents => Storage::Own,
            Space::Local | Space::Private | Space::Generic => Storage::OutOfReach,
            _ if variable.is_local() && contents.is_some() && variable.section().is_none() => Storage::Own,
            _ if variable.is_declaration() || variable.name().is_empty() => Storage::OutOfReach,
            _ if variable.is_local() || variable.visibility() != Visibility::LLVMDefaultVisibility => {
                Storage::Elsewhere
            }
            _ => Storage::OutOfReach,
        };
        let suffix = if storage == Storage::Elsewhere && variable.is_local() {
            (self.local_suffix)()
        } else {
            String::new()
        };
        let align = match unsafe { LLVMGetAlignment(variable.raw) } {
            0 if size > 0 => self.module.alignment_of(of) as u32,
            stated => stated.max(1),
        };
        let (name, size) = (variable.name().to_owned() + &suffix, u32::try_from(size).unwrap_or(u32::MAX));
        self.exported.variables.push(Variable { name, space, size, align, contents, storage });
        self.variables.push(variable);
        self.indices.insert(variable, self.variables.len() as u32 - 1);
        Ok(self.variables.len() as u32 - 1)
    }

    /// `bytes` start as zeros. `None` if the constant holds an address, or anything else that is not plain bytes.
    fn write_bytes(&self, constant: Value<'m>, bytes: &mut [u8]) -> Option<()> {
        if unsafe { LLVMIsNull(constant.raw) != 0 || LLVMIsUndef(constant.raw) != 0 } {
            return Some(());
        }
        if !unsafe { LLVMIsAConstantDataSequential(constant.raw) }.is_null() {
            let mut data = Slice::new("");
            unsafe { wavesmith_constant_data(constant.raw, &mut data) };
            bytes[..data.bytes().len()].copy_from_slice(data.bytes());
            return Some(());
        }
        let Some(members) = self.members(constant.ty()) else {
            let size = self.module.size_of(constant.ty()) as usize;
            bytes.get_mut(..size)?.copy_from_slice(bits_of(constant)?.to_le_bytes().get(..size)?);
            return Some(());
        };
        (0..).zip(members).try_for_each(|(index, (_, position))| {
            let rest = bytes.get_mut(position as usize / 8..).filter(|_| position % 8 == 0)?;
            self.write_bytes(member_of(constant, index).ok()?, rest)
        })
    }
}
