//! The options that say what to build, which `build`, `run` and `check` share.

use crate::{arch, clang_flags, failure::Failure, messages::Format};
use std::{os::fd::AsFd, path::PathBuf, sync::OnceLock, time::Duration};
use wavesmith::{
    Backend, Build, CodeObjectVersion, Compiler, CompilerBuilder, Emit, Input, Language, LibraryGroup,
    PrintfKind, Target, inspect::Binary, native,
};
use wavesmith_job::options::{self, ClangFlags, IF_LLVM_FLAG, Meaning};

#[derive(clap::Args)]
pub struct BuildArgs {
    /// OpenCL C, HIP, C, C++, LLVM IR, assembly, objects or archives; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    /// The GPU, such as gfx1100, gfx90a:xnack+ or gfx11-generic; `native` is this machine's
    #[arg(long, value_name = "TARGET", value_delimiter = ',', value_parser = arch::parse_many)]
    arch: Vec<arch::Targets>,

    /// 4, 5 or 6 [default: that of the inputs, or else 5]
    #[arg(long, value_name = "N")]
    code_object_version: Option<CodeObjectVersion>,

    /// How HIP's printf reaches the host [default: hostcall]
    #[arg(long, value_name = "hostcall|buffered")]
    printf: Option<PrintfKind>,

    /// Leave out `all` of the device library, or some of opencl, ocml, ockl, libc, libm-fp32, libm-fp64, complex
    #[arg(long, value_name = "GROUP", value_delimiter = ',', value_parser = parse_groups)]
    no_device_lib: Vec<Groups>,

    /// Use the device libraries of another ROCm
    #[arg(long, value_name = "DIR")]
    device_libs: Option<PathBuf>,

    /// `fast` is Wavesmith's own, which has not run on a GPU; `fast-only` refuses to fall back [default: WAVESMITH_BACKEND, or else llvm]
    #[arg(long, value_name = "llvm|fast|fast-only")]
    backend: Option<Backend>,

    /// Stop a compile that takes longer than this [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    compile_timeout: Option<Duration>,

    /// How diagnostics are written to standard error
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    pub message_format: Format,

    #[arg(long = clang_flags::WRAPPER, hide = true, allow_hyphen_values = true)]
    pub clang_words: Vec<String>,

    #[arg(long = clang_flags::LANGUAGE, hide = true, value_parser = parse_language_flag)]
    languages: Vec<LanguageFlag>,

    /// The files that `@file` has taken words from.
    #[arg(long = clang_flags::RESPONSE_FILE, hide = true)]
    pub response_files: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Groups(pub Vec<LibraryGroup>);

pub fn parse_groups(name: &str) -> Result<Groups, String> {
    Ok(Groups(if name == "all" { LibraryGroup::ALL.into() } else { vec![name.parse()?] }))
}

/// One `-x`.
#[derive(Clone)]
struct LanguageFlag {
    inputs_before: usize,
    name: String,
}

fn parse_language_flag(text: &str) -> Result<LanguageFlag, std::num::ParseIntError> {
    let (count, name) = text.split_once(':').unwrap_or_default();
    Ok(LanguageFlag { inputs_before: count.parse()?, name: name.into() })
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "expected a positive number of seconds".into())
}

/// A compiler whose worker is this very executable.
pub fn compiler(timeout: Option<Duration>) -> Compiler {
    builder(timeout).finish()
}

pub fn builder(timeout: Option<Duration>) -> CompilerBuilder {
    // The link in /proc still works when an upgrade has replaced the file.
    let builder =
        Compiler::builder().worker(std::env::current_exe().unwrap_or_default()).worker("/proc/self/exe");
    match timeout {
        Some(limit) => builder.timeout(limit),
        None => builder,
    }
}

impl BuildArgs {
    pub fn compiler(&self) -> Compiler {
        compiler(self.compile_timeout)
    }

    pub fn clang_flags(&self) -> Result<ClangFlags, Failure> {
        ClangFlags::parse(&self.clang_words, native::resolve).map_err(Failure::usage)
    }

