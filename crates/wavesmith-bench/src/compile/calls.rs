//! The C calls that each kind of client makes for one compile.

use super::corpus::{Case, Class, GPU, unique, words};
use crate::comgr::{self, Comgr, Step};
use libloading::Library;
use std::{
    ffi::{CString, c_char, c_void},
    sync::OnceLock,
};
use wavesmith_testkit::{installed, rocm7};

pub const ROCM7_LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";

const BITCODE: u32 = 6;
// Each of these has its number in comgr 2, and in comgr 3.
const NO_LANGUAGE: [u32; 2] = [0, 0];
const OPENCL_1_2: [u32; 2] = [1, 1];
const HIP: [u32; 2] = [4, 3];
const ADD_PRECOMPILED_HEADERS: [u32; 2] = [1, 1];
const LINK_BITCODE: [u32; 2] = [4, 3];
const GENERATE: [u32; 2] = [6, 4];
const LINK_EXECUTABLE: [u32; 2] = [9, 7];
const COMPILE_WITH_LIBRARIES: [u32; 2] = [15, 12];

/// Returns the executable. `comgr` must be the only one loaded, since hiprtc finds it by name.
pub fn compile(comgr: &Comgr, case: &Case, round: usize) -> Vec<u8> {
    let is_3 = comgr.major_version() >= 3;
    let step = |action: [u32; 2], language: [u32; 2], options: &str| Step {
        action: action[usize::from(is_3)],
        language: language[usize::from(is_3)],
        options: words(options),
    };
    let own = format!("{} {}", case.front_end_options().join(" "), unique(round));
    let mut steps = match case.class {
        Class::Hiprtc => return through_hiprtc(case, round, is_3),
        Class::Ir => vec![step(GENERATE, NO_LANGUAGE, &own)],
        Class::Hip => {
            let front = format!(
                "{own} -Xclang -disable-llvm-passes -Xclang -aux-triple -Xclang x86_64-unknown-linux-gnu"
            );
            vec![
                step(COMPILE_WITH_LIBRARIES, HIP, &front),
                step(GENERATE, HIP, &format!("-O3 -mllvm -amdgpu-internalize-symbols {}", unique(round))),
            ]
        }
        // As AMD's OpenCL runtime does it.
        Class::OpenCl | Class::Application | Class::Huge => {
            let front = format!(
                "{own} -D__OPENCL_VERSION__=200 -D__IMAGE_SUPPORT__=1 -mllvm -amdgpu-prelink -mcode-object-version=5"
            );
            let back =
                format!("-O3 -mllvm -amdgpu-internalize-symbols -mcode-object-version=5 {}", unique(round));
            vec![
                step(ADD_PRECOMPILED_HEADERS, OPENCL_1_2, &front),
                step(COMPILE_WITH_LIBRARIES, OPENCL_1_2, &front),
                step(LINK_BITCODE, OPENCL_1_2, &unique(round)),
                step(GENERATE, NO_LANGUAGE, &back),
            ]
        }
    };
    steps.push(step(LINK_EXECUTABLE, NO_LANGUAGE, ""));
    let kind = if case.class == Class::Ir { BITCODE } else { comgr::SOURCE };
    comgr.build(&format!("amdgcn-amd-amdhsa--{GPU}"), kind, case.file_name(), case.source.as_bytes(), &steps)
}

fn through_hiprtc(case: &Case, round: usize, is_3: bool) -> Vec<u8> {
    type Program = *mut c_void;
    type Create = unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, i32, usize, usize) -> i32;
    type Compile = unsafe extern "C" fn(Program, i32, *const *const c_char) -> i32;
    type Fetch<T> = unsafe extern "C" fn(Program, *mut T) -> i32;
    type Destroy = unsafe extern "C" fn(*mut Program) -> i32;
    static HIPRTC: OnceLock<Library> = OnceLock::new();
    let hiprtc = HIPRTC.get_or_init(|| {
        let folder = if is_3 { rocm7().join(ROCM7_LIBRARIES) } else { installed("peer").join("lib") };
        // SAFETY: hiprtc's initialisers have no preconditions.
        unsafe { Library::new(folder.join("libhiprtc.so")) }.unwrap()
    });

    let [source, name, gpu, unique] =
        [&case.source, case.file_name(), &format!("--offload-arch={GPU}"), &unique(round)]
            .map(|text| CString::new(text).unwrap());
    let (mut program, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the signatures are hiprtc's, and the buffer has the size that hiprtc asked for.
    unsafe {
        hiprtc.get::<Create>(b"hiprtcCreateProgram").unwrap()(
            &mut program,
            source.as_ptr(),
            name.as_ptr(),
            0,
            0,
            0,
        );
        let status = hiprtc.get::<Compile>(b"hiprtcCompileProgram").unwrap()(
            program,
            2,
            [gpu.as_ptr(), unique.as_ptr()].as_ptr(),
        );
        assert_eq!(status, 0, "hiprtc failed on {}", case.name);
        hiprtc.get::<Fetch<usize>>(b"hiprtcGetCodeSize").unwrap()(program, &mut size);
        let mut code = vec![0; size];
        hiprtc.get::<Fetch<u8>>(b"hiprtcGetCode").unwrap()(program, code.as_mut_ptr());
        hiprtc.get::<Destroy>(b"hiprtcDestroyProgram").unwrap()(&mut program);
        code
    }
}
