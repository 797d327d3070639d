//! An image as a runtime sees it: the memory that it needs, and the words that its handle points to.

use super::{
    channels::ChannelOrder,
    descriptor::Descriptor,
    error::ImageError,
    format::ImageFormat,
    geometry::Geometry,
    surface::{ALIGNMENT, Level, Surface},
};
use crate::resource::Resource;
use wavesmith_target::Processor;

/// The geometry, format, size and pitches of an image that a processor can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    processor: Processor,
    format: ImageFormat,
    surface: Surface,
    levels: u32,
}

impl ImageLayout {
    /// Whether the processor has images, and the emulator runs them.
    pub fn check_processor(processor: Processor) -> Result<(), ImageError> {
        processor.has_emulated_images().then_some(()).ok_or(ImageError::Processor(processor))
    }

    /// An image with one level and the least pitches.
    ///
    /// `size` is the width, the height and the number of slices, with 1 for those that the geometry lacks.
    pub fn new(
        processor: Processor,
        geometry: Geometry,
        format: ImageFormat,
        size: [u32; 3],
    ) -> Result<Self, ImageError> {
        Self::check_processor(processor)?;
        let has_format = match geometry {
            Geometry::D1Buffer => format.pixel_format().code(processor.generation()).is_some(),
            Geometry::D2Depth | Geometry::D2ArrayDepth => format.order() == ChannelOrder::Depth,
            _ => true,
        };
        if !has_format {
            let (order, channel_type) = (format.order(), format.channel_type());
            return Err(ImageError::Geometry(format!(
                "an {geometry} cannot have the order {order} with the type {channel_type}"
            )));
        }
        let names = ["width", "height", if geometry == Geometry::D3 { "depth" } else { "number of layers" }];
        for ((side, most), name) in size.into_iter().zip(geometry.largest_size()).zip(names) {
            if !(1..=most).contains(&side) {
                let allowed = if most == 1 { "1".into() } else { format!("1 to {most}") };
                return Err(ImageError::Size(format!(
                    "the {name} of an {geometry} must be {allowed}, not {side}"
                )));
            }
        }
        if geometry == Geometry::Cube && (size[0] != size[1] || !size[2].is_multiple_of(6)) {
            return Err(ImageError::Size("a cube must have six square faces".into()));
        }
        Ok(Self { processor, format, surface: Surface::new(geometry, format.pixel_size(), size), levels: 1 })
    }

    /// The same with these bytes between rows and between slices. Zero, or a pitch that the geometry lacks, changes nothing.
    ///
    /// As on a GPU, a row's pitch is a multiple of 256, and slices follow each other without a gap. From gfx10 on,
    /// an array or a volume can only have the least pitch, and before gfx1030 so can a plane.
    pub fn with_pitches(mut self, row_pitch: u64, slice_pitch: u64) -> Result<Self, ImageError> {
        let Surface { geometry, pixel_size, size, .. } = self.surface;
        if row_pitch != 0 && !matches!(geometry, Geometry::D1 | Geometry::D1Buffer) {
            let least = Surface::new(geometry, pixel_size, size).row_pitch;
            let is_free = self.processor.has_image_pitch(geometry.has_slices());
            let most = if is_free {
                u64::from(Descriptor::largest_pitch(self.processor) * pixel_size)
            } else {
                least
            };
            if !(least..=most).contains(&row_pitch) || !row_pitch.is_multiple_of(ALIGNMENT) {
                let allowed = if is_free {
                    format!("a multiple of {ALIGNMENT} from {least} to {most}")
                } else {
                    least.to_string()
                };
                return Err(ImageError::Pitch(format!(
                    "this image's row pitch must be {allowed}, not {row_pitch}"
                )));
            }
            self.surface.row_pitch = row_pitch;
        }
        if slice_pitch != 0 && geometry.has_slices() && slice_pitch != self.slice_pitch() {
            let needed = self.slice_pitch();
            return Err(ImageError::Pitch(format!(
                "this image's slice pitch must be {needed}, not {slice_pitch}"
            )));
        }
        Ok(self)
    }

    /// The same with this many mip levels, each half as large as the one before.
    pub fn with_levels(self, levels: u32) -> Result<Self, ImageError> {
        let [width, height, slices] = self.size();
        let longest = match self.geometry() {
            Geometry::D1Buffer => 1,
            Geometry::D3 => width.max(height).max(slices),
            _ => width.max(height),
        };
        let most = longest.ilog2() + 1;
        if !(1..=most).contains(&levels) {
            return Err(ImageError::Size(format!(
                "this image can have 1 to {most} mip levels, not {levels}"
            )));
        }
        Ok(Self { levels, ..self })
    }

    /// Its shape.
    pub fn geometry(&self) -> Geometry {
        self.surface.geometry
    }

    /// The format of its pixels.
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The width, the height and the number of slices.
    pub fn size(&self) -> [u32; 3] {
        self.surface.size
    }

    /// The bytes from one row to the next, in the first level.
    pub fn row_pitch(&self) -> u64 {
        self.surface.row_pitch
    }

    /// The bytes from one slice to the next, in the first level.
    pub fn slice_pitch(&self) -> u64 {
        self.surface.level(0).slice_pitch
    }

    /// Where a mip level lies, if it has that level.
    pub fn level(&self, number: u32) -> Option<Level> {
        (number < self.levels).then(|| self.surface.level(number))
    }

    /// The bytes that all its levels need.
    pub fn byte_size(&self) -> u64 {
        self.surface.level(self.levels - 1).end()
    }

    /// What the address of its pixels must be a multiple of.
    pub fn alignment(&self) -> u64 {
        if self.geometry() == Geometry::D1Buffer { self.format.pixel_size().min(4).into() } else { ALIGNMENT }
    }

    /// The words that a kernel's handle points to, for pixels at this address.
    ///
    /// The first eight are the hardware's. The device library reads the channel type, order and width from the next three.
    pub fn descriptor(&self, address: u64) -> Result<[u32; 12], ImageError> {
        if !address.is_multiple_of(self.alignment()) || address >> 48 != 0 {
            return Err(ImageError::Address(address, self.alignment()));
        }
        let (format, selectors, width) =
            (self.format.pixel_format(), self.format.selectors(), self.size()[0]);
        let (order, channel_type) = (self.format.order(), self.format.channel_type());
        let no_format = ImageError::Format(order, channel_type);
        let mut words = [0; 12];
        if self.geometry() == Geometry::D1Buffer {
            let resource =
                Resource::for_pixels(self.processor.generation(), address, width, format, selectors);
            words[..4].copy_from_slice(&resource.ok_or(no_format)?);
        } else {
            let descriptor =
                Descriptor { address, surface: self.surface, format, selectors, last_level: self.levels - 1 };
            words[..8].copy_from_slice(&descriptor.write(self.processor).ok_or(no_format)?);
        }
        words[8..11].copy_from_slice(&[channel_type as u32, order as u32, width]);
        Ok(words)
    }
}
