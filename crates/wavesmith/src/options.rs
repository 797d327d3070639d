//! Reads a build's flags, and settles what they leave to the build: its output, languages and device libraries.

use crate::{Build, Emit, Input, backend::default_backend, input::Kind, native};
use std::{env, ffi::OsString, path::Path};
use wavesmith_job::{
    AtPath, Diagnostic, Found, Language, Lookup, Place, SealedDisk,
    options::{
        BACKEND_FLAG, Backend, ClangFlags, IF_LLVM_FLAG, LastStep, Meaning, NO_REUSE_FLAG, flags, for_hip,
    },
    response_file,
};

/// Flags that older Clangs took and Clang 22 rejects. Each chose between ways of which only one is left.
const RETIRED: &[&str] = &[
    "-enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang",
    "-fallow-half-arguments-and-returns",
    "-fconcepts",
    "-fconcepts-ts",
    "-fcoroutines-ts",
    "-fdouble-square-bracket-attributes",
    "-fexperimental-new-pass-manager",
    "-flegacy-pass-manager",
    "-fmodules-ts",
    "-fno-concept-satisfaction-caching",
    "-fno-coroutines-ts",
    "-fno-double-square-bracket-attributes",
    "-fno-experimental-new-pass-manager",
    "-fno-legacy-pass-manager",
    "-fno-relaxed-template-template-args",
    "-fno-reroll-loops",
    "-frelaxed-template-template-args",
    "-freroll-loops",
    "-no-opaque-pointers",
    "-opaque-pointers",
];

