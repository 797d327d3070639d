//! Applies the rules for hazards along every path through a function.

use super::program::{Function, Program};
use crate::{Hazard, HazardTracker, Histories};
use std::collections::{BTreeMap, HashMap};

/// The hazards, by their later and their earlier instruction.
pub fn hazards(program: &Program, function: &Function) -> BTreeMap<(usize, usize), Hazard> {
    let code = program.code;
    let runs: HashMap<_, _> = program.straight_runs(function).into_iter().map(|run| (run[0], run)).collect();
    let mut arrivals = Histories::default();
    let mut first = HazardTracker::new(code.target, code.wave_size);
    if function.descriptor.is_none() && function.body.iter().any(|&index| program.is_return(index)) {
        first.pass_unknown_code();
    }
    function.entries.iter().for_each(|&entry| arrivals.add(entry, &first));
    let (mut all, mut found) = (BTreeMap::new(), Vec::new());
    while let Some((start, mut tracker)) = arrivals.take_next() {
        let Some(&run) = runs.get(&start) else { continue };
        for &index in run {
            if let Some(instruction) = code.instruction(index) {
                tracker.step(index, instruction, &mut found);
            }
        }
        for hazard in found.drain(..) {
            all.entry((hazard.later, hazard.earlier)).or_insert(hazard);
        }
        let last = run[run.len() - 1];
        if program.is_call_by_abi(last) {
            tracker.pass_unknown_code();
        }
        let step = program.step(last);
        step.next.into_iter().chain(step.jump).for_each(|successor| arrivals.add(successor, &tracker));
    }
    all
}
