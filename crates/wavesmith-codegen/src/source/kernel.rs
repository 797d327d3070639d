//! Modules, and what a kernel has besides its code.

use super::{
    function::Function,
    memory::Space,
    types::{Shape, ShapeId},
};
use crate::unsupported::Result;
use wavesmith_object::Value;

#[derive(Debug, Default)]
pub struct Module {
    pub shapes: Vec<Shape>,
    pub functions: Vec<Result<Function>>,
    pub variables: Vec<Variable>,
}

impl Module {
    pub fn shape(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub space: Space,
    pub size: u32,
    pub align: u32,
    /// If it is constant, and holds no address.
    pub contents: Option<Vec<u8>>,
    pub storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In the kernel's own object, or in its LDS.
    Own,
    /// In another object of the same code object.
    Elsewhere,
    /// The LDS that a launch adds.
    Dynamic,
    /// Its address would need more than the linker's help.
    OutOfReach,
}

#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    /// An index into [`Module::functions`].
    pub function: u32,
    pub is_weak: bool,
    /// The symbol's `st_other`.
    pub visibility: u8,
    pub arguments: Vec<Argument>,
    pub required_group_size: Option<[u32; 3]>,
    pub largest_group: u32,
    /// Whether the grid is a whole number of work-groups.
    pub has_uniform_groups: bool,
    /// The fewest waves that a SIMD is to hold.
    pub fewest_waves: u32,
    /// Whether single precision flushes denormals to zero.
    pub flushes_denormals: bool,
    /// Whether a work-group may spread over both compute units of a work-group processor.
    pub wgp_mode: bool,
    pub unrolls_loops: bool,
    /// The entries of its metadata that do not depend on its code, apart from `.args`.
    pub metadata: Vec<(&'static str, Value<'static>)>,
}

#[derive(Debug)]
pub struct Argument {
    pub offset: u32,
    pub size: u32,
    pub align: u32,
    /// The parameter points to the argument.
    pub is_by_reference: bool,
    pub is_restrict: bool,
    /// Of what it points to.
    pub pointee_align: u32,
    /// Its entries in the metadata, apart from the offset and the size.
    pub metadata: Vec<(&'static str, Value<'static>)>,
}

impl Kernel {
    /// The end of the last argument.
    pub fn arguments_size(&self) -> u32 {
        self.arguments.last().map_or(0, |last| last.offset + last.size)
    }
}
