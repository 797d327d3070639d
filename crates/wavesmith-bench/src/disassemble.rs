//! A debugger's walk through a large kernel, one instruction a call, on our comgr and on AMD's.

use crate::{
    comgr::{Comgr, Handle, call},
    measure::{median, milliseconds},
};
use std::{
    ffi::{CStr, CString, c_char},
    time::Instant,
};
use wavesmith::{Build, Input, Target};
use wavesmith_object::CodeObject;

/// A library remembers decodes for each processor, so each one gives one walk through unseen code.
const GPUS: [&str; 7] = ["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"];
const STATEMENTS: usize = 1000;

struct Walk<'a> {
    code: &'a [u8],
    /// The most that a read gives. ROCdbgapi has one instruction's bytes at a time.
    longest_read: usize,
    text: Vec<u8>,
}

extern "C" fn read(from: u64, to: *mut u8, size: u64, walk: &mut Walk<'_>) -> u64 {
    let rest = &walk.code[from as usize..];
    let size = rest.len().min(size as usize).min(walk.longest_read);
    // SAFETY: the library has room for `size` bytes.
    unsafe { to.copy_from(rest.as_ptr(), size) };
    size as u64
}

extern "C" fn print(text: *const c_char, walk: &mut Walk<'_>) {
    // SAFETY: the library passes a C string.
    walk.text.extend(unsafe { CStr::from_ptr(text) }.to_bytes());
}

extern "C" fn annotate(_: u64, _: &mut Walk<'_>) {}

/// The time in milliseconds, and the text.
fn walk(comgr: &Comgr, gpu: &str, code: &[u8], longest_read: usize) -> (f64, Vec<u8>) {
    type Disassemble = unsafe extern "C" fn(Handle, u64, &mut Walk<'_>, &mut u64) -> u32;
    let (mut info, isa) = (0, CString::new(gpu.parse::<Target>().unwrap().isa_name()).unwrap());
    call!(comgr, "create_disassembly_info", isa.as_ptr() => *const c_char, read as *const () => *const (),
        print as *const () => *const (), annotate as *const () => *const (), &mut info => *mut Handle);
    let mut walk = Walk { code, longest_read, text: Vec::new() };
    let (mut address, mut size) = (0, 0);
    // SAFETY: the type is that of comgr's header.
    let disassemble =
        unsafe { comgr.library().get::<Disassemble>(b"amd_comgr_disassemble_instruction") }.unwrap();
    let started = Instant::now();
    while address < code.len() as u64 {
        // SAFETY: the callbacks take a `Walk`.
        assert_eq!(unsafe { disassemble(info, address, &mut walk, &mut size) }, 0);
        address += size;
    }
    let time = milliseconds(started.elapsed());
    call!(comgr, "destroy_disassembly_info", info => Handle);
    (time, walk.text)
}

/// Constants and registers vary, so that most instructions occur once.
fn large_kernel() -> Vec<u8> {
    let statement = |n: usize| {
        let (a, b, c) = (n % 61, n * 7 % 61, n * 13 % 59);
        format!("v[{a}] = v[{b}] * {n}.25f + v[{c}] / x[i + {}]; x[i + {}] = v[{a}];\n", n * 3 % 500, n % 490)
    };
    let body: String = (0..STATEMENTS).map(statement).collect();
    let source = format!(
        "kernel void k(global volatile float *x) {{ size_t i = get_global_id(0); float v[61];\n\
         _Pragma(\"unroll\") for (int n = 0; n < 61; n++) v[n] = x[i + n];\n{body}}}"
    );
    let build = Build::new(GPUS[0].parse().unwrap()).input(Input::opencl("large.cl", source));
    let bytes = wavesmith_testkit::compiler().build(&build).unwrap().bytes;
    let object = CodeObject::parse(&bytes).unwrap();
    let kernel = object.symbols().unwrap().into_iter().find(|symbol| symbol.name == "k").unwrap();
    object.symbol_data(&kernel).unwrap().into()
}

pub fn run() {
    let libraries =
        [Comgr::open(&wavesmith_testkit::executable().with_file_name("libamd_comgr2.so")), Comgr::peer()];
    let code = large_kernel();
    let texts = libraries.each_ref().map(|comgr| walk(comgr, GPUS[0], &code, usize::MAX).1);
    assert!(texts[0] == texts[1], "the two libraries disassemble differently");
    let lines: Vec<_> = texts[0].split(|byte| *byte == b'\t').skip(1).collect();
    let distinct = lines.iter().collect::<std::collections::HashSet<_>>().len();
    println!(
        "One kernel of {} instructions, {distinct} of them distinct. Both libraries are loaded and warm.\n",
        lines.len()
    );
    println!("| Walk | Wavesmith, ms | comgr 2.8, ms | Ratio |\n|---|---|---|---|");
    for (name, gpus, longest_read) in [
        ("Code not seen before", &GPUS[1..4], usize::MAX),
        ("The same code again", &GPUS[1..4], usize::MAX),
        ("Not seen before, and the client reads 20 bytes at most", &GPUS[4..], 20),
    ] {
        let rounds: Vec<_> = gpus
            .iter()
            .map(|gpu| libraries.each_ref().map(|comgr| walk(comgr, gpu, &code, longest_read).0))
            .collect();
        let [ours, theirs] = [0, 1].map(|side| median(rounds.iter().map(|times| times[side]).collect()));
        println!("| {name} | {ours:.1} | {theirs:.1} | {:.2} |", theirs / ours);
    }
}
