//! The meaning of instructions.
//!
//! An instruction is translated once, when a wave first reaches it, into a closure that holds its
//! checked operands. Generations differ in names and in a few rules, which are settled here, so the
//! closures are shared by all of them.

mod control;
mod memory;
mod operands;
mod scalar;
mod vector;

use crate::{
    memory::{AddressSpace, Window},
    program::Code,
    simd::with_vectors_by_ref,
    stop::{Cause, Step},
    wave::{Machine, Wave},
};
pub use memory::Resource;
use operands::Instruction;

/// What a wave can reach beyond its own registers and scratch.
pub struct World<'a, 'm> {
    pub global: &'a AddressSpace<'m>,
    pub lds: Window<'a>,
    pub code: &'a Code,
}

/// An instruction, ready to execute.
pub type Op = Box<dyn Fn(&World, &mut Wave) -> Step + Send + Sync>;

type Translation = Result<Op, Cause>;

/// Translates the instruction at `index`. One that cannot run becomes an operation that faults.
pub fn translate(code: &Code, index: usize, machine: &Machine) -> Op {
    let translation = Instruction::new(code, index, machine).and_then(|instruction| {
        match instruction.name.split_once('_').unwrap_or_default() {
            ("s", name) => scalar::translate(&instruction, name),
            ("v", name) => vector::translate(&instruction, name),
            (family, name) => memory::translate(&instruction, family, name),
        }
    });
    translation.unwrap_or_else(|cause| Box::new(move |_, _| Err(cause.clone().into())))
}

/// An operation that may stop the wave.
fn op(body: impl Fn(&World, &mut Wave) -> Step + Send + Sync + 'static) -> Translation {
    Ok(Box::new(body))
}

/// An operation on registers alone.
fn register_op(body: impl Fn(&mut Wave) + Send + Sync + 'static) -> Translation {
    op(move |_, wave| {
        body(wave);
        Ok(())
    })
}

/// An operation whose `#[inline(always)]` body is compiled for the host's vector instructions.
fn vector_op(body: impl Fn(&World, &mut Wave) -> Step + Send + Sync + 'static) -> Translation {
    op(move |world, wave| with_vectors_by_ref(world, wave, &body))
}

/// An instruction that matters only to timing, or to hardware that is not modelled.
fn no_effect() -> Translation {
    register_op(|_| {})
}
