//! The registers of a wave.

mod access_log;
mod machine;
mod registers;
mod wave;

pub use access_log::{AccessData, AccessLog, Direction, RowAccess};
pub use machine::Machine;
pub use registers::{RowIndex, Sgpr, VectorFile, Vgpr};
pub use wave::{Outputs, Overrun, ReadAndWrite, Wave};
