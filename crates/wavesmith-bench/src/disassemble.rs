//! A debugger's walk through a large kernel, one instruction a call, on our comgr and on AMD's comgr 3.

use crate::{
    comgr::{Comgr, Handle, call},
    measure::{median, milliseconds},
};
use std::{
    ffi::{CStr, CString, c_char},
    path::Path,
    time::Instant,
};
use wavesmith::{Build, Input, Target};
use wavesmith_object::CodeObject;
use wavesmith_testkit::{Finished, Scratch, executable, rocm7};

/// The walks run in a process of their own, since comgr 3 needs a newer libc than the system's.
pub const SUBCOMMAND: &str = "disassembly-client";
const CODE_FILE: &str = "code";

/// A library remembers decodes for each processor, so each one gives one walk through unseen code.
const GPUS: [&str; 5] = ["gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035"];
/// The walk that starts a worker and warms both libraries up.
const FIRST_GPU: &str = "gfx1030";
const STATEMENTS: usize = 1000;
const LONGEST_INSTRUCTION: usize = 20;

/// What a client's read callback can supply.
#[derive(Clone, Copy)]
enum Supply {
    Anything,
    /// From any address, but no more at once.
    TwentyBytesARead,
    /// Only those at the instruction's own address, as with ROCdbgapi.
    TwentyBytesACall,
}

/// Each row's name, its client, and how many times the code has been walked before.
const ROWS: [(&str, Supply, usize); 4] = [
    ("Code not seen before", Supply::Anything, 0),
    ("The same code again", Supply::Anything, 1),
    ("Not seen before, 20 bytes a read", Supply::TwentyBytesARead, 0),
    ("Not seen before, and the client has only the 20 bytes at the instruction", Supply::TwentyBytesACall, 0),
];

struct Walk<'a> {
    code: &'a [u8],
    supply: Supply,
    /// Of the instruction that is asked for.
    address: u64,
    text: Vec<u8>,
}

extern "C" fn read(from: u64, to: *mut u8, size: u64, walk: &mut Walk<'_>) -> u64 {
    let rest = &walk.code[from as usize..];
    let most = match walk.supply {
        Supply::Anything => usize::MAX,
        Supply::TwentyBytesARead => LONGEST_INSTRUCTION,
        Supply::TwentyBytesACall => LONGEST_INSTRUCTION.saturating_sub((from - walk.address) as usize),
    };
    let size = rest.len().min(size as usize).min(most);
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
fn walk(comgr: &Comgr, gpu: &str, code: &[u8], supply: Supply) -> (f64, Vec<u8>) {
    type Disassemble = unsafe extern "C" fn(Handle, u64, &mut Walk<'_>, &mut u64) -> u32;
    let (mut info, isa) = (0, CString::new(gpu.parse::<Target>().unwrap().isa_name()).unwrap());
    call!(comgr, "create_disassembly_info", isa.as_ptr() => *const c_char, read as *const () => *const (),
        print as *const () => *const (), annotate as *const () => *const (), &mut info => *mut Handle);
    let mut walk = Walk { code, supply, address: 0, text: Vec::new() };
    let mut size = 0;
    // SAFETY: the type is that of comgr's header.
    let disassemble =
        unsafe { comgr.library().get::<Disassemble>(b"amd_comgr_disassemble_instruction") }.unwrap();
    let started = Instant::now();
    while walk.address < code.len() as u64 {
        // SAFETY: the callbacks take a `Walk`.
        assert_eq!(unsafe { disassemble(info, walk.address, &mut walk, &mut size) }, 0);
        walk.address += size;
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
    let build = Build::new(FIRST_GPU.parse().unwrap()).input(Input::opencl("large.cl", source));
    let bytes = wavesmith_testkit::compiler().build(&build).unwrap().bytes;
    let object = CodeObject::parse(&bytes).unwrap();
    let kernel = object.symbols().unwrap().into_iter().find(|symbol| symbol.name == "k").unwrap();
    object.symbol_data(&kernel).unwrap().into()
}

pub fn run() {
    let scratch = Scratch::new();
    scratch.write(CODE_FILE, large_kernel());
    println!(
        "| Walk | Instructions | Distinct | Wavesmith, ms | comgr 3, ms | Ratio |\n|---|---|---|---|---|---|"
    );
    // A process for each row, so that the library has seen nothing.
    for row in 0..ROWS.len() {
        let mut client = scratch.command(rocm7().join("run").to_str().unwrap());
        client.arg(std::env::current_exe().unwrap()).args([SUBCOMMAND, &row.to_string()]);
        client.arg(executable().with_file_name("libamd_comgr3.so"));
        print!("{}", Finished::of(&mut client).succeeded());
    }
}

/// Prints the row with this number. `ours` is the path of our library.
pub fn client(row: &str, ours: &str) {
    let (name, supply, earlier_walks) = ROWS[row.parse::<usize>().unwrap()];
    let peer = rocm7().join("usr/lib/x86_64-linux-gnu/libamd_comgr.so.3");
    let libraries = [Comgr::open(Path::new(ours)), Comgr::open(&peer)];
    let code = std::fs::read(CODE_FILE).unwrap();
    let both = |gpu| {
        let [(ours, text), (theirs, their_text)] =
            libraries.each_ref().map(|comgr| walk(comgr, gpu, &code, supply));
        assert!(text == their_text, "the two libraries disassemble differently");
        ([ours, theirs], text)
    };
    let (_, text) = both(FIRST_GPU);
    let lines: Vec<_> = text.split(|byte| *byte == b'\t').skip(1).collect();
    let distinct = lines.iter().collect::<std::collections::HashSet<_>>().len();
    let rounds = GPUS.map(|gpu| {
        for _ in 0..earlier_walks {
            both(gpu);
        }
        both(gpu).0
    });
    let [ours, theirs] = [0, 1].map(|side| median(rounds.iter().map(|times| times[side]).collect()));
    println!("| {name} | {} | {distinct} | {ours:.1} | {theirs:.1} | {:.2} |", lines.len(), theirs / ours);
}
