//! Which file may import which.

use crate::{
    circles::{self, Imports},
    rust_imports,
    workspace::Workspace,
};
use std::{path::Path, process::Command};
use wavesmith_testkit::{Finished, Scratch};

#[test]
fn no_rust_files_import_each_other() {
    let workspace = Workspace::read();
    let mut found = Vec::new();
    for target in workspace.packages.iter().flat_map(|package| &package.targets) {
        found
            .extend(circles::describe(&rust_imports::read(&target.src_path, &workspace.root.join("crates"))));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

/// The worker's top-level modules, by layer. Those that are not listed are basics, which come before all of these.
const WORKER_LAYERS: &[&[&str]] = &[
    &["driver", "headers", "invocation", "llvm_options", "prologue", "refusals", "settings"],
    &["library", "llvm19", "pieces", "preamble", "stages"],
    &["workarounds"],
    &["disassemble", "fast", "names", "review", "session"],
    &["worker"],
];

#[test]
fn the_worker_imports_only_from_lower_layers() {
    let folder = Workspace::read().root.join("crates/wavesmith-llvm/src");
    let module_of = |file: &str| file.split(['/', '.']).next().unwrap().to_owned();
    let layer_of = |module: &str| WORKER_LAYERS.iter().position(|layer| layer.contains(&module));
    let mut between_modules = Imports::new();
    for ((from, to), names) in rust_imports::read(&folder.join("lib.rs"), &folder) {
        let (importer, imported) = (module_of(&from), module_of(&to));
        assert!(layer_of(&imported) <= layer_of(&importer), "{from} imports {names:?} from {to}");
        between_modules.entry((importer, imported)).or_default().extend(names);
    }
    let found = circles::describe(&between_modules);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn no_python_modules_import_each_other() {
    let imports = python_imports(&Workspace::read().root.join("crates/wavesmith-py/python"), "wavesmith");
    assert!(!imports.is_empty());
    let found = circles::describe(&imports);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn python_imports(folder: &Path, package: &str) -> Imports {
    let script = include_str!("python_imports.py");
    let lines = Finished::of(Command::new("python3").current_dir(folder).args(["-c", script, package]));
    let mut imports = Imports::new();
    for line in lines.succeeded().lines() {
        let [from, to, name] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("cannot read {line}") };
        imports.entry((from.into(), to.into())).or_default().insert(name.into());
    }
    imports
}

#[test]
fn rust_imports_are_followed_to_the_defining_file() {
    let scratch = Scratch::new();
    scratch
        .write("lib.rs", "mod a; mod b; mod c; pub use a::A; pub use b::*; pub use std::fmt::Debug;")
        .write("a.rs", "use crate::Debug; pub struct A; fn f() { println!(\"{}\", &crate::inner::X); }")
        .write("b/mod.rs", "pub mod inner; pub use inner::X; pub fn shared(inner: u8) -> u8 { inner }")
        .write("b/inner.rs", "use super::super::c as other; pub const X: u8 = other::y(super::shared);")
        .write(
            "c.rs",
            "pub fn y() {} mod tests { use super::*; use crate::{self as root}; fn t(_: root::A) {} }",
        );
    let imports = rust_imports::read(&scratch.path("lib.rs"), &scratch.path(""));
    let circle =
        "3 files import each other:\n  a.rs -> b/inner.rs: X\n  b/inner.rs -> c.rs: y\n  c.rs -> a.rs: A\n";
    assert_eq!(circles::describe(&imports), [circle]);
    let others: Vec<_> =
        imports.keys().filter(|(from, to)| !circle.contains(&format!("{from} -> {to}"))).collect();
    assert_eq!(others, [&("b/inner.rs".into(), "b/mod.rs".into())]);
}

#[test]
fn python_imports_within_functions_count() {
    let scratch = Scratch::new();
    scratch
        .write("p/__init__.py", "from .a import f\n")
        .write("p/a.py", "import os\nfrom . import b\n")
        .write("p/b.py", "def g():\n    from p.a import f\n");
    let circle = "2 files import each other:\n  p/a.py -> p/b.py: b\n  p/b.py -> p/a.py: f\n";
    assert_eq!(circles::describe(&python_imports(&scratch.path(""), "p")), [circle]);
}
