//! Calls a comgr library, AMD's or ours, through its C interface.

use libloading::Library;
use std::{
    ffi::{CString, c_char},
    path::Path,
};

/// Any of comgr's objects.
pub type Handle = u64;

pub const SOURCE: u32 = 1;
pub const LOG: u32 = 5;
pub const EXECUTABLE: u32 = 8;

pub struct Comgr(Library);

/// Calls `amd_comgr_<name>` with arguments of the given types, and gives its status.
macro_rules! status {
    ($comgr:expr, $name:literal $(, $argument:expr => $type:ty)*) => {{
        let name = concat!("amd_comgr_", $name).as_bytes();
        // SAFETY: the types are those of comgr's header, and the pointers are live for the call.
        unsafe { $comgr.library().get::<unsafe extern "C" fn($($type),*) -> u32>(name).unwrap()($($argument),*) }
    }};
}

/// Like `status!`, for a call that must succeed.
macro_rules! call {
    ($comgr:expr, $name:literal $($rest:tt)*) => {
        assert_eq!($crate::comgr::status!($comgr, $name $($rest)*), 0, "amd_comgr_{} failed", $name)
    };
}
pub(crate) use {call, status};

/// One action of a client's sequence.
pub struct Step {
    pub action: u32,
    pub language: u32,
    pub options: Vec<String>,
}

impl Comgr {
    /// AMD's own comgr 2.8.
    pub fn peer() -> Self {
        Self::open(&wavesmith_testkit::installed("peer").join("lib/libamd_comgr.so.2"))
    }

    pub fn open(path: &Path) -> Self {
        // SAFETY: comgr's initialisers have no preconditions.
        Self(unsafe { Library::new(path) }.unwrap())
    }

    pub fn library(&self) -> &Library {
        &self.0
    }

    pub fn major_version(&self) -> usize {
        let (mut major, mut minor) = (0, 0);
        // It gives no status.
        status!(self, "get_version", &mut major => *mut usize, &mut minor => *mut usize);
        major
    }

    /// A new data object, which the caller releases.
    pub fn data(&self, kind: u32, name: &str, bytes: &[u8]) -> Handle {
        let (mut data, name) = (0, CString::new(name).unwrap());
        call!(self, "create_data", kind => u32, &mut data => *mut Handle);
        call!(self, "set_data", data => Handle, bytes.len() => usize, bytes.as_ptr() => *const u8);
        call!(self, "set_data_name", data => Handle, name.as_ptr() => *const c_char);
        data
    }

    /// Runs `steps` on one input, each on the results of the one before, and returns the executable.
    pub fn build(&self, isa: &str, kind: u32, name: &str, bytes: &[u8], steps: &[Step]) -> Vec<u8> {
        let (mut set, data, isa) = (self.new_set(), self.data(kind, name, bytes), CString::new(isa).unwrap());
        call!(self, "data_set_add", set => Handle, data => Handle);
        call!(self, "release_data", data => Handle);
        for step in steps {
            let (mut info, results) = (0, self.new_set());
            let options: Vec<_> =
                step.options.iter().map(|option| CString::new(&**option).unwrap()).collect();
            let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
            call!(self, "create_action_info", &mut info => *mut Handle);
            call!(self, "action_info_set_isa_name", info => Handle, isa.as_ptr() => *const c_char);
            call!(self, "action_info_set_language", info => Handle, step.language => u32);
            call!(self, "action_info_set_logging", info => Handle, true => bool);
            call!(self, "action_info_set_option_list", info => Handle, pointers.as_ptr() => *const *const c_char, pointers.len() => usize);
            let status = status!(self, "do_action", step.action => u32, info => Handle, set => Handle, results => Handle);
            assert!(
                status == 0,
                "action {} failed on {name}:\n{}",
                step.action,
                String::from_utf8_lossy(&self.first(results, LOG))
            );
            call!(self, "destroy_action_info", info => Handle);
            call!(self, "destroy_data_set", std::mem::replace(&mut set, results) => Handle);
        }
        let executable = self.first(set, EXECUTABLE);
        call!(self, "destroy_data_set", set => Handle);
        executable
    }

    fn new_set(&self) -> Handle {
        let mut set = 0;
        call!(self, "create_data_set", &mut set => *mut Handle);
        set
    }

    fn first(&self, set: Handle, kind: u32) -> Vec<u8> {
        let (mut data, mut size) = (0, 0);
        call!(self, "action_data_get_data", set => Handle, kind => u32, 0 => usize, &mut data => *mut Handle);
        call!(self, "get_data", data => Handle, &mut size => *mut usize, std::ptr::null_mut() => *mut u8);
        let mut bytes = vec![0; size];
        call!(self, "get_data", data => Handle, &mut size => *mut usize, bytes.as_mut_ptr() => *mut u8);
        call!(self, "release_data", data => Handle);
        bytes
    }
}
