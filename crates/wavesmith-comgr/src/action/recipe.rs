//! Turns an action's settings, options and headers into the build that its inputs are added to.

use super::{inputs::COMPILED, libraries, run::Run};
use crate::{
    numbering::{self, Action, Kind, Major},
    status::Result,
};
use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
use wavesmith::{Build, Emit, Language, LibraryGroup, runtime_flags::Flags};
use wavesmith_job::{
    Header,
    options::{DEFAULT_VERSION_FLAG, HIP_HEADERS_FLAG, OptLevel},
};

const INTERNALIZE: [&str; 2] = ["-mllvm", "-amdgpu-internalize-symbols"];

/// What the builds of one action have in common.
pub struct Recipe {
    pub build: Build,
    pub flags: Flags,
    /// What SOURCE objects are written in, if the action or `-x` says.
    pub language: Option<Language>,
    /// Whether HIP source gets the built-in `hip_runtime.h` without asking.
    pub has_hip_header: bool,
}

impl Run<'_> {
    pub(super) fn flags(&mut self) -> Result<Flags> {
        let words = [self.words(b' ')?, self.host.appended_options.clone()].concat();
        Flags::read(&words).map_err(|error| self.log.error(error))
    }

    pub(super) fn recipe(&mut self, action: Action) -> Result<Recipe> {
        let flags = self.flags()?;
        self.recipe_with(action, flags)
    }

    pub(super) fn recipe_with(&mut self, action: Action, flags: Flags) -> Result<Recipe> {
        let (language, standard) = match action {
            Action::Assemble => (Some(Language::Assembly), None),
            Action::BitcodeToRelocatable | Action::BitcodeToAssembly | Action::LinkExecutable => (None, None),
            _ => self.source_language(action).map(|(language, standard)| (Some(language), standard))?,
        };
        let language = flags.parsed.language.or(language);
        let mut words = vec![format!("{DEFAULT_VERSION_FLAG}{}", Major::choose(5, 6))];
        let mut add = |more: &[&str]| words.extend(more.iter().map(|word| word.to_string()));
        if let Some(standard) = standard.filter(|_| !flags.names_a_standard()) {
            add(&[standard]);
        }
        let optimizes = flags.parsed.level.is_some_and(|level| level != OptLevel::O0);
        if action.generates_code() && !optimizes {
            add(&["-O0"]);
        }
        let keeps_exports = flags.parsed.relocatable_device_code;
        let is_whole_program = action == Action::SourceToRelocatable
            || (action == Action::BitcodeToRelocatable && optimizes && self.inputs_of(COMPILED).len() <= 1);
        if is_whole_program && !keeps_exports {
            add(&INTERNALIZE);
        }
        let has_hip_header = Major::get() == Major::Three && !flags.parsed.no_gpu_header;
        if language == Some(Language::Hip) && action != Action::SourceToFatBinary {
            if Major::get() == Major::Two {
                add(&["-nogpuinc"]);
            }
            // With the built-in runtime header forced in, ROCm's own would be a second one.
            if !has_hip_header {
                for folder in &self.host.rocm_headers {
                    add(&["-isystem", folder]);
                }
            }
        }
        if !self.info.working_dir.is_empty() {
            let folder = OsStr::from_bytes(&self.info.working_dir).to_str();
            add(&["-I", folder.ok_or_else(|| self.log.error("the working directory's name is not UTF-8"))?]);
        }
        if language == Some(Language::Hip) {
            // What a runtime compiles must not depend on the headers that this machine happens to have.
            add(&[&format!("{HIP_HEADERS_FLAG}light")]);
        }
        words.extend(flags.for_build());
        self.log.verbose(|| format!("Flags: {}", words.join(" ")));

        let target = self.target()?.map(|target| flags.refine(target));
        let mut build = target.map(Build::new).unwrap_or_default().emit(Emit::Executable).options(words);
        let without_libraries = match action {
            Action::SourceToBitcode => flags.parsed.no_device_library || !self.info.link_device_libs,
            Action::SourceWithLibrariesToBitcode | Action::SourceToRelocatable => {
                flags.parsed.no_device_library
            }
            _ => false,
        };
        if without_libraries {
            build = build.without_device_lib(LibraryGroup::ALL);
        }
        Ok(Recipe { build: self.with_headers(build)?, flags, language, has_hip_header })
    }

    /// The language of a source action, and the flag for its standard.
    fn source_language(&mut self, action: Action) -> Result<(Language, Option<&'static str>)> {
        let needs_hip = matches!(action, Action::SourceToRelocatable | Action::SourceToFatBinary);
        match self.info.language {
            numbering::Language::Hip => Ok((Language::Hip, None)),
            numbering::Language::OpenCl12 if !needs_hip => Ok((Language::OpenCl, Some("-cl-std=CL1.2"))),
            numbering::Language::OpenCl20 if !needs_hip => Ok((Language::OpenCl, Some("-cl-std=CL2.0"))),
            numbering::Language::LlvmIr if !needs_hip => Ok((Language::LlvmIr, None)),
            other => {
                let wanted = if needs_hip { "HIP" } else { "OPENCL_1_2, OPENCL_2_0, HIP or LLVM_IR" };
                Err(self
                    .log
                    .invalid(format!("the action's language is {}, and must be {wanted}", other.name())))
            }
        }
    }

    fn with_headers(&mut self, mut build: Build) -> Result<Build> {
        if let Some(foreign) =
            self.inputs_of(&[Kind::PRECOMPILED_HEADER]).iter().find(|item| !libraries::is_opencl_header(item))
        {
            return Err(self.log.error(format!(
                "cannot use the precompiled header '{}', which only the Clang that made it can read; \
                 give its source as an INCLUDE object and name it with -include",
                foreign.label()
            )));
        }
        for header in self.inputs_of(&[Kind::INCLUDE]) {
            build = match header.blob() {
                Some(bytes) => build.shared_header(Header { name: header.label().into(), bytes }),
                None => build.header(header.label(), self.bytes(header)?),
            };
        }
        Ok(build)
    }
}
