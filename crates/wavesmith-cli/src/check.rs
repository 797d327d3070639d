//! `wavesmith check`.

use crate::{
    build_args::{BuildArgs, as_binary},
    failure::Failure,
    table::printable,
};
use wavesmith::{
    Compiler, Diagnostic, Target,
    inspect::{Binary, Selection},
};
use wavesmith_object::FileKind;

#[derive(clap::Args)]
#[command(after_help = "\
A code object, bundle, or host program, library or archive is checked as it is. Anything else is built first.

The exit status is 1 if something is found, and 0 if nothing is.")]
pub struct Arguments {
    #[command(flatten)]
    build: BuildArgs,

    /// Only this kernel, and what it calls
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,

    /// In a program or library with a group of code objects for each source file, only this group, counted from 0
    #[arg(long, value_name = "N")]
    group: Option<usize>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.carry_out().map_err(|failure| failure.in_format(arguments.build.message_format))
}

impl Arguments {
    fn carry_out(&self) -> Result<(), Failure> {
        let compiler = self.build.compiler();
        let mut targets: Vec<_> = self.build.targets()?.into_iter().map(Some).collect();
        if targets.is_empty() {
            targets.push(None);
        }
        let given = match &self.build.inputs[..] {
            [path] => as_binary(path).filter(holds_machine_code),
            _ => None,
        };
        let mut is_clean = true;
        for &target in &targets {
            let has_company = targets.len() > 1;
            is_clean &= match &given {
                Some(binary) => self.check(&compiler, binary, target, has_company)?,
                None => self.check(&compiler, &self.build(&compiler, target)?, target, has_company)?,
            };
        }
        if is_clean { Ok(()) } else { Err(Failure::with_status(1, Vec::new())) }
    }

    fn build(&self, compiler: &Compiler, target: Option<Target>) -> Result<Binary, Failure> {
        // Findings name source lines.
        let mut build = self.build.to_build(Some("-g"))?;
        if let Some(target) = target {
            build = build.target(target);
        }
        let output = compiler.build(&build)?;
        self.build.message_format.print(&output.diagnostics);
        Ok(Binary::from_bytes(self.build.inputs[0].display().to_string(), output.bytes))
    }

    /// Prints the findings, and returns whether all could be checked and there were none.
    fn check(
        &self,
        compiler: &Compiler,
        binary: &Binary,
        target: Option<Target>,
        has_company: bool,
    ) -> Result<bool, Failure> {
        let mut selection = Selection::all().target(target);
        if let Some(group) = self.group {
            selection = selection.group(group);
        }
        if let Some(kernel) = &self.kernel {
            selection = selection.kernel(kernel);
        }
        let (format, mut is_clean) = (self.build.message_format, true);
        let is_alone = !has_company && FileKind::of(binary.bytes()).is_code_object();
        for checked in compiler.check(binary, &selection)? {
            match checked {
                Ok(mut checked) => {
                    for finding in checked.findings.iter_mut().filter(|_| !is_alone) {
                        finding.message += &format!(" ({} code of group {})", checked.target, checked.group);
                    }
                    is_clean &= checked.findings.is_empty();
                    format.print_findings(&checked.findings);
                }
                Err(error) => {
                    is_clean = false;
                    format.print(&[Diagnostic::error(printable(&error.to_string()))]);
                }
            }
        }
        Ok(is_clean)
    }
}

fn holds_machine_code(binary: &Binary) -> bool {
    let kind = FileKind::of(binary.bytes());
    kind.is_elf() || kind.is_offload_container() || kind.is_archive()
}
