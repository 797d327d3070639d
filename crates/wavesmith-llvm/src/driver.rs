//! Turns a job's flags into the front end's, by way of Clang's driver so that they mean what they mean to Clang.

use crate::{
    ffi::{self, Callback, FileQuery, Slice, SliceList},
    files::{BUILT_IN, Files, MEMORY},
    headers,
    invocation::Invocation,
    prologue::{self, Directive},
    refusals,
    report::{Failed, Report, Step},
    settings::Platform,
};
use std::{collections::HashMap, rc::Rc};
use wavesmith_job::{
    Diagnostic, Job, Language, PrintfKind, Side,
    options::{Flag, HipHeaders, Meaning},
};
use wavesmith_target::{TRIPLE, WaveSize};

/// Remembers the driver's answers, since a JIT gives the same flags again and again.
#[derive(Default)]
pub struct Driver {
    answers: HashMap<Vec<String>, Rc<Answer>>,
}

struct Answer {
    /// All but those that `prologue` stands for.
    cc1: Option<Vec<String>>,
    prologue: Vec<Directive>,
    /// About those that we refuse or ignore on the device's side.
    objections: Vec<Diagnostic>,
    diagnostics: Vec<Diagnostic>,
    /// Whether it depends on a file that a flag names.
    read_files: bool,
}

/// GCC's flag. Clang would only warn of it, so we act on it ourselves.
pub const WHOLE_PROGRAM: &str = "-fwhole-program";

const MOST_ANSWERS: usize = 256;
const PLACEHOLDER: &str = "input";
/// With a number, this macro stands for a run of `-D` and `-U`, so that one answer serves for all their values.
const STAND_IN: &str = "__wavesmith_macros_";

impl Driver {
    pub fn invocation(
        &mut self,
        job: &Job,
        platform: &Platform,
        language: Language,
        files: &Files<'_>,
        report: &Report,
    ) -> Step<Invocation> {
        let own = own_flags(job, language, report)?;
        // A flag that records the command line needs the real one.
        let is_recorded =
            own.iter().any(|flag| flag.word.starts_with("-frecord-") || flag.word.starts_with("-grecord-"));
        let (words, macro_runs) = if is_recorded || job.flags.no_reuse {
            (own.iter().flat_map(|flag| flag.words()).map(String::from).collect(), Vec::new())
        } else {
            with_stand_ins(&own)
        };
        let input = ["-x", language.clang_name(), PLACEHOLDER].map(String::from);
        let answer =
            self.answer([&default_flags(job, platform, language), &words, &input[..]].concat(), files);
        for diagnostic in &answer.diagnostics {
            report.add(diagnostic.clone());
        }
        let cc1 = answer.cc1.clone().ok_or(Failed)?;
        if own.iter().any(|flag| flag.value_of("-fsanitize=").is_some_and(|kinds| kinds.contains("address")))
        {
            let warning =
                Diagnostic::warning("Wavesmith has no AddressSanitizer, so the code is not instrumented");
            report.add(warning.with_note("`wavesmith run` checks every access"));
        }

        let prologue = without_stand_ins(answer.prologue.clone(), &macro_runs);
        let mut invocation =
            Invocation { language, cc1, prologue, headers: HipHeaders::Light, precompiled: None };
        for objection in &answer.objections {
            report.add(objection.clone());
        }
        if answer.objections.iter().any(Diagnostic::is_error) {
            return Err(Failed);
        }
        refusals::check_platform(&invocation, platform, report)?;
        invocation.prologue.splice(..0, runtime_macros(&invocation, platform));
        if language != Language::Assembly {
            headers::add(&mut invocation, job, files, report)?;
        }
        Ok(invocation)
    }

    /// The same for a job on the host's side.
    pub fn host_invocation(
        &mut self,
        job: &Job,
        language: Language,
        files: &Files<'_>,
        report: &Report,
    ) -> Step<Invocation> {
        let mut words = host_flags(job, language);
        words.extend(own_flags(job, language, report)?.into_iter().flat_map(Flag::words).map(String::from));
        words.extend(["-x", language.clang_name(), PLACEHOLDER].map(String::from));
        let answer = self.answer(words, files);
        for diagnostic in &answer.diagnostics {
            report.add(diagnostic.clone());
        }
        let cc1 = answer.cc1.clone().ok_or(Failed)?;
        let prologue = answer.prologue.clone();
        let mut invocation =
            Invocation { language, cc1, prologue, headers: HipHeaders::Full, precompiled: None };
        refusals::check_for_host(&invocation, report)?;
        if language == Language::Hip {
            // Older compilers gave the host this size, whatever the GPU.
            invocation.prologue.splice(..0, unless_defined(wave_size_macros(64), &invocation));
        }
        headers::add(&mut invocation, job, files, report)?;
        Ok(invocation)
    }

