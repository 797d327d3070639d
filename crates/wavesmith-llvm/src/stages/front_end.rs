//! Runs Clang on a source.

use crate::{
    encoding,
    ffi::{self, Callback, HostOutput, SliceList},
    files::{self, Files},
    invocation::Invocation,
    ir::{AssemblyPositions, Context, Module},
    preamble::Preambles,
    progress, prologue,
    report::{Failed, Report, Step},
};
use wavesmith_job::{Diagnostic, Language, Place, Product, Source};

/// One source, with the flags for its language.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub source: &'a Source,
    pub invocation: &'a Invocation,
    pub files: &'a Files<'a>,
}

impl Unit<'_> {
    /// Without `preambles`, all headers are read as text.
    pub fn compile<'c>(
        self,
        context: &'c Context,
        preambles: Option<&mut Preambles>,
        positions: &mut AssemblyPositions,
        report: &Report,
    ) -> Step<Module<'c>> {
        self.run_clang("compiling", preambles, report, |command_line, report| {
            context.compile(command_line, self.files, report, positions)
        })
    }

    /// Calls `clang` with a command line that has the headers precompiled. If that cannot be done or may have changed
    /// the result, calls it with one that reads them as text.
    fn run_clang<T>(
        self,
        activity: &str,
        preambles: Option<&mut Preambles>,
        report: &Report,
        mut clang: impl FnMut(&[String], &Report) -> Option<T>,
    ) -> Step<T> {
        let text = read_text(self.source, report)?;
        let (path, extra) = self.set_as_input(&text);
        let lookups_before = self.files.lookup_count();
        let shortcut = preambles.and_then(|it| it.find(self.invocation, &text, &path, self.files));
        progress::begin(activity, &self.source.name);
        if let Some(shortcut) = shortcut {
            let attempt = Report::default();
            let made = clang(&shortcut.invocation.for_input(&path, &extra), &attempt);
            if let Some(diagnostics) = shortcut.diagnostics(attempt.into_diagnostics(), &path) {
                for diagnostic in diagnostics {
                    report.add(diagnostic);
                }
                return made.ok_or(Failed);
            }
            self.files.truncate_lookups(lookups_before);
        }
        clang(&self.invocation.for_input(&path, &extra), report).ok_or(Failed)
    }

    /// Compiles again with line tables and no diagnostics, so that an error found later can be given a place.
    pub fn compile_with_lines(self, context: &Context) -> Option<Module<'_>> {
        let ignored = Report::default();
        let extra = ["-debug-info-kind=limited", "-dwarf-version=5", "-w"].map(String::from);
        context.compile(
            &self.command_line("compiling", &extra, &ignored).ok()?,
            self.files,
            &ignored,
            &mut AssemblyPositions::default(),
        )
    }

    /// Has Clang take the source all the way to `product`, for the host.
    pub fn compile_for_host(
        self,
        product: Product,
        preambles: Option<&mut Preambles>,
        report: &Report,
    ) -> Step<Vec<u8>> {
        let output = match product {
            Product::Preprocessed => return self.preprocess(report),
            Product::IrText => HostOutput::IrText,
            Product::Bitcode => HostOutput::Bitcode,
            Product::Assembly => HostOutput::Assembly,
            Product::Object => HostOutput::Object,
        };
        // IR numbers the places of inline assembly, and a precompiled header changes the numbers.
        let preambles = preambles.filter(|_| matches!(product, Product::Assembly | Product::Object));
        self.run_clang("compiling for the host", preambles, report, |command_line, report| {
            let (succeeded, bytes) = ffi::collect(|out| {
                let (mut answer, mut forward) = (self.files.answerer(), report.forwarder());
                SliceList::with(command_line, |cc1| {
                    let (files, report) = (Callback::new(&mut answer), Callback::new(&mut forward));
                    ffi::wavesmith_compile_for_host(cc1, output, files, report, out)
                })
            });
            succeeded.then_some(bytes)
        })
    }

    pub fn preprocess(self, report: &Report) -> Step<Vec<u8>> {
        let command_line = self.command_line("preprocessing", &[], report)?;
        let (succeeded, text) = ffi::collect(|out| {
            let (mut answer, mut forward) = (self.files.answerer(), report.forwarder());
            SliceList::with(&command_line, |cc1| {
                ffi::wavesmith_preprocess(cc1, Callback::new(&mut answer), Callback::new(&mut forward), out)
            })
        });
        if !succeeded {
            return Err(Failed);
        }
        let mut output = Vec::with_capacity(text.len());
        for line in text.split_inclusive(|byte| *byte == b'\n') {
            match str::from_utf8(line) {
                Ok(marker) if marker.starts_with('#') => {
                    output.extend(files::hide_virtual_folders(marker).bytes())
                }
                _ => output.extend(line),
            }
        }
        Ok(output)
    }

    fn command_line(self, activity: &str, extra: &[String], report: &Report) -> Step<Vec<String>> {
        progress::begin(activity, &self.source.name);
        let (path, own) = self.set_as_input(&read_text(self.source, report)?);
        Ok(self.invocation.for_input(&path, &[extra, &own].concat()))
    }

    /// Puts the source among the files. Returns its path, and any flags that are its own.
    fn set_as_input(self, text: &[u8]) -> (String, Vec<String>) {
        let mut extra = Vec::new();
        if self.source.language == Language::Hip
            && self.invocation.has("-fgpu-rdc")
            && self.invocation.last_joined("-cuid=").is_none()
        {
            // Tells this unit's static variables and kernels from those of the same name in others.
            let identity = blake3::hash(
                &[self.source.name.as_bytes(), text, prologue::as_text(&self.invocation.prologue).as_bytes()]
                    .concat(),
            );
            extra.push(format!("-cuid={}", &identity.to_hex()[..16]));
        }
        (self.files.set_input(self.source, text), extra)
    }
}

/// The source as clean text. A binary file would otherwise give pages of errors.
pub fn read_text(source: &Source, report: &Report) -> Step<Vec<u8>> {
    let text = encoding::clean_source(&source.bytes);
    if text.iter().take(256).filter(|byte| **byte == 0).count() > 4 {
        return Err(report.fail(
            Diagnostic::error("this is a binary file, not source text").at(Place::file(&source.name)),
        ));
    }
    Ok(text)
}
