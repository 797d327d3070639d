//! AMD's comgr C interface, as a translation of the `wavesmith` crate. docs/comgr.md describes the behaviour.
//!
//! This crate exports no symbol. `wavesmith-comgr2` and `wavesmith-comgr3` each make a library of it with
//! [`library!`], which also fixes the numbering of languages and actions.
//!
//! Each layer imports only those before it:
//!
//! | Layer | Holds |
//! |---|---|
//! | `status`, `numbering`, `host` | comgr's codes and enumerations; the environment and the compiler |
//! | `objects` | What handles name, and what can be read out of a code object |
//! | `state` | The tables from handles to objects, under one lock |
//! | `action` | What `amd_comgr_do_action` does |
//! | `entry` | The C functions, which only read arguments and write results |
#![allow(unsafe_code)]
#![allow(missing_docs, reason = "the C header documents the entry points")]

mod action;
#[doc(hidden)]
pub mod entry;
mod exports;
mod host;
mod numbering;
mod objects;
mod state;
mod status;

#[doc(hidden)]
pub use wavesmith_runtime::jump;
