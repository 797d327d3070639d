//! What the check for unset values knows of an instruction before it runs.

use super::cell::Cell;
use crate::{instructions::Indexing, state::Machine};
use wavesmith_check::{Footprint, Touch};
use wavesmith_isa::{
    Access, Alu, Condition, Control, Function, Hint, Instruction, LaneOp, Memory, Op, Register, RegisterFile,
    Role,
};

#[derive(Default)]
pub struct Plan {
    /// All its cells, if it has few. While they are set there is nothing to do before it runs.
    pub few_cells: Option<[Cell; 6]>,
    pub kind: Kind,
    pub operands: Operands,
    /// For the instructions whose registers `m0` can move.
    pub footprint: Footprint,
}

#[derive(Default)]
pub enum Kind {
    /// What it writes is set, whatever it reads.
    #[default]
    Other,
    Arithmetic(Arithmetic),
    Access(Memory),
    Branch(Condition),
    Jump,
    /// This register holds the value of a variable that was not set.
    Declaration(Cell),
}

pub struct Arithmetic {
    pub style: Style,
    /// It replaces every bit of its destinations in every active lane.
    pub overwrites: bool,
    pub reaches_inactive_lanes: bool,
    pub indexing: Indexing,
}

/// Decides which trials can show a dependence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Each bit of the result is made of single bits of the sources.
    MovesBits,
    Computes,
    Compares,
}

#[derive(Default)]
pub struct Operands {
    pub reads: Vec<Operand>,
    pub writes: Vec<Operand>,
    /// The cells of each, for a quick look.
    pub read_cells: Vec<Cell>,
    pub written_cells: Vec<Cell>,
    pub writes_exec: bool,
}

pub struct Operand {
    pub register: Register,
    pub role: Option<Role>,
    pub cells: Vec<Cell>,
    /// The bits of each cell that it concerns.
    pub bits: u32,
}

impl Plan {
    pub fn new(instruction: Instruction, machine: &Machine, unset: Option<Cell>) -> Self {
        let footprint = Footprint::new(instruction, machine.processor, machine.wave_size());
        let kind = match instruction.op() {
            Op::Memory(access) => Kind::Access(access),
            Op::Hint(_) => unset.map_or(Kind::Other, Kind::Declaration),
            Op::Control(Control::BranchIf(condition, _)) => Kind::Branch(condition),
            Op::Control(Control::SetPc | Control::SwapPc) => Kind::Jump,
            _ => Arithmetic::of(instruction, machine).map_or(Kind::Other, Kind::Arithmetic),
        };
        let operands = Operands::new(&footprint, machine);
        let cells = [&operands.read_cells[..], &operands.written_cells].concat();
        let few = std::array::from_fn(|index| cells.get(index).copied().unwrap_or(Cell::ALWAYS_SET));
        let is_ordinary = matches!(kind, Kind::Arithmetic(_) | Kind::Access(_) | Kind::Branch(_))
            && instruction.op().relative().is_none();
        let few_cells = Some(few).filter(|few| is_ordinary && cells.len() <= few.len());
        Self { few_cells, kind, operands, footprint }
    }

    pub fn is_needed(instruction: Instruction) -> bool {
        !matches!(
            instruction.op(),
            Op::Wait(_)
                | Op::Hint(Hint::Nop | Hint::Clause | Hint::DelayAlu | Hint::Other)
                | Op::Cache(_)
                | Op::Control(Control::Branch | Control::End | Control::BranchIf(Condition::ExecIsZero, _))
        )
    }
}

impl Operands {
    pub fn new(footprint: &Footprint, machine: &Machine) -> Self {
        let operand = |touch: &Touch| Operand {
            register: touch.register,
            role: touch.role,
            cells: Cell::all_of(touch.register, machine),
            bits: touch.register.half.map_or(u32::MAX, |half| 0xffff << half.shift()),
        };
        let is_exec = |touch: &Touch| touch.register.file == RegisterFile::Exec;
        let touches = || footprint.touches().iter();
        // An unset bit is reported as soon as it reaches `exec`, and then counts as set.
        let reads: Vec<_> = touches().filter(|it| !it.is_write && !is_exec(it)).map(operand).collect();
        let writes: Vec<_> = touches().filter(|it| it.is_write).map(operand).collect();
        let cells = |operands: &[Operand]| operands.iter().flat_map(|it| it.cells.clone()).collect();
        Self {
            read_cells: cells(&reads),
            written_cells: cells(&writes),
            writes_exec: touches().any(|it| it.is_write && is_exec(it)),
            reads,
            writes,
        }
    }

    pub fn read(&self, role: Role) -> Option<&Operand> {
        self.reads.iter().find(|operand| operand.role == Some(role))
    }
}

impl Operand {
    pub fn is_address(&self, access: Memory) -> bool {
        match self.role {
            Some(role) => {
                matches!(
                    role,
                    Role::Vaddr | Role::Saddr | Role::Sbase | Role::Resource | Role::Sampler | Role::Soffset
                )
            }
            None => self.register.file == RegisterFile::M0 && access.action.loads_to_lds(),
        }
    }
}

impl Arithmetic {
    fn of(instruction: Instruction, machine: &Machine) -> Option<Self> {
        let op = instruction.op();
        let (style, fills_dwords) = match op {
            Op::Scalar(alu) | Op::Packed(alu) => (style(alu), true),
            Op::Vector(alu) => (style(alu), style(alu) == Style::Compares || alu.result.bits() >= 24),
            Op::Dual(first, second) if style(first) == style(second) => (style(first), true),
            Op::Dual(..) | Op::Matrix(_) => (Style::Computes, matches!(op, Op::Dual(..))),
            Op::Lanes(_) => (Style::MovesBits, op == Op::Lanes(LaneOp::ReadFirst)),
            _ => return None,
        };
        let keeps = instruction.registers(machine.wave_size()).iter().any(|it| it.access == Access::Keep);
        let keeps_to_active_lanes = match op {
            Op::Lanes(movement) => matches!(
                movement,
                LaneOp::ReadFirst | LaneOp::Swizzle | LaneOp::Push | LaneOp::Pull { from_inactive: false }
            ),
            Op::Matrix(_) | Op::Scalar(_) => false,
            _ => instruction.field(Role::FetchInactive) == 0,
        };
        Some(Self {
            style,
            overwrites: fills_dwords && !keeps && !instruction.has_dpp() && !instruction.has(Role::DstSel),
            reaches_inactive_lanes: !keeps_to_active_lanes,
            indexing: Indexing::of(instruction),
        })
    }
}

fn style(alu: Alu) -> Style {
    use Function::*;
    match alu.function {
        Compare { .. } | Classify { .. } => Style::Compares,
        Move
        | MoveIfScc
        | MoveRelative(_)
        | Swap
        | SwapRelative
        | SelectByMask
        | SelectByScc
        | Not
        | Logic(_)
        | SaveExec(_)
        | WriteExec(_)
        | Or3
        | Xor3
        | AndOr
        | ShiftOr
        | TruthTable
        | ShiftLeft
        | ShiftRight
        | AlignBits
        | AlignBytes
        | ExtractField
        | InsertField
        | SetBit(_)
        | TestBit(_)
        | ReverseBits
        | PermuteBytes
        | Pack { .. } => Style::MovesBits,
        _ => Style::Computes,
    }
}
