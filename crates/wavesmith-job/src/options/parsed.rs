//! What a whole command line of Clang's flags asks for.

use super::{
    backend::Backend,
    level::OptLevel,
    meaning::{DependencyFlag, LastStep, Meaning},
    spellings::takes_a_value,
    words::{Flag, check_values, flags},
};
use crate::language::Language;
use serde::{Deserialize, Serialize};
use std::str::FromStr;
use wavesmith_target::{CodeObjectVersion, Target, WaveSize};

/// Clang's flags, parsed. Of flags that contradict each other the last wins, unless a field says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClangFlags {
    /// The flags that Clang's driver and the linker are still to read.
    words: Vec<String>,
    /// What to make. It is settled before a job is made, so a worker is not told.
    #[serde(skip)]
    pub output: OutputFlags,
    /// From `-x`. It too is settled before a job is made.
    #[serde(skip)]
    pub language: Option<Language>,
    /// The GPUs of every `--offload-arch=`, and of the last `-mcpu=`. Each is here once.
    pub gpus: Vec<FromFlag<Target>>,
    /// Every `--target=`, since some may name HIP's host.
    pub triples: Vec<FromFlag<String>>,
    /// From `-mcode-object-version=`.
    pub version: Option<FromFlag<CodeObjectVersion>>,
    /// The version when neither the flags nor the inputs name one.
    pub default_version: CodeObjectVersion,
    /// From `-mwavefrontsize64`.
    pub wave_size: Option<FromFlag<WaveSize>>,
    /// From `-O`.
    pub level: Option<OptLevel>,
    /// From `-fgpu-rdc`.
    pub relocatable_device_code: bool,
    /// From `-nogpulib`.
    pub no_device_library: bool,
    /// Every `--rocm-device-lib-path=`.
    pub library_folders: Vec<String>,
    /// The device libraries when none of `library_folders` is there.
    pub default_library_folder: Option<String>,
    /// From `-nogpuinc`.
    pub no_gpu_header: bool,
    /// From `--hip-headers=`.
    pub hip_headers: Option<HipHeaders>,
    /// Every `--rocm-path=` and `--hip-path=`.
    pub rocm_folders: Vec<String>,
    /// From `-w`.
    pub no_warnings: bool,
    /// From `--no-reuse`.
    pub no_reuse: bool,
    /// From `--for-checks`.
    pub for_checks: bool,
    /// From `--backend=`.
    pub backend: Backend,
    /// From `--trace-backend`.
    pub traces_backend: bool,
    /// Whether bitcode is written so that LLVM 19 can read it too.
    pub bitcode_for_llvm_19: bool,
}

/// The headers that HIP source gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HipHeaders {
    /// Ours, for device code alone, which need nothing of the machine.
    Light,
    /// AMD's, with the host's C and C++ headers.
    Full,
    /// The device's part of AMD's, as hiprtc has them, with the light C and C++ libraries.
    Hiprtc,
}

impl FromStr for HipHeaders {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "light" => Ok(Self::Light),
            "full" => Ok(Self::Full),
            "hiprtc" => Ok(Self::Hiprtc),
            _ => Err(format!("unknown set of HIP headers '{name}'; use light, full or hiprtc")),
        }
    }
}

/// A value, and the flag that gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FromFlag<T> {
    /// The value.
    pub value: T,
    /// The flag as it was written, for messages.
    pub flag: String,
}

/// What the flags ask a build to make.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OutputFlags {
    /// The earliest of `-E`, `-fsyntax-only`, `-S` and `-c`.
    pub last_step: Option<FromFlag<LastStep>>,
    /// From `-emit-llvm`.
    pub emit_llvm: bool,
    /// From `--offload-compress`.
    pub compress: bool,
    /// `-M` or `-MM`, which ask for a Make rule in place of the output.
    pub rule_only: Option<String>,
    /// The flags that ask for a file to be written, such as `-o` and `-MD`.
    pub file_flags: Vec<String>,
}

impl OutputFlags {
    /// Whether the build ends with this step.
    pub fn stops_after(&self, step: LastStep) -> bool {
        self.last_step.as_ref().is_some_and(|last| last.value == step)
    }
}

