//! A GPU as a whole program sees it: many code objects, memory at the host's own addresses, and launches side by side.

mod gpu;
mod kernel;
mod packet;
mod reach;

pub use gpu::Device;
pub use kernel::{Decode, DeviceLaunch, DeviceModule};
pub use packet::Packet;
