//! Turns a copy that may name arrays into one between pitched memory.

use crate::{
    abi::{CopyParameters, CopySide, Extent, Pitched},
    arrays::{Array, Arrays},
    error::{Error, Result, valid},
    gpu::Gpu,
    transfer::{Source, Transfer},
};
use wavesmith::Diagnostic;
use wavesmith_emu::image::Geometry;

/// What a copy's width, and its position in an array's row, count if it has an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Elements,
}

/// Its extent is in bytes.
struct ArrayCopy<'a> {
    gpu: &'a Gpu,
    function: &'static str,
    extent: Extent,
}

pub fn transfer(
    (gpu, arrays): (&Gpu, &Arrays),
    given: CopyParameters,
    unit: Unit,
    function: &'static str,
) -> Result<Transfer> {
    let [from, to] = [given.from, given.to].map(|side| {
        if side.array == 0 {
            return Ok(None);
        }
        valid(side.memory.address == 0)?;
        arrays.get(gpu, side.array, function).map(Some).ok_or(Error::InvalidValue)
    });
    let (from, to) = (from?, to?);
    let Some(size) = from.or(to).map(|array| array.element.size()) else {
        return Transfer::copy(given, function);
    };
    valid(to.is_none_or(|array| array.element.size() == size))?;
    let (in_bytes, in_elements) = match unit {
        Unit::Bytes => (given, rescale(given, |bytes| bytes / size)),
        Unit::Elements => (rescale(given, |elements| elements.saturating_mul(size)), given),
    };
    let copy = ArrayCopy { gpu, function, extent: in_bytes.extent };
    let (from, to) = (copy.side(in_bytes.from, from)?, copy.side(in_bytes.to, to)?);
    let mut transfer = Transfer::copy(CopyParameters { from, to, ..in_bytes }, function)?;
    transfer.source = Source::Memory(in_elements);
    Ok(transfer)
}

pub fn rescale(mut copy: CopyParameters, scale: impl Fn(u64) -> u64) -> CopyParameters {
    for side in [&mut copy.from, &mut copy.to].into_iter().filter(|side| side.array != 0) {
        side.position.0[0] = scale(side.position.0[0]);
    }
    copy.extent.0[0] = scale(copy.extent.0[0]);
    copy
}

impl ArrayCopy<'_> {
    fn side(&self, side: CopySide, array: Option<Array>) -> Result<CopySide> {
        let Some(array) = array else { return Ok(side) };
        let (position, extent, size) = (side.position.0, self.extent.0, array.element.size());
        let [width, mut height, mut depth] = array.layout.size().map(u64::from);
        // The driver's copies take the layers of a row for rows, which lie in the same places.
        if array.layout.geometry() == Geometry::D1Array && (position[2], extent[2]) == (0, 1) {
            (height, depth) = (depth, 1);
        }
        let limits = [width * size, height, depth];
        let problem = if !position[0].is_multiple_of(size) || !extent[0].is_multiple_of(size) {
            format!("splits an element of {size} bytes")
        } else if (0..3).any(|axis| position[axis].saturating_add(extent[axis]) > limits[axis]) {
            let name = self.gpu.memory.find(array.address).map(|it| it.name.clone()).unwrap_or_default();
            format!("runs over the edge of {name}, which has {limits:?}")
        } else {
            let memory = Pitched { address: array.address, pitch: array.layout.row_pitch(), width, height };
            return Ok(CopySide { array: 0, position: side.position, memory });
        };
        let message = format!(
            "{} would copy {extent:?} bytes, rows and slices at {position:?}\n  that {problem}",
            self.function
        );
        self.gpu.reports.misuse(&Diagnostic::error(message));
        Err(Error::InvalidValue)
    }
}
