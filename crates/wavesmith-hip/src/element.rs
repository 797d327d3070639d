//! The element of an array or a texture, which HIP describes in three ways.

use crate::{
    abi::{ChannelFormat, DriverFormat, Sampling},
    error::{Error, Result, require},
};
use wavesmith_emu::image::{ChannelOrder, ChannelType, ImageFormat};

/// `hipChannelFormatKind`.
const SIGNED: u32 = 0;
const UNSIGNED: u32 = 1;
const FLOAT: u32 = 2;

#[derive(Clone, Copy)]
struct Number {
    /// Its `hipArray_Format`.
    code: u32,
    kind: u32,
    bits: i32,
    as_it_is: ChannelType,
    /// With `hipReadModeNormalizedFloat`, which changes only narrow integers.
    normalized: ChannelType,
}

/// In the order of `hipResourceViewFormat`.
const NUMBERS: [Number; 8] = {
    use ChannelType::*;
    const fn number(code: u32, kind: u32, bits: i32, types: [ChannelType; 2]) -> Number {
        Number { code, kind, bits, as_it_is: types[0], normalized: types[1] }
    }
    [
        number(0x01, UNSIGNED, 8, [UnsignedInt8, UnormInt8]),
        number(0x08, SIGNED, 8, [SignedInt8, SnormInt8]),
        number(0x02, UNSIGNED, 16, [UnsignedInt16, UnormInt16]),
        number(0x09, SIGNED, 16, [SignedInt16, SnormInt16]),
        number(0x03, UNSIGNED, 32, [UnsignedInt32; 2]),
        number(0x0a, SIGNED, 32, [SignedInt32; 2]),
        number(0x10, FLOAT, 16, [HalfFloat; 2]),
        number(0x20, FLOAT, 32, [Float; 2]),
    ]
};

const CHANNEL_COUNTS: [u32; 3] = [1, 2, 4];

#[derive(Clone, Copy)]
pub struct Element {
    number: Number,
    channels: u32,
}

impl Element {
    fn find(is_wanted: impl Fn(&Self) -> bool) -> Result<Self> {
        Self::all().find(is_wanted).ok_or(Error::InvalidValue)
    }

    fn all() -> impl Iterator<Item = Self> {
        NUMBERS.into_iter().flat_map(|number| CHANNEL_COUNTS.map(|channels| Self { number, channels }))
    }

    pub fn of_channels(format: ChannelFormat) -> Result<Self> {
        Self::find(|element| element.channel_format() == format)
    }

    pub fn of_driver(DriverFormat { format, channels }: DriverFormat) -> Result<Self> {
        Self::find(|element| (element.number.code, element.channels) == (format, channels))
    }

    /// `None` for the view format that keeps the array's own. AMD's runtime has no compressed ones.
    pub fn of_view(format: u32) -> Result<Option<Self>> {
        const LAST_COMPRESSED: u32 = 0x22;
        require(format <= LAST_COMPRESSED, Error::InvalidValue)?;
        let Some(position) = format.checked_sub(1) else { return Ok(None) };
        Self::all().nth(position as usize).map(Some).ok_or(Error::NotSupported)
    }

    pub fn channel_format(self) -> ChannelFormat {
        let bits = [0, 1, 2, 3].map(|channel| if channel < self.channels { self.number.bits } else { 0 });
        ChannelFormat { bits, kind: self.number.kind }
    }

    pub fn driver_format(self) -> DriverFormat {
        DriverFormat { format: self.number.code, channels: self.channels }
    }

    pub fn view_format(self) -> u32 {
        Self::all().take_while(|other| other.channel_format() != self.channel_format()).count() as u32 + 1
    }

    /// In bytes.
    pub fn size(self) -> u64 {
        self.number.bits as u64 / 8 * u64::from(self.channels)
    }

    /// As a kernel sees it. As in AMD's runtime, sRGB makes a difference only with four channels.
    pub fn image_format(self, sampling: Sampling) -> Result<ImageFormat> {
        let order = match self.channels {
            1 => ChannelOrder::R,
            2 => ChannelOrder::Rg,
            _ if sampling.is_srgb != 0 => ChannelOrder::Srgba,
            _ => ChannelOrder::Rgba,
        };
        let channel_type =
            if sampling.read_mode == 0 { self.number.as_it_is } else { self.number.normalized };
        ImageFormat::new(order, channel_type).map_err(|_| Error::InvalidValue)
    }
}
