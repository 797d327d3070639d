//! `wavesmith disasm`.

use crate::table::printable;
use crate::{build_args, failure::Failure, printing::print_with, selection::FileArgs};
use wavesmith::Diagnostic;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: FileArgs,

    /// Leave out the source lines
    #[arg(long)]
    no_source: bool,

    /// Leave out addresses and encodings, so that two listings can be compared
    #[arg(long)]
    no_addresses: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (binary, selection) = (arguments.file.open()?, arguments.file.selection());
    let compiler = build_args::compiler(None);
    let listings = compiler.disassemble(&binary, &selection)?;
    let mut errors = Vec::new();
    print_with(|out| {
        let mut gap = "";
        for listing in listings {
            match listing {
                Ok(listing) => {
                    let text = listing.text().source(!arguments.no_source).addresses(!arguments.no_addresses);
                    write!(out, "{}{text}", std::mem::replace(&mut gap, "\n"))?;
                }
                Err(error) => errors.push(Diagnostic::error(printable(&error.to_string()))),
            }
        }
        Ok(())
    })?;
    if errors.is_empty() { Ok(()) } else { Err(Failure::with_status(1, errors)) }
}
