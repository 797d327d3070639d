//! Compiles one source, for each GPU and for the host.

use super::{
    bitcode_sections,
    command_line::{CommandLine, Sides, Source},
};
use crate::{build_args, failure::Failure};
use std::{env, path::PathBuf, time::Duration};
use wavesmith::{
    Build, BuildError, Compiler, Diagnostic, Emit, Input, Language, Output, Packing, Target, native,
};
use wavesmith_job::options::{Meaning, without};
use wavesmith_object::{CodeObject, bundle};

/// Clang's choice when nothing names a GPU.
const DEFAULT_GPU: &str = "gfx906";
/// A file full of templates may take far longer than the limit for a kernel.
const TIME_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);
/// The names of two files in memory.
const FAT_BINARY: &str = "/<fat binary>";
const DEVICE_BITCODE: &str = "__wavesmith_device_bitcode.h";

/// The compiles of one command, and what they have reported and read.
pub struct Compilation<'a> {
    pub line: &'a CommandLine,
    pub compiler: Compiler,
    /// Each is here once, though both sides may give it.
    pub diagnostics: Vec<Diagnostic>,
    pub dependencies: Vec<PathBuf>,
}

impl<'a> Compilation<'a> {
    pub fn new(line: &'a CommandLine) -> Self {
        Self {
            line,
            compiler: build_args::compiler(Some(TIME_LIMIT)),
            diagnostics: Vec::new(),
            dependencies: Vec::new(),
        }
    }

    /// `emit` is what the host's side makes, or the device's if that is the only one.
    pub fn source(&mut self, source: &Source, emit: Emit) -> Result<Vec<u8>, Failure> {
        let path = &source.path;
        let input = build_args::read(path.as_ref())
            .map_err(|error| Failure::input(format!("cannot read {path}: {error}")))?;
        let build = self.build_of(input.language(source.language));
        if source.language != Language::Hip {
            return self.take(self.compiler.build(&build.for_host().emit(emit)));
        }
        let unit = [format!("-cuid={}", self.unit_id(source))];
        let build = build.options(["--hip-headers=full"]);
        let is_relocatable = self.line.flags.relocatable_device_code;
        // Without the id, copies of a project share the device's results in the cache.
        let device = if is_relocatable {
            build.clone().options(&unit)
        } else {
            build.clone().options(["-fwhole-program"])
        };
        let host = build.options(&unit).for_host().emit(emit);
        let host = match self.line.sides {
            Sides::Device => return self.device_alone(device, emit),
            Sides::Host => host,
            Sides::Both if emit == Emit::Preprocessed => return self.preprocess_both(&device, &host),
            Sides::Both if is_relocatable => {
                let bitcode = self.bundle(&device.emit(Emit::Bitcode), Packing::Plain)?;
                let (text, host) = bitcode_sections::write(&bitcode)?.finish(host);
                host.header(DEVICE_BITCODE, text).options(["-include", DEVICE_BITCODE])
            }
            Sides::Both => {
                let fat_binary = self.bundle(&device.emit(Emit::Executable), self.packing())?;
                host.header(FAT_BINARY, fat_binary).options([
                    "-Xclang",
                    "-fcuda-include-gpubinary",
                    "-Xclang",
                    FAT_BINARY,
                ])
            }
        };
        self.take(self.compiler.build(&host))
    }

