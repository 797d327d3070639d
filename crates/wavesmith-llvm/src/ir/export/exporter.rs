//! What all functions of a module share: types, variables, and the list of functions.

use crate::ir::{Module, Type, TypeKind, Value};
use foldhash::HashMap;
use llvm_sys::{
    core::*,
    prelude::LLVMTypeRef,
    target::{LLVMGetModuleDataLayout, LLVMOffsetOfElement},
};
use wavesmith_codegen::{
    Unsupported,
    source::{self, Scalar, Shape, ShapeId, Space},
};

pub type Result<T> = std::result::Result<T, Unsupported>;

/// A larger value belongs in memory.
const MOST_LEAVES: usize = 1024;

pub struct Exporter<'m> {
    pub(super) module: &'m Module<'m>,
    pub(super) exported: source::Module,
    shapes: HashMap<LLVMTypeRef, Result<ShapeId>>,
    /// The index of each function and variable that has been met.
    pub(super) indices: HashMap<Value<'m>, u32>,
    /// The functions that have been met. Those beyond the exported ones are still to do.
    functions: Vec<Value<'m>>,
    pub(super) variables: Vec<Value<'m>>,
    /// Makes the name of a file's own variable unique, should it have to be seen from another object.
    pub(super) local_suffix: &'m dyn Fn() -> String,
}

pub fn space_of(number: u32) -> Result<Space> {
    Ok(match number {
        0 => Space::Generic,
        1 => Space::Global,
        3 => Space::Local,
        4 => Space::Constant,
        5 => Space::Private,
        _ => return Err(Unsupported::has(format_args!("a pointer to address space {number}"))),
    })
}

impl<'m> Exporter<'m> {
    pub fn new(module: &'m Module<'m>, local_suffix: &'m dyn Fn() -> String) -> Self {
        let (exported, shapes, indices, functions, variables) = Default::default();
        Self { module, exported, shapes, indices, functions, variables, local_suffix }
    }

    /// The module, with every function that the kernels so far can call, and LLVM's variable for each of its own.
    pub fn finish(mut self) -> (source::Module, Vec<Value<'m>>) {
        while let Some(&function) = self.functions.get(self.exported.functions.len()) {
            let exported = self.function(function);
            self.exported.functions.push(exported);
        }
        (self.exported, self.variables)
    }

    pub(super) fn function_index(&mut self, function: Value<'m>) -> u32 {
        *self.indices.entry(function).or_insert_with(|| {
            self.functions.push(function);
            self.functions.len() as u32 - 1
        })
    }

    pub(super) fn shape(&mut self, of: Type<'m>) -> Result<ShapeId> {
        if let Some(known) = self.shapes.get(&of.raw) {
            return known.clone();
        }
        let mut shape = Shape::default();
        let id = self.add_leaves(of, 0, &mut shape).map(|()| {
            self.exported.shapes.push(shape);
            ShapeId(self.exported.shapes.len() as u32 - 1)
        });
        self.shapes.insert(of.raw, id.clone());
        id
    }

    pub(super) fn length(&self, shape: ShapeId) -> usize {
        self.exported.shape(shape).leaves.len()
    }

    /// The members of a vector, an array or a structure, each with its offset in bits.
    pub(super) fn members(&self, of: Type<'m>) -> Option<impl Iterator<Item = (Type<'m>, u64)> + use<'m>> {
        let (module, kind) = (self.module, of.kind());
        let count = match kind {
            TypeKind::LLVMVectorTypeKind => of.lanes()?.into(),
            TypeKind::LLVMArrayTypeKind => unsafe { LLVMGetArrayLength2(of.raw) },
            TypeKind::LLVMStructTypeKind => unsafe { LLVMCountStructElementTypes(of.raw) }.into(),
            _ => return None,
        };
        Some((0..count).map(move |index| {
            if kind == TypeKind::LLVMStructTypeKind {
                let offset =
                    unsafe { LLVMOffsetOfElement(LLVMGetModuleDataLayout(module.raw), of.raw, index as u32) };
                return (Type::new(unsafe { LLVMStructGetTypeAtIndex(of.raw, index as u32) }), 8 * offset);
            }
            let element = Type::new(unsafe { LLVMGetElementType(of.raw) });
            let packed = element.integer_bits().filter(|_| kind == TypeKind::LLVMVectorTypeKind);
            (element, index * packed.map_or_else(|| 8 * module.size_of(element), u64::from))
        }))
    }

    fn add_leaves(&self, of: Type<'m>, position: u64, shape: &mut Shape) -> Result<()> {
        if let Some(mut members) = self.members(of) {
            return members
                .try_for_each(|(member, offset)| self.add_leaves(member, position + offset, shape));
        }
        let scalar = match (of.kind(), of.integer_bits(), of.address_space()) {
            _ if shape.leaves.len() == MOST_LEAVES => return Err(Unsupported::has("a very large value")),
            (_, Some(bits @ ..=64), _) => Scalar::Integer(bits as u8),
            (_, Some(bits), _) => return Err(Unsupported::has(format_args!("an integer of {bits} bits"))),
            (_, _, Some(space)) => Scalar::Pointer(space_of(space)?),
            (TypeKind::LLVMHalfTypeKind, ..) => Scalar::Half,
            (TypeKind::LLVMBFloatTypeKind, ..) => Scalar::BFloat,
            (TypeKind::LLVMFloatTypeKind, ..) => Scalar::Float,
            (TypeKind::LLVMDoubleTypeKind, ..) => Scalar::Double,
            _ => return Err(Unsupported::has("a value that is no number or pointer of up to 64 bits")),
        };
        shape.leaves.push((scalar, position as u32));
        Ok(())
    }
}
