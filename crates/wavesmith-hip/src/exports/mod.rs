//! Gives the functions their C names and ELF version nodes. Every function of HIP 5.7 to 7.2 is in one of the lists.
#![allow(unsafe_code, non_snake_case)]

mod hiprtc;
mod supported;
mod unsupported;
