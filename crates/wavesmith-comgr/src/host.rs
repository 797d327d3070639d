//! The library's place in the process: where it was loaded from, the environment, and the compiler.

use crate::{numbering::Major, state::state};
use std::{
    env,
    ffi::{CStr, CString, OsStr, OsString},
    fs::File,
    mem::MaybeUninit,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::OnceLock,
};
use wavesmith::{Compiler, Processor, Target};
use wavesmith_object::elf::Elf;

/// Set as the library loads, since the host may change its directory later.
static LOADED_FROM: OnceLock<PathBuf> = OnceLock::new();

/// What is read once, at first use.
pub struct Host {
    pub compiler: Compiler,
    pub isa_names: Vec<CString>,
    /// An installed ROCm's folders of headers.
    pub rocm_headers: Vec<String>,
    pub appended_options: Vec<String>,
    pub redirect_logs: Option<OsString>,
    pub verbose: bool,
    /// Whether the library's own warnings are left out of logs.
    pub quiet: bool,
    pub save_temps: bool,
    pub save_llvm_temps: bool,
    /// The unit of the time statistics and the number of them in a second, if they are wanted.
    pub time_unit: Option<(&'static str, f64)>,
    cache_identifier: OnceLock<CString>,
}

fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// One of the `AMD_COMGR_` variables, unless it is off.
fn switch(name: &str) -> Option<OsString> {
    setting(&format!("AMD_COMGR_{name}")).filter(|value| value != "0")
}

fn text(name: &str) -> String {
    env::var(format!("AMD_COMGR_{name}")).unwrap_or_default()
}

impl Host {
    pub fn get() -> &'static Self {
        state().host.get_or_insert_with(|| Box::leak(Box::new(Self::new())))
    }

    fn new() -> Self {
        let level = text("LOG_LEVEL").parse::<u32>().ok();
        let isa_name = |processor| CString::new(Target::from(processor).isa_name()).unwrap_or_default();
        let time_unit = match &*text("TIME_STATISTICS_GRANULARITY") {
            "us" => ("us", 1e6),
            "ns" => ("ns", 1e9),
            _ => ("ms", 1e3),
        };
        Self {
            compiler: compiler(),
            isa_names: Processor::all().map(isa_name).collect(),
            rocm_headers: rocm_headers(),
            appended_options: text("DRIVER_OPTIONS_APPEND").split_whitespace().map(String::from).collect(),
            redirect_logs: switch("REDIRECT_LOGS"),
            verbose: switch("EMIT_VERBOSE_LOGS").is_some() || level >= Some(4),
            quiet: level == Some(0),
            save_temps: switch("SAVE_TEMPS").or(switch("SAVE_LLVM_TEMPS")).is_some(),
            save_llvm_temps: switch(Major::choose("SAVE_TEMPS", "SAVE_LLVM_TEMPS")).is_some(),
            time_unit: switch("TIME_STATISTICS").map(|_| time_unit),
            cache_identifier: OnceLock::new(),
        }
    }
}

fn compiler() -> Compiler {
    let named = setting("WAVESMITH_WORKER").map(|path| vec![path.into()]);
    let mut builder = Compiler::builder();
    for path in named.unwrap_or_else(places_for_worker) {
        builder = builder.worker(path);
    }
    if let Some(value) = setting("AMD_COMGR_CACHE") {
        builder = builder.cache(value != "0");
    }
    if let Some(folder) = setting("AMD_COMGR_CACHE_DIR") {
        builder = builder.cache_dir(folder);
    }
    if let Some(bytes) = size_limit(&text("CACHE_POLICY")) {
        builder = builder.cache_limit(bytes);
    }
    builder.finish()
}

