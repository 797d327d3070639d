//! The link of `-fgpu-rdc`, which makes one fat binary of the device's bitcode in all the objects.

use super::{assembly::Assembly, bitcode_sections, command_line::CommandLine, compile::Compilation};
use crate::failure::Failure;
use std::{
    collections::{BTreeSet, HashSet},
    env,
    path::{Path, PathBuf},
};
use wavesmith::{Build, Emit, Input, Language, Packing, Target};
use wavesmith_job::options::{Meaning, without};
use wavesmith_object::{FileKind, archive::Members, bundle, elf::Elf};

/// Each unit refers to the fat binary and to its handle by names that start so, and end in the unit's id.
const FAT_BINARY: &str = "__hip_fatbin";
const HANDLE: &str = "__hip_gpubin_handle";

/// The device's part of one object.
struct Unit {
    name: String,
    bitcode: Vec<(Target, Vec<u8>)>,
}

/// The relocatable device code in the inputs of a link.
#[derive(Default)]
pub struct DeviceCode {
    units: Vec<Unit>,
    /// The names by which the units refer to the fat binary and its handle.
    wanted: BTreeSet<String>,
    /// The hashes of the objects. A library may be named twice, and is linked once.
    seen: HashSet<blake3::Hash>,
}

impl DeviceCode {
    /// Takes every member of an archive, since one that has only device functions is not referred to by the host.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        let damaged = |error| Failure::input(format!("{name}: {error}"));
        match FileKind::of(bytes) {
            FileKind::Archive | FileKind::ThinArchive => {
                for member in Members::parse(bytes).map_err(damaged)? {
                    let member = member.map_err(damaged)?;
                    if FileKind::of(member.bytes) == FileKind::OtherElf {
                        self.add(&format!("{name}({})", member.name), member.bytes)?;
                    }
                }
                Ok(())
            }
            FileKind::OtherElf => self.add_object(name, &Elf::parse(bytes).map_err(damaged)?),
            _ => Ok(()),
        }
    }

    fn add_object(&mut self, name: &str, object: &Elf<'_>) -> Result<(), Failure> {
        let bitcode =
            bitcode_sections::read(object).map_err(|error| Failure::input(format!("{name}: {error}")))?;
        if bitcode.is_empty() || !object.is_relocatable() || !self.seen.insert(blake3::hash(object.bytes())) {
            return Ok(());
        }
        let symbols = object.symbols().map_err(|error| Failure::input(format!("{name}: {error}")))?;
        let undefined = symbols.iter().filter(|symbol| !symbol.is_defined()).map(|symbol| symbol.name);
        self.wanted.extend(
            undefined
                .filter(|name| name.starts_with(FAT_BINARY) || name.starts_with(HANDLE))
                .map(String::from),
        );
        self.units.push(Unit { name: name.into(), bitcode });
        Ok(())
    }

    /// A host object with the fat binary. `None` if no unit registers one.
    pub fn link(self, compilation: &mut Compilation<'_>) -> Result<Option<Vec<u8>>, Failure> {
        let Some(first) = self.units.first().filter(|_| !self.wanted.is_empty()) else { return Ok(None) };
        let mut targets = compilation.line.flags.targets();
        if targets.is_empty() {
            targets.extend(first.bitcode.iter().map(|(target, _)| *target));
        }
        let mut entries = vec![(bundle::HOST_ID.to_owned(), Vec::new())];
        for target in targets {
            let build = self.build_for(target, compilation.line)?;
            entries.push((
                format!("hipv4-{}", target.isa_name()),
                compilation.take(compilation.compiler.build(&build))?,
            ));
        }
        let mut fat_binary = bundle::write(&entries, bundle::HIP_ALIGNMENT);
        if compilation.packing() == Packing::Compressed {
            fat_binary = bundle::compress(&fat_binary).map_err(Failure::input)?;
        }
        let (text, build) = self.definitions(fat_binary).finish(Build::default());
        let build = build.input(Input::new("fat binary", text).language(Language::C)).for_host();
        compilation.take(compilation.compiler.build(&build)).map(Some)
    }

    fn build_for(&self, target: Target, line: &CommandLine) -> Result<Build, Failure> {
        // This is the whole program, so what the host does not need may go.
        let is_left_out = |meaning: Meaning<'_>| {
            meaning.is_about_output()
                || meaning.is_about_gpus()
                || matches!(meaning, Meaning::RelocatableDeviceCode(_))
        };
        let words = wavesmith_job::options::for_hip(&without(&line.words, is_left_out), Some(target));
        // The rest are for the host, or have done their work on the source.
        let is_for_code = |word: &str| {
            [
                "-O",
                "-R",
                "-Xoffload-linker",
                "-mllvm",
                "--backend",
                "--for-checks",
                "--trace-backend",
                "--rocm-device-lib",
                "-nogpulib",
            ]
            .iter()
            .any(|start| word.starts_with(start))
                || word == "-w"
        };
        let for_code = wavesmith_job::options::flags(&words).filter(|flag| is_for_code(flag.word));
        let mut build = Build::new(target)
            .options(for_code.flat_map(|flag| flag.words()))
            .options(["-fwhole-program"])
            .emit(Emit::Executable);
        for Unit { name, bitcode } in &self.units {
            let exact = bitcode.iter().find(|(own, _)| *own == target);
            let Some((_, bytes)) =
                exact.or_else(|| bitcode.iter().find(|(own, _)| own.mismatches(target).is_empty()))
            else {
                let has: Vec<_> = bitcode.iter().map(|(own, _)| own.to_string()).collect();
                return Err(Failure::input(format!(
                    "{name} has device code for {}, but none for {target}",
                    has.join(", ")
                )));
            };
            build = build.input(Input::new(name, &**bytes).language(Language::LlvmIr));
        }
        Ok(build)
    }

    /// All units share one handle, so the first of them to start registers the fat binary.
    fn definitions(&self, fat_binary: Vec<u8>) -> Assembly {
        let mut assembly = Assembly::default();
        let start = |assembly: &mut Assembly, section: &str, alignment: usize, prefix: &str| {
            assembly.line(format!(".pushsection {section},@progbits"));
            assembly.line(format!(".balign {alignment}"));
            for name in self.wanted.iter().filter(|name| name.starts_with(prefix)) {
                for line in [
                    format!(".globl {name}"),
                    format!(".protected {name}"),
                    format!(".type {name},@object"),
                    format!("{name}:"),
                ] {
                    assembly.line(line);
                }
            }
        };
        start(&mut assembly, ".hip_gpubin_handle,\"aw\"", 8, HANDLE);
        assembly.line(".zero 8");
        assembly.line(".popsection");
        start(&mut assembly, ".hip_fatbin,\"a\"", bundle::HIP_ALIGNMENT, FAT_BINARY);
        assembly.bytes(fat_binary);
        assembly.line(".popsection");
        assembly
    }
}

