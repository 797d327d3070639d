//! `wavesmith hipcc`: compiles both sides of HIP source, and has the system's linker make a program of it.

mod assembly;
mod bitcode_sections;
mod command_line;
mod compile;
mod link;
mod relocatable;
mod root;
mod steps;
mod system;

use crate::{failure::Failure, files};
use command_line::CommandLine;
use std::path::Path;

#[derive(clap::Args)]
#[command(after_help = "\
It takes hipcc's arguments, such as -c, -o, -shared, --offload-arch=, -fgpu-rdc and -MD, and adds these:
  --backend=NAME    llvm, fast or fast-only, for the device's code
  --for-checks      Build for the checks of `wavesmith exec --check`, with debug information
  --write-root=DIR  Write a folder like ROCm's, with bin/hipcc, include/hip and lib

Called through a link whose name is or ends in `hipcc`, the executable acts as this command.")]
pub struct Arguments {
    /// Sources, objects, libraries and flags
    #[arg(value_name = "ARGUMENT", trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

/// Whether a program of this name is to act as `wavesmith hipcc`.
pub fn is_its_name(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.as_encoded_bytes().ends_with(b"hipcc"))
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let line = CommandLine::read(&arguments.words)?;
    if let Some(folder) = &line.root_to_write {
        root::write(folder.as_ref())
    } else if line.has("--version") || (line.has("-v") && !line.has_inputs()) {
        files::write("-".as_ref(), version().as_bytes())
    } else if line.has("-dumpversion") {
        files::write("-".as_ref(), format!("{}\n", wavesmith_llvm::LLVM_VERSION).as_bytes())
    } else if let Some(question) = line.question_for_the_system() {
        system::run(system::driver(&line)?.arg(question))
    } else if !line.has_inputs() {
        Err(Failure::usage("no input files"))
    } else {
        steps::carry_out(&line)
    }
}

/// Build systems look for the first two lines, which are as hipcc has them.
fn version() -> String {
    let header = wavesmith_llvm::hip_headers().find(|(name, _)| *name == "hip/hip_version.h");
    let header = String::from_utf8_lossy(header.map_or(&[], |(_, text)| text));
    let number = |part: &str| {
        let start = format!("#define HIP_VERSION_{part} ");
        header.lines().find_map(|line| line.strip_prefix(&start)).unwrap_or("0").trim()
    };
    let hip = ["MAJOR", "MINOR", "PATCH"].map(number).join(".");
    let (clang, own) = (wavesmith_llvm::LLVM_VERSION, env!("CARGO_PKG_VERSION"));
    format!(
        "HIP version: {hip}-0\nclang version {clang} (wavesmith {own})\nTarget: x86_64-unknown-linux-gnu\n"
    )
}