impl ClangFlags {
    /// Parses `words`, in which any `@file` has been expanded. `resolve` says which GPUs a name stands for.
    pub fn parse(
        words: &[String],
        resolve: impl Fn(&str) -> Result<Vec<Target>, String>,
    ) -> Result<Self, String> {
        check_values(words)?;
        let mut parsed = Self { gpus: gpus(words, resolve)?, ..Self::default() };
        // Only the last of each is checked, as in Clang.
        let (mut language, mut version) = (None, None);
        for flag in flags(words) {
            match Meaning::of(flag) {
                Meaning::StopAfter(step) => {
                    if parsed.output.last_step.as_ref().is_none_or(|last| step < last.value) {
                        parsed.output.last_step = Some(from(flag, step));
                    }
                }
                Meaning::EmitLlvm => parsed.output.emit_llvm = true,
                Meaning::Compress(is_on) => parsed.output.compress = is_on,
                Meaning::Dependencies(DependencyFlag::RuleOnly) => {
                    parsed.output.rule_only = Some(flag.to_string());
                }
                Meaning::OutputFile(_)
                | Meaning::Dependencies(DependencyFlag::RuleToo | DependencyFlag::RuleTooIn(_)) => {
                    parsed.output.file_flags.push(flag.to_string());
                }
                Meaning::Dependencies(_) | Meaning::Cpu(_) | Meaning::AddGpus(_) | Meaning::RemoveGpus(_) => {
                }
                Meaning::Language(name) => language = Some(name),
                Meaning::Triple(triple) => parsed.triples.push(from(flag, triple.into())),
                Meaning::Version(number) => version = Some((flag, number)),
                Meaning::DefaultVersion(number) => parsed.default_version = number.parse()?,
                Meaning::WaveSize(size) => parsed.wave_size = Some(from(flag, size)),
                Meaning::DefaultLibraryFolder(folder) => parsed.default_library_folder = Some(folder.into()),
                Meaning::HipHeaders(name) => parsed.hip_headers = Some(name.parse()?),
                Meaning::RocmFolder(folder) => parsed.rocm_folders.push(folder.into()),
                Meaning::NoReuse => parsed.no_reuse = true,
                Meaning::ForChecks => parsed.for_checks = true,
                Meaning::Backend(name) => {
                    parsed.backend = name.parse().map_err(|error| format!("--backend: {error}"))?;
                }
                Meaning::TraceBackend => parsed.traces_backend = true,
                Meaning::BitcodeForLlvm19 => parsed.bitcode_for_llvm_19 = true,
                meaning => parsed.pass_on(flag, meaning),
            }
        }
        if let Some(name) = language {
            parsed.language = Language::of_flag(name)?;
        }
        if let Some((flag, number)) = version {
            parsed.version = Some(from(flag, number.parse()?));
        }
        Ok(parsed)
    }

    /// Keeps a flag for Clang's driver, and notes what it means to us as well.
    fn pass_on(&mut self, flag: Flag<'_>, meaning: Meaning<'_>) {
        self.words.extend(flag.words().map(String::from));
        match meaning {
            Meaning::Optimize(level) => self.level = Some(level),
            Meaning::RelocatableDeviceCode(is_on) => self.relocatable_device_code = is_on,
            Meaning::DeviceLibrary(is_on) => self.no_device_library = !is_on,
            Meaning::LibraryFolder(folder) => self.library_folders.push(folder.into()),
            Meaning::GpuHeader(is_on) => self.no_gpu_header = !is_on,
            Meaning::NoWarnings => self.no_warnings = true,
            _ => {}
        }
    }

    /// The words that Clang's driver and the linker are still to read.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// [`Self::words`], as flags.
    pub fn iter(&self) -> impl Iterator<Item = Flag<'_>> {
        flags(&self.words)
    }

    /// The GPUs that the flags name.
    pub fn targets(&self) -> Vec<Target> {
        self.gpus.iter().map(|gpu| gpu.value).collect()
    }
}

fn from<T>(flag: Flag<'_>, value: T) -> FromFlag<T> {
    FromFlag { value, flag: flag.to_string() }
}

fn gpus(
    words: &[String],
    resolve: impl Fn(&str) -> Result<Vec<Target>, String>,
) -> Result<Vec<FromFlag<Target>>, String> {
    let resolve_list = |list: &str| -> Result<Vec<Target>, String> {
        let mut targets = Vec::new();
        for name in list.split(',') {
            targets.extend(resolve(name)?);
        }
        Ok(targets)
    };
    let last_cpu = flags(words).filter(|flag| matches!(Meaning::of(*flag), Meaning::Cpu(_))).last();
    let mut gpus: Vec<FromFlag<Target>> = Vec::new();
    for flag in flags(words) {
        match Meaning::of(flag) {
            Meaning::Cpu(_) if Some(flag) != last_cpu => {}
            Meaning::Cpu(list) | Meaning::AddGpus(list) => {
                for target in resolve_list(list)? {
                    if !gpus.iter().any(|gpu| gpu.value == target) {
                        gpus.push(from(flag, target));
                    }
                }
            }
            Meaning::RemoveGpus("all") => gpus.clear(),
            Meaning::RemoveGpus(list) => {
                let removed = resolve_list(list)?;
                gpus.retain(|gpu| !removed.contains(&gpu.value));
            }
            _ => {}
        }
    }
    Ok(gpus)
}

