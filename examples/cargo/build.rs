//! Builds the kernel, and has Cargo do so again when any file that it includes changes.

use std::{env, error::Error, fs, path::PathBuf, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    let output = PathBuf::from(env::var("OUT_DIR")?).join("scale.hsaco");
    println!("cargo::rerun-if-env-changed=GPU_ARCH");
    let arch = env::var("GPU_ARCH").unwrap_or("gfx1100".into());

    let built = Command::new("wavesmith")
        .args(["build", "kernels/scale.cl", "--arch", &arch, "-MD", "-o"])
        .arg(&output)
        .output()
        .map_err(|error| format!("cannot run wavesmith: {error}"))?;
    for line in String::from_utf8_lossy(&built.stderr).lines() {
        println!("cargo::{}={line}", if built.status.success() { "warning" } else { "error" });
    }
    if !built.status.success() {
        return Err("the kernel did not build".into());
    }

    // After its first line, the rule has one path to a line, quoted as for Make.
    for line in fs::read_to_string(output.with_extension("d"))?.lines().skip(1) {
        let path = line.trim_start().trim_end_matches(" \\");
        println!("cargo::rerun-if-changed={}", path.replace("\\ ", " ").replace("\\#", "#").replace("$$", "$"));
    }
    Ok(())
}
