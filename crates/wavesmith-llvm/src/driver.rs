//! Turns a job's flags into the front end's, by way of Clang's driver so that they mean what they mean to Clang.

use crate::{
    ffi::{self, Callback, Slice, SliceList},
    files::{BUILT_IN, MEMORY},
    headers,
    report::{Failed, Report, Step},
    settings::Platform,
};
use std::{collections::HashMap, rc::Rc};
use wavesmith_job::{
    Diagnostic, Job, Language, PrintfKind,
    options::{Flag, flags},
};
use wavesmith_target::{TRIPLE, WaveSize};

/// Remembers the driver's answers, since a JIT gives the same flags again and again.
#[derive(Default)]
pub struct Driver {
    answers: HashMap<Vec<String>, Rc<Answer>>,
}

struct Answer {
    cc1: Option<Vec<String>>,
    diagnostics: Vec<Diagnostic>,
}

/// The front end's flags for one language, short of the input.
#[derive(Clone)]
pub struct Invocation {
    pub language: Language,
    /// All but the job's own `-D` and `-U`.
    pub cc1: Vec<String>,
    /// The job's `-D` and `-U`, each as one word.
    pub macros: Vec<String>,
}

const MOST_ANSWERS: usize = 256;
const PLACEHOLDER: &str = "input";

impl Driver {
    pub fn invocation(
        &mut self,
        job: &Job,
        platform: &Platform,
        language: Language,
        report: &Report,
    ) -> Step<Invocation> {
        let (command_line, macros) = command_line(job, platform, language);
        if self.answers.len() >= MOST_ANSWERS {
            self.answers.clear();
        }
        let answer = self.answers.entry(command_line).or_insert_with_key(|words| Rc::new(ask(words)));
        answer.diagnostics.iter().for_each(|diagnostic| report.add(diagnostic.clone()));
        let mut cc1 = answer.cc1.clone().ok_or(Failed)?;
        if flags(&job.options)
            .any(|flag| flag.value_of("-fsanitize=").is_some_and(|kinds| kinds.contains("address")))
        {
            let warning =
                Diagnostic::warning("Wavesmith has no AddressSanitizer, so the code is not instrumented");
            report.add(warning.with_note("`wavesmith run` checks every access"));
        }
        if language != Language::Assembly {
            cc1.extend(headers::search_flags(language));
        }
        if language == Language::Hip
            && !flags(&job.options)
                .any(|flag| matches!(flag.word, "-nogpuinc" | "-nohipinc" | "--no-offload-inc"))
        {
            let first_include = cc1.iter().position(|word| word == "-include").unwrap_or(cc1.len());
            let forced =
                headers::forced(language).into_iter().flat_map(|header| ["-include".into(), header.into()]);
            cc1.splice(first_include..first_include, forced);
        }
        Ok(Invocation { language, cc1, macros })
    }
}

impl Invocation {
    pub fn has(&self, word: &str) -> bool {
        self.cc1.iter().any(|found| found == word)
    }

    /// The words that follow each `flag`.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.cc1.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }

    /// The rest of the last word that starts with `prefix`.
    pub fn last_joined(&self, prefix: &str) -> Option<&str> {
        self.cc1.iter().rev().find_map(|word| word.strip_prefix(prefix))
    }

    /// The whole command line for the input at `path`.
    pub fn for_input(&self, path: &str, extra: &[String]) -> Vec<String> {
        let file_name = path.rsplit('/').next().unwrap_or(path);
        let input = ["-main-file-name", file_name, "-x", self.language.clang_name(), path].map(String::from);
        [&self.cc1[..], &self.macros, extra, &input].concat()
    }
}

fn ask(command_line: &[String]) -> Answer {
    let report = Report::default();
    let mut words = Vec::new();
    let answered = SliceList::with(command_line, |command_line| {
        let mut push = |word: &mut Slice<'_>| words.push(word.text().into_owned());
        ffi::wavesmith_driver(command_line, Callback::new(&mut report.forwarder()), Callback::new(&mut push))
    });
    let output = words.iter().rposition(|word| word == "-o").filter(|_| answered);
    if output.is_none() && report.check().is_ok() {
        report.add(Diagnostic::error(
            "one of the flags asks Clang for information, and leaves nothing to compile",
        ));
    }
    // What names the input and the output goes: `-cc1`, `-main-file-name NAME` and the closing `-o FILE [-x LANGUAGE] INPUT`.
    words.truncate(output.unwrap_or(0));
    if let Some(at) = words.iter().position(|word| word == "-main-file-name") {
        words.drain(at..at + 2);
    }
    Answer {
        cc1: output.map(|_| words.into_iter().skip(1).collect()),
        diagnostics: report.into_diagnostics(),
    }
}

