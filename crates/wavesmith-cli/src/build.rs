//! `wavesmith build`.

use crate::{
    backends,
    build_args::BuildArgs,
    depfile::Depfile,
    failure::Failure,
    files,
    overwriting::{InputFiles, is_same_output},
};
use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};
use wavesmith::{Emit, Output, Packing};
use wavesmith_job::options::{LastStep, Meaning};

#[derive(clap::Args)]
#[command(
    after_help = "Clang's flags may stand anywhere: -O2, -g, -D, -I, -x, -std=, -cl-*, -f*, -m*, -W*, -mllvm, -MD. The default is -O3.\n\
        HIP source gets the light or the full headers by what it uses, unless --hip-headers=light or =full is given."
)]
pub struct Arguments {
    #[command(flatten)]
    build: BuildArgs,

    /// Where to write; `-` is standard output [default: the first input's name, with a new ending]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// exe, obj, asm, llvm-ir, bitcode or preprocessed [default: exe]
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,

    /// Make a compressed bundle; several targets make a plain one
    #[arg(long)]
    compress: bool,

    /// Show on standard error how long each stage took, and with --backend fast which back end made each kernel
    #[arg(long)]
    timings: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    build(arguments).map_err(|failure| failure.in_format(arguments.build.message_format))
}

fn build(arguments: &Arguments) -> Result<(), Failure> {
    let flags = arguments.build.clang_flags()?.output;
    let targets = arguments.build.targets()?;
    let packing = if arguments.compress || flags.compress { Packing::Compressed } else { Packing::Plain };
    let is_bundle = packing == Packing::Compressed || targets.len() > 1;
    let emit = arguments.emit.unwrap_or(Emit::Executable.changed_by(&flags));
    let only_checks = flags.stops_after(LastStep::Check);
    let only_rule = flags.rule_only.is_some();

    let path = arguments.output_path(emit, is_bundle);
    let target =
        if path == Path::new("-") { arguments.build.inputs[0].with_extension("hsaco") } else { path.clone() };
    let depfile = Depfile::requested(&arguments.build.clang_words, &target);
    let written = (!only_rule && !only_checks).then_some(path.as_path());
    let named = InputFiles::new(&arguments.build.inputs).and(&arguments.build.response_files);
    check_outputs(&named, written, depfile.as_ref())?;

    let mut build =
        arguments.build.to_build_without(|meaning| matches!(meaning, Meaning::Dependencies(_)))?;
    if only_rule {
        build = build.emit(Emit::Preprocessed);
    } else if let Some(emit) = arguments.emit.filter(|_| !only_checks) {
        build = build.emit(emit);
    }
    if targets.is_empty() {
        return Err(Failure::usage(
            "say which GPU to build for, as in --arch gfx1100; `wavesmith targets` lists them",
        ));
    }
    let compiler = arguments.build.compiler();
    let output = if only_rule || !is_bundle {
        compiler.build(&build)?
    } else if matches!(emit, Emit::Assembly | Emit::LlvmIr | Emit::Preprocessed) {
        return Err(Failure::usage(
            "a bundle cannot hold text; build for one target at a time, without --compress",
        ));
    } else {
        compiler.build_bundle(&build, &targets, packing)?
    };
    // The worker ends by itself once this process has, and waiting for that would only take time.
    std::mem::forget(compiler);

    arguments.build.message_format.print(&output.diagnostics);
    // Only now are the headers known.
    check_outputs(&InputFiles::new(&output.dependencies), written, depfile.as_ref())?;
    if let Some(depfile) = depfile {
        files::write(&depfile.path, depfile.rules(&output.dependencies, &arguments.build.inputs).as_bytes())?;
    }
    if let Some(path) = written {
        files::write(path, &output.bytes)?;
    }
    if arguments.timings {
        print_timings(output);
    }
    Ok(())
}

fn check_outputs(
    inputs: &InputFiles,
    output: Option<&Path>,
    depfile: Option<&Depfile>,
) -> Result<(), Failure> {
    if let Some(output) = output {
        inputs.protect_from(output, "-o")?;
    }
    let Some(Depfile { path, .. }) = depfile else { return Ok(()) };
    if output.is_some_and(|output| is_same_output(output, path)) {
        let name = path.display();
        return Err(Failure::usage(format!(
            "the output would overwrite the dependency file {name}; name another with -MF"
        )));
    }
    inputs.protect_from(path, "-MF")
}

impl Arguments {
    fn output_path(&self, emit: Emit, is_bundle: bool) -> PathBuf {
        let stem = self.build.inputs[0].file_stem().filter(|stem| *stem != "-").unwrap_or("a".as_ref());
        let named = |ending| format!("{}.{ending}", stem.display()).into();
        self.output.clone().unwrap_or_else(|| match emit {
            Emit::Preprocessed => "-".into(),
            Emit::Object => named("o"),
            Emit::Assembly => named("s"),
            Emit::LlvmIr => named("ll"),
            Emit::Bitcode => named("bc"),
            _ if is_bundle => named("hipfb"),
            _ => named("hsaco"),
        })
    }
}

fn print_timings(output: Output) {
    let row = |name: &str, time: Duration| format!("{name:<10} {:9.2} ms\n", time.as_secs_f64() * 1e3);
    let (mut table, mut total) = (String::new(), Duration::ZERO);
    for &(stage, time) in &output.timings {
        table += &row(&stage.to_string(), time);
        total += time;
    }
    table += &row("total", total);
    let mut out = std::io::BufWriter::new(std::io::stderr());
    let _ = out.write_all(table.as_bytes()).and_then(|()| backends::write(&mut out, output.bytes));
}