    /// The GPUs of `--arch`, or else of Clang's own flags for them.
    pub fn targets(&self) -> Result<Vec<Target>, Failure> {
        let flags = self.clang_flags()?;
        Ok(if self.arch.is_empty() { flags.targets() } else { arch::distinct(&self.arch) })
    }

    /// The build of a code object to run or check. The user's flags come after `debug_flag`, and so override it.
    ///
    /// The fast back end does not get that flag, since it would fall back, and it is its code that is wanted.
    pub fn to_build(&self, debug_flag: Option<&str>) -> Result<Build, Failure> {
        let start = Build::default().options(debug_flag.map(|flag| format!("{IF_LLVM_FLAG}{flag}")));
        Ok(self.added_to(start, |_| false)?.emit(Emit::Executable))
    }

    /// The build for the first target, with its inputs read, and without the flags that the caller acts on itself.
    pub fn to_build_without(&self, is_left_out: impl Fn(Meaning<'_>) -> bool) -> Result<Build, Failure> {
        self.added_to(Build::default(), is_left_out)
    }

    fn added_to(&self, start: Build, is_left_out: impl Fn(Meaning<'_>) -> bool) -> Result<Build, Failure> {
        // Without `--arch`, the flags' GPUs have become the targets. With it, the build checks that they agree.
        let is_left_out =
            |meaning: Meaning<'_>| is_left_out(meaning) || (self.arch.is_empty() && meaning.is_about_gpus());
        let mut build = start.options(options::without(&self.clang_words, is_left_out));
        if let Some(&target) = self.targets()?.first() {
            build = build.target(target);
        }
        if let Some(version) = self.code_object_version {
            build = build.code_object_version(version);
        }
        if let Some(backend) = self.backend {
            build = build.backend(backend);
        }
        if let Some(kind) = self.printf {
            build = build.printf(kind);
        }
        if let Some(folder) = &self.device_libs {
            build = build.device_libs(folder);
        }
        for Groups(groups) in &self.no_device_lib {
            build = build.without_device_lib(groups);
        }
        for (position, path) in self.inputs.iter().enumerate() {
            let mut input = read(path)
                .map_err(|error| Failure::input(format!("cannot read {}: {error}", path.display())))?;
            if let Some(language) = self.language_at(position)? {
                input = input.language(language);
            }
            build = build.input(input);
        }
        Ok(build)
    }

    /// As in Clang, `-x` holds for the inputs after it. One that follows them all holds for all.
    fn language_at(&self, position: usize) -> Result<Option<Language>, Failure> {
        let before = self.languages.iter().rfind(|flag| flag.inputs_before <= position);
        let after_all = self.languages.iter().rfind(|flag| flag.inputs_before == self.inputs.len());
        match before.or(after_all) {
            Some(flag) => Language::of_flag(&flag.name).map_err(Failure::usage),
            None => Ok(None),
        }
    }
}

/// `-` is standard input.
pub fn read(path: &std::path::Path) -> std::io::Result<Input> {
    if path != "-" {
        return Input::from_path(path);
    }
    Ok(Input::new("<stdin>", standard_input()?))
}

/// An error is kept too, or a second reader would take the rest of the stream for all of it.
static STANDARD_INPUT: OnceLock<std::io::Result<Vec<u8>>> = OnceLock::new();

/// Standard input, if it has been read.
pub fn kept_standard_input() -> Option<&'static [u8]> {
    STANDARD_INPUT.get()?.as_deref().ok()
}

/// An input, to see whether it needs building. `None` leaves it to the build, which says what is wrong with an input
/// that cannot be read, and is the only one to read a pipe.
pub fn as_binary(path: &std::path::Path) -> Option<Binary> {
    if path == "-" {
        standard_input().ok().map(|bytes| Binary::from_bytes("<stdin>", bytes))
    } else {
        path.is_file().then(|| Binary::open(path).ok()).flatten()
    }
}

/// It is read once and kept, so that `run` can look at it before it is built.
pub fn standard_input() -> std::io::Result<&'static [u8]> {
    let read = || wavesmith_job::input::read_file(&std::io::stdin().as_fd().try_clone_to_owned()?.into());
    STANDARD_INPUT
        .get_or_init(read)
        .as_deref()
        .map_err(|error| std::io::Error::new(error.kind(), error.to_string()))
}
