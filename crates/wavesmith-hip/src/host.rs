//! The name under which the program has loaded this library, and the functions that it has.
#![allow(unsafe_code)]

use std::{ffi::CStr, sync::LazyLock};
use wavesmith_runtime::host::own_name;
pub use wavesmith_runtime::host::{accessible_bytes, bytes_from, lock, physical_memory, print};

/// The versions of HIP whose interfaces differ.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Major {
    V5,
    V6,
    V7,
}

impl Major {
    /// That of the name under which the library was first loaded.
    pub fn of_program() -> Self {
        static MAJOR: LazyLock<Major> = LazyLock::new(|| match own_name().map(CStr::to_bytes) {
            Some([.., b'.', b'5']) => Major::V5,
            Some([.., b'.', b'6']) => Major::V6,
            _ => Major::V7,
        });
        *MAJOR
    }

    /// As `HIP_VERSION` writes it.
    pub fn version_number(self) -> i32 {
        let (major, minor) = match self {
            Self::V5 => (5, 7),
            Self::V6 => (6, 4),
            Self::V7 => (7, 2),
        };
        major * 10_000_000 + minor * 100_000
    }
}

/// The address of a function of this library.
pub fn own_function(name: &CStr) -> Option<usize> {
    function_of(own_name()?, name)
}

/// The address of a function of `library`, which is loaded if need be, and stays so.
pub fn function_of(library: &CStr, name: &CStr) -> Option<usize> {
    // SAFETY: both are strings, and the libraries that are asked for are Wavesmith's.
    let address = unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_NOW);
        if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) }
    };
    Some(address.expose_provenance()).filter(|&address| address != 0)
}
