//! `wavesmith completions` and `wavesmith man`, both made from the definition of the command line.

use crate::{failure::Failure, files};
use clap::{Arg, Command, builder::PossibleValuesParser};
use clap_complete::Shell;
use std::{fs, path::PathBuf};
use wavesmith::Processor;

#[derive(clap::Args)]
#[command(after_help = "\
To install them for yourself:
  wavesmith completions bash > ~/.local/share/bash-completion/completions/wavesmith
  wavesmith completions fish > ~/.config/fish/completions/wavesmith.fish
  wavesmith completions zsh > A_FOLDER_IN_FPATH/_wavesmith")]
pub struct CompletionsArguments {
    /// The shell to write for
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "To read the main page at once: wavesmith man | man -l -")]
pub struct ManArguments {
    /// Write a page for every command into this folder [default: the main page, to standard output]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn completions(arguments: &CompletionsArguments, command: &Command) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut for_completion(command), "wavesmith", &mut script);
    // With two colons, zsh completes no option after the first input.
    let script = String::from_utf8_lossy(&script).replace("\n'*::", "\n'*:");
    files::write("-".as_ref(), script.as_bytes())
}

/// A copy without the hidden options, which the scripts would offer.
fn for_completion(command: &Command) -> Command {
    let name: &'static str = command.get_name().to_owned().leak();
    let copy = Command::new(name).about(command.get_about().cloned().unwrap_or_default());
    let shown = command.get_arguments().filter(|argument| !argument.is_hide_set());
    copy.args(shown.cloned().map(with_suggestions)).subcommands(command.get_subcommands().map(for_completion))
}

/// Lists the usual values of the options that parse their own.
fn with_suggestions(argument: Arg) -> Arg {
    let values: Vec<&str> = match argument.get_long() {
        Some("arch" | "for") => Processor::all().map(Processor::name).chain(["native"]).collect(),
        Some("emit") => vec!["exe", "obj", "asm", "llvm-ir", "bitcode", "preprocessed"],
        Some("printf") => vec!["hostcall", "buffered"],
        Some("code-object-version" | "max-code-object-version") => vec!["4", "5", "6"],
        _ => return argument,
    };
    argument.value_parser(PossibleValuesParser::new(values))
}

pub fn man(arguments: &ManArguments, command: Command) -> Result<(), Failure> {
    let command = command.disable_help_subcommand(true);
    let Some(folder) = &arguments.output else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page).map_err(Failure::input)?;
        return files::write("-".as_ref(), &page);
    };
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .map_err(|error| Failure::input(format!("cannot write to {}: {error}", folder.display())))
}
