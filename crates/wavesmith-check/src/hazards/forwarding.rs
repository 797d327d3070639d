//! Results that gfx11's vector ALU forwards wrongly to an instruction soon after.

use super::{
    hazard::{AluCounter, Hazard},
    issued::{EXEC, Issued},
};
use std::rc::Rc;
use wavesmith_isa::{Register, Unit};
use wavesmith_target::{Processor, WaveSize};

/// No rule looks further back, counted in the vector ALU's instructions.
const REACH: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
struct InFlight<'a> {
    issued: Rc<Issued<'a>>,
    /// Whether the scalar ALU wrote EXEC between it and the next.
    exec_changed: bool,
}

/// The vector ALU's last instructions, the latest first.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Forwarding<'a>(Vec<InFlight<'a>>);

impl<'a> Forwarding<'a> {
    pub fn step(
        &mut self,
        processor: Processor,
        wave_size: WaveSize,
        now: &Rc<Issued<'a>>,
    ) -> Option<Hazard> {
        if !now.is_vector_alu() {
            if now.is_vector_access() || now.drains(AluCounter::VgprWrites) {
                self.0.clear();
            } else if let Some(latest) = self.0.first_mut() {
                latest.exec_changed |= now.unit == Unit::Scalar && now.writes_part_of(EXEC);
            }
            return None;
        }
        let sources: Vec<_> = now.reads().filter(|register| register.is_vector()).collect();
        let mut conflict = None;
        if processor.has_transcendental_use_hazard() {
            conflict = self.transcendental_result(&sources);
        }
        if wave_size == WaveSize::Wave64 {
            conflict = conflict.or_else(|| self.results_across_exec(sources));
        }
        self.0.truncate(if conflict.is_some() { 0 } else { REACH - 1 });
        self.0.insert(0, InFlight { issued: now.clone(), exec_changed: false });
        let (earlier, message) = conflict?;
        Some(Hazard::undrained(now.index, earlier, message, &[AluCounter::VgprWrites], processor))
    }

    /// At most five instructions lie between, of which at most one is another transcendental.
    fn transcendental_result(&self, sources: &[Register]) -> Option<(usize, String)> {
        let recent = self.0.iter().take(6).map(|earlier| &earlier.issued);
        recent.filter(|issued| issued.unit == Unit::Transcendental).take(2).find_map(|issued| {
            let source = sources.iter().find(|&&source| issued.writes_part_of(source))?;
            Some((issued.index, format!("{source} is read before a transcendental has written it")))
        })
    }

    /// At most four instructions follow the write of one source, and at most two lie between that and another's.
    fn results_across_exec(&self, mut sources: Vec<Register>) -> Option<(usize, String)> {
        let mut last_write = None;
        let mut exec_changed = false;
        for (position, earlier) in self.0.iter().enumerate() {
            exec_changed |= earlier.exec_changed && last_write.is_some();
            let written = sources.iter().copied().find(|&source| earlier.issued.writes_part_of(source));
            let Some(source) = written else { continue };
            sources.retain(|&source| !earlier.issued.writes_part_of(source));
            let (last_position, last_source) = *last_write.get_or_insert((position, source));
            if exec_changed {
                let message = format!(
                    "{source} and {last_source} are read soon after exec changed between their writes"
                );
                let is_close = last_position <= 4 && position - last_position <= 3;
                return is_close.then_some((earlier.issued.index, message));
            }
        }
        None
    }
}
