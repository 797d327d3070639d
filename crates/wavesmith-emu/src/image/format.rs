//! The formats of OpenCL and HSA, in the hardware's terms.

use super::{
    channels::{ChannelOrder, ChannelType},
    error::ImageError,
};
use crate::{
    float::Format,
    pixel_format::{FIRST_CHANNEL, Number, PixelFormat, component_for},
};

/// A channel order and a channel type that GPUs have together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    order: ChannelOrder,
    channel_type: ChannelType,
}

impl ImageFormat {
    /// The format, unless OpenCL forbids this pair.
    pub fn new(order: ChannelOrder, channel_type: ChannelType) -> Result<Self, ImageError> {
        use {ChannelOrder::*, ChannelType::*};
        let format = Self { order, channel_type };
        let exists = match order {
            Rgb => format.is_packed(),
            _ if format.is_packed() => false,
            A | R | Rg | Ra | Rgba => true,
            Bgra | Argb | Abgr => format.channel_size() == 1,
            Srgbx | Srgba | Sbgra => channel_type == UnormInt8,
            Intensity | Luminance => !format.is_integer(),
            Depth => matches!(channel_type, UnormInt16 | Float),
        };
        exists.then_some(format).ok_or(ImageError::Format(order, channel_type))
    }

    /// Which channels it has.
    pub fn order(self) -> ChannelOrder {
        self.order
    }

    /// The kind of number in each channel.
    pub fn channel_type(self) -> ChannelType {
        self.channel_type
    }

    /// The bytes in a pixel.
    pub fn pixel_size(self) -> u32 {
        self.channel_size() * self.channels()
    }

    /// How many numbers a pixel is in memory. Packed channels are one.
    pub fn channels(self) -> u32 {
        use ChannelOrder::*;
        match self.order {
            A | R | Rgb | Intensity | Luminance | Depth => 1,
            Rg | Ra => 2,
            Rgba | Bgra | Argb | Abgr | Srgbx | Srgba | Sbgra => 4,
        }
    }

    /// Whether kernels see its components as integers, and not as floats.
    pub fn is_integer(self) -> bool {
        matches!(self.number(), Number::Integer { .. })
    }

    /// The bytes of the pixel with this red, green, blue and alpha: the bits of floats, or integers if [`Self::is_integer`].
    pub fn encode(self, components: [u32; 4]) -> Vec<u8> {
        let (format, mut pixel) = (self.pixel_format(), 0u128);
        for channel in 0..4 {
            if let Some((component, (at, _))) =
                component_for(self.selectors(), channel).zip(format.channel(channel))
            {
                pixel |= u128::from(format.write(components[component], channel, Format::Single)) << at;
            }
        }
        pixel.to_le_bytes()[..self.pixel_size() as usize].to_vec()
    }

    fn is_packed(self) -> bool {
        use ChannelType::*;
        matches!(self.channel_type, UnormShort555 | UnormShort565 | UnormInt101010)
    }

    fn channel_size(self) -> u32 {
        use ChannelType::*;
        match self.channel_type {
            SnormInt8 | UnormInt8 | SignedInt8 | UnsignedInt8 => 1,
            SignedInt32 | UnsignedInt32 | Float | UnormInt101010 => 4,
            _ => 2,
        }
    }

    fn number(self) -> Number {
        use {ChannelOrder::*, ChannelType::*};
        match self.channel_type {
            _ if matches!(self.order, Srgbx | Srgba | Sbgra) => Number::Srgb,
            SnormInt8 | SnormInt16 => Number::Normalized { signed: true },
            SignedInt8 | SignedInt16 | SignedInt32 => Number::Integer { signed: true },
            UnsignedInt8 | UnsignedInt16 | UnsignedInt32 => Number::Integer { signed: false },
            HalfFloat | Float => Number::Float,
            _ => Number::Normalized { signed: false },
        }
    }

    pub(super) fn pixel_format(self) -> PixelFormat {
        let channels = self.channels() as usize;
        let widths: &[u32] = match (self.channel_type, self.channel_size()) {
            (ChannelType::UnormShort555, _) => &[5, 5, 5, 1],
            (ChannelType::UnormShort565, _) => &[5, 6, 5],
            (ChannelType::UnormInt101010, _) => &[10, 10, 10, 2],
            (_, 1) => &[8; 4][..channels],
            (_, 2) => &[16; 4][..channels],
            _ => &[32; 4][..channels],
        };
        PixelFormat { widths, number: self.number() }
    }

    /// Where red, green, blue and alpha come from.
    pub(super) fn selectors(self) -> [u32; 4] {
        use ChannelOrder::*;
        let [x, y, z, w] = [0, 1, 2, 3].map(|channel| FIRST_CHANNEL + channel);
        match self.order {
            A => [0, 0, 0, x],
            R => [x, 0, 0, 1],
            Rg => [x, y, 0, 1],
            Ra => [x, 0, 0, y],
            Rgb => [z, y, x, 1],
            Rgba | Srgba => [x, y, z, w],
            Bgra | Sbgra => [z, y, x, w],
            Argb => [y, z, w, x],
            Abgr => [w, z, y, x],
            Srgbx => [x, y, z, 1],
            Intensity => [x; 4],
            Luminance => [x, x, x, 1],
            Depth => [x, 0, 0, 0],
        }
    }
}
