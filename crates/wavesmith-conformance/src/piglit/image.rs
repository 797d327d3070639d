//! The words with which an `arg_in` or `arg_out` line describes an image or a sampler.

use super::number::integer;
use wavesmith::run::{ChannelOrder, ChannelType, Geometry, ImageFormat, ImageShape, Sampler};

/// The word after `key`.
fn value<'a>(words: &[&'a str], key: &str) -> Result<&'a str, String> {
    words
        .windows(2)
        .find(|pair| pair[0] == key)
        .map(|pair| pair[1])
        .ok_or_else(|| format!("{key} is missing"))
}

/// piglit has only planes.
pub fn shape(words: &[&str]) -> Result<ImageShape, String> {
    if value(words, "image_type")? != "2d" {
        return Err("the image is not 2d".into());
    }
    let order =
        ChannelOrder::from_name(value(words, "image_channel_order")?).ok_or("the order is unknown")?;
    let channel_type =
        ChannelType::from_name(value(words, "image_channel_data_type")?).ok_or("the type is unknown")?;
    let side = |key| integer(value(words, key)?).map(|side| side as u32);
    Ok(ImageShape {
        geometry: Geometry::D2,
        format: ImageFormat::new(order, channel_type).map_err(|error| error.to_string())?,
        size: [side("image_width")?, side("image_height")?, 1],
    })
}

pub fn sampler(words: &[&str]) -> Result<Sampler, String> {
    let modes: Sampler =
        format!("{},{}", value(words, "addressing_mode")?, value(words, "filter_mode")?).parse()?;
    Ok(Sampler { normalized: matches!(value(words, "normalized_coords")?, "1" | "true"), ..modes })
}
