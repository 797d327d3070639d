//! Image instructions. Each reads its descriptors once, and then works on whole rows of lanes.

mod address;
mod axis;
mod pixels;
mod sample;
mod translate;

pub use translate::translate;
