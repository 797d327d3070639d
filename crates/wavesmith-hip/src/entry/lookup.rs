//! Functions that are found by name, and the few that return something other than a status.

use super::call::call;
use crate::{
    abi::{Pointer, Text},
    error::{Error, Result, Status, valid},
    host::{self, Major},
};
use std::ffi::{CString, c_char};

const HIP_6: i32 = 600;
const PER_THREAD_STREAM: u64 = 2;

/// `version` is 100 times the major version, plus the minor.
fn look_up(name: Text, version: i32, flags: u64, to: Pointer<usize>, status: Pointer<u32>) -> Result<bool> {
    let name = name.to_string_lossy()?;
    let suffixes = [("R0600", version >= HIP_6), ("_spt", flags == PER_THREAD_STREAM), ("", true)];
    let mut names =
        suffixes.into_iter().filter(|(_, applies)| *applies).map(|(suffix, _)| format!("{name}{suffix}"));
    let found = names.find_map(|name| {
        host::own_function(&CString::new(name).ok().filter(|it| it.to_bytes().starts_with(b"hip"))?)
    });
    status.write_if_wanted(found.is_none().into());
    to.write(found.unwrap_or(0)).map(|()| found.is_some())
}

pub extern "C" fn hipGetProcAddress(
    name: Text,
    to: Pointer<usize>,
    version: i32,
    flags: u64,
    status: Pointer<u32>,
) -> Status {
    call(|_| valid(look_up(name, version, flags, to, status)?))
}

pub extern "C" fn hipGetDriverEntryPoint(
    name: Text,
    to: Pointer<usize>,
    flags: u64,
    status: Pointer<u32>,
) -> Status {
    let version = if Major::of_program() == Major::V5 { 0 } else { HIP_6 };
    call(|_| look_up(name, version, flags, to, status)?.then_some(()).ok_or(Error::InvalidValue))
}

/// For the functions that give tracers and debuggers a name.
pub extern "C" fn unknown_name() -> *const c_char {
    c"unknown".as_ptr()
}

/// Older compilers call these two for `_Float16` in host code, and expect HIP's library to have them.
pub extern "C" fn half_to_float(bits: u16) -> f32 {
    half::f16::from_bits(bits).to_f32()
}

pub extern "C" fn float_to_half(value: f32) -> u16 {
    half::f16::from_f32(value).to_bits()
}
