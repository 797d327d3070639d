//! Which crate may import which.

use crate::workspace::Workspace;

/// A crate imports only crates in the rows above its own.
const ROWS: &[&[&str]] = &[
    &["wavesmith-target"],
    &["wavesmith-printf", "wavesmith-cache"],
    &["wavesmith-isa"],
    &["wavesmith-object"],
    &["wavesmith-link", "wavesmith-check"],
    // The emulator and the back end know nothing of jobs.
    &["wavesmith-job", "wavesmith-emu", "wavesmith-codegen"],
    &["wavesmith-llvm"],
    &["wavesmith"],
    &["wavesmith-exec"],
    &["wavesmith-runtime"],
    &["wavesmith-comgr"],
    &[
        "wavesmith-comgr2",
        "wavesmith-comgr3",
        "wavesmith-cli",
        "wavesmith-hip",
        "wavesmith-hiprtc",
        "wavesmith-py",
        "wavesmith-rocr",
    ],
    &["wavesmith-testkit"],
    &["wavesmith-conformance"],
    &["wavesmith-bench"],
];

fn row_of(name: &str) -> usize {
    ROWS.iter().position(|row| row.contains(&name)).unwrap_or_else(|| panic!("give {name} a row in ROWS"))
}

#[test]
fn a_crate_imports_only_the_rows_above_it() {
    let mut wrong = Vec::new();
    for package in Workspace::read().packages {
        let own_row = row_of(&package.name);
        for import in package.imports() {
            if import.starts_with("wavesmith") && row_of(import) >= own_row {
                wrong.push(format!("{} imports {import}", package.name));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn only_the_worker_links_llvm() {
    let workspace = Workspace::read();
    let importers = |name: &str| -> Vec<&str> {
        let packages = workspace.packages.iter();
        let found = packages.filter(|package| package.imports().any(|import| import == name));
        found.map(|package| package.name.as_str()).collect()
    };
    assert_eq!(importers("llvm-sys"), ["wavesmith-llvm"]);
    // The executable is the worker too.
    assert_eq!(importers("wavesmith-llvm"), ["wavesmith-cli"]);
    assert!(importers("wavesmith-cli").is_empty());
}