/// The static libraries that the line's `-l` and `-Wl,` lead to. The system's own folders are not searched.
pub fn named_archives(line: &CommandLine) -> Vec<PathBuf> {
    let mut words = Vec::new();
    for flag in line.linker_flags() {
        match flag.value_of("-Wl,").or(flag.value_of("-Xlinker")) {
            Some(list) => words.extend(list.split(',').map(String::from)),
            None => words.push(flag.words().collect()),
        }
    }
    let mut folders: Vec<PathBuf> =
        words.iter().filter_map(|word| word.strip_prefix("-L")).map(PathBuf::from).collect();
    folders.extend(env::var_os("LIBRARY_PATH").iter().flat_map(env::split_paths));
    let (mut archives, mut is_static) = (Vec::new(), words.iter().any(|word| word == "-static"));
    for word in &words {
        let names = match word.strip_prefix("-l") {
            Some(name) if name.starts_with(':') => vec![name[1..].to_owned()],
            Some(name) if is_static => vec![format!("lib{name}.a")],
            Some(name) => vec![format!("lib{name}.so"), format!("lib{name}.a")],
            None => {
                is_static = word == "-Bstatic" || (is_static && word != "-Bdynamic");
                archives.extend(Some(PathBuf::from(word)).filter(|path| is_archive(path) && path.is_file()));
                continue;
            }
        };
        let mut paths = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        archives.extend(paths.find(|path| path.is_file()).filter(|path| is_archive(path)));
    }
    archives
}

fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "a")
}
