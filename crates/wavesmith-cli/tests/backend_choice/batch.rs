use crate::support::{backend, run, sources};
use wavesmith_testkit::assert_has;

#[test]
fn a_job_is_built_again_when_its_back_end_changes() {
    let scratch = sources();
    let pinned = r#"{"path": "plain.cl", "name": "pinned", "options": "--backend llvm"}"#;
    scratch.write("m.json", format!(r#"{{"sources": ["plain.cl", {pinned}], "targets": ["gfx1100"]}}"#));
    for (variable, option, built, expected) in [
        ("", "", "2 built", "none"),
        ("llvm", "", "0 built", "none"),
        ("fast", "", "2 built", "fast"),
        ("", " --backend fast", "0 built", "fast"),
        ("fast", " --backend llvm", "2 built", "none"),
    ] {
        assert_has(run(&scratch, variable, &format!("batch m.json{option}")).succeeded(), &[built]);
        assert_eq!(backend(&scratch, "out/gfx1100/plain.hsaco"), expected);
        assert_eq!(backend(&scratch, "out/gfx1100/pinned.hsaco"), "none");
    }
}
