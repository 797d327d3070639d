//! Hands each kind of operation to the file that knows it.

use super::{control, grid_barrier, lanes, matrix, memory, scalar, state, vector};
use crate::{
    code::Code,
    float::Mode,
    op::{Cause, Handler, Instruction, Translation, no_effect, register_op},
    state::Machine,
};
use std::sync::atomic::{Ordering, fence};
use wavesmith_isa::{Cache, Family, Op, Role, Unit};

/// Translates the instruction at `index`. One that cannot run becomes a handler that faults.
///
/// Translation settles what two bits of `MODE` mean. Only if they are among `changing_modes` are they tested again.
pub fn translate(code: &Code, index: usize, machine: &Machine, changing_modes: u32) -> Handler {
    let for_machine = |machine: &Machine| -> Handler {
        match Instruction::new(code, index, machine).and_then(|instruction| by_operation(&instruction)) {
            Ok(handler) if code.instruction(index).is_some_and(is_coherent_load) => after_fence(handler),
            Ok(handler) => handler,
            Err(cause) => Box::new(move |_, _| Err(cause.clone().into())),
        }
    };
    let handler = if changing_modes & Mode::IEEE != 0 && machine.processor.has_ieee_and_dx10_modes() {
        by_mode(Mode::IEEE, [false, true].map(|ieee| for_machine(&Machine { ieee, ..*machine })))
    } else {
        for_machine(machine)
    };
    let is_vector = code
        .instruction(index)
        .is_some_and(|it| !matches!(it.opcode.effects.unit, Unit::Scalar | Unit::ScalarMemory));
    if changing_modes & Mode::VECTOR_SKIP != 0 && is_vector && machine.processor.has_vector_skip() {
        return by_mode(Mode::VECTOR_SKIP, [handler, Box::new(|_, _| Ok(()))]);
    }
    handler
}

/// Whether executing the instruction at `index` would neither change anything nor fault.
pub fn has_no_effect(code: &Code, index: usize, machine: &Machine) -> bool {
    Instruction::new(code, index, machine).is_ok_and(|it| matches!(it.op(), Op::Wait(_) | Op::Hint(_)))
}

/// A wait for stores has no effect here, so such a load must not pass those in the host's store buffer.
fn is_coherent_load(instruction: wavesmith_isa::Instruction) -> bool {
    matches!(instruction.op(), Op::Memory(access) if !access.action.writes())
        && instruction.field(Role::CachePolicy) != 0
}

fn after_fence(handler: Handler) -> Handler {
    Box::new(move |environment, wave| {
        fence(Ordering::SeqCst);
        handler(environment, wave)
    })
}

/// Executes the first handler while this bit of `MODE` is clear, and the second while it is set.
fn by_mode(bit: u32, handlers: [Handler; 2]) -> Handler {
    Box::new(move |environment, wave| handlers[usize::from(wave.mode.0 & bit != 0)](environment, wave))
}

fn by_operation(instruction: &Instruction) -> Translation {
    match instruction.op() {
        Op::Scalar(alu) if alu.result.is_float() || alu.source.is_float() => {
            vector::for_one_lane(instruction, alu)
        }
        Op::Scalar(alu) => scalar::arithmetic(instruction, alu),
        Op::Vector(alu) => vector::single(instruction, alu),
        Op::Packed(alu) => vector::on_halves(instruction, alu),
        Op::Dual(first, second) => vector::dual(instruction, first, second),
        Op::Lanes(movement) => lanes::translate(instruction, movement),
        Op::Matrix(product) => matrix::translate(instruction, product),
        Op::Memory(access) => match access.family {
            Family::Flat | Family::Global | Family::Scratch => memory::flat(instruction, access),
            Family::Buffer { .. } => memory::buffer(instruction, access),
            Family::Image(image) => memory::image(instruction, image, access.action),
            Family::Lds => memory::lds(instruction, access),
            Family::Scalar | Family::ScalarBuffer | Family::ScalarScratch => {
                memory::scalar(instruction, access)
            }
        },
        Op::Control(control) => control::translate(instruction, control),
        Op::State(state) => state::translate(instruction, state),
        Op::Cache(Cache::InvalidateScalar | Cache::WriteBackScalar | Cache::InvalidateInstructions) => {
            no_effect()
        }
        // There are no caches, but these are how a kernel orders its accesses against other threads'.
        Op::Cache(_) => register_op(|_| fence(Ordering::SeqCst)),
        // Every instruction completes before the next starts.
        Op::Wait(_) | Op::Hint(_) => no_effect(),
        Op::GridBarrier => grid_barrier::translate(),
        // The barrier takes that count from the launch that uses it.
        Op::GridBarrierSetUp => no_effect(),
        Op::Image => {
            Err(Cause::LeftOut("it reads or writes images in a way that only graphics has a use for"))
        }
        Op::RayTracing => Err(Cause::LeftOut("it is for ray tracing")),
        Op::Graphics => Err(Cause::LeftOut("it is for the graphics pipeline or the global data share")),
        Op::Privileged => Err(Cause::LeftOut("it is for trap handlers and debuggers")),
        Op::Unknown => Err(Cause::Unimplemented),
    }
}
