//! The wait states that gfx8 and gfx9 need between two instructions, apart from matrix products.

use super::{
    issued::{EXEC, Issued, is_read},
    window::{Earlier, Shortfall},
};
use wavesmith_isa::{
    Access, Action, Addressing, Alu, Control, Conversion, Family, Function, LaneOp, Memory, Op, Register,
    RegisterFile, RegisterUse, Role, State, Type, Unit,
};
use wavesmith_target::Processor;

const M0: Register = Register::new(RegisterFile::M0, 0, 1);

/// A number of wait states, and what happens that needs them.
type Rule = Option<(u8, &'static str)>;

pub fn require(processor: Processor, earlier: &Earlier, later: &Issued, shortfall: &mut Shortfall) {
    let producer = &*earlier.issued;
    let mut apply = |register, rule: Rule| {
        if let Some((needed, what)) = rule {
            shortfall.require(earlier, needed, register, what);
        }
    };
    if producer.is_vector_alu() {
        for used in later.uses.iter().filter(|used| producer.writes_part_of(used.register)) {
            if used.register.is_vector() {
                apply(Some(used.register), after_partial_write(processor, producer, later));
                apply(Some(used.register), after_vgpr_write(processor, producer, later, used));
            } else if is_read(used) {
                apply(Some(used.register), after_sgpr_write(processor, later, used));
            }
        }
        if producer.writes_part_of(EXEC) {
            apply(Some(EXEC), after_exec_write(processor, later));
        }
    } else if let Some(data) = wide_store_data(producer) {
        if later.is_vector_alu() && later.writes_part_of(data) {
            let needed = if processor.has_vector_forwarding_hazards() { 2 } else { 1 };
            apply(Some(data), Some((needed, "is stored, and then overwritten by the vector ALU")));
        }
    } else if producer.op == Op::State(State::SetRegister) {
        let number = |issued: &Issued| issued.instruction.field(Role::Simm16) & 63;
        let is_access = matches!(later.op, Op::State(State::GetRegister | State::SetRegister));
        if is_access && number(producer) == number(later) {
            apply(None, Some((2, "a hardware register is set, and then accessed again")));
        }
    } else if producer.unit == Unit::Scalar && producer.writes_part_of(M0) && reads_m0_early(processor, later)
    {
        apply(Some(M0), Some((1, "is written by the scalar ALU, and then used")));
    }
}

fn after_sgpr_write(processor: Processor, later: &Issued, used: &RegisterUse) -> Rule {
    let is_vcc = used.register.file == RegisterFile::Vcc;
    match (later.op, used.role) {
        (_, Some(_)) if later.unit == Unit::VectorMemory => {
            Some((5, "is written by the vector ALU, and then read by a vector memory access"))
        }
        (Op::Lanes(LaneOp::Read | LaneOp::Write), Some(Role::Src1)) => {
            Some((4, "is written by the vector ALU, and then chooses a lane"))
        }
        (_, None) if is_vcc && later.function() == Some(Function::DivisionFma) => {
            Some((4, "is written by the vector ALU, and then scales a division"))
        }
        (_, None) if !is_vcc => None,
        _ if later.is_vector_alu() && processor.has_vector_forwarding_hazards() => {
            Some((2, "is written by the vector ALU, and then read by it"))
        }
        _ => None,
    }
}

fn after_exec_write(processor: Processor, later: &Issued) -> Rule {
    match later.op {
        _ if later.instruction.has(Role::DppControl) => {
            Some((5, "is written by the vector ALU, and DPP follows"))
        }
        Op::Lanes(_) if later.is_vector_alu() && processor.has_vector_forwarding_hazards() => {
            Some((4, "is written by the vector ALU, and a move between lanes follows"))
        }
        _ => None,
    }
}

fn after_vgpr_write(processor: Processor, producer: &Issued, later: &Issued, used: &RegisterUse) -> Rule {
    let is_dot = producer.function() == Some(Function::Dot) && processor.has_unified_vgprs();
    // A chain of one kind of dot product passes its sum straight on.
    let continues_dot = producer.op == later.op && !matches!(used.role, Some(Role::Src0 | Role::Src1));
    match later.op {
        _ if is_dot && !continues_dot && later.matrix().is_none() => {
            Some((3, "is written by a dot product, and then used"))
        }
        _ if !is_read(used) || !later.is_vector_alu() => None,
        _ if later.instruction.has(Role::DppControl) => {
            Some((2, "is written by the vector ALU, and then read with DPP"))
        }
        _ if !processor.has_vector_forwarding_hazards() => None,
        Op::Lanes(LaneOp::SwapBlocks(_)) => {
            Some((2, "is written by the vector ALU, and then swapped between lanes"))
        }
        Op::Lanes(LaneOp::Read | LaneOp::ReadFirst) => {
            Some((1, "is written by the vector ALU, and then one lane of it is read"))
        }
        _ if producer.unit == Unit::Transcendental && later.unit != Unit::Transcendental => {
            Some((1, "is written by a transcendental, and then read by the vector ALU"))
        }
        _ => None,
    }
}

fn after_partial_write(processor: Processor, producer: &Issued, later: &Issued) -> Rule {
    (processor.has_vector_forwarding_hazards() && later.is_vector_alu() && writes_in_part(producer))
        .then_some((1, "is written in part, and then used by the vector ALU"))
}

/// Whether the result has to be shifted or merged into its register.
fn writes_in_part(producer: &Issued) -> bool {
    const WHOLE_REGISTER: u32 = 6;
    const SOURCE_SELECT: u32 = 4;
    const DESTINATION_SELECT: u32 = 8;
    let (Op::Vector(Alu { function, result, .. }) | Op::Packed(Alu { function, result, .. })) = producer.op
    else {
        return false;
    };
    let instruction = producer.instruction;
    let selects = |role, bit| instruction.has(Role::OpSel) && instruction.field(role) & bit != 0;
    match (function, result) {
        _ if instruction.has(Role::DstSel) => instruction.field(Role::DstSel) != WHOLE_REGISTER,
        (Function::MixedMultiplyAdd { to_high_half, .. }, _) => {
            to_high_half && selects(Role::Src0Modifiers, DESTINATION_SELECT)
        }
        // In packed arithmetic the same bit chooses the half of a source. LLVM pads after that too.
        _ if instruction.has(Role::OpSelHigh) => false,
        _ if selects(Role::Src0Modifiers, DESTINATION_SELECT) => true,
        (Function::Convert(_), Type::Fp4) => true,
        (
            Function::Convert(Conversion::Stochastic | Conversion::Scaled { stochastic: true, .. }),
            Type::Fp8 | Type::Bf8,
        ) => selects(Role::Src2Modifiers, SOURCE_SELECT),
        _ => false,
    }
}

/// The data of a store that goes on reading them after it has been issued.
fn wide_store_data(producer: &Issued) -> Option<Register> {
    // With a descriptor of eight words, an image store takes long enough to issue.
    let is_image = matches!(producer.op, Op::Memory(Memory { family: Family::Image(_), .. }));
    let is_store = producer.unit == Unit::VectorMemory && !is_image && producer.action()?.writes();
    let data =
        producer.uses.iter().find(|used| used.role == Some(Role::Vdata) && used.access == Access::Read);
    let data = data.map(|used| used.register).or(producer.register(Role::Previous))?;
    (is_store && data.count > 2 && producer.register(Role::Soffset).is_none()).then_some(data)
}

fn reads_m0_early(processor: Processor, later: &Issued) -> bool {
    match later.op {
        Op::Control(Control::Message | Control::MessageAndHalt) => true,
        Op::Memory(Memory { action, .. }) if action.loads_to_lds() => processor.has_m0_address_hazard(),
        Op::Scalar(Alu { function: Function::MoveRelative(_), .. })
        | Op::Memory(Memory { action: Action::StoreFromLds(_), .. })
        | Op::Memory(Memory { family: Family::Lds, addressing: Addressing::Consecutive, .. }) => {
            processor.has_m0_address_hazard()
        }
        _ => false,
    }
}
