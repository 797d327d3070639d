//! The emulator as a GPU below AMD's HIP and OpenCL. `wavesmith exec --runtime rocm` offers it as `libhsa-runtime64`.
//!
//! Each part uses only those above it.
//!
//! | Part | Job |
//! |---|---|
//! | `status`, `abi`, `table` | C's types, and handles |
//! | `pools`, `memory`, `virtual_memory` | Kinds of memory, and what kernels can reach |
//! | `signal`, `signals` | Values that the host and kernels both change, and waiting for them |
//! | `executables`, `images` | Loaded code objects; descriptors of images and samplers |
//! | `gpu` | Joins those, and runs one kernel |
//! | `properties` | What the system and its agents say of themselves |
//! | `packet`, `queue`, `copies`, `handlers` | The threads that work for the program |
//! | `runtime` | Joins them all |
//! | `entry`, `exports` | The C functions, and their names |

mod abi;
mod copies;
mod entry;
mod executables;
mod exports;
mod gpu;
mod handlers;
mod images;
mod memory;
mod packet;
mod pools;
mod properties;
mod queue;
mod runtime;
mod signal;
mod signals;
mod status;
mod table;
mod virtual_memory;
