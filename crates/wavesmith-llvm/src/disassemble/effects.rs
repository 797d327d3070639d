//! Reads an opcode's implied registers, unit, counters and latency from LLVM's tables.

use super::{bridge::RawOpcode, register};
use wavesmith_isa::{
    Access, Action, Addressing, Cache, Control, Counter, Effects, Family, Matrix, Memory, Op, Register,
    RegisterFile, Slot, Unit,
};
use wavesmith_target::Processor;

// Bits of an opcode's flags. No installed header has them, so a test pins the unit of an opcode for each.
const VECTOR_ALU: u64 = 1 << 1;
const TRANSCENDENTAL: u64 = 1 << 16;
const BUFFER: u64 = 3 << 17;
const SCALAR_MEMORY: u64 = 1 << 19;
const IMAGE: u64 = 7 << 20;
const EXPORT: u64 = 1 << 23;
const FLAT: u64 = 1 << 24;
const LDS: u64 = 1 << 25;

pub fn read(processor: Processor, op: Op, slots: &[Slot], raw: &RawOpcode) -> Effects {
    let registers = |ids: &[u16]| ids.iter().map(|&id| register::read(id.into())).collect::<Vec<_>>();
    let unit = unit(op, raw.flags);
    let mut reads = registers(raw.reads.items());
    if unit == Unit::Lds && !matches!(op, Op::Graphics | Op::GridBarrier | Op::GridBarrierSetUp) {
        // LLVM has one opcode for gfx8 and gfx9, which differ in this.
        reads.retain(|register| register.file != RegisterFile::M0);
        if lds_reads_m0(processor, op) {
            reads.push(Register::new(RegisterFile::M0, 0, 1));
        }
    }
    let has_result = slots.iter().any(|slot| slot.access == Access::Write);
    Effects {
        reads,
        writes: registers(raw.writes.items()),
        unit,
        counters: counters(processor, op, unit, has_result, &raw.name.text()),
        latency: match (raw.latency, op) {
            (0, Op::Matrix(matrix)) => passes_by_format(matrix, &raw.name.text()),
            (latency, _) => latency as u16,
        },
    }
}

fn unit(op: Op, flags: u64) -> Unit {
    // Memory comes first, since LLVM also counts a load into LDS as the vector ALU's.
    let units = [
        (BUFFER | IMAGE | FLAT, Unit::VectorMemory),
        (SCALAR_MEMORY, Unit::ScalarMemory),
        (LDS, Unit::Lds),
        (EXPORT, Unit::Export),
        (TRANSCENDENTAL, Unit::Transcendental),
        (VECTOR_ALU, if matches!(op, Op::Matrix(_)) { Unit::Matrix } else { Unit::Vector }),
    ];
    units.into_iter().find(|(bits, _)| flags & bits != 0).map_or(Unit::Scalar, |(_, unit)| unit)
}

fn lds_reads_m0(processor: Processor, op: Op) -> bool {
    match op {
        Op::Memory(Memory { action: Action::Append | Action::Consume, .. })
        | Op::Memory(Memory { addressing: Addressing::Consecutive, .. }) => true,
        Op::Memory(_) => processor.has_lds_limit_in_m0(),
        _ => false,
    }
}

fn counters(processor: Processor, op: Op, unit: Unit, has_result: bool, name: &str) -> Vec<Counter> {
    let by_result = if has_result { Counter::Load } else { Counter::Store };
    match (unit, op) {
        (_, Op::Hint(_)) => Vec::new(),
        (Unit::VectorMemory, Op::Memory(Memory { family: Family::Flat, .. })) => {
            vec![by_result, Counter::Lds]
        }
        (Unit::VectorMemory, Op::Memory(Memory { action, .. })) if action.loads_to_lds() => {
            vec![Counter::Load]
        }
        (Unit::VectorMemory, Op::Cache(Cache::WriteBack | Cache::WriteBackAndInvalidate)) => {
            vec![Counter::Store]
        }
        (Unit::VectorMemory, Op::Cache(_)) if processor.has_split_counters() => vec![Counter::Load],
        (Unit::VectorMemory, Op::Cache(_)) => Vec::new(),
        (Unit::VectorMemory, Op::RayTracing) => vec![Counter::Bvh],
        (Unit::VectorMemory, _) if is_sample(name) => vec![Counter::Sample],
        (Unit::VectorMemory, _) => vec![by_result],
        (Unit::Lds, _) => vec![Counter::Lds],
        (Unit::ScalarMemory, _)
        | (_, Op::Control(Control::Message | Control::MessageAndHalt | Control::MessageWithAnswer)) => {
            vec![Counter::Scalar]
        }
        (Unit::Export, _) => vec![Counter::Export],
        _ => Vec::new(),
    }
}

fn is_sample(name: &str) -> bool {
    ["IMAGE_SAMPLE", "IMAGE_GATHER", "IMAGE_GET_LOD", "IMAGE_MSAA_LOAD"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// The passes of an MFMA whose formats are chosen by operands. An 8-bit matrix takes twice as many.
fn passes_by_format(matrix: Matrix, name: &str) -> u16 {
    let has_8_bits = name.split('_').any(|word| word == "f8");
    u16::from(matrix.m / 4) << u8::from(has_8_bits)
}
