//! What handles name, and what can be read out of a code object. Nothing here takes the lock on the tables.

pub mod action_info;
pub mod callbacks;
pub mod data;
pub mod disassembler;
pub mod instructions;
pub mod isa;
pub mod library_part;
pub mod lookup;
pub mod metadata;
pub mod names;
pub mod symbolizer;
pub mod symbols;
pub mod table;
