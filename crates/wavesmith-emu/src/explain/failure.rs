//! Says what stopped a wave, and where.

use super::{FaultContext, access};
use crate::{Fault, FaultKind, Limit, Report, launch::Failure, op::Cause, words::counted};
use wavesmith_check::{Site, SourceLine, brief};
use wavesmith_object::{Symbolizer, demangle};

impl Fault {
    fn unplaced(context: &FaultContext, kind: FaultKind, what: &str, report: Report) -> Self {
        let kernel = demangle(&context.run.dispatch.kernel.metadata.name);
        let text = format!("kernel '{}' {what}", brief(&kernel));
        let (work_group, wave, lane, instruction, code_address, source) = Default::default();
        let limits = Vec::new();
        Self { kind, kernel, work_group, wave, lane, instruction, code_address, source, limits, report, text }
    }

    pub(crate) fn in_output(context: &FaultContext, cause: &Cause, report: Report) -> Self {
        let (kind, what) = match cause {
            Cause::Service(error) => (FaultKind::Service, format!("ended, but {error}")),
            _ => explain(context, None, cause, ""),
        };
        let mut fault = Self::unplaced(context, kind, &what, report);
        fault.note_limits(context, cause);
        fault
    }

    pub(crate) fn new(context: &FaultContext, failure: &Failure, report: Report) -> Self {
        let Failure { cause, group, wave, instruction: index, .. } = failure;
        let symbolizer = context.symbolizer();
        let mnemonic =
            context.run.code.instruction(*index).map(|instruction| instruction.opcode.mnemonic.clone());
        let (kind, what) =
            explain(context, symbolizer.as_ref(), cause, mnemonic.as_deref().unwrap_or_default());
        let own_lane = if let Cause::Access(access) = cause { access.lane } else { None };
        let lane = own_lane.unwrap_or(failure.first_active_lane);
        let mut fault = Self {
            work_group: Some(*group),
            wave: Some(*wave),
            lane: Some(lane),
            instruction: mnemonic,
            code_address: context.run.code.decoded(*index).map(|decoded| decoded.address),
            ..Self::unplaced(context, kind, &what, report)
        };
        fault.add_line(format!("in {}", context.run.dispatch.work_item(*group, *wave, lane)));
        if let Some(address) = fault.code_address {
            fault.locate(symbolizer.as_ref(), address);
        }
        fault.note_limits(context, cause);
        fault
    }

    fn note_limits(&mut self, context: &FaultContext, cause: &Cause) {
        match cause {
            Cause::Limit | Cause::Starved { .. } | Cause::Stalled => {
                if !matches!(cause, Cause::Stalled) {
                    self.limits.push(Limit::Instructions);
                }
                if let Some(shortage) = &context.shortage {
                    self.add_line(shortage.to_string());
                    self.limits.extend(shortage.limit());
                }
            }
            Cause::OutputLimit(_) => self.limits.push(Limit::Output),
            _ if matches!(self.kind, FaultKind::StackOverflow(_)) => self.limits.push(Limit::Stack),
            _ => {}
        }
    }

    fn add_line(&mut self, line: String) {
        self.text = format!("{}\n  {line}", self.text);
    }

    fn locate(&mut self, symbolizer: Option<&Symbolizer>, address: u64) {
        let site = Site::new("", self.instruction.as_deref().unwrap_or("the bytes"), address, symbolizer);
        self.source = site.source.first().map(SourceLine::place);
        for line in format!("at {}", site.location()).lines() {
            self.add_line(line.into());
        }
    }
}

/// The kind, and words that follow "kernel 'name'".
fn explain(
    context: &FaultContext,
    symbolizer: Option<&Symbolizer>,
    cause: &Cause,
    mnemonic: &str,
) -> (FaultKind, String) {
    const ABORT: u8 = 2;
    let limit = counted(context.run.instruction_limit, "instruction");
    match cause {
        Cause::Access(access) => access::explain(context, symbolizer, access),
        Cause::Register(letter, number, granted) => (
            FaultKind::Resource,
            format!("used the register {letter}{number}, but its descriptor grants only {granted} of that kind"),
        ),
        Cause::ScratchSetup(problem) => (FaultKind::Resource, format!("used scratch memory, but {problem}")),
        Cause::Trap(ABORT) => (FaultKind::Trap, "trapped: it aborted, or an assertion failed".into()),
        Cause::Trap(code) => (FaultKind::Trap, format!("trapped with code {code}")),
        Cause::Halt => (FaultKind::Trap, "halted a wave, which nothing will wake".into()),
        Cause::Jump(address) => {
            let hint = access::hint_for(*address).unwrap_or_default();
            (FaultKind::Code, format!("jumped to {address:#x}, where there is no instruction{hint}"))
        }
        Cause::RanOffTheEnd => (FaultKind::Code, "ran past the end of its code".into()),
        Cause::Undecodable => {
            (FaultKind::Code, format!("reached bytes that are no valid {} instruction", context.executable.target.processor()))
        }
        Cause::Unimplemented => {
            (FaultKind::Unimplemented, format!("reached {mnemonic}, which the emulator does not implement in this form"))
        }
        Cause::LeftOut(reason) => {
            (FaultKind::Unimplemented, format!("reached {mnemonic}, which the emulator leaves out: {reason}"))
        }
        Cause::NoSuch(thing) => {
            let processor = context.executable.target.processor();
            (FaultKind::Code, format!("reached {mnemonic} with a {thing} that {processor} does not have"))
        }
        Cause::Descriptor(problem) => (FaultKind::Code, format!("reached {mnemonic} with {problem}")),
        Cause::Deadlock => (
            FaultKind::Barrier,
            "waits at a barrier that can never complete: every wave is waiting, and not all have signalled it".into(),
        ),
        Cause::Starved { running_wave } => (
            FaultKind::Barrier,
            format!("waits at a barrier that never completes: wave {running_wave} had not reached it at the limit of {limit} for a work-group"),
        ),
        Cause::Limit => (FaultKind::Limit, format!("did not end within the limit of {limit} for a work-group")),
        Cause::Stalled => {
            (FaultKind::Limit, "cannot end: every work-group in flight repeats a loop that changes nothing".into())
        }
        Cause::OutputLimit(bytes) => {
            (FaultKind::Limit, format!("printed more than the output limit of {}", counted(*bytes, "byte")))
        }
        Cause::Service(error) => (FaultKind::Service, format!("was stopped because {error}")),
    }
}
