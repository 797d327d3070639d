//! `wavesmith exec`.

mod child;
mod preload;
mod results;

use crate::{
    arch,
    check_args::{CheckArgs, FAULTED},
    failure::Failure,
    hip_libraries,
    messages::Format,
    rocm::{self, Comgr},
};
use std::{env, ffi::OsString, fs::File, io, path::Path, process::Command};
use wavesmith::{Diagnostic, Setting, Target, run::RunOptions};
use wavesmith_exec::{Journal, Settings};
use wavesmith_job::options::IF_LLVM_FLAG;

const HIPRTC_FLAGS: &str = "HIPRTC_COMPILE_OPTIONS_APPEND";
const COMGR_FLAGS: &str = "AMD_COMGR_DRIVER_OPTIONS_APPEND";
const NO_ROCM: &str = "the program did not start AMD's HIP or OpenCL, so it saw no GPU";
const HOW_TO_FIND_ROCM: &str =
    "--runtime rocm needs an installed ROCm 7; `wavesmith doctor` says whether there is one";

#[derive(clap::Args)]
#[command(after_help = "\
The program and its child processes get Wavesmith's libamdhip64 and libhiprtc in place of AMD's. With
--runtime rocm they keep AMD's HIP and OpenCL, and get Wavesmith's libhsa-runtime64 and comgr below those.

The exit status is the program's, or 3 if it succeeded but a check found something or a kernel wrote past
an allocation.")]
pub struct Arguments {
    /// The GPU that the program sees, such as gfx942 or gfx90a:xnack+
    #[arg(long, value_name = "TARGET", value_parser = parse_gpu)]
    arch: Target,

    /// The runtime that the program gets
    #[arg(long, value_enum, default_value_t)]
    runtime: Runtime,

    /// With --runtime rocm: the compiler that AMD's runtimes get [default: wavesmith]
    #[arg(long, value_enum)]
    comgr: Option<Comgr>,

    #[command(flatten)]
    watching: CheckArgs,

    /// Only warn of a kernel's access past an allocation that stays in its last page
    #[arg(long)]
    whole_pages: bool,

    /// Stop a work-group that executes more instructions than this; 0 for no limit
    #[arg(long, value_name = "N", default_value_t = 0)]
    instruction_limit: u64,

    /// Each work-item's stack for recursion and indirect calls, unless the program asks for more
    #[arg(long, value_name = "BYTES", default_value_t = RunOptions::DEFAULT_STACK_SIZE)]
    stack_size: u32,

    /// The most threads to run one kernel's work-groups on [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,

    /// How to write faults, findings and profiles
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    message_format: Format,

    /// The program, and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Runtime {
    /// Wavesmith's own HIP, on the emulator
    #[default]
    Wavesmith,
    /// AMD's HIP and OpenCL from an installed ROCm 7, with the emulator as their GPU
    Rocm,
}

/// A feature that is left open is as AMD's driver sets it: ECC on, and XNACK off.
fn parse_gpu(name: &str) -> Result<Target, String> {
    let target = arch::parse_one(name)?;
    let processor = target.processor();
    if let Some(member) = processor.members().next() {
        return Err(format!("{processor} is a family; name one GPU, such as {member}"));
    }
    if !processor.is_emulated() {
        return Err(format!("{processor} is not emulated; gfx801 to gfx1201 are"));
    }
    let settled = |setting, usual| if setting == Setting::Any { usual } else { setting };
    Ok(Target::new(processor, settled(target.sramecc(), Setting::On), settled(target.xnack(), Setting::Off)))
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.carry_out().map_err(|failure| failure.in_format(arguments.message_format))
}