/// `words`, less the flags that the caller acts on itself.
pub fn without(words: &[String], is_left_out: impl Fn(Meaning<'_>) -> bool) -> Vec<String> {
    let kept = flags(words).filter(|flag| !is_left_out(Meaning::of(*flag)));
    kept.flat_map(Flag::words).map(String::from).collect()
}

/// The words for HIP source, in which `-Xarch_device FLAG` and `-Xarch_TARGET FLAG` are just `FLAG`.
/// Clang's driver knows that too, but we read some flags before it runs.
pub fn for_hip(words: &[String], target: Option<Target>) -> Vec<String> {
    let is_ours = |gpu: &str| gpu == "device" || target.is_some_and(|target| target.to_string() == gpu);
    let mut unwrapped = Vec::new();
    for flag in flags(words) {
        if flag.word.strip_prefix("-Xarch_").is_some_and(is_ours)
            && let Some(inner) = flag.next
            && inner.starts_with('-')
            && !takes_a_value(inner)
            // The driver refuses to give these to one GPU only.
            && !Meaning::of(Flag { word: inner, next: None }).is_about_output()
        {
            unwrapped.push(inner.into());
        } else {
            unwrapped.extend(flag.words().map(String::from));
        }
    }
    unwrapped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<ClangFlags, String> {
        let words: Vec<_> = line.split(' ').map(String::from).collect();
        ClangFlags::parse(&words, |name| name.parse().map(|target| vec![target]).map_err(|_| name.into()))
    }

    #[test]
    fn the_earliest_step_wins() {
        for (line, step) in [
            ("-c -S", LastStep::Compile),
            ("--assemble --compile", LastStep::Compile),
            ("-S -E -fsyntax-only", LastStep::Preprocess),
            ("-c -D -S -Xclang -E -o -S", LastStep::Assemble),
        ] {
            assert!(parse(line).unwrap().output.stops_after(step), "{line}");
        }
    }

    #[test]
    fn offload_archs_add_up_and_the_last_cpu_wins() {
        for (line, expected) in [
            ("--offload-arch=gfx90a,gfx942 --cuda-gpu-arch=gfx90a", "gfx90a gfx942"),
            ("-mcpu=gfx90a -mcpu=unknown -mcpu=gfx942", "gfx942"),
            ("--offload-arch=gfx90a,gfx942 --no-offload-arch=gfx90a", "gfx942"),
            ("--offload-arch=gfx90a --no-cuda-gpu-arch=all --offload-arch=gfx1100", "gfx1100"),
            ("-I --offload-arch=gfx90a", ""),
        ] {
            let names: Vec<_> = parse(line).unwrap().targets().iter().map(Target::to_string).collect();
            assert_eq!(names.join(" "), expected, "{line}");
        }
    }

    #[test]
    fn each_spelling_of_a_level_is_known() {
        use OptLevel::*;
        for (line, level) in [
            ("-O3 -O0", O0),
            ("-O", O1),
            ("-Og", O1),
            ("--optimize", O1),
            ("--optimize=2 -ObjC", O2),
            ("-O02", O2),
            ("-O4", O3),
            ("-Ofast", O3),
            ("-Os", Os),
            ("-Oz -mllvm -O1", Oz),
        ] {
            assert_eq!(parse(line).unwrap().level, Some(level), "{line}");
        }
    }

    #[test]
    fn only_the_last_language_and_version_count() {
        let parsed = parse("-x fortran -xhip -mcode-object-version=3 -mcode-object-version=6").unwrap();
        assert_eq!(parsed.language, Some(Language::Hip));
        assert_eq!(parsed.version.unwrap().value, CodeObjectVersion::V6);
        assert_eq!(parse("-x hip --language none").unwrap().language, None);
    }

    #[test]
    fn the_driver_gets_only_what_is_not_settled() {
        let line = "-c -O2 -o k.o -MD -MF k.d -mcpu=gfx90a -x cl -D -S -object-file-name=k --no-reuse";
        assert_eq!(parse(line).unwrap().words(), ["-O2", "-D", "-S", "-object-file-name=k"]);
    }
}
