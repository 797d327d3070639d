//! Images and samplers.

mod checks;
mod command;
mod formats;
mod instructions;
mod sampling;
mod support;
