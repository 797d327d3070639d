//! Reads an image instruction's address registers: offsets, derivatives, coordinates and a mip level, in that order.

use crate::{
    float::Half,
    image::Geometry,
    op::{Cause, Instruction},
    simd::Row,
    state::{Vgpr, Wave},
};
use wavesmith_isa::{ImageAccess, LevelSource, Operand, Role};

/// Offsets, six derivatives, three coordinates and a level.
const MOST_REGISTERS: usize = 11;

pub struct AddressRegisters {
    registers: Vec<Vgpr>,
    access: ImageAccess,
    /// Before gfx10, the descriptor decides how many coordinates there are.
    geometry: Option<Geometry>,
    is_array: bool,
    has_half_coordinates: bool,
    has_half_derivatives: bool,
}

/// What a row of lanes asks for: integers for a pixel, and the bits of floats for a sample. What is left out is zero.
pub struct Address {
    /// x, y and the slice.
    pub coordinates: [Row; 3],
    pub level: Row,
    /// Six signed bits in a byte for each axis.
    pub offsets: Row,
    /// Of each coordinate, horizontally and then vertically.
    pub derivatives: Option<[[Row; 3]; 2]>,
}

impl AddressRegisters {
    pub fn new(instruction: &Instruction, access: ImageAccess) -> Result<Self, Cause> {
        let mut numbers = Vec::new();
        for (slot, operand) in instruction.opcode.slots.iter().zip(instruction.operands) {
            if let (Role::Vaddr, Operand::Register(register)) = (slot.role, operand) {
                numbers.extend(register.indices());
            }
        }
        let granted = instruction.machine.vgprs;
        if let Some(&number) = numbers.iter().find(|&&number| number >= granted) {
            return Err(Cause::Register('v', number.into(), granted));
        }
        let geometry = instruction
            .has(Role::Dimension)
            .then(|| Geometry::from_dimension(instruction.field(Role::Dimension)));
        if let (None, Some(&last)) = (geometry, numbers.last()) {
            numbers.extend((last + 1..granted).take(MOST_REGISTERS));
        }
        Ok(Self {
            registers: numbers.into_iter().map(|number| Vgpr::V0.plus(number.into())).collect(),
            access,
            geometry: geometry
                .map(|known| known.ok_or(Cause::LeftOut("its image is multisampled")))
                .transpose()?,
            is_array: instruction.field(Role::IsArray) != 0,
            has_half_coordinates: instruction.has_half_coordinates(),
            has_half_derivatives: instruction.has_half_derivatives(),
        })
    }

    /// For an image of this geometry. It ignores a coordinate that the instruction has and it lacks.
    #[inline(always)]
    pub fn read(&self, wave: &Wave, half: usize, image: Geometry) -> Result<Address, Cause> {
        let (axes, filtered_axes): (&[usize], _) = match self.geometry.unwrap_or(image) {
            Geometry::D3 => (&[0, 1, 2], 3),
            Geometry::D1Array if self.geometry.is_some() || self.is_array => (&[0, 2], 1),
            Geometry::D2Array | Geometry::Cube if self.geometry.is_some() || self.is_array => (&[0, 1, 2], 2),
            Geometry::D1 | Geometry::D1Array => (&[0], 1),
            _ => (&[0, 1], 2),
        };
        let mut reader = Reader { registers: &self.registers, wave, half, halves_read: 0, has_floats: false };
        let mut address =
            Address { coordinates: [Row::ZERO; 3], level: Row::ZERO, offsets: Row::ZERO, derivatives: None };
        let (axes, has_level) = match self.access {
            ImageAccess::Size => (&[][..], true),
            ImageAccess::Pixel { has_level } => (axes, has_level),
            ImageAccess::Sample(sampling) | ImageAccess::Gather(sampling) => {
                reader.has_floats = true;
                if sampling.has_offsets {
                    address.offsets = reader.next(false)?;
                }
                if matches!(sampling.level, LevelSource::Derivatives { .. }) {
                    for direction in address.derivatives.insert([[Row::ZERO; 3]; 2]) {
                        for derivative in &mut direction[..filtered_axes] {
                            *derivative = reader.next(self.has_half_derivatives)?;
                        }
                        reader.halves_read = reader.halves_read.next_multiple_of(2);
                    }
                }
                (axes, sampling.level == LevelSource::Operand)
            }
        };
        for &axis in axes {
            let coordinate = reader.next(self.has_half_coordinates)?;
            if image.largest_size()[axis] > 1 {
                address.coordinates[axis] = coordinate;
            }
        }
        if has_level {
            address.level = reader.next(self.has_half_coordinates)?;
        }
        Ok(address)
    }
}

struct Reader<'a> {
    registers: &'a [Vgpr],
    wave: &'a Wave,
    half: usize,
    halves_read: usize,
    has_floats: bool,
}

impl Reader<'_> {
    /// The next value, widened to 32 bits.
    #[inline(always)]
    fn next(&mut self, has_16_bits: bool) -> Result<Row, Cause> {
        let Some(&register) = self.registers.get(self.halves_read / 2) else {
            let granted = self.wave.machine.vgprs;
            return Err(Cause::Register('v', granted.into(), granted));
        };
        let (mut row, shift) = (*self.wave.vectors.row(register, self.half), 16 * (self.halves_read % 2));
        self.halves_read += if has_16_bits { 1 } else { 2 };
        match (has_16_bits, self.has_floats) {
            (true, true) => row.update(|bits| Half::from_bits((bits >> shift) as u16).0.to_bits()),
            (true, false) => row.update(|bits| bits >> shift & 0xffff),
            (false, _) => {}
        }
        Ok(row)
    }
}
