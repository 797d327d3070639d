//! The intrinsics of AMD's GPUs, named without `llvm.amdgcn.`.

use super::{
    casts, floats, integers,
    translator::{Leaves, Translator},
};
use crate::{
    build::Builder,
    ir::{Lanes, NativeKind, Op, Segment, Type, Value, formats},
    source::{Flags, Instruction, Relation, Scalar, Space},
    unsupported::Result,
};

/// Intrinsics on dwords that are one instruction, with the same operands.
const ON_DWORDS: &[(&str, &str)] = &[
    ("alignbyte", "V_ALIGNBYTE_B32"),
    ("cvt.pk.u8.f32", "V_CVT_PK_U8_F32"),
    ("lerp", "V_LERP_U8"),
    ("msad.u8", "V_MSAD_U8"),
    ("mul.i24", "V_MUL_I32_I24"),
    ("mul.u24", "V_MUL_U32_U24"),
    ("perm", "V_PERM_B32"),
    ("sad.hi.u8", "V_SAD_HI_U8"),
    ("sad.u16", "V_SAD_U16"),
    ("sad.u8", "V_SAD_U8"),
    ("sbfe", "V_BFE_I32"),
    ("ubfe", "V_BFE_U32"),
];

/// The same for floating-point numbers of one format.
const ON_FLOATS: &[(&str, [&str; 3])] = &[
    ("cos", formats!("V_COS")),
    ("cubeid", formats!("V_CUBEID")),
    ("cubema", formats!("V_CUBEMA")),
    ("cubesc", formats!("V_CUBESC")),
    ("cubetc", formats!("V_CUBETC")),
    ("div.fixup", formats!("V_DIV_FIXUP")),
    ("exp2", formats!("V_EXP")),
    ("fmed3", formats!("V_MED3")),
    ("fract", formats!("V_FRACT")),
    ("frexp.mant", formats!("V_FREXP_MANT")),
    ("log", formats!("V_LOG")),
    ("rcp", formats!("V_RCP")),
    ("rsq", formats!("V_RSQ")),
    ("sin", formats!("V_SIN")),
    ("sqrt", formats!("V_SQRT")),
];

/// Dot products whose operands are A, B, C and whether to clamp.
const DOT_PRODUCTS: &[(&str, &str)] = &[
    ("fdot2", "V_DOT2_F32_F16"),
    ("sdot2", "V_DOT2_I32_I16"),
    ("udot2", "V_DOT2_U32_U16"),
    ("sdot4", "V_DOT4_I32_I8"),
    ("udot4", "V_DOT4_U32_U8"),
    ("sdot8", "V_DOT8_I32_I4"),
    ("udot8", "V_DOT8_U32_U4"),
];

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == name).map(|(_, found)| *found)
}

impl<'a> Translator<'a> {
    /// `None` for one that is not known.
    pub fn amdgcn(&mut self, name: &str, instruction: &Instruction) -> Result<Option<Leaves>> {
        if name.starts_with("mfma.") || name.starts_with("wmma.") {
            return Ok(self.matrix_product(name, instruction));
        }
        if let Some(operation) = name.strip_prefix("image.") {
            return Ok(self.image(operation, instruction));
        }
        let single = self.state(name, instruction).or_else(|| self.arithmetic(name, instruction));
        Ok(single.map(|value| Leaves::from_elem(value, 1)).or_else(|| self.across_lanes(name, instruction)))
    }

