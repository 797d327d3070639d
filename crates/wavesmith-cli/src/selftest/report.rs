//! The report, which goes to a file and to standard output as the test goes on.

use super::{
    protocol::Device,
    trial::{Trial, Verdict},
};
use crate::{
    failure::Failure,
    printing::print_with,
    table::{counted, printable},
};
use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};
use wavesmith::Backend;

pub struct Report {
    path: PathBuf,
    file: File,
}

impl Report {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        Ok(Self { file: File::create(path).map_err(|error| cannot_write(path, &error))?, path: path.into() })
    }

    /// Each part reaches the disk at once, since a kernel may take the whole machine down.
    pub fn write(&mut self, text: &str) -> Result<(), Failure> {
        self.file.write_all(text.as_bytes()).map_err(|error| cannot_write(&self.path, &error))?;
        // A pipe or a device cannot do this.
        let _ = self.file.sync_data();
        print_with(|out| out.write_all(text.as_bytes()))
    }

    pub fn begin(&mut self, build: &str, device: &Device) -> Result<(), Failure> {
        let (own, llvm) = (env!("CARGO_PKG_VERSION"), wavesmith_llvm::LLVM_VERSION);
        let version = device.runtime_version;
        let hip = format!("{}.{}.{}", version / 10_000_000, version / 100_000 % 100, version % 100_000);
        let mut text = format!("Wavesmith  {own} (build {build}), with LLVM {llvm}\n");
        text += &format!("GPU        {} ({})\n", printable(&device.name), printable(&device.target));
        text += &format!("Runtime    HIP {hip}, from {}\n", printable(&device.library));
        if let Ok(release) = fs::read_to_string("/proc/sys/kernel/osrelease") {
            text += &format!("Linux      {}\n", release.trim());
        }
        if let Ok(version) = std::env::var("HSA_OVERRIDE_GFX_VERSION") {
            text += &format!("Override   HSA_OVERRIDE_GFX_VERSION={}\n", printable(&version));
        }
        self.write(&(text + "\nKERNEL           BACK END  COPIES  LAUNCHES   TIME (us)  VERDICT\n"))
    }

    /// Comes before the launches, so that a report that is cut off names the kernel.
    pub fn begin_row(&mut self, kernel: &str, backend: Backend) -> Result<(), Failure> {
        self.write(&format!("{kernel:<16} {backend:<8}"))
    }

    pub fn end_row(&mut self, trial: &Trial, notes: &[String]) -> Result<(), Failure> {
        let (verdict, details) = match &trial.verdict {
            Verdict::Passed => ("ok".into(), String::new()),
            Verdict::Differs(differences) => {
                (format!("DIFFERS in {}", counted(differences.count, "result")), differences.first.join("\n"))
            }
            Verdict::Stopped(mishap) if mishap.is_timeout => ("TIMEOUT".into(), mishap.text.clone()),
            Verdict::Stopped(mishap) => ("FAULT".into(), mishap.text.clone()),
            Verdict::NotRun(reason) => ("NOT RUN".into(), reason.clone()),
        };
        let time = trial.milliseconds.map_or("-".into(), |time| format!("{:.1}", time * 1e3));
        let mut text = format!("  {:>6}  {:>8}  {time:>10}  {verdict}\n", trial.copies, trial.launches);
        for line in details.lines().chain(notes.iter().flat_map(|note| note.lines())) {
            text += &format!("    {}\n", printable(line));
        }
        self.write(&text)
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::input(format!("cannot write {}: {error}", path.display()))
}
