//! The little of HIP's runtime that the test calls, from whichever library is installed.
#![allow(unsafe_code)]

use super::protocol::Device;
use crate::rocm;
use libloading::Library;
use std::{
    ffi::{CStr, CString, c_char, c_int, c_void},
    fs,
    path::PathBuf,
    ptr::null_mut,
};

const NAMES: [&str; 4] = ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"];
/// Where `gcnArchName` is in the properties, from HIP 6 on and before it. The product's name comes first in both.
const TARGET_OFFSET: usize = 1160;
const OLD_TARGET_OFFSET: usize = 396;

type Handle = *mut c_void;
type Result<T = ()> = std::result::Result<T, String>;

/// Calls a function that returns a status. The types are those of `hip_runtime_api.h`.
macro_rules! call {
    ($hip:expr, $name:ident($($value:expr => $type:ty),*)) => {
        $hip.function::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name))
            .and_then(|function| $hip.check(stringify!($name), function($($value),*)))
    };
}

/// The library is never unloaded, since it has threads.
#[derive(Clone, Copy)]
pub struct Hip(&'static Library);

pub struct Buffer {
    hip: Hip,
    address: Handle,
    pub words: usize,
}

/// A loaded kernel, with the two events that time it. It lasts as long as the process.
pub struct Function {
    hip: Hip,
    handle: Handle,
    events: [Handle; 2],
}

impl Hip {
    pub fn open() -> Result<Self> {
        let in_rocm = NAMES.map(|name| rocm::library_folder().join(name));
        let mut problem = None;
        for path in NAMES.map(PathBuf::from).into_iter().chain(in_rocm) {
            // SAFETY: a library of this name is HIP's runtime, which any program may load.
            match unsafe { Library::new(&path) } {
                Ok(library) => return Ok(Self(Box::leak(Box::new(library)))),
                Err(error) => {
                    let is_absent =
                        error.to_string().starts_with(&format!("{}: cannot open", path.display()));
                    problem =
                        problem.or((!is_absent).then(|| format!("cannot load {}: {error}", path.display())));
                }
            }
        }
        Err(problem.unwrap_or_else(|| {
            format!("libamdhip64.so is not on the loader's path or in {}", rocm::library_folder().display())
        }))
    }

    /// # Safety
    /// `F` must be the function's type.
    unsafe fn function<F: Copy>(self, name: &str) -> Result<F> {
        // SAFETY: the caller's promise.
        unsafe { self.0.get::<F>(name.as_bytes()) }.map(|symbol| *symbol).map_err(|error| error.to_string())
    }

    fn check(self, function: &str, status: c_int) -> Result {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: that is its type, and it gives a static string for any number.
        let name = unsafe {
            CStr::from_ptr(self
                .function::<unsafe extern "C" fn(c_int) -> *const c_char>("hipGetErrorName")?(
                status
            ))
        };
        Err(format!("{function} gave {} ({status})", name.to_string_lossy()))
    }

    /// The first GPU.
    pub fn device(self) -> Result<Device> {
        // Several times the size of either structure.
        let mut properties = [0u64; 1024];
        let (to, mut runtime_version) = (properties.as_mut_ptr(), 0);
        // SAFETY: each pointer is to enough memory.
        let offset = unsafe {
            call!(self, hipInit(0 => u32))?;
            call!(self, hipRuntimeGetVersion(&mut runtime_version => *mut c_int))?;
            if self.function::<Handle>("hipGetDevicePropertiesR0600").is_ok() {
                call!(self, hipGetDevicePropertiesR0600(to => *mut u64, 0 => c_int))
                    .map(|()| TARGET_OFFSET)?
            } else {
                call!(self, hipGetDeviceProperties(to => *mut u64, 0 => c_int)).map(|()| OLD_TARGET_OFFSET)?
            }
        };
        let bytes: &[u8] = bytemuck::cast_slice(&properties);
        let text = |at| CStr::from_bytes_until_nul(&bytes[at..]).unwrap_or_default().to_string_lossy().into();
        Ok(Device {
            name: text(0),
            target: text(offset),
            library: self.file().unwrap_or_default(),
            runtime_version,
        })
    }

    /// The file that the loader has chosen.
    fn file(self) -> Option<String> {
        // SAFETY: the address is not called.
        let address = unsafe { self.function::<usize>("hipInit") }.ok()?;
        let file_if_there = |line: &str| {
            let (start, end) = line.split(' ').next()?.split_once('-')?;
            let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
            line.find('/').filter(|_| range.contains(&address)).map(|at| line[at..].to_owned())
        };
        fs::read_to_string("/proc/self/maps").ok()?.lines().find_map(file_if_there)
    }

    pub fn allocate(self, words: usize) -> Result<Buffer> {
        let mut address = null_mut();
        // SAFETY: it writes one pointer.
        unsafe { call!(self, hipMalloc(&mut address => *mut Handle, 4 * words => usize)) }?;
        Ok(Buffer { hip: self, address, words })
    }

    /// `code` must be a whole code object, since the runtime is not told its size.
    pub fn load(self, code: Vec<u8>, name: &str) -> Result<Function> {
        let name = CString::new(name).map_err(|error| error.to_string())?;
        let (mut module, mut handle, mut events) = (null_mut(), null_mut(), [null_mut(); 2]);
        // SAFETY: each writes one handle, and the code outlives the module.
        unsafe {
            call!(self, hipModuleLoadData(&mut module => *mut Handle, code.leak().as_ptr() => *const u8))?;
            call!(self, hipModuleGetFunction(&mut handle => *mut Handle, module => Handle, name.as_ptr() => *const c_char))?;
            for event in &mut events {
                call!(self, hipEventCreate(event => *mut Handle))?;
            }
        }
        Ok(Function { hip: self, handle, events })
    }
}

impl Buffer {
    pub fn write(&self, words: &[u32]) -> Result {
        let (from, size) = (words.as_ptr(), 4 * words.len().min(self.words));
        // SAFETY: both sides have that many bytes.
        unsafe { call!(self.hip, hipMemcpyHtoD(self.address => Handle, from => *const u32, size => usize)) }
    }

    pub fn clear(&self) -> Result {
        // SAFETY: the buffer has that many bytes.
        unsafe { call!(self.hip, hipMemset(self.address => Handle, 0 => c_int, 4 * self.words => usize)) }
    }

    pub fn read(&self) -> Result<Vec<u32>> {
        let mut words = vec![0; self.words];
        let (to, size) = (words.as_mut_ptr(), 4 * self.words);
        // SAFETY: both sides have that many bytes.
        unsafe { call!(self.hip, hipMemcpyDtoH(to => *mut u32, self.address => Handle, size => usize)) }?;
        Ok(words)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the address is from `hipMalloc`, and is freed once.
        let _ = unsafe { call!(self.hip, hipFree(self.address => Handle)) };
    }
}

impl Function {
    /// Runs a kernel that takes two pointers to its end, and gives the milliseconds that it took.
    pub fn launch(&self, [columns, rows]: [u32; 2], group_size: u32, buffers: [&Buffer; 2]) -> Result<f32> {
        let (hip, [start, stop], mut time) = (self.hip, self.events, 0.0);
        let mut arguments = buffers.map(|buffer| &raw const buffer.address);
        // SAFETY: the handles are live, and the arguments outlive the launch. A kernel that goes astray harms only
        // this process, which is there for that.
        unsafe {
            call!(hip, hipDeviceSynchronize())?;
            call!(hip, hipEventRecord(start => Handle, null_mut() => Handle))?;
            call!(hip, hipModuleLaunchKernel(
                self.handle => Handle,
                columns => u32, rows => u32, 1 => u32,
                group_size => u32, 1 => u32, 1 => u32,
                0 => u32, null_mut() => Handle,
                arguments.as_mut_ptr() => *mut *const Handle, null_mut() => Handle
            ))?;
            call!(hip, hipEventRecord(stop => Handle, null_mut() => Handle))?;
            call!(hip, hipDeviceSynchronize())?;
            call!(hip, hipEventElapsedTime(&mut time => *mut f32, start => Handle, stop => Handle))?;
        }
        Ok(time)
    }
}
