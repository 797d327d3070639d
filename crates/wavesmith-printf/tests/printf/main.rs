//! Buffers and packets are built here the way the device builds them, and read through the public API.

#![cfg(test)]

mod buffer;
mod device;
mod formatting;
mod hostcall;
