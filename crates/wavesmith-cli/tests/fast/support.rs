use std::collections::BTreeMap;
use wavesmith::{
    Backend, Build, Input,
    inspect::{Binary, Selection},
    run::{Argument, Check, Launch, Module, RunOptions},
};
use wavesmith_testkit::compiler;

pub use wavesmith_conformance::FAST_GPUS;

/// `gpu` is a target, then any options. The name of the source gives its language.
pub fn build(gpu: &str, name: &str, source: &str) -> Build {
    let mut words = gpu.split_whitespace();
    Build::new(words.next().unwrap().parse().unwrap()).input(Input::new(name, source)).options(words)
}

#[track_caller]
pub fn compile(build: &Build, backend: Backend) -> Vec<u8> {
    compiler().build(&build.clone().backend(backend)).unwrap_or_else(|error| panic!("{error}")).bytes
}

/// Our code, in which no kernel has fallen back, and then LLVM's.
#[track_caller]
pub fn by_both(build: &Build) -> [Vec<u8>; 2] {
    [compile(build, Backend::FastOnly), compile(build, Backend::Llvm)]
}

pub fn load(code: &[u8]) -> Module {
    compiler().load(code, RunOptions::new()).unwrap()
}

/// Runs under every check, and gives what is printed. A finding is an error.
pub fn run_checked(module: &mut Module, launch: Launch<'_>) -> Result<String, String> {
    let mut printed = Vec::new();
    let options = RunOptions::new().threads(1).instruction_limit(1 << 24).check(Check::ALL);
    let report = module.run(launch, options.output(|_, text| printed.extend(text)));
    match report.map_err(|error| error.to_string())?.findings.first() {
        Some(finding) => Err(finding.to_string()),
        None => Ok(String::from_utf8_lossy(&printed).into()),
    }
}

/// Runs a kernel whose one argument is `data`, with a work-item for each element.
#[track_caller]
pub fn run_on<const N: usize>(module: &mut Module, kernel: &str, mut data: [u32; N]) -> [u32; N] {
    let launch = Launch::new().kernel(kernel).block([N as u32]).arg(Argument::buffer(&mut data));
    run_checked(module, launch).unwrap_or_else(|error| panic!("{kernel}: {error}"));
    data
}

/// The assembly of each kernel, by its name.
pub fn listings(code: Vec<u8>) -> BTreeMap<String, Vec<String>> {
    let (binary, all) = (Binary::from_bytes("code", code), Selection::all());
    let listing = compiler().disassemble(&binary, &all).unwrap().next().unwrap().unwrap();
    let functions = listing.functions.into_iter();
    functions.map(|it| (it.name, it.instructions.into_iter().map(|it| it.text).collect())).collect()
}

#[track_caller]
pub fn assert_none(complaints: impl IntoIterator<Item = String>) {
    let complaints: Vec<_> = complaints.into_iter().collect();
    assert!(complaints.is_empty(), "{} complaints:\n{}", complaints.len(), complaints.join("\n"));
}
