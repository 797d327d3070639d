//! AMD's comgr C interface, as a translation of the `wavesmith` crate. docs/comgr.md describes the behaviour.
//!
//! This crate exports no symbol. `wavesmith-comgr2` and `wavesmith-comgr3` each make a library of it with
//! [`library!`], which also fixes the numbering of languages and actions.
#![allow(unsafe_code)]
#![allow(missing_docs, reason = "the C header documents the entry points")]

mod action;
mod boundary;
mod data;
mod disassembler;
mod exports;
mod host;
mod info;
mod isa;
mod lookup;
mod metadata;
mod names;
mod numbering;
mod sets;
mod state;
mod symbolizer;
mod symbols;

/// The entry points, each under its C name less `amd_comgr_`. `dist/include/amd_comgr/amd_comgr.h` documents them.
#[doc(hidden)]
pub mod entry {
    pub use crate::{
        action::do_action, data::entry::*, disassembler::entry::*, host::entry::*, info::entry::*,
        isa::entry::*, lookup::entry::*, metadata::entry::*, names::entry::*, sets::entry::*,
        symbolizer::entry::*, symbols::entry::*,
    };
}
