//! Sees an array of numbers as an image.

use super::numbers::{NumberClass, NumberType};
use std::str::FromStr;
use wavesmith_emu::image::{ChannelOrder, ChannelType, Geometry, ImageFormat, ImageShape};

/// What a caller states of an image. The rest follows from its parameter and its array.
///
/// It parses from OpenCL's names, in any order and with commas between: `bgra,unorm_int8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageOptions {
    /// Needed only if a `typedef` hides the parameter's type.
    pub geometry: Option<Geometry>,
    /// Otherwise `r`, `rg` or `rgba`, by the length of the array's last axis.
    pub order: Option<ChannelOrder>,
    /// Otherwise that of the array's numbers, with integers taken as integers.
    pub channel_type: Option<ChannelType>,
}

impl FromStr for ImageOptions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut options = Self::default();
        for word in text.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            let is_repeated = if let Some(order) = ChannelOrder::from_name(word) {
                options.order.replace(order).is_some()
            } else if let Some(channel_type) = ChannelType::from_name(word) {
                options.channel_type.replace(channel_type).is_some()
            } else if let Some(geometry) = Geometry::from_type_name(word) {
                options.geometry.replace(geometry).is_some()
            } else {
                let orders: Vec<_> = ChannelOrder::ALL.iter().map(|order| order.name()).collect();
                let types: Vec<_> = ChannelType::ALL.iter().map(|channel_type| channel_type.name()).collect();
                let (orders, types) = (orders.join(", "), types.join(", "));
                return Err(format!(
                    "'{word}' is neither a channel order ({orders}) nor a channel type ({types})"
                ));
            };
            if is_repeated {
                return Err(format!("'{word}' is the second of its kind"));
            }
        }
        Ok(options)
    }
}

impl ImageOptions {
    /// The image that an array in C order is, for a parameter with this type name. A doubtful guess comes with a warning.
    ///
    /// The array's axes are the slices, rows and columns that the geometry has, and then the channels, if there are several.
    pub fn shape_of(
        self,
        type_name: &str,
        element: NumberType,
        axes: &[usize],
    ) -> Result<(ImageShape, Option<String>), String> {
        let geometry = self.geometry.or(Geometry::from_type_name(type_name));
        let geometry = geometry
            .ok_or_else(|| format!("state which kind of image a {type_name} is, such as image2d_t"))?;
        let (size, channels) = split_axes(geometry, axes)?;
        let (channel_type, warning) = self.choose_type(element)?;
        let order = match (self.order, channels) {
            (Some(order), _) => order,
            (None, 1) if matches!(geometry, Geometry::D2Depth | Geometry::D2ArrayDepth) => {
                ChannelOrder::Depth
            }
            (None, 1) if ImageFormat::new(ChannelOrder::Rgb, channel_type).is_ok() => ChannelOrder::Rgb,
            (None, 1) => ChannelOrder::R,
            (None, 2) => ChannelOrder::Rg,
            (None, 4) => ChannelOrder::Rgba,
            (None, 3) => return Err("GPUs have no pixels of three channels; add a fourth".into()),
            (None, _) => {
                return Err(format!("the last axis holds a pixel's 1, 2 or 4 channels, not {channels}"));
            }
        };
        let format = ImageFormat::new(order, channel_type).map_err(|error| error.to_string())?;
        if format.channels() as usize != channels {
            return Err(format!(
                "with the order {order}, the last axis has the length {}, not {channels}",
                format.channels()
            ));
        }
        Ok((ImageShape { geometry, format, size }, warning))
    }

    fn choose_type(self, element: NumberType) -> Result<(ChannelType, Option<String>), String> {
        use {
            ChannelType::*,
            NumberClass::{Signed, Unsigned},
        };
        let fitting: &[ChannelType] = match (element.class, element.size) {
            (NumberClass::Float, 4) => &[Float],
            (NumberClass::Float, 2) => &[HalfFloat],
            (Signed, 1) => &[SignedInt8, SnormInt8],
            (Signed, 2) => &[SignedInt16, SnormInt16],
            (Signed, 4) => &[SignedInt32],
            (Unsigned, 1) => &[UnsignedInt8, UnormInt8],
            (Unsigned, 2) => &[UnsignedInt16, UnormInt16, UnormShort555, UnormShort565, HalfFloat],
            (Unsigned, 4) => &[UnsignedInt32, UnormInt101010],
            _ => {
                return Err(format!(
                    "an image holds float32, float16 or integers of up to 32 bits, not {element}"
                ));
            }
        };
        match (self.channel_type, fitting) {
            (Some(stated), _) if fitting.contains(&stated) => Ok((stated, None)),
            (Some(stated), _) => {
                Err(format!("an array of {element} cannot hold channels of the type {stated}"))
            }
            // Some orders have no integers.
            (None, &[integer, fraction, ..])
                if self.order.is_some_and(|order| ImageFormat::new(order, integer).is_err()) =>
            {
                Ok((fraction, None))
            }
            // The same instructions read both, so the code does not tell.
            (None, &[integer, fraction, ..]) if element.size < 4 => Ok((
                integer,
                Some(format!(
                    "its {element} is taken as {integer}; state that, or {fraction} if the kernel reads or writes floats"
                )),
            )),
            (None, _) => Ok((fitting[0], None)),
        }
    }
}

/// The image's size, and the number of channels.
fn split_axes(geometry: Geometry, axes: &[usize]) -> Result<([u32; 3], usize), String> {
    let count = geometry.axes().count();
    let Some((sides, [] | [_])) = axes.split_at_checked(count) else {
        let names = ["width", "height", if geometry == Geometry::D3 { "depth" } else { "layers" }];
        let names = geometry.axes().rev().map(|axis| names[axis]).collect::<Vec<_>>().join(", ");
        return Err(format!(
            "an {geometry} takes an array of the shape [{names}] or [{names}, channels], not {axes:?}"
        ));
    };
    let mut size = [1; 3];
    for (axis, &side) in geometry.axes().rev().zip(sides) {
        size[axis] = side.try_into().map_err(|_| format!("no image has a side of {side}"))?;
    }
    Ok((size, axes.get(count).copied().unwrap_or(1)))
}