impl Arguments {
    fn carry_out(&self) -> Result<(), Failure> {
        let cannot_prepare =
            |error: io::Error| Failure::input(format!("cannot prepare the program's libraries: {error}"));
        if self.comgr.is_some() && self.runtime != Runtime::Rocm {
            return Err(Failure::usage("--comgr needs --runtime rocm"));
        }
        if self.runtime == Runtime::Rocm {
            rocm::check_gpu(self.arch.processor())?;
        }
        results::check_destination(self.watching.profile_file(), &self.command)?;
        let folder = tempfile::Builder::new().prefix("wavesmith-").tempdir().map_err(cannot_prepare)?;
        let preloaded = self.link_libraries(folder.path())?;
        let journal = Journal(folder.path().join("journal"));
        let ending = child::run(self.command(folder.path(), &preloaded, &journal).map_err(cannot_prepare)?)?;
        let summary = results::show(&journal, &self.watching, self.message_format);
        if self.runtime == Runtime::Rocm && summary.as_ref().is_ok_and(|it| !it.has_started) {
            self.message_format.print(&[Diagnostic::warning(NO_ROCM).with_note(HOW_TO_FIND_ROCM)]);
        }
        drop(folder);
        child::pass_on(ending)?;
        if summary?.findings == 0 { Ok(()) } else { Err(Failure::with_status(FAULTED, Vec::new())) }
    }

    /// Gives the names of those that must be preloaded.
    fn link_libraries(&self, folder: &Path) -> Result<Vec<String>, Failure> {
        let program = &self.command[0];
        if self.runtime == Runtime::Wavesmith {
            return hip_libraries::link_into(folder).map(|()| preload::hip_libraries_of(program));
        }
        let names = rocm::link_into(folder, self.comgr.unwrap_or_default())?;
        Ok(if preload::is_needed_for_rocm(program) { names } else { Vec::new() })
    }

    /// The variable that adds flags to what the program compiles, and the flag that the checks or the profile need.
    fn compile_flag(&self) -> Option<(&'static str, String)> {
        // Only the compile knows its back end, since the program may choose that among its own options.
        let flag = format!("{IF_LLVM_FLAG}{}", self.watching.compile_flag()?);
        Some(match (self.runtime, self.comgr) {
            (Runtime::Wavesmith, _) => (HIPRTC_FLAGS, flag),
            (Runtime::Rocm, Some(Comgr::Rocm)) => (COMGR_FLAGS, "-g".into()),
            (Runtime::Rocm, _) => (COMGR_FLAGS, flag),
        })
    }

    fn command(&self, libraries: &Path, preloaded: &[String], journal: &Journal) -> io::Result<Command> {
        File::create(&journal.0)?;
        let settings = Settings {
            target: self.arch,
            checks: self.watching.checks().iter().map(ToString::to_string).collect(),
            profile: self.watching.profile.is_some(),
            json: self.message_format == Format::Json,
            whole_pages: self.whole_pages,
            instruction_limit: self.instruction_limit,
            stack_size: self.stack_size,
            threads: self.threads.unwrap_or(0),
            journal: journal.clone(),
        };
        let inherited = env::var_os("LD_LIBRARY_PATH").filter(|path| !path.is_empty());
        let search_path = [libraries.into()].into_iter().chain(inherited.iter().flat_map(env::split_paths));
        let rocm = Some(rocm::library_folder()).filter(|it| self.runtime == Runtime::Rocm && it.is_dir());
        let mut command = Command::new(&self.command[0]);
        command
            .args(&self.command[1..])
            .env("LD_LIBRARY_PATH", env::join_paths(search_path.chain(rocm)).map_err(io::Error::other)?)
            .env("WAVESMITH_WORKER", env::current_exe()?)
            .env("WAVESMITH_HIP_ARCH", self.arch.to_string())
            .env(Settings::VARIABLE, settings.to_text()?);
        if !preloaded.is_empty() {
            let inherited = env::var_os("LD_PRELOAD").map(Into::into);
            let all = inherited.into_iter().chain(preloaded.iter().map(|name| libraries.join(name)));
            command.env("LD_PRELOAD", env::join_paths(all).map_err(io::Error::other)?);
        }
        if let Some((variable, flag)) = self.compile_flag() {
            let mut flags = OsString::from(format!("{flag} "));
            flags.push(env::var_os(variable).unwrap_or_default());
            command.env(variable, flags);
        }
        Ok(command)
    }
}
