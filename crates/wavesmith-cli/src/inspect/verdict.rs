//! A verdict in words.

use super::report::place;
use crate::table::{counted, printable, write_table};
use std::io::{self, Write};
use wavesmith::inspect::{EntryVerdict, Verdict};

pub fn write(out: &mut dyn Write, verdict: &Verdict) -> io::Result<()> {
    let failures = verdict.groups.iter().filter(|group| !group.loads).count();
    let answer = match (failures, verdict.depends_on_settings) {
        (0, _) => "will load",
        (_, true) => "may not load",
        (_, false) => "will not load",
    };
    write!(out, "{} {answer} on {}", printable(&verdict.file), verdict.target)?;
    if (1..verdict.groups.len()).contains(&failures) {
        write!(out, ", because of {failures} of its {} groups", verdict.groups.len())?;
    }
    writeln!(out)?;

    // A library's groups mostly have the same targets, so each run of equal verdicts is shown once.
    let shown: Vec<_> = verdict.groups.iter().filter(|group| group.loads == verdict.loads).collect();
    for alike in shown.chunk_by(|one, other| one.entries == other.entries) {
        let first = alike[0];
        if verdict.groups.len() > 1 {
            let more = (alike.len() > 1)
                .then(|| format!(", and {} like it", counted(alike.len() - 1, "more group")));
            writeln!(
                out,
                "\nGroup {}{}{}",
                first.location.index,
                place(&first.location),
                more.unwrap_or_default()
            )?;
        }
        let rows: Vec<_> =
            first.entries.iter().filter(|entry| entry.chosen || !verdict.loads).flat_map(rows).collect();
        write_table(out, 2, ["", ""], &rows)?;
    }
    if !verdict.advice.is_empty() {
        writeln!(out)?;
    }
    verdict.advice.iter().try_for_each(|advice| writeln!(out, "help: {advice}"))
}

fn rows(entry: &EntryVerdict) -> Vec<[String; 2]> {
    if entry.chosen {
        let id = entry.id.as_ref().map(|id| format!(": {id}")).unwrap_or_default();
        return vec![[entry.target.clone(), format!("is chosen{id}")]];
    }
    entry.reasons.iter().map(|reason| [entry.target.clone(), reason.message.clone()]).collect()
}
