//! Times Wavesmith beside its peers. Usage: `wavesmith-bench [AREA...]`.
#![allow(clippy::panic, clippy::print_stdout, clippy::unwrap_used, unsafe_code)]

mod baseline;
mod batch;
mod check;
mod comgr;
mod compile;
mod disassemble;
mod emulator;
mod exec;
mod inspect;
mod link;
mod measure;
mod run;
mod training;

const AREAS: &[(&str, fn())] = &[
    ("warm", compile::beside_comgr::warm),
    ("first", compile::beside_comgr::first),
    ("baseline", compile::beside_baseline::run),
    ("headers", compile::headers::run),
    ("stages", compile::own::stages),
    ("command", compile::own::api_and_command),
    ("growth", compile::own::growth),
    ("code", compile::quality::run),
    ("workarounds", compile::quality::cost_of_workarounds),
    ("regression", compile::regression::run),
    ("fast", compile::fast::speed),
    ("fast-code", compile::fast::code),
    ("fast-growth", compile::fast::growth),
    ("link", link::run),
    ("run", run::run),
    ("emulator", emulator::run),
    ("check", check::run),
    ("check-oclgrind", check::beside_oclgrind),
    ("exec", exec::run),
    ("inspect", inspect::run),
    ("disassemble", disassemble::run),
    ("batch", batch::speed),
    ("batch-memory", batch::memory),
    ("dask", batch::dask),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    if let [subcommand, library] = &wanted[..]
        && subcommand == compile::client::SUBCOMMAND
    {
        return compile::client::serve(library);
    }
    if let [subcommand, row, library] = &wanted[..]
        && subcommand == disassemble::SUBCOMMAND
    {
        return disassemble::client(row, library);
    }
    if let [subcommand, file, folder] = &wanted[..]
        && subcommand == training::SUBCOMMAND
    {
        return training::train(file.as_ref(), folder.as_ref());
    }
    let names: Vec<_> = AREAS.iter().map(|(name, _)| *name).collect();
    assert!(wanted.iter().all(|name| names.contains(&&**name)), "the areas are {}", names.join(", "));
    for (name, run) in
        AREAS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n## {name}\n");
        run();
    }
}
