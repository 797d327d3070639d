//! `wavesmith cache`.

use crate::{build_args, failure::Failure, printing::print_with, table::write_table};

#[derive(clap::Args)]
#[command(
    after_help = "WAVESMITH_CACHE_DIR names the folder, WAVESMITH_CACHE_SIZE sets the limit (such as 500M), and WAVESMITH_CACHE=0 stops results from being kept."
)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say where the cache is and what it holds; this is the default
    Show,
    /// Remove everything from the cache
    Clear,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let cache = build_args::compiler(None).cache().ok_or_else(|| {
        Failure::input(
            "there is no cache, since this user has no home folder of their own; set WAVESMITH_CACHE_DIR",
        )
    })?;
    let folder = cache.folder().display();
    let usage = cache.usage().map_err(|error| Failure::input(format!("cannot read {folder}: {error}")))?;
    let total = size(usage.iter().map(|usage| usage.bytes).sum());
    if let Some(Action::Clear) = arguments.action {
        cache.clear().map_err(|error| Failure::input(format!("cannot clear {folder}: {error}")))?;
        return print_with(|out| writeln!(out, "Removed {total} from {folder}"));
    }
    let rows: Vec<_> =
        usage.iter().map(|usage| [usage.kind.into(), usage.entries.to_string(), size(usage.bytes)]).collect();
    print_with(|out| {
        writeln!(out, "{folder}: {total} of {}", size(cache.limit()))?;
        if !cache.keeps_results() {
            writeln!(out, "Results are not kept or used, since WAVESMITH_CACHE is 0.")?;
        }
        write_table(out, 2, ["Kind", "Entries", "Size"], &rows)
    })
}

fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes >> 10),
        0x10_0000..0x4000_0000 => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
        _ => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
    }
}