    fn answer(&mut self, command_line: Vec<String>, files: &Files<'_>) -> Rc<Answer> {
        if let Some(known) = self.answers.get(&command_line) {
            return Rc::clone(known);
        }
        if self.answers.len() >= MOST_ANSWERS {
            self.answers.clear();
        }
        let answer = Rc::new(ask(&command_line, files));
        if !answer.read_files {
            self.answers.insert(command_line, Rc::clone(&answer));
        }
        answer
    }
}

fn ask(command_line: &[String], files: &Files<'_>) -> Answer {
    let report = Report::default();
    let (mut words, mut read_files) = (Vec::new(), false);
    let answered = SliceList::with(command_line, |list| {
        // The driver sees only what flags such as -fsanitize-ignorelist= name, and so cannot pick up this machine's
        // GCC, ROCm or configuration files.
        let is_named = |path: &str| {
            let names = |(flag, value): (&str, &str)| flag.starts_with("-f") && value == path && path != ".";
            command_line.iter().filter_map(|word| word.split_once('=')).any(names)
        };
        let mut answer = files.answerer();
        let mut look = |query: &mut FileQuery<'_>| {
            if is_named(&query.path.text()) {
                read_files = true;
                answer(query);
            }
        };
        let mut push = |word: &mut Slice<'_>| words.push(word.text().into_owned());
        ffi::wavesmith_driver(
            list,
            Callback::new(&mut look),
            Callback::new(&mut report.forwarder()),
            Callback::new(&mut push),
        )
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
    let mut cc1: Vec<_> = words.into_iter().skip(1).collect();
    let (prologue, objections) = (prologue::extract(&mut cc1), Report::default());
    let _ = refusals::check(&cc1, &objections);
    Answer {
        objections: objections.into_diagnostics(),
        cc1: output.map(|_| cc1),
        prologue,
        diagnostics: report.into_diagnostics(),
        read_files,
    }
}

/// What comes before the job's own flags on both sides. They may undo it.
fn shared_flags(job: &Job, language: Language) -> Vec<String> {
    let mut words: Vec<String> =
        ["clang", "-O3", "-nogpulib", "-nostdinc", "-fdebug-compilation-dir=."].map(String::from).into();
    let mut add = |word: &str| words.push(word.into());
    add(&format!("-resource-dir={BUILT_IN}/clang"));
    add(&format!("-ffile-prefix-map={MEMORY}/="));
    add(&format!("-I{MEMORY}"));
    // Runtimes pass one set of flags to every step.
    add("-Wno-unused-command-line-argument");
    if job.flags.for_checks {
        add("-g");
    }
    if language == Language::Hip {
        add("-nogpuinc");
        add("-fuse-cuid=none");
        // Given hiprtc's `--hip-version`, the driver would put Clang's wrappers for a host's C++ library first.
        add("-nohipwrapperinc");
    }
    words
}

fn host_flags(job: &Job, language: Language) -> Vec<String> {
    let mut words = shared_flags(job, language);
    words.push("-c".into());
    // Without this, HIP's headers do not know which vendor plain C and C++ are for.
    words.push(
        if language == Language::Hip { "--offload-host-only" } else { "-D__HIP_PLATFORM_AMD__=1" }.into(),
    );
    words
}

/// What comes before the job's own flags on the device's side.
fn default_flags(job: &Job, platform: &Platform, language: Language) -> Vec<String> {
    let mut words = shared_flags(job, language);
    let mut add = |word: &str| words.push(word.into());
    add(&format!("-mcode-object-version={}", platform.version));
    add(if language == Language::AssemblyWithCpp { "-E" } else { "-c" });
    if job.flags.for_checks {
        // In registers or in LDS, a private array has no bounds that a check could see.
        for word in ["-Xclang", "-target-feature", "-Xclang", "-promote-alloca"] {
            add(word);
        }
    }
    if language == Language::Hip {
        for word in ["--offload-device-only", "--no-gpu-bundle-output", "-emit-llvm"] {
            add(word);
        }
        if let Some(target) = platform.target {
            add(&format!("--offload-arch={target}"));
        }
        match job.printf {
            Some(PrintfKind::Buffered) => add("-mprintf-kind=buffered"),
            Some(_) => add("-mprintf-kind=hostcall"),
            None => {}
        }
    } else {
        add(&format!("--target={TRIPLE}"));
        if let Some(target) = platform.target {
            add(&format!("-mcpu={target}"));
        }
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
        for word in ["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-c++-static-destructors"]
        {
            add(word);
        }
    }
    words
}

/// The job's flags that go to the driver for this language.
fn own_flags<'j>(job: &'j Job, language: Language, report: &Report) -> Step<Vec<Flag<'j>>> {
    let mixed = job.side == Side::Host
        || job
            .sources
            .iter()
            .any(|source| source.language != language && source.language != Language::LlvmIr);
    let mut own = Vec::new();
    for flag in job.flags.iter() {
        if !flag.word.starts_with('-') {
            // comgr lets such a word pass, so runtimes may send one.
            report.add(Diagnostic::warning(format!("'{}' is not a flag, and is ignored", flag.word)));
        } else if !(is_withheld(flag) || (mixed && is_for_another_language(flag, language))) {
            refusals::check_for_driver(flag, report)?;
            own.push(flag);
        }
    }
    Ok(own)
}

