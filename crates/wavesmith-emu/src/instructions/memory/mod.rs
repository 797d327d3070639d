//! Memory instructions. Each vector family works out its lanes' addresses, and leaves the rest to a
//! [`transfer::Transfer`].

mod atomic;
mod buffer;
mod buffer_address;
mod components;
mod direct;
mod edge;
mod element;
mod flat;
mod formatted;
mod image;
mod lds;
mod rows;
mod scalar;
mod scalar_update;
mod scratch;
mod transfer;
mod transposed;

pub use crate::resource::Resource;
pub use buffer::translate as buffer;
pub use element::Element;
pub use flat::translate as flat;
pub use image::translate as image;
pub use lds::translate as lds;
pub use rows::Lanes;
pub use scalar::translate as scalar;
pub use transfer::Transfer;
