//! What one flag means to Wavesmith, under each spelling that Clang has for it.

use super::{
    level::OptLevel,
    spellings::{
        BACKEND_FLAG, DEFAULT_LIBRARIES_FLAG, DEFAULT_VERSION_FLAG, FOR_CHECKS_FLAG, HIP_HEADERS_FLAG,
        LLVM_19_FLAG, NO_REUSE_FLAG, TRACE_BACKEND_FLAG,
    },
    words::Flag,
};
use serde::{Deserialize, Serialize};
use wavesmith_target::WaveSize;

/// A flag that Wavesmith acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning<'a> {
    /// `-E`, `-fsyntax-only`, `-S` or `-c`.
    StopAfter(LastStep),
    /// `-emit-llvm`.
    EmitLlvm,
    /// `-o`.
    OutputFile(&'a str),
    /// `-MD` and its kin.
    Dependencies(DependencyFlag<'a>),
    /// `--offload-compress`, or its opposite.
    Compress(bool),
    /// `-x`.
    Language(&'a str),
    /// `-mcpu=`.
    Cpu(&'a str),
    /// `--offload-arch=`, with commas between its GPUs.
    AddGpus(&'a str),
    /// `--no-offload-arch=`.
    RemoveGpus(&'a str),
    /// `--target=`.
    Triple(&'a str),
    /// `-mcode-object-version=`.
    Version(&'a str),
    /// [`DEFAULT_VERSION_FLAG`].
    DefaultVersion(&'a str),
    /// `-mwavefrontsize64`, or its opposite.
    WaveSize(WaveSize),
    /// `-O`.
    Optimize(OptLevel),
    /// `-D` or `-U`.
    Macro,
    /// `-std=` or `-cl-std=`.
    Standard(&'a str),
    /// `-fgpu-rdc`, or its opposite.
    RelocatableDeviceCode(bool),
    /// `--offloadlib`, or its opposite `-nogpulib`.
    DeviceLibrary(bool),
    /// `--rocm-device-lib-path=`.
    LibraryFolder(&'a str),
    /// [`DEFAULT_LIBRARIES_FLAG`].
    DefaultLibraryFolder(&'a str),
    /// `--offload-inc`, or its opposite `-nogpuinc`.
    GpuHeader(bool),
    /// [`HIP_HEADERS_FLAG`].
    HipHeaders(&'a str),
    /// `--rocm-path=` or `--hip-path=`.
    RocmFolder(&'a str),
    /// `-mllvm`.
    LlvmOption(&'a str),
    /// `-w`.
    NoWarnings,
    /// [`NO_REUSE_FLAG`].
    NoReuse,
    /// [`FOR_CHECKS_FLAG`].
    ForChecks,
    /// [`BACKEND_FLAG`].
    Backend(&'a str),
    /// [`TRACE_BACKEND_FLAG`].
    TraceBackend,
    /// [`LLVM_19_FLAG`].
    BitcodeForLlvm19,
    /// Anything that only Clang or the linker reads.
    Other,
}

/// Where a build stops. Of several, Clang takes the earliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LastStep {
    /// `-E`.
    Preprocess,
    /// `-fsyntax-only`.
    Check,
    /// `-S`.
    Compile,
    /// `-c`.
    Assemble,
}

/// A flag about the Make rule that lists what an output was built from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DependencyFlag<'a> {
    /// `-M` or `-MM`: the rule in place of the output.
    RuleOnly,
    /// `-MD` or `-MMD`: the rule beside the output.
    RuleToo,
    /// `-Wp,-MD,FILE`: the same, in this file.
    RuleTooIn(&'a str),
    /// `-MF`.
    File(&'a str),
    /// `-MT`.
    Target(&'a str),
    /// `-MQ`: a target that is yet to be quoted for Make.
    UnquotedTarget(&'a str),
    /// `-MP`.
    PhonyHeaders,
    /// `-MG`, `-MJ` and `-MV`, which change nothing here.
    Ignored,
}

impl<'a> Meaning<'a> {
    /// What `flag` means.
    pub fn of(flag: Flag<'a>) -> Self {
        Self::of_switch(flag.word).or_else(|| Self::of_valued(flag)).unwrap_or(Self::Other)
    }

    /// Whether the flag says what to make, or where to write it.
    pub fn is_about_output(self) -> bool {
        matches!(
            self,
            Self::StopAfter(_)
                | Self::EmitLlvm
                | Self::OutputFile(_)
                | Self::Dependencies(_)
                | Self::Compress(_)
        )
    }

    /// Whether the flag chooses GPUs.
    pub fn is_about_gpus(self) -> bool {
        matches!(self, Self::Cpu(_) | Self::AddGpus(_) | Self::RemoveGpus(_))
    }

    fn of_switch(word: &str) -> Option<Self> {
        use DependencyFlag::{Ignored, PhonyHeaders, RuleOnly, RuleToo};
        Some(match word {
            "-E" | "--preprocess" => Self::StopAfter(LastStep::Preprocess),
            "-fsyntax-only" => Self::StopAfter(LastStep::Check),
            "-S" | "--assemble" => Self::StopAfter(LastStep::Compile),
            "-c" | "--compile" => Self::StopAfter(LastStep::Assemble),
            "-emit-llvm" => Self::EmitLlvm,
            "-M" | "-MM" | "--dependencies" | "--user-dependencies" => Self::Dependencies(RuleOnly),
            "-MD" | "-MMD" | "--write-dependencies" | "--write-user-dependencies" => {
                Self::Dependencies(RuleToo)
            }
            "-MP" => Self::Dependencies(PhonyHeaders),
            "-MG" | "--print-missing-file-dependencies" | "-MV" => Self::Dependencies(Ignored),
            "--offload-compress" => Self::Compress(true),
            "--no-offload-compress" => Self::Compress(false),
            "-mwavefrontsize64" => Self::WaveSize(WaveSize::Wave64),
            "-mno-wavefrontsize64" => Self::WaveSize(WaveSize::Wave32),
            "--optimize" => Self::Optimize(OptLevel::O1),
            "-fgpu-rdc" | "-fcuda-rdc" => Self::RelocatableDeviceCode(true),
            "-fno-gpu-rdc" | "-fno-cuda-rdc" => Self::RelocatableDeviceCode(false),
            "--offloadlib" => Self::DeviceLibrary(true),
            "--no-offloadlib" | "-nogpulib" | "-nocudalib" => Self::DeviceLibrary(false),
            "--offload-inc" => Self::GpuHeader(true),
            "--no-offload-inc" | "-nogpuinc" | "-nohipinc" | "-nocudainc" => Self::GpuHeader(false),
            "-w" | "--no-warnings" => Self::NoWarnings,
            NO_REUSE_FLAG => Self::NoReuse,
            FOR_CHECKS_FLAG => Self::ForChecks,
            TRACE_BACKEND_FLAG => Self::TraceBackend,
            LLVM_19_FLAG => Self::BitcodeForLlvm19,
            // These only look like `-O` or `-o` with a value.
            "-ObjC" | "-ObjC++" | "-object" => Self::Other,
            _ if word.starts_with("-object-file-name") => Self::Other,
            _ => return None,
        })
    }

    fn of_valued(flag: Flag<'a>) -> Option<Self> {
        use DependencyFlag::{File, Ignored, RuleTooIn, Target, UnquotedTarget};
        type Make<'a> = fn(&'a str) -> Meaning<'a>;
        let spellings: [(&[&str], Make<'a>); 22] = [
            (&["-o", "--output="], Self::OutputFile),
            (&["-Wp,-MD,", "-Wp,-MMD,"], |path| Self::Dependencies(RuleTooIn(path))),
            (&["-MF"], |path| Self::Dependencies(File(path))),
            (&["-MT"], |name| Self::Dependencies(Target(name))),
            (&["-MQ"], |name| Self::Dependencies(UnquotedTarget(name))),
            (&["-MJ"], |_| Self::Dependencies(Ignored)),
            (&["-x", "--language="], Self::Language),
            (&["-mcpu="], Self::Cpu),
            (&["--offload-arch=", "--cuda-gpu-arch="], Self::AddGpus),
            (&["--no-offload-arch=", "--no-cuda-gpu-arch="], Self::RemoveGpus),
            (&["--target=", "-target="], Self::Triple),
            (&["-mcode-object-version="], Self::Version),
            (&[DEFAULT_VERSION_FLAG], Self::DefaultVersion),
            (&["-O", "--optimize="], |suffix| Self::Optimize(OptLevel::from_suffix(suffix))),
            (&["-D", "-U", "--define-macro=", "--undefine-macro="], |_| Self::Macro),
            (&["-std=", "--std=", "-cl-std="], Self::Standard),
            (&["--rocm-device-lib-path=", "--hip-device-lib-path="], Self::LibraryFolder),
            (&[DEFAULT_LIBRARIES_FLAG], Self::DefaultLibraryFolder),
            (&[HIP_HEADERS_FLAG], Self::HipHeaders),
            (&["--rocm-path=", "--hip-path="], Self::RocmFolder),
            (&[BACKEND_FLAG], Self::Backend),
            (&["-mllvm="], Self::LlvmOption),
        ];
        for (names, make) in spellings {
            if let Some(value) = names.iter().find_map(|name| flag.value_of(name)) {
                return Some(make(value));
            }
        }
        None
    }
}