    fn state(&mut self, name: &str, instruction: &Instruction) -> Option<Value> {
        let axis = name.bytes().last()?.wrapping_sub(b'x');
        let immediate =
            if instruction.operands.is_empty() { 0 } else { self.immediate(instruction, 0) as u16 };
        let b = &mut self.builder;
        Some(match name {
            "workitem.id.x" | "workitem.id.y" | "workitem.id.z" => b.input(Op::ItemId(axis), Type::B32),
            "workgroup.id.x" | "workgroup.id.y" | "workgroup.id.z" => b.input(Op::GroupId(axis), Type::B32),
            "implicitarg.ptr" => b.input(Op::Segment(Segment::Hidden), Type::B64),
            "dispatch.ptr" => b.input(Op::Segment(Segment::Dispatch), Type::B64),
            "kernarg.segment.ptr" => b.input(Op::Segment(Segment::Arguments), Type::B64),
            "wavefrontsize" => b.dword(b.context.platform.wave_size.lanes()),
            "s.barrier" => b.pin(Op::Barrier, Type::None, &[]),
            "wave.barrier" | "sched.barrier" | "sched.group.barrier" | "iglp.opt" => {
                b.pin(Op::Control("", 0), Type::None, &[])
            }
            "s.sleep" => b.pin(Op::Control("S_SLEEP", immediate), Type::None, &[]),
            "s.setprio" => b.pin(Op::Control("S_SETPRIO", immediate), Type::None, &[]),
            "is.shared" | "is.private" => {
                let space = if name == "is.shared" { Space::Local } else { Space::Private };
                let address = self.operand(instruction, 0);
                points_into(&mut self.builder, space, address)
            }
            _ => return None,
        })
    }

    fn arithmetic(&mut self, name: &str, instruction: &Instruction) -> Option<Value> {
        let scalar = self.scalar(*instruction.operands.first()?);
        let format = floats::format_of(scalar);
        if name.contains("dot") {
            return self.dot_product(name, instruction);
        }
        let operands: Leaves =
            (0..instruction.operands.len()).map(|it| self.operand(instruction, it)).collect();
        let (b, result) = (&mut self.builder, instruction.result?);
        let result_bits = b.context.module.shape(result.shape).leaves.first()?.0.bits();
        Some(match name {
            _ if scalar == Scalar::BFloat => return None,
            "mbcnt.hi" if b.context.mask_size() == 1 => operands[1],
            "mbcnt.lo" => b.make(Op::LanesBelow(0), Type::B32, Flags::NONE, &operands),
            "mbcnt.hi" => b.make(Op::LanesBelow(1), Type::B32, Flags::NONE, &operands),
            "class" => floats::is_in_class(b, scalar, operands[0], operands[1]),
            "frexp.exp" => {
                let [_, exponent] = b.fraction_and_exponent(format, operands[0]);
                integers::truncate(b, exponent, result_bits)
            }
            "trig.preop" => b.make(
                Op::Native("V_TRIG_PREOP_F64", NativeKind::Scale(format)),
                format.ty(),
                Flags::NONE,
                &operands,
            ),
            _ => match look_up(ON_FLOATS, name) {
                Some(names) => b.native_float(names, format, &operands),
                None => b.native_integer(look_up(ON_DWORDS, name).filter(|_| result_bits == 32)?, &operands),
            },
        })
    }

    /// The bits of an operand as dwords.
    pub fn dwords(&mut self, instruction: &Instruction, position: usize) -> Leaves {
        let operand = instruction.operands[position];
        let (values, scalar) = (self.read(operand), self.scalar(operand));
        casts::to_dwords(&mut self.builder, &values, scalar)
    }

    /// The instruction's result, from its dwords.
    pub fn result_from(&mut self, instruction: &Instruction, dwords: &[Value]) -> Option<Leaves> {
        let (scalar, length) = (self.scalar(instruction.result?), self.length(instruction.result?));
        let mut leaves = casts::regroup(&mut self.builder, dwords, Scalar::Integer(32), scalar);
        leaves.truncate(length);
        Some(leaves)
    }

