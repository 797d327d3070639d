use wavesmith::run::{Argument, Launch, RunOptions};
use wavesmith::{Build, Diagnostic, Emit, Input, Output};
use wavesmith_testkit::compiler;

/// `gpu` is a target or `any`, and then flags. The name of the input gives its language.
pub fn build(gpu: &str, name: &str, contents: impl Into<Vec<u8>>) -> Build {
    let mut words = gpu.split_whitespace();
    let target = words.next().filter(|word| *word != "any");
    let build = target.map(|target| Build::new(target.parse().unwrap())).unwrap_or_default();
    build.input(Input::new(name, contents.into())).options(words)
}

#[track_caller]
pub fn compile(build: &Build) -> Output {
    compiler().build(build).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn errors(build: &Build) -> Vec<Diagnostic> {
    compiler().build(build).map(|_| ()).unwrap_err().diagnostics
}

/// The text of a build's only error.
#[track_caller]
pub fn only_error(build: &Build) -> String {
    let errors = errors(build);
    assert_eq!(errors.len(), 1, "{errors:#?}");
    errors[0].to_string()
}

/// The code object as one job makes it, as two do with bitcode between them, and as two do with assembly.
#[track_caller]
pub fn on_each_route(gpu: &str, name: &str, source: &str) -> [Vec<u8>; 3] {
    let first = build(gpu, name, source);
    let through = |emit, name| compile(&build(gpu, name, compile(&first.clone().emit(emit)).bytes)).bytes;
    [compile(&first).bytes, through(Emit::Bitcode, "k.bc"), through(Emit::Assembly, "k.s")]
}

/// What one work-group of `kernel` leaves in its only argument.
#[track_caller]
pub fn run<T: bytemuck::Pod>(code: &[u8], kernel: &str, items: u32, buffer: &[T]) -> Vec<T> {
    let mut buffer = buffer.to_vec();
    let launch = Launch::new().kernel(kernel).block([items]).arg(Argument::buffer(&mut buffer));
    compiler().run(code, launch, RunOptions::new()).unwrap_or_else(|error| panic!("{error}"));
    buffer
}
