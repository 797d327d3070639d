//! Runs a kernel, and tells the user what came of it.

use crate::{arena, reports::Reports};
use std::{sync::Arc, time::Duration};
use wavesmith::{
    Compiler, Diagnostic,
    run::{FaultKind, Limit, Report, RunError},
};
use wavesmith_emu::Decode;
use wavesmith_exec::Settings;

/// A worker is a child of the program, which may wait for all of its children to end.
const WORKER_LIFE: Duration = Duration::from_secs(1);

const WRITE_CARRIED_OUT: &str =
    "the program goes on, as on a GPU, since the write stays in the page; --whole-pages makes this a warning";

/// Why a kernel did not end, as far as a runtime tells the kinds apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    Access,
    Trap,
    Limit,
    Other,
}

pub struct Emulator {
    reports: Arc<Reports>,
    compiler: Compiler,
    /// Whether a write past an allocation, within its page, is only a warning.
    whole_pages: bool,
}

impl Emulator {
    pub fn new(settings: &Settings, reports: Arc<Reports>) -> Self {
        let compiler = Compiler::builder().idle_timeout(WORKER_LIFE).finish();
        Self { reports, compiler, whole_pages: settings.whole_pages }
    }

    /// `launch` runs the kernel that has this symbol.
    pub fn run(
        &self,
        symbol: &str,
        launch: impl FnOnce(Decode) -> Result<Report, RunError>,
    ) -> Result<(), Failure> {
        let decode =
            |request| self.compiler.decode(request).map_err(|error| RunError::Load(error.to_string()));
        launch(&decode).map(|report| self.show(symbol, report)).map_err(|error| self.explain(symbol, error))
    }

    fn show(&self, symbol: &str, report: Report) {
        // The other warnings are about what a GPU lets pass.
        for warning in report.warnings.iter().filter(|warning| warning.limit().is_some()) {
            self.reports.tell(&Diagnostic::warning(warning.to_string()));
        }
        if let Some(read) = report.stray_read {
            self.warn_of_overrun(read);
        }
        match report.stray_write {
            Some(write) if self.whole_pages => self.warn_of_overrun(write),
            Some(write) => {
                self.reports.failure(&in_full(Diagnostic::error(""), write).with_note(WRITE_CARRIED_OUT))
            }
            None => {}
        }
        report.findings.iter().for_each(|finding| self.reports.finding(finding));
        if let Some(profile) = report.profile {
            self.reports.profile(symbol, profile);
        }
    }

    fn warn_of_overrun(&self, report: String) {
        let note = "a GPU does not notice, since the page goes on; --check alone makes this a fault";
        self.reports.tell(&in_full(Diagnostic::warning(""), report).with_note(note));
    }

    fn explain(&self, symbol: &str, error: RunError) -> Failure {
        let mut message = in_full(Diagnostic::error(""), error.to_string());
        let RunError::Fault(fault) = error else {
            self.reports.tell(&message);
            return Failure::Other;
        };
        self.show(symbol, fault.report);
        // The program may well abort now.
        self.reports.send_profiles();
        for (limit, option) in [(Limit::Instructions, "--instruction-limit"), (Limit::Stack, "--stack-size")]
        {
            if fault.limits.contains(&limit) {
                message = message.with_note(limit.advice(option));
            }
        }
        if matches!(&fault.kind, FaultKind::Access(access) if arena::is_in_last_page(access.address)) {
            message = message
                .with_note("a GPU would not notice, since the page goes on; --whole-pages lets this pass");
        }
        if let FaultKind::Access(_) | FaultKind::StackOverflow(_) = fault.kind {
            self.reports.misuse(&message);
            return Failure::Access;
        }
        self.reports.tell(&message);
        match fault.kind {
            FaultKind::Limit => Failure::Limit,
            FaultKind::Trap => Failure::Trap,
            _ => Failure::Other,
        }
    }
}

/// The constructors would cut the middle out of a long report.
fn in_full(mut diagnostic: Diagnostic, report: String) -> Diagnostic {
    diagnostic.message = report;
    diagnostic
}
