//! The memory behind an image that is given as an argument: its descriptor, and then its pixels in padded rows.

use super::request::{Given, Launch, Pixels};
use crate::{
    RunError,
    image::{Geometry, ImageLayout, ImageShape},
    memory::{Block, LARGEST_REGION, Slot},
    words::counted,
};
use wavesmith_object::{Argument as Parameter, Kernel};
use wavesmith_target::Processor;

/// Where the pixels start, after the descriptor.
const PIXELS: u64 = 256;

/// An image that fits its parameter.
pub struct ImageArgument {
    pub index: usize,
    layout: ImageLayout,
    pub is_written: bool,
}

/// The error has the number of the argument.
pub fn check(
    kernel: &Kernel,
    launch: &Launch,
    processor: Processor,
) -> Result<Vec<ImageArgument>, (usize, String)> {
    let mut images = Vec::new();
    for (index, (parameter, argument)) in kernel.explicit_arguments().zip(&launch.arguments).enumerate() {
        if let Given::Image(shape, pixels) = &argument.0 {
            images.push(
                ImageArgument::new(index, parameter, *shape, pixels, processor).map_err(|it| (index, it))?,
            );
        }
    }
    Ok(images)
}

impl ImageArgument {
    fn new(
        index: usize,
        parameter: &Parameter,
        shape: ImageShape,
        pixels: &Pixels,
        processor: Processor,
    ) -> Result<Self, String> {
        let ImageShape { geometry, format, size } = shape;
        let layout =
            ImageLayout::new(processor, geometry, format, size).map_err(|error| error.to_string())?;
        if parameter
            .type_name
            .as_deref()
            .and_then(Geometry::from_type_name)
            .is_some_and(|wanted| wanted != geometry)
        {
            return Err(format!("it is an {geometry}"));
        }
        let needed = size.map(u64::from).iter().product::<u64>() * u64::from(format.pixel_size());
        if needed != pixels.bytes().len() as u64 {
            return Err(format!("its pixels take {}, not {}", counted(needed, "byte"), pixels.bytes().len()));
        }
        if PIXELS + layout.byte_size() > LARGEST_REGION {
            return Err(format!("it takes over {} GiB", LARGEST_REGION >> 30));
        }
        let is_written = parameter.is_written_image();
        if is_written && matches!(pixels, Pixels::ReadOnly(_)) {
            return Err("it is read-only, and the kernel may write it".into());
        }
        Ok(Self { index, layout, is_written })
    }

    /// The bytes of a row's pixels, and those from one row to the next.
    fn row_sizes(&self) -> (usize, usize) {
        (
            self.layout.size()[0] as usize * self.layout.format().pixel_size() as usize,
            self.layout.row_pitch() as usize,
        )
    }

    pub fn to_device(&self, pixels: &[u8]) -> Result<Block, RunError> {
        let size = PIXELS + self.layout.byte_size();
        let mut block = Block::zeroed(size as usize).ok_or(RunError::OutOfMemory(size))?;
        let descriptor = self.layout.descriptor(Slot::Argument(self.index).base() + PIXELS);
        let descriptor = descriptor.map_err(|error| RunError::Launch(error.to_string()))?;
        let ((row, pitch), (head, rows)) =
            (self.row_sizes(), block.bytes_mut().split_at_mut(PIXELS as usize));
        head[..size_of_val(&descriptor)].copy_from_slice(bytemuck::bytes_of(&descriptor));
        for (padded, plain) in rows.chunks_mut(pitch).zip(pixels.chunks(row)) {
            padded[..row].copy_from_slice(plain);
        }
        Ok(block)
    }

    pub fn copy_back(&self, block: &mut Block, pixels: &mut [u8]) {
        let (row, pitch) = self.row_sizes();
        for (padded, plain) in block.bytes_mut()[PIXELS as usize..].chunks(pitch).zip(pixels.chunks_mut(row))
        {
            plain.copy_from_slice(&padded[..row]);
        }
    }

    /// The coordinates of the pixel at an address, as in `(3, 0)`.
    pub fn pixel_at(&self, address: u64) -> Option<String> {
        let layout = &self.layout;
        let offset = address
            .checked_sub(Slot::Argument(self.index).base() + PIXELS)
            .filter(|&it| it < layout.byte_size())?;
        let all = [
            offset % layout.row_pitch() / u64::from(layout.format().pixel_size()),
            offset % layout.slice_pitch() / layout.row_pitch(),
            offset / layout.slice_pitch(),
        ];
        let coordinates: Vec<_> = layout.geometry().axes().map(|axis| all[axis].to_string()).collect();
        Some(format!("({})", coordinates.join(", ")))
    }
}
