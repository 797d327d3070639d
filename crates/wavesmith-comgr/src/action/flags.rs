//! Reads a caller's options: what steers the action itself, what only AMD's fork of Clang knows, and the rest.

use wavesmith::{Emit, Language, Setting, Target};
use wavesmith_job::options::{Flag, flags};

/// Flags that change nothing here: those of AMD's fork, and those that locate what is built in.
const IGNORED: &[&str] = &[
    "--amdgpu-arch-tool=",
    "--hip-device-lib-path=",
    "--hip-device-lib=",
    "--hip-path=",
    "--rocm-device-lib-path=",
    "--rocm-path=",
    "-cl-no-stdinc",
    "-famd-opt",
    "-fno-amd-opt",
    "-gheterogeneous-dwarf",
    "-gno-heterogeneous-dwarf",
    "-parallel-jobs=",
];

/// `-mllvm` options of AMD's fork, or of older LLVMs.
const IGNORED_BY_LLVM: &[&str] =
    &["amdgpu-coerce-illegal-types", "amdgpu-spill-cfi-saved-regs", "relink-builtin-bitcode-postop"];

#[derive(Default)]
pub struct Flags {
    /// What goes on to the compiler.
    pub words: Vec<String>,
    /// From `-x`.
    pub language: Option<Language>,
    /// From `-nogpulib`.
    pub no_libraries: bool,
    preprocess: bool,
    text: bool,
    ir: bool,
    xnack: Option<Setting>,
    sramecc: Option<Setting>,
}

impl Flags {
    pub fn read(words: &[String]) -> Result<Self, String> {
        let mut read = Self::default();
        flags(words).try_for_each(|flag| read.take(flag))?;
        Ok(read)
    }

    fn take(&mut self, flag: Flag<'_>) -> Result<(), String> {
        let llvm_name =
            flag.value_of("-mllvm=").and_then(|option| option.trim_start_matches('-').split('=').next());
        match flag.word {
            "-c" | "-o" => {}
            "-E" => self.preprocess = true,
            "-S" => self.text = true,
            "-emit-llvm" => self.ir = true,
            "-nogpulib" | "--no-offloadlib" => self.no_libraries = true,
            "-mxnack" => self.xnack = Some(Setting::On),
            "-mno-xnack" => self.xnack = Some(Setting::Off),
            "-msram-ecc" | "-msramecc" => self.sramecc = Some(Setting::On),
            "-mno-sram-ecc" | "-mno-sramecc" => self.sramecc = Some(Setting::Off),
            word if IGNORED.iter().any(|ignored| word.starts_with(ignored)) => {}
            _ if llvm_name.is_some_and(|name| IGNORED_BY_LLVM.contains(&name)) => {}
            _ => match (flag.value_of("-x"), flag.value_of("--amdgpu-target=")) {
                (Some(language), _) => self.language = Some(language.parse()?),
                (_, Some(target)) => self.words.push(format!("--offload-arch={target}")),
                _ => self.words.extend(flag.words().map(String::from)),
            },
        }
        Ok(())
    }

    /// The ISA's own settings come first: these flags only fill in what it leaves open.
    pub fn refine(&self, target: Target) -> Target {
        let fill = |own, flag: Option<Setting>| flag.filter(|_| own == Setting::Any).unwrap_or(own);
        Target::new(
            target.processor(),
            fill(target.sramecc(), self.sramecc),
            fill(target.xnack(), self.xnack),
        )
    }

    /// What an action makes once `-E`, `-S` and `-emit-llvm` have had their say.
    pub fn emit(&self, own: Emit) -> Emit {
        match (self.ir || own == Emit::Bitcode, self.text || own == Emit::Assembly) {
            _ if self.preprocess || own == Emit::Preprocessed => Emit::Preprocessed,
            (true, true) => Emit::LlvmIr,
            (true, false) => Emit::Bitcode,
            (false, true) => Emit::Assembly,
            (false, false) => own,
        }
    }

    /// The last flag that starts in one of these ways.
    pub fn last(&self, starts: &[&str]) -> Option<&str> {
        flags(&self.words)
            .map(|flag| flag.word)
            .filter(|word| starts.iter().any(|start| word.starts_with(start)))
            .last()
    }

    /// Takes out every `--offload-arch`.
    pub fn take_architectures(&mut self) -> Vec<String> {
        const FLAG: &str = "--offload-arch=";
        let taken: Vec<_> = self.words.extract_if(.., |word| word.starts_with(FLAG)).collect();
        taken.iter().flat_map(|word| word[FLAG.len()..].split(',')).map(String::from).collect()
    }
}
