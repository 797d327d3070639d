//! HIP's runtime interface on the emulator. `wavesmith exec` offers it to a program as `libamdhip64`.
//!
//! Each part uses only those above it.
//!
//! | Part | Job |
//! |---|---|
//! | `error`, `abi`, `handles`, `host` | C's types, and the name that the library was loaded by |
//! | `properties` | What the GPU says of itself |
//! | `allocation`, `memory`, `pools` | Memory, and who has it |
//! | `transfer`, `kernel`, `work` | What a stream can be given to do |
//! | `order`, `stream_races` | What is known to come before what |
//! | `gpu` | Does one piece of work |
//! | `scheduler` | Decides when, and on which thread |
//! | `modules` | Fat binaries, and their kernels and variables |
//! | `element`, `arrays`, `array_copy`, `textures` | Images, and the objects through which kernels reach them |
//! | `graph`, `executable_graph`, `capture`, `streams`, `graph_launch` | Orders work |
//! | `runtime` | Joins them all |
//! | `entry`, `exports` | The C functions, and their names and versions |

mod abi;
mod allocation;
mod array_copy;
mod arrays;
mod capture;
mod element;
mod entry;
mod error;
mod executable_graph;
mod exports;
mod gpu;
mod graph;
mod graph_launch;
mod handles;
mod host;
mod kernel;
mod memory;
mod modules;
mod order;
mod pools;
mod properties;
mod runtime;
mod scheduler;
mod stream_races;
mod streams;
mod textures;
mod transfer;
mod work;
