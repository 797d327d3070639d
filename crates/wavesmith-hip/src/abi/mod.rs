//! The types of HIP's C interface.

mod device;
mod images;
mod pointer;
mod structs;

pub use device::{ImageLimits, OldProperties, Properties};
pub use images::*;
pub use pointer::{Pointer, Text};
pub use structs::*;
