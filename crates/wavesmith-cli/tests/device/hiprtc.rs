//! AMD's hiprtc, as an oracle. It runs in this process, one compile at a time.

#![allow(unsafe_code)]

use libloading::Library;
use std::{
    ffi::{CString, c_char, c_void},
    ptr,
    sync::{LazyLock, Mutex},
};
use wavesmith_testkit::installed;

type Program = *mut c_void;

fn open(name: &str) -> Library {
    // SAFETY: these libraries run no harmful initialisers.
    unsafe { Library::new(installed("peer").join("lib").join(name)) }.unwrap()
}

/// A code object, built by hiprtc with AMD's own comgr.
pub fn compile(source: &str, options: &[&str]) -> Vec<u8> {
    // hiprtc finds comgr by its name, so the peer's is loaded first.
    static LIBRARIES: LazyLock<Mutex<[Library; 2]>> =
        LazyLock::new(|| Mutex::new(["libamd_comgr.so.2", "libhiprtc.so"].map(open)));
    let libraries = LIBRARIES.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let hiprtc = &libraries[1];
    let source = CString::new(source).unwrap();
    let options: Vec<_> = options.iter().map(|option| CString::new(*option).unwrap()).collect();
    let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

    type Create = unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, i32, usize, usize) -> i32;
    type Compile = unsafe extern "C" fn(Program, i32, *const *const c_char) -> i32;
    type Fetch<T> = unsafe extern "C" fn(Program, *mut T) -> i32;
    // SAFETY: the signatures are hiprtc's, and each buffer has the size that hiprtc asked for.
    unsafe {
        let mut program = ptr::null_mut();
        let create = hiprtc.get::<Create>(b"hiprtcCreateProgram").unwrap();
        assert_eq!(create(&mut program, source.as_ptr(), c"checks.hip".as_ptr(), 0, 0, 0), 0);
        let fetch = |name: &str| {
            let mut size = 0;
            hiprtc.get::<Fetch<usize>>(format!("{name}Size").as_bytes()).unwrap()(program, &mut size);
            let mut bytes = vec![0; size + 1];
            hiprtc.get::<Fetch<u8>>(name.as_bytes()).unwrap()(program, bytes.as_mut_ptr());
            bytes.truncate(size);
            bytes
        };
        let status = hiprtc.get::<Compile>(b"hiprtcCompileProgram").unwrap()(
            program,
            options.len() as i32,
            options.as_ptr(),
        );
        assert_eq!(status, 0, "{}", String::from_utf8_lossy(&fetch("hiprtcGetProgramLog")));
        fetch("hiprtcGetCode")
    }
}
