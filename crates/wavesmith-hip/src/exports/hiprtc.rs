//! HIP 5's library has hiprtc's functions too. They are passed on to that library.
//!
//! These are no default versions, so a program that is linked now takes them from there.

use crate::host::{self, Major};
use std::ffi::CStr;

const INTERNAL_ERROR: usize = 11;

/// Every one of them takes at most eight integers or pointers, and ignores the rest.
type Function = extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize) -> usize;

fn find(name: &str) -> Option<Function> {
    // It goes by its name in what it gives a kernel.
    let library = match Major::of_program() {
        Major::V5 => c"libhiprtc.so.5",
        Major::V6 => c"libhiprtc.so.6",
        Major::V7 => c"libhiprtc.so.7",
    };
    let address = host::function_of(library, CStr::from_bytes_with_nul(name.as_bytes()).ok()?)?;
    // SAFETY: see `Function`.
    Some(unsafe { std::mem::transmute::<usize, Function>(address) })
}

macro_rules! passed_on {
    ($($node:literal: $($name:ident),+;)+) => {$($(
        extern "C" fn $name(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize, h: usize) -> usize {
            find(concat!(stringify!($name), "\0")).map_or(INTERNAL_ERROR, |function| function(a, b, c, d, e, f, g, h))
        }

        wavesmith_runtime::symbol!($name, concat!("@", $node), $name);
    )+)+};
}

passed_on! {
    "hip_4.2": hiprtcAddNameExpression, hiprtcCompileProgram, hiprtcCreateProgram, hiprtcDestroyProgram, hiprtcGetCode,
        hiprtcGetCodeSize, hiprtcGetErrorString, hiprtcGetLoweredName, hiprtcGetProgramLog, hiprtcGetProgramLogSize,
        hiprtcLinkAddData, hiprtcLinkAddFile, hiprtcLinkComplete, hiprtcLinkCreate, hiprtcLinkDestroy, hiprtcVersion;
    "hip_5.3": hiprtcGetBitcode, hiprtcGetBitcodeSize;
}
