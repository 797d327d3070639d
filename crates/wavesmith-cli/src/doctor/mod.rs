//! `wavesmith doctor`.

mod comgr;
mod finding;
mod gpus;
mod libraries;
mod loader;
mod runtimes;
mod toolchain;

use crate::{
    failure::Failure,
    printing::{print_json, print_with},
    table::counted,
};
use finding::{Finding, Status};
use serde::Serialize;
use std::io::{self, Write};

const FORMAT_VERSION: u32 = 1;

#[derive(clap::Args)]
#[command(after_help = "The exit status is 1 if there is a problem. A note does not count as one.")]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    topic: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let topics = [
        ("version", toolchain::version()),
        ("worker", toolchain::worker()),
        ("device libraries", libraries::check()),
        ("cache", toolchain::cache()),
        ("GPU", gpus::check()),
        ("comgr", comgr::check()),
        ("AMD's runtimes", runtimes::check()),
    ];
    let mut rows = Vec::new();
    for (topic, findings) in topics {
        for finding in findings {
            rows.push(Row { topic, finding });
        }
    }
    let problems = rows.iter().filter(|row| row.finding.status == Status::Problem).count();
    if arguments.json {
        print_json(&serde_json::json!({ "format_version": FORMAT_VERSION, "findings": rows }))?;
    } else {
        print_with(|out| write(out, &rows, problems))?;
    }
    if problems > 0 { Err(Failure::with_status(1, Vec::new())) } else { Ok(()) }
}

fn write(out: &mut dyn Write, rows: &[Row], problems: usize) -> io::Result<()> {
    let indent = " ".repeat(27);
    for Row { topic, finding } in rows {
        let status = match finding.status {
            Status::Ok => "ok",
            Status::Note => "note",
            Status::Problem => "PROBLEM",
        };
        writeln!(out, "{status:9}{topic:18}{}", finding.message.replace('\n', &format!("\n{indent}")))?;
        if let Some(fix) = &finding.fix {
            writeln!(out, "{indent}fix: {fix}")?;
        }
    }
    writeln!(out, "\n{}.", if problems == 0 { "No problems".into() } else { counted(problems, "problem") })
}
