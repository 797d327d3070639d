//! Images and samplers: their formats, how they lie in memory, and the descriptors through which kernels reach them.
//!
//! Every image is linear. A kernel's image or sampler is the address of its descriptor's words.
//!
//! ```
//! use wavesmith_emu::image::{ChannelOrder, ChannelType, Geometry, ImageFormat, ImageLayout};
//!
//! let format = ImageFormat::new(ChannelOrder::Rgba, ChannelType::Float)?;
//! let processor = wavesmith_target::Processor::from_name("gfx1100").unwrap();
//! let layout = ImageLayout::new(processor, Geometry::D2, format, [20, 3, 1])?;
//! assert_eq!((layout.row_pitch(), layout.byte_size()), (512, 1536));
//! let words = layout.descriptor(0x1_0000_0000)?;
//! assert_eq!(words[10], 20);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod channels;
mod descriptor;
mod error;
mod field;
mod format;
mod geometry;
mod layout;
mod sampler;
mod shape;
mod surface;

pub use channels::{ChannelOrder, ChannelType};
pub(crate) use descriptor::Descriptor;
pub use error::ImageError;
pub use format::ImageFormat;
pub use geometry::Geometry;
pub use layout::ImageLayout;
pub(crate) use sampler::SamplerState;
pub use sampler::{Addressing, Filter, Sampler};
pub use shape::ImageShape;
pub use surface::Level;
