//! The work from which `scripts/lay-out` learns what a worker runs most. None of it is a kernel that is timed.

use std::{fs, path::Path};
use wavesmith::{Build, Compiler, Emit, Input};

pub const SUBCOMMAND: &str = "train";
const GPUS: [&str; 4] = ["gfx942", "gfx1030", "gfx1100", "gfx1201"];

/// Builds the file for each GPU, at once and in steps as comgr's clients do, and leaves the results in `folder`.
pub fn train(file: &Path, folder: &Path) {
    let (name, source) = (file.file_name().unwrap().to_str().unwrap(), fs::read(file).unwrap());
    // `$WAVESMITH_WORKER` names the executable.
    let compiler = Compiler::builder().cache(false).finish();
    for gpu in GPUS {
        let build = |input: Input, emit| {
            compiler.build(&Build::new(gpu.parse().unwrap()).input(input).emit(emit)).unwrap().bytes
        };
        let at_once = build(Input::new(name, source.clone()), Emit::Executable);
        let bitcode = build(Input::new(name, source.clone()), Emit::Bitcode);
        let in_steps = build(Input::new("step.bc", bitcode.clone()), Emit::Executable);
        fs::write(folder.join(format!("{name}.{gpu}")), [at_once, bitcode, in_steps].concat()).unwrap();
    }
}