    fn dot_product(&mut self, name: &str, instruction: &Instruction) -> Option<Value> {
        let has_sign_bits = self.builder.context.processor().has_mixed_sign_dot_products();
        let mixed = if name.ends_with('4') { "V_DOT4_I32_IU8" } else { "V_DOT8_I32_IU4" };
        let (native, signs, positions) = match name {
            "sudot4" | "sudot8" => {
                (mixed, self.immediate(instruction, 0) | self.immediate(instruction, 2) << 1, [1, 3, 4])
            }
            "sdot4" | "sdot8" if has_sign_bits => (mixed, 3, [0, 1, 2]),
            _ => (look_up(DOT_PRODUCTS, name)?, 0, [0, 1, 2]),
        };
        let kind = NativeKind::Dot {
            signs: signs as u8,
            clamps: self.immediate(instruction, positions[2] + 1) != 0,
        };
        let operands = positions.map(|position| self.dwords(instruction, position)[0]);
        Some(self.builder.make(Op::Native(native, kind), Type::B32, Flags::NONE, &operands))
    }

    fn across_lanes(&mut self, name: &str, instruction: &Instruction) -> Option<Leaves> {
        let mut immediate = |position| self.immediate(instruction, position);
        // Which operands are data, to be moved a dword at a time. `None` stands for an undefined one.
        let (lanes, data, before, after): (_, &[Option<usize>], &[usize], &[usize]) = match name {
            "ballot" => return self.ballot(instruction),
            "readfirstlane" => (Lanes::ReadFirst, &[Some(0)], &[], &[]),
            "readlane" => (Lanes::Read, &[Some(0)], &[], &[1]),
            "ds.bpermute" | "ds.permute" => (Lanes::Permute(name == "ds.bpermute"), &[Some(1)], &[0], &[]),
            "ds.swizzle" => (Lanes::Swizzle(immediate(1) as u16), &[Some(0)], &[], &[]),
            "update.dpp" | "mov.dpp" => {
                let first = if name == "mov.dpp" { 1 } else { 2 };
                let [control, rows, banks, bound] = [0, 1, 2, 3].map(|position| immediate(first + position));
                let lanes = Lanes::Dpp {
                    control: control as u16,
                    row_mask: rows as u8,
                    bank_mask: banks as u8,
                    bound_control: bound != 0,
                };
                (lanes, if first == 1 { &[None, Some(0)] } else { &[Some(0), Some(1)] }, &[], &[])
            }
            "permlane16" | "permlanex16" => {
                let (fetches_inactive, bound_control) = (immediate(4) != 0, immediate(5) != 0);
                let lanes =
                    Lanes::PermuteRows { crosses: name == "permlanex16", fetches_inactive, bound_control };
                (lanes, &[Some(0), Some(1)], &[], &[2, 3])
            }
            _ => return None,
        };
        let undefined = self.builder.undefined(Type::B32);
        let data: Vec<_> =
            data.iter().map(|position| position.map(|it| self.dwords(instruction, it))).collect();
        let mut results = Leaves::new();
        for index in 0..data.last()?.as_ref()?.len() {
            let mut operands: Leaves = before.iter().map(|&it| self.operand(instruction, it)).collect();
            operands.extend(data.iter().map(|dwords| dwords.as_ref().map_or(undefined, |it| it[index])));
            operands.extend(after.iter().map(|&it| self.operand(instruction, it)));
            results.push(self.builder.pin(Op::Lanes(lanes), Type::B32, &operands));
        }
        self.result_from(instruction, &results)
    }

    fn ballot(&mut self, instruction: &Instruction) -> Option<Leaves> {
        let (condition, bits) = (self.operand(instruction, 0), self.scalar(instruction.result?).bits());
        let b = &mut self.builder;
        let mask = b.pin(Op::Lanes(Lanes::Ballot), b.context.for_wave([Type::B32, Type::B64]), &[condition]);
        Some(Leaves::from_elem(integers::truncate(b, mask, bits), 1))
    }
}

fn points_into(b: &mut Builder<'_>, space: Space, address: Value) -> Value {
    match b.function.op(b.function.origin(address)) {
        Op::ToGeneric(own) if b.function.is_in_variable(b.function.operand(address, 0)) => {
            b.truth(own == space)
        }
        Op::Argument(_) | Op::Variable(_) => b.truth(false),
        _ => {
            let (high, aperture) = (b.high(address), b.input(Op::Aperture(space), Type::B32));
            b.compare(Relation::Equal, high, aperture)
        }
    }
}
