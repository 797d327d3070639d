//! Global memory, LDS and scratch, with every access checked.

mod address_space;
mod heap;
mod host;
mod labels;
mod scratch;
mod slot;
mod whole;
mod window;
mod written;

pub use address_space::AddressSpace;
pub use heap::{Freed, HEAP_ADDRESSES, Heap, Owner};
pub use host::host_has_room;
pub use labels::{Label, Labels, Permission};
pub use scratch::Scratch;
pub use slot::{LARGEST_REGION, PRIVATE_APERTURE, SHARED_APERTURE, Slot, Space};
pub use window::{Block, CheckedLanes, HOST_ALIGNMENT, HostMemory, PAGE, Window};
pub use written::Written;