/// Flags with which the driver would write a file, or make a unit's id from chance or from [`PLACEHOLDER`].
fn is_withheld(flag: Flag<'_>) -> bool {
    let starts = ["-fuse-cuid=", "-save-temps", "--save-temps", "-gen-cdb-fragment-path"];
    flag.word == WHOLE_PROGRAM || starts.iter().any(|start| flag.word.starts_with(start))
}

/// The words of `own`, and the runs of macros that they have a [`STAND_IN`] for.
fn with_stand_ins(own: &[Flag<'_>]) -> (Vec<String>, Vec<Vec<Directive>>) {
    let is_macro = |flag: &Flag<'_>| flag.word.starts_with("-D") || flag.word.starts_with("-U");
    let (mut words, mut macro_runs) = (Vec::new(), Vec::new());
    for run in own.chunk_by(|one, next| is_macro(one) == is_macro(next)) {
        let mut run_words: Vec<_> = run.iter().flat_map(|flag| flag.words()).map(String::from).collect();
        if is_macro(&run[0]) {
            words.push(format!("-D{STAND_IN}{}", macro_runs.len()));
            macro_runs.push(prologue::extract(&mut run_words));
        } else {
            words.append(&mut run_words);
        }
    }
    (words, macro_runs)
}

fn without_stand_ins(prologue: Vec<Directive>, macro_runs: &[Vec<Directive>]) -> Vec<Directive> {
    let run_of = |directive: &Directive| {
        macro_runs.get(directive.macro_name()?.strip_prefix(STAND_IN)?.parse::<usize>().ok()?)
    };
    let mut directives = Vec::new();
    for directive in prologue {
        match run_of(&directive) {
            Some(run) => directives.extend_from_slice(run),
            None => directives.push(directive),
        }
    }
    directives
}

/// What runtimes and older compilers define, and kernels therefore expect, unless the job has its own.
fn runtime_macros(invocation: &Invocation, platform: &Platform) -> Vec<Directive> {
    let mut macros = wave_size_macros(platform.wave_size.lanes());
    if invocation.language == Language::OpenCl {
        let standard = invocation.last_joined("-cl-std=").or(invocation.last_joined("-std="));
        let version_3 = standard.is_some_and(|name| name.ends_with("3.0"));
        macros.push(("__OPENCL_VERSION__", if version_3 { 300 } else { 200 }));
        if platform.target.is_none_or(|target| target.processor().has_images()) {
            macros.push(("__IMAGE_SUPPORT__", 1));
        }
    }
    unless_defined(macros, invocation)
}

fn wave_size_macros(lanes: u32) -> Vec<(&'static str, u32)> {
    vec![("__AMDGCN_WAVEFRONT_SIZE", lanes), ("__AMDGCN_WAVEFRONT_SIZE__", lanes)]
}

fn unless_defined(mut macros: Vec<(&str, u32)>, invocation: &Invocation) -> Vec<Directive> {
    macros.retain(|(name, _)| !invocation.prologue.iter().any(|own| own.macro_name() == Some(name)));
    macros.into_iter().map(|(name, value)| Directive::Define(format!("{name}={value}"))).collect()
}

/// In a build of several languages, a flag that names a standard goes to the language that has it.
fn is_for_another_language(flag: Flag<'_>, language: Language) -> bool {
    let Meaning::Standard(standard) = Meaning::of(flag) else { return false };
    match standard.to_lowercase() {
        name if name.starts_with("cl") => language != Language::OpenCl,
        name if name.contains("++") => !matches!(language, Language::Hip | Language::Cpp),
        _ => language != Language::C,
    }
}
