//! The kernel's first instructions, which take its IDs and arguments from where hardware has put them.

use super::{emit::Source, selector::Selector};
use crate::{
    ir::{Op, Segment, Value},
    lower::Layout,
    machine::{Bank, Inputs, Instruction, Operand, Virtual, What},
    unsupported::Result,
};
use wavesmith_isa::{Register, RegisterFile, Role};
use wavesmith_object::UserSgpr;

/// How many SGPRs a wave must start with, on a processor with that fault.
const FEWEST_FIRST_SGPRS: u32 = 16;
const ITEM_ID_BITS: i64 = 10;
const PACKET_SIZE: u32 = 64;

impl Selector<'_> {
    pub fn entry(&mut self, layout: &Layout) -> Result {
        let (function, processor) = (self.function, self.context.processor());
        let values: Vec<_> = function.inputs().collect();
        let has = |op: Op| values.iter().any(|&value| function.op(value) == op);
        let loads_from = |wanted: fn(Segment) -> bool| {
            values
                .iter()
                .any(|&it| matches!(function.op(it), Op::Segment(own) | Op::Preloaded(own, _) if wanted(own)))
        };
        let has_scratch_buffer = layout.scratch_size > 0 && !processor.has_architected_scratch();
        let wanted = [
            (UserSgpr::PrivateSegmentBuffer, has_scratch_buffer),
            (UserSgpr::DispatchPtr, loads_from(|segment| segment == Segment::Dispatch)),
            (UserSgpr::KernargSegmentPtr, loads_from(|segment| segment != Segment::Dispatch)),
        ];
        let mut next = 0;
        let [buffer, packet, arguments] = wanted.map(|(sgpr, is_wanted)| {
            is_wanted.then(|| self.preset(Bank::Scalar, &mut next, sgpr.registers() as u8))
        });
        let group_ids = [true, has(Op::GroupId(1)), has(Op::GroupId(2))];
        let has_id_sgprs = !processor.has_architected_workgroup_ids();
        let id_count =
            if has_id_sgprs { group_ids.iter().filter(|&&is_wanted| is_wanted).count() as u32 } else { 0 };
        if processor.has_first_sgprs_bug() {
            next = next.max(FEWEST_FIRST_SGPRS - id_count);
        }
        let user_sgpr_count = next;
        let groups = group_ids
            .map(|is_wanted| (is_wanted && has_id_sgprs).then(|| self.preset(Bank::Scalar, &mut next, 1)));
        let wave_offset = has_scratch_buffer.then(|| self.preset(Bank::Scalar, &mut next, 1));
        let item_dimensions =
            (1..3).rfind(|&axis| has(Op::ItemId(axis))).map_or(1, |axis| u32::from(axis) + 1);
        let (mut next_vgpr, item_count) =
            (0, if processor.has_packed_workitem_ids() { 1 } else { item_dimensions });
        let items: Vec<_> = (0..item_count).map(|_| self.preset(Bank::Vector, &mut next_vgpr, 1)).collect();
        let user_sgprs = wanted.iter().filter(|(_, is_wanted)| *is_wanted).map(|(sgpr, _)| *sgpr).collect();
        self.program.inputs = Inputs {
            user_sgprs,
            user_sgpr_count,
            sgpr_count: next,
            group_ids,
            item_dimensions,
            hidden: Vec::new(),
        };
        let start = self
            .program
            .preset
            .iter()
            .fold(Instruction::new(What::Define), |it, preset| it.result(Role::Other, preset.0));
        self.push_pinned(start);

        self.preload(&values, [arguments, packet])?;
        if let (Some(buffer), Some(offset)) = (buffer, wave_offset) {
            self.point_at_own_scratch(buffer, offset)?;
        }
        for value in values {
            let register = match function.op(value) {
                Op::Segment(Segment::Dispatch) => packet,
                Op::Segment(_) => arguments,
                Op::GroupId(axis) if !has_id_sgprs => Some(self.architected_group_id(axis, group_ids[2])?),
                Op::GroupId(axis) => groups[usize::from(axis)],
                Op::ItemId(axis) if item_count == item_dimensions => Some(items[usize::from(axis)]),
                Op::ItemId(0) => Some(self.push_vector(
                    "V_AND_B32",
                    1,
                    &[Source::number((1 << ITEM_ID_BITS) - 1), Source::dword(items[0])],
                )?),
                Op::ItemId(axis) => {
                    let field = [
                        Source::dword(items[0]),
                        Source::number(ITEM_ID_BITS * i64::from(axis)),
                        Source::number(ITEM_ID_BITS),
                    ];
                    Some(self.push_vector("V_BFE_U32", 1, &field)?)
                }
                _ => None,
            };
            register.into_iter().for_each(|register| self.bind(value, register));
        }
        Ok(())
    }

    fn preset(&mut self, bank: Bank, next: &mut u32, count: u8) -> Virtual {
        let register = self.program.new_register(bank, count);
        self.program.preset.push((register, *next as u16));
        *next += u32::from(count);
        register
    }

    fn architected_group_id(&mut self, axis: u8, has_third: bool) -> Result<Virtual> {
        let temporary =
            |index| Source::dword(Operand::Fixed(Register::new(RegisterFile::TrapTemporary, index, 1)));
        match axis {
            0 => self.push_scalar("S_MOV_B32", 1, &[temporary(9)]),
            1 if !has_third => self.push_scalar("S_MOV_B32", 1, &[temporary(7)]),
            1 => self.push_scalar("S_AND_B32", 1, &[temporary(7), Source::number(0xffff)]),
            _ => self.push_scalar("S_LSHR_B32", 1, &[temporary(7), Source::number(16)]),
        }
    }

    fn point_at_own_scratch(&mut self, buffer: Virtual, wave_offset: Virtual) -> Result {
        let [low, high] = [0, 1].map(|index| buffer.dword(index));
        for (name, half, addend) in
            [("S_ADD_U32", low, Source::dword(wave_offset)), ("S_ADDC_U32", high, Source::number(0))]
        {
            let instruction = self.scalar(name, Some(half.into()), &[Source::dword(half), addend])?;
            self.push_pinned(Instruction { feeds_next: half == low, ..instruction });
        }
        self.scratch = Some(buffer);
        Ok(())
    }

    /// Loads the dwords that are needed of the arguments and of the packet, in as few pieces as waste little.
    fn preload(&mut self, values: &[Value], bases: [Option<Virtual>; 2]) -> Result {
        let (hidden_start, mut dwords) = (self.context.hidden_start(), [Vec::new(), Vec::new()]);
        for &value in values {
            match self.function.op(value) {
                Op::Preloaded(Segment::Arguments, offset) => dwords[0].push((offset / 4, value)),
                Op::Preloaded(Segment::Hidden, offset) => {
                    self.program.inputs.hidden.push(offset);
                    dwords[0].push(((hidden_start + offset) / 4, value));
                }
                Op::Preloaded(Segment::Dispatch, offset) => dwords[1].push((offset / 4, value)),
                _ => {}
            }
        }
        let ends = [self.context.arguments_size(&self.program.inputs.hidden), PACKET_SIZE];
        for ((mut dwords, base), end) in dwords.into_iter().zip(bases).zip(ends) {
            dwords.sort_unstable();
            let mut rest = &dwords[..];
            while let (Some(&(start, _)), Some(base)) = (rest.first(), base) {
                let covered = |size: u32| rest.iter().take_while(|(dword, _)| *dword < start + size).count();
                let is_worth_it = |&size: &u32| {
                    4 * covered(size) as u32 >= 3 * size && 4 * (start + size) <= end && start % 2 == 0
                };
                let size = [16, 8, 4, 2].into_iter().find(is_worth_it).unwrap_or(1);
                let (row, loaded) =
                    (self.scalar_load(base, 4 * start as i32, size as u8, false)?, covered(size));
                rest[..loaded]
                    .iter()
                    .for_each(|&(dword, value)| self.bind(value, row.dword((dword - start) as u8)));
                rest = &rest[loaded..];
            }
        }
        Ok(())
    }
}
