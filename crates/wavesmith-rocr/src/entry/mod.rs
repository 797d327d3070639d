//! The C functions. They read their arguments, and leave the rest to the other modules.

mod agents;
mod call;
mod copies;
mod executables;
mod images;
mod memory;
mod queues;
mod signals;
mod virtual_memory;

pub use agents::*;
pub use call::*;
pub use copies::*;
pub use executables::*;
pub use images::*;
pub use memory::*;
pub use queues::*;
pub use signals::*;
pub use virtual_memory::*;