/// The driver's command line, and the macros that are kept out of it so that its answer can be used again.
fn command_line(job: &Job, platform: &Platform, language: Language) -> (Vec<String>, Vec<String>) {
    let mut words: Vec<String> =
        ["clang", "-O3", "-nogpulib", "-nostdinc", "-fdebug-compilation-dir=."].map(String::from).into();
    let mut add = |word: &str| words.push(word.into());
    add(&format!("-resource-dir={BUILT_IN}/clang"));
    add(&format!("-ffile-prefix-map={MEMORY}/="));
    add(&format!("-I{MEMORY}"));
    add(&format!("-mcode-object-version={}", platform.version));
    add(if language == Language::AssemblyWithCpp { "-E" } else { "-c" });
    if language == Language::Hip {
        ["--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-fuse-cuid=none", "-emit-llvm"]
            .into_iter()
            .for_each(&mut add);
        // Given hiprtc's `--hip-version`, the driver would put Clang's wrappers for a host's C++ library first.
        add("-nohipwrapperinc");
        platform.target.inspect(|target| add(&format!("--offload-arch={target}")));
        job.printf.inspect(|kind| {
            add(if *kind == PrintfKind::Buffered {
                "-mprintf-kind=buffered"
            } else {
                "-mprintf-kind=hostcall"
            })
        });
    } else {
        add(&format!("--target={TRIPLE}"));
        platform.target.inspect(|target| add(&format!("-mcpu={target}")));
    }
    if platform.target.is_some_and(|target| target.processor().default_wave_size() != platform.wave_size) {
        debug_assert_eq!(platform.wave_size, WaveSize::Wave64);
        add("-mwavefrontsize64");
    }
    if language == Language::OpenCl {
        // An error only since Clang 22, and common in working kernels.
        add("-Wno-error=incompatible-pointer-types");
    }
    if matches!(language, Language::C | Language::Cpp) {
        // There is no errno, but this keeps `sin` a call to the library, and `-ffast-math` undoes it.
        add("-fmath-errno");
    }
    if language == Language::Cpp {
        // Each of these would need a run-time library that a GPU lacks.
        ["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-c++-static-destructors"]
            .into_iter()
            .for_each(&mut add);
    }
    // Runtimes pass one set of flags to every step.
    add("-Wno-unused-command-line-argument");

    let mixed =
        job.sources.iter().any(|source| source.language != language && source.language != Language::LlvmIr);
    let mut macros = Vec::new();
    for flag in flags(&job.options)
        .filter(|flag| !(Platform::consumes(*flag) || (mixed && is_for_another_language(*flag, language))))
    {
        match ["-D", "-U"]
            .into_iter()
            .find_map(|kind| Some(format!("{kind}{}", flag.value_of(kind).filter(|name| !name.is_empty())?)))
        {
            Some(definition) => macros.push(definition),
            None if flag.word == "-fsyntax-only"
                || flag.word.starts_with("-save-temps")
                || flag.word.starts_with("--save-temps") => {}
            None => flag.words().for_each(&mut add),
        }
    }
    ["-x", language.clang_name(), PLACEHOLDER].into_iter().for_each(add);
    (words, [runtime_macros(job, platform, language, &macros), macros].concat())
}

/// What runtimes and older compilers define, and kernels therefore expect, unless the job has its own.
fn runtime_macros(job: &Job, platform: &Platform, language: Language, own: &[String]) -> Vec<String> {
    let lanes = platform.wave_size.lanes();
    let mut macros = vec![("__AMDGCN_WAVEFRONT_SIZE", lanes), ("__AMDGCN_WAVEFRONT_SIZE__", lanes)];
    if language == Language::OpenCl {
        let version_3 =
            flags(&job.options).any(|flag| flag.word.contains("std=") && flag.word.ends_with("3.0"));
        macros.push(("__OPENCL_VERSION__", if version_3 { 300 } else { 200 }));
        let version = platform.target.map(|target| target.processor().version());
        let lacks_images =
            version.is_some_and(|version| matches!((version.major, version.minor), (9, 4..) | (12, 5)));
        macros.extend((!lacks_images).then_some(("__IMAGE_SUPPORT__", 1)));
    }
    macros.retain(|(name, _)| !own.iter().any(|word| word[2..].split('=').next() == Some(name)));
    macros.into_iter().map(|(name, value)| format!("-D{name}={value}")).collect()
}

/// In a build of several languages, a flag that names a standard goes to the language that has it.
fn is_for_another_language(flag: Flag<'_>, language: Language) -> bool {
    let Some(standard) = flag.value_of("-std=").or_else(|| flag.value_of("-cl-std=")) else { return false };
    match standard.to_lowercase() {
        name if name.starts_with("cl") => language != Language::OpenCl,
        name if name.contains("++") => !matches!(language, Language::Hip | Language::Cpp),
        _ => language != Language::C,
    }
}