/// The words of the build's flags, with each `@file` read and without retired flags.
/// Those files are added to `lookups`, and warnings to `diagnostics`.
pub fn words(
    build: &Build,
    working_dir: &Path,
    lookups: &mut Vec<Lookup>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<String>, String> {
    let mut read = |name: &str| {
        let contents = read_file(build, working_dir, name);
        let found = contents.as_ref().map_or(Found::Nothing, |bytes| Found::File(blake3::hash(bytes).into()));
        lookups.push(Lookup { path: name.into(), found });
        contents
    };
    let expanded = response_file::expand_all(&build.options, &mut read)?;

    let mut words = Vec::new();
    if env::var_os("WAVESMITH_REUSE").is_some_and(|value| value == "0") {
        words.push(NO_REUSE_FLAG.into());
    }
    // It comes first, so that the build's own choice wins.
    if build.default_backend_name().is_some() {
        words.push(format!("{BACKEND_FLAG}{}", default_backend()?));
    }
    for flag in flags(&expanded) {
        let name = flag.value_of("-Xclang=").unwrap_or(flag.word);
        if !RETIRED.contains(&name) {
            words.extend(flag.words().map(String::from));
        } else if !flags(&expanded).any(|flag| Meaning::of(flag) == Meaning::NoWarnings) {
            diagnostics.push(Diagnostic::warning(format!("{name} is ignored, since Clang no longer has it")));
        }
    }
    Ok(with_conditions_settled(words, build))
}

/// Drops each [`IF_LLVM_FLAG`], or puts its flag in its place.
fn with_conditions_settled(words: Vec<String>, build: &Build) -> Vec<String> {
    if !words.iter().any(|word| word.starts_with(IF_LLVM_FLAG)) {
        return words;
    }
    // Flags that cannot be parsed are reported later.
    let is_llvm = parse(&for_hip(&words, build.target)).is_ok_and(|flags| flags.backend == Backend::Llvm);
    let mut settled = Vec::new();
    for flag in flags(&words) {
        match flag.word.strip_prefix(IF_LLVM_FLAG) {
            Some(inner) if is_llvm => settled.push(inner.into()),
            Some(_) => {}
            None => settled.extend(flag.words().map(String::from)),
        }
    }
    settled
}

/// Parses what [`words`] gave.
pub fn parse(words: &[String]) -> Result<ClangFlags, String> {
    ClangFlags::parse(words, native::resolve)
}

/// The build's flags, for a caller that reports no warnings about them.
pub fn of_build(build: &Build) -> Result<ClangFlags, String> {
    let working_dir = Path::new(build.working_dir.as_deref().unwrap_or(".".as_ref()));
    parse(&words(build, working_dir, &mut Vec::new(), &mut Vec::new())?)
}

fn read_file(build: &Build, working_dir: &Path, name: &str) -> Result<Vec<u8>, String> {
    let found = match &build.sealed_disk {
        Some(files) => {
            SealedDisk::default().find(files, name.as_ref()).and_then(|(_, bytes)| bytes).map(Vec::from)
        }
        None => match AtPath::read(&working_dir.join(name)) {
            AtPath::File(_, bytes) => Some(bytes),
            _ => None,
        },
    };
    found.ok_or_else(|| "there is no such file that can be read".into())
}

/// What the build makes: what it has chosen, or else what its flags ask for. `None` if it only checks its inputs.
/// No flag for the output is dropped without a word.
pub fn emit(
    build: &Build,
    flags: &ClangFlags,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<Emit>, String> {
    let output = &flags.output;
    let mut ignore = |flag: &str, reason: &str| {
        if !flags.no_warnings {
            diagnostics.push(Diagnostic::warning(format!("{flag} is ignored, since {reason}")));
        }
    };
    if let Some(flag) = &output.rule_only {
        return Err(format!("{flag} asks for a Make rule, which only `wavesmith build` writes"));
    }
    for flag in &output.file_flags {
        ignore(flag, "only `wavesmith build` writes the files that flags name");
    }
    let only_checks = output.stops_after(LastStep::Check);
    let Some(chosen) = build.emit else {
        return Ok((!only_checks).then(|| Emit::Executable.changed_by(output)));
    };

    let asked = chosen.changed_by(output);
    if asked != chosen || (only_checks && chosen != Emit::Preprocessed) {
        let step = output.last_step.as_ref().map(|step| step.flag.as_str());
        let written: Vec<_> = step.into_iter().chain(output.emit_llvm.then_some("-emit-llvm")).collect();
        let (written, reason) = (written.join(" "), format!("this build makes {}", chosen.description()));
        // Command lines that are copied from a Makefile have `-c`, and the code is the same without it.
        if chosen == Emit::Executable && !matches!(asked, Emit::Executable | Emit::Object) {
            return Err(format!("{written} asks for {}, but {reason}", asked.description()));
        }
        ignore(&written, &reason);
    }
    Ok(Some(chosen))
}

/// What `input` is, given the flags' `-x`. That is for source, so objects, IR and assembly can be linked with it.
pub fn kind_of(input: &Input, flags: &ClangFlags) -> Result<Kind, Box<Diagnostic>> {
    let Some(named) = flags.language else { return input.kind() };
    match input.kind() {
        Ok(kind @ (Kind::Object | Kind::Source(Language::LlvmIr))) => Ok(kind),
        Ok(kind @ Kind::Source(Language::Assembly)) if input.kind.is_some() || !named.is_assembly() => {
            Ok(kind)
        }
        Ok(Kind::Source(own)) if input.kind.is_some() && own != named => {
            let (named, own) = (named.clang_name(), own.clang_name());
            let message =
                format!("-x {named} is among the flags, but this input's language is given as {own}");
            Err(Diagnostic::error(message).at(Place::file(&input.name)).into())
        }
        _ => Ok(Kind::Source(named)),
    }
}

/// The folder of device libraries: the build's own, the first that Clang's flags name and that is there, or the
/// environment's. hipcc's command lines name ROCm's folder, whether or not this machine has it.
/// The folders that are tried are added to `lookups`.
pub fn device_libs(
    build: &Build,
    flags: &ClangFlags,
    working_dir: &Path,
    lookups: &mut Vec<Lookup>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<OsString> {
    let named = &flags.library_folders;
    let default = build.chosen_device_libs().or(flags.default_library_folder.as_ref().map(OsString::from));
    if named.is_empty() || build.device_libs.is_some() || flags.no_device_library {
        return default;
    }
    for folder in named {
        let is_there = match &build.sealed_disk {
            Some(files) => matches!(SealedDisk::default().find(files, folder.as_ref()), Some((_, None))),
            None => working_dir.join(folder).is_dir(),
        };
        lookups.push(Lookup {
            path: folder.into(),
            found: if is_there { Found::Folder } else { Found::Nothing },
        });
        if is_there {
            return Some(folder.into());
        }
    }
    if !flags.no_warnings {
        let folders = named.join(" or ");
        diagnostics.push(Diagnostic::warning(format!(
            "there is no folder {folders}, so the usual device libraries are used"
        )));
    }
    default
}