/// The `cache_size_bytes` of a policy in ThinLTO's syntax, where 0 means that it sets no limit.
fn size_limit(policy: &str) -> Option<u64> {
    let size = policy.split(':').find_map(|rule| rule.strip_prefix("cache_size_bytes="))?.to_lowercase();
    let units = [("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30), ("", 1)];
    let (number, unit) =
        units.into_iter().find_map(|(suffix, unit)| Some((size.strip_suffix(suffix)?, unit)))?;
    number.parse::<u64>().ok()?.checked_mul(unit).filter(|bytes| *bytes > 0)
}

/// Beside the library's real file first, and then beside the link that it was loaded through.
fn places_for_worker() -> Vec<PathBuf> {
    let loaded = LOADED_FROM.get().cloned().unwrap_or_default();
    let mut places = Vec::new();
    for library in loaded.canonicalize().into_iter().chain([loaded]) {
        let at = |height, rest| Some(library.ancestors().nth(height)?.join(rest));
        for place in
            [at(1, "wavesmith"), at(2, "bin/wavesmith"), at(3, "bin/wavesmith")].into_iter().flatten()
        {
            places.extend((!places.contains(&place)).then_some(place));
        }
    }
    places
}

/// As in comgr, ROCm is where the library is, unless a variable says otherwise.
fn rocm_headers() -> Vec<String> {
    let own_prefix = || Some(LOADED_FROM.get()?.ancestors().nth(2)?.into());
    let roots = [setting("ROCM_PATH").or_else(own_prefix), setting("HIP_PATH")];
    let folders = roots.into_iter().flatten().map(|root| Path::new(&root).join("include"));
    folders
        .filter(|folder| folder.join("hip").is_dir())
        .filter_map(|folder| folder.to_str().map(String::from))
        .collect()
}

/// Changes with the worker, which holds LLVM, the device library and the headers, and with this library.
fn cache_identifier(compiler: &Compiler) -> Option<CString> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(wavesmith_job::PROTOCOL.as_bytes()).update(&[Major::choose(2, 3)]);
    for path in [&compiler.worker_path().ok()?, LOADED_FROM.get()?] {
        // SAFETY: these are programs in use, which are replaced and never rewritten.
        let file = unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?;
        let build_id = Elf::parse(&file).ok().and_then(|elf| Some(elf.section(".note.gnu.build-id")?.data));
        hasher.update(build_id.unwrap_or(&file));
    }
    CString::new(hasher.finalize().to_hex().as_str()).ok()
}

fn own_path() -> Option<PathBuf> {
    let mut found = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: dladdr fills the struct in or leaves it zeroed, and the name lasts as long as the library.
    let name = unsafe {
        libc::dladdr(std::ptr::from_ref(&LOADED_FROM).cast(), found.as_mut_ptr());
        CStr::from_ptr(found.assume_init().dli_fname.as_ref()?)
    };
    std::path::absolute(OsStr::from_bytes(name.to_bytes())).ok()
}

pub mod entry {
    use super::*;
    use crate::{
        boundary::{Failure, Out, STATUS_NAMES, Status, Text, UserData, guard},
        state::{self, Handle},
    };
    use std::ffi::c_char;

    pub extern "C" fn on_load<const MAJOR: u32>() {
        Major::set(MAJOR);
        state::hold_across_forks();
        // The library has its own copy of Rust's runtime, so this is no one else's hook.
        std::panic::set_hook(Box::new(|_| ()));
        if let Some(path) = own_path() {
            LOADED_FROM.get_or_init(|| path);
        }
    }

    pub extern "C" fn get_version(major: Out<usize>, minor: Out<usize>) {
        let _ = (major.put(Major::choose(2, 3)), minor.put(Major::choose(8, 6)));
    }

    pub extern "C" fn status_string(status: Status, text: Out<*const c_char>) -> Status {
        guard(|| text.put(STATUS_NAMES.get(status as usize).ok_or(Failure::Invalid)?.as_ptr()))
    }

    pub extern "C" fn get_cache_identifier(identifier: Out<*const c_char>) -> Status {
        guard(|| {
            identifier.check()?;
            let host = Host::get();
            let known = host.cache_identifier.get().cloned();
            let text = known.or_else(|| cache_identifier(&host.compiler)).ok_or(Failure::Error)?;
            identifier.put(host.cache_identifier.get_or_init(|| text).as_ptr())
        })
    }

    /// comgr has withdrawn hot-swapping, and keeps the two names only to refuse.
    pub extern "C" fn hotswap_rewrite(_: Handle, _: Text, _: Text, _: Out<Handle>) -> Status {
        Failure::Invalid as Status
    }

    pub extern "C" fn hotswap_rewrite_with_options(
        _: Handle,
        _: Text,
        _: Text,
        _: UserData,
        _: Out<Handle>,
    ) -> Status {
        Failure::Invalid as Status
    }
}
