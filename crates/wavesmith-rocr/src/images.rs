//! Images and samplers. The handle of each is the address of its descriptor, which kernels read.

use crate::{
    abi::{Address, Handle, ImageDescription, ImageRegion, PitchedPointer, SamplerDescription},
    memory::Memory,
    status::{Error, Result, valid},
    table::Table,
};
use wavesmith::Processor;
use wavesmith_emu::image::{
    Addressing, ChannelOrder, ChannelType, Filter, Geometry, ImageError, ImageFormat, ImageLayout, Sampler,
};

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Size(_) => Self::IMAGE_SIZE,
            ImageError::Pitch(_) => Self::IMAGE_PITCH,
            ImageError::Address { .. } => Self::INVALID_ARGUMENT,
            _ => Self::IMAGE_FORMAT,
        }
    }
}

pub fn layout(processor: Processor, description: ImageDescription) -> Result<ImageLayout> {
    let ImageDescription { width, height, depth, layers, .. } = description;
    let geometry = Geometry::from_hsa(description.geometry).ok_or(Error::INVALID_ARGUMENT)?;
    let order = ChannelOrder::from_hsa(description.channel_order).ok_or(Error::IMAGE_FORMAT)?;
    let channel_type = ChannelType::from_hsa(description.channel_type).ok_or(Error::IMAGE_FORMAT)?;
    // Runtimes leave any number in a size that the geometry lacks.
    let size = match geometry {
        Geometry::D1 | Geometry::D1Buffer => [width, 1, 1],
        Geometry::D1Array => [width, 1, layers],
        Geometry::D2 | Geometry::D2Depth => [width, height, 1],
        Geometry::D3 => [width, height, depth],
        _ => [width, height, layers],
    };
    let size = size.map(|size| u32::try_from(size.max(1)).unwrap_or(u32::MAX));
    Ok(ImageLayout::new(processor, geometry, ImageFormat::new(order, channel_type)?, size)?)
}

pub struct Image {
    layout: ImageLayout,
    data: Address,
}

impl Image {
    /// Where the region starts, and its size in bytes, rows and slices.
    pub fn part(&self, ImageRegion { offset, range }: ImageRegion) -> Result<(PitchedPointer, [u64; 3])> {
        let (layout, [x, y, z], range) = (self.layout, offset.map(u64::from), range.map(u64::from));
        let (row_pitch, slice_pitch, [width, height, slices]) =
            (layout.row_pitch(), layout.slice_pitch(), layout.size().map(u64::from));
        // A region has the layers of a 1D array in place of rows.
        let (row_pitch, size) = match layout.geometry() {
            Geometry::D1Array => (slice_pitch, [width, slices, 1]),
            _ => (row_pitch, [width, height, slices]),
        };
        valid([x, y, z].iter().zip(range).zip(size).all(|((start, count), size)| start + count <= size))?;
        let pixel = u64::from(layout.format().pixel_size());
        let base = self.data + x * pixel + y * row_pitch + z * slice_pitch;
        Ok((PitchedPointer { base, row_pitch, slice_pitch }, [range[0] * pixel, range[1], range[2]]))
    }
}

pub struct Images {
    pub all: Table<Image>,
    pub samplers: Table<()>,
}

fn place(memory: &Memory, words: &[u32], name: &str) -> Result<Handle> {
    let address = memory.allocate_own(size_of_val(words) as u64, name)?.address();
    memory.write(address, bytemuck::cast_slice(words)).map(|()| address)
}

impl Images {
    pub fn new() -> Self {
        Self { all: Table::new(Error::INVALID_ARGUMENT), samplers: Table::new(Error::INVALID_ARGUMENT) }
    }

    pub fn create(&self, memory: &Memory, layout: ImageLayout, data: Address) -> Result<Handle> {
        valid(data != 0)?;
        let handle = place(memory, &layout.descriptor(data)?, "an image's descriptor")?;
        Ok(self.all.insert(handle, Image { layout, data }))
    }

    pub fn create_sampler(
        &self,
        memory: &Memory,
        processor: Processor,
        description: SamplerDescription,
    ) -> Result<Handle> {
        let [x, y, z] = description.addressing.map(|mode| Addressing::from_hsa(mode).ok_or(Error::SAMPLER));
        let sampler = Sampler {
            normalized: description.coordinates != 0,
            addressing: [x?, y?, z?],
            filter: if description.filter == 0 { Filter::Nearest } else { Filter::Linear },
            ..Sampler::default()
        };
        Ok(self.samplers.insert(place(memory, &sampler.descriptor(processor), "a sampler")?, ()))
    }
}