    /// With the flags that are the same for both sides and all GPUs.
    pub fn build_of(&self, input: Input) -> Build {
        let mut build = Build::default().input(input);
        if (self.line.flags.for_checks || self.line.flags.iter().any(|flag| flag.word.starts_with("-g")))
            && let Ok(folder) = env::current_dir()
        {
            // A debugger, or the emulator, looks for the source from wherever the program is run.
            build = build.options([format!("-fdebug-compilation-dir={}", folder.display())]);
        }
        build = build.options(without(&self.line.words, |meaning: Meaning<'_>| {
            meaning.is_about_output() || meaning.is_about_gpus()
        }));
        // A worker has no environment.
        for (variable, flag) in [("CPATH", "-I"), ("CPLUS_INCLUDE_PATH", "-cxx-isystem")] {
            let folders = env::var(variable).unwrap_or_default();
            for folder in folders.split(':').filter(|folder| !folder.is_empty()) {
                build = build.options([flag, folder]);
            }
        }
        build
    }

    /// Tells this unit's static symbols and its registration from those of every other unit in a program.
    fn unit_id(&self, source: &Source) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(std::path::absolute(&source.path).unwrap_or_default().as_os_str().as_encoded_bytes());
        hasher.update(env::current_dir().unwrap_or_default().as_os_str().as_encoded_bytes());
        // The two sides may be compiled by two commands, which then differ in their outputs and GPUs.
        if self.line.sides == Sides::Both {
            hasher.update(self.line.output.as_deref().unwrap_or_default().as_bytes());
        }
        let is_left_out = |meaning: Meaning<'_>| {
            meaning.is_about_output() || meaning.is_about_gpus() || matches!(meaning, Meaning::NoReuse)
        };
        for word in without(&self.line.words, is_left_out) {
            hasher.update(b"\0").update(word.as_bytes());
        }
        if source.path == "-" {
            hasher.update(build_args::kept_standard_input().unwrap_or_default());
        }
        hasher.finalize().to_hex()[..16].into()
    }

    fn device_alone(&mut self, device: Build, emit: Emit) -> Result<Vec<u8>, Failure> {
        let emit = match emit {
            Emit::Object if self.line.flags.relocatable_device_code => Emit::Bitcode,
            Emit::Object => Emit::Executable,
            other => other,
        };
        let is_text = matches!(emit, Emit::Preprocessed | Emit::Assembly | Emit::LlvmIr);
        let device = device.emit(emit);
        match self.targets()?[..] {
            [only] if emit != Emit::Executable || self.line.has("--no-gpu-bundle-output") => {
                self.take(self.compiler.build(&device.target(only)))
            }
            _ if is_text => self.text_bundle(&device),
            _ => self.bundle(&device, self.packing()),
        }
    }

    fn preprocess_both(&mut self, device: &Build, host: &Build) -> Result<Vec<u8>, Failure> {
        let mut text = self.text_bundle(&device.clone().emit(Emit::Preprocessed))?;
        text.extend(marked(bundle::HOST_ID, &self.take(self.compiler.build(host))?));
        Ok(text)
    }

    fn text_bundle(&mut self, device: &Build) -> Result<Vec<u8>, Failure> {
        let mut text = Vec::new();
        for target in self.targets()? {
            let part = self.take(self.compiler.build(&device.clone().target(target)))?;
            text.extend(marked(&format!("hip-{}", target.isa_name()), &part));
        }
        Ok(text)
    }

    fn bundle(&mut self, device: &Build, packing: Packing) -> Result<Vec<u8>, Failure> {
        let targets = self.targets()?;
        let bytes = self.take(self.compiler.build_bundle(device, &targets, packing))?;
        // CMake tries the compiler on files without kernels, and with no GPU.
        if self.named_targets()?.is_none() && has_kernels(&bytes) && !self.line.flags.no_warnings {
            let warning = Diagnostic::warning(format!(
                "no GPU is named or present, so the kernels are for {DEFAULT_GPU}"
            ));
            self.report([warning.with_note("name one, as in --offload-arch=gfx1100")]);
        }
        Ok(bytes)
    }

    pub fn packing(&self) -> Packing {
        if self.line.flags.output.compress { Packing::Compressed } else { Packing::Plain }
    }

    fn targets(&self) -> Result<Vec<Target>, Failure> {
        self.named_targets()?.map_or_else(|| native::resolve(DEFAULT_GPU).map_err(Failure::usage), Ok)
    }

    /// Those of the flags, or else of hipcc's variable, or else of this machine.
    fn named_targets(&self) -> Result<Option<Vec<Target>>, Failure> {
        let mut targets = self.line.flags.targets();
        if targets.is_empty() {
            let list = env::var("HCC_AMDGPU_TARGET").unwrap_or_default();
            for name in list.split(',').filter(|name| !name.is_empty()) {
                targets.extend(
                    native::resolve(name)
                        .map_err(|error| Failure::usage(format!("HCC_AMDGPU_TARGET: {error}")))?,
                );
            }
        }
        Ok(if targets.is_empty() { native::targets().ok() } else { Some(targets) })
    }

    /// Notes what a build reported and read, and gives what it made.
    pub fn take(&mut self, result: Result<Output, BuildError>) -> Result<Vec<u8>, Failure> {
        match result {
            Ok(output) => {
                self.report(output.diagnostics);
                for path in output.dependencies {
                    if !self.dependencies.contains(&path) {
                        self.dependencies.push(path);
                    }
                }
                Ok(output.bytes)
            }
            Err(error) => {
                self.report(error.diagnostics);
                Err(Failure::with_status(1, std::mem::take(&mut self.diagnostics)))
            }
        }
    }

    fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            if !self.diagnostics.contains(&diagnostic) {
                self.diagnostics.push(diagnostic);
            }
        }
    }
}

/// An entry of a bundle of text, as Clang writes it.
fn marked(id: &str, text: &[u8]) -> Vec<u8> {
    let mark = |which| format!("\n// __CLANG_OFFLOAD_BUNDLE____{which}__ {id}\n");
    [mark("START").as_bytes(), text, mark("END").as_bytes()].concat()
}

fn has_kernels(fat_binary: &[u8]) -> bool {
    let Ok(plain) = bundle::decompress(fat_binary) else { return false };
    let has_any =
        |code| CodeObject::parse(code).and_then(|it| it.metadata()).is_ok_and(|it| !it.kernels.is_empty());
    bundle::entries(&plain).is_ok_and(|entries| entries.into_iter().any(|(_, code)| has_any(code)))
}
