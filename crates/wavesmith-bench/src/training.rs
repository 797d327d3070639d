//! The work from which `scripts/lay-out` learns what a worker runs most. None of it is a kernel that is timed.
//!
//! Code that none of it reaches is laid out as cold, so breadth matters most.

use std::{fs, iter::repeat_n, path::Path, thread, time::Duration};
use wavesmith::{Backend, Build, Compiler, Emit, Input, Target};
use wavesmith_object::CodeObject;

pub const SUBCOMMAND: &str = "train";

/// Each GPU is built for in another of the ways that clients take: what the first step makes, and with which flags.
const ROUTES: [(&str, Emit, &str); 4] = [
    ("gfx942", Emit::Executable, ""),
    ("gfx1030", Emit::Bitcode, "-mllvm -amdgpu-prelink -mcode-object-version=5"),
    ("gfx1100", Emit::Bitcode, "-Xclang -disable-llvm-passes"),
    ("gfx1201", Emit::LlvmIr, ""),
];

/// Builds and disassembles the file for each GPU, and leaves the results in `folder`.
///
/// A line `// flags: ` in the file adds to the flags, and a line `// gpu: ` keeps a slow file to one GPU and to LLVM.
/// A line `// rounds: ` repeats the build with the fast back end. Such a compile runs most of its code once, and waits for
/// memory at each jump, so its way through Clang should be the straight one.
pub fn train(file: &Path, folder: &Path) {
    let (name, source) = (file.file_name().unwrap().to_str().unwrap(), fs::read_to_string(file).unwrap());
    let field = |key| source.lines().find_map(|line| line.strip_prefix(key));
    let (own_flags, only_gpu) = (field("// flags: ").unwrap_or_default(), field("// gpu: "));
    let fast_rounds =
        field("// rounds: ").map_or(usize::from(only_gpu.is_none()), |count| count.parse().unwrap());
    // `$WAVESMITH_WORKER` names the executable. With this limit no worker is replaced, which would spoil the profile.
    let compiler = Compiler::builder().cache(false).worker_memory(64 << 30).finish();
    for (gpu, emit, flags) in ROUTES.into_iter().filter(|(gpu, ..)| only_gpu.is_none_or(|only| only == *gpu))
    {
        let target: Target = gpu.parse().unwrap();
        let mut results = Vec::new();
        // The second round finds what the first has left in the worker.
        let backends = [Backend::Llvm; 2].into_iter().chain(repeat_n(Backend::Fast, fast_rounds));
        for (round, backend) in backends.enumerate() {
            let build = |input, emit, flags: &str| {
                let build = Build::new(target).input(input).emit(emit).backend(backend);
                compiler.build(&build.options(flags.split_whitespace())).unwrap().bytes
            };
            let flags = format!("{own_flags} {flags} -DROUND={round}");
            let mut made = build(Input::new(name, source.clone()), emit, &flags);
            if emit != Emit::Executable {
                results.extend(&made);
                let step = Input::new(if emit == Emit::Bitcode { "step.bc" } else { "step.ll" }, made);
                made = build(step, Emit::Executable, "-mllvm -amdgpu-internalize-symbols");
            }
            if backend == Backend::Llvm {
                results.extend(disassemble(&compiler, target, &made));
            }
            results.extend(made);
        }
        fs::write(folder.join(format!("{name}.{gpu}")), results).unwrap();
    }
    // A worker that is killed before it is idle may hold a lock that BOLT needs to write the profile.
    thread::sleep(Duration::from_millis(225));
}

fn disassemble(compiler: &Compiler, target: Target, code_object: &[u8]) -> Vec<u8> {
    let object = CodeObject::parse(code_object).unwrap();
    let symbols = object.symbols().unwrap();
    let is_kernel = |name: &str| symbols.iter().any(|symbol| symbol.name.strip_suffix(".kd") == Some(name));
    let kernels = symbols.iter().filter(|symbol| is_kernel(symbol.name));
    let code = kernels.flat_map(|kernel| object.symbol_data(kernel).unwrap()).copied().collect();
    compiler.text_of_code(target.processor(), code).unwrap().text.to_vec()
}
