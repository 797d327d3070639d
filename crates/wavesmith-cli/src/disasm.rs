//! `wavesmith disasm`.

use crate::table::printable;
use crate::{build_args, failure::Failure, printing::print_with, selection::FileArgs};
use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use wavesmith::Diagnostic;
use wavesmith::inspect::{Frame, Function, Instruction, Listing};
use wavesmith_job::demangle;

/// Debug information can name any file, so only a plain one of this size at most is read.
const LARGEST_SOURCE: u64 = 16 << 20;
/// The widths of the assembly and of the encoding, which most instructions keep within.
const TEXT_WIDTH: usize = 56;
const ENCODING_WORDS: usize = 2;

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
        let mut printer = Printer { out, arguments, sources: HashMap::new(), is_first: true };
        for listing in listings {
            match listing {
                Ok(listing) => printer.listing(binary.name(), &listing)?,
                Err(error) => errors.push(Diagnostic::error(printable(&error.to_string()))),
            }
        }
        Ok(())
    })?;
    if errors.is_empty() { Ok(()) } else { Err(Failure::with_status(1, errors)) }
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    arguments: &'a Arguments,
    /// The lines of each source file, or none if it cannot be read.
    sources: HashMap<String, Vec<String>>,
    is_first: bool,
}

impl Printer<'_> {
    fn listing(&mut self, file: &str, listing: &Listing) -> io::Result<()> {
        let gap = if std::mem::take(&mut self.is_first) { "" } else { "\n" };
        let (file, target) = (printable(file), printable(&listing.target));
        writeln!(self.out, "{gap}; {file}: {target} code of group {}", listing.group)?;
        listing.functions.iter().try_for_each(|function| self.function(function))
    }

    fn function(&mut self, function: &Function) -> io::Result<()> {
        writeln!(self.out)?;
        if function.demangled_name != function.name {
            writeln!(self.out, "; {}", printable(&function.demangled_name))?;
        }
        self.label(&function.name)?;
        let mut shown: &[Frame] = &[];
        for instruction in &function.instructions {
            instruction.label.iter().try_for_each(|label| self.label(label))?;
            let frames = &instruction.frames[..];
            let has_line = frames.first().is_some_and(|frame| frame.line.is_some());
            if has_line && !self.arguments.no_source && !lines(frames).eq(lines(shown)) {
                self.source(frames)?;
                shown = frames;
            }
            self.instruction(instruction)?;
        }
        Ok(())
    }

    fn label(&mut self, name: &str) -> io::Result<()> {
        let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.$".contains(letter));
        if is_plain { writeln!(self.out, "{name}:") } else { writeln!(self.out, "{name:?}:") }
    }

    fn source(&mut self, frames: &[Frame]) -> io::Result<()> {
        for (depth, (file, line)) in lines(frames).enumerate() {
            let place = format!("{}:{line}", printable(file.strip_prefix("./").unwrap_or(file)));
            if depth > 0 {
                let [callee, caller] =
                    [depth - 1, depth].map(|at| frames[at].function.as_deref().unwrap_or("?"));
                // Clang wraps the body of an OpenCL kernel in a second function of the same name.
                if depth + 1 < frames.len() || demangle(callee) != caller {
                    writeln!(self.out, ";   inlined at {place} in {}", printable(&demangle(caller)))?;
                }
                continue;
            }
            let source = self.sources.entry(file.into()).or_insert_with(|| read_lines(file));
            match source.get(line as usize - 1) {
                Some(text) => writeln!(self.out, "; {place}  {}", printable(text))?,
                None => writeln!(self.out, "; {place}")?,
            }
        }
        Ok(())
    }

    fn instruction(
        &mut self,
        Instruction { address, bytes, text, refers_to, .. }: &Instruction,
    ) -> io::Result<()> {
        let text = printable(text);
        if self.arguments.no_addresses && refers_to.is_none() {
            return writeln!(self.out, "    {text}");
        }
        write!(self.out, "    {text:TEXT_WIDTH$} ;")?;
        let mut gap = 1;
        if !self.arguments.no_addresses {
            write!(self.out, " {address:06x}:")?;
            for word in bytes.chunks(4) {
                let value = word.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte));
                write!(self.out, " {value:00$x}", 2 * word.len())?;
            }
            gap = 2 + 9 * ENCODING_WORDS.saturating_sub(bytes.len() / 4);
        }
        match refers_to {
            Some(name) => writeln!(self.out, "{:gap$}{}", "", printable(name)),
            None => writeln!(self.out),
        }
    }
}

fn lines(frames: &[Frame]) -> impl Iterator<Item = (&str, u32)> {
    frames.iter().map(|frame| (frame.file.as_deref().unwrap_or("?"), frame.line.unwrap_or(0)))
}

fn read_lines(path: &str) -> Vec<String> {
    let is_plain =
        fs::metadata(path).is_ok_and(|info| info.is_file() && (1..=LARGEST_SOURCE).contains(&info.len()));
    let bytes = is_plain.then(|| fs::read(path).ok()).flatten().unwrap_or_default();
    String::from_utf8_lossy(&bytes).lines().map(|line| line.trim().replace('\t', " ")).collect()
}
